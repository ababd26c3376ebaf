/**
 * Telling from a line's bytes that it need not be parsed. Within a JSON string every quote is
 * escaped, so a quoted name that is found here is part of the line's own structure.
 * Parsing every line instead makes the health benchmark take a quarter longer.
 */

import type { JsonObject } from "../../../../base/json.ts";
import { finderOf, searchOf } from "../../../../base/files/lines.ts";

/** Below this a line is parsed sooner than it is skimmed. */
const LONG_LINE_BYTES = 2000;
const HEAD_BYTES = 400;
/** A result names its call this soon after the type of its line. */
const RESULT_ID_BYTES = 100;
const NEWLINE = 0x0a;
const CLOSING_BRACE = 0x7d;

const saysFailed = finderOf('"is_error":true');
const decoder = new TextDecoder();

/**
 * A stand-in for a long line that records a request, or the output of a call that went well. Such
 * lines are most of a transcript. Gives undefined for any other, and for one that looks torn.
 */
export function skim(bytes: Uint8Array): JsonObject | undefined {
  if (bytes.length < LONG_LINE_BYTES || bytes.at(-1) !== CLOSING_BRACE) return undefined;
  const head = decoder.decode(bytes.subarray(0, HEAD_BYTES));
  // A crash leaves NULs in the place of a line's end, and the next line follows them.
  if (bytes.includes(0)) return undefined;
  if (head.startsWith('{"type":"api-request')) return {};
  const callId = /"role":"user","content":\[\{(?:"type":"tool_result",)?"tool_use_id":"([^"]+)"/
    .exec(head)?.[1];
  if (!callId || saysFailed(bytes)) return undefined;
  return {
    type: "user",
    isSidechain: head.includes('"isSidechain":true'),
    message: { content: [{ type: "tool_result", tool_use_id: callId }] },
  };
}

const findUserLine = searchOf('"type":"user"');
const saysResult = finderOf('"tool_use_id":"');

/** Passes over the results of calls, which are logged as the user's lines too. */
export function findPrompts(bytes: Uint8Array, from: number): number {
  for (let at = from; (at = findUserLine(bytes, at)) >= 0; at++) {
    const head = bytes.subarray(at, at + RESULT_ID_BYTES);
    if (!saysResult(head) || head.includes(NEWLINE)) return at;
  }
  return -1;
}
