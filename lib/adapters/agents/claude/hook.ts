/** The client's protocol for hooks: a payload on standard input, an answer on standard output. */

import { type Env, readEnv } from "../../../base/env.ts";
import { StewardError } from "../../../base/errors.ts";
import { readInput } from "../../../base/files/read.ts";
import { asText, type JsonObject, parseObject } from "../../../base/json.ts";
import type { Agent } from "../../../interfaces/entry.ts";

/** Past this many characters, the model gets only a preview of what a hook gives it. */
export const MAX_CONTEXT_CHARACTERS = 10_000;

const MAX_PAYLOAD_BYTES = 64_000_000;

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

/** Reads this hook's payload. */
export function readHookPayload(): HookPayload {
  const raw = parseObject(readInput("-", MAX_PAYLOAD_BYTES));
  const sessionId = asText(raw?.session_id);
  if (!raw || !sessionId || !isSessionId(sessionId)) {
    throw new StewardError("Cannot read the hook's payload: it is not JSON with a session_id");
  }
  return {
    event: asText(raw.hook_event_name) ?? "",
    sessionId,
    transcriptPath: asText(raw.transcript_path),
    cwd: asText(raw.cwd),
    raw,
  };
}

/** The answer that gives the model some text and, if there is a `notice`, shows the user that. */
export function contextAnswer(event: string, context: string, notice?: string): JsonObject {
  return {
    hookSpecificOutput: { hookEventName: event, additionalContext: context },
    systemMessage: notice,
  };
}

/** The client that this process runs under, as its environment tells. */
export interface Client {
  /** Claude Code, unless this says otherwise. */
  agent?: Agent;
  sessionId: string | undefined;
  pid: number | undefined;
  /** False in a run that nobody watches, such as `claude -p`. */
  attended: boolean;
}

/** Reads what the client tells its hooks and its Bash tool. */
export function claudeClient(env: Env = readEnv): Client {
  const sessionId = env("CLAUDE_CODE_SESSION_ID");
  const pid = env("CLAUDE_PID");
  return {
    sessionId: sessionId && isSessionId(sessionId) ? sessionId : undefined,
    pid: pid && /^[1-9]\d*$/.test(pid) ? Number(pid) : undefined,
    attended: env("CLAUDE_CODE_SESSION_ATTENDED") !== "0",
  };
}

/** Whether the text can be a session's id, and so a part of a file name. */
export function isSessionId(text: string): boolean {
  return /^\w[\w-]{0,127}$/.test(text);
}
