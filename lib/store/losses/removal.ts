/** What went with a checkout that has gone. */

import { pathKey } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { rootsOf, type Series, withSeriesLock } from "../checkouts/series.ts";
import { hasSameContent, readEntry } from "../files/manifest.ts";
import type { Park, SavedWorktree } from "../parks/park.ts";
import { listParks, readState } from "../parks/records.ts";
import { readContents } from "../snapshots/read.ts";
import { latestIn, type LossRecord, type Snapshot, writeLoss } from "../snapshots/records.ts";
import { compareWithPresent } from "./compare.ts";
import { isUnnoticedRemoval } from "./gone.ts";
import { toRemovalRecord } from "./loss_record.ts";

/** The newest park of the worktree that was at a path, unless its `latest` snapshot is newer. */
export function findParkOf(places: Places, root: string, latest?: Snapshot): Park | undefined {
  const roots = new Set([root, ...latest ? rootsOf(latest.series) : []].map(pathKey));
  // One that was moved since its last snapshot has kept its git folder and its branch.
  const isIt = ({ root, gitDir, branch }: SavedWorktree): boolean =>
    roots.has(pathKey(root)) || (gitDir === latest?.checkout.gitDir && branch === latest.branch);
  return listParks(places).find(({ id, createdAt, worktrees }) =>
    createdAt >= (latest?.takenAt ?? 0) && worktrees.some(isIt) &&
    readState(places, id) !== "partial"
  );
}

/** What the last snapshot of a removed checkout has that nothing else does. Read-only. */
export async function readRemoval(
  places: Places,
  latest: Snapshot,
  now: number,
): Promise<LossRecord> {
  const { root, primary, linked } = latest.checkout;
  if (latest.files + latest.commits === 0 || findParkOf(places, root, latest)) {
    return { noticedAt: now, removed: true, files: [], tips: [], overwritten: [] };
  }
  return toRemovalRecord(
    await compareWithPresent(places, latest, await readContents(places, latest), undefined),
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
