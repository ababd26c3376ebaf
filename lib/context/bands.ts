/** How full a context is, and what that calls for. */

import type { Window } from "../claude/window.ts";
import { formatTokens } from "../text/format.ts";

/** The bands, lowest first, each from a percentage of the window. */
export const BANDS = [
  { name: "normal", from: 0, label: "0-69%, normal" },
  { name: "watch", from: 70, label: "70-84%, look for drift" },
  { name: "prepare", from: 85, label: "85-89%, prepare a handoff" },
  { name: "move", from: 90, label: "90-94%, move to a fresh session unless nearly done" },
  { name: "overfull", from: 95, label: "95% and up, overfull" },
] as const;

export type Band = typeof BANDS[number]["name"];

const SOURCES: Record<Window["source"], string> = {
  flag: "as given",
  settings: "from the settings",
  compaction: "where it last compacted",
  hook: "from the model's window",
  assumed: "assumed",
};

/** How full a context is. */
export interface Fill {
  /** Null if the transcript does not say. */
  contextTokens: number | null;
  /** The tokens that count as 100%. */
  window: number;
  windowSource: Window["source"];
  windowAssumed: boolean;
  percent: number;
  band: Band;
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
    band: reached?.name ?? "normal",
  };
}

/** Whether `band` is `level` or a higher one. */
export function reaches(band: Band, level: Band): boolean {
  const rank = (wanted: Band): number => BANDS.findIndex(({ name }) => name === wanted);
  return rank(band) >= rank(level);
}

export function describeBand(band: Band): string {
  return BANDS.find(({ name }) => name === band)?.label ?? band;
}

/** `150k of 367k tokens (40%; the window is assumed)`. */
export function describeFill({ contextTokens, window, windowSource, percent }: Fill): string {
  if (contextTokens === null) return "an unknown number of tokens";
  return `${formatTokens(contextTokens)} of ${formatTokens(window)} tokens (${percent}%; window ${
    SOURCES[windowSource]
  })`;
}
