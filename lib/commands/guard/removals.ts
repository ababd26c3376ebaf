/** Which worktrees and repositories a shell command would remove, and which branches with them. */

import type { Checkout } from "../../git/checkout.ts";
import { lstat } from "../../base/files/read.ts";
import { isWithin } from "../../base/files/paths.ts";
import { findCheckout } from "../../model/worktree/find_checkout.ts";
import { listCalls, type ShellContext } from "./calls.ts";
import { readDeletion } from "./deletions.ts";
import type { RepositoryRemoval } from "./repositories.ts";
import { isDisposable, searchCheckouts } from "./search.ts";
import { deleted, foldersDeleted, namedToGit, registeredAround } from "./targets.ts";
import { mayBeWorktree } from "./unresolved_paths.ts";
import { type Call, from, HOLE, pathOf, splitArguments, type Value } from "./values.ts";

/** The removal of one worktree's folder. */
export interface Removal {
  path: string;
  /** Whether its branch may go with it. */
  deletesBranch: boolean;
  /** The local branches that go by name. Undefined if any might. */
  deletedBranches: string[] | undefined;
}

/** What a command removes. `unclear` are the arguments that only a run could resolve. */
export interface Removals {
  removals: Removal[];
  repositories: RepositoryRemoval[];
  /** Those below a removed folder. Their commits stay in the repository around them. */
  submodules: Checkout[];
  unclear: string[];
  /** Folders too large to search to the end. */
  unsearched: string[];
  deletesRemoteBranch: boolean;
}

/** Every call in a command line, with `$(git rev-parse --show-toplevel)` resolved on disk. */
export function readCalls(source: string, shell: ShellContext): Call[] {
  return listCalls(source, { ...shell, topOf: (folder) => findCheckout(folder)?.root });
}

/** Finds `git worktree remove` and `rm -r` of a checkout. `cleaned` are what `git clean` removes. */
export function findRemovals(
  calls: readonly Call[],
  shell: ShellContext,
  cleaned: readonly string[] = [],
): Removals {
  const deletesRemoteBranch = gitCalls(calls, "push").some(pushDeletes);
  // Without force, git still deletes a branch whose upstream has its commits.
  const deletions = gitCalls(calls, "branch").filter(({ flags }) =>
    /(^| )-\w*D/.test(flags) ||
    /(^| )-(\w*|-)d/.test(flags) && (deletesRemoteBranch || /(^| )-(\w*|-)f/.test(flags))
  );
  const names = deletions.flatMap(({ operands }) => operands.map(({ shape }) => shape));
  const branches = {
    deletesBranch: deletions.length > 0,
    deletedBranches: names.some((name) => name.includes(HOLE)) ? undefined : names,
  };
  const worktrees: string[] = [];
  const folders = [...cleaned];
  const unclear: string[] = [];
  for (const call of calls) {
    const { program, args, cwd } = call;
    const byGit = program === "git" && args[0]?.text === "worktree" && args[1]?.text === "remove";
    const deletion = readDeletion(call);
    const byHand = deletion?.isRecursive ? deletion.operands : [];
    for (const operand of byGit ? splitArguments(args.slice(2)).operands : byHand) {
      const path = pathOf(from(cwd, operand));
      if (path) {
        worktrees.push(...(byGit ? namedToGit : deleted)(path, operand.text, pathOf(cwd)));
        if (!byGit) folders.push(...foldersDeleted(path, operand.text, pathOf(cwd)));
      } else if (byGit || mayBeWorktree(operand, cwd, shell.cwd)) unclear.push(operand.text);
    }
  }
  const { linked, repositories, submodules, unsearched } = findCheckoutsIn(folders, shell);
  // A worktree's index and HEAD are in its repository, wherever its folder is.
  const stranded = repositories.flatMap(({ checkout }) => registeredAround(checkout.root));
  const removals = [...new Set([...worktrees, ...linked, ...stranded])]
    .map((path) => ({ path, ...branches }));
  return { removals, repositories, submodules, unclear, unsearched, deletesRemoteBranch };
}

/** The checkouts that go with some folders. A throwaway repository does not count. */
function findCheckoutsIn(
  folders: readonly string[],
  { cwd, home }: ShellContext,
): Pick<Removals, "repositories" | "submodules" | "unsearched"> & { linked: string[] } {
  const primary = cwd && findCheckout(cwd)?.primary;
  const own = primary ? findCheckout(primary) : undefined;
  const isThrowaway = (root: string): boolean =>
    root !== primary && isDisposable(root, home) && registeredAround(root).length === 0;
  const repositories = new Map<string, RepositoryRemoval>();
  const submodules = new Map<string, Checkout>();
  const linked: string[] = [];
  const unsearched: string[] = [];
  // Outer folders come last and so prevail: one takes the files too, where `.git` alone would not.
  for (const folder of [...new Set(folders)].sort((a, b) => b.length - a.length)) {
    if (!lstat(folder)?.isDirectory) continue;
    const { checkouts, isComplete } = searchCheckouts(folder, home);
    if (!isComplete) unsearched.push(folder);
    for (const checkout of [...checkouts, ...own ? [own] : []]) {
      const { root, commonDir } = checkout;
      if (checkout.linked) {
        if (isWithin(folder, root)) linked.push(root);
      } else if (isWithin(folder, commonDir)) {
        if (!isThrowaway(root)) repositories.set(root, { checkout, folder });
      } else if (root !== folder && isWithin(folder, root)) submodules.set(root, checkout);
    }
  }
  return {
    linked,
    repositories: [...repositories.values()],
    submodules: [...submodules.values()],
    unsearched,
  };
}

function gitCalls(calls: readonly Call[], verb: string): { flags: string; operands: Value[] }[] {
  return calls.filter(({ program, args }) => program === "git" && args[0]?.text === verb)
    .map(({ args }) => splitArguments(args.slice(1)));
}

function pushDeletes({ flags, operands }: { flags: string; operands: Value[] }): boolean {
  return /(^| )(-[a-z]*d|--(de|pru|mi))/.test(flags) ||
    operands.some(({ text }) => /^\+?:./.test(text));
}
