/** When a snapshot is taken, and when none may be. */

import type { Checkout } from "../../git/checkout.ts";
import { isWithin, realPathOrSame } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import type { Settings } from "../../base/settings.ts";
import { excludesCheckout, excludesPart } from "./exclusions.ts";
import type { Snapshot, SnapshotReason } from "./records.ts";

/** Why a snapshot is taken, and for whom. */
export interface SnapshotOccasion {
  places: Places;
  settings: Settings;
  now: number;
  reason: SnapshotReason;
  sessionId?: string;
  /** Whether to keep one even of a checkout with nothing to save, as a point to rewind to. */
  isRequired?: boolean;
  /** Called with the snapshot that matches, before any later one can be taken. */
  onTaken?: (snapshot: Snapshot) => void;
  /** Asked when its turn has come. If it says no, none is taken. */
  isStillWanted?: () => boolean;
  /** Whether to throw {@linkcode SnapshotDeferredError} if the worktree may be in the middle of being removed. */
  mayDefer?: boolean;
}

/** Files have vanished, and the rest may be about to. Try again in a few seconds. */
export class SnapshotDeferredError extends Error {}

/** Whether the snapshot of such an occasion is kept for the full time, and not only while recent. */
export function isHeldReason(reason: SnapshotReason): boolean {
  return reason !== "tools" && !reason.startsWith("after-");
}

/** Why no snapshot is taken of a checkout, if none is. */
export function whyNoSnapshots(
  { places, settings }: Pick<SnapshotOccasion, "places" | "settings">,
  checkout: Checkout,
): string | undefined {
  const { root, gitDir } = checkout;
  if (!settings.snapshots) return 'the setting "snapshots" is off';
  if (root === gitDir) return "it is a bare repository";
  if (isWithin(root, realPathOrSame(places.home))) return "it is, or holds, your home folder";
  if ([places.store, places.steward].some((own) => isWithin(root, realPathOrSame(own)))) {
    return "it holds the snapshots themselves";
  }
  const excluded = settings.snapshotsExclude
    .find((entry) => excludesCheckout(entry, places.home, checkout));
  return excluded
    ? `the setting "snapshotsExclude" has ${excluded}`
    : whyExcludedByPart({ places, settings }, checkout);
}

/** A snapshot cannot leave out a part of a checkout, so an entry that names one stops them all. */
export function whyExcludedByPart(
  { places, settings }: Pick<SnapshotOccasion, "places" | "settings">,
  checkout: Checkout,
): string | undefined {
  const part = settings.snapshotsExclude.find((entry) =>
    excludesPart(entry, places.home, checkout) && !excludesCheckout(entry, places.home, checkout)
  );
  return part && `the setting "snapshotsExclude" has ${part}, which is only a part of the ` +
      "repository, and a snapshot cannot leave out a part";
}
