/** The files that exist only in one checkout. */

import { join, posix } from "node:path";
import { isGitDirectory } from "../git/checkout.ts";
import type { GitConfig } from "../git/config.ts";
import { findFilteredFiles, readWorkingTree } from "../git/working_tree.ts";
import { listFolder, lstat } from "../system/files.ts";
import { sha256OfFile } from "../system/hash.ts";
import { isWithin, realPath } from "../system/paths.ts";
import { probe } from "../system/probe.ts";
import { findCheckout } from "./find_checkout.ts";
import { findRule, sortIgnored } from "./ignored.ts";
import type { Rebuildable } from "./rebuildable.ts";

/** A checkout's files, sorted by what removing it would mean. Paths are from its root. */
export interface LocalFiles {
  /** Modified, staged or untracked. */
  dirty: string[];
  /** Ignored, and neither rebuildable nor a copy. */
  localOnly: string[];
  /** Ignored or filtered, and the same as in the primary checkout. */
  copies: string[];
  rebuildable: string[];
  /** Submodules, worktrees and repositories, which have to be looked at in their turn. */
  repositories: string[];
}

/** Where a checkout's ignored files may have a copy. */
export interface PrimaryCopy {
  root: string;
  /** The folder that would be removed. A copy that leads back into it is none. */
  doomed: string;
}

/** Enough to block a row. The files beyond this many are not counted. */
const MAX_LOCAL_ONLY = 10_000;

/** Sorts a checkout's files. Also gives the commit that it was on when they were read. */
export async function readLocalFiles(
  root: string,
  config: GitConfig,
  list: readonly Rebuildable[],
  twin: PrimaryCopy | undefined,
): Promise<{ head: string | undefined; contents: LocalFiles }> {
  const tree = await readWorkingTree(root, config);
  const contents: LocalFiles = {
    dirty: tree.changed.map(({ path }) => path),
    localOnly: [],
    copies: [],
    rebuildable: [],
    repositories: tree.repositories,
  };
  for (const path of tree.untracked) {
    if (path.endsWith("/")) contents.repositories.push(path.slice(0, -1));
    // A rule such as `node_modules/` does not match a link to a shared one.
    else if (isLinkToRebuildable(root, path, list)) contents.rebuildable.push(path);
    else contents.dirty.push(path);
  }
  for (const path of await findFilteredFiles(root, config)) {
    (twin && await hasCopy(root, path, twin) ? contents.copies : contents.dirty).push(path);
  }
  for (const { kind, path } of sortIgnored(root, tree.ignored, list)) {
    if (kind === "repository") contents.repositories.push(path);
    // A link holds no content of its own.
    else if (kind !== "file") contents.rebuildable.push(path);
    else if (twin && await hasCopy(root, path, twin)) contents.copies.push(path);
    else if (contents.localOnly.push(path) >= MAX_LOCAL_ONLY) break;
  }
  contents.dirty = [...new Set(contents.dirty)];
  contents.repositories = [...new Set(contents.repositories)];
  return { head: tree.head, contents };
}

function isLinkToRebuildable(root: string, path: string, list: readonly Rebuildable[]): boolean {
  return /^(node_modules|\.venv)$/.test(posix.basename(path)) &&
    findRule(root, path, "folder", list) !== undefined &&
    lstat(join(root, path))?.isSymlink === true;
}

async function hasCopy(root: string, path: string, twin: PrimaryCopy): Promise<boolean> {
  const same = await probe(async () => {
    const [own, other] = [join(root, path), realPath(join(twin.root, path))];
    const info = lstat(other);
    return info?.isFile === true && info.size === lstat(own)?.size &&
      // The primary checkout's file may be a link, and lead into a worktree.
      !isWithin(twin.doomed, other) && !findCheckout(other)?.linked &&
      await sha256OfFile(own) === await sha256OfFile(other);
  });
  return same.ok && same.value;
}

/** The git directories of a checkout's submodules, which stay when a submodule is taken out. */
export function listModuleDirectories(gitDir: string): string[] {
  const search = (folder: string): string[] =>
    listFolder(folder).filter(({ isDirectory }) => isDirectory).flatMap(({ name }) => {
      const path = join(folder, name);
      return isGitDirectory(path) ? [path] : search(path);
    });
  return search(join(gitDir, "modules"));
}
