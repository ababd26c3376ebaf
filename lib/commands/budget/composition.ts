/** A ledger's estimates, scaled so that they add up to the real size of the context. */

import { redactSecrets } from "../../base/text/secrets.ts";
import { type Item, STALE_REASONS, type StaleReason, sumTokens } from "./ledger.ts";

const LARGEST_ITEMS = 5;

/** Tokens by what they are. The numbers add up to the context's size. */
export interface Composition {
  /** The system prompt, the tools and the project's instructions. */
  prefix: number;
  summary: number;
  prompts: number;
  replies: number;
  toolResults: number;
  /** Reminders, skills, notifications and hooks' words. */
  injected: number;
}

/** What a context is made of, and how much of that is of no more use. */
export interface ContextBreakdown {
  composition: Composition;
  /** `composition.toolResults` by tool, the largest first. */
  tools: { tool: string; tokens: number }[];
  largest: { name: string; tokens: number; stale: StaleReason | null }[];
  /** From 0 to 1. An estimate. */
  staleShare: number;
  staleTokens: number;
  staleReasons: { reason: StaleReason; description: string; tokens: number }[];
}

/** Whole numbers in the same proportions, whose sum is exactly `total`. */
function scale(items: readonly Item[], total: number): Item[] {
  const factor = total / (sumTokens(items) || 1);
  let before = 0;
  return items.map((item) => {
    const start = Math.round(before * factor);
    before += item.tokens;
    return { ...item, tokens: Math.round(before * factor) - start };
  });
}

/** Adds up the items of a context of `total` tokens, whose first request showed this prefix. */
export function breakDownContext(
  estimated: readonly Item[],
  firstPrefix: number,
  total: number,
): ContextBreakdown {
  // The prefix may have shrunk since. It is reduced to fit the items, to a tenth at least.
  const prefix = Math.min(
    firstPrefix,
    Math.max(total - sumTokens(estimated), Math.round(total / 10)),
  );
  const items = scale(estimated, total - prefix);
  const tokensOf = (wanted: (item: Item) => boolean): number => sumTokens(items.filter(wanted));
  const ofKind = (kind: Item["kind"]): number => tokensOf((item) => item.kind === kind);
  const largestFirst = <T extends { tokens: number }>(parts: readonly T[]): T[] =>
    parts.filter(({ tokens }) => tokens > 0).sort((a, b) => b.tokens - a.tokens);

  const tools = [...new Set(items.flatMap(({ tool }) => tool ?? []))]
    .map((tool) => ({ tool, tokens: tokensOf((item) => item.tool === tool) }));
  const staleReasons = (Object.keys(STALE_REASONS) as StaleReason[]).map((reason) => ({
    reason,
    description: STALE_REASONS[reason],
    tokens: tokensOf((item) => item.stale === reason),
  }));
  const staleTokens = sumTokens(staleReasons);
  return {
    composition: {
      prefix: total - sumTokens(items),
      summary: ofKind("summary"),
      prompts: ofKind("prompt"),
      replies: ofKind("reply"),
      toolResults: ofKind("result"),
      injected: ofKind("injected"),
    },
    tools: largestFirst(tools),
    largest: largestFirst(items).slice(0, LARGEST_ITEMS)
      .map(({ name, tokens, stale = null }) => ({ name: redactSecrets(name), tokens, stale })),
    staleShare: Math.round(100 * staleTokens / (total || 1)) / 100,
    staleTokens,
    staleReasons: largestFirst(staleReasons),
  };
}
