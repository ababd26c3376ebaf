/** Which branches a clean-up takes: those of finished sessions, and those that earlier ones left. */

import { allRecords } from "../../adapters/desktop/store.ts";
import type { RepositoryPaths } from "../../git/checkout.ts";
import { isClientBranch, managingCheckout } from "../../model/worktree/conventions.ts";
import { listParks } from "../../store/parks/records.ts";
import { openRepository } from "../../safety/commits/repository.ts";
import { branchOf } from "../../safety/commits/tips.ts";
import { isClearable } from "../../safety/finished.ts";
import type { Row } from "../../safety/row.ts";
import { describeVerdict, isFinished, judge } from "../../safety/verdict.ts";
import { isWithin, realPathOrSame } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { findCheckedOut, judgeBranches, lastMovedAt } from "./branches.ts";
import { branchLeftAlone, type CleanedBranch, type LeftAlone } from "./outcome.ts";
import { type CleanSurvey, isAskedFor, isMerged, type Judging } from "./survey.ts";

/** A branch that is to be deleted. */
export interface BranchTarget extends CleanedBranch {
  commonDir: string;
  /** The worktree that it goes with. Null if it was left over. */
  worktree: string | null;
  why: string;
}

/** What planning the branches needs. */
export interface BranchContext {
  places: Places;
  survey: CleanSurvey;
  judging: Judging;
  /** The worktrees that are to be parked. */
  leaving: readonly string[];
  /** The parks of a run that was interrupted, whose branches it has yet to delete. */
  begun: readonly string[];
  now: number;
}

/** Plans for one repository. A branch that is no session's is never looked at. */
export async function planBranches(
  context: BranchContext,
  paths: RepositoryPaths,
): Promise<{ targets: BranchTarget[]; skipped: LeftAlone[] }> {
  const { places, survey, judging, leaving, now } = context;
  const repository = await openRepository(paths);
  const checkedOut = await findCheckedOut(paths);
  const worktreeAround = (path: string | null | undefined): string | undefined =>
    leaving.find((folder) => path && isWithin(folder, path));
  const isGoing = (row: Row): boolean =>
    worktreeAround(row.worktreePath) !== undefined ||
    (!row.worktreeExists && row.worktreePath !== null && isClearable(row) &&
      isAskedFor(survey, row));
  const rows = survey.rows.filter(({ primaryCheckout }) => primaryCheckout === paths.primary);
  const ownersOf = (name: string): Row[] =>
    rows.filter(({ branch, recordedBranches }) =>
      branch === name || recordedBranches.includes(name)
    );

  const { finished, leftOver } = findClaims(context, paths.primary);
  const names = [...repository.refs.keys()].flatMap((ref) => branchOf(ref) ?? []).filter((name) => {
    const owners = ownersOf(name);
    if (checkedOut.has(name) && !worktreeAround(checkedOut.get(name))) return false;
    if (owners.some((row) => !isGoing(row) && !isClearable(row))) return false;
    return owners.some(isGoing) || finished.has(name) || owners.length === 0 && leftOver(name);
  });

  const targets: BranchTarget[] = [];
  const skipped: LeftAlone[] = [];
  for (const branch of await judgeBranches(places, repository, names, judging, leaving)) {
    const { name, id: commit, pullRequests, staysBecause } = branch;
    const owners = ownersOf(name).filter(isGoing);
    let why = owners[0] ? describeVerdict(owners[0]) : "its worktree was parked";
    if (owners.length === 0 && !finished.has(name)) {
      const standing = { idle: now - await lastMovedAt(branch), scheduled: false, pullRequests };
      const verdict = judge(standing, judging.thresholds);
      if (!isFinished(verdict.state) || (survey.onlyMerged && !isMerged(standing))) continue;
      why = describeVerdict(verdict);
    }
    const worktree = [checkedOut.get(name), ...owners.map(({ worktreePath }) => worktreePath)]
      .map(worktreeAround).find(Boolean) ?? null;
    const target = { repository: paths.primary, name, commit };
    if (staysBecause) skipped.push(branchLeftAlone(target, staysBecause));
    else targets.push({ ...target, commonDir: paths.commonDir, worktree, why });
  }
  return { targets, skipped };
}

/** What the parks and the archived sessions say of the branches that no listed session has. */
function findClaims(
  { places, survey: { named, sources }, begun }: BranchContext,
  primary: string,
): { finished: Set<string>; leftOver(name: string): boolean } {
  const parked = listParks(places).flatMap(({ id, root, worktrees }) =>
    worktrees.filter((one) => one.primary === primary)
      .flatMap(({ branches }) => branches.map(({ name }) => ({ id, root, name })))
  );
  const archived = allRecords(sources.stores).filter(({ isArchived, worktreePath, originCwd }) =>
    isArchived && worktreePath && originCwd && isWithin(primary, realPathOrSame(originCwd))
  );
  const recorded = new Set([
    ...parked.filter(({ root }) => managingCheckout(root)).map(({ name }) => name),
    ...archived.map(({ branch }) => branch),
  ]);
  return {
    finished: new Set(parked.filter(({ id }) => begun.includes(id)).map(({ name }) => name)),
    leftOver: (name) => !named && (recorded.has(name) || isClientBranch(name)),
  };
}
