/** Whether a session is finished. Pure. */

import { DAY, formatDuration, MINUTE } from "../base/clock.ts";
import type { Settings } from "../base/settings.ts";
import type { SessionPullRequest } from "./session_facts.ts";

/** Is the session finished? `MERGED` and `STALE` say yes. */
export type State = "MERGED" | "PR-OPEN" | "STALE" | "ACTIVE";

/** How long a session must have been idle, in milliseconds. */
export interface Thresholds {
  /** To be finished once its pull requests are settled. */
  merged: number;
  /** To be finished without any. */
  stale: number;
  /** The same, for a scheduled run. */
  ephemeral: number;
  /** For its transcript not to count as in use. */
  live: number;
}

/** The thresholds that the settings give. */
export function thresholdsOf(settings: Settings): Thresholds {
  return {
    merged: settings.mergedMinMinutes * MINUTE,
    stale: settings.staleDays * DAY,
    ephemeral: settings.ephemeralDays * DAY,
    live: settings.liveMinutes * MINUTE,
  };
}

/** A state, and the reason for it in a few words. */
export interface Verdict {
  state: State;
  why: string;
}

/** What a verdict rests on. */
export interface Standing {
  /** Undefined if nothing says when it was last active. */
  idle: number | undefined;
  scheduled: boolean;
  pullRequests: readonly SessionPullRequest[];
  /** Its branch is known to be in the default branch, with no pull request. */
  isMerged?: boolean;
}

export function isFinished(state: State): boolean {
  return state === "MERGED" || state === "STALE";
}

/** Whether the session has been idle long enough to be finished on that ground alone. */
export function isStale({ idle, scheduled }: Standing, thresholds: Thresholds): boolean {
  return idle !== undefined && idle >= (scheduled ? thresholds.ephemeral : thresholds.stale);
}

/** Judges a session by its pull requests first, and then by the clock. */
export function judge(standing: Standing, thresholds: Thresholds): Verdict {
  const { idle, scheduled, pullRequests } = standing;
  const stated = pullRequests.filter(({ state }) => state !== null);
  const open = stated.filter(({ state }) => state !== "MERGED" && state !== "CLOSED");
  if (open.length > 0) return { state: "PR-OPEN", why: describe(open) };
  if (idle === undefined) return { state: "ACTIVE", why: "its last activity is unknown" };

  const idleFor = `idle ${formatDuration(idle)}`;
  if (stated.length > 0 && stated.length === pullRequests.length) {
    const why = `${describe(stated)}, ${idleFor}`;
    return { state: idle >= thresholds.merged ? "MERGED" : "ACTIVE", why };
  }
  if (standing.isMerged) {
    return { state: idle >= thresholds.merged ? "MERGED" : "ACTIVE", why: `merged, ${idleFor}` };
  }
  const why = scheduled ? `scheduled run, ${idleFor}` : idleFor;
  return { state: isStale(standing, thresholds) ? "STALE" : "ACTIVE", why };
}

function describe(pullRequests: readonly SessionPullRequest[]): string {
  return pullRequests.map(({ number, state, checked }) =>
    `#${number} ${state?.toLowerCase()}${checked ? "" : " (cached)"}`
  ).join(", ");
}

/** A verdict's reason as a screen words it: `PR #1 merged, idle 3d`. */
export function describeVerdict({ why }: Pick<Verdict, "why">): string {
  return why.replace(/^#/, "PR #").replaceAll("(cached)", "(not checked)");
}
