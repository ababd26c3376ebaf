/**
 * Making room in a full store or on a full disk. Only old versions of large files are given up, the
 * oldest first, and only where a later snapshot has the same file. No snapshot and no park goes.
 */

import type { Places } from "../../base/places.ts";
import { probe } from "../../base/probe.ts";
import type { Settings } from "../../base/settings.ts";
import { listSeries, type Series, withSeriesLock } from "../checkouts/series.ts";
import { groupWithSideFiles } from "../files/databases.ts";
import { totalSize } from "../files/manifest.ts";
import { listRepositories, repositoryPath } from "../objects/repository.ts";
import { readContents } from "../snapshots/read.ts";
import { LARGE_BYTES, roomIn } from "../snapshots/limits.ts";
import { readOpenLoss, readSnapshots, type Snapshot } from "../snapshots/records.ts";
import { repackRepository, rewriteSnapshot } from "./change.ts";
import { mayShrink, noteRoomMade, roomWanted } from "./schedule.ts";

const GIVEN_UP = "an old version of a large file, given up to make room";

/** The files and databases of one snapshot that could be given up. */
interface OldVersions {
  snapshot: Snapshot;
  paths: Set<string>;
}

/** The caller holds the lock on upkeep. */
export async function makeRoom(
  { places, settings, now }: { places: Places; settings: Settings; now: number },
): Promise<void> {
  const hasRoom = (): boolean => roomIn(places, settings) >= roomWanted(places);
  const repackAll = async (): Promise<void> => {
    for (const name of listRepositories(places)) {
      if (mayShrink(repositoryPath(places, name))) {
        await probe(() => repackRepository(places, name, now));
      }
    }
  };
  if (!hasRoom()) await repackAll();
  const queue: OldVersions[] = [];
  for (const series of hasRoom() ? [] : listSeries(places)) {
    queue.push(...await listOldVersions(places, series));
  }
  queue.sort((a, b) => a.snapshot.takenAt - b.snapshot.takenAt);
  // Versions are deltas of each other, so only a repack tells what giving some up has freed.
  while (queue.length > 0 && !hasRoom()) {
    for (const versions of queue.splice(0, Math.ceil(queue.length / 2))) {
      await giveUp(places, versions);
    }
    await repackAll();
  }
  if (hasRoom()) noteRoomMade(places);
}

async function listOldVersions(places: Places, series: Series): Promise<OldVersions[]> {
  const found: OldVersions[] = [];
  const newest = new Map<string, string>();
  for (const snapshot of readSnapshots(series)) {
    const read = snapshot.bytes > LARGE_BYTES && await probe(() => readContents(places, snapshot));
    if (!read || !read.ok) continue;
    const loss = readOpenLoss(snapshot);
    const paths = new Set<string>();
    for (const [path, group] of groupWithSideFiles(read.value.files)) {
      const version = group.map(({ blob }) => blob).join();
      if (!newest.has(path)) newest.set(path, version);
      const isLost = loss?.summary !== undefined && loss.files.includes(path);
      if (totalSize(group) > LARGE_BYTES && newest.get(path) !== version && !isLost) {
        paths.add(path);
      }
    }
    if (paths.size > 0) found.push({ snapshot, paths });
  }
  return found;
}

function giveUp(places: Places, { snapshot, paths }: OldVersions): Promise<void> {
  return withSeriesLock(snapshot.series, async () => {
    const contents = await readContents(places, snapshot);
    const files = [...groupWithSideFiles(contents.files)].flatMap(([path, group]) =>
      paths.has(path) ? [] : group
    );
    const skipped = Array.from(paths, (path) => ({ path, reason: GIVEN_UP }));
    await rewriteSnapshot(places, snapshot, skipped, () => ({ ...contents, files }));
  });
}
