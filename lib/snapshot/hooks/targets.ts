/** The checkouts that a tool call may touch. A guess too many costs one look, so nothing is parsed. */

import type { HookToolCall } from "../../session/hook_calls.ts";
import type { Checkout } from "../../git/checkout.ts";
import { listLinkedWorktrees } from "../../git/worktrees.ts";
import { lstat } from "../../system/files.ts";
import { expandHome, isWithin, realPath } from "../../system/paths.ts";
import { probeSync } from "../../system/probe.ts";
import { basename, resolve } from "../../system/quick_path.ts";
import { findCheckout } from "../../worktree/find_checkout.ts";

const MOST_WORDS = 200;
const MOST_CHECKOUTS = 12;

/** Only such a command takes the worktrees below a folder that it names. */
const REMOVES = /\b(rm|remove|remove-item|rimraf|mv)\b/i;

/** Forced twice, `git clean` takes the worktrees within a checkout. */
const CLEANS_WORKTREES = /\bclean\b.*\s-(\w*f\w*f|\w*f.*\s-\w*f)/;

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
    for (const { text, words, paths } of splitCommands(command, cwd, home)) {
      for (const each of paths) add(each);
      const takesAll = CLEANS_WORKTREES.test(text);
      if (!takesAll && !REMOVES.test(text)) continue;
      const repositories = new Set(Array.from(found.values(), ({ commonDir }) => commonDir));
      for (const { root } of [...repositories].flatMap(listLinkedWorktrees)) {
        const isNamed = words.includes(basename(root)) || paths.some((one) => isWithin(one, root));
        if (takesAll || isNamed) add(root);
      }
    }
  }
  return [...found.values()].slice(0, MOST_CHECKOUTS);
}

/** Each command of a script, with the paths that its words name and that exist. */
function* splitCommands(
  script: string,
  cwd: string,
  home: string,
): Generator<{ text: string; words: string[]; paths: string[] }> {
  let here = cwd;
  let wordsLeft = MOST_WORDS;
  for (const text of script.split(/[;&|\n]+/)) {
    const words = wordsOf(text, home).slice(0, wordsLeft);
    // A `cd` may have ended with a subshell, so the session's folder still counts.
    const paths = words.flatMap((word) => existingPaths(word, new Set([here, cwd])));
    yield { text, words, paths };
    if (/^(cd|pushd|Set-Location)$/i.test(words[0] ?? "")) here = paths[0] ?? here;
    if ((wordsLeft -= words.length) === 0) return;
  }
}

function wordsOf(command: string, home: string): string[] {
  return (command.match(/(?:"[^"]*"|'[^']*'|\\ |[^\s"'()<>=])+/g) ?? []).map((word) =>
    expandHome(word.replace(/["']|\\(?= )/g, ""), home)
  );
}

function existingPaths(word: string, folders: ReadonlySet<string>): string[] {
  // Of a pattern or a variable, only the folder before it is known.
  const known = word.split(/[*?${]/, 1)[0] ?? "";
  const name = known === word ? word : known.replace(/[^\\/]*$/, "") || (word === "*" ? "." : "");
  if (name === "" || name.startsWith("-")) return [];
  return [...folders].flatMap((folder) => {
    const path = resolve(folder, name);
    const real = probeSync(() => lstat(path) && realPath(path));
    return real.ok && real.value || [];
  });
}
