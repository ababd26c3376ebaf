/** What a worktree is called, on a screen and in a command. */

import { basename } from "../../base/files/quick_path.ts";
import { externalWorktreeName } from "./conventions.ts";

export function worktreeName(root: string): string {
  return externalWorktreeName(root) ?? basename(root);
}

/** What a screen calls one of a repository's checkouts: `shop`, or `shop/refunds`. */
export function checkoutName(primary: string, root: string): string {
  return root === primary ? basename(primary) : `${basename(primary)}/${worktreeName(root)}`;
}
