/** Sorting what git ignores into what can be rebuilt and what cannot. No link is ever followed. */

import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { isGitDirectory } from "../git/checkout.ts";
import { StewardError } from "../system/errors.ts";
import { exists, listFolder, listNames, lstat } from "../system/files.ts";
import { secretByName } from "../text/secrets.ts";
import type { Rebuildable } from "./rebuildable.ts";

/** One ignored thing, by its path from the root with `/` on every system. */
export interface Ignored {
  /** A `repository` or a `file` may lie within a folder that is otherwise `rebuildable`. */
  kind: "rebuildable" | "file" | "link" | "repository";
  path: string;
}

const DATA_OR_NOTES = /\.(sqlite3?|db|pem)$|^(notes?|todo|plan)\b.*\.(md|txt)$/i;
const PLACEHOLDER = /^\.(gitkeep|keep|gitignore)$/;

/**
 * Sorts the `ignored` paths of a status. Folders are walked, except that a rebuildable one is
 * looked into only as far as the roots of its packages.
 */
export function* sortIgnored(
  root: string,
  ignored: readonly string[],
  list: readonly Rebuildable[],
): Generator<Ignored> {
  const paths = ignored.map((listed) => listed.replace(/\/$/, ""));
  for (const [folder, siblings] of Map.groupBy(paths, (path) => posix.dirname(path))) {
    // With a rule such as `dist/*`, git lists the folder's contents instead of the folder.
    const rule = folder === "." ? undefined : findRule(root, folder, "folder", list);
    const names = new Set(siblings.map((path) => posix.basename(path)));
    const entries = rule ? listFolder(join(root, folder)) : [];
    // A folder with tracked files in it is somebody's source, whatever it is called.
    if (rule && entries.every(({ name }) => names.has(name) || PLACEHOLDER.test(name))) {
      for (const entry of entries.filter(({ name }) => names.has(name))) {
        const path = `${folder}/${entry.name}`;
        if (!isPersonal(entry)) yield { kind: "rebuildable", path };
        yield* findExceptions(root, path, entry, rule);
      }
    } else for (const path of siblings) yield* sortPath(root, path, list);
  }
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
    else if (rule) {
      yield { kind: "rebuildable", path };
      for (const entry of listFolder(join(root, path))) {
        yield* findExceptions(root, `${path}/${entry.name}`, entry, rule);
      }
    } else {
      for (const name of listNames(join(root, path))) {
        yield* sortPath(root, `${path}/${name}`, list);
      }
    }
  }
}

/**
 * Asked of thousands of packages. `existsSync` is several times quicker than an error thrown, but
 * also says no where it may not look, so it is believed only where it can see the manifest.
 */
function hasGit(folder: string): boolean {
  return (existsSync(`${folder}/package.json`) ? existsSync : exists)(`${folder}/.git`);
}

function isRepository(folder: string): boolean {
  return exists(join(folder, ".git")) || isGitDirectory(folder);
}

/** Whether a file of this name is one that no build writes, and people do drop into its output. */
export function isPersonalName(name: string): boolean {
  return DATA_OR_NOTES.test(name) || secretByName(name) !== undefined;
}

function isPersonal({ isFile, name }: Deno.DirEntry): boolean {
  return isFile && isPersonalName(name);
}

/** What cannot be rebuilt of one entry at the top of a rebuildable folder. */
function* findExceptions(
  root: string,
  path: string,
  entry: Deno.DirEntry,
  { groups }: Rebuildable,
): Generator<Ignored> {
  if (isPersonal(entry)) yield { kind: "file", path };
  if (!entry.isDirectory) return;
  if (hasGit(`${root}/${path}`)) yield { kind: "repository", path };
  else if (groups?.test(entry.name)) {
    for (const { name, isDirectory } of listFolder(join(root, path))) {
      if (isDirectory && hasGit(`${root}/${path}/${name}`)) {
        yield { kind: "repository", path: `${path}/${name}` };
      }
    }
  }
}
