/** The ways in which what is stored can change. The caller holds the lock on upkeep. */

import { join } from "../../base/files/quick_path.ts";
import { probeSync } from "../../base/probe.ts";
import type { Places } from "../../base/places.ts";
import { checkoutsFolder, readSeries, withSeriesLock } from "../checkouts/series.ts";
import { formatOf } from "../files/checksum.ts";
import { totalSize } from "../files/manifest.ts";
import { markIfDamaged, repack } from "../objects/repack.ts";
import {
  deleteStoreRefs,
  readRecordOf,
  readStoreRefs,
  removeUnfinishedPacks,
  repositoryPath,
} from "../objects/repository.ts";
import { type BlobWriter, writeCopy } from "../objects/write.ts";
import type { Park } from "../parks/park.ts";
import {
  listParks,
  parkRef,
  readPark,
  readState,
  setState,
  withParksLock,
  writePark,
} from "../parks/records.ts";
import type { SnapshotContents } from "../snapshots/contents.ts";
import {
  listSnapshots,
  readSnapshot,
  refOf,
  removeRecords,
  type Skipped,
  type Snapshot,
  SNAPSHOT_REFS,
  type SnapshotRecord,
  writeSnapshot,
} from "../snapshots/records.ts";
import { noteRepack } from "./schedule.ts";

/** The caller also holds the lock on their series. Their bytes go at the next repack. */
export async function deleteSnapshots(
  places: Places,
  snapshots: readonly Snapshot[],
): Promise<void> {
  // The refs go first, since a ref with no record is taken for a record that was lost.
  for (const [repository, own] of Map.groupBy(snapshots, ({ copy }) => copy?.repository)) {
    if (repository) await deleteStoreRefs(repositoryPath(places, repository), own.map(refOf));
  }
  // Oldest first, so that a kill cannot leave an old snapshot as the latest.
  for (const snapshot of snapshots.toSorted((a, b) => a.takenAt - b.takenAt)) {
    removeRecords(snapshot);
  }
}

/** Writes a snapshot anew with less in it, and names what it lost. The caller holds its series' lock. */
export async function rewriteSnapshot(
  places: Places,
  { series, copy, ...before }: Snapshot,
  skipped: readonly Skipped[],
  change: (writer: BlobWriter) => SnapshotContents | Promise<SnapshotContents>,
): Promise<void> {
  if (!copy) return;
  const target = {
    ...copy,
    format: formatOf(copy.commit),
    ref: refOf({ ...before, series }),
    replaces: true,
  };
  const written = await writeCopy(places, target, async (writer) => {
    const contents = await change(writer);
    const record: SnapshotRecord = {
      ...before,
      files: new Set(contents.files.map(({ path }) => path)).size,
      bytes: totalSize(contents.files) + totalSize(contents.packs),
      skipped: [...before.skipped, ...skipped],
      refsDigest: undefined,
    };
    return { contents, record };
  });
  if (written) writeSnapshot({ ...written.record, copy: written.copy, series });
}

/** Writes again each record that is missing or damaged, from the message of its copy's commit. */
export async function rebuildRecords(places: Places, repository: string): Promise<void> {
  const folder = repositoryPath(places, repository);
  const known = new Set([
    ...listSnapshots(places).map(refOf),
    ...listParks(places).map(({ id }) => parkRef(id)),
  ]);
  for (const [ref, commit] of await readStoreRefs(folder, SNAPSHOT_REFS, parkRef(""))) {
    if (known.has(ref)) continue;
    const copy = { repository, commit };
    const record = { ...await readRecordOf<SnapshotRecord & Park>(places, copy), copy };
    if (ref.startsWith(SNAPSHOT_REFS)) await rebuildSnapshot(places, ref, record);
    else await rebuildPark(places, record);
  }
}

function rebuildSnapshot(places: Places, ref: string, record: SnapshotRecord): Promise<void> {
  const [name = "", stem] = ref.slice(SNAPSHOT_REFS.length).split("/");
  const series = { folder: join(checkoutsFolder(places), name) };
  return withSeriesLock(series, () => {
    // It may have been written a moment ago.
    const read = readSeries(places, series.folder);
    if (!read || !readSnapshot(read, `${stem}.json`)) writeSnapshot({ ...record, series });
  });
}

function rebuildPark(places: Places, park: Park): Promise<void> {
  return withParksLock(places, async () => {
    const state = readState(places, park.id);
    const read = probeSync(() => readPark(places, park.id));
    // A partial one is the next `park`'s to clear away, and one that was just dropped has no ref.
    if (state === "partial" || (read.ok && read.value) || !park.copy) return;
    if (
      (await readStoreRefs(repositoryPath(places, park.copy.repository), parkRef(park.id))).size ===
        0
    ) return;
    writePark(places, park);
    if (!state) setState(places, park.id, "saved");
  });
}

/** If that fails because the repository is damaged, new copies go to another from then on. */
export async function repackRepository(
  places: Places,
  repository: string,
  now: number,
): Promise<void> {
  const folder = repositoryPath(places, repository);
  const listCommits = (): string[] =>
    [...listSnapshots(places), ...listParks(places)].flatMap(({ copy }) =>
      copy?.repository === repository ? [copy.commit] : []
    );
  try {
    await repack(folder, listCommits);
  } catch (error) {
    removeUnfinishedPacks(folder);
    await markIfDamaged(folder);
    throw error;
  } finally {
    noteRepack(folder, now);
  }
}
