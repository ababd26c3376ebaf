/** Where a handoff is from or for: the same from a subfolder or through a link. */

import { type Checkout, locate } from "../git/checkout.ts";
import { currentBranch } from "../git/refs.ts";
import { realPath } from "../system/paths.ts";
import { basename } from "../system/quick_path.ts";
import type { Origin } from "./model.ts";

/** A repository, a worktree and a branch. A folder outside git is all of its own repository. */
export interface Address extends Origin {
  worktree: string;
  worktreePath: string;
  /** The primary checkout. */
  primary: string;
  checkout: Checkout | undefined;
}

/** The address of a folder. Usually starts no process. */
export async function findAddress(cwd: string): Promise<Address> {
  const found = locate(cwd);
  const checkout = found.kind === "checkout" ? found.checkout : undefined;
  const root = checkout?.root ?? (found.kind === "leftover" ? found.folder : realPath(cwd));
  return {
    checkout,
    primary: checkout?.primary ?? root,
    worktree: basename(root),
    worktreePath: root,
    branch: checkout && await currentBranch(checkout),
  };
}
