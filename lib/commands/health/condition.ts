/** A session's own condition, regardless of its owner and related sessions. Pure. */

import { type Fill, reaches } from "../../model/context/fill.ts";
import {
  type Drift,
  findDrift,
  findRepeatedFailure,
  findRepeatedReply,
  type Repeat,
  REPEATS,
} from "./repetition.ts";
import { findOutages, type Outages } from "./outages.ts";
import type { ModelRequest, RecentTurns } from "./recent_turns.ts";

/** Every state with its actions in order, the worst first. */
export const STATES = {
  bloated: ["summarize_and_restart", "mark_reference_only"],
  recovery_abandoned: ["choose_canonical_session"],
  external_error: ["retry_after_external_error"],
  orphaned: ["mark_orphan", "reassign_owner"],
  handoff_ready: ["prepare_handoff"],
  early_warning: ["summarize_and_continue"],
  stale_reference: ["archive_reference"],
  healthy: ["continue"],
} as const;

export type HealthState = keyof typeof STATES;

export type Action = typeof STATES[HealthState][number] | "ask_user_to_switch_session";

export interface Condition {
  fill: Fill;
  outages: Outages;
  reply: Repeat;
  failure: Repeat;
  drift: Drift | undefined;
  /** Empty if nothing is wrong. */
  states: HealthState[];
}

// Cached: both the quick scan and the full check need this, and it is slow.
const repeatedReplies = new WeakMap<readonly ModelRequest[], Repeat>();

function repeatedReply(steps: readonly ModelRequest[]): Repeat {
  const repeat = repeatedReplies.get(steps) ?? findRepeatedReply(steps);
  repeatedReplies.set(steps, repeat);
  return repeat;
}

/** Whether a quick scan shows a symptom: a fork, a failure, a repeated reply, or few actions. */
export function needsFullScan({ steps, apiFailures, isFork, recentSince }: RecentTurns): boolean {
  if (recentSince === undefined) return false;
  const calls = steps.flatMap((step) => step.calls);
  const lastActions = steps.slice(-3).flatMap((step) => step.calls);
  return isFork || apiFailures.length > 0 || calls.some(({ result }) => result?.isError) ||
    calls.length < steps.length / 2 || lastActions.length === 0 ||
    repeatedReply(steps).times > 1;
}

export function assessCondition(turns: RecentTurns, fill: Fill): Condition {
  const outages = findOutages(turns);
  const reply = repeatedReply(turns.steps);
  const failure = findRepeatedFailure(turns.steps);
  const drift = findDrift(turns.steps);
  const repeats = Math.max(reply.times, failure.times);
  const own: HealthState[] = outages.tooLong || outages.rejected
    ? ["bloated"]
    : ownStates(fill, repeats, drift?.wordy === true);
  const states: HealthState[] = outages.dominate ? ["external_error", ...own] : own;
  return { fill, outages, reply, failure, drift, states };
}

function ownStates({ band, windowAssumed }: Fill, repeats: number, wordy: boolean): HealthState[] {
  const repeating = repeats >= REPEATS.starting;
  const degraded = repeats >= REPEATS.loop || (repeating && wordy);
  const decaying = repeating || wordy;
  // On an assumed window, only clear degradation near the limit counts as bloated.
  const bloated = windowAssumed
    ? degraded && reaches(band, "prepare")
    : (degraded && reaches(band, "watch")) || (repeating && reaches(band, "prepare")) ||
      (wordy && reaches(band, "move"));
  if (bloated) return ["bloated"];
  const nearLimit = reaches(band, repeating ? "watch" : "prepare");
  return [
    ...nearLimit ? ["handoff_ready" as const] : [],
    ...decaying ? ["early_warning" as const] : [],
  ];
}
