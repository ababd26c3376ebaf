/** Where Claude Code puts the worktrees that it makes, how it locks them, and what it leaves there. */

import { basename, dirname, join } from "../../../base/files/quick_path.ts";
import { parseObject } from "../../../base/json.ts";
import type { AgentWorktrees } from "../../../interfaces/agent.ts";

export const CLAUDE_WORKTREES: AgentWorktrees = {
  folderIn: worktreesFolder,
  isManagedPath: isManagedWorktreePath,
  managingCheckout,
  isOwnBranch: isClientBranch,
  lockOwner,
  isSessionFile,
  localSettings: { path: ".claude/settings.local.json", holdsOnlyAnswers },
};

/** Whether the folder is where Claude Code puts a worktree: `.claude/worktrees/<name>`. */
function isManagedWorktreePath(folder: string): boolean {
  const parent = dirname(folder);
  return basename(parent) === "worktrees" && basename(dirname(parent)) === ".claude";
}

/** The checkout whose `.claude/worktrees` a worktree is in, as far as its path tells. */
function managingCheckout(root: string): string | undefined {
  return /^(.*)[\\/]\.claude[\\/]worktrees[\\/]/s.exec(root)?.[1];
}

/** Whether a branch is named as the desktop app, or `claude -w`, names those that it makes. */
function isClientBranch(name: string): boolean {
  return /^(claude\/|worktree-)/.test(name);
}

/** The process that holds a worktree's lock, if the lock is Claude Code's own. */
function lockOwner(reason: string): number | undefined {
  const pid = /^claude (?:session|agent) .*\(pid (\d+)(?: start [^)]*)?\)$/s.exec(reason)?.[1];
  return pid === undefined ? undefined : Number(pid);
}

/** Whether an untracked path is one that sessions keep, which is no work of the checkout's own. */
function isSessionFile(path: string): boolean {
  return /(^|\/)\.claude\/(handoffs|worktrees)\//i.test(path);
}

/** The folder in which the client makes a checkout's worktrees. */
export function worktreesFolder(checkout: string): string {
  return join(checkout, ".claude", "worktrees");
}

/** What the client writes in its local settings by itself. `env` and `hooks` are written by people. */
const ANSWERS = new Set([
  "$schema",
  "permissions",
  "enabledMcpjsonServers",
  "disabledMcpjsonServers",
  "enableAllProjectMcpServers",
  "enabledPlugins",
  "model",
  "outputStyle",
  "sandbox",
  "spinnerTipsEnabled",
]);

/** Whether the file's text holds only choices made in the client's prompts and menus. */
function holdsOnlyAnswers(text: string): boolean {
  const settings = parseObject(text);
  return settings !== undefined && Object.keys(settings).every((key) => ANSWERS.has(key));
}
