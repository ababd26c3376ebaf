/** What went with a checkout that has gone. */

import { pathKey } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { rootsOf, type Series, withSeriesLock } from "../checkouts/series.ts";
import { hasSameContent, readEntry } from "../files/manifest.ts";
import type { Park } from "../parks/park.ts";
import { listParks, readState } from "../parks/records.ts";
import { readContents } from "../snapshots/read.ts";
import { latestIn, type LossRecord, type Snapshot, writeLoss } from "../snapshots/records.ts";
import { compareWithPresent } from "./compare.ts";
import { isUnnoticedRemoval } from "./gone.ts";
import { toRemovalRecord } from "./loss_record.ts";

/** The newest park of the worktree that was at one of some paths, unless it is older than `since`. */
export function findParkOf(places: Places, roots: readonly string[], since = 0): Park | undefined {
  const keys = new Set(roots.map(pathKey));
  return listParks(places).find(({ id, createdAt, worktrees }) =>
    createdAt >= since && worktrees.some(({ root }) => keys.has(pathKey(root))) &&
    readState(places, id) !== "partial"
  );
}

/** What the last snapshot of a removed checkout has that nothing else does. Read-only. */
export async function readRemoval(
  places: Places,
  latest: Snapshot,
  now: number,
): Promise<LossRecord> {
  const { checkout: { primary, linked }, series, takenAt } = latest;
  if (latest.files + latest.commits === 0 || findParkOf(places, rootsOf(series), takenAt)) {
    return { noticedAt: now, removed: true, files: [], tips: [], overwritten: [] };
  }
  return toRemovalRecord(
    await compareWithPresent(latest, await readContents(places, latest), undefined),
    now,
    (file) => linked && hasSameContent(primary, file, readEntry(primary, file.path)),
  );
}

/** Puts on record that a checkout has gone, if it has and that is not yet known. */
export async function noteRemoval(places: Places, series: Series, now: number): Promise<void> {
  if (series.presence !== "gone") return;
  await withSeriesLock(series, async () => {
    const latest = latestIn(series);
    if (latest && isUnnoticedRemoval(latest)) {
      writeLoss(latest, await readRemoval(places, latest, now));
    }
  });
}
