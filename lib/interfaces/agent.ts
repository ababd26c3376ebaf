/** What Steward needs of a coding agent. */

import type { Env } from "../base/env.ts";
import type { JsonObject } from "../base/json.ts";
import type { Places } from "../base/places.ts";
import type {
  Client,
  HookPayload,
  HookToolCall,
  LiveSession,
  RegistryEntry,
  StatusLineInput,
} from "./client.ts";
import type { WindowRule } from "./context_window.ts";
import type { AgentName, LastTurn, Task, TranscriptFile, TranscriptListing } from "./entry.ts";
import type { PluginInstaller } from "./plugin.ts";

/**
 * A coding agent, such as Claude Code or Codex.
 *
 * To add one, implement this in a folder of `lib/adapters/agents/`, and put it in `list.ts` there,
 * which is the only module that may import that folder. The required members are enough for
 * `status`, `find`, `resume` and the sweep: `test/support/third_agent.ts` is a whole example. Each
 * optional member turns on one more feature. Deno must also allow what the agent needs, so name its
 * program, and any variable that it reads, in `lib/base/grants/table.ts`.
 *
 * Hooks load the list on every prompt. So an implementation imports no package, and imports lazily
 * what only its asynchronous members need.
 */
export interface Agent {
  /** Also the name of its program. */
  name: AgentName;
  /** What a sentence calls it, such as `Claude Code`. */
  title: string;
  /** The folder that holds its settings and sessions. It need not exist. */
  home(places: Places): string;
  transcripts: AgentTranscripts;
  cli: AgentCli;

  /** Its sessions that may be running. One that cannot be shown to have ended has a `doubt`. */
  listLive(places: Places, options: LiveOptions): Promise<LiveSession[]>;
  /** What its clients have registered, dead ones included. Starts no process. */
  readRegistry?(places: Places): RegistryEntry[];
  /** Whether `listLive` could give a session that waits for the user. Starts no process. */
  mayBeWaiting?(places: Places): boolean;
  /** The files and folders that change when `listLive` would, transcripts and kills aside. */
  listLiveFiles?(places: Places): string[];
  /** One process may run several sessions, so a pid neither identifies a session nor can end it. */
  sharesProcess?: boolean;
  /** What it tells the commands that it runs. Without a `sessionId`, it is not running this one. */
  readClient?(env: Env): Client;

  hooks?: AgentHooks;
  worktrees?: AgentWorktrees;
  /** The task lists that it stores outside its transcripts, each named after its session. */
  tasks?: { folder(places: Places): string; read(places: Places, sessionId: string): Task[] };
  /** Reads the settings that decide when it compacts a session in `cwd`. */
  readWindowRule?(places: Places, cwd: string | undefined): WindowRule;
  /** Its status line, which is set under `statusLine` in a JSON file. */
  statusLine?: { settingsPath(places: Places): string; parseInput(text: string): StatusLineInput };
  loadInstaller?(): Promise<PluginInstaller>;
}

/** Where an agent keeps its sessions. Each file carries the format in which its lines are read. */
export interface AgentTranscripts {
  /** Every session's transcript. Archived ones are left out unless asked for. */
  list(places: Places, options?: { archived?: boolean }): TranscriptListing;
  /** A session's transcript, archived or not: the newest, if it has several. */
  find(places: Places, sessionId: string): TranscriptFile | undefined;
  /** Whether a path is named like one of its transcripts. The default agent gets all other paths. */
  owns?(path: string): boolean;
  /** The transcript at a path that is known to be this agent's. */
  at(sessionId: string, path: string): TranscriptFile;
  /** The transcript in a file that the user named, if its content is this agent's. */
  recognise?(places: Places, path: string): TranscriptFile | undefined;
  /** The transcripts of a session's subagents, where `list` does not give them. */
  listSubagents?(file: TranscriptFile): TranscriptFile[];
  /** The folder with the rest of a session's files. Only an agent that has this can be reset. */
  sideFolder?(path: string): string;
  /** How long it keeps a transcript after the last change, in milliseconds. Without this, for ever. */
  retention?(places: Places): Retention;
  /** The key in a JSON file that sets, in days, how long those of the terminal stay. */
  retentionSetting?: { path(places: Places): string; key: string; usualDays: number };
  /** Only an agent that has this has its sessions kept, and put back. */
  files?: {
    /** The files and folders that a session needs besides its transcript. They need not exist. */
    listOthers(places: Places, file: TranscriptFile): string[];
    /**
     * Where one of a session's files belongs if it is to be resumed in `cwd`. Both names are paths
     * from the agent's home, with forward slashes. Undefined if no such file would have that name.
     */
    nameFor(name: string, sessionId: string, cwd: string): string | undefined;
    /** The id in a file's name by which other files point at it, if that is not the session's. */
    ownIdIn?(name: string): string | undefined;
  };
  /** For an agent that keeps one folder of transcripts for each working directory. */
  projects?: {
    /** The name of the folder for a working directory. */
    nameFor(cwd: string): string;
    /** The transcripts in these folders, and in the others of the same repositories. */
    listRelated(places: Places, folders: readonly string[]): TranscriptFile[];
    /** The transcripts in a copy of the folder that holds all project folders. */
    listCopies(folder: string): TranscriptListing;
  };
  /** For an agent that can archive a session, after which it will not resume it. */
  archive?: {
    holds(places: Places, file: TranscriptFile): boolean;
    command(sessionId: string): string[];
    undoCommand(sessionId: string): string[];
  };
}

/** By where the session was started. */
export interface Retention {
  terminal: number;
  desktop: number;
}

/** The command lines that start an agent. `args` are the user's own. */
export interface AgentCli {
  resume(sessionId: string, cwd: string, args: readonly string[]): string[];
  start(prompt: string | undefined, cwd: string, args: readonly string[]): string[];
  /** The longest that its provider keeps a context cached. */
  cacheLife: number;
  /** About how many times as much a context costs to read once its cache has expired. */
  uncachedCost: number;
  /** A sentence for a user who has quit a session, if it still counts as running for a while. */
  afterQuitting?: string;
  /** Enters a session that it runs in the background. */
  attach?(jobId: string): string[];
  /** A sentence on how to end a session that it runs in the background. */
  howToStopJob?(jobId: string | undefined): string;
}

/** What {@linkcode Agent.listLive} is given. */
export interface LiveOptions {
  /** A sandbox is known to hide other processes, so finding none proves nothing. */
  inSandbox: boolean;
  /** For an agent that tells only in its transcript where a session is and what it is doing. */
  readLastTurn(file: TranscriptFile): LastTurn;
}

/** Where an agent differs within the hook protocol of `lib/adapters/agents/hook.ts`. */
export interface AgentHooks {
  /** Whether the payload is this agent's. The default agent gets all others. */
  sent?(payload: HookPayload): boolean;
  /** What a call runs or writes. Empty if the tool is not one of this agent's, or does neither. */
  readToolCall(name: unknown, input: JsonObject | undefined): HookToolCall[];
  /** Whether the commands of a shell tool are PowerShell's on a system. If not, they are Bash's. */
  runsPowerShell?(tool: string | undefined, os: string): boolean;
  /** The turn that an event is of, as the `turnId` of a transcript's prompt has it. */
  readTurnId?(payload: HookPayload): string | undefined;
  /** Whether a prompt is the agent's own word that some work has ended, and not the user's. */
  isNotification?(payload: HookPayload): boolean;
  /** Whether it asks the user when a hook answers `ask`. If not, it would run the command. */
  canAsk: boolean;
}

/** How to recognise the worktrees that an agent makes, and what it leaves in them. */
export interface AgentWorktrees {
  /** The folder inside a checkout in which it makes them. */
  folderIn?(checkout: string): string;
  /** Whether a folder is directly in such a folder. */
  isManagedPath?(folder: string): boolean;
  /** The checkout that has a path in such a folder, judged by the path alone. */
  managingCheckout?(root: string): string | undefined;
  /** Those that it keeps outside their repositories. */
  listExternal?(places: Places): string[];
  /** A name for one of those, whose folder's name does not tell it from the others. */
  externalName?(root: string): string | undefined;
  /** Whether a branch is named like those that it makes. */
  isOwnBranch?(name: string): boolean;
  /** The process that holds a worktree's lock, if the reason given for the lock is this agent's. */
  lockOwner?(reason: string): number | undefined;
  /** Whether an untracked path is session state, and so not the user's work. */
  isSessionFile?(path: string): boolean;
  /** The settings file that it copies into each new worktree, where it saves the user's answers. */
  localSettings?: { path: string; holdsOnlyAnswers(text: string): boolean };
}
