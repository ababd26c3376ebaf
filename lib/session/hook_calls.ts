/** The tool calls that a hook is told of, by either agent. */

import type { HookPayload } from "../claude/hook.ts";
import { patchedPaths, textOf } from "../codex/tools.ts";
import { asList, asObject, asText } from "../system/json.ts";

/** What a tool was given to run, or to write to. */
export interface HookToolCall {
  command?: string;
  path?: string;
}

/** The calls of a tool event: one, or a batch. */
export function toolCallsOf({ raw }: HookPayload): HookToolCall[] {
  return [raw, ...asList(raw.tool_calls).map(asObject)].flatMap((call): HookToolCall[] => {
    const input = asObject(call?.tool_input);
    const name = asText(call?.tool_name) ?? "";
    if (name === "Bash" || name === "PowerShell") return [{ command: asText(input?.command) }];
    if (name === "apply_patch") {
      return patchedPaths(textOf(input?.command)).map((path) => ({ path }));
    }
    const path = asText(input?.file_path ?? input?.notebook_path);
    return /(Edit|Write)$/.test(name) ? [{ path }] : [];
  });
}
