/** Which worktree, of which repository and on which branch, a folder is in. */

import type { Checkout } from "../../git/checkout.ts";
import { currentBranch } from "../../git/refs.ts";
import { realPath } from "../../base/files/paths.ts";
import { dirname } from "../../base/files/quick_path.ts";
import { findCheckout, locate } from "./find_checkout.ts";

/** The same from a subfolder or through a link. A folder outside git is its own root and primary. */
export interface WorktreeFolders {
  /** The top folder. */
  root: string;
  /** The primary checkout. For a leftover folder, that of the repository around it. */
  primary: string;
  checkout?: Checkout;
  /** Why `root` is no longer a worktree, if it was one. */
  leftover?: string;
}

export interface WorktreeLocation extends WorktreeFolders {
  /** Undefined on a detached HEAD, and where there is no checkout. */
  branch: string | undefined;
}

export async function findLocation(cwd: string): Promise<WorktreeLocation> {
  const folders = findFolders(cwd);
  return { ...folders, branch: folders.checkout && await currentBranch(folders.checkout) };
}

/** For storing a note, which must not be lost because git cannot name the branch. */
export function findLocationOrFolders(cwd: string): Promise<WorktreeLocation> {
  return findLocation(cwd).catch(() => ({ ...findFolders(cwd), branch: undefined }));
}

/** The location without its branch, which can take a process to read. */
export function findFolders(cwd: string): WorktreeFolders {
  const found = locate(cwd);
  if (found.kind === "checkout") {
    const { checkout } = found;
    return { root: checkout.root, primary: checkout.primary, checkout };
  }
  if (found.kind === "leftover") {
    const { folder: root, reason: leftover } = found;
    return { root, primary: findCheckout(dirname(root))?.primary ?? root, leftover };
  }
  const root = realPath(cwd);
  return { root, primary: root };
}
