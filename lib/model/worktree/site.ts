/** Where a session lives on disk, from the paths that it has on record. */

import { dirname, isAbsolute } from "node:path";
import { type Checkout, locateAt, type RepositoryPaths } from "../../git/checkout.ts";
import { StewardError } from "../../base/errors.ts";
import { exists, listNames, lstat } from "../../base/files/read.ts";
import { isWithin, realPath } from "../../base/files/paths.ts";
import { managingCheckout } from "./conventions.ts";
import { findCheckout, locate } from "./find_checkout.ts";

/** The folder that archiving a session would remove. `root` is its real path. */
export type Worktree =
  | { state: "present"; root: string; checkout: Checkout }
  | { state: "gone"; root: string }
  /** Git does not know it, so nothing can be said of what is in it. */
  | { state: "leftover"; root: string; reason: string; names: string[]; isUnlinked?: boolean };

/** A session's worktree and repository. It may have neither. */
export interface Site {
  worktree?: Worktree;
  repository?: RepositoryPaths;
}

/** The paths that a record or a transcript gives. */
export interface RecordedPaths {
  cwd?: string;
  originCwd?: string;
  worktreePath?: string;
}

/** Finds the site. Without a worktree on record, it is the linked one that `cwd` is in. */
export function findSite({ cwd, originCwd, worktreePath }: RecordedPaths): Site {
  const foreign = [worktreePath, cwd].find((path) => path !== undefined && !isAbsolute(path));
  if (foreign) throw new StewardError(`"${foreign}" is not a path on this machine`);

  const origin = repositoryAround(originCwd);
  const named = worktreePath === undefined ? undefined : worktreeAt(realPath(worktreePath));
  // A record may give the primary checkout as its worktree, which archiving does not remove.
  const isPrimary = named?.state === "present" && !named.checkout.linked &&
    (origin === undefined || origin.primary === named.root);
  const worktree = named && !isPrimary
    ? named
    : cwd === undefined
    ? undefined
    : worktreeAround(cwd);
  if (worktree?.state === "present") return { worktree, repository: worktree.checkout };
  const around = worktree ? managingRepository(worktree.root) : repositoryAround(cwd);
  return { worktree, repository: around ?? origin };
}

/** What is at the real path of a worktree. */
export function worktreeAt(root: string): Worktree {
  const found = locateAt(root);
  if (found.kind === "checkout") return { state: "present", root, checkout: found.checkout };
  const info = lstat(root);
  const names = listNames(root).filter((name) => name !== ".DS_Store");
  if (!info || (info.isDirectory && names.length === 0)) return { state: "gone", root };
  const reason = found.kind === "leftover" ? found.reason : "it has no .git";
  return { state: "leftover", root, reason, names };
}

function worktreeAround(path: string): Worktree | undefined {
  const found = locate(path);
  if (found.kind === "outside") return undefined;
  if (found.kind === "leftover") return worktreeAt(found.folder);
  const { root, linked } = found.checkout;
  if (linked) return { state: "present", root, checkout: found.checkout };
  // A submodule is no linked worktree, but may be in one.
  const outer = dirname(root) === root ? undefined : worktreeAround(dirname(root));
  return outer && isWithin(outer.root, root) ? outer : undefined;
}

function repositoryAround(path: string | undefined): RepositoryPaths | undefined {
  return path && isAbsolute(path) && exists(path) ? findCheckout(path) : undefined;
}

function managingRepository(root: string): RepositoryPaths | undefined {
  const checkout = managingCheckout(root);
  const found = checkout ? locateAt(checkout) : undefined;
  return found?.kind === "checkout" ? found.checkout : undefined;
}
