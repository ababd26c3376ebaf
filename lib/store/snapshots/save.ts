/**
 * Writing a snapshot. Its contents reach the disk first, then what the snapshot before has lost,
 * and last its own record. So a kill or a full disk at any step leaves only whole snapshots.
 */

import { describeObjects } from "../../git/objects.ts";
import { exists } from "../../base/files/read.ts";
import { quickHash, randomToken } from "../../base/files/hash.ts";
import { isSessionFile } from "../../model/worktree/conventions.ts";
import { type ContentStore, hasContent } from "../content/store.ts";
import { type StoreWriter, writeToStore } from "../content/writer.ts";
import { isMissing, totalSize } from "../files/manifest.ts";
import { COMMITS, saveCommits } from "./commits.ts";
import { compareWithPresent, isUntouched } from "../losses/compare.ts";
import {
  DamagedContentError,
  readContents,
  type SnapshotContents,
  type SnapshotFile,
  writeContents,
} from "./contents.ts";
import { Allowance, roomIn } from "./limits.ts";
import { toLossRecord } from "../losses/loss_record.ts";
import { closeUndoneLosses, listLostTips } from "../losses/open_losses.ts";
import { PutOff, type SnapshotOccasion } from "./occasion.ts";
import { prioritize } from "./priority.ts";
import {
  IN_USE,
  latestIn,
  LOSS,
  NO_ROOM,
  recordPath,
  seriesFolder,
  SNAPSHOT,
  type Snapshot,
  snapshotsPath,
} from "./records.ts";
import { storeFiles } from "./store_files.ts";
import type { CheckoutSurvey } from "./survey.ts";
import { thinSnapshots } from "./thin.ts";

/** Kept free in the store for a snapshot's lists. */
const LIST_BYTES_PER_FILE = 400;

interface Saved {
  snapshot: Snapshot | undefined;
  /** False if another try might save more. */
  isComplete: boolean;
}

interface Previous {
  snapshot: Snapshot;
  contents: SnapshotContents;
}

/** Saves what a survey found, unless the last snapshot has it. The caller holds the series' lock. */
export async function saveSnapshot(
  survey: CheckoutSurvey,
  occasion: SnapshotOccasion,
  wasSeenBefore: boolean,
): Promise<Saved> {
  const { places, settings } = occasion;
  const folder = snapshotsPath(places, "content");
  const listBytes = Math.min(survey.files.length, settings.snapshotFiles) * LIST_BYTES_PER_FILE;
  const save = (mayThin: boolean): Promise<Saved> =>
    writeToStore(folder, async (writer) => {
      const previous = readPrevious(occasion, survey, writer.store);
      if (occasion.mayPutOff && previous && looksLikeRemoval(survey, previous)) throw new PutOff();
      const files = withKnownContent(survey, previous, writer.store, wasSeenBefore && occasion);
      const allowance = new Allowance(settings, roomIn(folder, settings) - listBytes);
      const chosen = await choose({ ...survey, files }, writer, allowance, previous);
      if (mayThin && lacksRoom(allowance)) throw new StoreIsFull(allowance.roomWanted + listBytes);
      return await write(survey, chosen, occasion, { writer, allowance, previous });
    });
  try {
    return await save(true);
  } catch (error) {
    if (!(error instanceof StoreIsFull)) throw error;
    // Thinning waits for every writer, so it cannot be done from within one.
    await thinSnapshots(occasion, error.roomWanted);
    return await save(false);
  }
}

class StoreIsFull extends Error {
  constructor(readonly roomWanted: number) {
    super();
  }
}

function lacksRoom({ skipped }: Allowance): boolean {
  return skipped.some(({ reason }) => reason.includes(NO_ROOM));
}

/** A snapshot of a worktree that is half removed would pass for its last state. */
function looksLikeRemoval({ checkout, removals }: CheckoutSurvey, { contents }: Previous): boolean {
  return checkout.linked && (removals.length > contents.removals.length ||
    contents.files.some(({ path, status }) =>
      status !== "staged" && isMissing(checkout.root, path)
    ));
}

/** What fits. The commits are stored at once, and the files are not yet read. */
async function choose(
  survey: CheckoutSurvey,
  writer: StoreWriter,
  allowance: Allowance,
  previous: Previous | undefined,
): Promise<SnapshotContents> {
  const { work, bulk } = prioritize([...survey.files, ...await describeStaged(survey, previous)]);
  const first = allowance.admitFiles(work);
  const { commits, objects } = await historyOf(survey, writer, allowance, previous);
  const rest = allowance.admitFiles(bulk);
  for (const path of survey.repositories) {
    if (!isSessionFile(path)) allowance.skip(path, "a repository of its own");
  }
  const files = [...first, ...rest];
  return { files, removals: survey.removals, refs: survey.refs, commits, objects };
}

function readPrevious(
  { places }: SnapshotOccasion,
  { checkout }: CheckoutSurvey,
  store: ContentStore,
): Previous | undefined {
  const snapshot = latestIn(seriesFolder(places, checkout.root));
  try {
    return snapshot && { snapshot, contents: readContents(store, snapshot) };
  } catch (error) {
    // The next snapshot must not fail for ever because of this one.
    if (error instanceof DamagedContentError) return undefined;
    throw error;
  }
}

/** Gives each file what the snapshot before knew of it, so that an untouched one is not read. */
function withKnownContent(
  { files }: CheckoutSurvey,
  previous: Previous | undefined,
  store: ContentStore,
  occasion: SnapshotOccasion | false,
): SnapshotFile[] {
  const before = new Map(
    previous?.contents.files.filter(({ status }) => status !== "staged")
      .map((file) => [file.path, file]),
  );
  const byTools = occasion && /^(tools|stop|\w+-command)$/.test(occasion.reason);
  return files.map((file) => {
    const old = before.get(file.path);
    if (!old) return { ...file, madeBy: byTools ? occasion.sessionId : undefined };
    const { sha256, blobId, madeBy } = old;
    const isKnown = isUntouched(old, file) && hasContent(store, sha256 ?? "");
    return isKnown ? { ...file, sha256, blobId, madeBy } : { ...file, madeBy };
  });
}

async function write(
  survey: CheckoutSurvey,
  chosen: SnapshotContents,
  occasion: SnapshotOccasion,
  { writer, allowance, previous }: {
    writer: StoreWriter;
    allowance: Allowance;
    previous: Previous | undefined;
  },
): Promise<Saved> {
  const { checkout, head, branch, upstream } = survey;
  const { places, now, reason } = occasion;
  const stored = await storeFiles(survey, chosen.files, previous?.contents.files ?? [], writer);
  for (const { path, reason } of stored.skipped) allowance.skip(path, reason);
  const contents = { ...chosen, files: stored.files };
  const { files, commits, objects } = contents;
  const { skipped } = allowance;
  const isComplete = !lacksRoom(allowance) &&
    !skipped.some(({ reason }) => reason.includes(IN_USE));
  const digest = digestOf(survey, contents);
  const hasLoss = previous && exists(recordPath(places, previous.snapshot, "loss"));
  const isEmpty = files.length + commits.length + skipped.length === 0;
  const isSame = previous?.snapshot.digest === digest &&
    JSON.stringify(previous.snapshot.skipped) === JSON.stringify(skipped);
  if (previous ? isSame && !hasLoss : isEmpty) return { snapshot: previous?.snapshot, isComplete };

  const lists = writeContents(writer, contents);
  writer.flush();
  if (previous && !hasLoss) {
    const gone = await compareWithPresent(previous.snapshot, previous.contents, survey);
    const known = gone.tips.length > 0
      ? listLostTips(places, previous.snapshot.takenAt)
      : undefined;
    const loss = toLossRecord(gone, occasion, known);
    if (loss) LOSS.write(recordPath(places, previous.snapshot, "loss"), loss);
  }
  const snapshot: Snapshot = {
    id: randomToken(),
    // The clock may have been put back, and the order of the records is that of their times.
    takenAt: Math.max(now, (previous?.snapshot.takenAt ?? 0) + 1),
    ...{ reason, checkout, head, branch, upstream },
    files: new Set(files.map(({ path }) => path)).size,
    commits: commits.length,
    bytes: totalSize(files) + totalSize(objects),
    addedBytes: writer.addedBytes,
    skipped,
    digest,
    refsDigest: isComplete ? survey.refsDigest : undefined,
    lists,
  };
  SNAPSHOT.write(recordPath(places, snapshot), snapshot);
  closeUndoneLosses(places, snapshot, contents, writer.store);
  return { snapshot, isComplete };
}

async function historyOf(
  survey: CheckoutSurvey,
  writer: StoreWriter,
  allowance: Allowance,
  previous: Previous | undefined,
): Promise<Pick<SnapshotContents, "commits" | "objects">> {
  const known = previous?.contents.objects ?? [];
  const isSame = previous?.snapshot.refsDigest === survey.refsDigest &&
    known.every(({ sha256 }) => hasContent(writer.store, sha256)) &&
    !allowance.spend({ bytes: totalSize(known) });
  if (!isSame) return await saveCommits(survey, writer, allowance, known);
  const leftOut = previous.snapshot.skipped.find(({ path }) => path === COMMITS);
  if (leftOut) allowance.skip(COMMITS, leftOut.reason);
  return previous.contents;
}

/** The versions that only the index has. A submodule's commit is none. */
async function describeStaged(
  { checkout, staged, files }: CheckoutSurvey,
  previous: Previous | undefined,
): Promise<SnapshotFile[]> {
  const blobs = await describeObjects(checkout.root, staged.map(({ id }) => id));
  const sizes = new Map(
    blobs.filter(({ type }) => type === "blob").map((one) => [one.id, one.size]),
  );
  const modes = new Map(
    files.filter(({ kind }) => kind === "file").map((one) => [one.path, one.mode]),
  );
  const makers = new Map(previous?.contents.files.map(({ path, madeBy }) => [path, madeBy]));
  return staged.flatMap(({ path, id, mode: stagedMode }): SnapshotFile[] => {
    const size = sizes.get(id);
    if (size === undefined) return [];
    // As private as its file, and a program if the index says so.
    const mode = (modes.get(path) ?? 0o644) & 0o666 | (stagedMode === "100755" ? 0o100 : 0);
    const isLink = stagedMode === "120000" || undefined;
    const origin = { blobId: id, isLink, madeBy: makers.get(path) };
    return [{ path, kind: "file", mode, mtime: 0, size, status: "staged", ...origin }];
  });
}

/** Leaves out times, and the refs of which the snapshot holds nothing. */
function digestOf({ head, branch }: CheckoutSurvey, contents: SnapshotContents): string {
  const commits = new Set(contents.commits.map(({ id }) => id));
  return quickHash(JSON.stringify([
    [head, branch, contents.removals, [...commits]],
    contents.refs.filter(({ id, isElsewhere }) => commits.has(id) && !isElsewhere),
    contents.files.map((
      one,
    ) => [one.path, one.status, one.isStaged, one.mode, one.sha256, one.target]),
  ]));
}
