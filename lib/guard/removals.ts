/** Which worktrees a shell command would remove. */

import { globSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { findCheckout, isManagedWorktreePath, locateAt } from "../git/checkout.ts";
import { listLinkedWorktrees } from "../git/worktrees.ts";
import { listNames, lstat } from "../system/files.ts";
import { isWithin, pathKey, realPath } from "../system/paths.ts";
import { type Call, listCalls, pathFrom, type Shell, type Value } from "./calls.ts";

/** The removal of one worktree's folder. */
export interface Removal {
  path: string;
  /** Whether its branch may go with it. */
  deletesBranch: boolean;
}

/** What a command removes. `unclear` are the arguments that only a run could resolve. */
export interface Removals {
  removals: Removal[];
  unclear: string[];
}

/** Git's own options that take the next word. */
const GIT_VALUE_OPTIONS = /^(-C|-c|--git-dir|--work-tree|--namespace|--config-env)$/;

/** An argument of `rm` that cannot be resolved is doubted only if it reads like a worktree. */
const LIKE_A_WORKTREE = /worktree[^\\/]*([\\/]+[^\\/]+)?[\\/]*$|\$\(.*worktree.*\)$/is;

/** Reads a command line for `git worktree remove` and for `rm -r` of a worktree. */
export function findRemovals(source: string, shell: Shell): Removals {
  const calls = listCalls(source, shell).map((call) => call.program === "git" ? enter(call) : call);
  const deletesBranch = calls.some(forcesBranchAway);
  const found: Removals = { removals: [], unclear: [] };
  for (const { program, args, cwd } of calls) {
    const byGit = program === "git" && args[0]?.text === "worktree" && args[1]?.text === "remove";
    const { flags, operands } = splitArguments(byGit ? args.slice(2) : args);
    const byHand = /^(rm|remove-item)$/.test(program) && /(^| )(-[a-z]*r|--r)/i.test(flags);
    if (!byGit && !byHand) continue;
    for (const operand of operands) {
      const path = pathFrom(cwd, operand);
      if (path) {
        const paths = byGit
          ? namedToGit(path, operand.text, cwd)
          : deleted(path, operand.text, cwd);
        found.removals.push(...paths.map((path) => ({ path, deletesBranch })));
      } else if (byGit || LIKE_A_WORKTREE.test(operand.text)) found.unclear.push(operand.text);
    }
  }
  return found;
}

/** A git call less git's own options, in the folder that they name. */
function enter(call: Call): Call {
  const args = [...call.args];
  let { cwd } = call;
  while (args[0]?.text.startsWith("-")) {
    const option = args.shift()?.text ?? "";
    const value = GIT_VALUE_OPTIONS.test(option) ? args.shift() : undefined;
    if (option === "-C" && value) cwd = pathFrom(cwd, value);
    else if (option.startsWith("--git-dir")) cwd = undefined;
  }
  return { ...call, args, cwd };
}

function forcesBranchAway({ program, args }: Call): boolean {
  if (program !== "git" || args[0]?.text !== "branch") return false;
  const { flags } = splitArguments(args);
  return /(^| )-\w*D/.test(flags) || /(^| )-(\w*|-)d/.test(flags) && /(^| )-(\w*|-)f/.test(flags);
}

function splitArguments(args: readonly Value[]): { flags: string; operands: Value[] } {
  const end = args.findIndex(({ text }) => text === "--");
  const isFlag = ({ text }: Value, index: number): boolean =>
    text.startsWith("-") && (end < 0 || index <= end);
  return {
    flags: args.filter(isFlag).map(({ text }) => text).join(" "),
    operands: args.filter((value, index) => value.text !== "" && !isFlag(value, index)),
  };
}

/** The path as written, and whatever it matches as a pattern. */
function matches(path: string, text: string, cwd: string | undefined): string[] {
  if (!/[*?[{]/.test(text)) return [path];
  return [path, ...globSync(text, { cwd }).map((match) => resolve(cwd ?? "", match))];
}

function registeredAround(path: string | undefined): string[] {
  const checkout = path && findCheckout(path);
  return checkout ? listLinkedWorktrees(checkout.commonDir).map(({ root }) => root) : [];
}

function isWorktree(path: string): boolean {
  if (!lstat(path)?.isDirectory) return false;
  const found = locateAt(path);
  if (found.kind === "checkout") return found.checkout.linked;
  return found.kind === "leftover" || isManagedWorktreePath(path);
}

/** Git takes the end of a worktree's path, if only one ends so, and otherwise the path. */
function namedToGit(path: string, text: string, cwd: string | undefined): string[] {
  const registered = registeredAround(cwd);
  const ending = pathKey(sep + text.replaceAll("/", sep));
  const ended = registered.filter((root) => pathKey(root).endsWith(ending));
  if (ended.length === 1) return ended;
  return matches(path, text, cwd).map(realPath)
    .filter((each) => registered.includes(each) || isWorktree(each));
}

/** The worktrees at or below what `rm -r` is given. It does not follow a link. */
function deleted(path: string, text: string, cwd: string | undefined): string[] {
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
