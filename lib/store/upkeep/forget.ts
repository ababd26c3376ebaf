/**
 * Forgetting a file by its content: every version that was saved at its path goes from every
 * snapshot, park and deleted branch, under whatever name, and all else in them stays.
 */

import { concatBytes, exists, readBytes } from "../../base/files/read.ts";
import { isWithin } from "../../base/files/paths.ts";
import { join } from "../../base/files/quick_path.ts";
import { removeTree } from "../../base/files/write.ts";
import type { Places } from "../../base/places.ts";
import { probe, probeSync } from "../../base/probe.ts";
import { defineRecord } from "../../base/records/versioned.ts";
import { findMissingObjects } from "../../git/objects.ts";
import { listMoves } from "../checkouts/moves.ts";
import { listSeries, rootsOf, withSeriesLock } from "../checkouts/series.ts";
import { blobIdOf, blobIdOfFile, formatOf } from "../files/checksum.ts";
import type { FileEntry } from "../files/manifest.ts";
import { withJournal } from "../journal/journal.ts";
import { blobsAt } from "../losses/holders.ts";
import { type Contents, DamagedCopyError, type HistoryPack } from "../objects/contents.ts";
import { spoolFolder } from "../objects/history.ts";
import { PackFilter } from "../objects/pack_filter.ts";
import { inStore, readBlobs } from "../objects/read.ts";
import { findDamage } from "../objects/repack.ts";
import { garbageMark, listRepositories, repositoryPath } from "../objects/repository.ts";
import { writeCopy } from "../objects/write.ts";
import { removeBackup, writeBackup } from "../parks/backup.ts";
import { type BranchCopy, readBranchCopies } from "../parks/branches.ts";
import type { Park } from "../parks/park.ts";
import {
  listParks,
  parkRef,
  readParkContents,
  withParksLock,
  writePark,
} from "../parks/records.ts";
import { readCommits } from "../snapshots/commits.ts";
import type { SavedCommit } from "../snapshots/contents.ts";
import { readContents } from "../snapshots/read.ts";
import { listSnapshots, readLastScan, type Snapshot, writeLastScan } from "../snapshots/records.ts";
import {
  findConversationsHolding,
  forgetConversations,
  QUOTED_BYTES,
} from "../transcripts/forget.ts";
import { type KeptConversation, listConversations } from "../transcripts/records.ts";
import { deleteSnapshots, repackRepository, rewriteSnapshot } from "./change.ts";
import { dropParcels } from "../transfers/records.ts";

/** What is to be forgotten. It is on record until it has gone, so that a killed run is finished. */
export interface Forgetting {
  /** Files or folders. One that is or holds a checkout takes that checkout's snapshots whole. */
  paths: string[];
  blobs: string[];
}

/** Where some content is. */
export interface Holdings {
  /** Those that go whole. */
  whole: Snapshot[];
  /** Those that lose only that content. */
  snapshots: Snapshot[];
  parks: Park[];
  /** The names of the branches that `clean` has deleted. */
  branches: string[];
  /** Whether a park or a branch has it in a commit, or may have. */
  isInCommits: boolean;
  /** These go whole. */
  conversations: KeptConversation[];
  /** The paths that it was saved at, from their checkouts. */
  names: string[];
}

const FORGETTING = defineRecord<Forgetting>({
  version: 1,
  parse: (fields) => ({ paths: [], blobs: [], ...fields }),
});

const pendingPath = ({ store }: Places): string => join(store, "forgetting.json");

/** Two empty files have nothing in common. */
const EMPTY = (): string[] => [blobIdOf("", "sha1"), blobIdOf("", "sha256")];

/** A saved copy, with the paths at which its checkout has been. */
interface Holder {
  of: Snapshot | Park | BranchCopy;
  roots: string[];
  contents: Contents & { commits?: SavedCommit[] };
}

function describeHolder(of: Holder["of"]): string {
  if ("deleted" in of) return describeBranch(of.deleted.name);
  return `the ${"series" in of ? "snapshot" : "park"} ${of.id}`;
}

const describeBranch = (name: string): string => `the cleaned branch ${name}`;

/** The branches that cannot be read are added to `damaged`. */
async function* readHolders(places: Places, damaged: string[] = []): AsyncGenerator<Holder> {
  for (const of of [...listSnapshots(places), ...listParks(places)]) {
    const read = await probe<Holder["contents"]>(() =>
      "series" in of ? readContents(places, of) : readParkContents(places, of)
    );
    const roots = "series" in of ? rootsOf(of.series) : [of.root];
    yield { of, roots, contents: read.ok ? read.value : { files: [], packs: [] } };
  }
  const onDamaged = (name: string): void => void damaged.push(describeBranch(name));
  for await (const of of readBranchCopies(places, undefined, onDamaged)) {
    yield { of, roots: [of.deleted.primary], contents: { files: [], packs: of.packs } };
  }
}

/**
 * What a copy's commits change. Only a snapshot lists that, and a plan may not write to open a pack,
 * so for the others their repository is asked. Undefined if that no longer has them.
 */
async function listCommitted(
  { of, contents }: Holder,
): Promise<SavedCommit["changes"] | undefined> {
  const read = await probe(async () => {
    if ("series" in of) return contents.commits ?? [];
    const commits: SavedCommit[][] = [];
    for (const { tips, bases, worktree = 0 } of contents.packs) {
      const { primary = "" } = ("deleted" in of ? of.deleted : of.worktrees[worktree]) ?? {};
      if ((await findMissingObjects(primary, tips)).size > 0) return undefined;
      commits.push(await readCommits(primary, [...tips, ...bases.map((id) => `^${id}`)], []));
    }
    return commits.flat();
  });
  return read.ok ? read.value?.flatMap(({ changes }) => changes) : undefined;
}

function isWhole({ of, roots }: Holder, paths: readonly string[]): boolean {
  return "series" in of && paths.some((path) => roots.some((root) => isWithin(path, root)));
}

/** Whether a path in a copy is at or below one that was named within that copy's checkout. */
function isNamed({ roots }: Holder, paths: readonly string[], inner: string): boolean {
  return roots.some((root) =>
    paths.some((path) => !isWithin(path, root) && isWithin(path, join(root, inner)))
  );
}

/** Tells the files of a copy that are to go. */
async function selects(
  holder: Holder,
  { paths, blobs }: Forgetting,
): Promise<(file: FileEntry) => boolean> {
  const ids = new Set<string | undefined>(blobs);
  const alike = new Set(holder.contents.files.filter(({ blob }) => ids.has(blob)));
  // A park has only the id of a committed file, such as the `.env.example` that `.env` began as.
  for (
    const [index, { primary, head }] of "worktrees" in holder.of
      ? holder.of.worktrees.entries()
      : []
  ) {
    const files = [...alike].filter(({ inWorktree }) => inWorktree === index);
    const committed = await probe(() => blobsAt(primary, head, files.map(({ path }) => path)));
    for (const file of files) {
      if (committed.ok && committed.value.get(file.path) === file.blob) alike.delete(file);
    }
  }
  const stillAlike = new Set(Array.from(alike, ({ path, blob }) => `${blob} ${path}`));
  return ({ kind, path, blob }) =>
    kind !== "folder" && (stillAlike.has(`${blob} ${path}`) || isNamed(holder, paths, path));
}

/** Finds every content that has been at a path, or is there now. Read-only. */
export async function planForgetting(places: Places, path: string): Promise<Forgetting> {
  const blobs = new Set<string | undefined>();
  for (const format of ["sha1", "sha256"] as const) {
    const present = probeSync(() => blobIdOfFile(path, format));
    if (present.ok) blobs.add(present.value);
  }
  for await (const holder of readHolders(places)) {
    const { files } = holder.contents;
    const versions = files.filter(({ kind }) => kind === "file").map(({ path, blob }) =>
      [path, blob] as const
    );
    for (const [inner, blob] of [...versions, ...await listCommitted(holder) ?? []]) {
      if (isNamed(holder, [path], inner)) blobs.add(blob);
    }
  }
  return {
    paths: [path],
    blobs: [...blobs.difference(new Set(EMPTY()))].filter((id) => id !== undefined),
  };
}

/** Where it is, as far as the lists of files and commits tell. Read-only. */
export async function findHoldings(places: Places, forgetting: Forgetting): Promise<Holdings> {
  const conversations = await findConversations(places, forgetting);
  const found: Holdings = {
    whole: [],
    snapshots: [],
    parks: [],
    branches: [],
    isInCommits: false,
    conversations,
    names: [],
  };
  const ids = new Set<string | undefined>(forgetting.blobs);
  for await (const holder of readHolders(places)) {
    const { of, contents: { files } } = holder;
    const committed = (await listCommitted(holder))?.filter(([, blob]) => ids.has(blob));
    const names = [
      ...files.filter(await selects(holder, forgetting)).map(({ path }) => path),
      ...committed?.map(([path]) => path) ?? [],
    ];
    if (!("series" in of)) found.isInCommits ||= committed ? committed.length > 0 : ids.size > 0;
    if ("series" in of && isWhole(holder, forgetting.paths)) found.whole.push(of);
    else if (names.length === 0) continue;
    else if ("series" in of) found.snapshots.push(of);
    else if ("deleted" in of) found.branches.push(of.deleted.name);
    else found.parks.push(of);
    found.names = [...new Set([...found.names, ...names])];
  }
  return found;
}

/** The kept conversations of what is forgotten whole, and those that quote any version of it. */
async function findConversations(
  places: Places,
  { paths, blobs }: Forgetting,
): Promise<KeptConversation[]> {
  if (listConversations(places).length === 0) return [];
  const versions = paths.flatMap((path) => {
    const present = probeSync(() => readBytes(path));
    return present.ok && present.value ? [present.value] : [];
  });
  const entries = blobs.map((blob): FileEntry => (
    { path: blob, kind: "file", mode: 0, mtime: 0, size: 0, blob }
  ));
  for (const repository of entries.length > 0 ? listRepositories(places) : []) {
    await readBlobs(inStore(places, { repository }), entries, () => {
      let start: Uint8Array = new Uint8Array();
      return {
        write(piece) {
          if (start.length < QUOTED_BYTES) start = concatBytes([start, piece]);
        },
        end: () => void versions.push(start),
      };
    });
  }
  const moved = listMoves(listSeries(places))
    .filter(({ to, reusedAt }) => !reusedAt && paths.some((path) => isWithin(path, to)));
  return findConversationsHolding(places, [...paths, ...moved.map(({ from }) => from)], versions);
}

/** Puts on record what {@linkcode finishForgetting} is to remove. The caller holds the lock on upkeep. */
export function beginForgetting(places: Places, { paths, blobs }: Forgetting): void {
  const pending = FORGETTING.read(pendingPath(places));
  FORGETTING.write(pendingPath(places), {
    paths: [...pending?.paths ?? [], ...paths],
    blobs: [...pending?.blobs ?? [], ...blobs],
  });
}

/**
 * Afterwards the bytes are in no object or pack, but for those that are damaged. Gives a sentence
 * for each such place. The caller holds the lock on upkeep.
 */
export async function finishForgetting(places: Places, now: number): Promise<string[]> {
  const forgetting = FORGETTING.read(pendingPath(places));
  if (!forgetting) return [];
  // First, while the store still has the bytes by which they are found.
  await forgetConversations(places, await findConversations(places, forgetting));
  const filter = new PackFilter(places, new Set(forgetting.blobs));
  const damaged: string[] = [];
  for await (const holder of readHolders(places, damaged)) {
    await forgetInHolder(places, holder, forgetting, filter).catch((error) => {
      if (!(error instanceof DamagedCopyError)) throw error;
      damaged.push(describeHolder(holder.of));
    });
  }
  removeTree(spoolFolder(places));
  await dropParcels(places, now);
  // Not only those that were changed: a copy that has expired may have left it in any.
  for (const name of listRepositories(places)) {
    const folder = repositoryPath(places, name);
    if (exists(garbageMark(folder)) || await filter.isInRepository(name)) {
      await repackRepository(places, name, now).catch(async (error) => {
        if (!await findDamage(folder)) throw error;
        damaged.push(`the repository "${folder}"`);
      });
    }
  }
  // Trying again mends no damage, and would also take the path out of every later snapshot.
  removeTree(pendingPath(places));
  return damaged.map((place) => `What was forgotten may still be in ${place}, which is damaged.`);
}

async function forgetInHolder(
  places: Places,
  holder: Holder,
  forgetting: Forgetting,
  filter: PackFilter,
): Promise<void> {
  const { of } = holder;
  if ("series" in of) {
    await withSeriesLock(of.series, () => forgetInSnapshot(places, of, holder, forgetting, filter));
  } else if ("deleted" in of) await withJournal(places, () => forgetInBranch(places, of, filter));
  else await withParksLock(places, () => forgetInPark(places, of, holder, forgetting, filter));
}

async function forgetInSnapshot(
  places: Places,
  snapshot: Snapshot,
  holder: Holder,
  forgetting: Forgetting,
  filter: PackFilter,
): Promise<void> {
  const isSelected = await selects(holder, forgetting);
  const scan = readLastScan(snapshot.series);
  const { copy } = snapshot;
  if (isWhole(holder, forgetting.paths)) await deleteSnapshots(places, [snapshot]);
  else if (
    copy &&
    (holder.contents.files.some(isSelected) || await filter.isInAny(copy, holder.contents.packs))
  ) {
    const contents = await readContents(places, snapshot);
    // A rewind must not take these to have been made since.
    const skipped = contents.files.filter(isSelected)
      .map(({ path }) => ({ path, reason: "forgotten on request" }));
    await rewriteSnapshot(places, { ...snapshot, digest: "" }, skipped, async (writer) => ({
      ...contents,
      files: contents.files.filter((file) => !isSelected(file)),
      packs: await filter.apply(copy, contents.packs, writer),
    }));
  } else return;
  // The latest snapshot no longer matches the checkout.
  if (scan?.snapshotId === snapshot.id) {
    writeLastScan(snapshot.series, { ...scan, fingerprint: undefined });
  }
}

async function forgetInPark(
  places: Places,
  { copy, ...park }: Park,
  holder: Holder,
  forgetting: Forgetting,
  filter: PackFilter,
): Promise<void> {
  const isSelected = await selects(holder, forgetting);
  const { files, packs } = holder.contents;
  if (!copy || !(files.some(isSelected) || await filter.isInAny(copy, packs))) return;
  const contents = await readParkContents(places, { ...park, copy });
  // The backup goes first, since nothing would lead to it once the store had forgotten.
  removeBackup(places, park);
  const target = { ...copy, format: formatOf(copy.commit), ref: parkRef(park.id), replaces: true };
  const written = await writeCopy(places, target, async (writer) => {
    const packs: HistoryPack[] = await filter.apply(copy, contents.packs, writer);
    return {
      contents: { ...contents, files: files.filter((file) => !isSelected(file)), packs },
      record: { ...park, packs },
    };
  });
  if (!written) return;
  const rewritten = { ...written.record, copy: written.copy };
  writePark(places, rewritten);
  await writeBackup(places, rewritten);
}

async function forgetInBranch(
  places: Places,
  { deleted, ref, copy, packs }: BranchCopy,
  filter: PackFilter,
): Promise<void> {
  if (!await filter.isInAny(copy, packs)) return;
  const target = { ...copy, format: formatOf(copy.commit), ref, replaces: true };
  await writeCopy(places, target, async (writer) => ({
    contents: { files: [], packs: await filter.apply(copy, packs, writer) },
    record: deleted,
  }));
}
