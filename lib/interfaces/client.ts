/** A client is an agent's running program. This is what it says of itself, and tells its hooks. */

import type { JsonObject } from "../base/json.ts";
import type { AgentName } from "./entry.ts";

/** The client that this process runs under, as its environment tells. */
export interface Client {
  /** The default agent, if this is not set. */
  agent?: AgentName;
  sessionId: string | undefined;
  pid: number | undefined;
  /** False in a run that nobody watches, such as `claude -p`. */
  attended: boolean;
}

/** What every hook is told. The fields of one event are in `raw`. */
export interface HookPayload {
  event: string;
  /** Safe as a part of a file name. */
  sessionId: string;
  /** The file need not exist yet. */
  transcriptPath: string | undefined;
  cwd: string | undefined;
  raw: JsonObject;
}

/** What a tool was given to run, or to write to. */
export interface HookToolCall {
  command?: string;
  path?: string;
}

/** What a client says of itself. A killed one leaves this behind. */
export interface RegistryEntry {
  pid: number;
  /** The transcript's id. It follows `/clear`. */
  sessionId?: string;
  /** The desktop record's id. */
  hostSessionId?: string;
  cwd?: string;
  name?: string;
  /** `busy`, `idle` or `waiting`. */
  status?: string;
  /** What a `waiting` client waits for, such as `permission prompt`. */
  waitingFor?: string;
  statusSince?: number;
  /** The pane that it runs in, as tmux takes it. */
  tmux?: string;
  startedAt?: number;
  /** When it last did or reported anything. */
  updatedAt?: number;
  /** Which system's processes the pid counts among. */
  pidDomain?: string;
  /** Set if the client's daemon runs the session. `jobId` is what `claude stop` takes. */
  background?: {
    jobId?: string;
    /** For a process that is not the job's worker: where it was sent from, or one held ready. */
    role?: "terminal" | "spare";
  };
  /** The file could not be read, so only the pid in its name is known. */
  damaged: boolean;
}

/** A client that is running, or that could not be shown to have ended. */
export interface LiveSession extends Omit<RegistryEntry, "pid"> {
  /** The default agent, if this is not set. */
  agent?: AgentName;
  /** Not set if the session has no process of its own. */
  pid?: number;
  /** What it waits for the user to say, if the client tells. */
  asks?: string;
  /** Why it is not certain, if it is not. */
  doubt?: string;
}

/** What a client tells the command that draws its status line. */
export interface StatusLineInput {
  sessionId?: string;
  cwd?: string;
  /** Of the client's own window. Undefined before the first reply. */
  contextPercent?: number;
}

/** Whether the text can be a session's id, and so a part of a file name. */
export function isSessionId(text: string): boolean {
  return /^\w[\w-]{0,127}$/.test(text);
}
