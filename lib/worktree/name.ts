/** What a worktree is called, on a screen and in a command. */

import { codexWorktreeName } from "../codex/worktrees.ts";
import { basename } from "../system/quick_path.ts";

export function worktreeName(root: string): string {
  return codexWorktreeName(root) ?? basename(root);
}
