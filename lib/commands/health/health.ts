/** `steward health`: gathers the facts of sessions, judges them, and gives a report on each. */

import { memoize } from "../../base/concurrency.ts";
import type { Fill } from "../../model/context/fill.ts";
import type { Mark } from "../../model/session/marks.ts";
import { DAY, formatDuration } from "../../base/clock.ts";
import { modifiedAt } from "../../base/files/read.ts";
import type { Places } from "../../base/places.ts";
import type { Unreadable } from "../../base/probe.ts";
import { shellCommand } from "../../base/text/escape.ts";
import type { AgentName, TranscriptFile } from "../../interfaces/entry.ts";
import { type Action, type HealthState, STATES } from "./condition.ts";
import { type Group, groupSessions } from "./relations.ts";
import {
  gatherHealthFacts,
  type HealthFacts,
  type LookOptions,
  withRelatives,
} from "./session_facts.ts";
import { describeHandoff, type SessionHandoff, titleOf } from "./session_handoff.ts";
import { type Signal, signalsOf } from "./signals.ts";
import { actionsFor, isUnfinished, judgeStates } from "./states.ts";
import { transcriptRetention } from "../../model/session/transcripts.ts";

const EXPIRY_WARNING = 7 * DAY;
const FEWEST_REQUESTS = 3;
const CONFIDENCE = ["high", "medium", "low"] as const;

/** How one session is, and what to do about it. */
export interface HealthReport extends Fill {
  sessionId: string;
  agent: AgentName;
  path: string;
  title: string | null;
  cwd: string | null;
  lastActiveAt: string | null;
  live: boolean;
  /** The id of the park that holds its worktree. */
  parkedAs: string | null;
  mark: Mark["role"] | null;
  states: HealthState[];
  /** The first of `actions`. */
  action: Action;
  actions: Action[];
  /** The healthy related session, if there is one to switch to. */
  switchTo: string | null;
  confidence: typeof CONFIDENCE[number];
  /** What lowers the confidence. */
  doubts: string[];
  signals: Signal[];
  assessment: string;
  nextStep: string;
  warnings: string[];
  /** The size of the context at each recent request. */
  growth: number[];
  handoff: SessionHandoff | null;
}

/** Reports on sessions, in the order given. Their relatives are looked at too. Runs `ps`. */
export async function checkHealth(
  places: Places,
  files: readonly TranscriptFile[],
  now: number,
  options: LookOptions = {},
): Promise<{ reports: HealthReport[]; unreadable: Unreadable[] }> {
  const wanted = new Set(files.map(({ path }) => path));
  const { sessions, unreadable } = await gatherHealthFacts(
    places,
    withRelatives(places, files),
    options,
  );
  const retentionOf = memoize((agent: AgentName) => transcriptRetention(places, agent));
  const groups = groupSessions(sessions);
  return {
    reports: sessions.flatMap((session) => {
      const group = groups.get(session);
      const keptFor = retentionOf(session.format.agent)[session.inApp ? "desktop" : "terminal"];
      return group && wanted.has(session.path) ? [reportOn(session, group, now, keptFor)] : [];
    }),
    unreadable: unreadable.filter(({ path }) => wanted.has(path)),
  };
}

/** Orders reports by their worst state, then by how full they are. */
export function worstFirst(reports: readonly HealthReport[]): HealthReport[] {
  const order = Object.keys(STATES);
  const rank = ({ states }: HealthReport): number =>
    Math.min(...states.map((state) => order.indexOf(state)));
  return reports.toSorted((a, b) => rank(a) - rank(b) || b.percent - a.percent);
}

function reportOn(
  session: HealthFacts,
  group: Group,
  now: number,
  retention: number,
): HealthReport {
  const { sessionId, path, summary: { cwd = null, lastActiveAt }, live, mark, condition, steps } =
    session;
  const findings = judgeStates(session, group, now);
  const states = findings.map(({ state }) => state);
  const refuge = states.includes("healthy") || mark?.role === "canonical"
    ? undefined
    : group.members.find((other) =>
      other !== session && judgeStates(other, group, now)[0].state === "healthy"
    );
  const actions = [
    ...refuge ? ["ask_user_to_switch_session" as const] : [],
    ...actionsFor(session, findings),
  ];
  const [action = "continue"] = actions;
  const nextStep = nextStepFor(action, session, refuge ?? group.members[0]);
  const doubts = doubtsAbout(session);
  const handsOver = session.isFork || group.members.length > 1 ||
    states.some((state) => ["bloated", "handoff_ready", "orphaned"].includes(state));
  return {
    sessionId,
    agent: session.format.agent,
    path,
    title: titleOf(session),
    cwd,
    lastActiveAt: lastActiveAt === undefined ? null : new Date(lastActiveAt).toISOString(),
    live,
    parkedAs: session.parkedAs ?? null,
    mark: mark?.role ?? null,
    ...condition.fill,
    states,
    action,
    actions,
    switchTo: refuge?.sessionId ?? null,
    confidence: CONFIDENCE[doubts.length] ?? "low",
    doubts,
    signals: signalsOf(session, group, now),
    assessment: findings.map(({ why }) => why).join(" "),
    nextStep,
    warnings: states.includes("stale_reference") ? [] : expiryWarnings(session, now, retention),
    growth: steps.flatMap(({ tokens }) => tokens ?? []),
    handoff: handsOver ? describeHandoff(group, nextStep) : null,
  };
}

function doubtsAbout({ condition: { fill }, steps, damage, doubts }: HealthFacts): string[] {
  return [
    ...fill.windowAssumed ? ["the context's limit is assumed"] : [],
    ...fill.contextTokens === null ? ["the size of the context is not known"] : [],
    ...steps.length < FEWEST_REQUESTS ? ["there are few turns to judge from"] : [],
    // The last line of a running session is often half written.
    ...damage.lines > 1 ? ["the transcript is damaged"] : [],
    ...doubts.slice(0, 1),
  ];
}

function expiryWarnings(session: HealthFacts, now: number, retention: number): string[] {
  if (session.live || !isUnfinished(session)) return [];
  const left = (modifiedAt(session.path) ?? now) + retention - now;
  if (left > EXPIRY_WARNING) return [];
  const when = left > 0 ? `will expire in ${formatDuration(left)}` : "is due to expire";
  const save = shellCommand("steward", "pickup", "--from-session", session.sessionId);
  return [
    `The transcript of this unfinished work ${when}. Resume it, or save what it holds: ${save}`,
  ];
}

function nextStepFor(
  action: Action,
  { sessionId, mark, live, nextStep, parkedAs }: HealthFacts,
  other: HealthFacts,
): string {
  const markAs = (id: string, role: string): string =>
    shellCommand("steward", "health", "mark", id, role);
  const resume = (id: string): string => shellCommand("steward", "resume", id);
  if (parkedAs) return `To bring it back and go on: ${resume(sessionId)}`;
  switch (action) {
    case "continue":
      return live
        ? "Carry on."
        : `${nextStep ? "Tasks are open. " : ""}To carry on: ${resume(sessionId)}`;
    case "summarize_and_continue":
      return "Sum up the goal, what is known and what has been tried, then go on in another way.";
    case "prepare_handoff":
      return "Once the step in hand is done, write a handoff and go on in a fresh session.";
    case "summarize_and_restart":
    case "mark_reference_only":
      return `Write a handoff, start a fresh session from it, then run: ${
        markAs(sessionId, "reference")
      }`;
    case "mark_orphan":
      return `To go on: ${resume(sessionId)}\nTo leave it for somebody else: ${
        markAs(sessionId, "orphan")
      } --owner NAME`;
    case "reassign_owner":
      return mark?.owner
        ? `${mark.owner} is to take it over: ${
          shellCommand("steward", "pickup", "--from-session", sessionId)
        }`
        : `To go on: ${resume(sessionId)}\nTo name who takes it over: ${
          markAs(sessionId, "orphan")
        } --owner NAME`;
    case "choose_canonical_session":
      return `Choose the one to go on in. To take the likeliest:  ${
        markAs(other.sessionId, "canonical")
      }`;
    case "archive_reference":
      return "Do new work in a new session. To clear away what is finished: steward clean";
    case "retry_after_external_error":
      return "Wait for the provider or the tool to recover, then send the prompt again.";
    case "ask_user_to_switch_session":
      return `Switch to the related session, which is healthy: ${resume(other.sessionId)}`;
  }
}
