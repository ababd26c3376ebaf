/** Which worktrees a path stands for, on disk. */

import { globSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { isManagedWorktreePath } from "../claude/worktrees.ts";
import { locateAt, type Location } from "../git/checkout.ts";
import { listLinkedWorktrees } from "../git/worktrees.ts";
import { listNames, lstat } from "../system/files.ts";
import { isWithin, pathKey, realPath } from "../system/paths.ts";
import { findCheckout } from "../worktree/find_checkout.ts";

/** The path as written, and whatever it matches as a pattern. */
function matches(path: string, text: string, cwd: string | undefined): string[] {
  if (!/[*?[{]/.test(text)) return [path];
  return [path, ...globSync(text, { cwd }).map((match) => resolve(cwd ?? "", match))];
}

/** The worktrees of the repository that a path is in. */
export function registeredAround(path: string | undefined): string[] {
  const checkout = path && findCheckout(path);
  return checkout ? listLinkedWorktrees(checkout.commonDir).map(({ root }) => root) : [];
}

function isWorktree(path: string): boolean {
  if (!lstat(path)?.isDirectory) return false;
  let found: Location;
  try {
    found = locateAt(path);
  } catch (error) {
    // Shared folders hold other users' private ones, which `rm` cannot enter either.
    if (error instanceof Deno.errors.PermissionDenied) return isManagedWorktreePath(path);
    throw error;
  }
  if (found.kind === "checkout") return found.checkout.linked;
  return found.kind === "leftover" || isManagedWorktreePath(path);
}

/** Git takes the end of a worktree's path, if only one ends so, and otherwise the path. */
export function namedToGit(path: string, text: string, cwd: string | undefined): string[] {
  const registered = registeredAround(cwd);
  const ending = pathKey(sep + text.replaceAll("/", sep));
  const ended = registered.filter((root) => pathKey(root).endsWith(ending));
  if (ended.length === 1) return ended;
  return matches(path, text, cwd).map(realPath)
    .filter((each) => registered.includes(each) || isWorktree(each));
}

/** The worktrees at or below what `rm -r` is given. It does not follow a link. */
export function deleted(path: string, text: string, cwd: string | undefined): string[] {
  const emptied = /(^|[\\/])\*$/.test(text) ? [realPath(join(path, ".."))] : [];
  const folders = matches(path, text, cwd)
    .filter((each) => /[\\/]$/.test(text) || !lstat(each)?.isSymlink).map(realPath);
  const found = [...emptied, ...folders].flatMap((folder) => {
    const children = [folder, join(folder, "worktrees")]
      .flatMap((parent) => listNames(parent).map((name) => join(parent, name)));
    const registered = [folder, cwd].flatMap(registeredAround)
      .filter((root) => isWithin(folder, root));
    return [folder, ...children, ...registered].filter(isWorktree);
  });
  return [...new Set(found)];
}
