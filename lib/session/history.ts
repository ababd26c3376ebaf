/** What a session did, as its transcript and its subagents' show. One pass, in bounded memory. */

import { type CommandOutcome, outcomeOf } from "../claude/outcome.ts";
import { type Task, TaskList } from "../claude/tasks.ts";
import {
  commandOf,
  editedPath,
  type Purpose,
  purposesOf,
  subjectOf,
} from "../claude/tool_calls.ts";
import { readEntries } from "../claude/transcript.ts";
import type { Entry, PullRequestLink, ToolCall, ToolResult } from "../claude/transcript_entry.ts";
import { listSubagentTranscripts } from "../claude/transcript_files.ts";
import { excerpt } from "../text/format.ts";
import { redactSecrets } from "../text/secrets.ts";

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

/** A session's doings. Every text is one line, cut short, with its secrets redacted. */
export interface Trail {
  startedAt?: number;
  endedAt?: number;
  /** Where it was last. */
  cwd?: string;
  /** Where it came from into its last worktree, or else where it began. */
  originalCwd?: string;
  branch?: string;
  title?: string;
  firstPrompt?: string;
  lastPrompts: string[];
  lastReply?: string;
  /** When each file was last written with an editing tool. What a shell writes cannot be told. */
  edits: Map<string, number>;
  /** Oldest first. */
  runs: CommandRun[];
  lastErrors: { subject: string; text: string }[];
  pullRequests: PullRequestLink[];
  tasks: Task[];
  damagedLines: number;
}

const RECENT = 5;
const MAX_RUNS = 20_000;
const MAX_TEXT = 600;

function gist(text: string): string {
  // Redacted before it is cut, or half of a secret could stay. The copy frees the text that it
  // was cut from.
  return structuredClone(excerpt(redactSecrets(text.slice(0, 10 * MAX_TEXT)), MAX_TEXT));
}

function keepLast<T>(list: T[], item: T, most: number): void {
  if (list.push(item) > most) list.shift();
}

/** Reads a whole transcript. */
export function readTrail(transcript: string): Trail {
  const trail: Trail = {
    lastPrompts: [],
    edits: new Map(),
    runs: [],
    lastErrors: [],
    pullRequests: [],
    tasks: [],
    damagedLines: 0,
  };
  const damage = { lines: 0 };
  const tasks = new TaskList();
  for (const path of [...listSubagentTranscripts(transcript), transcript]) {
    const awaited = new Map<string, Awaited>();
    for (const entry of readEntries(path, { damage })) {
      followTools(trail, entry, awaited);
      if (path !== transcript || entry.sidechain) continue;
      followConversation(trail, entry);
      tasks.add(entry);
    }
  }
  trail.runs.sort((a, b) => a.startedAt - b.startedAt);
  return { ...trail, tasks: tasks.tasks, damagedLines: damage.lines };
}

/** When a session began. It reads only the first lines. */
export function readStart(transcript: string): number | undefined {
  for (const { time } of readEntries(transcript)) if (time !== undefined) return time;
  return undefined;
}

function followConversation(trail: Trail, entry: Entry): void {
  trail.startedAt ??= entry.time;
  trail.endedAt = entry.time ?? trail.endedAt;
  trail.cwd = entry.cwd ?? trail.cwd;
  trail.originalCwd ??= entry.cwd;
  if (entry.kind === "worktree") {
    trail.originalCwd = entry.worktree?.originalCwd ?? trail.originalCwd;
  }
  if (typeof entry.raw.gitBranch === "string") trail.branch = entry.raw.gitBranch || undefined;
  if (entry.kind === "title" && (entry.custom || !trail.title)) trail.title = gist(entry.title);
  if (entry.kind === "reply" && entry.text.trim()) trail.lastReply = gist(entry.text);
  if (entry.kind === "prompt" && entry.from === "person" && entry.text.trim()) {
    trail.firstPrompt ??= gist(entry.text);
    keepLast(trail.lastPrompts, gist(entry.text), RECENT);
  }
  if (entry.kind === "api-error" && entry.final) {
    keepLast(trail.lastErrors, { subject: "the API", text: gist(entry.text) }, RECENT);
  }
  if (
    entry.kind === "pull-request" && !trail.pullRequests.some(({ url }) => url === entry.link.url)
  ) {
    trail.pullRequests.push(entry.link);
  }
}

/** A call that has no result yet. */
interface Awaited {
  call: ToolCall;
  run: CommandRun | undefined;
}

function followTools(trail: Trail, entry: Entry, awaited: Map<string, Awaited>): void {
  const time = entry.time ?? 0;
  for (const call of entry.kind === "reply" ? entry.calls : []) {
    const command = commandOf(call);
    const run: CommandRun | undefined = command === undefined ? undefined : {
      command: gist(command),
      purposes: purposesOf(call),
      startedAt: time,
      endedAt: undefined,
      outcome: "unknown",
      commits: [],
    };
    if (run) keepLast(trail.runs, run, MAX_RUNS);
    awaited.set(call.id, { call, run });
  }
  if (entry.kind !== "results") return;
  for (const result of entry.results) {
    const asked = awaited.get(result.callId);
    awaited.delete(result.callId);
    if (asked && entry.denied) trail.runs = trail.runs.filter((run) => run !== asked.run);
    else if (asked) noteResult(trail, asked, result, time);
  }
}

function noteResult(trail: Trail, { call, run }: Awaited, result: ToolResult, time: number): void {
  const path = result.isError ? undefined : editedPath(call);
  if (path) trail.edits.set(path, Math.max(time, trail.edits.get(path) ?? 0));
  if (result.isError) {
    const subject = gist(subjectOf(call) ?? call.name);
    keepLast(trail.lastErrors, { subject, text: gist(result.text) }, RECENT);
  }
  if (!run) return;
  run.endedAt = time;
  run.outcome = outcomeOf(call, result);
  if (!run.command.includes("git")) return;
  const made = result.text.matchAll(/^\[[^\]\n]{1,200} ([0-9a-f]{7,64})\] /gm);
  run.commits = structuredClone([...made].flatMap(([, id]) => id ?? []));
}

/** The files that were written after a run began. */
export function editsAfter({ edits }: Trail, run: CommandRun): string[] {
  return [...edits].flatMap(([path, time]) => time > run.startedAt ? [path] : []);
}
