/** What a checkout is, and whether a given folder is the top of one. No process is started. */

import { exists, lstat, readText, unlessAbsent } from "../base/files/read.ts";
import { isWithin, realPath } from "../base/files/paths.ts";
import { basename, dirname, join, resolve } from "../base/files/quick_path.ts";

/** A working tree of a repository. All paths are real ones. */
export interface Checkout {
  /** The top folder. For a bare repository, the repository itself. */
  root: string;
  /** Where its own HEAD and index are. */
  gitDir: string;
  /** Where the objects and branches are. The same for all checkouts of one repository. */
  commonDir: string;
  /** The first entry of git's worktree list, which may be a bare repository. */
  primary: string;
  /** Whether it was made by `git worktree add`. */
  linked: boolean;
}

/** What a path is in. */
export type Location =
  | { kind: "checkout"; checkout: Checkout }
  /** A worktree's folder that git no longer knows. The repository around it says nothing of it. */
  | { kind: "leftover"; folder: string; reason: string }
  | { kind: "outside" };

/** Whether the folder is itself a git directory, as a bare repository is. */
export function isGitDirectory(folder: string): boolean {
  // Claude Code's sandbox leaves empty files of these very names.
  return ["HEAD", "objects", "refs"].every((name) => exists(join(folder, name))) &&
    !lstat(join(folder, "objects"))?.isFile;
}

/** Like {@linkcode locate}, for this very folder and none above it. */
export function locateAt(root: string): Location {
  const marker = join(root, ".git");
  const info = unlessAbsent(() => Deno.statSync(marker));
  if (!info) {
    const bare = basename(root) !== ".git" && isGitDirectory(root);
    return bare ? checkoutAt(root, root) : { kind: "outside" };
  }
  const named = info.isDirectory ? marker : readText(marker)?.match(/^gitdir: (.+?)\s*$/s)?.[1];
  const gitDir = named && realPath(resolve(root, named));
  if (gitDir && exists(join(gitDir, "HEAD"))) return checkoutAt(root, gitDir);
  return { kind: "leftover", folder: root, reason: "its .git leads to no repository" };
}

function checkoutAt(root: string, gitDir: string): Location {
  const common = readText(join(gitDir, "commondir"))?.trim();
  const commonDir = common ? realPath(resolve(gitDir, common)) : gitDir;
  const linked = commonDir !== gitDir;
  const primary = !linked ? root : basename(commonDir) === ".git" ? dirname(commonDir) : commonDir;
  return { kind: "checkout", checkout: { root, gitDir, commonDir, primary, linked } };
}

/**
 * Whether the folder is a git directory, and not one among the files of some checkout. Only there
 * can a clone have planted one, which is what `safe.bareRepository=explicit` guards against.
 */
export function isOwnGitDirectory(folder: string): boolean {
  if (exists(join(folder, ".git")) || !exists(join(folder, "HEAD"))) return false;
  for (let above = folder; above !== dirname(above);) {
    above = dirname(above);
    if (!exists(join(above, ".git"))) continue;
    const outer = locateAt(above);
    return outer.kind === "checkout" && isWithin(outer.checkout.commonDir, folder);
  }
  return true;
}

/** Which repository. */
export type RepositoryPaths = Pick<Checkout, "commonDir" | "primary">;
