/** What counts as 100%: the size at which the client compacts, or else the model's window. */

import type { CompactionSettings } from "./compaction_settings.ts";
import type { AutoCompaction } from "./context.ts";

const SMALL_MODEL = 200_000;
const LARGE_MODEL = 1_000_000;
/** The client's own window on a large model, unless a setting says otherwise. */
const USUAL_COMPACTION_WINDOW = 400_000;
/** The client compacts this far below its window. */
const RESERVE = 33_000;
/** A compaction below this was forced by one request that was too large, and sets no point. */
const LOWEST_POINT = 50_000;

/** The size of context that counts as 100%, and how that is known. */
export interface Window {
  tokens: number;
  source: "flag" | "settings" | "compaction" | "hook" | "assumed";
}

/** All that may be known about a session's window. */
export interface WindowEvidence {
  /** `--window`. */
  given?: number;
  /** In context now. */
  tokens: number;
  model?: string;
  /** What a hook was last told. */
  observed?: { model?: string; modelWindow?: number };
  compaction?: AutoCompaction;
  settings: CompactionSettings;
}

/** What was learnt on one model says nothing of another. `[1m]` is dropped from transcripts. */
function isSameModel(a: string | undefined, b: string | undefined): boolean {
  return !a || !b || a.includes(b) || b.includes(a);
}

function pointOf(modelWindow: number, { off, window }: CompactionSettings): number {
  if (off) return modelWindow;
  const limit = Math.min(modelWindow, window ?? USUAL_COMPACTION_WINDOW);
  return limit > LOWEST_POINT ? limit - RESERVE : limit;
}

/** Takes the best evidence that the size of the context has not proved wrong. */
export function chooseWindow(evidence: WindowEvidence): Window {
  const { given, tokens, model, observed, compaction, settings } = evidence;
  if (given) return { tokens: given, source: "flag" };

  const told = isSameModel(observed?.model, model) ? observed?.modelWindow : undefined;
  const fitsAnyModel = settings.smallWindow ||
    (!settings.off && (settings.window ?? Infinity) <= SMALL_MODEL);
  const modelWindow = told ?? (fitsAnyModel ? SMALL_MODEL : undefined);
  const isSet = settings.off || settings.window !== undefined;
  const known: Window[] = [];
  if (modelWindow && isSet) {
    known.push({ tokens: pointOf(modelWindow, settings), source: "settings" });
  }
  if (compaction && compaction.tokens >= LOWEST_POINT && !settings.off) {
    if (isSameModel(compaction.model, model)) {
      known.push({ tokens: compaction.tokens, source: "compaction" });
    }
  }
  if (modelWindow) {
    known.push({ tokens: pointOf(modelWindow, settings), source: told ? "hook" : "settings" });
  }
  return known.find((window) => tokens <= window.tokens + RESERVE) ??
    { tokens: assumedPoint(evidence), source: "assumed" };
}

/** The lowest likely point that the context has not passed. */
function assumedPoint({ tokens, model = "", settings }: WindowEvidence): number {
  const isOlder = /claude-(3|[a-z]+-4)\b/.test(model);
  const points = [...isOlder ? [SMALL_MODEL] : [], LARGE_MODEL].map((size) =>
    pointOf(size, settings)
  );
  return points.find((point) => tokens <= point) ?? Math.max(LARGE_MODEL, tokens);
}
