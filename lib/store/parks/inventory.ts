/** Finding all that goes when a worktree is removed, and what of it has to be saved. Read-only. */

import { join, resolve } from "node:path";
import { type Checkout, locateAt } from "../../git/checkout.ts";
import { type IndexEntry, readIndex } from "../../git/index.ts";
import { listDifferences } from "../../model/worktree/differences.ts";
import { splitByBudget } from "../../model/worktree/ignored/output_budget.ts";
import { readRebuildable, type RebuildableList } from "../../model/worktree/ignored/user_list.ts";
import { StewardError } from "../../base/errors.ts";
import { exists, lstat, readText } from "../../base/files/read.ts";
import { sha256 } from "../../base/files/hash.ts";
import { isWithin, pathKey, realPath } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { probe, probeSync } from "../../base/probe.ts";
import { shellCommand } from "../../base/text/escape.ts";
import {
  childPath,
  type FileEntry,
  findEnclosing,
  listEntries,
  type Manifest,
  parentPath,
  totalSize,
} from "../files/manifest.ts";

/** What git says of one checkout in the folder. */
interface Look {
  /** From the folder, with `/`. */
  path: string;
  checkout: Checkout;
  head: string | undefined;
  branch: string | undefined;
  index: IndexEntry[];
  /** The same for as long as the index stages the same, however often git rewrites the file. */
  indexDigest: string;
  /** Paths from the folder. */
  rebuildable: string[];
  built: string[];
  precious: string[];
}

/** A linked worktree, whose git folder lies elsewhere and goes with it. */
export interface InventoriedWorktree extends Look {
  gitFolder: Manifest;
}

/** A worktree as it is now. No file has been read yet. */
export interface Inventory {
  root: string;
  files: Manifest;
  /** The worktree itself, then any linked worktree within it. */
  worktrees: InventoriedWorktree[];
  /** Those, and the submodules and repositories within it. */
  checkouts: Look[];
  /** The size of everything that would go, rebuildable or not. */
  bytes: number;
}

/** Surveys a linked worktree. Throws, naming the cause, if it cannot be saved whole. */
export async function takeInventory(places: Places, checkout: Checkout): Promise<Inventory> {
  const { root } = checkout;
  const rules = await readRebuildable(places);
  const own = await surveyWorktree("", checkout, rules);
  const found = listEntries(root);
  const worktrees = [own];
  const checkouts: Look[] = [own];
  const repositories = found.filter(({ path }) => path.endsWith("/.git"))
    .map(({ path }) => parentPath(path));
  for (const path of repositories) {
    const location = probeSync(() => locateAt(join(root, path)));
    if (!location.ok || location.value.kind !== "checkout") continue;
    const inner = location.value.checkout;
    const goesAnyway = [root, ...worktrees.map(({ checkout }) => checkout.gitDir)]
      .some((folder) => isWithin(folder, inner.gitDir));
    if (inner.linked && ownsGitFolder(inner) && !goesAnyway) {
      const worktree = await surveyWorktree(path, inner, rules);
      worktrees.push(worktree);
      checkouts.push(worktree);
    } else {
      // One that git cannot read is saved like any other folder, with nothing left out.
      const seen = await probe(() => look(path, inner, rules));
      if (seen.ok) checkouts.push(seen.value);
    }
  }
  const files = leaveOutRebuildable(found, checkouts, repositories);
  refuseObstacles(root, files);
  refuseOutsideWorktrees(root, files, root);
  for (const { checkout, gitFolder } of worktrees) {
    refuseObstacles(checkout.gitDir, gitFolder);
    refuseOutsideWorktrees(checkout.gitDir, gitFolder, root);
  }
  const bytes = totalSize([...found, ...worktrees.flatMap(({ gitFolder }) => gitFolder.entries)]);
  return { root, files, worktrees, checkouts, bytes };
}

/** A worktree that was copied or moved by hand points at a git folder that does not point back. */
function ownsGitFolder({ root, gitDir }: Checkout): boolean {
  return lstat(join(root, ".git"))?.isFile === true &&
    pathKey(pointerIn(gitDir)) === pathKey(join(root, ".git"));
}

function pointerIn(gitDir: string): string {
  return realPath(resolve(gitDir, readText(join(gitDir, "gitdir"))?.trim() ?? ""));
}

async function surveyWorktree(
  path: string,
  checkout: Checkout,
  rules: RebuildableList | undefined,
): Promise<InventoriedWorktree> {
  const { root, gitDir } = checkout;
  if (!ownsGitFolder(checkout)) {
    throw new StewardError("git has this worktree on record at another path", {
      fix: `If it was moved, run: ${shellCommand("git", "-C", root, "worktree", "repair")}`,
    });
  }
  // Listed before git is asked, so that whatever git does meanwhile shows later as a change.
  const rebuildable = ["fsmonitor--daemon", "fsmonitor--daemon.ipc"];
  const entries = listEntries(gitDir, new Set(rebuildable));
  const lock = entries.find(({ path }) => /^(index|HEAD|reftable\/tables\.list)\.lock$/.test(path));
  if (lock) {
    throw new StewardError("git is at work in it", {
      fix: `Let git finish. If none is running, delete "${join(gitDir, lock.path)}".`,
    });
  }
  return { ...await look(path, checkout, rules), gitFolder: { entries, rebuildable } };
}

async function look(
  path: string,
  checkout: Checkout,
  rules: RebuildableList | undefined,
): Promise<Look> {
  const { root } = checkout;
  const [status, index] = await Promise.all([listDifferences(root), readIndex(root)]);
  const listed = [...status.ignored({ list: rules, listsBuilt: true }), ...status.untracked];
  const { rebuildable = [], built = [], precious = [] } = Object.groupBy(
    listed,
    ({ kind }) => kind === "rebuildable" || kind === "built" ? kind : "precious",
  );
  const fromFolder = (inner: { path: string }): string =>
    childPath(path, inner.path.replace(/\/$/, ""));
  return {
    path,
    checkout,
    head: status.head,
    branch: status.branch,
    index,
    indexDigest: await sha256(JSON.stringify(index)),
    rebuildable: rebuildable.map(fromFolder),
    built: built.map(fromFolder),
    precious: [...index, ...precious].map(fromFolder),
  };
}

/**
 * Leaves out what can be rebuilt, except whatever within it is tracked or is somebody's own, and as
 * much build output as the budget allows.
 */
function leaveOutRebuildable(
  found: readonly FileEntry[],
  checkouts: readonly Look[],
  wanted: readonly string[],
): Manifest {
  const rebuildable = new Set(checkouts.flatMap(({ rebuildable }) => rebuildable));
  const precious = new Set([...wanted, ...checkouts.flatMap(({ precious }) => precious)]);
  const built = new Set(checkouts.flatMap(({ built }) => built));
  const { kept, overBudget } = splitByBudget(
    found.filter(({ path }) => built.has(path) && !precious.has(path)),
  );
  for (const entry of kept) {
    entry.built = true;
    precious.add(entry.path);
  }
  const needed = new Set([""]);
  for (let path of precious) for (; !needed.has(path); path = parentPath(path)) needed.add(path);

  const tree: Manifest = { entries: [], rebuildable: [] };
  /** For each folder that stays, whether it is rebuildable but for something needed in it. */
  const staying = new Map([["", false]]);
  for (const entry of found) {
    const { path } = entry;
    const inRebuildable = staying.get(parentPath(path));
    if (inRebuildable === undefined) continue;
    const canGo = !precious.has(path) && (inRebuildable || rebuildable.has(path));
    if (canGo && !needed.has(path)) tree.rebuildable.push(path);
    else {
      tree.entries.push(entry);
      if (entry.kind === "folder") staying.set(path, canGo);
    }
  }
  const leftOut = new Set(tree.rebuildable);
  const holders = overBudget.flatMap(({ path }) => findEnclosing(leftOut, path) ?? []);
  return { ...tree, overBudget: [...new Set(holders)] };
}

/** Throws, naming it, if anything in the folder cannot be saved. */
function refuseObstacles(folder: string, { entries }: Manifest): void {
  const obstacle = entries.find(({ kind }) => kind === "obstacle");
  if (!obstacle) return;
  throw new StewardError(`"${join(folder, obstacle.path)}" ${obstacle.reason}`, {
    fix: "Mend it, or move it out of the worktree.",
  });
}

function refuseOutsideWorktrees(folder: string, { entries }: Manifest, root: string): void {
  for (const { path, kind } of entries) {
    if (kind !== "file" || !/(^|\/)gitdir$/.test(path)) continue;
    const gitDir = join(folder, parentPath(path));
    const marker = exists(join(gitDir, "commondir")) ? pointerIn(gitDir) : root;
    if (!isWithin(root, marker) && exists(marker)) {
      throw new StewardError(`a repository in it has a worktree outside it, at "${marker}"`, {
        fix: "Park or remove that worktree first.",
      });
    }
  }
}
