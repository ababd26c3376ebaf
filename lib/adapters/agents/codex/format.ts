/**
 * Reading the lines of Codex's rollouts. They are undocumented, so any field may lack.
 *
 * The conversation is read from events, since `response_item` lines repeat it and add text that
 * nobody typed. Older versions, whose lines have no `ordinal`, log their calls only as the latter.
 */

import { parseTime } from "../../../base/clock.ts";
import { finderOf, searchOf } from "../../../base/files/lines.ts";
import { asNumber, asObject, asText, type JsonObject } from "../../../base/json.ts";
import type { Entry, EntryContent, Format, TurnState } from "../../../interfaces/entry.ts";
import { completedCall, olderCall, olderResult, textOf } from "./tools.ts";

export const CODEX_FORMAT: Format = {
  agent: "codex",
  toEntries,
  skim,
  findPrompts,
  markers: {
    usage: ['"token_count"'],
    compaction: ['"compacted"'],
    calls: ['"CommandExecution"', '"FileChange"', '"function_call"', '"custom_tool_call"'],
    turns: ['"task_', '"turn_aborted"', '"turn_context"', '"thread_settings', '"session_meta"'],
  },
};

const HEAD_BYTES = 120;
const decoder = new TextDecoder();

/** Passes over the lines that only repeat events, or hold what Codex sends: most of a rollout. */
function skim(bytes: Uint8Array): JsonObject | undefined {
  const head = decoder.decode(bytes.subarray(0, HEAD_BYTES));
  const isRepeat = /"ordinal":\d+,"type":"(response_item|world_state|token_usage_record)"/.test(
    head,
  );
  // A crash leaves NULs in the place of a line's end, and the next line follows them.
  return isRepeat && !bytes.includes(0) ? {} : undefined;
}

const findEvent = searchOf('"type":"event_msg"');
const PROMPT_TYPES = ['"UserMessage"', '"user_message"'].map(finderOf);
/** An event gives its type within this many bytes. */
const EVENT_HEAD_BYTES = 400;

function findPrompts(bytes: Uint8Array, from: number): number {
  for (let at = from; (at = findEvent(bytes, at)) >= 0; at++) {
    const head = bytes.subarray(at, at + EVENT_HEAD_BYTES);
    if (PROMPT_TYPES.some((isIn) => isIn(head))) return at;
  }
  return -1;
}

type Content = EntryContent & Pick<Entry, "cwd" | "branch" | "injected">;

function toEntries(line: JsonObject, offset: number): Entry[] {
  const time = parseTime(line.timestamp);
  // Ordinals start again after a revert, so they tell lines apart only within a turn.
  const turnId = asText(asObject(line.payload)?.turn_id);
  const id = turnId && line.ordinal !== undefined ? `${turnId}/${line.ordinal}` : undefined;
  return contentsOf(line).map((content) => ({ ...content, offset, time, id }));
}

function contentsOf({ type, payload, ordinal }: JsonObject): Content[] {
  const fields = asObject(payload) ?? {};
  switch (type) {
    case "session_meta":
      return [{
        kind: "folder",
        cwd: asText(fields.cwd),
        branch: asText(asObject(fields.git)?.branch) ?? null,
      }];
    case "turn_context":
      return [{ kind: "folder", cwd: asText(fields.cwd) }];
    case "compacted":
      return [
        { kind: "compaction", automatic: false, tokensBefore: undefined, tokensAfter: undefined },
        { kind: "prompt", from: "summary", text: asText(fields.message) ?? "" },
      ];
    case "event_msg":
      return eventContents(fields);
    case "response_item":
      if (fields.role === "developer") return [{ kind: "other", injected: textOf(fields.content) }];
      return ordinal === undefined ? olderContents(fields) : [];
    default:
      return [];
  }
}

function eventContents(event: JsonObject): Content[] {
  switch (event.type) {
    case "item_completed":
      return itemContents(asObject(event.item) ?? {}, asText(event.turn_id));
    case "user_message":
      return [{ kind: "prompt", from: "person", text: textOf(event.message) }];
    case "agent_message":
      return [reply({ text: textOf(event.message), endsTurn: event.phase !== "commentary" })];
    case "token_count":
      return usageContents(asObject(event.info));
    case "thread_settings_applied":
      return [{ kind: "folder", cwd: asText(asObject(event.thread_settings)?.cwd) }];
    case "task_started":
      return [{ ...turn("open"), window: asNumber(event.model_context_window) }];
    case "turn_aborted":
      return [turn("interrupted")];
    case "task_complete": {
      const failure = asText(asObject(event.error)?.message);
      if (failure === undefined) return [turn("answered", textOf(event.last_agent_message))];
      return [
        { kind: "api-error", final: true, status: undefined, text: failure },
        turn("failed", failure),
      ];
    }
    default:
      return [];
  }
}

function itemContents(item: JsonObject, turnId: string | undefined): Content[] {
  const text = textOf(item.content);
  if (item.type === "UserMessage") return [{ kind: "prompt", from: "person", text, turnId }];
  if (item.type === "AgentMessage") return [reply({ text, endsTurn: item.phase !== "commentary" })];
  const finished = completedCall(item);
  if (!finished) return [];
  return [reply({ calls: [finished.call] }), { kind: "results", results: [finished.result] }];
}

function olderContents(item: JsonObject): Content[] {
  if (item.type === "function_call" || item.type === "custom_tool_call") {
    return [reply({ calls: [olderCall(item)] })];
  }
  const isOutput = item.type === "function_call_output" || item.type === "custom_tool_call_output";
  return isOutput ? [{ kind: "results", results: [olderResult(item)] }] : [];
}

function usageContents(info: JsonObject | undefined): Content[] {
  const last = asObject(info?.last_token_usage);
  // The total has the cached tokens in it, and is the only figure left after a compaction.
  const tokens = asNumber(last?.total_tokens);
  if (!tokens) return [];
  const cached = asNumber(last?.cached_input_tokens) ?? 0;
  return [{ kind: "usage", tokens, cached, window: asNumber(info?.model_context_window) }];
}

function turn(state: TurnState, lastWord = ""): EntryContent & { kind: "turn" } {
  return { kind: "turn", state, lastWord };
}

function reply(said: Partial<EntryContent & { kind: "reply" }>): Content {
  return { kind: "reply", text: "", calls: [], endsTurn: false, ...said };
}
