/** Sorting what git ignores into what can be rebuilt and what cannot. No link is ever followed. */

import { join, posix } from "node:path";
import { isGitDirectory } from "../git/checkout.ts";
import { StewardError } from "../system/errors.ts";
import { exists, listFolder, listNames, lstat } from "../system/files.ts";
import type { Rebuildable } from "./rebuildable.ts";

/** One ignored thing, by its path from the root with `/` on every system. */
export interface Ignored {
  /** A `repository` or a `file` may lie within a folder that is otherwise `rebuildable`. */
  kind: "rebuildable" | "file" | "link" | "repository";
  path: string;
}

// No build writes these, and people do drop them next to its output.
const PERSONAL = /^\.env(\..+)?$|\.(sqlite3?|db|pem|key)$/i;

/**
 * Sorts the `ignored` paths of a status. Folders are walked, except that a rebuildable one is
 * looked into only as far as the roots of its packages.
 */
export function* sortIgnored(
  root: string,
  ignored: readonly string[],
  list: readonly Rebuildable[],
): Generator<Ignored> {
  const seen = new Set<string>();
  for (const listed of ignored) {
    const path = listed.replace(/\/$/, "");
    const outer = rebuildableAbove(root, path, list);
    if (!outer) yield* sortPath(root, path, list);
    else if (!seen.has(outer.path)) {
      seen.add(outer.path);
      yield* lookIntoRebuildable(root, outer.path, outer.rule, false);
    }
  }
}

/** With a rule such as `node_modules/*`, git lists the folder's contents instead of the folder. */
function rebuildableAbove(
  root: string,
  path: string,
  list: readonly Rebuildable[],
): { path: string; rule: Rebuildable } | undefined {
  for (let end = path.indexOf("/"); end > 0; end = path.indexOf("/", end + 1)) {
    const rule = findRule(root, path.slice(0, end), "folder", list);
    if (rule && !rule.wholly) return { path: path.slice(0, end), rule };
  }
  return undefined;
}

/** The rule by which the path can be rebuilt, if there is one. */
export function findRule(
  root: string,
  path: string,
  is: "folder" | "file",
  list: readonly Rebuildable[],
): Rebuildable | undefined {
  const name = posix.basename(path);
  return list.find(({ name: pattern, is: wanted, beside, holds }) =>
    (wanted === is || wanted === "either") && pattern.test(name) &&
    (!beside || listNames(join(root, posix.dirname(path))).some((other) => beside.test(other))) &&
    (!holds || exists(join(root, path, holds)))
  );
}

function* sortPath(root: string, path: string, list: readonly Rebuildable[]): Generator<Ignored> {
  const info = lstat(join(root, path));
  // It was listed a moment ago, so its name is not UTF-8, or somebody is at work here.
  if (!info) throw new StewardError(`"${path}" is listed, but cannot be opened by that name`);
  if (info.isSymlink) yield { kind: "link", path };
  else if (info.isFile) {
    yield { kind: findRule(root, path, "file", list) ? "rebuildable" : "file", path };
  } else if (info.isDirectory) {
    const rule = findRule(root, path, "folder", list);
    if (isRepository(join(root, path))) yield { kind: "repository", path };
    else if (rule) yield* lookIntoRebuildable(root, path, rule, true);
    else {
      for (const name of listNames(join(root, path))) {
        yield* sortPath(root, `${path}/${name}`, list);
      }
    }
  }
}

function isRepository(folder: string): boolean {
  return exists(join(folder, ".git")) || isGitDirectory(folder);
}

function* lookIntoRebuildable(
  root: string,
  path: string,
  { groups }: Rebuildable,
  whollyIgnored: boolean,
): Generator<Ignored> {
  yield { kind: "rebuildable", path };
  const hasGit = (folder: string): boolean => exists(`${root}/${folder}/.git`);
  for (const { name, isDirectory, isFile } of listFolder(join(root, path))) {
    const child = `${path}/${name}`;
    if (isFile && whollyIgnored && PERSONAL.test(name)) yield { kind: "file", path: child };
    if (!isDirectory) continue;
    if (hasGit(child)) yield { kind: "repository", path: child };
    else if (groups?.test(name)) {
      for (const member of listFolder(join(root, child))) {
        const inner = `${child}/${member.name}`;
        if (member.isDirectory && hasGit(inner)) yield { kind: "repository", path: inner };
      }
    }
  }
}
