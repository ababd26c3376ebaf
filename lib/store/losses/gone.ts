/** Telling that a checkout has gone, from the files alone. */

import { locateAt } from "../../git/checkout.ts";
import { listLinkedWorktrees } from "../../git/worktrees.ts";
import { exists } from "../../base/files/read.ts";
import { pathKey } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { readLoss, type Snapshot } from "../snapshots/records.ts";

/** Whether the checkout is no longer at its path. */
export function isGone({ checkout }: Snapshot): boolean {
  return locateAt(checkout.root).kind !== "checkout";
}

/**
 * Whether the worktree of a latest snapshot has gone, and that is not yet on record. One that was
 * moved has not. Nor has one whose repository went too, which may be on a disk that is unplugged.
 */
export function isUnnoticedRemoval(places: Places, latest: Snapshot): boolean {
  const { gitDir, commonDir, root } = latest.checkout;
  if (!isGone(latest) || !exists(commonDir)) return false;
  const isMoved = listLinkedWorktrees(commonDir).some((other) =>
    pathKey(other.gitDir) === pathKey(gitDir) && pathKey(other.root) !== pathKey(root) &&
    exists(other.root)
  );
  return !isMoved && !readLoss(places, latest);
}
