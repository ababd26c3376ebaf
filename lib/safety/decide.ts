/** From facts, a clock and settings to rows. Pure. */

import type { Client } from "../interfaces/client.ts";
import { sessionName } from "../model/session/names.ts";
import type { Presence } from "../model/session/presence.ts";
import { type Session, worktreeOf } from "../model/session/session.ts";
import { externalWorktreeName, managingCheckout } from "../model/worktree/conventions.ts";
import { type Park, TRANSIT } from "../store/parks/park.ts";
import { DAY } from "../base/clock.ts";
import { pathKey } from "../base/files/paths.ts";
import type { Probe } from "../base/probe.ts";
import type { ProcessTable } from "../base/process/table.ts";
import { shellCommand } from "../base/text/escape.ts";
import type { Leases } from "./leases.ts";
import { type Risk, risk } from "./risk.ts";
import type { Row } from "./row.ts";
import type { SweepFacts } from "./session_facts.ts";
import { explainCommand, type UseContext, useRisks } from "./use_risks.ts";
import {
  isFinished,
  isStale,
  judge,
  type Standing,
  type Thresholds,
  type Verdict,
} from "./verdict.ts";
import { workRisks } from "./work_risks.ts";

/** Everything that deciding depends on, besides the facts about each session. */
export interface DecisionContext {
  now: number;
  thresholds: Thresholds;
  presence: Presence;
  leases: Leases;
  processes: Probe<ProcessTable>;
  liveWorkspaces: ReadonlySet<string>;
  /** By the {@linkcode pathKey} of a worktree that is gone. */
  parks: ReadonlyMap<string, Park>;
  /** Sessions that count as idle for long enough, whatever the clocks say. */
  ignoreIdleTimeFor: ReadonlySet<Session>;
  /** The client that is asking, if it is not to count as in the way. */
  asker: Client | undefined;
}

const NO_WAITING = { merged: 0, stale: 0, ephemeral: 0 };

/** Decides every session. The map is in the order of the facts. */
export function decide(
  all: readonly SweepFacts[],
  circumstances: DecisionContext,
): Map<SweepFacts, Row> {
  const { now, ignoreIdleTimeFor: timeless } = circumstances;
  const judged = all.map((facts) => {
    const thresholds = {
      ...circumstances.thresholds,
      ...timeless.has(facts.session) ? NO_WAITING : {},
    };
    return {
      facts,
      thresholds,
      verdict: judge(standingOf(facts, facts.activeAt, now), thresholds),
    };
  });
  const { over = [], going = [] } = Object.groupBy(
    judged,
    ({ facts, verdict }) =>
      isFinished(verdict.state) && !facts.session.records.some((one) => one.exemption)
        ? "over"
        : "going",
  );
  const use: UseContext = {
    ...circumstances,
    staying: going.map(({ facts }) => facts.session),
    finished: new Set(over.map(({ facts }) => facts.session.id)),
  };
  const rows = new Map(judged.map(({ facts, thresholds, verdict }) => {
    const risks = [
      ...recordRisks(facts.session),
      ...siteRisks(facts, circumstances),
      ...useRisks(facts, verdict, use),
      ...uncheckedRisks(facts, verdict, thresholds, now),
    ];
    // The app shows such a session as long idle, so its user needs telling why it cannot go.
    const looksFinished = facts.session.recordedAt === undefined ||
      isFinished(judge(standingOf(facts, facts.session.recordedAt, now), thresholds).state);
    return [facts, toRow(facts, verdict, risks, looksFinished, circumstances)];
  }));
  blockParents(rows);
  return rows;
}

function standingOf(facts: SweepFacts, activeAt: number | undefined, now: number): Standing {
  return {
    idle: activeAt === undefined ? undefined : Math.max(0, now - activeAt),
    scheduled: facts.session.records[0]?.scheduledTaskId !== undefined,
    pullRequests: facts.pullRequests,
    isMerged: facts.isMerged,
  };
}

function recordRisks({ id, records }: Session): Risk[] {
  const explain = explainCommand(id);
  const worktrees = new Set(records.map(({ worktreePath }) => worktreePath));
  return records.flatMap(({ damage, machine, hasUnknownWorktrees, path }, index) => [
    ...damage ? [risk("damaged", `its record is damaged: ${damage}`, explain, [path])] : [],
    ...machine && index === 0
      ? [risk("other-machine", `its files are on another machine (${machine})`, explain)]
      : [],
    ...hasUnknownWorktrees
      ? [
        risk("unreadable", "its record names further worktrees in an unknown form", explain, [
          path,
        ]),
      ]
      : [],
    ...index === 1 && worktrees.size > 1
      ? [risk("unreadable", "the copies of its record name different worktrees", explain, [path])]
      : [],
  ]);
}

function siteRisks({ session, work }: SweepFacts, { processes, asker }: DecisionContext): Risk[] {
  const lookCloser = explainCommand(session.id);
  if (!session.site.ok) return [risk("unreadable", session.site.reason, lookCloser)];
  const { worktree, repository } = session.site.value;
  const root = worktree?.state === "present" ? worktree.root : undefined;
  const risks = work ? workRisks(work, { root, lookCloser, processes, ownPid: asker?.pid }) : [];
  if (worktree?.state !== "leftover") return risks;
  const repair = worktree.root.endsWith(TRANSIT) ? "steward park --finish" : repository &&
    shellCommand("git", "-C", repository.primary, "worktree", "repair", worktree.root);
  const detail = `git cannot say what is in its folder: ${worktree.reason}`;
  return [risk("leftover", detail, repair ?? lookCloser, worktree.names), ...risks];
}

/**
 * A cached state alone never makes a row safe. It is enough only with age, and with no branch on a
 * remote that an open pull request could be for.
 */
function uncheckedRisks(
  facts: SweepFacts,
  verdict: Verdict,
  thresholds: Thresholds,
  now: number,
): Risk[] {
  const unchecked = facts.pullRequests.filter(({ checked }) => !checked);
  if (unchecked.length === 0 || !isFinished(verdict.state)) return [];
  const tips = facts.work?.ok && facts.work.value.tips.ok ? facts.work.value.tips.value : [];
  const mayBeOpen = unchecked.some(({ state }) => state === null) ||
    tips.some(({ onRemote }) => onRemote === "present" || onRemote === "unfetched");
  const aged = thresholds.stale > 0 && isStale(standingOf(facts, facts.activeAt, now), thresholds);
  if (aged && !mayBeOpen) return [];
  const names = unchecked.map(({ number, url }) => url ?? `#${number}`);
  return [
    risk("pr-unchecked", "GitHub could not be asked if it is still open", "gh auth status", names),
  ];
}

function toRow(
  facts: SweepFacts,
  { state, why }: Verdict,
  risks: Risk[],
  looksFinished: boolean,
  { now, liveWorkspaces, parks }: DecisionContext,
): Row {
  const { session, activeAt, thirdParty, exemption } = facts;
  const [record] = session.records;
  const worktree = worktreeOf(session);
  const work = facts.work?.ok ? facts.work.value : undefined;
  const excludedBecause = thirdParty ?? exemption ?? null;
  const disposition = excludedBecause !== null
    ? "EXCLUDED"
    : risks.length > 0 && (looksFinished || isFinished(state))
    ? "BLOCKED"
    : isFinished(state)
    ? "SAFE"
    : "UNFINISHED";
  return {
    sessionId: session.id,
    name: sessionName(session),
    title: session.title ?? null,
    source: session.source,
    agent: session.source === "worktree" ? null : session.agent,
    cwd: session.cwd ?? null,
    worktreePath: worktree?.root ?? record?.worktreePath ?? null,
    worktreeExists: worktree !== undefined && worktree.state !== "gone",
    parkedAs: parks.get(pathKey(worktree?.root ?? ""))?.id ?? null,
    handMade: worktree !== undefined && !record?.worktreePath &&
      managingCheckout(worktree.root) === undefined && !externalWorktreeName(worktree.root),
    primaryCheckout: session.site.ok ? session.site.value.repository?.primary ?? null : null,
    branch: work?.branch ?? record?.branch ?? session.branches[0] ?? null,
    recordedBranches: session.branches,
    head: work?.head ?? (work?.tips.ok ? work.tips.value[0]?.id : undefined) ?? null,
    state,
    why,
    ageDays: activeAt === undefined
      ? null
      : Math.round(Math.max(0, now - activeAt) / DAY * 100) / 100,
    pullRequests: facts.pullRequests,
    forgeUnasked: facts.forgeUnasked ?? null,
    ephemeral: record?.scheduledTaskId !== undefined,
    scheduledTaskId: record?.scheduledTaskId ?? null,
    thirdParty: thirdParty !== undefined,
    exempt: exemption !== undefined,
    excludedBecause,
    reachable: session.records.some(({ workspace }) => liveWorkspaces.has(workspace)),
    disposition,
    safe: disposition === "SAFE",
    risk: risks[0]?.label ?? null,
    risks,
  };
}

/** Archiving a session takes its side sessions along, and theirs, so all of them must be safe. */
function blockParents(rows: ReadonlyMap<SweepFacts, Row>): void {
  const byId = new Map([...rows].map(([facts, row]) => [row.sessionId, { facts, row }]));
  const unsafe = [...byId.values()].filter(({ row }) => !row.safe)
    .map(({ facts, row }) => ({ facts, row, reason: row.excludedBecause ?? row.risk ?? row.why }));
  for (const { facts, row: side, reason } of unsafe) {
    const seen = new Set([side.sessionId]);
    for (let id = facts.session.records[0]?.parentId; id !== undefined && !seen.has(id);) {
      seen.add(id);
      const parent = byId.get(id);
      if (!parent) break;
      const { row } = parent;
      const detail = `its side session "${side.title ?? side.sessionId}" would go too: ${reason}`;
      row.risks.push(
        risk("side-session", detail, explainCommand(side.sessionId), [side.sessionId]),
      );
      row.risk ??= "side-session";
      if (row.safe) Object.assign(row, { safe: false, disposition: "BLOCKED" });
      id = parent.facts.session.records[0]?.parentId;
    }
  }
}
