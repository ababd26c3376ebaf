/** What a line of any agent's transcript says. Each agent's folder has the {@linkcode Format}. */

import type { ByteSearch } from "../base/files/lines.ts";
import type { JsonObject } from "../base/json.ts";
import type { Unreadable } from "../base/probe.ts";

/** The `name` of an agent, such as `claude`. It is what `--json` and stored records hold. */
export type AgentName = string;

/** How one agent's lines are read. */
export interface Format {
  agent: AgentName;
  /** One line may say several things, such as a call and its result, or nothing. */
  toEntries(line: JsonObject, offset: number): Entry[];
  /** A short stand-in for a long line of little meaning, so that it need not be parsed. */
  skim?(bytes: Uint8Array): JsonObject | undefined;
  /** Finds the lines that may be prompts, in a file that is too large to split into lines. */
  findPrompts?: ByteSearch;
  /** For each subject, texts of which any line about it holds one. */
  markers: Readonly<
    Record<"usage" | "compaction" | "calls", readonly string[]> & {
      /** For an agent that logs `turn` and `folder` entries, and names no folder on other lines. */
      turns?: readonly string[];
    }
  >;
}

/** The transcript of a session, or of one of its subagents. */
export interface TranscriptFile {
  sessionId: string;
  path: string;
  format: Format;
  /** For an agent that keeps titles outside the transcript. */
  title?: string;
  /** The user chose that title. */
  isRenamed?: boolean;
  /** For an agent that keeps them among the sessions' own, each under an id of its own. */
  subagents?: readonly TranscriptFile[];
  /** For an agent whose forks and reverts only point at their history. Oldest first. */
  earlier?: readonly EarlierPart[];
  /** Some of that history is in a file that is gone, or is compressed. */
  lacksStart?: boolean;
  /** The session's files from before each revert. They also have the turns that were taken back. */
  superseded?: readonly TranscriptFile[];
}

/** The first `end` bytes of another file, which count as the start of a transcript. */
export interface EarlierPart {
  sessionId: string;
  path: string;
  end: number;
}

/** Transcripts, and the folders or files among them that could not be read. */
export interface TranscriptListing {
  files: TranscriptFile[];
  unreadable: Unreadable[];
}

/** The tokens of one request. Every line of a reply repeats them. */
export interface Usage {
  input: number;
  cacheWrite: number;
  cacheRead: number;
  output: number;
}

export interface Task {
  id: string;
  subject: string;
  status: "pending" | "in_progress" | "completed";
}

/** What a call does to the session's task list. */
export type TaskChange =
  | { kind: "replace"; tasks: Task[] }
  /** The call's result has the new task's id. */
  | { kind: "create"; subject: string }
  | { kind: "update"; id: string; subject?: string; status?: Task["status"] }
  | { kind: "delete"; id: string };

/** Work that goes on after the turn that started it. */
export interface BackgroundTask {
  id: string;
  /** `shell`, `subagent`, or whatever else the client calls it. */
  kind: string;
  description?: string;
  command?: string;
  outputFile?: string;
}

export interface ToolCall {
  id: string;
  name: string;
  /** In the agent's own terms: only for measuring and comparing calls. */
  input: unknown;
  /** What it acts on, to name it by: a path, a command, a pattern or an address. */
  subject?: string;
  description?: string;
  /** What it asks the user, if that is what the tool is for. */
  question?: string;
  /** The shell command that it runs. */
  command?: string;
  /** Where that runs, if the call says. */
  cwd?: string;
  /** The files that it writes. What a shell command writes cannot be told. */
  edits: string[];
  /** The file that it reads, and which part, if not the whole. */
  reads?: { path: string; part?: string };
  taskChange?: TaskChange;
  /** The id of the background task that it stops. */
  stops?: string;
}

export interface ToolResult {
  callId: string;
  text: string;
  isError: boolean;
  /** The call was refused, and never ran. */
  denied: boolean;
  images: number;
  /** The work that the call left running. */
  started?: BackgroundTask;
}

export interface FinishedCall {
  call: ToolCall;
  result: ToolResult;
}

/** The worktree that a session has entered. */
export interface EnteredWorktree {
  path: string;
  branch: string | undefined;
  originalCwd: string | undefined;
}

/** A pull request that a session or a record names. */
export interface PullRequestLink {
  number: number;
  /** `owner/name`. */
  repository: string | undefined;
  url: string | undefined;
}

/** Who a prompt is really from. */
export type Speaker = "person" | "command" | "notification" | "summary" | "client";

export type TurnState = "open" | "answered" | "interrupted" | "failed";

/** Where a session is, and how its last turn stands. What is not logged is left out. */
export interface LastTurn {
  cwd?: string;
  state?: TurnState;
  /** When the turn came into that state. */
  at?: number;
  lastWord?: string;
}

/** What is particular to one kind of line. */
export type EntryContent =
  /** `does` tells the commands that end a session, and that begin one in its place. */
  | {
    kind: "prompt";
    from: Speaker;
    text: string;
    does?: "exit" | "clear";
    /** What the agent's hooks call the turn that it begins. A fork keeps it. */
    turnId?: string;
    /** For a command, the line as it was typed. */
    commandLine?: string;
  }
  | { kind: "results"; results: ToolResult[] }
  /** One or more blocks of a reply. Lines with one `messageId` are one reply. */
  | {
    kind: "reply";
    messageId?: string;
    model?: string;
    /** Without this, the reply goes on until a `usage` entry. */
    usage?: Usage;
    text: string;
    calls: ToolCall[];
    endsTurn: boolean;
  }
  /** The size of the context after a request, and the most that it can hold. */
  | { kind: "usage"; tokens: number; cached: number; window: number | undefined }
  /** A turn began or ended. `lastWord` is the reply or the failure that ended it. */
  | { kind: "turn"; state: TurnState; lastWord: string; window?: number }
  /** From here on, the session works in this entry's `cwd`. */
  | { kind: "folder" }
  /** A request that failed: one retry, or the `final` failure that ended the turn. */
  | { kind: "api-error"; final: boolean; status: number | undefined; text: string }
  | {
    kind: "compaction";
    automatic: boolean;
    tokensBefore: number | undefined;
    tokensAfter: number | undefined;
  }
  /** With `about`, it is the title of whichever session has the line of that id. */
  | { kind: "title"; custom: boolean; title: string; about?: string }
  /** The session entered a worktree, or left it. */
  | { kind: "worktree"; worktree: EnteredWorktree | undefined }
  | { kind: "pull-request"; link: PullRequestLink }
  /** What the client reckons that the session has cost so far. */
  | { kind: "cost"; dollars: number }
  | { kind: "other" };

/** One thing that a line of a transcript says. */
export type Entry = EntryContent & {
  /** Where the line starts in the file. Negative in the transcript's earlier parts. */
  offset: number;
  /** Lines of the conversation have an id, and name the one that they follow. The first has null. */
  id?: string;
  parentId?: string | null;
  time?: number;
  cwd?: string;
  /** Null on a detached HEAD, and outside git. */
  branch?: string | null;
  /** A subagent's line, which older clients wrote into the parent's transcript. */
  sidechain?: boolean;
  /** The session that a fork copied the line from. */
  copiedFrom?: string;
  /** What the client put in the context beside the conversation: a reminder, or a hook's words. */
  injected?: string;
  /** The user's words in a line that is no prompt of theirs: sent in mid-turn, or after a command. */
  typed?: string;
  /** The ids of the background tasks that it reports as ended. */
  endedTasks?: string[];
};

/** Whether the line shows somebody at work, as opposed to the client's bookkeeping. */
export function isActivity(entry: Entry): boolean {
  return ["prompt", "results", "reply", "api-error"].includes(entry.kind);
}

/** Whether the line's folder is one that work was done in. `/exit` is logged from elsewhere. */
export function isWork(entry: Entry): boolean {
  return entry.kind === "prompt" ? entry.from === "person" : isActivity(entry);
}

/** The ids that lead to a transcript: its own, and then those of subagents that have their own. */
export function idsOf({ sessionId, subagents = [] }: TranscriptFile): string[] {
  return [sessionId, ...subagents.map((subagent) => subagent.sessionId)];
}

/** The files that hold what was said in a session, its transcript first. */
export function pathsOf({ path, earlier = [], superseded = [] }: TranscriptFile): string[] {
  return [...new Set([path, ...[...earlier, ...superseded].map((other) => other.path)])];
}
