/** Which worktrees and repositories a shell command would remove, and which branches with them. */

import { findCheckout } from "../worktree/find_checkout.ts";
import { listCalls, type ShellContext } from "./calls.ts";
import type { RepositoryRemoval } from "./repositories.ts";
import {
  deleted,
  foldersDeleted,
  namedToGit,
  registeredAround,
  repositoriesIn,
} from "./targets.ts";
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
  unclear: string[];
  deletesRemoteBranch: boolean;
}

/** Reads a command line for `git worktree remove` and for `rm -r` of a checkout. */
export function findRemovals(source: string, shell: ShellContext): Removals {
  const calls = listCalls(source, { ...shell, topOf: (folder) => findCheckout(folder)?.root });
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
  const found: Removals = { removals: [], repositories: [], unclear: [], deletesRemoteBranch };
  for (const { program, args, cwd } of calls) {
    const byGit = program === "git" && args[0]?.text === "worktree" && args[1]?.text === "remove";
    const { flags, operands } = splitArguments(byGit ? args.slice(2) : args);
    const byHand = /^(rm|remove-item)$/.test(program) && /(^| )(-[a-z]*r|--r)/i.test(flags);
    if (!byGit && !byHand) continue;
    for (const operand of operands) {
      const path = pathOf(from(cwd, operand));
      if (path) {
        const paths = (byGit ? namedToGit : deleted)(path, operand.text, pathOf(cwd));
        const folders = byGit ? [] : foldersDeleted(path, operand.text, pathOf(cwd));
        const repositories = folders.flatMap((folder) =>
          repositoriesIn(folder, shell.cwd, shell.home).map((checkout) => ({ checkout, folder }))
        );
        // A worktree's index and HEAD are in its repository, wherever its folder is.
        const stranded = repositories.flatMap(({ checkout }) => registeredAround(checkout.root));
        const worktrees = [...new Set([...paths, ...stranded])];
        found.removals.push(...worktrees.map((path) => ({ path, ...branches })));
        found.repositories.push(...repositories);
      } else if (byGit || mayBeWorktree(operand, cwd, shell.cwd)) found.unclear.push(operand.text);
    }
  }
  return found;
}

function gitCalls(calls: readonly Call[], verb: string): { flags: string; operands: Value[] }[] {
  return calls.filter(({ program, args }) => program === "git" && args[0]?.text === verb)
    .map(({ args }) => splitArguments(args.slice(1)));
}

function pushDeletes({ flags, operands }: { flags: string; operands: Value[] }): boolean {
  return /(^| )(-[a-z]*d|--(de|pru|mi))/.test(flags) ||
    operands.some(({ text }) => /^\+?:./.test(text));
}
