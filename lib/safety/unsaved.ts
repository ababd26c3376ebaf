/** What exists only in one checkout, by the sweep's rules, but without asking any remote. */

import type { Places } from "../base/places.ts";
import { probe } from "../base/probe.ts";
import type { Checkout } from "../git/checkout.ts";
import { readConfig } from "../git/config.ts";
import { type Commit, listCommits } from "../git/history/commits.ts";
import { readRefs, type Refs } from "../git/refs.ts";
import { readChanges } from "../model/worktree/changes.ts";
import { readRebuildable } from "../model/worktree/ignored/user_list.ts";
import { readLocalFiles } from "../model/worktree/local_files.ts";

/** Paths are from the checkout's root. */
export interface Unsaved {
  /** Undefined on an unborn branch. */
  head: string | undefined;
  /** Undefined on a detached HEAD. */
  branch: string | undefined;
  /** Modified, staged or untracked. */
  uncommitted: string[];
  /** Ignored, and found nowhere else. A primary checkout is where such files belong, and has none. */
  ignored: string[];
  /** Commits whose work no remote had when last fetched. With no remote, nothing is to be pushed. */
  unpushed: Commit[];
}

type Folders = Pick<Checkout, "root" | "primary" | "linked">;
type Files = Omit<Unsaved, "unpushed">;

/** Read-only. Needs to run git. */
export async function readUnsaved(places: Places, checkout: Folders): Promise<Unsaved> {
  const [{ head, ...files }, fetched] = await Promise.all([
    checkout.linked ? readWorktreeFiles(places, checkout) : readPrimaryFiles(checkout),
    readRefs(checkout.root, ["refs/remotes"]),
  ]);
  return { ...files, head, unpushed: head ? await listUnpushed(checkout.root, head, fetched) : [] };
}

async function readPrimaryFiles(checkout: Folders): Promise<Files> {
  const { head, branch, files } = await readChanges(checkout);
  return { head, branch, uncommitted: files.map(({ path }) => path), ignored: [] };
}

async function readWorktreeFiles(places: Places, { root, primary }: Folders): Promise<Files> {
  const [config, list] = await Promise.all([readConfig(root), readRebuildable(places)]);
  const { head, branch, contents } = await readLocalFiles(root, config, list, {
    root: primary,
    removedFolder: root,
  });
  return { head, branch, uncommitted: contents.dirty, ignored: contents.localOnly };
}

async function listUnpushed(root: string, head: string, fetched: Refs): Promise<Commit[]> {
  const pushed = [...new Set([...fetched.values()].map(({ id }) => id))];
  if (pushed.length === 0 || pushed.includes(head)) return [];
  const commits = await listCommits(root, [head], pushed);
  if (commits.length === 0) return [];
  // Loaded on demand, so that the status line starts sooner.
  const { findRewrites } = await import("./commits/rewritten.ts");
  const graph = new Map(commits.map((commit) => [commit.id, commit]));
  const rewrites = await probe(() => findRewrites(root, graph, [commits], pushed));
  return commits.filter((commit) => !rewrites.ok || !rewrites.value.has(commit));
}
