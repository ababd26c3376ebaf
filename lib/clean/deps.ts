/** `clean --deps`: deleting, from worktrees that stay, just what a park would not have saved. */

import { join } from "node:path";
import { eraseAll } from "../park/erase.ts";
import { withParksLock } from "../park/journal.ts";
import { refusal } from "../park/plan.ts";
import { requireRemovable, requireWorktree, sweepWorktrees } from "../park/removable.ts";
import { type Inventory, takeInventory } from "../snapshot/inventory.ts";
import { totalSize } from "../snapshot/manifest.ts";
import type { Row } from "../sweep/row.ts";
import { DAY, formatDuration } from "../system/clock.ts";
import { StewardError } from "../system/errors.ts";
import { isWithin } from "../system/paths.ts";
import type { Places } from "../system/places.ts";
import { occupantNotes, readOccupants, requireUnoccupied } from "./occupants.ts";
import { type CleanOutcome, type Emptied, outcomeWith } from "./outcome.ts";
import { type CleanRequest, judgingFor, surveyForClean } from "./survey.ts";

const IDLE_BY_DEFAULT = 7 * DAY;

/** What a run of `clean --deps` is to do. */
export interface DepsPlan extends Pick<CleanOutcome, "skipped" | "notes"> {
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
  const { worktrees, named, sources } = await surveyForClean(places, request, judging, onStep);
  const occupants = await readOccupants();
  const notes = occupantNotes(occupants, sources);
  const plan: DepsPlan = { olderThan, worktrees: [], skipped: [], notes };
  for (const { name, path, rows, handMade } of worktrees) {
    const isExcluded = rows.some(({ excludedBecause }) => excludedBecause !== null);
    if (!named && (isExcluded || !isIdle(rows, olderThan))) continue;
    onStep?.(`Measuring ${name}`);
    try {
      const found = await takeInventory(places, requireWorktree(places, path));
      if (found.files.rebuildable.length === 0) continue;
      requireIdle(found, rows, olderThan);
      requireUnoccupied(occupants, path);
      const deleted = found.files.rebuildable;
      plan.worktrees.push({ name, path, deleted, bytes: rebuildableBytes(found), handMade });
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

function rebuildableBytes({ bytes, files, worktrees }: Inventory): number {
  const kept = [files, ...worktrees.map(({ gitFolder }) => gitFolder)];
  return kept.reduce((rest, { entries }) => rest - totalSize(entries), bytes);
}

export function previewDeps(
  { worktrees, skipped, notes }: DepsPlan,
  dryRun: boolean,
): CleanOutcome {
  const emptied = worktrees.map(({ name, path, deleted, bytes }) => ({
    name,
    path,
    deleted,
    bytes,
  }));
  return outcomeWith({ dryRun, emptied, skipped, notes });
}

/** Looks at each worktree again, and deletes what was shown and can still be rebuilt. */
export function applyDeps(
  places: Places,
  { worktrees, skipped, notes, olderThan }: DepsPlan,
  onProgress?: (path: string, step: string) => void,
): Promise<CleanOutcome> {
  return withParksLock(places, async () => {
    const outcome = outcomeWith({ skipped: [...skipped], notes });
    for (const { name, path, deleted: shown } of worktrees) {
      onProgress?.(path, "Deleting dependencies");
      try {
        const found = await takeInventory(places, requireWorktree(places, path));
        requireIdle(found, (await sweepWorktrees(places, [found])).rows, olderThan);
        requireUnoccupied(await readOccupants(), path);
        const deleted = found.files.rebuildable;
        if (!deleted.every((inner) => shown.some((outer) => `${inner}/`.startsWith(`${outer}/`)))) {
          throw new StewardError("something has been installed or built in it meanwhile");
        }
        eraseKeepingTime(path, deleted);
        const bytes = rebuildableBytes(found);
        outcome.emptied.push({ name, path, deleted, bytes });
        outcome.bytesWon += bytes;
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
  for (const path of paths) eraseAll(join(root, path));
  if (atime && mtime) Deno.utimeSync(root, atime, mtime);
}
