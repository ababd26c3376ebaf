/** Telling that a checkout has gone, from the files alone. */

import { locateAt } from "../../git/checkout.ts";
import { readLoss, type Snapshot } from "../snapshots/records.ts";

/** Whether the snapshot's checkout is not at its path. */
export function isGone({ checkout, series }: Snapshot): boolean {
  const isReplaced = series.record?.isReplaced === true && checkout.root === series.checkout.root;
  return isReplaced || locateAt(checkout.root).kind !== "checkout";
}

/**
 * Whether the checkout of a latest snapshot has gone, and that is not yet on record. One that was
 * moved has not, nor has one on a disk that is unplugged.
 */
export function isUnnoticedRemoval(latest: Snapshot): boolean {
  return latest.series.presence === "gone" && isGone(latest) && !readLoss(latest);
}
