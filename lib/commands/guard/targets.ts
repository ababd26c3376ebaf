/** Which worktrees a path stands for, on disk. */

import { join, resolve, sep } from "node:path";
import { locateAt, type Location } from "../../git/checkout.ts";
import { listLinkedWorktrees } from "../../git/worktrees.ts";
import { listNames, lstat } from "../../base/files/read.ts";
import { isWithin, pathKey, realPath } from "../../base/files/paths.ts";
import { isManagedWorktreePath } from "../../model/worktree/conventions.ts";
import { findCheckout } from "../../model/worktree/find_checkout.ts";

/** A last part that stands for all of a folder: `*`, or the likes of `{.,}*` and `{*,.*}`. */
const EVERYTHING = /(^|[\\/])(\*|\{(\.,|,\.)\}\*|\{([^{}]*,)?\*(,[^{}]*)?\})$/;

/** The path as written, and whatever it matches as a pattern. */
export function matches(path: string, text: string, cwd: string | undefined): string[] {
  if (!/[*?[{]/.test(text)) return [path];
  // Loading it takes as long as starting Deno, and most commands have no pattern.
  const { globSync } = process.getBuiltinModule("node:fs");
  return [path, ...globSync(text, { cwd }).map((match) => resolve(cwd ?? "", match))];
}

/** The worktrees of the repository that a path is in. */
export function registeredAround(path: string | undefined): string[] {
  const checkout = path && findCheckout(path);
  return checkout ? listLinkedWorktrees(checkout.commonDir).map(({ root }) => root) : [];
}

/** Shared folders hold other users' private ones, which `rm` cannot enter either. */
function locateIfAllowed(path: string): Location {
  try {
    return locateAt(path);
  } catch (error) {
    if (error instanceof Deno.errors.PermissionDenied) return { kind: "outside" };
    throw error;
  }
}

function isWorktree(path: string): boolean {
  if (!lstat(path)?.isDirectory) return false;
  const found = locateIfAllowed(path);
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

/** The folders that `rm -r` removes or empties. It does not follow a link. */
export function foldersDeleted(path: string, text: string, cwd: string | undefined): string[] {
  const emptied = EVERYTHING.test(text) ? [realPath(join(path, ".."))] : [];
  const folders = matches(path, text, cwd)
    .filter((each) => /[\\/]$/.test(text) || !lstat(each)?.isSymlink).map(realPath);
  return [...emptied, ...folders];
}

function childrenOf(folder: string): string[] {
  return listNames(folder).map((name) => join(folder, name));
}

/** The worktrees at or below what `rm -r` is given. */
export function deleted(path: string, text: string, cwd: string | undefined): string[] {
  const found = foldersDeleted(path, text, cwd).flatMap((folder) => {
    const children = [folder, join(folder, "worktrees")].flatMap(childrenOf);
    const registered = [folder, cwd].flatMap(registeredAround)
      .filter((root) => isWithin(folder, root));
    return [folder, ...children, ...registered].filter(isWorktree);
  });
  return [...new Set(found)];
}
