/** Planning a recovery. Read-only, and a plan survives JSON. */

import type { Places } from "../../base/places.ts";
import { findClone } from "../../store/checkouts/clones.ts";
import { transplant } from "../../store/checkouts/whereabouts.ts";
import { isGone } from "../../store/losses/gone.ts";
import { savedTips, type SnapshotContents } from "../../store/snapshots/contents.ts";
import { readContents } from "../../store/snapshots/read.ts";
import type { LossRecord, Skipped, Snapshot } from "../../store/snapshots/records.ts";
import { readWatchedRefs } from "../../store/snapshots/refs.ts";
import { decideFiles, selectFiles } from "./files.ts";
import { planRemaking, type Remaking } from "./remaking.ts";
import { fileFilter } from "./source.ts";
import { planTips, type TipRecovery } from "./tips.ts";

/** What a recovery from a snapshot will do. */
export interface RecoveryPlan {
  snapshot: Snapshot;
  remake?: Remaking;
  files: string[];
  left: Skipped[];
  tips: TipRecovery[];
  /** Whether it takes up only some files, so that the rest of the loss stays open. */
  isPartial: boolean;
}

/** What to recover of a snapshot, if not all that it has and that is now lost. */
export interface RecoveryScope {
  loss?: Pick<LossRecord, "files" | "tips" | "overwritten">;
  /** What `--file` named. */
  files?: readonly string[];
}

/** Plans to bring back what a snapshot has: in its own checkout, or in the clone that has replaced that. */
export async function planRecovery(
  places: Places,
  taken: Snapshot,
  { loss, files: names = [] }: RecoveryScope = {},
): Promise<RecoveryPlan> {
  const contents = await readContents(places, taken);
  const { isMissing, ...clone } = await findClone(places, {
    ...taken.series.record,
    checkout: taken.checkout,
  });
  const snapshot = clone.commonDir === taken.checkout.commonDir
    ? taken
    : { ...taken, checkout: transplant(taken.checkout, clone) };
  const { root } = snapshot.checkout;
  const isPartial = names.length > 0;
  const named = new Set(
    selectFiles(contents.files, fileFilter(root, names)).map(({ path }) => path),
  );
  if (isMissing || isGone(snapshot)) {
    const rest = await planRemaking(places, snapshot, contents, { hasRepository: !isMissing });
    return { snapshot, ...rest, files: [...named], left: [], isPartial };
  }
  const lost = isPartial
    ? { files: [...named], tips: [], overwritten: [] }
    : loss ?? listAll(contents);
  const { writes, left } = await decideFiles(
    snapshot,
    contents,
    new Set([...lost.files, ...lost.overwritten]),
  );
  const refs = (await readWatchedRefs(root)).local;
  const wanted = savedTips(contents).filter(({ id }) => lost.tips.includes(id));
  const tips = await planTips(root, wanted, contents, refs);
  return { snapshot, files: writes.map(({ file }) => file.path), left, tips, isPartial };
}

/** Asked for by its id, a snapshot gives back all that is gone, even a rewritten commit. */
function listAll(contents: SnapshotContents): NonNullable<RecoveryScope["loss"]> {
  const files = contents.files.map(({ path }) => path);
  return { files, tips: savedTips(contents).map(({ id }) => id), overwritten: [] };
}

/** Whether a plan would change anything. */
export function hasWork({ remake, files, tips }: RecoveryPlan): boolean {
  return remake !== undefined || files.length + tips.length > 0;
}
