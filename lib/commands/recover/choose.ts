/** Finding the most recent loss in a checkout. Read-only. */

import { isGone } from "../../store/losses/gone.ts";
import { findUnrecordedLoss } from "../../store/losses/unrecorded.ts";
import type { FoundLoss } from "../../store/losses/open_losses.ts";
import { readContents } from "../../store/snapshots/read.ts";
import {
  hasMark,
  latestAt,
  listSnapshots,
  readOpenLoss,
  type Snapshot,
} from "../../store/snapshots/records.ts";
import { hasSameContent, readEntry } from "../../store/files/manifest.ts";
import type { Places } from "../../base/places.ts";
import { hasWork, planRecovery, type RecoveryPlan } from "./plan.ts";
import { fileFilter, rootsAround } from "./source.ts";

/** The open losses of some checkouts, the latest first, and routine ones after all the others. */
async function listOpenLosses(
  places: Places,
  roots: readonly string[],
  now: number,
): Promise<FoundLoss[]> {
  const found: FoundLoss[] = [];
  for (const root of roots) {
    for (const [index, snapshot] of listSnapshots(places, root).entries()) {
      const loss = readOpenLoss(snapshot) ??
        (index === 0 ? await findUnrecordedLoss(places, snapshot, now) : undefined);
      // In a worktree that has gone, its last state comes back first.
      const isReachable = index === 0 || !isGone(snapshot);
      if (
        isReachable && !hasMark(snapshot, "dismissed") && loss &&
        loss.files.length + loss.tips.length + loss.overwritten.length > 0
      ) {
        found.push({ snapshot, loss });
      }
    }
  }
  const matters = ({ loss }: FoundLoss): number =>
    Number(loss.removed ? loss.summary !== undefined : !loss.isRoutine);
  return found.sort((a, b) => matters(b) - matters(a) || b.loss.noticedAt - a.loss.noticedAt);
}

/**
 * Plans to make a removed worktree again as it last was, whether or not work was lost with it.
 * Gives undefined if it is still there, or has no snapshot. Apply the plan with `applyRecovery`.
 */
export async function planWorktreeRecovery(
  places: Places,
  root: string,
): Promise<RecoveryPlan | undefined> {
  const latest = latestAt(places, root);
  return latest && isGone(latest) ? await planRecovery(places, latest) : undefined;
}

/** Plans to undo the latest loss that can be undone, or else tells what is left of the latest. */
export async function planLatestRecovery(
  places: Places,
  root: string,
  now: number,
): Promise<RecoveryPlan | undefined> {
  const whole = await planWorktreeRecovery(places, root);
  if (whole) return whole;
  let blocked: RecoveryPlan | undefined;
  for (
    const { snapshot, loss } of await listOpenLosses(places, await rootsAround(places, root), now)
  ) {
    // A worktree that went with nothing of its own is no loss of the checkout around it.
    if (loss.removed && !loss.summary) continue;
    const plan = await planRecovery(places, snapshot, { loss });
    const isForRewind = plan.left.some(({ path }) => loss.overwritten.includes(path));
    if (hasWork(plan) || (loss.summary && isForRewind)) return plan;
    if (plan.left.length > 0) blocked ??= plan;
  }
  return blocked;
}

/**
 * The snapshot to look at or copy from, where only a checkout was named: the latest with another
 * version of the named files, or else the one before the latest loss, or else the latest with files.
 */
export async function chooseSnapshot(
  places: Places,
  root: string,
  names: readonly string[],
  now: number,
): Promise<Snapshot | undefined> {
  const snapshots = listSnapshots(places, root).filter(({ files }) => files > 0);
  if (names.length > 0) {
    const isNamed = fileFilter(root, names);
    for (const snapshot of snapshots) {
      const { files } = await readContents(places, snapshot);
      const differs = files.some((file) =>
        isNamed(file.path) && !hasSameContent(root, file, readEntry(root, file.path))
      );
      if (differs) return snapshot;
    }
    return undefined;
  }
  const [latest] = await listOpenLosses(places, await rootsAround(places, root), now);
  return latest?.snapshot ?? snapshots[0];
}
