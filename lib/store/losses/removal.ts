/** What went with a checkout that has gone. */

import { pathKey } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { openStore } from "../content/store.ts";
import { readEntry } from "../files/manifest.ts";
import { listParks, type Park, readState } from "../parks/records.ts";
import { compareWithPresent, hasSameContent } from "./compare.ts";
import { readContents } from "../snapshots/contents.ts";
import { isGone } from "./gone.ts";
import { toRemovalRecord } from "./loss_record.ts";
import {
  latestIn,
  LOSS,
  type LossRecord,
  readLoss,
  recordPath,
  seriesFolder,
  type Snapshot,
  snapshotsPath,
  withSeriesLock,
} from "../snapshots/records.ts";

/** The newest park of the worktree at a path, unless it is older than `since`. */
export function findParkOf(places: Places, root: string, since = 0): Park | undefined {
  return listParks(places).find(({ id, createdAt, worktrees }) =>
    createdAt >= since && worktrees.some((one) => pathKey(one.root) === pathKey(root)) &&
    readState(places, id) !== "partial"
  );
}

/** What the last snapshot of a removed checkout has that nothing else does. Read-only. */
export async function readRemoval(
  places: Places,
  latest: Snapshot,
  now: number,
): Promise<LossRecord> {
  const { root, primary } = latest.checkout;
  if (latest.files + latest.commits === 0 || findParkOf(places, root, latest.takenAt)) {
    return { noticedAt: now, removed: true, files: [], tips: [], overwritten: [] };
  }
  const contents = readContents(openStore(snapshotsPath(places, "content")), latest);
  return toRemovalRecord(
    await compareWithPresent(latest, contents, undefined),
    now,
    (file) => hasSameContent(primary, file, readEntry(primary, file.path)),
  );
}

/** Puts on record that a checkout has gone, if it has, so that its last snapshot is kept longer. */
export function noteRemoval(places: Places, root: string, now: number): Promise<void> {
  return withSeriesLock(places, root, async () => {
    const latest = latestIn(seriesFolder(places, root));
    if (!latest || !isGone(latest) || readLoss(places, latest)) return;
    LOSS.write(recordPath(places, latest, "loss"), await readRemoval(places, latest, now));
  });
}
