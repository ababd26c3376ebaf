/** Whether a shell command passed. An exit code alone can mislead: `npm test | tail` exits 0. */

import { commandOf, purposesOf } from "./tool_calls.ts";
import type { ToolCall, ToolResult } from "./transcript_entry.ts";

export type CommandOutcome = "passed" | "failed" | "unknown";

const SUMMARY_CHARACTERS = 4000;
const SAYS_FAILED =
  /\b[1-9]\d* (tests? )?(failed|failing|failures?|errors?)\b|^\W*(FAIL(ED|URE)?|not ok)\b|\bfail(ed|ures)?:? [1-9]|\berror TS\d|\bBUILD FAIL|npm (ERR!|error)/m;
const SAYS_PASSED =
  /\b[1-9]\d* (tests? )?(passed|passing)\b|^\W*(ok|OK|PASS)\b|\b(0 fail(ed|ures)|fail 0)\b|\bBUILD SUCCESS|[Aa]ll (tests|checks) passed/m;

export function outcomeOf(call: ToolCall, { text, isError }: ToolResult): CommandOutcome {
  if (text.startsWith("Command running in background")) return "unknown";
  const command = (commandOf(call) ?? "").trim().replaceAll("\\\n", " ");
  const checks = purposesOf(call).some((purpose) => purpose !== "commit");
  // The exit code is then some later command's.
  const masked = checks && /[|;\n]/.test(command) && !command.includes("pipefail");
  if (!masked) return isError ? "failed" : "passed";
  const summary = text.slice(-SUMMARY_CHARACTERS);
  if (SAYS_FAILED.test(summary)) return "failed";
  if (isError) return SAYS_PASSED.test(summary) ? "unknown" : "failed";
  return SAYS_PASSED.test(summary) ? "passed" : "unknown";
}
