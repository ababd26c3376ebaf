/** The checkouts that a tool call may touch. A guess too many costs one look, so nothing is parsed. */

import type { HookToolCall } from "../../claude/hook.ts";
import type { Checkout } from "../../git/checkout.ts";
import { listLinkedWorktrees } from "../../git/worktrees.ts";
import { lstat } from "../../system/files.ts";
import { isWithin, realPath } from "../../system/paths.ts";
import { probeSync } from "../../system/probe.ts";
import { basename, resolve } from "../../system/quick_path.ts";
import { findCheckout } from "../../worktree/find_checkout.ts";

const MOST_WORDS = 200;
const MOST_CHECKOUTS = 12;

/** A command with none of these removes no other worktree, though it may name a folder above one. */
const REMOVES_WORKTREES = /\b(rm|remove|remove-item|rimraf|mv)\b|\bclean\b.*\s-\w*f.*f/i;

/** The session's own checkout first, then those that the calls name. */
export function findTargets(cwd: string, calls: readonly HookToolCall[], home: string): Checkout[] {
  const found = new Map<string, Checkout>();
  const add = (path: string): void => {
    const checkout = probeSync(() => findCheckout(path));
    if (checkout.ok && checkout.value) found.set(checkout.value.root, checkout.value);
  };
  add(cwd);
  for (const { command = "", path } of calls) {
    if (path) add(resolve(cwd, path));
    const words = wordsOf(command, home);
    const paths = pathsNamed(cwd, words);
    for (const each of paths) add(each);
    if (!REMOVES_WORKTREES.test(command)) continue;
    const repositories = new Set(Array.from(found.values(), ({ commonDir }) => commonDir));
    for (const { root } of [...repositories].flatMap(listLinkedWorktrees)) {
      const isNamed = words.includes(basename(root)) || words.includes("clean") ||
        paths.some((each) => isWithin(each, root));
      if (isNamed) add(root);
    }
  }
  return [...found.values()].slice(0, MOST_CHECKOUTS);
}

function wordsOf(command: string, home: string): string[] {
  const words = command.match(/(?:"[^"]*"|'[^']*'|\\ |[^\s"';&|()<>=])+/g) ?? [];
  return words.slice(0, MOST_WORDS).map((word) =>
    word.replace(/["']|\\(?= )/g, "").replace(/^(~|\$HOME|\$\{HOME\})(?=[\\/]|$)/, () => home)
  );
}

/** The paths that exist, as seen from the session's folder or from one that the command enters. */
function pathsNamed(cwd: string, words: readonly string[]): string[] {
  const paths = new Set<string>();
  let here = cwd;
  for (const [index, word] of words.entries()) {
    const isEntered = /^(cd|pushd|-C|Set-Location)$/.test(words[index - 1] ?? "");
    // Of a pattern or a variable, only the folder before it is known.
    const folder = word.replace(/[\\/]?[^\\/]*[*?${].*/s, "");
    if (folder === "" || folder.startsWith("-")) continue;
    for (const from of new Set([here, cwd])) {
      const path = resolve(from, folder);
      const real = probeSync(() => lstat(path) && realPath(path));
      if (!real.ok || !real.value) continue;
      paths.add(real.value);
      if (isEntered && from === here) here = real.value;
    }
  }
  return [...paths];
}
