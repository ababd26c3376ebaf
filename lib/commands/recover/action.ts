/** The three things that `steward recover` can do, behind one verb. */

import {
  applyRestore,
  planRestore,
  previewRestore,
  restoreGrants,
  type RestoreOutcome,
  type RestorePlan,
} from "../park/actions.ts";
import { grantsForInterrupted } from "../park/interrupted.ts";
import { readOpenLoss, type Snapshot } from "../../store/snapshots/records.ts";
import { StewardError, UsageError } from "../../base/errors.ts";
import type { Places } from "../../base/places.ts";
import { listSome } from "../../base/text/format.ts";
import { applyRecovery, recoveryGrants } from "./apply.ts";
import { chooseSnapshot, planLatestRecovery } from "./choose.ts";
import { applyCopy, type CopyPlan, namedFiles, planCopy, previewCopy } from "./copy.ts";
import { emptyOutcome, previewRecovery, type RecoveryOutcome } from "./outcome.ts";
import { planRecovery, type RecoveryPlan } from "./plan.ts";
import type { RecoverySource } from "./source.ts";

/** What is to be done. It survives JSON. */
export type RecoverAction =
  | { kind: "in-place"; plan: RecoveryPlan }
  | { kind: "copy"; plan: CopyPlan }
  | { kind: "park"; plan: RestorePlan };

/** The one snapshot that a source and some names of files stand for. */
export async function requireSnapshot(
  places: Places,
  source: RecoverySource,
  files: readonly string[],
  now: number,
): Promise<Snapshot> {
  if (source.kind === "snapshot") return source.snapshot;
  if (source.kind === "park") {
    throw new UsageError(
      `Cannot pick files from ${source.park.id}: it is a park, which comes back whole`,
      "Leave out --file and --diff.",
    );
  }
  const snapshot = await chooseSnapshot(places, source.root, files, now);
  if (snapshot) return snapshot;
  const what = files.length > 0 ? `another version of ${listSome(files)}` : "any file";
  throw new StewardError(`Cannot recover: no snapshot of "${source.root}" has ${what}`, {
    fix: "A snapshot has only files that were uncommitted. See steward snapshot --list.",
  });
}

/** Read-only. */
export async function planAction(
  places: Places,
  source: RecoverySource,
  { to, files = [], now }: { to?: string; files?: readonly string[]; now: number },
): Promise<RecoverAction | { kind: "nothing"; root: string }> {
  if (source.kind === "park" && files.length === 0) {
    return { kind: "park", plan: await planRestore(places, source.park.id, to) };
  }
  if (source.kind === "checkout" && files.length === 0 && to === undefined) {
    const plan = await planLatestRecovery(places, source.root, now);
    return plan ? { kind: "in-place", plan } : { kind: "nothing", root: source.root };
  }
  const snapshot = await requireSnapshot(places, source, files, now);
  if (to !== undefined) return { kind: "copy", plan: await planCopy(places, snapshot, to, files) };
  await namedFiles(places, snapshot, files);
  const loss = readOpenLoss(snapshot);
  return { kind: "in-place", plan: await planRecovery(places, snapshot, { loss, files }) };
}

export function previewOf({ kind, plan }: RecoverAction): RecoveryOutcome {
  if (kind === "park") return fromRestore(previewRestore(plan));
  return kind === "copy" ? previewCopy(plan) : previewRecovery(plan);
}

/** What applying may write, besides Steward's own folder. */
export function grantsOf(places: Places, { kind, plan }: RecoverAction): string[] {
  if (kind === "park") {
    return [...new Set([...grantsForInterrupted(places), ...restoreGrants(plan)])];
  }
  return kind === "copy" ? [plan.folder] : recoveryGrants(plan);
}

export async function applyAction(
  places: Places,
  { kind, plan }: RecoverAction,
): Promise<RecoveryOutcome> {
  if (kind === "park") return fromRestore(await applyRestore(places, plan));
  return await (kind === "copy" ? applyCopy(places, plan) : applyRecovery(places, plan));
}

function fromRestore({ dryRun, id, path, branch, notes }: RestoreOutcome): RecoveryOutcome {
  const skipped = notes.map((reason) => ({ path: ".", reason }));
  return { ...emptyOutcome(path), dryRun, id, worktree: { branch }, skipped };
}
