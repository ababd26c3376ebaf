/**
 * Moving an earlier release's snapshots into the store. Each old record goes only once its copy has
 * been read back, so a kill leaves every snapshot in one place or in both. That release's hooks may
 * still be writing, and are kept out by their own locks.
 */

import { StewardError } from "../../base/errors.ts";
import { exists, listNames, readText } from "../../base/files/read.ts";
import { basename, join } from "../../base/files/quick_path.ts";
import { removeTree, replaceFile, withLock } from "../../base/files/write.ts";
import { mayWrite } from "../../base/grants/permissions.ts";
import type { Places } from "../../base/places.ts";
import { probe } from "../../base/probe.ts";
import { identifyProject, type Project } from "../checkouts/project.ts";
import {
  openGoneSeries,
  type OpenSeries,
  openSeries,
  readSeries,
  type Series,
  withSeriesLock,
} from "../checkouts/series.ts";
import { withJournal } from "../journal/journal.ts";
import { findUnrecordedLoss } from "../losses/unrecorded.ts";
import { DamagedCopyError, type HistoryPack, listBlobs } from "../objects/contents.ts";
import { inStore, readBlobs, requireNone } from "../objects/read.ts";
import { chooseRepository } from "../objects/repository.ts";
import { writeCopy } from "../objects/write.ts";
import { withParksLock } from "../parks/records.ts";
import {
  MARKS,
  readLastScan,
  readSnapshot,
  readSnapshots,
  recordPath,
  refOf,
  removeRecords,
  type Snapshot,
  watchPath,
  writeLastScan,
  writeLoss,
  writeSnapshot,
} from "../snapshots/records.ts";
import type { OldContentStore } from "./content.ts";
import { migrateParks } from "./migrate_parks.ts";
import { hasOldData, listOldSeries, migrationStamp, oldSnapshotsPath } from "./series.ts";
import {
  formatOfOld,
  type OldContents,
  openOldContent,
  packOldObjects,
  readOldContents,
} from "./snapshots.ts";

const DAMAGED = "its copy was damaged";

/** Gives what went wrong. What cannot be migrated stays where it is, and is still shown. */
export async function migrateAll(places: Places): Promise<string[]> {
  const folders = listOldSeries(places);
  if (!hasOldData(places, { since: 0 }) || !mayWrite([places.steward])) return [];
  // Opening the journal migrates the old ones.
  const opened = await probe(() => withJournal(places, () => Promise.resolve()));
  const problems = opened.ok ? [] : [opened.reason];
  problems.push(...await withParksLock(places, () => migrateParks(places)));
  for (const folder of folders) {
    const moved = await probe(() => migrateSeries(places, folder));
    if (!moved.ok) problems.push(`Cannot migrate "${folder}": ${moved.reason}`);
  }
  if (exists(oldSnapshotsPath(places))) await removeOldContent(places);
  replaceFile(migrationStamp(places), "");
  return problems;
}

/** What the snapshots of one series have put in the store already. */
interface Migration {
  places: Places;
  store: OldContentStore;
  target: OpenSeries;
  blobs: Set<string | undefined>;
  packs: Map<string, HistoryPack>;
}

/** Moves one checkout's snapshots, oldest first. */
export function migrateSeries(places: Places, folder: string): Promise<void> {
  return withSeriesLock(
    { folder },
    () => withContentLock(places, () => moveSeries(places, folder)),
  );
}

/** An old writer holds it from its first content to its record, and an old pruner while it repacks. */
function withContentLock(places: Places, work: () => void | Promise<void>): Promise<void> {
  return withLock(oldSnapshotsPath(places, "content", "lock"), work);
}

async function moveSeries(places: Places, folder: string): Promise<void> {
  const old = readSeries(places, folder);
  const snapshots = old ? [...readSnapshots(old)].reverse() : [];
  if (old && snapshots[0]) {
    const target = await openTarget(places, old, snapshots[0]);
    const migration: Migration = {
      places,
      store: openOldContent(places),
      target,
      blobs: new Set(),
      packs: new Map(),
    };
    await withSeriesLock(target, async () => {
      const scan = readLastScan(old);
      if (scan && !readLastScan(target)) {
        writeLastScan(target, { at: scan.at, sessionIds: scan.sessionIds });
      }
      const watch = readText(watchPath(old));
      if (watch && !exists(watchPath(target))) replaceFile(watchPath(target), watch);
      for (const snapshot of snapshots) await migrateSnapshot(migration, snapshot);
      await probe(() => noteLossSince(migration, snapshots.at(-1)?.id));
    });
  }
  if (!hasRecords(folder)) removeTree(folder);
}

/** A snapshot that this release took before the migration was compared with none of the old ones. */
async function noteLossSince({ places, target }: Migration, lastId?: string): Promise<void> {
  const last = readSnapshots(target).drop(1).find(({ id }) => id === lastId);
  const loss = last && target.presence === "present" &&
    await findUnrecordedLoss(places, last, Date.now());
  if (loss) writeLoss(last, loss);
}

async function openTarget(
  places: Places,
  { checkout, presence, problem }: Series,
  first: Snapshot,
): Promise<OpenSeries> {
  if (problem) throw new StewardError(problem);
  if (presence === "present") return await openSeries(places, checkout);
  const format = formatOfOld(first);
  const unknown: Project = { id: format, format, remotes: [] };
  return await openGoneSeries(
    places,
    checkout,
    await identifyProject(checkout.commonDir).catch(() => unknown),
  );
}

async function migrateSnapshot(migration: Migration, snapshot: Snapshot): Promise<void> {
  const readMoved = (): Snapshot | undefined =>
    readSnapshot(migration.target, basename(recordPath(snapshot, "json")));
  // After a kill, it may be in both places.
  if (!readMoved()) await copySnapshot(migration, snapshot);
  // Somebody might still get more out of a damaged one, so its record stays, and with it the contents.
  if (readMoved()?.skipped.some(({ reason }) => reason === DAMAGED) ?? true) {
    Deno.renameSync(recordPath(snapshot, "json"), `${recordPath(snapshot, "json")}.damaged`);
  }
  removeRecords(snapshot);
}

async function copySnapshot(
  { places, store, target, blobs, packs }: Migration,
  snapshot: Snapshot,
): Promise<void> {
  const contents = readUnlessDamaged(places, snapshot, store);
  if (!contents) return;
  const { objects, ...old } = contents;
  const format = formatOfOld(snapshot);
  const { project } = target.record;
  const repository = chooseRepository(places, project.format === format ? project.id : format);
  const { id, takenAt, reason, checkout, head, branch, upstream, files, commits, bytes } = snapshot;
  const skipped = [
    ...snapshot.skipped,
    ...old.files.filter(({ blob }) => !blob).map(({ path }) => ({ path, reason: DAMAGED })),
  ];
  const moved = { id, takenAt, series: target };
  const written = await writeCopy(
    places,
    { repository, format, ref: refOf(moved) },
    async (writer) => {
      const whole = old.files.filter(({ blob }) => blob);
      for (const { blob, sha256 } of whole) {
        if (sha256 && !blobs.has(blob)) {
          await store.copyTo(writer, sha256);
        }
      }
      const key = objects.map(({ id }) => id).join();
      let pack = packs.get(key);
      if (key && !pack) {
        const { bytes, isWhole } = packOldObjects(store, objects, format);
        pack = { blob: await writer.add(bytes), size: bytes.length, tips: [], bases: [] };
        if (isWhole) packs.set(key, pack);
        else skipped.push({ path: "unpushed commits", reason: DAMAGED });
      }
      const entries = whole.map(({ sha256: _, blobId: __, ...file }) => file);
      return {
        contents: { ...old, files: entries, packs: pack ? [pack] : [] },
        record: {
          id,
          takenAt,
          reason,
          checkout,
          head,
          branch,
          upstream,
          files,
          commits,
          bytes,
          skipped,
          digest: "",
        },
      };
    },
  );
  if (!written) return;
  const added = Array.from(listBlobs(written.contents), ([, entry]) => entry).filter(({ blob }) =>
    !blobs.has(blob)
  );
  requireNone(await readBlobs(inStore(places, written.copy), added));
  for (const { blob } of added) blobs.add(blob);
  for (const suffix of ["loss", ...MARKS] as const) {
    const text = readText(recordPath(snapshot, suffix));
    if (text !== undefined) replaceFile(recordPath(moved, suffix), text);
  }
  writeSnapshot({ ...written.record, copy: written.copy, series: target });
}

/** A file that cannot be opened is an error and no damage, so that it is tried again. */
function readUnlessDamaged(
  places: Places,
  snapshot: Snapshot,
  store: OldContentStore,
): OldContents | undefined {
  try {
    return readOldContents(places, snapshot, store);
  } catch (error) {
    if (error instanceof DamagedCopyError) return undefined;
    throw error;
  }
}

function hasRecords(folder: string): boolean {
  return listNames(folder).some((name) => /^\d+-\w+\.json/.test(name));
}

function removeOldContent(places: Places): Promise<void> {
  const folder = oldSnapshotsPath(places, "content");
  return withContentLock(places, () => {
    if (listOldSeries(places).some(hasRecords)) return;
    for (const name of listNames(folder)) if (name !== "lock") removeTree(join(folder, name));
    for (const name of ["due", "warned", "thinned"]) removeTree(oldSnapshotsPath(places, name));
  });
}
