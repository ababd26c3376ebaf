/**
 * The prompts of a session, numbered as the user typed them. Only they and the lines just before
 * them are parsed, so a transcript of any size is read in about the time that it takes to search.
 */

import type { Entry, TranscriptFile } from "../../interfaces/entry.ts";
import { readEntries, readEntriesBackwards, readEntriesFound } from "./read.ts";

/** Something that the user asked of the model. */
export interface Prompt {
  /** From 1. */
  number: number;
  at: number | undefined;
  text: string;
  /** The model's last words under it. */
  reply: string | undefined;
  turnId: string | undefined;
  cwd: string | undefined;
}

type PromptEntry = Entry & { kind: "prompt" };

/**
 * Oldest first. Left out are notifications, commands that the model did not answer, and the turns
 * that the client's own rewind has dropped. Compaction drops none.
 */
export function readPrompts(file: TranscriptFile): Prompt[] {
  const { findPrompts } = file.format;
  const seen = new Set<string>();
  const candidates = (findPrompts ? readEntriesFound(file, findPrompts) : readEntries(file))
    .filter(isTyped)
    // Compaction may write the latest lines again.
    .filter(({ id }) => id === undefined || (!seen.has(id) && seen.add(id))).toArray();

  const prompts: Omit<Prompt, "number">[] = [];
  let end = Infinity;
  for (const entry of candidates.reverse()) {
    if (entry.offset >= end) continue;
    const { time: at, text, commandLine, turnId, cwd } = entry;
    const reply = readLastReply(file, entry.offset, end);
    if (commandLine && reply === undefined) continue;
    prompts.push({ at, text: commandLine ?? text, reply: reply || undefined, turnId, cwd });
    end = findEndOfHistory(file, entry);
  }
  return prompts.reverse().map((prompt, index) => ({ number: index + 1, ...prompt }));
}

function isTyped(entry: Entry): entry is PromptEntry {
  return entry.kind === "prompt" && !entry.sidechain &&
    (entry.from === "person" || entry.commandLine !== undefined);
}

/** Empty if the model only made calls, and undefined if it did nothing. */
function readLastReply(file: TranscriptFile, start: number, end: number): string | undefined {
  let reply: string | undefined;
  for (const entry of readEntriesBackwards(file, { before: end, skim: true })) {
    if (entry.offset <= start) break;
    if (entry.kind !== "reply" || entry.sidechain) continue;
    reply = entry.text.trim();
    if (reply) break;
  }
  return reply;
}

/** Where the lines that a prompt follows end. After a rewind, that is well before the prompt. */
function findEndOfHistory(file: TranscriptFile, { offset, parentId }: PromptEntry): number {
  if (parentId === undefined) return offset;
  if (parentId === null) {
    // It has replaced the first prompt, if the lines before it form a chain.
    const earlier = readEntriesBackwards(file, { before: offset, skim: true });
    return earlier.some((entry) => entry.parentId) ? 0 : offset;
  }
  const parent = readEntriesBackwards(file, { before: offset, holding: [parentId] })
    .find(({ id }) => id === parentId);
  const next = parent &&
    readEntries(file, { from: parent.offset, skim: true }).find((one) =>
      one.offset > parent.offset
    );
  return next?.offset ?? offset;
}
