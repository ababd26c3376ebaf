/** How much is in a session's context. The size of its transcript says nothing of that. */

import { readEntries, readEntriesBackwards, RECENT_BYTES } from "./transcript.ts";
import type { Entry } from "./transcript_entry.ts";

const BOUNDARY = '"compact_boundary"';

/** The context at some point of a session. */
export interface ContextSize {
  /** Undefined after a compaction by a client that does not say what it left. */
  tokens: number | undefined;
  model?: string;
}

/** A compaction that the client began by itself. */
export interface AutoCompaction {
  /** The size of the context that set it off. */
  tokens: number;
  model?: string;
}

/** Whether the entry is of the transcript's own context. All lines of a subagent's file are. */
export function isOwnEntry(path: string, entry: Entry): boolean {
  return !entry.sidechain || /(^|[\\/])agent-[^\\/]*$/.test(path);
}

/** The size of the context, if this entry tells it. */
export function contextAt(entry: Entry): ContextSize | undefined {
  if (entry.kind === "compaction") return { tokens: entry.tokensAfter };
  if (entry.kind !== "reply") return undefined;
  const tokens = entry.usage.input + entry.usage.cacheWrite + entry.usage.cacheRead;
  // A fork of a compacted session holds a copied reply whose usage is zeroed.
  return tokens > 0 ? { tokens, model: entry.model } : undefined;
}

/** The size of the context now, if the last `maxBytes` of the transcript tell it. */
export function readContextSize(path: string, maxBytes: number): ContextSize | undefined {
  for (const entry of readEntriesBackwards(path, { maxBytes, holding: ['"usage"', BOUNDARY] })) {
    const size = isOwnEntry(path, entry) ? contextAt(entry) : undefined;
    if (size) return size;
  }
  return undefined;
}

/** What the compactions in a stretch of a transcript were. */
export interface Compactions {
  count: number;
  /** Where the last one's line starts, and so the present context. */
  lastOffset: number | undefined;
  lastAutomatic: AutoCompaction | undefined;
}

/** Finds the compactions in the last `maxBytes`, and parses next to nothing else. */
export function readCompactions(path: string, maxBytes: number = RECENT_BYTES): Compactions {
  const found: Compactions = { count: 0, lastOffset: undefined, lastAutomatic: undefined };
  for (const entry of readEntriesBackwards(path, { maxBytes, holding: [BOUNDARY] })) {
    if (entry.kind !== "compaction" || !isOwnEntry(path, entry)) continue;
    found.count++;
    found.lastOffset ??= entry.offset;
    if (entry.automatic && entry.tokensBefore) {
      found.lastAutomatic ??= { tokens: entry.tokensBefore, model: modelAfter(path, entry.offset) };
    }
  }
  return found;
}

function modelAfter(path: string, from: number): string | undefined {
  for (const entry of readEntries(path, { from, holding: ['"usage"'] })) {
    if (entry.kind === "reply" && isOwnEntry(path, entry)) return entry.model;
  }
  return undefined;
}
