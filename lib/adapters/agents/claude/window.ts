/** What counts as 100%: the size at which the client compacts, or else the model's window. */

import type { CompactionSettings } from "./compaction_settings.ts";
import type { Window, WindowEvidence } from "../../../interfaces/context_window.ts";

const SMALL_MODEL = 200_000;
const LARGE_MODEL = 1_000_000;
/** The client's own window on a large model, unless a setting says otherwise. */
const USUAL_COMPACTION_WINDOW = 400_000;
/** The client keeps this much of its window for a reply. */
const REPLY_ROOM = 20_000;
/** It compacts this far below its window. */
const RESERVE = 33_000;
/** A compaction below this was forced by one request that was too large, and sets no point. */
const LOWEST_POINT = 50_000;

type Evidence = WindowEvidence & { settings: CompactionSettings };

/** What was learnt on one model says nothing of another. `[1m]` is dropped from transcripts. */
function isSameModel(a: string | undefined, b: string | undefined): boolean {
  return !a || !b || a.includes(b) || b.includes(a);
}

/** The window that the user has set for this model, if any. */
function configuredWindow({ model, settings }: Evidence): number | undefined {
  const [, own] = Object.entries(settings.modelWindows)
    .findLast(([name]) => model && isSameModel(name.replace("[1m]", ""), model)) ?? [];
  return settings.forcedWindow ?? own ?? settings.window;
}

/** The size at which the client compacts, on a model with this window. */
function pointOf(modelWindow: number, evidence: Evidence): number {
  const { off, percent } = evidence.settings;
  if (off) return modelWindow;
  const usual = percent ? modelWindow : USUAL_COMPACTION_WINDOW;
  const limit = Math.min(modelWindow, configuredWindow(evidence) ?? usual);
  const point = limit > LOWEST_POINT ? limit - RESERVE : limit;
  return percent ? Math.min(point, Math.floor((limit - REPLY_ROOM) * percent / 100)) : point;
}

/** Takes the best evidence that the size of the context has not proved wrong. */
export function chooseWindow(evidence: Evidence): Window {
  const { given, tokens, model, observed, compaction, settings } = evidence;
  if (given) return { tokens: given, source: "flag" };
  if (evidence.window) return { tokens: evidence.window, source: "transcript" };

  const told = isSameModel(observed?.model, model) ? observed?.modelWindow : undefined;
  const configured = configuredWindow(evidence);
  const fitsAnyModel = settings.smallWindow ||
    (!settings.off && (configured ?? Infinity) <= SMALL_MODEL);
  const modelWindow = told ?? (fitsAnyModel ? SMALL_MODEL : undefined);
  const isSet = settings.off || configured !== undefined || settings.percent !== undefined;
  const known: Window[] = [];
  if (modelWindow && isSet) {
    known.push({ tokens: pointOf(modelWindow, evidence), source: "settings" });
  }
  if (compaction && compaction.tokens >= LOWEST_POINT && !settings.off) {
    if (isSameModel(compaction.model, model)) {
      known.push({ tokens: compaction.tokens, source: "compaction" });
    }
  }
  if (modelWindow) {
    known.push({ tokens: pointOf(modelWindow, evidence), source: told ? "hook" : "settings" });
  }
  return known.find((window) => tokens <= window.tokens + RESERVE) ??
    { tokens: assumedPoint(evidence), source: "assumed" };
}

/** The lowest likely point that the context has not passed. */
function assumedPoint(evidence: Evidence): number {
  const { tokens, model = "" } = evidence;
  const isOlder = /claude-(3|[a-z]+-4)\b/.test(model);
  const points = [...isOlder ? [SMALL_MODEL] : [], LARGE_MODEL].map((size) =>
    pointOf(size, evidence)
  );
  return points.find((point) => tokens <= point) ?? Math.max(LARGE_MODEL, tokens);
}
