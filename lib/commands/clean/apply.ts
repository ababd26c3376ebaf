/**
 * Carrying out a clean-up. It removes nothing itself: worktrees go through park's gate.
 *
 * 1. Park each worktree, which the gate first judges again as the plan did.
 * 2. Judge the branches again, and delete those whose worktree has gone.
 * 3. Archive the desktop sessions that are safe now.
 *
 * The journal names each change before it is made, so undo finds whatever a killed run has done.
 */

import { applyArchiving, named } from "../archive/archive.ts";
import { applyPlan } from "../park/actions.ts";
import { findInterrupted } from "../park/interrupted.ts";
import type { ParkConditions } from "../park/removable.ts";
import { resolveCommit } from "../../git/refs.ts";
import { dropBranches } from "../../store/parks/branches.ts";
import { listIds, withParksLock } from "../../store/parks/records.ts";
import { openRepository } from "../../safety/commits/repository.ts";
import { isClearable } from "../../safety/finished.ts";
import { describeVerdict } from "../../safety/verdict.ts";
import { type Sweep, sweep } from "../../safety/sweep.ts";
import { DAY } from "../../base/clock.ts";
import { messageOf, StewardError } from "../../base/errors.ts";
import { exists } from "../../base/files/read.ts";
import type { Places } from "../../base/places.ts";
import { probe } from "../../base/probe.ts";
import type { BranchTarget } from "./branch_plan.ts";
import { deleteBranch, dropBranchCopies, forgetSettings } from "./branch_refs.ts";
import { judgeBranches } from "./branches.ts";
import {
  beginRun,
  deleteRun,
  readRuns,
  saveRun,
  withJournal,
} from "../../store/journal/journal.ts";
import type { DeletedBranch, JournalRun } from "../../store/journal/run.ts";
import { branchLeftAlone, type CleanOutcome, leftAlone, outcomeWith } from "./outcome.ts";
import { stopServers } from "./servers.ts";
import { cleanedAt, type CleanPlan } from "./plan.ts";
import { type Judging, judgingFor } from "./survey.ts";

/** How long a run can be undone, and its refs keep the commits of the branches that it deleted. */
const UNDOABLE_FOR = 30 * DAY;

/** A run under way. Each step adds to its journal and to its outcome. */
interface Cleaning {
  places: Places;
  plan: CleanPlan;
  judging: Judging;
  run: JournalRun;
  outcome: CleanOutcome;
}

/** Options for {@linkcode applyClean}. */
export interface ApplyCleanOptions {
  now: () => number;
  onProgress?: (path: string, step: string) => void;
}

/** Whatever fails stays as it was, and stops nothing else. */
export function applyClean(
  places: Places,
  plan: CleanPlan,
  options: ApplyCleanOptions,
): Promise<CleanOutcome> {
  return withJournal(places, async () => {
    const { skipped, staying } = plan;
    const { stopped, notes } = await stopServers(plan.servers.stopping);
    const cleaning: Cleaning = {
      places,
      plan,
      judging: judgingFor(places, plan.request),
      run: beginRun(places, "clean", options.now()),
      outcome: outcomeWith({
        skipped: [...skipped],
        staying,
        stopped,
        notes: [...plan.notes, ...notes],
      }),
    };
    await parkWorktrees(cleaning, options);
    // Under the parks' lock, no worktree is aside and about to return to its branch.
    await withParksLock(places, async () => {
      for (const [primary, targets] of Map.groupBy(plan.branches, (one) => one.repository)) {
        options.onProgress?.(primary, "Deleting branches");
        await deleteBranches(cleaning, targets);
      }
    });
    const forgotten = await probe(() => forgetSettings(cleaning.run));
    if (!forgotten.ok) {
      cleaning.outcome.notes.push(`Some deleted branches keep their settings: ${forgotten.reason}`);
    }
    await archiveSessions(cleaning);
    closeRun(places, cleaning.run);
    await expireRuns(places, cleaning.run, options.now());
    return cleaning.outcome;
  });
}

async function parkWorktrees(
  { places, plan, judging, run, outcome }: Cleaning,
  options: ApplyCleanOptions,
): Promise<void> {
  const conditions: ParkConditions = {
    sweep: judging,
    countsOwnShell: true,
    require(rows) {
      const changed = rows.find((row) => !isClearable(row));
      if (changed) throw new StewardError(`it is no longer finished: ${describeVerdict(changed)}`);
    },
  };
  const onBegin = (id: string, path: string): void => {
    run.parks.push({ id, path });
    saveRun(places, run);
  };
  const { parked, skipped, recovered, bytesWon } = await applyPlan(
    places,
    { targets: plan.worktrees, skipped: [] },
    { ...options, keep: false, conditions, onBegin },
  );
  Object.assign(outcome, { recovered, bytesWon });
  outcome.parked = parked.map((one) => ({ ...one, ...cleanedAt(plan, one.path) }));
  for (const one of skipped.filter(({ refused }) => refused)) {
    outcome.skipped.push({ ...one, kind: "worktree", name: cleanedAt(plan, one.path).name });
  }
}

/** Deletes the branches of one repository. */
async function deleteBranches(
  { places, judging, run, outcome }: Cleaning,
  planned: readonly BranchTarget[],
): Promise<void> {
  const stuck = findInterrupted(places).map(({ path }) => path);
  const targets = planned.filter(({ worktree }) =>
    worktree === null || !exists(worktree) && !stuck.includes(worktree)
  );
  const [first] = targets;
  if (!first) return;
  const judged = await probe(async () => {
    const repository = await openRepository({ ...first, primary: first.repository });
    return await judgeBranches(places, repository, targets.map(({ name }) => name), judging);
  });
  for (const target of targets) {
    const { repository, name, commit } = target;
    try {
      if (!judged.ok) throw new StewardError(judged.reason);
      const now = judged.value.find((one) => one.name === name);
      if (!now) continue;
      if (now.id !== commit) throw new StewardError("it has moved since the plan was made");
      if (now.staysBecause) throw new StewardError(now.staysBecause);
      await journalAndDelete(places, run, {
        primary: repository,
        name,
        id: commit,
        settings: now.settings,
      });
      outcome.branches.push({ repository, name, commit });
    } catch (error) {
      outcome.skipped.push({ ...branchLeftAlone(target, messageOf(error)), refused: true });
    }
  }
}

/** A branch that turns out to stay is taken off the journal again, since undo has no work there. */
async function journalAndDelete(
  places: Places,
  run: JournalRun,
  branch: DeletedBranch,
): Promise<void> {
  const { primary, name } = branch;
  const others = run.branches.filter((one) => one.primary !== primary || one.name !== name);
  run.branches = [...others, branch];
  saveRun(places, run);
  try {
    await deleteBranch(places, run, branch);
  } catch (error) {
    if (await resolveCommit(branch.primary, `refs/heads/${branch.name}`)) {
      run.branches = others;
      if (!others.some(({ id }) => id === branch.id)) await dropBranches(places, run.id, [branch]);
    }
    throw error;
  }
}

async function archiveSessions({ places, plan, judging, run, outcome }: Cleaning): Promise<void> {
  if (plan.sessions.length === 0) return;
  const ids = plan.sessions.filter(({ worktree }) => worktree === null || !exists(worktree))
    .map(({ sessionId }) => sessionId);
  const sweepAgain = (): Promise<Sweep> => sweep({ places, ...judging, only: { ids } });
  const records = plan.records.filter(({ sessionId }) => ids.includes(sessionId));
  if (records.length > 0) {
    run.archived.push(...records.map(named));
    saveRun(places, run);
    const done = await applyArchiving(places, { records, skipped: [] }, sweepAgain);
    outcome.archived = done.changed;
    for (const record of [...done.skipped, ...done.failed]) {
      const session = { name: record.title ?? record.sessionId, path: record.path ?? "" };
      const refused = done.failed.includes(record);
      outcome.skipped.push({ ...leftAlone("session", session, record.reason), refused });
      run.archived = run.archived.filter(({ path }) => path !== record.path);
    }
  }
  if (plan.sessions.some(({ inApp }) => inApp)) {
    outcome.archiveInApp = (await sweepAgain()).rows.filter((row) => row.safe && row.reachable)
      .map(({ sessionId, title }) => ({ sessionId, title }));
  }
}

/** A run that changed nothing leaves no journal, so that undo reaches the one before. */
function closeRun(places: Places, run: JournalRun): void {
  const parks = run.parks.filter(({ id }) => listIds(places).includes(id));
  if (parks.length + run.branches.length + run.archived.length > 0) {
    saveRun(places, { ...run, parks, state: "finished" });
  } else deleteRun(places, run);
}

/** The parks stay. A run whose refs cannot be deleted now is tried again by the next. */
async function expireRuns(places: Places, current: JournalRun, now: number): Promise<void> {
  for (const run of readRuns(places, "clean")) {
    if (run.id === current.id || now - run.startedAt < UNDOABLE_FOR) continue;
    if ((await probe(() => dropBranchCopies(places, run))).ok) deleteRun(places, run);
  }
}
