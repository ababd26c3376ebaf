/** What the calls and results of Codex's own tools mean. */

import {
  asList,
  asNumber,
  asObject,
  asText,
  type JsonObject,
  parseObject,
} from "../../../base/json.ts";
import type { FinishedCall, ToolCall, ToolResult } from "../../../interfaces/entry.ts";

/** A string, or the text in a list of blocks. */
export function textOf(content: unknown): string {
  if (typeof content === "string") return content;
  return asList(content).flatMap((block) => asText(asObject(block)?.text) ?? []).join("\n");
}

/** The files that a patch in Codex's own format adds, changes or deletes. */
export function patchedPaths(patch: string): string[] {
  return [...patch.matchAll(/^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm)]
    .flatMap(([, path]) => path ?? []);
}

/** The call that a completed item records, if it records one, with its result. */
export function completedCall(item: JsonObject): FinishedCall | undefined {
  const id = asText(item.id) ?? "";
  const finished = (call: Omit<ToolCall, "id">, text: string): FinishedCall => ({
    call: { id, ...call },
    result: {
      callId: id,
      text,
      isError: item.status !== "completed",
      denied: item.status === "declined",
      images: 0,
    },
  });
  switch (item.type) {
    case "CommandExecution":
      return finished(shellCall(item.command, pathOf(item.cwd)), textOf(item.aggregated_output));
    case "FileChange": {
      const edits = Object.keys(asObject(item.changes) ?? {});
      return finished(patchCall(item.changes, edits), textOf(item.stdout) + textOf(item.stderr));
    }
    case "McpToolCall":
      return finished(
        { name: `${item.server}.${item.tool}`, input: item.arguments, edits: [] },
        textOf(asObject(item.error)?.message ?? asObject(item.result)?.content),
      );
    default:
      return undefined;
  }
}

/** Reads a call as older versions log it. */
export function olderCall(item: JsonObject): ToolCall {
  const id = asText(item.call_id) ?? "";
  const name = asText(item.name) ?? "";
  const input = parseObject(textOf(item.arguments)) ?? { input: item.input };
  if (name === "apply_patch") return { id, ...patchCall(input, patchedPaths(textOf(input.input))) };
  if (!["exec_command", "shell", "shell_command"].includes(name)) {
    return { id, name, input, edits: [] };
  }
  return { id, ...shellCall(input.cmd ?? input.command, asText(input.workdir)) };
}

/** Reads a result as older versions log it: with the exit code in words, or in JSON. */
export function olderResult(item: JsonObject): ToolResult {
  const output = textOf(item.output);
  const wrapped = parseObject(output);
  const code = asNumber(asObject(wrapped?.metadata)?.exit_code) ??
    Number(/^(?:Process exited with code|Exit code:) (-?\d+)$/m.exec(output)?.[1] ?? 0);
  return {
    callId: asText(item.call_id) ?? "",
    text: asText(wrapped?.output) ?? output.replace(/^[^]{0,300}?\nOutput:\n/, ""),
    isError: code !== 0,
    denied: false,
    images: 0,
  };
}

function shellCall(given: unknown, cwd: string | undefined): Omit<ToolCall, "id"> {
  const words = typeof given === "string" ? [given] : asList(given).map(String);
  const isInShell = /^(-l?c|-Command|\/c)$/i.test(words.at(-2) ?? "");
  const command = (isInShell ? words.slice(-1) : words).join(" ");
  return { name: "shell", input: { command, cwd }, subject: command, command, cwd, edits: [] };
}

function patchCall(input: unknown, edits: string[]): Omit<ToolCall, "id"> {
  return { name: "apply_patch", input, subject: edits[0], edits };
}

/** The path of a `file:` URL. Node's own function for this costs a hook too much to load. */
function pathOf(folder: unknown): string | undefined {
  const text = asText(folder);
  if (!text?.startsWith("file:")) return text;
  try {
    return decodeURIComponent(new URL(text).pathname).replace(/^\/(?=[A-Za-z]:\/)/, "");
  } catch {
    return undefined;
  }
}
