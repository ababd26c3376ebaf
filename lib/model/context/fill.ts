/** How full a context is, and what that calls for. */

import { agentNamed, DEFAULT_AGENT } from "../../adapters/agents/list.ts";
import type { AutoCompaction, Window, WindowRule } from "../../interfaces/context_window.ts";
import type { AgentName } from "../../interfaces/entry.ts";
import { readObservation } from "../session/observation.ts";
import { UsageError } from "../../base/errors.ts";
import type { Places } from "../../base/places.ts";
import { probeSync } from "../../base/probe.ts";
import { formatTokens, parseTokens } from "../../base/text/format.ts";
import type { ContextSize } from "../transcript/context_size.ts";

/** The bands, lowest first, each from a percentage of the window. */
export const BANDS = [
  { name: "normal", from: 0, label: "There is plenty of room" },
  { name: "watch", from: 70, label: "It is filling up, so watch for forgotten decisions" },
  { name: "prepare", from: 85, label: "It is nearly full, so prepare a handoff" },
  {
    name: "move",
    from: 90,
    label: "It is nearly full, so move to a fresh session unless the work is almost done",
  },
  { name: "overfull", from: 95, label: "It is overfull" },
] as const;

export type Band = typeof BANDS[number]["name"];

/** What the limit is, by how it is known. */
const LIMITS: Record<Window["source"], string> = {
  flag: "of the limit that you gave",
  settings: "of the limit in your settings",
  compaction: "of the size at which it last compacted",
  hook: "of this model's limit",
  transcript: "of this model's limit",
  assumed: "of an assumed limit",
};

/** How full a context is. */
export interface Fill {
  /** Null if the transcript does not say. */
  contextTokens: number | null;
  /** The tokens that count as 100%. */
  window: number;
  windowSource: Window["source"];
  windowAssumed: boolean;
  /** 0 if the size is not known. */
  percent: number;
  /** Null if the size is not known. */
  band: Band | null;
}

/** Measures a context against its window. An assumed window never makes it overfull. */
export function measureFill(tokens: number | undefined, window: Window): Fill {
  const percent = Math.floor(100 * (tokens ?? 0) / window.tokens);
  const windowAssumed = window.source === "assumed";
  const reached = BANDS.findLast(({ name, from }) =>
    percent >= from && !(windowAssumed && name === "overfull")
  );
  return {
    contextTokens: tokens ?? null,
    window: window.tokens,
    windowSource: window.source,
    windowAssumed,
    percent,
    band: tokens === undefined ? null : reached?.name ?? "normal",
  };
}

/** Whether `band` is `level` or a higher one. */
export function reaches(band: Band | null, level: Band): boolean {
  const rank = (wanted: Band | null): number => BANDS.findIndex(({ name }) => name === wanted);
  return rank(band) >= rank(level);
}

export function describeBand(band: Band | null): string {
  return BANDS.find(({ name }) => name === band)?.label ?? "How full it is cannot be told";
}

/** `150k of 367k tokens (40% of an assumed limit)`. */
export function describeFill({ contextTokens, window, windowSource, percent }: Fill): string {
  if (contextTokens === null) return "an unknown number of tokens";
  return `${formatTokens(contextTokens)} of ${formatTokens(window)} tokens (${percent}% ${
    LIMITS[windowSource]
  })`;
}

/** What has been read of a session, and `--window`. */
export interface FillEvidence extends ContextSize {
  agent: AgentName;
  sessionId: string;
  cwd: string | undefined;
  compaction: AutoCompaction | undefined;
  given?: number;
}

/** How an agent's window is chosen in `cwd`. One with no rule of its own gets the default agent's. */
export function readWindowRule(
  places: Places,
  agent: AgentName,
  cwd: string | undefined,
): WindowRule {
  return (agentNamed(agent).readWindowRule ?? DEFAULT_AGENT.readWindowRule)(places, cwd);
}

/** Reads the session's settings and observation. One that is unreadable leaves an assumption. */
export function readFill(places: Places, evidence: FillEvidence): Fill {
  const observed = probeSync(() => readObservation(places, evidence.sessionId));
  const window = readWindowRule(places, evidence.agent, evidence.cwd)({
    ...evidence,
    tokens: evidence.tokens ?? 0,
    observed: observed.ok ? observed.value : undefined,
  });
  return measureFill(evidence.tokens, window);
}

/** Parses `--window`. */
export function parseWindow(text: string): number {
  const tokens = parseTokens(text) ?? 0;
  if (tokens >= 1000) return tokens;
  throw new UsageError(
    `Cannot use "${text}" as a window: it is not 1,000 tokens or more`,
    "Give a number such as 367000, 200k or 1m.",
  );
}
