/** The commands that change parks. Each takes the lock, and first takes up any unfinished work. */

import { lfsFolder } from "../../git/lfs.ts";
import { currentBranch } from "../../git/refs.ts";
import { adoptBackup, repairFromBackup } from "../../store/parks/backup.ts";
import { type Park, type RestoreDestination, worktreesIn } from "../../store/parks/park.ts";
import { listIds, readPark, withParksLock } from "../../store/parks/records.ts";
import { grantsForClone } from "./clone.ts";
import { StewardError } from "../../base/errors.ts";
import type { Places } from "../../base/places.ts";
import { probeSync } from "../../base/probe.ts";
import { findCheckout } from "../../model/worktree/find_checkout.ts";
import { type GateOptions, parkWorktree } from "./gate.ts";
import {
  describeLeftBehind,
  findInterrupted,
  finishInterrupted,
  type SettledRun,
} from "./interrupted.ts";
import { goneAlready, type ParkPlan, refusal, type SkippedWorktree } from "./plan.ts";
import type { OnStep } from "./progress.ts";
import { chooseDestination, findPark, requireRoom } from "./restore/destination.ts";
import { restorePark } from "./restore/restore.ts";
import { discardPark } from "./save.ts";
import { grantsFor } from "./transit.ts";

/** A worktree that was parked, or in a dry run would be. */
export interface ParkedWorktree {
  /** Null in a dry run. */
  id: string | null;
  path: string;
  branch: string | null;
  removed: boolean;
  worktreeBytes: number;
  /** The size of the copy. Null in a dry run. */
  savedBytes: number | null;
  /** What is not saved, because it can be rebuilt. */
  rebuildable: string[];
  /** Those of them that are build output beyond the budget. */
  overBudget: string[];
  warning: string | null;
}

/** What `steward park --json` prints. */
export interface ParkOutcome {
  dryRun: boolean;
  parked: ParkedWorktree[];
  skipped: SkippedWorktree[];
  recovered: SettledRun[];
  /** The size of the removed worktrees, less that of their copies. */
  bytesWon: number;
}

/** The outcome of a plan that is not applied. */
export function previewParking({ targets, skipped }: ParkPlan, dryRun: boolean): ParkOutcome {
  const parked = targets.map(({ path, branch, bytes, rebuildable, overBudget }) => (
    {
      id: null,
      path,
      branch,
      removed: false,
      worktreeBytes: bytes,
      savedBytes: null,
      rebuildable,
      overBudget,
      warning: null,
    }
  ));
  return { dryRun, parked, skipped, recovered: [], bytesWon: 0 };
}

/** Parks each target in turn. One that fails stays as it was, and stops no other. */
export function applyPlan(
  places: Places,
  plan: ParkPlan,
  options: Omit<GateOptions, "now" | "onStep"> & {
    now: () => number;
    onProgress?: (path: string, step: string) => void;
  },
): Promise<ParkOutcome> {
  return withParksLock(places, async () => {
    const recovered = await finishInterrupted(places);
    const outcome = {
      ...previewParking({ targets: [], skipped: [...plan.skipped] }, false),
      recovered,
    };
    const { keep } = options;
    for (const { path } of plan.targets) {
      const onStep = (step: string): void => options.onProgress?.(path, step);
      onStep("Looking");
      try {
        const gone = goneAlready(places, path);
        if (gone) {
          outcome.skipped.push(gone);
          continue;
        }
        const { park, files, leftBehind } = await parkWorktree(places, path, {
          ...options,
          now: options.now(),
          onStep,
        });
        outcome.parked.push({
          id: park.id,
          path,
          branch: park.worktrees[0]?.branch ?? null,
          removed: !keep,
          worktreeBytes: park.worktreeBytes,
          savedBytes: park.bytes,
          rebuildable: files.rebuildable,
          overBudget: files.overBudget ?? [],
          warning: describeLeftBehind(leftBehind) ?? null,
        });
        if (!keep) outcome.bytesWon += Math.max(0, park.worktreeBytes - park.bytes);
      } catch (error) {
        outcome.skipped.push(refusal(path, error));
      }
    }
    return outcome;
  });
}

/** Which park goes where. */
export interface RestorePlan {
  park: Park;
  destination: RestoreDestination;
}

/** What `steward restore --json` prints. */
export interface RestoreOutcome {
  dryRun: boolean;
  id: string;
  path: string;
  head: string | null;
  /** Null on a detached HEAD. */
  branch: string | null;
  /** What is not as it was, each as a sentence. */
  notes: string[];
  /** What was not saved, because it can be rebuilt. */
  rebuildable: string[];
  /** Those of them that are build output beyond the budget. */
  overBudget: string[];
  recovered: SettledRun[];
}

/** Plans to restore the park with this id or path, at its own path or at `to`. Read-only. */
export async function planRestore(
  places: Places,
  name: string,
  to: string | undefined,
): Promise<RestorePlan> {
  const park = findPark(places, name);
  const destination = await chooseDestination(places, park, to);
  // What is in the way of a park that was interrupted may be its own worktree.
  if (!findInterrupted(places).some(({ id }) => id === park.id)) requireRoom(park, destination);
  return { park, destination };
}

/** What restoring may write, besides Steward's own folder. */
export function restoreGrants({ park, destination }: RestorePlan): string[] {
  return [
    ...grantsFor(destination),
    ...worktreesIn(park, destination).map(({ commonDir }) => lfsFolder(commonDir)),
    ...destination.needsClone && destination.clone ? grantsForClone(destination.clone.primary) : [],
  ];
}

/** The outcome of a restore, as far as its plan tells. */
export function previewRestore({ park, destination }: RestorePlan): RestoreOutcome {
  const { head = null, branch = null } = park.worktrees[0] ?? {};
  const path = destination.root;
  return {
    dryRun: true,
    id: park.id,
    path,
    head,
    branch,
    notes: [],
    rebuildable: [],
    overBudget: [],
    recovered: [],
  };
}

export function applyRestore(
  places: Places,
  plan: RestorePlan,
  onStep?: OnStep,
): Promise<RestoreOutcome> {
  return withParksLock(places, async () => {
    const recovered = await finishInterrupted(places);
    return { ...await restoreSettled(places, plan, recovered, onStep), recovered };
  });
}

/** What became of several restores. */
export interface Restores {
  restored: RestoreOutcome[];
  skipped: SkippedWorktree[];
  recovered: SettledRun[];
}

/** Restores each in turn. One that fails stops no other. */
export function applyRestores(
  places: Places,
  plans: readonly RestorePlan[],
  onProgress?: (path: string, step: string) => void,
): Promise<Restores> {
  return withParksLock(places, async () => {
    const done: Restores = {
      restored: [],
      skipped: [],
      recovered: await finishInterrupted(places),
    };
    for (const plan of plans) {
      const path = plan.destination.root;
      const onStep = (step: string): void => onProgress?.(path, step);
      try {
        done.restored.push(await restoreSettled(places, plan, done.recovered, onStep));
      } catch (error) {
        done.skipped.push(refusal(path, error));
      }
    }
    return done;
  });
}

/** Restores a park, unless taking up an interrupted run has brought it back already. */
async function restoreSettled(
  places: Places,
  plan: RestorePlan,
  recovered: readonly SettledRun[],
  onStep?: OnStep,
): Promise<RestoreOutcome> {
  const { park: { id }, destination } = plan;
  const outcome = { ...previewRestore(plan), dryRun: false };
  const own = recovered.find((work) => work.id === id);
  if (own?.outcome === "stuck") throw new StewardError(`its last run is stuck: ${own.detail}`);
  const isBack = own?.path === destination.root &&
    own.outcome === (own.was === "restore" ? "finished" : "undone") && own.was !== "copy";
  if (isBack) {
    const checkout = findCheckout(destination.root);
    return { ...outcome, branch: (checkout && await currentBranch(checkout)) ?? null };
  }
  if (plan.park.backup) await adoptBackup(places, plan.park.backup);
  const restored = await restorePark(
    places,
    await repairFromBackup(places, findPark(places, id)),
    destination,
    onStep,
  );
  return { ...outcome, ...restored, branch: restored.branch ?? null };
}

/** Deletes parks for good: all of them, or none if one has changed since it was shown. */
export function dropParks(places: Places, ids: readonly string[]): Promise<SettledRun[]> {
  return withParksLock(places, async () => {
    const recovered = await finishInterrupted(places);
    const present = listIds(places).filter((id) => ids.includes(id));
    const own = recovered.find(({ id }) => present.includes(id));
    // What the user was shown, and agreed to, no longer holds.
    if (own) {
      throw new StewardError(`Cannot drop ${own.id}: a run on it had been interrupted`, {
        fix: own.outcome === "stuck" ? own.detail : "That is settled now. Look at it again.",
      });
    }
    for (const id of present) {
      const park = probeSync(() => readPark(places, id));
      await discardPark(places, id, park.ok ? park.value : undefined);
    }
    return recovered;
  });
}
