/** The records under `<config>/steward/snapshots/`. docs/storage.md describes the format. */

import type { Checkout } from "../../git/checkout.ts";
import { StewardError } from "../../base/errors.ts";
import { exists, listFolder, listNames, unlessAbsent } from "../../base/files/read.ts";
import { quickHash } from "../../base/files/hash.ts";
import type { JsonObject } from "../../base/json.ts";
import { pathKey } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { basename, join } from "../../base/files/quick_path.ts";
import { defineRecord, NewerVersionError } from "../../base/records/versioned.ts";
import { withLock } from "../../base/files/write.ts";

const VERSION = 1;

/** What set a snapshot off. */
export type SnapshotReason =
  | "manual"
  | "session-start"
  | "prompt"
  | "tools"
  | "stop"
  | "before-command"
  | "after-command"
  | "before-recover"
  | "after-recover";

/** Something that was left out. A path that ends in `/` stands for several files. */
export interface Skipped {
  path: string;
  reason: string;
}

/** The names of the lists that a snapshot keeps in the content store. */
export type ListName = "files" | "removals" | "refs" | "commits" | "objects";

/** What existed only in one checkout at one time. It never changes. */
export interface Snapshot {
  id: string;
  takenAt: number;
  reason: SnapshotReason;
  checkout: Checkout;
  /** Absent on an unborn branch. */
  head?: string;
  /** Absent on a detached HEAD. */
  branch?: string;
  /** The branch's settings `remote` and `merge`. */
  upstream?: [remote: string, merge: string];
  files: number;
  commits: number;
  bytes: number;
  /** The size of what the store did not have before. */
  addedBytes: number;
  skipped: Skipped[];
  /** The same for two snapshots that hold the same. */
  digest: string;
  /** The same for as long as no ref moves. Absent if some commits were left out for want of room. */
  refsDigest?: string;
  /** The checksums of the parts of each list. */
  lists: Record<ListName, string[]>;
}

/** What a snapshot has that was gone at the next look. */
export interface LossRecord {
  noticedAt: number;
  /** Whether the whole checkout had gone. */
  removed: boolean;
  /** Deleted, or put back to their committed form. */
  files: string[];
  /** The ids of the branch tips and stashes that nothing leads to any more. */
  tips: string[];
  /** Ignored files that were overwritten. That is an edit, but git has no earlier form of them. */
  overwritten: string[];
  /** What was lost, in a few words. Absent if nobody would want to hear of it. */
  summary?: string;
  /** Set if only ordinary work caused it, such as removing one's own scratch file. */
  isRoutine?: boolean;
}

/** The last look at a checkout, which spares the next one work. */
export interface LastLook {
  at: number;
  /** What the checkout looked like. Absent if a change might not show in it. */
  fingerprint?: string;
  /** The snapshot that it matched. */
  snapshotId?: string;
  /** No snapshot is taken in the background before this time. */
  restUntil?: number;
  /** The sessions that have worked there, the latest last. */
  sessionIds: string[];
  /** The files that index flags or filters hide from `git status`, for as long as the index has this stamp. */
  hidden?: { stamp: string; paths: string[] };
}

function withFields<T>(...names: (keyof T & string)[]): (fields: JsonObject, path: string) => T {
  return (fields, path) => {
    if (names.every((name) => fields[name] !== undefined)) return fields as T;
    throw new StewardError(`Cannot read "${path}": it is damaged`, { fix: "Delete the file." });
  };
}

export const SNAPSHOT = defineRecord<Snapshot>({
  version: VERSION,
  parse: withFields<Snapshot>("id", "takenAt", "checkout", "skipped", "lists"),
});

export const LOSS = defineRecord<LossRecord>({
  version: VERSION,
  parse: withFields<LossRecord>("noticedAt", "files", "tips", "overwritten"),
  disposable: true,
});

export const LAST_LOOK = defineRecord<LastLook>({
  version: VERSION,
  parse: (fields) => ({ at: 0, sessionIds: [], ...fields }),
  disposable: true,
});

/** A path in the folder of all snapshots. */
export function snapshotsPath({ steward }: Places, ...names: string[]): string {
  return join(steward, "snapshots", ...names);
}

/** The folder of one checkout's records. */
export function seriesFolder(places: Places, root: string): string {
  const key = pathKey(root);
  const name = basename(key).replace(/[^\w-]+/g, "").slice(0, 40);
  return snapshotsPath(places, "checkouts", `${name}-${quickHash(key)}`);
}

export function listSeriesFolders(places: Places): string[] {
  const parent = snapshotsPath(places, "checkouts");
  return listFolder(parent).filter(({ isDirectory }) => isDirectory)
    .map(({ name }) => join(parent, name));
}

export function lastLookPath(folder: string): string {
  return join(folder, "last-look.json");
}

/** Two lines, the checkout and its primary one, by which `hooks/snapshot.sh` sees that it has gone. */
export function watchPath(folder: string): string {
  return join(folder, "watch");
}

/** The files that one snapshot may have. `told` and `recovered` are empty, and are about its loss. */
const SUFFIXES = ["json", "loss", "told", "recovered"] as const;

type Suffix = typeof SUFFIXES[number];

export function recordPath(places: Places, snapshot: Snapshot, suffix: Suffix = "json"): string {
  const folder = seriesFolder(places, snapshot.checkout.root);
  return join(folder, `${snapshot.takenAt}-${snapshot.id}.${suffix}`);
}

/** The snapshots in a folder, newest first. A damaged record is passed over, after `onDamaged`. */
export function* readSeries(
  folder: string,
  onDamaged?: (path: string) => void,
): Generator<Snapshot, undefined> {
  for (const name of listNames(folder).reverse()) {
    if (!/^\d+-\w+\.json$/.test(name)) continue;
    const snapshot = readUnlessDamaged(join(folder, name), onDamaged);
    if (snapshot) yield snapshot;
  }
}

function readUnlessDamaged(path: string, onDamaged?: (path: string) => void): Snapshot | undefined {
  try {
    return SNAPSHOT.read(path);
  } catch (error) {
    if (error instanceof NewerVersionError || !(error instanceof StewardError)) throw error;
    onDamaged?.(path);
    return undefined;
  }
}

export function latestIn(folder: string): Snapshot | undefined {
  return readSeries(folder).next().value;
}

/** The snapshots of one checkout or of all, newest first. */
export function listSnapshots(
  places: Places,
  root?: string,
  onDamaged?: (path: string) => void,
): Snapshot[] {
  const folders = root === undefined ? listSeriesFolders(places) : [seriesFolder(places, root)];
  return folders.flatMap((folder) => [...readSeries(folder, onDamaged)])
    .sort((a, b) => b.takenAt - a.takenAt);
}

export function readLoss(places: Places, snapshot: Snapshot): LossRecord | undefined {
  return LOSS.read(recordPath(places, snapshot, "loss"));
}

/** The loss that followed a snapshot, if there was one and it has not been undone. */
export function readOpenLoss(places: Places, snapshot: Snapshot): LossRecord | undefined {
  const loss = readLoss(places, snapshot);
  const isOpen = loss && loss.files.length + loss.tips.length > 0 &&
    !exists(recordPath(places, snapshot, "recovered"));
  return isOpen ? loss : undefined;
}

/** Marks a snapshot's loss. Gives false if it had that mark already. */
export function markLoss(places: Places, snapshot: Snapshot, mark: "told" | "recovered"): boolean {
  try {
    const options = { write: true, createNew: true, mode: 0o600 };
    Deno.openSync(recordPath(places, snapshot, mark), options).close();
    return true;
  } catch (error) {
    if (error instanceof Deno.errors.AlreadyExists) return false;
    throw error;
  }
}

/** Deletes a snapshot's records. Its own goes first, so that a kill cannot reopen its loss. */
export function removeRecords(places: Places, snapshot: Snapshot): void {
  for (const suffix of SUFFIXES) {
    unlessAbsent(() => Deno.removeSync(recordPath(places, snapshot, suffix)));
  }
}

/** Runs `work` when no other process is taking a snapshot of this checkout. */
export function withSeriesLock<T>(
  places: Places,
  root: string,
  work: () => T | Promise<T>,
): Promise<T> {
  return withLock(join(seriesFolder(places, root), "lock"), work);
}

/** The reason for leaving out what would have fitted at another time. */
export const NO_ROOM = "no room in the store or on its disk";

/** The reason for leaving out a file that changed each time that it was read. */
export const IN_USE = "it was being written to";
