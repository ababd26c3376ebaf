/** Which files a command's git calls would discard. Git says what a pathspec or a clean covers. */

import { dirname, resolve } from "node:path";
import type { Checkout } from "../../git/checkout.ts";
import { nulFields, outputLines, readGit, type ReadOnlyCall } from "../../git/read.ts";
import { exists } from "../../base/files/read.ts";
import { isWithin, realPath } from "../../base/files/paths.ts";
import { findCheckout } from "../../model/worktree/find_checkout.ts";
import { deleting, type Discard } from "./discards.ts";
import { type Call, HOLE, pathOf, splitArguments, type Value } from "./values.ts";

/** A git call in a folder that is known. */
interface GitCall {
  checkout: Checkout;
  folder: string;
  verb: string;
  args: Value[];
  operands: Value[];
  /** Whether it has an option, by its long name or its letter. */
  has(name: string, letter?: string): boolean;
}

/** A stash that is dropped, by git's name for it. With none, all are. */
export interface DroppedStash {
  checkout: Checkout;
  name: string | undefined;
}

/** What a command's git calls do away with. */
export interface GitDiscards {
  discards: Discard[];
  /** What `git clean` removes whole. With `-ff`, there may be repositories in them. */
  folders: string[];
  stashes: DroppedStash[];
}

export async function findGitDiscards(calls: readonly Call[]): Promise<GitDiscards> {
  const found: GitDiscards = { discards: [], folders: [], stashes: [] };
  // What the command itself has stashed is safe until it drops that stash.
  const stashed: Discard[][] = [];
  const unlessStashed = (discard: Discard): Discard => {
    const kept = stashed.flat().filter(({ checkout }) => checkout.root === discard.checkout.root);
    return {
      ...discard,
      destroys: (file) => discard.destroys(file) && !kept.some((one) => one.destroys(file)),
    };
  };
  for (const call of calls.flatMap(readGitCall)) {
    const { checkout, verb, operands: [action, name] } = call;
    if (verb === "clean") {
      const paths = await listCleaned(call);
      found.discards.push(...deleting(paths.map((path) => resolve(path))).map(unlessStashed));
      found.folders.push(...paths.filter((path) => path.endsWith("/")).map(realPath));
    } else if (verb !== "stash") found.discards.push(...(await reverted(call)).map(unlessStashed));
    else if (action?.text === "pop" || action?.text === "apply") stashed.pop();
    else if (action?.text === "clear") {
      found.discards.push(...stashed.splice(0).flat());
      found.stashes.push({ checkout, name: undefined });
    } else if (action?.text === "drop") {
      const own = stashed.pop();
      if (own) found.discards.push(...own);
      else if (!name?.shape.includes(HOLE)) {
        found.stashes.push({ checkout, name: name?.text ?? "0" });
      }
    } else if (!/^(list|show|branch|create|store)$/.test(action?.text ?? "")) {
      stashed.push([await stashing(call)]);
    }
  }
  return found;
}

function readGitCall({ program, args: [first, ...args], cwd }: Call): GitCall[] {
  const verb = first?.text ?? "";
  if (program !== "git" || !/^(clean|reset|checkout|switch|restore|rm|stash)$/.test(verb)) {
    return [];
  }
  const folder = pathOf(cwd);
  const checkout = folder && exists(folder) && findCheckout(folder);
  if (!checkout) return [];
  const { flags, operands } = splitArguments(args);
  const has = (name: string, letter?: string): boolean =>
    flags.split(" ").some((flag) =>
      flag.startsWith("--")
        // Git takes any beginning of a long option.
        ? flag.length > 3 && `--${name}`.startsWith(flag.replace(/=.*/s, ""))
        : letter !== undefined && flag.replace(/([ebBms]).*/s, "$1").includes(letter)
    );
  return [{ checkout, folder: realPath(folder), verb, args, operands, has }];
}

/** Asks git in the call's own folder. A pathspec that only a run can tell may be any. */
async function ask(
  { checkout, folder }: GitCall,
  question: ReadOnlyCall,
  flags: readonly string[],
  pathspecs: readonly Value[],
): Promise<string> {
  const names = pathspecs.map(({ shape }) => shape.replaceAll(HOLE, "*").replace(/^-/, "./-"));
  // Git refuses the whole command for a path outside the repository.
  const isOutside = (name: string): boolean =>
    [resolve(folder, name), realPath(resolve(folder, name))].every((path) =>
      !isWithin(checkout.root, path)
    );
  if (names.some(isOutside)) return "";
  const env = { GIT_CEILING_DIRECTORIES: dirname(checkout.root), LC_ALL: "C" };
  return (await readGit(folder, question, { flags: [...flags, "--"], names, env })).stdout;
}

/** What `git clean` would remove, by its own dry run. A folder ends in `/`. */
async function listCleaned(call: GitCall): Promise<string[]> {
  const { args, operands, has, folder } = call;
  if (has("dry-run", "n") || has("help", "h")) return [];
  const words = args.map(({ text }) => text);
  const excluded = args.filter((_, at) => /^(-[dfqxX]*e|--exclude)$/.test(words[at - 1] ?? ""));
  const patterns = [
    ...excluded.map(({ text }) => text),
    ...words.flatMap((word) => /^(?:-[dfqxX]*e|--exclude=)(.+)/s.exec(word)?.[1] ?? []),
  ];
  const forces = words.flatMap((word) =>
    word === "--force" ? ["f"] : /^-[dfqxX]+/.exec(word)?.[0].match(/f/g) ?? []
  );
  const flags = [
    ...[...forces, ...["d", "x", "X"].filter((letter) => has("", letter))].map((one) => `-${one}`),
    ...patterns.map((pattern) => `--exclude=${pattern}`),
  ];
  const pathspecs = operands.filter((operand) => !excluded.includes(operand));
  return outputLines(await ask(call, "clean --dry-run", flags, pathspecs)).flatMap((line) => {
    const path = /^Would remove (.+)$/s.exec(line)?.[1];
    return path ? [`${folder}/${unquote(path)}`] : [];
  });
}

/** `git clean` has no `-z`, and writes a name with odd characters as C would. */
function unquote(name: string): string {
  if (!name.startsWith('"')) return name;
  const controls = "abtnvfr";
  return name.slice(1, -1).replace(/\\([0-7]{3}|.)/g, (_, code: string) => {
    if (code.length === 3) return String.fromCharCode(parseInt(code, 8));
    return controls.includes(code) ? String.fromCharCode(7 + controls.indexOf(code)) : code;
  });
}

/** The edits to tracked files that `reset`, `switch`, `checkout`, `restore` or `rm` overwrites. */
async function reverted(call: GitCall): Promise<Discard[]> {
  const { checkout, folder, verb, args, operands, has } = call;
  const everything: Discard[] = [
    { checkout, paths: [checkout.root], destroys: ({ status }) => status === "changed" },
  ];
  const isForced = has("force", "f");
  if (verb === "reset") return has("hard") ? everything : [];
  if (verb === "switch") return isForced || has("discard-changes") ? everything : [];
  if (verb === "rm") {
    const deletes = isForced && !has("cached") && !has("dry-run", "n");
    return deletes ? await editsIn(call, operands, true) : [];
  }
  if (verb === "restore") {
    if (has("staged", "S") && !has("worktree", "W")) return [];
    return await editsIn(call, operands, has("staged", "S"));
  }
  const dashes = args.findIndex(({ text }) => text === "--");
  const isPath = (operand: Value, at: number): boolean =>
    dashes >= 0 ? args.indexOf(operand) > dashes : !has("", "b") && !has("", "B") &&
      (at > 0 || !operand.shape.includes(HOLE) &&
          (/[*?]|^:/.test(operand.text) || exists(resolve(folder, operand.text))));
  const pathspecs = operands.filter(isPath);
  if (pathspecs.length === 0) return isForced ? everything : [];
  return await editsIn(call, pathspecs, pathspecs.length < operands.length);
}

/** The edits that some pathspecs cover. A staged one goes only if the index is written too. */
async function editsIn(
  call: GitCall,
  pathspecs: readonly Value[],
  writesIndex: boolean,
): Promise<Discard[]> {
  if (pathspecs.length === 0) return [];
  const { checkout } = call;
  const tracked = new Set(nulFields(await ask(call, "ls-files", ["-z", "--full-name"], pathspecs)));
  if (tracked.size === 0) return [];
  return [{
    checkout,
    paths: [...tracked].map((path) => resolve(checkout.root, path)),
    destroys: ({ path, isStaged }) => tracked.has(path) && (writesIndex || !isStaged),
  }];
}

/** What `git stash` takes out of the folder. */
async function stashing(call: GitCall): Promise<Discard> {
  const { checkout, args, operands, has } = call;
  const pathspecs = operands[0]?.text === "save"
    ? []
    : operands.filter((operand, at) =>
      !(at === 0 && operand.text === "push") &&
      !/^(-[a-z]*m|--message)$/.test(args[args.indexOf(operand) - 1]?.text ?? "")
    );
  const flags = ["-z", "--full-name", "--cached", "--others"];
  const named = pathspecs.length > 0 &&
    new Set(nulFields(await ask(call, "ls-files", flags, pathspecs)));
  return {
    checkout,
    paths: [checkout.root],
    destroys: ({ path, status }) =>
      (!named || named.has(path)) &&
      (status === "changed" || has("all", "a") ||
        status === "untracked" && has("include-untracked", "u")),
  };
}
