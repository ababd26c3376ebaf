/** Deciding what a clean-up takes, and what that may write. Read-only. */

import { basename } from "node:path";
import { workspacesOf } from "../archive/actions.ts";
import { type ArchivePlan, named, planArchiving } from "../archive/archive.ts";
import { previewParking } from "../park/actions.ts";
import { findInterrupted, grantsForInterrupted } from "../park/interrupted.ts";
import { type ParkTarget, planNamed } from "../park/plan.ts";
import { findObstacle } from "../../safety/finished.ts";
import { distinctRisks, type RiskKind, totalOf } from "../../safety/risk.ts";
import type { Row } from "../../safety/row.ts";
import { describeVerdict, isFinished } from "../../safety/verdict.ts";
import { isWithin } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { probe } from "../../base/probe.ts";
import { shellCommand } from "../../base/text/escape.ts";
import { plural } from "../../base/text/format.ts";
import { type BranchTarget, planBranches } from "./branch_plan.ts";
import { type IdentifiedServer, identifyServers } from "../../model/worktree/servers.ts";
import { blameServers, serversIn, withoutStart } from "./servers.ts";
import { findOpenRun } from "../../store/journal/journal.ts";
import {
  type Cleaned,
  type CleanOutcome,
  type LeftAlone,
  leftAlone,
  outcomeWith,
} from "./outcome.ts";
import {
  type CleanRequest,
  type CleanSurvey,
  isAskedFor,
  isMerged,
  judgingFor,
  surveyForClean,
  type SweptWorktree,
} from "./survey.ts";

/** What a run of `steward clean` is to do. */
export interface CleanPlan extends Pick<CleanOutcome, "skipped" | "staying" | "notes"> {
  request: CleanRequest;
  worktrees: (ParkTarget & Cleaned)[];
  /** The servers in finished worktrees: those that the user has agreed to stop, and the others. */
  servers: { stopping: IdentifiedServer[]; staying: IdentifiedServer[] };
  branches: BranchTarget[];
  /** The desktop sessions that may go once their worktree, if it is still there, is parked. */
  sessions: { sessionId: string; title: string | null; worktree: string | null; inApp: boolean }[];
  /** The records of those that are under an account which is no longer used. */
  records: ArchivePlan["records"];
}

/** Needs to read anywhere, and to run git, gh, ps and lsof. */
export async function planClean(
  places: Places,
  request: CleanRequest,
  now: number,
  onStep?: (step: string) => void,
  mayStop: (server: IdentifiedServer) => boolean = () => false,
): Promise<CleanPlan> {
  const judging = judgingFor(places, request);
  const survey = await surveyForClean(places, request, judging, onStep);
  const begun = findOpenRun(places, "clean")?.parks.map(({ id }) => id) ?? [];
  // Half moved aside, such a worktree cannot be judged until it has been put back.
  const halfParked = findInterrupted(places)
    .flatMap(({ id, was, path }) => was === "removal" && begun.includes(id) && path || []);
  const { finished, ...rest } = sortWorktrees(survey, halfParked);

  onStep?.("Measuring the finished worktrees");
  const paths = [...finished.map(({ path }) => path), ...halfParked];
  const conditions = { sweep: judging, countsOwnShell: true };
  const asItIs = await planNamed(places, paths, conditions);
  // If servers cannot be listed, the check for processes has refused each worktree and said why.
  const servers = await probe(() => identifyServers(asItIs.skipped.map(({ path }) => path)));
  const { stopping = [], staying = [] } = Object.groupBy(
    servers.ok ? servers.value : [],
    (server) => mayStop(server) ? "stopping" : "staying",
  );
  const parking = stopping.length === 0
    ? asItIs
    : await planNamed(places, paths, { ...conditions, stopping: stopping.map(({ pid }) => pid) });
  const describe = (path: string): Cleaned & Pick<ParkTarget, "handMade"> => {
    const found = finished.find((one) => one.path === path);
    if (!found) return { name: basename(path), why: "interrupted", saved: [], handMade: false };
    const { name, handMade, rows } = found;
    return { name, handMade, why: describeVerdict(rows[0]), saved: describeSaved(rows) };
  };
  const worktrees = parking.targets.map((target) => ({ ...target, ...describe(target.path) }));
  const skipped = [
    ...rest.skipped,
    ...parking.skipped.map((one): LeftAlone => (
      {
        ...one,
        kind: "worktree",
        name: describe(one.path).name,
        ...blameServers(staying, one.path),
      }
    )),
  ].map((one) => ({ ...one, refused: survey.named !== undefined }));

  onStep?.("Checking branches");
  const leaving = worktrees.map(({ path }) => path);
  const branches = await Promise.all(survey.repositories.map(async (paths) => {
    const context = { places, survey, judging, leaving, begun, now };
    const found = await probe(() => planBranches(context, paths));
    if (found.ok) return found.value;
    const all = { name: `the branches of ${basename(paths.primary)}`, path: paths.primary };
    return { targets: [], skipped: [leftAlone("branch", all, found.reason)] };
  }));
  return {
    request,
    worktrees,
    servers: { stopping: serversIn(stopping, worktrees), staying },
    branches: branches.flatMap(({ targets }) => targets),
    ...await planSessions(survey, leaving, now),
    skipped: [...skipped, ...branches.flatMap(({ skipped }) => skipped)],
    staying: rest.staying,
    notes: survey.notes,
  };
}

function sortWorktrees(
  survey: CleanSurvey,
  halfParked: readonly string[],
): { finished: SweptWorktree[] } & Pick<CleanPlan, "skipped" | "staying"> {
  const staying = { unfinished: 0, excluded: 0 };
  const skipped: LeftAlone[] = [];
  const finished: SweptWorktree[] = [];
  for (const worktree of survey.worktrees.filter(({ path }) => !halfParked.includes(path))) {
    const { rows, name } = worktree;
    const excluded = rows.find(({ excludedBecause }) => excludedBecause !== null);
    const unfinished = rows.find(({ state }) => !isFinished(state));
    const obstacle = rows.map(findObstacle).find(Boolean);
    const skip = (reason: string, fix?: string): void => {
      skipped.push(leftAlone("worktree", worktree, reason, fix));
    };
    if (excluded) {
      if (survey.named) skip(`it is left alone, since ${excluded.excludedBecause}`);
      else staying.excluded++;
    } else if (unfinished) {
      const fix = `To park it anyway: ${shellCommand("steward", "park", name)}`;
      if (survey.named) skip(`it is not finished: ${describeVerdict(unfinished)}`, fix);
      else staying.unfinished++;
    } else if (survey.onlyMerged && !rows.some(isMerged)) {
      if (survey.named) skip("it has no merged pull request");
    } else if (obstacle) {
      const reason = obstacle.kind === "locked"
        ? `it is locked: ${obstacle.detail}`
        : obstacle.detail;
      skip(reason, `Try: ${obstacle.fix}`);
    } else finished.push(worktree);
  }
  return { finished, skipped, staying };
}

const COUNTED: readonly (readonly [RiskKind, string])[] = [
  ["dirty", "uncommitted file"],
  ["local-only", "ignored file"],
  ["unpushed", "unpushed commit"],
];

/** What parking the worktree of these rows saves. */
function describeSaved(rows: readonly Row[]): string[] {
  const own = rows.filter(({ worktreePath }) => worktreePath === rows[0]?.worktreePath);
  const risks = distinctRisks(own.flatMap(({ risks }) => risks));
  const counted = COUNTED.flatMap(([kind, noun]) => {
    const count = totalOf(risks, kind);
    return count > 0 ? plural(count, noun) : [];
  });
  return [
    ...counted,
    ...risks.some(({ kind }) => kind === "nested") ? ["work in a repository inside it"] : [],
    ...risks.flatMap(({ operation }) => operation ? `a paused ${operation}` : []),
  ];
}

async function planSessions(
  survey: CleanSurvey,
  leaving: readonly string[],
  now: number,
): Promise<Pick<CleanPlan, "sessions" | "records">> {
  const going = survey.rows.filter(({ source }) => source === "desktop").flatMap((row) => {
    const worktree = leaving.find((path) => isWithin(path, row.worktreePath ?? "")) ?? null;
    const mayGo = worktree === null
      ? row.safe && !row.worktreeExists && isAskedFor(survey, row)
      : !row.risks.some(({ kind }) => kind === "stashed");
    return mayGo ? [{ row, worktree }] : [];
  });
  // Archiving sweeps again, and takes only what parking has really made safe.
  const rows = going.map(({ row }) => ({ ...row, safe: true }));
  const { records } = await planArchiving({ ...survey, rows }, now);
  const sessions = going.map(({ row: { sessionId, title, reachable }, worktree }) => (
    { sessionId, title, worktree, inApp: reachable }
  ));
  return { sessions, records };
}

/** The worktrees, left-over branches and records that a user can choose among. */
export type CleanItem =
  | CleanPlan["worktrees"][number]
  | BranchTarget
  | CleanPlan["records"][number];

/** The plan without some of its items, and without all that would have gone with those. */
export function withoutItems(plan: CleanPlan, items: readonly CleanItem[]): CleanPlan {
  const leftOut = plan.worktrees.filter((one) => items.includes(one));
  const goes = ({ worktree }: { worktree: string | null }): boolean =>
    !leftOut.some(({ path }) => path === worktree);
  const sessions = plan.sessions.filter(goes);
  const worktrees = plan.worktrees.filter((one) => !items.includes(one));
  return {
    ...plan,
    worktrees,
    servers: { ...plan.servers, stopping: serversIn(plan.servers.stopping, worktrees) },
    branches: plan.branches.filter((one) => !items.includes(one) && goes(one)),
    sessions,
    records: plan.records.filter((one) =>
      !items.includes(one) && sessions.some(({ sessionId }) => sessionId === one.sessionId)
    ),
    skipped: [...plan.skipped, ...leftOut.map((one) => notChosen(one, []))],
  };
}

/** A worktree that stays because the user did not choose it. `flags` are those of the command. */
export function notChosen(
  worktree: { name: string; path: string; handMade: boolean },
  flags: readonly string[],
): LeftAlone {
  if (!worktree.handMade) return leftAlone("worktree", worktree, "it was not ticked");
  const fix = `To take it too: ${shellCommand("steward", "clean", ...flags, worktree.name)}`;
  return leftAlone("worktree", worktree, "it was made by hand", fix);
}

/** Whether applying the plan would change anything. */
export function hasWork(places: Places, { worktrees, branches, records }: CleanPlan): boolean {
  return worktrees.length + branches.length + records.length + findInterrupted(places).length > 0 ||
    findOpenRun(places, "clean") !== undefined;
}

/** What applying may write, besides Steward's own folder. */
export function cleanGrants(places: Places, { worktrees, records }: CleanPlan): string[] {
  const parking = [...grantsForInterrupted(places), ...worktrees.flatMap(({ grants }) => grants)];
  return [...new Set([...parking, ...workspacesOf(records)])];
}

/** The outcome of a plan that is not applied. */
export function previewClean(plan: CleanPlan, dryRun: boolean): CleanOutcome {
  const { worktrees, branches, records, sessions, skipped, staying, notes } = plan;
  const { parked } = previewParking({ targets: worktrees, skipped: [] }, dryRun);
  return outcomeWith({
    dryRun,
    parked: parked.map((one) => ({ ...one, ...cleanedAt(plan, one.path) })),
    branches: branches.map(({ repository, name, commit }) => ({ repository, name, commit })),
    archived: records.map(named),
    stopped: plan.servers.stopping.map(withoutStart),
    archiveInApp: sessions.filter(({ inApp }) => inApp)
      .map(({ sessionId, title }) => ({ sessionId, title })),
    skipped,
    staying,
    notes,
  });
}

/** What the plan says of the worktree at `path`. */
export function cleanedAt({ worktrees }: CleanPlan, path: string): Cleaned {
  const { name = basename(path), why = "", saved = [] } =
    worktrees.find((one) => one.path === path) ?? {};
  return { name, why, saved };
}
