/** The hook protocol that all agents share: a payload on standard input, an answer on standard output. */

import { StewardError } from "../../base/errors.ts";
import { nativePath } from "../../base/files/paths.ts";
import { readInput } from "../../base/files/read.ts";
import { asText, type JsonObject, parseObject } from "../../base/json.ts";
import { type HookPayload, isSessionId } from "../../interfaces/client.ts";

/** Past this many characters, the model gets only a preview of what a hook gives it. */
export const MAX_CONTEXT_CHARACTERS = 10_000;

const MAX_PAYLOAD_BYTES = 64_000_000;

/** Reads this hook's payload. */
export function readHookPayload(): HookPayload {
  const raw = parseObject(readInput("-", MAX_PAYLOAD_BYTES));
  const sessionId = asText(raw?.session_id);
  if (!raw || !sessionId || !isSessionId(sessionId)) {
    throw new StewardError("Cannot read the hook's payload: it is not JSON with a session_id");
  }
  const [transcriptPath, cwd] = [raw.transcript_path, raw.cwd].map(asText)
    .map((path) => path && nativePath(path));
  return {
    event: asText(raw.hook_event_name) ?? "",
    sessionId,
    transcriptPath,
    cwd,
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

/** Whether a background task's status says that it is over. One that is not known does not. */
export function hasEnded(status: unknown): boolean {
  return ["completed", "failed", "killed", "stopped", "cancelled"].includes(String(status));
}
