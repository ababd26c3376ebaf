/** The checkouts that a tool call can change. One that it only reads is not to be copied. */

import type { Checkout } from "../../git/checkout.ts";
import { listLinkedWorktrees } from "../../git/worktrees.ts";
import { expandHome, isWithin, realPathOrSame } from "../../base/files/paths.ts";
import { readText } from "../../base/files/read.ts";
import { probeSync } from "../../base/probe.ts";
import { basename, resolve } from "../../base/files/quick_path.ts";
import type { HookToolCall } from "../../interfaces/client.ts";
import { findCheckout } from "../../model/worktree/find_checkout.ts";
import { readScript } from "./script.ts";
import { HERE, pathsWritten } from "./writes.ts";

const MOST_PATHS = 500;
const MOST_CHECKOUTS = 12;

/** Only such a command takes the worktrees below a folder that it names. */
const REMOVES = /\b(rm|remove|remove-item|rimraf|mv)\b/i;

/** Forced twice, `git clean` takes the worktrees within a checkout. */
const CLEANS_WORKTREES = /\bclean\b.*\s-(\w*f\w*f|\w*f.*\s-\w*f)/;

const ENTERS_SUBMODULES = /^git .*\bsubmodules?\b/;

/** The session's own checkout first, then those that the calls can change. */
export function findTargets(cwd: string, calls: readonly HookToolCall[], home: string): Checkout[] {
  const found = new Map<string, Checkout>();
  const tried = new Set<string>();
  const add = (path: string): void => {
    if (tried.has(path) || tried.size === MOST_PATHS) return;
    tried.add(path);
    const checkout = probeSync(() => findCheckout(path));
    if (checkout.ok && checkout.value) found.set(checkout.value.root, checkout.value);
  };
  add(cwd);
  for (const { command = "", path } of calls) {
    if (path) add(resolve(cwd, path));
    for (const call of readScript(command, cwd, home)) {
      const words = pathsWritten(call).map((word) => expandHome(word, home));
      const paths = words.flatMap((word) => knownPart(word) ?? [])
        .map((path) => resolve(call.cwd, path));
      const text = [call.program, ...call.args].join(" ");
      if (words.includes(HERE)) add(call.cwd);
      for (const each of paths) add(each);
      if (words.length > 0 && ENTERS_SUBMODULES.test(text)) {
        // The loop also visits those that it adds, and so finds nested ones.
        for (const root of found.keys()) listSubmodules(root).forEach(add);
      }
      const takesAll = CLEANS_WORKTREES.test(text);
      if (words.length === 0 || (!takesAll && !REMOVES.test(text))) continue;
      const removed = paths.map(realPathOrSame);
      const repositories = new Set(Array.from(found.values(), ({ commonDir }) => commonDir));
      for (const { root } of [...repositories].flatMap(listLinkedWorktrees)) {
        const isNamed = call.args.includes(basename(root)) ||
          removed.some((one) => isWithin(one, root));
        if (takesAll || isNamed) add(root);
      }
    }
  }
  return [...found.values()].slice(0, MOST_CHECKOUTS);
}

/** Of a pattern or a variable, only the folder before it is known. */
function knownPart(word: string): string | undefined {
  const known = word.split(/[*?${]/, 1)[0] ?? "";
  const name = known === word ? word : known.replace(/[^\\/]*$/, "") || (word === "*" ? "." : "");
  return name === "" || name.startsWith("-") ? undefined : name;
}

/** Read from the tracked file, since a call waits for this and no process is started. */
function listSubmodules(root: string): string[] {
  const text = probeSync(() => readText(resolve(root, ".gitmodules")));
  const paths = (text.ok && text.value || "").matchAll(/^\s*path\s*=\s*"?(.+?)"?\s*$/gm);
  return Array.from(paths, ([, path = ""]) => resolve(root, path))
    .filter((path) => isWithin(root, path));
}
