/** The files that exist only in one checkout. */

import { isGitDirectory } from "../../git/checkout.ts";
import type { GitConfig } from "../../git/config.ts";
import { readIndex } from "../../git/index.ts";
import { listFolder, lstat, seemsToExist } from "../../base/files/read.ts";
import { sha256OfFile } from "../../base/files/hash.ts";
import { isWithin, realPath } from "../../base/files/paths.ts";
import { basename, join } from "../../base/files/quick_path.ts";
import { probe } from "../../base/probe.ts";
import { isLocalSettings } from "./conventions.ts";
import { type Differences, listDifferences } from "./differences.ts";
import { findCheckout } from "./find_checkout.ts";
import type { RebuildableList } from "./ignored/user_list.ts";

/** A checkout's files, sorted by what removing it would mean. Paths are from its root. */
export interface LocalFiles {
  /** Modified, staged or untracked. */
  dirty: string[];
  /** Ignored, and neither rebuildable, litter nor a copy. */
  localOnly: string[];
  /** Not committed as they are, and the same as in the primary checkout. */
  copies: string[];
  /** Logs, reports and editors' state: no reason to keep a worktree, though a park saves them. */
  litter: string[];
  rebuildable: string[];
  /** Submodules, worktrees and repositories, which must each be inspected too. */
  repositories: string[];
}

/** Where a checkout's ignored files may have a copy. */
export interface PrimaryCopy {
  root: string;
  /** The folder that would be removed. A link into it does not count as a copy. */
  removedFolder: string;
}

/** Counting stops here, since one such file already keeps the worktree. */
const MAX_LOCAL_ONLY = 10_000;

/** Sorts a checkout's files. Also gives the commit and branch that it was on when they were read. */
export async function readLocalFiles(
  root: string,
  config: GitConfig,
  list: RebuildableList | undefined,
  primaryCopy: PrimaryCopy | undefined,
): Promise<Pick<Differences, "head" | "branch"> & { contents: LocalFiles }> {
  const differences = await listDifferences(root, { config, hidden: "compare" });
  const contents: LocalFiles = {
    dirty: differences.changed.map(({ path }) => path),
    localOnly: [],
    copies: [],
    litter: [],
    rebuildable: [],
    repositories: differences.unlistedRepositories,
  };
  const isCopied = async (path: string): Promise<boolean> =>
    primaryCopy !== undefined && await hasCopy(root, path, primaryCopy);
  for (const { kind, path } of differences.untracked) {
    if (kind === "repository") contents.repositories.push(path);
    else if (kind === "placeholder") contents.litter.push(path);
    else if (kind === "link-to-packages") contents.rebuildable.push(path);
    // The client copies this file into a new worktree, whether or not git ignores it.
    else if (isLocalSettings(path) && await isCopied(path)) contents.copies.push(path);
    else contents.dirty.push(path);
  }
  for (const path of differences.hidden) {
    (await isCopied(path) ? contents.copies : contents.dirty).push(path);
  }
  const foundInOutput: string[] = [];
  for (const entry of differences.ignored({ list })) {
    const { kind, path } = entry;
    if (kind === "repository") contents.repositories.push(path);
    else if (kind === "litter" || kind === "placeholder") contents.litter.push(path);
    // A link holds no content of its own.
    else if (kind !== "file") contents.rebuildable.push(path);
    else if (await isCopied(path)) contents.copies.push(path);
    else if (entry.inOutput) foundInOutput.push(path);
    else if (contents.localOnly.push(path) >= MAX_LOCAL_ONLY) break;
  }
  for await (const [path, isCopy] of findBuildCopies(root, foundInOutput, contents.copies)) {
    if (isCopy) contents.rebuildable.push(path);
    else if (contents.localOnly.push(path) >= MAX_LOCAL_ONLY) break;
  }
  contents.dirty = [...new Set(contents.dirty)];
  contents.repositories = [...new Set(contents.repositories)];
  return { head: differences.head, branch: differences.branch, contents };
}

/**
 * Tells of each path whether a build copied it, as builds do with a test's key or a seed database:
 * whether a tracked file, or one of `kept`, has its name and its bytes.
 */
async function* findBuildCopies(
  root: string,
  paths: readonly string[],
  kept: readonly string[],
): AsyncGenerator<[path: string, isCopy: boolean]> {
  if (paths.length === 0) return;
  const tracked = (await readIndex(root, { sparse: true })).map(({ path }) => path);
  const sources = Map.groupBy([...tracked, ...kept], (path) => basename(path));
  for (const path of paths) {
    let isCopy = false;
    for (const source of sources.get(basename(path)) ?? []) {
      const same = await probe(() => haveSameBytes(join(root, path), join(root, source)));
      if ((isCopy = same.ok && same.value)) break;
    }
    yield [path, isCopy];
  }
}

async function hasCopy(root: string, path: string, primaryCopy: PrimaryCopy): Promise<boolean> {
  const same = await probe(async () => {
    if (!seemsToExist(join(primaryCopy.root, path))) return false;
    const other = realPath(join(primaryCopy.root, path));
    // The primary checkout's file may be a link, and lead into a worktree.
    return !isWithin(primaryCopy.removedFolder, other) && !findCheckout(other)?.linked &&
      await haveSameBytes(join(root, path), other);
  });
  return same.ok && same.value;
}

async function haveSameBytes(own: string, other: string): Promise<boolean> {
  const info = lstat(other);
  return info?.isFile === true && info.size === lstat(own)?.size &&
    await sha256OfFile(own) === await sha256OfFile(other);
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
