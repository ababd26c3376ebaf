/** Recognising the worktrees that agents make, and what they leave in them. */

import { AGENTS } from "../../adapters/agents/list.ts";
import type { AgentWorktrees } from "../../interfaces/agent.ts";

/** What the agents answer, without those that have no answer. */
function ask<T>(question: (worktrees: AgentWorktrees) => T | undefined): T[] {
  return AGENTS.map(({ worktrees }) => worktrees && question(worktrees))
    .filter((answer) => answer !== undefined);
}

/** The folders inside a checkout in which agents make worktrees, the default agent's first. */
export function worktreesFolders(checkout: string): string[] {
  return ask((agent) => agent.folderIn?.(checkout));
}

/** Whether a folder is directly in one of those. */
export function isManagedWorktreePath(folder: string): boolean {
  return ask((agent) => agent.isManagedPath?.(folder)).includes(true);
}

/** The checkout inside which an agent made a worktree, judged by the path alone. */
export function managingCheckout(root: string): string | undefined {
  return ask((agent) => agent.managingCheckout?.(root))[0];
}

/** Such as `codex-604d`, if an agent made the worktree outside its repository. */
export function externalWorktreeName(root: string): string | undefined {
  return ask((agent) => agent.externalName?.(root))[0];
}

/** Whether a branch is named like those that an agent makes. */
export function isClientBranch(name: string): boolean {
  return ask((agent) => agent.isOwnBranch?.(name)).includes(true);
}

/** The process that holds a worktree's lock, if an agent took the lock. */
export function lockOwner(reason: string): number | undefined {
  return ask((agent) => agent.lockOwner?.(reason))[0];
}

/** Whether an untracked path is session state, and so not the user's work. */
export function isSessionFile(path: string): boolean {
  return AGENTS.some(({ worktrees }) => worktrees?.isSessionFile?.(path));
}

/** The settings files that agents copy into each new worktree. */
export function localSettingsFiles(): NonNullable<AgentWorktrees["localSettings"]>[] {
  return ask((agent) => agent.localSettings);
}

export function isLocalSettings(path: string): boolean {
  return localSettingsFiles().some((file) => file.path === path);
}
