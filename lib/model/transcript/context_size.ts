/** How much is in a session's context. The size of its transcript says nothing of that. */

import type { AutoCompaction } from "../../interfaces/context_window.ts";
import type { Entry, TranscriptFile } from "../../interfaces/entry.ts";
import { readEntries, readEntriesBackwards, RECENT_BYTES } from "./read.ts";

/** The context at some point of a session. */
export interface ContextSize {
  /** Undefined where the client or a gateway does not say. */
  tokens: number | undefined;
  model?: string;
  /** The most that it can hold, where the transcript says. */
  window?: number;
}

/** The size of the context, if this entry has a say in it. */
export function contextAt(entry: Entry): ContextSize | undefined {
  if (entry.kind === "compaction") return { tokens: entry.tokensAfter };
  if (entry.kind === "usage") return { tokens: entry.tokens, window: entry.window };
  if (entry.kind !== "reply" || !entry.usage) return undefined;
  const { usage: { input, cacheWrite, cacheRead, output }, model } = entry;
  const tokens = input + cacheWrite + cacheRead;
  if (tokens > 0) return { tokens, model };
  // Some gateways count no input. A fork's copy of a reply has its output zeroed as well.
  return output > 0 ? { tokens: undefined, model } : undefined;
}

/** The size after an entry. A context of 0 tokens is one that has had no reply. */
export function contextAfter(before: ContextSize, entry: Entry): ContextSize {
  if (entry.kind === "turn" && entry.window) {
    return { tokens: before.tokens || undefined, window: entry.window };
  }
  const isFirstReply = entry.kind === "reply" && before.tokens === 0;
  const size = contextAt(entry) ??
    (isFirstReply ? { tokens: undefined, model: entry.model } : before);
  return before.window && !size.window ? { ...size, window: before.window } : size;
}

/** The size of the context now, if the last `maxBytes` of the transcript tell it. */
export function readContextSize(file: TranscriptFile, maxBytes: number): ContextSize | undefined {
  const { usage, compaction } = file.format.markers;
  for (
    const entry of readEntriesBackwards(file, { maxBytes, holding: [...usage, ...compaction] })
  ) {
    const size = entry.sidechain ? undefined : contextAt(entry);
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
export function readCompactions(
  file: TranscriptFile,
  maxBytes: number = RECENT_BYTES,
): Compactions {
  const found: Compactions = { count: 0, lastOffset: undefined, lastAutomatic: undefined };
  for (
    const entry of readEntriesBackwards(file, { maxBytes, holding: file.format.markers.compaction })
  ) {
    if (entry.kind !== "compaction" || entry.sidechain) continue;
    found.count++;
    found.lastOffset ??= entry.offset;
    if (entry.automatic && entry.tokensBefore) {
      found.lastAutomatic ??= { tokens: entry.tokensBefore, model: modelAfter(file, entry.offset) };
    }
  }
  return found;
}

function modelAfter(file: TranscriptFile, from: number): string | undefined {
  for (const entry of readEntries(file, { from, holding: file.format.markers.usage })) {
    if (entry.kind === "reply" && !entry.sidechain) return entry.model;
  }
  return undefined;
}
