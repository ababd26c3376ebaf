/** Whether an argument of `rm -r` that only a run can resolve may be a worktree. */

import { basename, dirname, matchesGlob, posix } from "node:path";
import { isWithin, realPath } from "../../base/files/paths.ts";
import { mayActOn, splitFind } from "./find.ts";
import { deleted, registeredAround } from "./targets.ts";
import { type Call, from, HOLE, literal, pathOf, splitArguments, type Value } from "./values.ts";

/** Programs whose arguments say nothing of the paths that a command goes on to remove. */
const NO_LISTERS = /^(cd|pushd|set-location|rm|remove-item|mktemp|xargs|read)$/;

/**
 * Judges by how the path reads, where it lies, and what supplies its unknown end. `start` is the
 * folder that the command starts in.
 */
export function mayBeWorktree(operand: Value, cwd: Value, start: string | undefined): boolean {
  const target = from(cwd, operand);
  const shape = tidy(target.shape);
  const name = posix.basename(shape);
  const sources = traceSources(operand.shape.includes(HOLE) ? operand : target);
  if (sources.length > 0 && sources.every(({ program }) => program === "mktemp")) return false;
  if (!name.includes(HOLE)) {
    return readsLikeWorktrees(target) ||
      registeredAround(start).some((root) => matchesGlob(basename(root), name));
  }
  // With `*` or `..`, the unknown end is that of the folder.
  const end = posix.basename(tidy(operand.shape)).includes(HOLE) ? operand : target;
  const isNamedSo = /\$\{?\w*worktree\w*[^\\/]*[\\/*.]*$/i.test(end.text);
  return isNamedSo || liesAmongWorktrees(shape, start) || traceSources(end).some(listsWorktrees);
}

/** With forward slashes, and no `.`, `..` or closing `/*`. */
function tidy(path: string): string {
  return posix.normalize(path.replaceAll("\\", "/")).replace(/(\/\*?)+$/, "");
}

function readsLikeWorktrees({ shape, text }: Value): boolean {
  return /(\/\.claude|worktrees(\/[^/]+)?)$/i.test(tidy(shape)) ||
    /\$\{?\w*worktrees\w*\}?(\/[^/]+)?$/i.test(tidy(text));
}

/** Whether a path with an unknown name may be a worktree in its folder, or `.claude/worktrees`. */
function liesAmongWorktrees(shape: string, start: string | undefined): boolean {
  const folder = posix.dirname(shape);
  if (folder.includes(HOLE)) return /(\/\.claude|worktrees)$/i.test(folder);
  const real = realPath(folder);
  const pattern = posix.basename(shape).replaceAll(HOLE, "*");
  return deleted(real, "", start).some((root) =>
    (basename(real) === ".claude" ? [root, dirname(root)] : [root])
      .some((path) => dirname(path) === real && matchesGlob(basename(path), pattern))
  );
}

/** The calls that supply a value, and those that supply their arguments. */
function traceSources({ sources }: Value): Call[] {
  const calls = new Set(sources.flat());
  for (const { args } of calls) {
    for (const source of args.flatMap(({ sources }) => sources.flat())) calls.add(source);
  }
  return [...calls];
}

/** Whether a call may print the name of a worktree, or of a folder that holds some. */
function listsWorktrees({ program, args, cwd }: Call): boolean {
  if (NO_LISTERS.test(program)) return false;
  if (program === "git") return args[0]?.text === "worktree" && args[1]?.text === "list";
  const find = program === "find" ? splitFind(args) : undefined;
  const operands = find?.starts ?? splitArguments(args).operands;
  const listsHere = operands.length === 0 && /^(ls|get-childitem)$/.test(program);
  return (listsHere ? [literal(".")] : operands).some((operand) => {
    const target = from(cwd, operand);
    const path = pathOf(target);
    if (path === undefined) return readsLikeWorktrees(target);
    // No path is this long, and the system would refuse the question.
    if (operand.text.split("/").some((name) => name.length > 255)) return false;
    const here = pathOf(cwd);
    // Listing the worktree that it runs in, a command finds what is inside.
    return deleted(path, operand.text, here)
      .filter((root) => !(/^\.\/?$/.test(operand.text) && isWithin(root, realPath(path))))
      .some((root) =>
        !find ||
        mayActOn(find.expression, { path: realPath(path), printed: operand.text }, root, true)
      );
  });
}
