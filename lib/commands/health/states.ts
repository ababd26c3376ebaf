/** From a session's facts to its states. Pure. When unsure, it picks the milder state. */

import { DAY, formatDuration } from "../../base/clock.ts";
import { plural } from "../../base/text/format.ts";
import { type Action, type HealthState, STATES } from "./condition.ts";
import { type Group, isCutOff, supersedes } from "./relations.ts";
import type { HealthFacts } from "./session_facts.ts";

/** Idle time before a session counts as abandoned: in mid-turn, in mid-work, or finished. */
const ABANDONED_AFTER = { cutOff: DAY, unfinished: 3 * DAY, finished: 7 * DAY };

/** A state, and the sentence that explains it. */
export interface StateFinding {
  state: HealthState;
  why: string;
}

/** Whether the session left work unfinished. Git's status decides, if it was read. */
export function isUnfinished(session: HealthFacts): boolean {
  const { progress, nextStep, ended, uncommitted } = session;
  if (ended) return false;
  if (nextStep !== undefined) return true;
  const stoppedShort = isCutOff(session) || progress.failing.size > 0;
  if (uncommitted === undefined) return stoppedShort;
  return uncommitted.some((path) => stoppedShort || progress.editedSinceCommit.has(path));
}

/** Whether the session is over or has been left, as opposed to being in use. */
function standingOf(session: HealthFacts, group: Group, now: number): StateFinding | undefined {
  const { mark, live, ended, nextStep, summary: { lastActiveAt }, doubts, uncommitted } = session;
  const over = (why: string): StateFinding => ({
    state: "stale_reference",
    why: `It is over, but worth keeping: ${why}.`,
  });
  if (session.parkedAs) return { state: "stale_reference", why: "Its worktree is parked." };
  if (mark?.role === "reference") return over("you marked it as only for looking things up");
  if (mark?.role === "orphan") {
    return { state: "orphaned", why: "You marked it as left unfinished." };
  }
  if (live || mark?.role === "canonical") return undefined;
  if (ended) return over(ended);
  if (group.rivals.includes(session)) {
    const why =
      `${group.rivals.length} forks or retries of this work exist, and none is clearly the one.`;
    return { state: "recovery_abandoned", why };
  }
  const successor = group.members.find((other) => supersedes(other, session));
  if (successor) return over(`the work went on in ${successor.sessionId}`);

  const idle = now - (lastActiveAt ?? now);
  if (!isUnfinished(session)) {
    return idle >= ABANDONED_AFTER.finished
      ? over(`it left nothing open, ${formatDuration(idle)} ago`)
      : undefined;
  }
  const left = idle >= ABANDONED_AFTER[isCutOff(session) ? "cutOff" : "unfinished"];
  // A record that could not be read may be this session's.
  if (!left || nextStep || doubts.length > 0) return undefined;
  return {
    state: "orphaned",
    why: `It stopped ${formatDuration(idle)} ago ${
      uncommitted
        ? `with ${plural(uncommitted.length, "uncommitted file")}`
        : "in the middle of its work"
    }, and left no handoff.`,
  };
}

function explainState(
  state: HealthState,
  { condition: { fill, outages, drift } }: HealthFacts,
): string {
  const decay = drift?.wordy
    ? "its replies lengthen while its actions shrink"
    : "it repeats itself";
  const full = `${fill.percent}% full${fill.windowAssumed ? " by an assumed limit" : ""}`;
  if (state === "external_error") {
    return "Most of what fails is outside the session, and says nothing of its own health.";
  }
  if (state === "handoff_ready") return `It is working well, but it is ${full}.`;
  if (state === "early_warning") return `It is starting to lose its way: ${decay}.`;
  if (outages.tooLong) return "It is too large: the provider refused its last request.";
  return outages.rejected
    ? "The provider refuses its history each time, so trying again will not help: start afresh."
    : `It is ${full}, and has lost its way: ${decay}.`;
}

/** A session's states, in the order in which to act on them. Never empty. */
export function judgeStates(
  session: HealthFacts,
  group: Group,
  now: number,
): [StateFinding, ...StateFinding[]] {
  const standing = standingOf(session, group, now);
  // An ended or abandoned session needs no advice on how to continue.
  const stillMatters = (state: HealthState): boolean =>
    !standing || state === "bloated" ||
    (state === "external_error" && standing.state !== "stale_reference");
  const own = session.condition.states.filter(stillMatters).map((state) => ({
    state,
    why: explainState(state, session),
  }));
  const [first, ...others] = standing ? [standing, ...own] : own;
  return first
    ? [first, ...others]
    : [{ state: "healthy", why: "Its recent turns show nothing wrong." }];
}

/** The actions for some states, in order. */
export function actionsFor({ mark }: HealthFacts, findings: readonly StateFinding[]): Action[] {
  const states = findings.map(({ state }) => state);
  const taken: Action[] = [
    ...mark?.role === "orphan" ? ["mark_orphan" as const] : [],
    // A finished session needs no restart.
    ...states.includes("stale_reference") ? STATES.bloated : [],
  ];
  return states.flatMap((state) => STATES[state]).filter((action) => !taken.includes(action));
}
