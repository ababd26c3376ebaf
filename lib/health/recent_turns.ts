/** A quick look at a session: how it began, and its recent turns. All that health judges from. */

import { type AutoCompaction, contextAt, type ContextSize, isOwnEntry } from "../claude/context.ts";
import {
  type Damage,
  readEntries,
  readEntriesBackwards,
  RECENT_BYTES,
} from "../claude/transcript.ts";
import {
  costOf,
  type Entry,
  isActivity,
  originOf,
  type ToolCall,
  type ToolResult,
  type Usage,
} from "../claude/transcript_entry.ts";
import type { TranscriptFile } from "../claude/transcript_files.ts";
import { WorkProgress } from "../session/progress.ts";

/** How many of the last requests are read: for a glance, and for a close look. */
export const REQUESTS = { glance: 12, close: 40 };
const MAX_RECENT_ENTRIES = 2000;
/** Past this, the look goes on only until it has found the size of the context. */
const ENOUGH_BYTES = 8_000_000;
const HEAD_BYTES = 1_000_000;

/** One request to the model, and what came of it. */
export interface ModelRequest {
  id: string | undefined;
  /** Counts the user's prompts. */
  turn: number;
  prompt: string;
  tokens: number | undefined;
  usage: Usage;
  text: string;
  calls: { call: ToolCall; result?: ToolResult; denied?: boolean }[];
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
  cwd?: string;
  /** The last that it was on. Undefined on a detached HEAD, and outside git. */
  branch?: string;
  title?: string;
  customTitle?: string;
  firstPrompt?: string;
  startedAt?: number;
  lastActiveAt?: number;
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
  pullRequest?: number;
  costUsd?: number;
  progress: WorkProgress;
  damage: Damage;
}

/** Reads the head and the tail of a transcript. */
export function readRecentTurns(file: TranscriptFile, requests: number): RecentTurns {
  const survey: RecentTurns = {
    ...file,
    size: { tokens: 0 },
    lineage: new Set([file.sessionId]),
    isFork: false,
    steps: [],
    prompts: [],
    apiFailures: [],
    compactions: 0,
    progress: new WorkProgress(),
    damage: { lines: 0 },
  };
  noteBeginning(survey);
  const { entries, whole } = readRecent(file.path, requests, survey.damage);
  if (!whole) survey.size = { tokens: undefined };
  for (const entry of entries) {
    survey.progress.add(entry);
    noteState(survey, entry);
    noteConversation(survey, entry);
  }
  if (!whole) survey.recentSince = entries.find(({ time }) => time !== undefined)?.time ?? 0;
  return survey;
}

function noteBeginning(survey: RecentTurns): void {
  for (const entry of readEntries(survey.path, { skim: true })) {
    if (!isOwnEntry(survey.path, entry)) continue;
    noteState(survey, entry);
    if (entry.kind === "prompt" && entry.from === "person") survey.firstPrompt ??= entry.text;
    if (isActivity(entry)) survey.startedAt ??= entry.time;
    // A fork's copy of a line keeps both its id and its time.
    if (entry.kind === "reply" && entry.raw.uuid) {
      survey.lineage.add(`${entry.raw.uuid}@${entry.time}`);
    }
    if (entry.kind === "reply" || entry.offset > HEAD_BYTES) return;
  }
}

function readRecent(
  path: string,
  most: number,
  damage: Damage,
): { entries: Entry[]; whole: boolean } {
  const { size } = Deno.statSync(path);
  const entries: Entry[] = [];
  const requests = new Set<string | number>();
  let sized = false;
  for (const entry of readEntriesBackwards(path, { maxBytes: RECENT_BYTES, skim: true, damage })) {
    if (!isOwnEntry(path, entry)) continue;
    if (entry.kind === "reply") requests.add(entry.messageId ?? entry.offset);
    const full = requests.size > most || entries.length >= MAX_RECENT_ENTRIES ||
      size - entry.offset > ENOUGH_BYTES;
    if (full && sized) return { entries: entries.reverse(), whole: false };
    sized ||= contextAt(entry) !== undefined;
    if (!full || sized || entries.length === 0) entries.push(entry);
  }
  return { entries: entries.reverse(), whole: size <= RECENT_BYTES };
}

function noteState(survey: RecentTurns, entry: Entry): void {
  survey.cwd = entry.cwd ?? survey.cwd;
  const { gitBranch } = entry.raw;
  if (typeof gitBranch === "string") {
    survey.branch = ["", "HEAD"].includes(gitBranch) ? undefined : gitBranch;
  }
  survey.costUsd = costOf(entry) ?? survey.costUsd;
  if (entry.kind === "title") survey[entry.custom ? "customTitle" : "title"] = entry.title;
  if (entry.kind === "pull-request") survey.pullRequest = entry.link.number;
  const origin = originOf(entry);
  if (origin) survey.lineage.add(origin);
  survey.isFork ||= origin !== undefined;
}

function noteConversation(survey: RecentTurns, entry: Entry): void {
  const { steps, prompts } = survey;
  const last = steps.at(-1);
  const size = contextAt(entry);
  survey.size = size ?? survey.size;
  if (isActivity(entry)) survey.lastActiveAt = entry.time ?? survey.lastActiveAt;
  if (entry.kind === "prompt" && entry.from === "person") prompts.push(entry.text);
  else if (entry.kind === "api-error") {
    survey.apiFailures.push({
      step: steps.length,
      final: entry.final,
      status: entry.status,
      text: entry.text,
    });
  } else if (entry.kind === "compaction") {
    survey.compactions++;
    const { automatic, tokensBefore: tokens } = entry;
    if (automatic && tokens) survey.compaction = { tokens, model: survey.model };
  } else if (entry.kind === "results") {
    for (const result of entry.results) {
      const made = last?.calls.find(({ call }) => call.id === result.callId);
      if (made) Object.assign(made, { result, denied: entry.denied });
    }
  } else if (entry.kind === "reply") {
    const { messageId: id, usage, text } = entry;
    const calls = entry.calls.map((call) => ({ call }));
    survey.model = entry.model;
    if (id !== undefined && last?.id === id) {
      Object.assign(last, { usage, text: last.text + text, calls: [...last.calls, ...calls] });
    } else {
      const turn = prompts.length;
      steps.push({
        id,
        turn,
        prompt: prompts.at(-1) ?? "",
        tokens: size?.tokens,
        usage,
        text,
        calls,
      });
    }
  }
}
