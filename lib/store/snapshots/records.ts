/** The records in a series' folder. docs/storage.md describes the format. */

import { StewardError } from "../../base/errors.ts";
import { exists, listNames, unlessAbsent } from "../../base/files/read.ts";
import { join } from "../../base/files/quick_path.ts";
import type { JsonObject } from "../../base/json.ts";
import type { Places } from "../../base/places.ts";
import { defineRecord, NewerVersionError } from "../../base/records/versioned.ts";
import type { Checkout } from "../../git/checkout.ts";
import { listSeries, type Series, seriesAt } from "../checkouts/series.ts";
import type { Copy } from "../objects/repository.ts";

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
  | "after-recover"
  | "before-rewind"
  | "after-rewind";

/** Something that was left out. A path that ends in `/` stands for several files. */
export interface Skipped {
  path: string;
  reason: string;
}

/** The reason for leaving out what would have fitted at another time. */
export const NO_ROOM = "no room in the store or on its disk";

/** `TIME-ID.json`: what existed only in one checkout at one time. */
export interface SnapshotRecord {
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
  skipped: Skipped[];
  /** The same for two snapshots that hold the same. */
  digest: string;
  /** The same for as long as no ref moves. Absent if some commits were left out for want of room. */
  refsDigest?: string;
  /** Absent in one of version 1, until it has been migrated. */
  copy?: Copy;
}

/** A snapshot as it is read. Its `checkout` is where that is now. */
export interface Snapshot extends SnapshotRecord {
  series: Series;
}

/** `TIME-ID.loss`: what a snapshot has that was gone at the next scan. */
export interface LossRecord {
  noticedAt: number;
  /** Whether the whole checkout had gone. */
  removed: boolean;
  /** Deleted, put back to their committed form, or mostly replaced. */
  files: string[];
  /** The ids of the branch tips and stashes that nothing leads to any more. */
  tips: string[];
  /** The files with other content in their place. Earlier releases did not list these in `files`. */
  overwritten: string[];
  /** What was lost, in a few words. Absent if nobody would want to hear of it. */
  summary?: string;
  /** Set if only ordinary work caused it, such as removing one's own scratch file. */
  isRoutine?: boolean;
  /** When the user recovered or dismissed it. The snapshot's time runs from then. */
  closedAt?: number;
}

/** `last-look.json`: the cached result of the last scan of a checkout. */
export interface LastScan {
  at: number;
  /** What the checkout looked like. Absent if a change might not show in it. */
  fingerprint?: string;
  /** The snapshot that it matched. */
  snapshotId?: string;
  /** No snapshot is taken in the background before this time. */
  restUntil?: number;
  /** The sessions that have worked there, the latest last. */
  sessionIds: string[];
  /** The files that index flags or filters hide from `git status`, while the index has this stamp. */
  hidden?: { stamp: string; paths: string[] };
}

function withFields<T>(...names: (keyof T & string)[]): (fields: JsonObject, path: string) => T {
  return (fields, path) => {
    if (names.every((name) => fields[name] !== undefined)) return fields as T;
    throw new StewardError(`Cannot read "${path}": it is damaged`, {
      fix: "To rebuild it: steward snapshot --tidy",
    });
  };
}

const SNAPSHOT = defineRecord<SnapshotRecord>({
  version: 2,
  parse: withFields<SnapshotRecord>("id", "takenAt", "checkout", "skipped"),
});

const LOSS = defineRecord<LossRecord>({
  version: 1,
  parse: withFields<LossRecord>("noticedAt", "files", "tips", "overwritten"),
  disposable: true,
});

const LAST_SCAN = defineRecord<LastScan>({
  version: 1,
  parse: (fields) => ({ at: 0, sessionIds: [], ...fields }),
  disposable: true,
});

type InSeries = Pick<Series, "folder">;

export function readLastScan({ folder }: InSeries): LastScan | undefined {
  return LAST_SCAN.read(join(folder, "last-look.json"));
}

export function writeLastScan({ folder }: InSeries, scan: LastScan): void {
  LAST_SCAN.write(join(folder, "last-look.json"), scan);
}

/** Two lines, the checkout and its primary one, by which `hooks/snapshot.sh` sees that it has gone. */
export function watchPath({ folder }: InSeries): string {
  return join(folder, "watch");
}

/**
 * Empty files beside a snapshot's record. `held` says that it stood for its checkout at a prompt or
 * before a command. The others are about its loss.
 */
export const MARKS = ["held", "told", "recovered", "dismissed"] as const;

export type SnapshotMark = typeof MARKS[number];

/** Enough of a snapshot to find its files. */
export type SnapshotName = Pick<Snapshot, "id" | "takenAt"> & { series: InSeries };

export function recordPath(
  { series, takenAt, id }: SnapshotName,
  suffix: "json" | "loss" | SnapshotMark,
): string {
  return join(series.folder, `${takenAt}-${id}.${suffix}`);
}

export const SNAPSHOT_REFS = "refs/snapshots/";

/** The ref that names a snapshot's commit in the store. */
export function refOf({ series, takenAt, id }: SnapshotName): string {
  return `${SNAPSHOT_REFS}${series.folder.split(/[\\/]/).at(-1)}/${takenAt}-${id}`;
}

export function writeSnapshot({ series, ...record }: SnapshotRecord & { series: InSeries }): void {
  SNAPSHOT.write(recordPath({ ...record, series }, "json"), record);
}

/** Reads one record. A damaged one gives undefined, after `onDamaged`. */
export function readSnapshot(
  series: Series,
  name: string,
  onDamaged?: (path: string) => void,
): Snapshot | undefined {
  const path = join(series.folder, name);
  try {
    const record = SNAPSHOT.read(path);
    return record && { ...record, series, checkout: series.checkout };
  } catch (error) {
    if (error instanceof NewerVersionError || !(error instanceof StewardError)) throw error;
    onDamaged?.(path);
    return undefined;
  }
}

/** A series' snapshots, newest first. */
export function* readSnapshots(
  series: Series,
  onDamaged?: (path: string) => void,
): Generator<Snapshot, undefined> {
  for (const name of listNames(series.folder).reverse()) {
    const snapshot = /^\d+-\w+\.json$/.test(name) && readSnapshot(series, name, onDamaged);
    if (snapshot) yield snapshot;
  }
}

export function latestIn(series: Series): Snapshot | undefined {
  return readSnapshots(series).next().value;
}

const newestFirst = (a: Snapshot, b: Snapshot): number => b.takenAt - a.takenAt;

/** The latest snapshot of the checkout that is, or was last, at a path. */
export function latestAt(places: Places, root: string): Snapshot | undefined {
  return seriesAt(places, root).flatMap((series) => latestIn(series) ?? []).sort(newestFirst)[0];
}

/** The snapshots of one checkout or of all, newest first. */
export function listSnapshots(
  places: Places,
  root?: string,
  onDamaged?: (path: string) => void,
): Snapshot[] {
  return (root === undefined ? listSeries(places) : seriesAt(places, root))
    .flatMap((series) => [...readSnapshots(series, onDamaged)]).sort(newestFirst);
}

/** The snapshot with an id. Only its own record is read. */
export function findSnapshot(places: Places, id: string): Snapshot | undefined {
  return listSeries(places).values().flatMap((series) => {
    const name = listNames(series.folder).find((name) => name.endsWith(`-${id}.json`));
    return name ? [readSnapshot(series, name)] : [];
  }).find(Boolean);
}

export function readLoss(snapshot: SnapshotName): LossRecord | undefined {
  return LOSS.read(recordPath(snapshot, "loss"));
}

export function writeLoss(snapshot: SnapshotName, loss: LossRecord): void {
  LOSS.write(recordPath(snapshot, "loss"), loss);
}

/** The loss that followed a snapshot, if there was one and it has not been undone. */
export function readOpenLoss(snapshot: SnapshotName): LossRecord | undefined {
  const loss = readLoss(snapshot);
  const isOpen = loss && loss.files.length + loss.tips.length + loss.overwritten.length > 0 &&
    !hasMark(snapshot, "recovered");
  return isOpen ? loss : undefined;
}

export function hasMark(snapshot: SnapshotName, mark: SnapshotMark): boolean {
  return exists(recordPath(snapshot, mark));
}

/** Gives false if the snapshot had that mark already. */
export function addMark(snapshot: SnapshotName, mark: SnapshotMark): boolean {
  try {
    Deno.openSync(recordPath(snapshot, mark), { write: true, createNew: true, mode: 0o600 })
      .close();
    return true;
  } catch (error) {
    if (error instanceof Deno.errors.AlreadyExists) return false;
    throw error;
  }
}

/** Ends a loss at the user's word. However old it is, its snapshot then stays for the usual time. */
export function closeLoss(
  snapshot: SnapshotName,
  mark: "recovered" | "dismissed",
  now: number,
): void {
  const loss = readLoss(snapshot);
  if (loss) writeLoss(snapshot, { ...loss, closedAt: now });
  addMark(snapshot, mark);
}

/** Deletes a snapshot's records. Its own goes first, so that a kill cannot reopen its loss. */
export function removeRecords(snapshot: SnapshotName): void {
  for (const suffix of ["json", "loss", ...MARKS] as const) {
    unlessAbsent(() => Deno.removeSync(recordPath(snapshot, suffix)));
  }
}
