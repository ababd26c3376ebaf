/** The evidence in a health report: each signal with its figures. Pure. */

import { describeFill, reaches } from "../../model/context/fill.ts";
import { quote } from "../../model/session/history.ts";
import { formatDuration } from "../../base/clock.ts";
import { formatTokens, plural } from "../../base/text/format.ts";
import { type Group, isCutOff } from "./relations.ts";
import { REPEATS } from "./repetition.ts";
import type { HealthFacts } from "./session_facts.ts";

export interface Signal {
  name: "size" | "cost" | "activity" | "recovery" | "quality" | "repetition" | "external_errors";
  /** Whether it indicates a problem. */
  warns: boolean;
  text: string;
  figures: Record<string, number | null>;
}

/** How much of a session's own words a report shows. */
export const QUOTED = 80;

function size({ condition: { fill } }: HealthFacts): Signal {
  const { contextTokens, window, percent, band } = fill;
  return {
    name: "size",
    warns: reaches(band, "watch"),
    text: describeFill(fill),
    figures: { contextTokens, window, percent },
  };
}

function cost({ steps, prompts, summary: { costUsd } }: HealthFacts): Signal {
  const read = steps.reduce((sum, { tokens = 0 }) => sum + tokens, 0);
  const cached = steps.reduce((sum, step) => sum + step.cached, 0);
  const readPerTurn = Math.round(read / (prompts.length || 1));
  const cachedPercent = Math.round(100 * cached / (read || 1));
  const total = costUsd === undefined ? "" : `; $${costUsd.toFixed(2)} by the client's last count`;
  return {
    name: "cost",
    warns: false,
    text: `${
      formatTokens(readPerTurn)
    } tokens read per turn, ${cachedPercent}% of them from the cache${total}`,
    figures: { readPerTurn, cachedPercent, costUsd: costUsd ?? null },
  };
}

function activity(session: HealthFacts, now: number): Signal {
  const { steps, prompts, summary: { lastActiveAt }, live, progress } = session;
  const calls = steps.reduce((sum, step) => sum + step.calls.length, 0);
  const idle = lastActiveAt === undefined ? undefined : Math.max(0, now - lastActiveAt);
  const state = live ? "running" : isCutOff(session) ? "stopped in mid-turn" : "not running";
  const when = idle === undefined ? "no activity" : `last active ${formatDuration(idle)} ago`;
  const work = [
    plural(prompts.length, "prompt"),
    plural(calls, "tool call"),
    `${plural(progress.edited.size, "file")} edited`,
  ];
  return {
    name: "activity",
    warns: isCutOff(session),
    text: `${state}, ${when}; ${work.join(", ")} in the last ${plural(steps.length, "request")}`,
    figures: {
      idleSeconds: idle === undefined ? null : Math.floor(idle / 1000),
      requests: steps.length,
      prompts: prompts.length,
      toolCalls: calls,
      filesEdited: progress.edited.size,
    },
  };
}

function recovery(
  { prompts, compactions, damage }: HealthFacts,
  { members, rivals }: Group,
): Signal {
  const resent = prompts.filter((prompt, index) => prompt === prompts[index - 1]).length;
  const related = members.length - 1;
  const parts = [
    plural(related, "related session"),
    `${plural(resent, "prompt")} sent again`,
    plural(compactions, "recent compaction"),
    ...damage.lines > 0 ? [plural(damage.lines, "damaged line")] : [],
  ];
  const figures = { related, resent, compactions, damagedLines: damage.lines };
  return { name: "recovery", warns: rivals.length > 0, text: parts.join(", "), figures };
}

function quality({ condition: { drift } }: HealthFacts): Signal {
  const { earlier, later, wordy = false } = drift ?? {};
  return {
    name: "quality",
    warns: wordy,
    text: earlier && later
      ? `went from ${earlier.characters} to ${later.characters} characters, and actions from ${earlier.actions} to ${later.actions} a turn`
      : "too few turns to show a trend",
    figures: {
      charactersBefore: earlier?.characters ?? null,
      charactersNow: later?.characters ?? null,
      actionsBefore: earlier?.actions ?? null,
      actionsNow: later?.actions ?? null,
    },
  };
}

function repetition({ condition: { reply, failure } }: HealthFacts): Signal {
  const found = ([["reply", reply], ["failing call", failure]] as const)
    .filter(([, { times }]) => times >= REPEATS.starting)
    .map(([what, { times, text }]) => `the same ${what} ${times} times: "${quote(text, QUOTED)}"`);
  const figures = { sameReply: reply.times, sameFailingCall: failure.times };
  return { name: "repetition", warns: found.length > 0, text: found.join("; ") || "none", figures };
}

function externalErrors({ condition: { outages } }: HealthFacts): Signal {
  const { failedRequests, retries, failedCalls, last, dominate } = outages;
  const counts = [
    plural(failedRequests, "failed request"),
    plural(retries, "retry", "retries"),
    plural(failedCalls, "unreachable tool call"),
  ];
  return {
    name: "external_errors",
    warns: dominate,
    text: last === undefined ? "none" : `${counts.join(", ")}; the last: "${quote(last, QUOTED)}"`,
    figures: { failedRequests, retries, failedCalls },
  };
}

export function signalsOf(session: HealthFacts, group: Group, now: number): Signal[] {
  return [
    size(session),
    cost(session),
    activity(session, now),
    recovery(session, group),
    quality(session),
    repetition(session),
    externalErrors(session),
  ];
}
