/** The tool calls and the turn that a hook is told of, by any agent. */

import { AGENTS, agentThat } from "../../adapters/agents/list.ts";
import { asList, asObject } from "../../base/json.ts";
import type { HookPayload, HookToolCall } from "../../interfaces/client.ts";

/** The calls of a tool event: one, or a batch. */
export function toolCallsOf({ raw }: HookPayload): HookToolCall[] {
  return [raw, ...asList(raw.tool_calls).map(asObject)].flatMap((call) =>
    AGENTS.values()
      .map(({ hooks }) => hooks?.readToolCall(call?.tool_name, asObject(call?.tool_input)) ?? [])
      .find((read) => read.length > 0) ?? []
  );
}

/** The turn that an event is of, and whether the event is a prompt that nobody typed. */
export function turnOf(payload: HookPayload): { turnId?: string; isNotification?: boolean } {
  const { hooks } = agentThat(({ hooks }) => hooks?.sent?.(payload));
  return { turnId: hooks?.readTurnId?.(payload), isNotification: hooks?.isNotification?.(payload) };
}
