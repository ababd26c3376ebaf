/** Deciding which worktrees to park, and what that may write. Read-only. */

import { sweep } from "../../safety/sweep.ts";
import { messageOf, StewardError } from "../../base/errors.ts";
import { exists } from "../../base/files/read.ts";
import { isWithin, pathKey, realPath } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import {
  type ParkConditions,
  requireRemovable,
  requireWorktree,
  sweepWorktrees,
} from "./removable.ts";
import { findInterrupted } from "./interrupted.ts";
import { createOccupancyCheck } from "./occupants.ts";
import { listParks, readState } from "../../store/parks/records.ts";
import { type Inventory, takeInventory } from "../../store/parks/inventory.ts";
import { backupFolder } from "../../store/parks/backup_file.ts";
import { grantsFor } from "./transit.ts";

/** A worktree that is to be parked. */
export interface ParkTarget {
  path: string;
  branch: string | null;
  /** The size of the worktree. */
  bytes: number;
  /** What would be deleted and not saved. */
  rebuildable: string[];
  /** Those of them that are build output beyond the budget. */
  overBudget: string[];
  /** Whether a person made it, as far as `--safe` was told. */
  handMade: boolean;
  grants: string[];
  /** The one of them that saving alone needs. */
  backupFolder?: string;
}

/** A worktree that is not parked, and why. */
export interface SkippedWorktree {
  path: string;
  reason: string;
  fix: string | null;
  /** False if there was nothing to do, or it was not asked for. */
  refused: boolean;
}

/** What a run of `steward park` is to do. */
export interface ParkPlan {
  targets: ParkTarget[];
  skipped: SkippedWorktree[];
}

/** The refusal that an error stands for. */
export function refusal(path: string, error: unknown): SkippedWorktree {
  const fix = error instanceof StewardError ? error.fix : undefined;
  return { path, reason: messageOf(error), fix: fix ?? null, refused: true };
}

/** The answer for a worktree that is gone and has a park, as after a second run of one command. */
export function goneAlready(places: Places, path: string): SkippedWorktree | undefined {
  if (exists(path)) return undefined;
  const park = listParks(places)
    .find(({ id, root }) => pathKey(root) === pathKey(path) && readState(places, id) === "saved");
  if (!park) return undefined;
  const reason = `it is gone already, and its last park is ${park.id}`;
  return { path, reason, fix: null, refused: false };
}

/** Plans to park the worktrees at these paths. One within another goes with that one. */
export async function planNamed(
  places: Places,
  names: readonly string[],
  { keep, ...conditions }: ParkConditions & { keep?: boolean } = {},
): Promise<ParkPlan> {
  const paths = [...new Set(names.map(realPath))];
  const halfRemoved = findInterrupted(places).filter(({ was }) => was === "removal");
  const plan: ParkPlan = { targets: [], skipped: [] };
  const surveys: Inventory[] = [];
  const requireUnoccupied = createOccupancyCheck(places, conditions);
  for (const path of paths) {
    // It cannot be looked at until it has been put back, and the gate then checks it in full.
    const earlier = halfRemoved.find((work) => work.path === path);
    const gone = goneAlready(places, path);
    try {
      if (earlier) {
        const { grants } = earlier;
        plan.targets.push({
          path,
          branch: null,
          bytes: 0,
          rebuildable: [],
          overBudget: [],
          handMade: false,
          grants,
        });
      } else if (gone) plan.skipped.push(gone);
      else {
        const checkout = requireWorktree(places, path);
        if (!keep) await requireUnoccupied([checkout.root, checkout.gitDir]);
        surveys.push(await takeInventory(places, checkout));
      }
    } catch (error) {
      plan.skipped.push(refusal(path, error));
    }
  }
  const rows = surveys.length > 0 ? (await sweepWorktrees(places, surveys, conditions)).rows : [];
  for (const found of surveys) {
    try {
      requireRemovable(found, rows);
      plan.targets.push(targetOf(found));
    } catch (error) {
      plan.skipped.push(refusal(found.root, error));
    }
  }
  const isOutermost = (inner: ParkTarget): boolean =>
    !plan.targets.some((outer) => outer !== inner && isWithin(outer.path, inner.path));
  return { ...plan, targets: plan.targets.filter(isOutermost) };
}

function targetOf({ root, worktrees, bytes, files }: Inventory): ParkTarget {
  const { rebuildable, overBudget = [] } = files;
  const grants = grantsFor({ root, gitDirs: worktrees.map(({ checkout }) => checkout.gitDir) });
  return {
    path: root,
    branch: worktrees[0]?.branch ?? null,
    bytes,
    rebuildable,
    overBudget,
    handMade: false,
    grants,
    backupFolder: worktrees[0] && backupFolder(worktrees[0].checkout.commonDir),
  };
}

/** Options for {@linkcode planSafe}. */
export interface SafeOptions {
  cwd: string;
  repositories: readonly string[];
  offline: boolean;
  /** Whether the worktrees are only to be saved, and not removed. */
  keep: boolean;
  /** Worktrees to park whatever the sweep says of their work. */
  named: readonly string[];
}

/** Plans to park every worktree of which all sessions, and all those within it, are SAFE. */
export async function planSafe(places: Places, options: SafeOptions): Promise<ParkPlan> {
  const { rows } = await sweep({ places, ...options });
  const present = rows.flatMap((row) =>
    row.worktreeExists && row.worktreePath !== null ? [{ ...row, path: row.worktreePath }] : []
  );
  const safe = present
    .filter(({ path }) => present.every((other) => other.safe || !isWithin(path, other.path)));
  const named = options.named.map(realPath);
  const plan = await planNamed(places, [...named, ...safe.map(({ path }) => path)], {
    keep: options.keep,
  });
  for (const target of plan.targets.filter(({ path }) => !named.includes(path))) {
    target.handMade = safe.some(({ path, handMade }) => path === target.path && handMade);
  }
  return plan;
}

/** The plan with only the picked targets. The others are skipped. */
export function narrowPlan(
  { targets, skipped }: ParkPlan,
  picked: readonly ParkTarget[],
): ParkPlan {
  const leftOut = targets.filter((target) => !picked.includes(target)).map((
    target,
  ): SkippedWorktree => ({
    path: target.path,
    reason: target.handMade ? "it was made by hand, so it goes only if named" : "it was not picked",
    fix: null,
    refused: false,
  }));
  return { targets: [...picked], skipped: [...skipped, ...leftOut] };
}
