/**
 * Writing a snapshot: first what the snapshot before has lost, then its copy, and last its own
 * record. So a kill or a full disk at any step leaves only whole snapshots.
 */

import { quickHash, randomToken } from "../../base/files/hash.ts";
import { probe } from "../../base/probe.ts";
import type { OpenSeries } from "../checkouts/series.ts";
import { IN_USE, isMissing, totalSize } from "../files/manifest.ts";
import { compareWithPresent } from "../losses/compare.ts";
import { toLossRecord } from "../losses/loss_record.ts";
import { closeUndoneLosses, listLostTips } from "../losses/open_losses.ts";
import { chooseRepository } from "../objects/repository.ts";
import { type BlobWriter, writeCopy } from "../objects/write.ts";
import { askForRoom } from "../upkeep/schedule.ts";
import { saveCommits } from "./commits.ts";
import type { SnapshotContents } from "./contents.ts";
import { readContents } from "./read.ts";
import { listCandidates, saveFiles } from "./files.ts";
import { Allowance, roomIn } from "./limits.ts";
import { SnapshotDeferredError, type SnapshotOccasion } from "./occasion.ts";
import { prioritize } from "./priority.ts";
import {
  latestIn,
  NO_ROOM,
  readLoss,
  refOf,
  type Snapshot,
  type SnapshotRecord,
  writeLoss,
  writeSnapshot,
} from "./records.ts";
import type { CheckoutSurvey } from "./survey.ts";

interface Saved {
  snapshot: Snapshot | undefined;
  /** False if another try might save more. */
  isComplete: boolean;
}

interface Previous {
  snapshot: Snapshot;
  contents: SnapshotContents;
}

/** What one try at saving works from. */
interface Attempt {
  series: OpenSeries;
  survey: CheckoutSurvey;
  occasion: SnapshotOccasion;
  previous: Previous | undefined;
  /** The previous snapshot, if the new one may list its blobs without writing them again. */
  reusable: Previous | undefined;
  wasSeenBefore: boolean;
}

/** Saves what a survey found, unless the last snapshot has it. The caller holds the series' lock. */
export async function saveSnapshot(
  series: OpenSeries,
  survey: CheckoutSurvey,
  occasion: SnapshotOccasion,
  wasSeenBefore: boolean,
): Promise<Saved> {
  const { places } = occasion;
  const snapshot = latestIn(series);
  // A damaged snapshot must not fail every later one.
  const read = snapshot && await probe(() => readContents(places, snapshot));
  const previous = snapshot && read?.ok ? { snapshot, contents: read.value } : undefined;
  if (occasion.mayDefer && previous && looksLikeRemoval(survey, previous)) {
    throw new SnapshotDeferredError();
  }

  const repository = chooseRepository(places, series.record.project.id);
  const attempt = { series, survey, occasion, previous, reusable: undefined, wasSeenBefore };
  if (snapshot?.copy?.repository !== repository) return await write(attempt, repository);
  // Git refuses a blob that the store has lost, and then every file is read again.
  return await write({ ...attempt, reusable: previous }, repository).catch(() =>
    write(attempt, repository)
  );
}

/** A snapshot of a worktree that is half removed would pass for its last state. */
function looksLikeRemoval({ checkout, removals }: CheckoutSurvey, { contents }: Previous): boolean {
  return checkout.linked && (removals.length > contents.removals.length ||
    contents.files.some(({ path, status }) =>
      status !== "staged" && isMissing(checkout.root, path)
    ));
}

async function write(attempt: Attempt, repository: string): Promise<Saved> {
  const { series, survey, occasion: { places, settings, now, reason }, previous, reusable } =
    attempt;
  const { checkout, head, branch, upstream } = survey;
  // The clock may have been put back, and the order of the records is that of their times.
  const name = { id: randomToken(), takenAt: Math.max(now, (latestIn(series)?.takenAt ?? 0) + 1) };
  const allowance = new Allowance(settings, roomIn(places, settings));
  const lacks = (cause: string): boolean =>
    allowance.skipped.some(({ reason }) => reason.includes(cause));
  const target = {
    repository,
    format: series.record.project.format,
    ref: refOf({ ...name, series }),
  };
  const written = await writeCopy(places, target, async (writer) => {
    const { contents, commits } = await saveContents(attempt, writer, allowance);
    const { skipped } = allowance;
    const digest = digestOf(survey, contents);
    const hasLoss = previous && readLoss(previous.snapshot);
    const isSame = reusable?.snapshot.digest === digest &&
      JSON.stringify(reusable.snapshot.skipped) === JSON.stringify(skipped);
    const isEmpty = contents.files.length + commits + skipped.length === 0;
    if (previous ? isSame && !hasLoss : isEmpty && !attempt.occasion.isRequired) return;
    if (previous && !hasLoss) await recordLoss(previous, attempt);
    const record: SnapshotRecord = {
      ...{ ...name, reason, checkout, head, branch, upstream },
      files: new Set(contents.files.map(({ path }) => path)).size,
      commits,
      bytes: totalSize(contents.files) + totalSize(contents.packs),
      skipped,
      digest,
      refsDigest: lacks(NO_ROOM) ? undefined : survey.refsDigest,
    };
    return { contents, record };
  });
  if (lacks(NO_ROOM)) askForRoom(places, allowance.roomWanted);
  const isComplete = !lacks(NO_ROOM) && !lacks(IN_USE);
  if (!written) return { snapshot: previous?.snapshot, isComplete };
  const snapshot = { ...written.record, copy: written.copy, series };
  writeSnapshot(snapshot);
  await closeUndoneLosses(places, snapshot, written.contents);
  return { snapshot, isComplete };
}

/** Saves as much as the limits allow. `commits` counts also those that the contents do not list. */
async function saveContents(
  { survey, occasion, previous, reusable, wasSeenBefore }: Attempt,
  writer: BlobWriter,
  allowance: Allowance,
): Promise<{ contents: SnapshotContents; commits: number }> {
  const isByTools = wasSeenBefore && /^(tools|stop|\w+-command)$/.test(occasion.reason);
  const { work, bulk } = prioritize(
    await listCandidates(survey, {
      before: previous?.contents.files ?? [],
      isReusable: reusable !== undefined,
      maker: isByTools ? occasion.sessionId : undefined,
    }),
  );
  const chosen = allowance.admitFiles(work);
  const { count, ...history } = await saveCommits(
    occasion.places,
    survey,
    writer,
    allowance,
    reusable,
  );
  chosen.push(...allowance.admitFiles(bulk, { isBulk: true }));
  const files = await saveFiles(survey, chosen, reusable?.contents.files ?? [], writer, allowance);
  return {
    contents: { files, removals: survey.removals, refs: survey.refs, ...history },
    commits: count,
  };
}

async function recordLoss(
  { snapshot, contents }: Previous,
  { survey, occasion }: Attempt,
): Promise<void> {
  const missing = await compareWithPresent(occasion.places, snapshot, contents, survey);
  const knownTips = missing.tips.length > 0
    ? listLostTips(occasion.places, snapshot.takenAt)
    : undefined;
  const loss = toLossRecord(missing, { ...occasion, snapshot, survey, knownTips });
  if (loss) writeLoss(snapshot, loss);
}

/** Leaves out times, and the refs of which the snapshot holds nothing. */
function digestOf({ head, branch }: CheckoutSurvey, contents: SnapshotContents): string {
  const commits = new Set(contents.commits.map(({ id }) => id));
  return quickHash(JSON.stringify([
    [head, branch, contents.removals, [...commits]],
    contents.refs.filter(({ id, isElsewhere }) => commits.has(id) && !isElsewhere),
    contents.files.map((
      { path, status, isStaged, mode, blob },
    ) => [path, status, isStaged, mode, blob]),
  ]));
}
