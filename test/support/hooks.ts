// Runs the plugin's hooks as the client does: the commands in hooks.json, under sh.

import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { SECTIONS } from "../../lib/model/handoff/note.ts";
import { PROJECT } from "./world.ts";

const { hooks } = JSON.parse(Deno.readTextFileSync(join(PROJECT, "hooks", "hooks.json")));

/**
 * Fires an event at the one hook that matches it. Gives `{ code, stdout, stderr, answer }`, where
 * `answer` is what it printed, parsed.
 */
export async function fireHook(world, event, fields, { env, root = PROJECT } = {}) {
  const cwd = fields.cwd ?? world.home;
  const payload = { session_id: "caller", cwd, hook_event_name: event, ...fields };
  const { command } = hooks[event]
    .find(({ matcher = ".*" }) => new RegExp(`^(${matcher})$`).test(fields.tool_name ?? ""))
    .hooks[0];
  const finished = await world.spawn("sh", ["-c", command], {
    cwd,
    env: { CLAUDE_PLUGIN_ROOT: root, CLAUDE_CODE_SESSION_ID: payload.session_id, ...env },
    input: JSON.stringify(payload),
  }).finished;
  return { ...finished, answer: finished.stdout ? JSON.parse(finished.stdout) : undefined };
}

/**
 * Fires an event at every hook that matches it, or at those that `only` selects, side by side.
 * Gives their answers. Unless `detached` is set, it also waits for what they leave running.
 */
export async function fireHooks(world, event, fields, { env, only = /./, detached = false } = {}) {
  const payload = { session_id: "caller", hook_event_name: event, ...fields };
  const commands = hooks[event]
    .filter(({ matcher = ".*" }) => new RegExp(`^(${matcher})$`).test(fields.tool_name ?? ""))
    .flatMap((group) => group.hooks).map(({ command }) => command).filter((one) => only.test(one));
  const results = await Promise.all(commands.map((command) =>
    // A child that inherits a copy of the pipe keeps it open until it ends.
    world.spawn("sh", ["-c", detached ? command : `exec 9>&2; ${command}`], {
      cwd: world.home,
      env: { CLAUDE_PLUGIN_ROOT: PROJECT, CLAUDE_CODE_SESSION_ID: payload.session_id, ...env },
      input: JSON.stringify(payload),
    }).finished
  ));
  const failed = results.find(({ code, stderr }) => code !== 0 || stderr !== "");
  if (failed) throw new Error(`a ${event} hook exited with ${failed.code}: ${failed.stderr}`);
  return results.filter(({ stdout }) => stdout).map(({ stdout }) => JSON.parse(stdout));
}

/** Waits until no snapshot is being taken in the background of a world. */
export async function backgroundDone(world) {
  const isOurs = (line) =>
    line.includes(world.root) && /run\.sh snapshot|snapshot\.[jt]s/.test(line);
  for (;; await sleep(30)) {
    const { stdout } = await world.spawn("ps", ["-A", "-ww", "-o", "args="]).finished;
    if (!stdout.split("\n").some(isOurs)) return;
  }
}

/** Asks the guard about a tool call. Gives `{ decision, reason }`; with no objection, `pass`. */
export async function askGuard(world, tool, input, { cwd, env, ...fields } = {}) {
  const call = { cwd, ...fields, tool_name: tool, tool_input: input };
  const { code, stderr, answer } = await fireHook(world, "PreToolUse", call, { env });
  if (code !== 0) throw new Error(`the guard exited with ${code}: ${stderr}`);
  const output = answer?.hookSpecificOutput;
  return {
    decision: output?.permissionDecision ?? "pass",
    reason: output?.permissionDecisionReason,
  };
}

export const ARCHIVE_TOOL = "mcp__ccd_session_mgmt__archive_session";

/** A mailbox note whose next steps are this text. */
export function noteSaying(text) {
  const sections = SECTIONS.map((name) => `## ${name}\n${name === "Next steps" ? text : "Some."}`);
  return ["---\ntitle: Carry on\ngoal: Finish\n---", "# Handoff: Carry on", ...sections, ""]
    .join("\n");
}
