/** What a worktree is called, on a screen and in a command. */

import { codexWorktreeName } from "../../adapters/agents/codex/worktrees.ts";
import { basename } from "../../base/files/quick_path.ts";

export function worktreeName(root: string): string {
  return codexWorktreeName(root) ?? basename(root);
}
