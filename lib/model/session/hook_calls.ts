/** The tool calls that a hook is told of, by either agent. */

import type { HookPayload } from "../../adapters/agents/claude/hook.ts";
import { toToolCall } from "../../adapters/agents/claude/transcript/tools.ts";
import { patchedPaths, textOf } from "../../adapters/agents/codex/tools.ts";
import { asList, asObject } from "../../base/json.ts";

/** What a tool was given to run, or to write to. */
export interface HookToolCall {
  command?: string;
  path?: string;
}

/** The calls of a tool event: one, or a batch. */
export function toolCallsOf({ raw }: HookPayload): HookToolCall[] {
  return [raw, ...asList(raw.tool_calls).map(asObject)].flatMap((call): HookToolCall[] => {
    const input = asObject(call?.tool_input);
    const name = call?.tool_name;
    const { command, edits } = toToolCall({ name, input });
    if (command !== undefined) return [{ command }];
    const paths = name === "apply_patch" ? patchedPaths(textOf(input?.command)) : edits;
    return paths.map((path) => ({ path }));
  });
}
