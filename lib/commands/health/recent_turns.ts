/** How a session began, and its recent turns: all that health reads of a transcript. */

import type { AutoCompaction } from "../../interfaces/context_window.ts";
import { contextAfter, contextAt, type ContextSize } from "../../model/transcript/context_size.ts";
import type {
  Entry,
  FinishedCall,
  ToolCall,
  ToolResult,
  TranscriptFile,
} from "../../interfaces/entry.ts";
import { readLastTurn } from "../../model/transcript/last_turn.ts";
import { readLiveBackwards } from "../../model/transcript/live_chain.ts";
import { WorkProgress } from "../../model/transcript/progress.ts";
import { type Damage, historySize, RECENT_BYTES } from "../../model/transcript/read.ts";
import { readHead, Summary } from "../../model/transcript/summary.ts";

/** How many of the last requests are read: in a quick scan, and in a full one. */
export const REQUESTS = { quick: 12, full: 40 };
const MAX_RECENT_ENTRIES = 2000;
/** Past this limit, the scan continues only until it finds the size of the context. */
const ENOUGH_BYTES = 8_000_000;

/** One request to the model, and what came of it. */
export interface ModelRequest {
  id: string | undefined;
  /** Counts the user's prompts. */
  turn: number;
  prompt: string;
  tokens: number | undefined;
  /** How many of those were read from the cache. */
  cached: number;
  text: string;
  calls: { call: ToolCall; result?: ToolResult }[];
}

/** A request that the provider failed. */
export interface ApiFailure {
  /** How many steps came before it. */
  step: number;
  final: boolean;
  status: number | undefined;
  text: string;
}

export interface RecentTurns extends TranscriptFile {
  size: ContextSize;
  /** Of the last reply. */
  model?: string;
  summary: Summary;
  /** When the recent turns begin, unless they are the whole session. */
  recentSince?: number;
  /** What a fork has in common with its origin: sessions' ids, and the ids of lines. */
  lineage: Set<string>;
  isFork: boolean;
  steps: ModelRequest[];
  prompts: string[];
  apiFailures: ApiFailure[];
  compactions: number;
  compaction?: AutoCompaction;

  progress: WorkProgress;
  damage: Damage;
}

/** Reads the head and the tail of a transcript. */
export function readRecentTurns(file: TranscriptFile, requests: number): RecentTurns {
  const turns: RecentTurns = {
    ...file,
    size: { tokens: 0 },
    summary: new Summary(file),
    lineage: new Set([file.sessionId]),
    isFork: false,
    steps: [],
    prompts: [],
    apiFailures: [],
    compactions: 0,
    progress: new WorkProgress(),
    damage: { lines: 0 },
  };
  for (const entry of readHead(file)) {
    noteState(turns, entry);
    // A fork's copy of a line keeps both its id and its time.
    if (entry.kind === "reply" && entry.id) turns.lineage.add(`${entry.id}@${entry.time}`);
  }
  const { entries, whole } = readRecent(file, requests, turns.damage);
  if (!whole) turns.size = { tokens: undefined };
  // A rewind may have dropped the very first prompt.
  else turns.summary = new Summary(file);
  for (const entry of entries) {
    noteState(turns, entry);
    noteConversation(turns, entry, turns.progress.add(entry));
  }
  if (!whole) {
    turns.recentSince = entries.find(({ time }) => time !== undefined)?.time ?? 0;
    turns.summary.cwd = readLastTurn(file).cwd ?? turns.summary.cwd;
  }
  return turns;
}

function readRecent(
  file: TranscriptFile,
  most: number,
  damage: Damage,
): { entries: Entry[]; whole: boolean } {
  const { size } = Deno.statSync(file.path);
  const entries: Entry[] = [];
  const requests = new Set<string | number>();
  let sized = false;
  for (const entry of readLiveBackwards(file, { skim: true, damage })) {
    if (entry.kind === "reply") requests.add(entry.messageId ?? entry.offset);
    const full = requests.size > most || entries.length >= MAX_RECENT_ENTRIES ||
      size - entry.offset > ENOUGH_BYTES;
    if (full && sized) return { entries: entries.reverse(), whole: false };
    sized ||= contextAt(entry) !== undefined;
    if (!full || sized || entries.length === 0) entries.push(entry);
  }
  return { entries: entries.reverse(), whole: historySize(file) <= RECENT_BYTES };
}

function noteState(turns: RecentTurns, entry: Entry): void {
  turns.summary.add(entry);
  if (entry.copiedFrom === undefined) return;
  turns.lineage.add(entry.copiedFrom);
  turns.isFork = true;
}

function noteConversation(
  turns: RecentTurns,
  entry: Entry,
  finished: readonly FinishedCall[],
): void {
  const { steps, prompts } = turns;
  const last = steps.at(-1);
  turns.size = contextAfter(turns.size, entry);
  if (entry.kind === "prompt" && entry.from === "person") prompts.push(entry.text);
  else if (entry.kind === "api-error") {
    turns.apiFailures.push({
      step: steps.length,
      final: entry.final,
      status: entry.status,
      text: entry.text,
    });
  } else if (entry.kind === "compaction") {
    turns.compactions++;
    const { automatic, tokensBefore: tokens } = entry;
    if (automatic && tokens) turns.compaction = { tokens, model: turns.model };
  } else if (entry.kind === "usage") {
    if (last && !last.tokens) Object.assign(last, { tokens: entry.tokens, cached: entry.cached });
  } else if (entry.kind === "results") {
    for (const { call, result } of finished) {
      const made = last?.calls.find((each) => each.call === call);
      if (made) made.result = result;
    }
  } else if (entry.kind === "reply") {
    const { messageId: id, usage, text } = entry;
    const cached = usage?.cacheRead ?? 0;
    const calls = entry.calls.map((call) => ({ call }));
    turns.model = entry.model;
    const goesOn = usage
      ? id !== undefined && last?.id === id
      : last?.tokens === undefined && last?.turn === prompts.length;
    if (last && goesOn) {
      Object.assign(last, { cached, text: last.text + text, calls: [...last.calls, ...calls] });
    } else {
      const turn = prompts.length;
      steps.push({
        id,
        turn,
        prompt: prompts.at(-1) ?? "",
        tokens: contextAt(entry)?.tokens,
        cached,
        text,
        calls,
      });
    }
  }
}
