/** `clean --deps`: deleting, from worktrees that stay, just what a park would not have saved. */

import { join } from "node:path";
import { eraseAll } from "../park/erase.ts";
import { withParksLock } from "../../store/parks/records.ts";
import { createOccupancyCheck, renameUnlessOpen } from "../park/occupants.ts";
import { refusal } from "../park/plan.ts";
import { requireRemovable, requireWorktree, sweepWorktrees } from "../park/removable.ts";
import { type Inventory, takeInventory } from "../../store/parks/inventory.ts";
import { findEnclosing, totalSize } from "../../store/files/manifest.ts";
import type { Row } from "../../safety/row.ts";
import { DAY, formatDuration } from "../../base/clock.ts";
import { StewardError } from "../../base/errors.ts";
import { randomToken } from "../../base/files/hash.ts";
import { isWithin } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { type CleanOutcome, type Emptied, outcomeWith } from "./outcome.ts";
import { type CleanRequest, judgingFor, surveyForClean } from "./survey.ts";

const IDLE_BY_DEFAULT = 7 * DAY;

/** What a run of `clean --deps` is to do. */
export interface DepsPlan extends Pick<CleanOutcome, "skipped"> {
  olderThan: number;
  worktrees: (Emptied & { handMade: boolean })[];
}

/** Read-only. Whether a session is finished does not matter here, so the network is not asked. */
export async function planDeps(
  places: Places,
  request: CleanRequest,
  onStep?: (step: string) => void,
): Promise<DepsPlan> {
  const { olderThan = IDLE_BY_DEFAULT } = request;
  const judging = judgingFor(places, { ...request, olderThan: undefined, offline: true });
  const { worktrees, named } = await surveyForClean(places, request, judging, onStep);
  const requireUnoccupied = createOccupancyCheck(places, { countsOwnShell: true });
  const plan: DepsPlan = { olderThan, worktrees: [], skipped: [] };
  for (const { name, path, rows, handMade } of worktrees) {
    const isExcluded = rows.some(({ excludedBecause }) => excludedBecause !== null);
    if (!named && (isExcluded || !isIdle(rows, olderThan))) continue;
    onStep?.(`Measuring ${name}`);
    try {
      const found = await takeInventory(places, requireWorktree(places, path));
      if (found.files.rebuildable.length === 0) continue;
      requireIdle(found, rows, olderThan);
      await requireUnoccupied([path]);
      plan.worktrees.push({ name, path, ...findDeletable(found), handMade });
    } catch (error) {
      plan.skipped.push({ ...refusal(path, error), kind: "worktree", name, refused: !!named });
    }
  }
  const outermost = plan.worktrees.filter((inner) =>
    !plan.worktrees.some((outer) => outer !== inner && isWithin(outer.path, inner.path))
  );
  return { ...plan, worktrees: outermost };
}

function isIdle(rows: readonly Row[], olderThan: number): boolean {
  return rows.every(({ ageDays }) => ageDays !== null && ageDays * DAY >= olderThan);
}

function requireIdle(found: Inventory, rows: readonly Row[], olderThan: number): void {
  requireRemovable(found, rows);
  if (isIdle(rows, olderThan)) return;
  throw new StewardError(`it has been idle for less than ${formatDuration(olderThan)}`, {
    fix: "Give a shorter time with --older-than.",
  });
}

function findDeletable({ bytes, files, worktrees }: Inventory): Omit<Emptied, "name" | "path"> {
  const kept = [files, ...worktrees.map(({ gitFolder }) => gitFolder)];
  return {
    deleted: files.rebuildable,
    overBudget: files.overBudget ?? [],
    bytes: kept.reduce((rest, { entries }) => rest - totalSize(entries), bytes),
  };
}

export function previewDeps({ worktrees, skipped }: DepsPlan, dryRun: boolean): CleanOutcome {
  const emptied = worktrees.map(({ handMade: _, ...emptied }) => emptied);
  return outcomeWith({ dryRun, emptied, skipped });
}

/** Looks at each worktree again, and deletes what was shown and can still be rebuilt. */
export function applyDeps(
  places: Places,
  { worktrees, skipped, olderThan }: DepsPlan,
  onProgress?: (path: string, step: string) => void,
): Promise<CleanOutcome> {
  return withParksLock(places, async () => {
    const outcome = outcomeWith({ skipped: [...skipped] });
    for (const { name, path, deleted: shown } of worktrees) {
      onProgress?.(path, "Deleting dependencies");
      try {
        const found = await takeInventory(places, requireWorktree(places, path));
        requireIdle(found, (await sweepWorktrees(places, [found])).rows, olderThan);
        const going = findDeletable(found);
        const agreed = new Set(shown);
        if (!going.deleted.every((inner) => findEnclosing(agreed, inner))) {
          throw new StewardError("something has been installed or built in it meanwhile");
        }
        await createOccupancyCheck(places, { countsOwnShell: true })([path]);
        eraseKeepingTime(path, going.deleted);
        outcome.emptied.push({ name, path, ...going });
        outcome.bytesWon += going.bytes;
      } catch (error) {
        outcome.skipped.push({ ...refusal(path, error), kind: "worktree", name });
      }
    }
    return outcome;
  });
}

/** A worktree with no session counts as active from when its top folder last changed. */
function eraseKeepingTime(root: string, paths: readonly string[]): void {
  const { atime, mtime } = Deno.statSync(root);
  const absolute = paths.map((path) => join(root, path));
  try {
    if (Deno.build.os === "windows") absolute.forEach(requireMovable);
    absolute.forEach(eraseAll);
  } finally {
    if (atime && mtime) Deno.utimeSync(root, atime, mtime);
  }
}

/** Windows has no lsof, and tells that something is in use only by refusing to rename it. */
function requireMovable(path: string): void {
  const aside = `${path}.steward-${randomToken(6)}`;
  renameUnlessOpen(path, aside);
  Deno.renameSync(aside, path);
}
