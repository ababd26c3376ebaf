/** Undoing the last clean-up, from its journal. Each step can be repeated, so a kill costs nothing. */

import { basename } from "node:path";
import { workspacesOf } from "../archive/actions.ts";
import { applyUnarchiving } from "../archive/unarchive.ts";
import { applyRestores, previewRestore, restoreGrants, type RestorePlan } from "../park/actions.ts";
import { grantsForInterrupted } from "../park/interrupted.ts";
import { refusal } from "../park/plan.ts";
import { chooseDestination } from "../park/restore/destination.ts";
import { readDestination, readPark, readState } from "../../store/parks/records.ts";
import { StewardError } from "../../base/errors.ts";
import { exists } from "../../base/files/read.ts";
import type { Places } from "../../base/places.ts";
import { dropBranchCopies, returnBranch } from "./branch_refs.ts";
import { readRuns, saveRun, withJournal } from "../../store/journal/journal.ts";
import type { JournalRun } from "../../store/journal/run.ts";
import { type CleanOutcome, type LeftAlone, leftAlone, outcomeWith } from "./outcome.ts";

/** What undoing a run is to do. */
export interface UndoPlan {
  run: JournalRun;
  restores: RestorePlan[];
  skipped: LeftAlone[];
}

/** Plans to undo the last run that has not been undone. Read-only. */
export async function planUndo(places: Places): Promise<UndoPlan> {
  const run = readRuns(places, "clean").findLast(({ state }) => state !== "undone");
  if (!run) {
    throw new StewardError("Cannot undo: there is no clean-up left to undo", {
      fix: "Parked worktrees stay in steward park --list, and steward restore brings one back.",
    });
  }
  const plan: UndoPlan = { run, restores: [], skipped: [] };
  // A run that took over another may have begun on one worktree twice, and the last try counts.
  for (const { id, path } of new Map(run.parks.map((one) => [one.path, one])).values()) {
    const park = readState(places, id) === "partial" ? undefined : readPark(places, id);
    if (!park && !exists(path)) {
      plan.skipped.push(leftAlone("worktree", { name: id, path }, "its copy has been dropped"));
    } else if (park && !readDestination(places, id, "restored")) {
      plan.restores.push({ park, destination: await chooseDestination(places, park, undefined) });
    }
  }
  return plan;
}

/** What undoing may write, besides Steward's own folder. */
export function undoGrants(places: Places, { run, restores }: UndoPlan): string[] {
  const restoring = [...grantsForInterrupted(places), ...restores.flatMap(restoreGrants)];
  return [...new Set([...restoring, ...workspacesOf(run.archived)])];
}

export function previewUndo({ run, restores, skipped }: UndoPlan): CleanOutcome {
  return outcomeWith({
    dryRun: true,
    restored: restores.map(previewRestore),
    branches: run.branches.map(({ primary, name, id }) => ({
      repository: primary,
      name,
      commit: id,
    })),
    archived: run.archived,
    skipped,
  });
}

/** If a worktree or a session cannot come back, the run stays the one that undo takes next. */
export function applyUndo(
  places: Places,
  { run, restores, skipped }: UndoPlan,
  onProgress?: (path: string, step: string) => void,
): Promise<CleanOutcome> {
  return withJournal(places, async () => {
    const now = readRuns(places, "clean").find(({ id }) => id === run.id);
    if (JSON.stringify(now) !== JSON.stringify(run)) {
      throw new StewardError("Cannot undo: another steward clean has run meanwhile", {
        fix: "Nothing was changed. Run the command again.",
      });
    }
    // So that the next clean-up does not take over a run that is half undone.
    saveRun(places, { ...run, state: "finished" });
    const outcome = outcomeWith({ skipped: [...skipped] });

    const notBack: string[] = [];
    for (const branch of run.branches) {
      const { primary: repository, name, id: commit } = branch;
      try {
        if (await returnBranch(places, run, branch)) {
          outcome.branches.push({ repository, name, commit });
        }
      } catch (error) {
        outcome.skipped.push({ ...refusal(repository, error), kind: "branch", name });
        notBack.push(commit);
      }
    }
    const { restored, recovered, skipped: failed } = await applyRestores(
      places,
      restores,
      onProgress,
    );
    for (const one of failed) {
      outcome.skipped.push({ ...one, kind: "worktree", name: basename(one.path) });
    }
    const sessions = await applyUnarchiving(places, run.archived);
    for (const { sessionId, title, path, reason } of sessions.failed) {
      const session = { name: title ?? sessionId, path: path ?? "" };
      outcome.skipped.push({ ...leftAlone("session", session, reason), refused: true });
    }
    await dropBranchCopies(places, run, notBack);
    if (failed.length + sessions.failed.length === 0) {
      saveRun(places, { ...run, state: "undone" });
    }
    return { ...outcome, restored, recovered, archived: sessions.changed };
  });
}
