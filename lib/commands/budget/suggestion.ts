/** Whether to compact or clear. Pure. */

import { type Fill, reaches } from "../../model/context/fill.ts";
import { formatTokens, plural } from "../../base/text/format.ts";
import { topicsOf } from "../../base/text/similarity.ts";
import type { ContextBreakdown } from "./composition.ts";
import { type LooseEnd, TIES } from "./loose_ends.ts";

/** Token prices, relative to plain input. The same for every model. */
const PRICE = { cacheRead: 0.1, cacheWrite: 1.25, output: 5 };
const SUMMARY_TOKENS = 4000;
/** The share of the results still in use that a fresh context is taken to fetch again. */
const FETCHED_AGAIN = 0.25;

/** Below this, neither compacting nor clearing frees enough to be worth the disruption. */
const WORTH_FREEING = 20_000;
const STALE_ENOUGH = { usually: 0.35, nearTheEdge: 0.15 };

/** The cost of continuing, compared with a fresh start. */
export interface Cost {
  /** Every request reads the whole context, and a turn makes several. */
  requestsPerTurn: number;
  rereadPerTurn: number;
  /** The likely size of the context after a compaction, once what it needs is fetched again. */
  freshTokens: number;
  /** Null if a fresh start would be no smaller. */
  paysOffAfterTurns: number | null;
}

export function estimateCost(
  tokens: number,
  { composition, staleTokens }: ContextBreakdown,
  requestsPerTurn: number,
): Cost {
  const inUse = Math.max(0, tokens - composition.prefix - staleTokens);
  const fetched = Math.min(inUse, composition.toolResults) * FETCHED_AGAIN;
  const freshTokens = Math.round(composition.prefix + SUMMARY_TOKENS + fetched);
  const outlay = tokens * PRICE.cacheRead + SUMMARY_TOKENS * PRICE.output +
    freshTokens * PRICE.cacheWrite;
  const savedPerTurn = (tokens - freshTokens) * PRICE.cacheRead * requestsPerTurn;
  return {
    requestsPerTurn: Math.round(requestsPerTurn * 10) / 10,
    rereadPerTurn: Math.round(tokens * requestsPerTurn),
    freshTokens,
    paysOffAfterTurns: savedPerTurn > 0 ? Math.ceil(outlay / savedPerTurn) : null,
  };
}

const REFERS_BACK =
  /\b(it|its|this|that|these|those|them|same|again|above|earlier|previous|continue|rest|too|also)\b|이거|그거|이것|그것|방금|아까|계속|다시|위의|이어서/i;

/** Whether the next work is unrelated: it names topics, and they are new to the context. */
export function isUnrelated(next: string, known: ReadonlySet<string>): boolean {
  const topics = topicsOf(next);
  return topics.size >= 3 && !REFERS_BACK.test(next) &&
    topics.intersection(known).size <= topics.size / 5;
}

export interface Advice {
  suggestion: "NOT YET" | "COMPACT" | "CLEAR";
  reason: string;
  /** The one thing that would change the suggestion. */
  wouldChange: string;
}

export function advise(
  fill: Fill,
  { composition, staleShare, staleTokens }: ContextBreakdown,
  [looseEnd, ...others]: readonly LooseEnd[],
  nextIsUnrelated: boolean,
): Advice {
  const notYet = (reason: string, wouldChange: string): Advice => ({
    suggestion: "NOT YET",
    reason,
    wouldChange,
  });
  if (looseEnd) {
    const more = others.length > 0 ? `, and ${plural(others.length, "more loose end")}` : "";
    return notYet(
      `Work is half done (${looseEnd.text}${more}).`,
      `Look again once ${TIES[looseEnd.kind]}.`,
    );
  }
  if (fill.contextTokens === null) {
    return notYet("The size of the context is not known.", "The next reply will tell it.");
  }
  const freeable = fill.contextTokens - composition.prefix;
  if (freeable < WORTH_FREEING) {
    return notYet(
      `A fresh start would free only ${formatTokens(freeable)} tokens.`,
      `At least ${formatTokens(WORTH_FREEING)} tokens of the conversation no longer being needed.`,
    );
  }
  if (nextIsUnrelated) {
    return {
      suggestion: "CLEAR",
      reason: "Nothing is half done, and what comes next shares next to nothing with this work.",
      wouldChange: "The next work needing anything that was decided here: then compact.",
    };
  }
  const nearTheEdge = reaches(fill.band, "prepare") && !fill.windowAssumed;
  const enough = nearTheEdge ? STALE_ENOUGH.nearTheEdge : STALE_ENOUGH.usually;
  const stale = `about ${Math.round(staleShare * 100)}% of the context (${
    formatTokens(staleTokens)
  } tokens) is no longer needed`;
  if (staleShare >= enough && staleTokens >= WORTH_FREEING) {
    return {
      suggestion: "COMPACT",
      reason: `Nothing is half done, and ${stale}.`,
      wouldChange: "Evidence that the next work is unrelated: then clear.",
    };
  }
  const needed = Math.max(WORTH_FREEING, enough * fill.contextTokens);
  return notYet(
    `Nothing is half done, but only ${stale}.`,
    `That part reaching ${formatTokens(needed)} tokens.`,
  );
}

export function describeCost(
  { rereadPerTurn, requestsPerTurn, freshTokens, paysOffAfterTurns }: Cost,
): string {
  const payoff = paysOffAfterTurns === null
    ? "would be no smaller"
    : `of about ${formatTokens(freshTokens)} pays off after ${plural(paysOffAfterTurns, "turn")}`;
  return `Each turn re-reads about ${formatTokens(rereadPerTurn)} tokens, in ${
    plural(requestsPerTurn, "request")
  }. A fresh start ${payoff}.`;
}
