/** What a session did, as its transcript and its subagents' show. Read in bounded memory. */

import { excerpt } from "../../base/text/format.ts";
import { redactSecrets } from "../../base/text/secrets.ts";
import {
  type CommandOutcome,
  outcomeOf,
  type Purpose,
  purposesOf,
} from "../transcript/commands.ts";
import type {
  Entry,
  FinishedCall,
  Task,
  ToolCall,
  TranscriptFile,
} from "../../interfaces/entry.ts";
import { readAllLive } from "../transcript/live_chain.ts";
import { Summary } from "../transcript/summary.ts";
import { applyTaskChange } from "../transcript/tasks.ts";
import { ToolCalls } from "../transcript/tool_calls.ts";
import { subagentsOf } from "./transcripts.ts";

/** One run of a shell command. */
export interface CommandRun {
  command: string;
  purposes: Purpose[];
  startedAt: number;
  /** Undefined if it never answered. */
  endedAt: number | undefined;
  outcome: CommandOutcome;
  /** The abbreviated ids of the commits that git said it made. */
  commits: string[];
}

/** A session's doings. Outside `summary`, every text is one short line with its secrets redacted. */
export interface SessionHistory {
  summary: Summary;
  lastPrompts: string[];
  lastReply?: string;
  /** The question with which that ended, unless the user has spoken since. */
  question?: string;
  /** When each file was last written with an editing tool. What a shell writes cannot be told. */
  edits: Map<string, number>;
  /** Oldest first. */
  runs: CommandRun[];
  lastErrors: { subject: string; text: string }[];
  tasks: Task[];
  damagedLines: number;
}

const RECENT = 5;
const MAX_RUNS = 20_000;
const MAX_TEXT = 600;

/** A session's own words on one line of at most `maxLength`, with no secret in them. */
export function quote(text: string, maxLength: number = MAX_TEXT): string {
  // Redacted before it is cut, or half of a secret could stay. The copy frees the text that it
  // was cut from.
  return structuredClone(excerpt(redactSecrets(text.slice(0, 10 * maxLength)), maxLength));
}

/** The question with which a reply ends, if it ends with one. */
export function closingQuestion(reply: string): string | undefined {
  const text = reply.slice(-MAX_TEXT).replace(/[\s*_]+$/, "");
  if (!/[?？]$/.test(text)) return undefined;
  const sentence = text.split(/(?<=[.!?:。])\s+|\n/).at(-1) ?? text;
  return quote(sentence.replace(/^[\s*_#>-]+/, ""), 200);
}

function keepLast<T>(list: T[], item: T, most: number): void {
  if (list.push(item) > most) list.shift();
}

/** Reads a whole transcript. */
export function readHistory(transcript: TranscriptFile): SessionHistory {
  const history: SessionHistory = {
    summary: new Summary(transcript),
    lastPrompts: [],
    edits: new Map(),
    runs: [],
    lastErrors: [],
    tasks: [],
    damagedLines: 0,
  };
  const damage = { lines: 0 };
  for (const file of [...subagentsOf(transcript), transcript]) {
    const calls = new ToolCalls();
    const runs = new WeakMap<ToolCall, CommandRun>();
    for (const entry of readAllLive(file, damage)) {
      const { time = 0 } = entry;
      const isOwn = file === transcript && !entry.sidechain;
      if (isOwn) addConversation(history, entry);
      for (const call of entry.kind === "reply" ? entry.calls : []) {
        if (call.command !== undefined) runs.set(call, startRun(history, call.command, time));
      }
      for (const finished of calls.add(entry)) {
        addResult(history, finished, runs.get(finished.call), time);
        if (isOwn && !finished.result.isError) {
          history.tasks = applyTaskChange(history.tasks, finished);
        }
      }
    }
  }
  history.runs.sort((a, b) => a.startedAt - b.startedAt);
  return { ...history, damagedLines: damage.lines };
}

function addConversation(history: SessionHistory, entry: Entry): void {
  history.summary.add(entry);
  if (entry.kind === "reply" && entry.text.trim()) {
    history.lastReply = quote(entry.text);
    history.question = closingQuestion(entry.text);
  }
  if (entry.kind === "prompt" && entry.from === "person" && entry.text.trim()) {
    history.question = undefined;
    keepLast(history.lastPrompts, quote(entry.text), RECENT);
  }
  if (entry.kind === "api-error" && entry.final) {
    keepLast(history.lastErrors, { subject: "the API", text: quote(entry.text) }, RECENT);
  }
}

function startRun(history: SessionHistory, command: string, startedAt: number): CommandRun {
  const run: CommandRun = {
    command: quote(command),
    purposes: purposesOf({ command }),
    startedAt,
    endedAt: undefined,
    outcome: "unknown",
    commits: [],
  };
  keepLast(history.runs, run, MAX_RUNS);
  return run;
}

function addResult(
  history: SessionHistory,
  { call, result }: FinishedCall,
  run: CommandRun | undefined,
  time: number,
): void {
  if (result.denied) {
    history.runs = history.runs.filter((other) => other !== run);
    return;
  }
  for (const path of result.isError ? [] : call.edits) {
    history.edits.set(path, Math.max(time, history.edits.get(path) ?? 0));
  }
  if (result.isError) {
    const error = { subject: quote(call.subject ?? call.name), text: quote(result.text) };
    keepLast(history.lastErrors, error, RECENT);
  }
  if (!run) return;
  run.endedAt = time;
  run.outcome = outcomeOf({ call, result });
  if (!run.command.includes("git")) return;
  const made = result.text.matchAll(/^\[[^\]\n]{1,200} ([0-9a-f]{7,64})\] /gm);
  run.commits = structuredClone([...made].flatMap(([, id]) => id ?? []));
}

/** The files that were written after a run began. */
export function editsAfter({ edits }: SessionHistory, run: CommandRun): string[] {
  return [...edits].flatMap(([path, time]) => time > run.startedAt ? [path] : []);
}
