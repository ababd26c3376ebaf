/** Where Claude Code puts the worktrees that it makes, and how it locks them. */

import { basename, dirname, join } from "../../../base/files/quick_path.ts";

/** Whether the folder is where Claude Code puts a worktree: `.claude/worktrees/<name>`. */
export function isManagedWorktreePath(folder: string): boolean {
  const parent = dirname(folder);
  return basename(parent) === "worktrees" && basename(dirname(parent)) === ".claude";
}

/** The checkout whose `.claude/worktrees` a worktree is in, as far as its path tells. */
export function managingCheckout(root: string): string | undefined {
  return /^(.*)[\\/]\.claude[\\/]worktrees[\\/]/s.exec(root)?.[1];
}

/** Whether a branch is named as the desktop app, or `claude -w`, names those that it makes. */
export function isClientBranch(name: string): boolean {
  return /^(claude\/|worktree-)/.test(name);
}

/** The process that holds a worktree's lock, if the lock is Claude Code's own. */
export function lockOwner(reason: string): number | undefined {
  const pid = /^claude (?:session|agent) .*\(pid (\d+)(?: start [^)]*)?\)$/s.exec(reason)?.[1];
  return pid === undefined ? undefined : Number(pid);
}

/** Whether an untracked path is one that sessions keep, which is no work of the checkout's own. */
export function isSessionFile(path: string): boolean {
  return /(^|\/)\.claude\/(handoffs|worktrees)\//i.test(path);
}

/** The folder in which the client makes a checkout's worktrees. */
export function worktreesFolder(checkout: string): string {
  return join(checkout, ".claude", "worktrees");
}
