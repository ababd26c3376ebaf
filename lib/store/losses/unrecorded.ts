/** The loss that no hook has yet put on record. Read-only. */

import type { Places } from "../../base/places.ts";
import { requireCheckout } from "../../model/worktree/find_checkout.ts";
import { readContents } from "../snapshots/read.ts";
import { type LossRecord, readLastScan, readLoss, type Snapshot } from "../snapshots/records.ts";
import { surveyCheckout } from "../snapshots/survey.ts";
import { compareWithPresent } from "./compare.ts";
import { isGone, isUnnoticedRemoval } from "./gone.ts";
import { toLossRecord } from "./loss_record.ts";
import { readRemoval } from "./removal.ts";

/** What has gone since a checkout's latest snapshot, if no hook has put that on record yet. */
export async function findUnrecordedLoss(
  places: Places,
  latest: Snapshot,
  now: number,
): Promise<LossRecord | undefined> {
  const { root } = latest.checkout;
  if (readLoss(latest)) return undefined;
  if (isGone(latest)) {
    const lastSeenAt = readLastScan(latest.series)?.at ?? now;
    return isUnnoticedRemoval(latest) ? readRemoval(places, latest, lastSeenAt) : undefined;
  }
  const survey = await surveyCheckout(places, requireCheckout(root, "Cannot recover"));
  const missing = await compareWithPresent(
    places,
    latest,
    await readContents(places, latest),
    survey,
  );
  return toLossRecord(missing, { now, reason: "before-recover", snapshot: latest, survey });
}
