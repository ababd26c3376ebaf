/** What a snapshot would leave out, found without taking one. Read-only. */

import type { Checkout } from "../../git/checkout.ts";
import type { Places } from "../../base/places.ts";
import type { Settings } from "../../base/settings.ts";
import { readEntry } from "../files/manifest.ts";
import type { SnapshotFile } from "./contents.ts";
import { Allowance } from "./limits.ts";
import { prioritize } from "./priority.ts";
import { seriesAt } from "../checkouts/series.ts";
import { latestIn, NO_ROOM, readLastScan } from "./records.ts";
import { type CheckoutSurvey, surveyCheckout } from "./survey.ts";

/** A file that no snapshot holds, and why. */
export type LeftOut = SnapshotFile & { reason: string };

/** Keeps every file's reason, where a snapshot's own list sums them up by folder. */
class ItemisedAllowance extends Allowance {
  readonly reasons = new Map<string, string>();

  override skip(path: string, reason: string): void {
    this.reasons.set(path, reason);
  }
}

/** Those of some files that are past one snapshot's limits, however much room the store has. */
export function pastLimits(settings: Settings, files: readonly SnapshotFile[]): LeftOut[] {
  const allowance = new ItemisedAllowance(settings, Infinity);
  const { work, bulk } = prioritize(files);
  allowance.admitFiles([...work, ...bulk]);
  return files.flatMap((file) => {
    const reason = allowance.reasons.get(file.path);
    return reason ? [{ ...file, reason }] : [];
  });
}

/** The files, other than litter, that exist only in a checkout. */
export async function listUnsaved(places: Places, checkout: Checkout): Promise<SnapshotFile[]> {
  const [series] = seriesAt(places, checkout.root);
  const hidden = series && readLastScan(series)?.hidden;
  // A file that goes while it is being listed fails the survey.
  const survey = (): Promise<CheckoutSurvey> => surveyCheckout(places, checkout, { hidden });
  const { files } = await survey().catch(survey);
  // Whether there is room now is not known here, but the last snapshot tells of a moment ago.
  const lackedRoom = (series && latestIn(series)?.skipped || []).filter(({ reason }) =>
    reason.includes(NO_ROOM)
  );
  return files.filter(({ status }) => status !== "litter").map((file) =>
    lackedRoom.some(({ path }) => covers(path, file.path)) ? { ...file, reason: NO_ROOM } : file
  );
}

/** Whether a path among those that a snapshot left out stands for a file. */
function covers(skipped: string, path: string): boolean {
  return skipped === "./" || skipped === path ||
    (skipped.endsWith("/") && path.startsWith(skipped));
}

/**
 * A shortcut that needs no survey: whether these paths are all files that fit by themselves, and
 * that the last snapshot had no cause to leave out. They are from the root, with `/`.
 */
export function areKnownToFit(
  places: Places,
  settings: Settings,
  { root }: Checkout,
  paths: readonly string[],
): boolean {
  const [series] = seriesAt(places, root);
  if (!series || !readLastScan(series)) return false;
  const wasSkipped = (latestIn(series)?.skipped ?? []).some((skipped) =>
    paths.some((path) => covers(skipped.path, path))
  );
  const files = paths.map((path): SnapshotFile => ({
    ...readEntry(root, path),
    status: "ignored",
  }));
  return !wasSkipped && files.every(({ kind }) => kind !== "folder") &&
    pastLimits(settings, files).length === 0;
}
