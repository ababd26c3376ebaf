/** When a snapshot is taken, and when none may be. */

import type { Checkout } from "../../git/checkout.ts";
import { expandHome, isWithin, realPathOrSame } from "../../system/paths.ts";
import type { Places } from "../../system/places.ts";
import { resolve } from "../../system/quick_path.ts";
import type { Settings } from "../../system/settings.ts";
import type { SnapshotReason } from "./records.ts";

/** Why a snapshot is taken, and for whom. */
export interface SnapshotOccasion {
  places: Places;
  settings: Settings;
  now: number;
  reason: SnapshotReason;
  sessionId?: string;
  /** The shell commands that the session has run since the last one. */
  commands?: readonly string[];
  /** Asked when its turn has come. If it says no, none is taken. */
  isStillWanted?: () => boolean;
  /** Whether to throw {@linkcode PutOff} if the worktree may be in the middle of being removed. */
  mayPutOff?: boolean;
}

/** Files have vanished, and the rest may be about to. Try again in a few seconds. */
export class PutOff extends Error {}

/** Why no snapshot is taken of a checkout, if none is. */
export function whyNoSnapshots(
  { places, settings }: Pick<SnapshotOccasion, "places" | "settings">,
  { root, primary, gitDir }: Checkout,
): string | undefined {
  if (!settings.snapshots) return 'the setting "snapshots" is off';
  if (root === gitDir) return "it is a bare repository";
  if (isWithin(root, realPathOrSame(places.home))) return "it is, or holds, your home folder";
  if (isWithin(root, realPathOrSame(places.steward))) return "it holds the snapshots themselves";
  const excluded = settings.snapshotsExclude.find((path) => {
    const folder = realPathOrSame(resolve(expandHome(path, places.home)));
    return isWithin(folder, root) || isWithin(folder, primary);
  });
  return excluded && `the setting "snapshotsExclude" has ${excluded}`;
}
