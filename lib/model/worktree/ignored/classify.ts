/** Telling what can be rebuilt, and what is litter, from the rest of what git ignores. */

import { isGitDirectory } from "../../../git/checkout.ts";
import { messageOf, StewardError } from "../../../base/errors.ts";
import { exists, listFolder, lstat, readText, seemsToExist } from "../../../base/files/read.ts";
import { probeSync } from "../../../base/probe.ts";
import { createRuleFinder, readBeginning, type RuleFinder } from "./match.ts";
import {
  FILE_RULES,
  type FileRule,
  FOLDER_RULES,
  type FolderRule,
  INNER_FOLDER_RULES,
} from "./rules.ts";
import type { RebuildableList } from "./user_list.ts";
import { isValuable } from "./valuable.ts";

/** One ignored thing, by its path from the root with `/` on every system. */
export interface Ignored {
  /**
   * - `rebuildable`: a file or a whole folder that may be deleted, less what is listed within it.
   * - `built`: a file or link that is rebuildable only by a guess from its folder's name. These
   *   are listed only with `listsBuilt`.
   * - `litter`: a file that nobody would miss, but that nothing writes again.
   * - `file`: any other file. It may be somebody's work.
   * - `link`, `repository`: neither is looked into.
   */
  kind: "rebuildable" | "built" | "litter" | "file" | "link" | "repository";
  path: string;
  /** Set for a `file` within a rebuildable folder, where a build may have copied it. */
  inOutput?: boolean;
}

/** Options for {@linkcode classifyIgnored}. */
export interface IgnoredOptions {
  /** The user's own rules. */
  list?: RebuildableList;
  /** Lists each `built` file too, for a caller that is going to delete. */
  listsBuilt?: boolean;
  /** Told of each path that cannot be read. Without it, such a path is an error. */
  onUnreadable?: (path: string, reason: string) => void;
}

interface Search extends IgnoredOptions {
  root: string;
  folderRule: RuleFinder<FolderRule>;
  innerRule: RuleFinder<FolderRule>;
  fileRule: RuleFinder<FileRule>;
  /** Whether the project leaves its programs among its sources. */
  buildsInPlace: boolean;
}

/** How what lies in a folder is judged. */
interface Scope {
  /** The class of a file that nothing else decides. */
  usual: "rebuildable" | "litter" | "file";
  /** Whether a database here is the user's, and not a tool's. */
  databases: boolean;
  /** Whether a `!` line of the user's has set the built-in rules aside. */
  takenBack?: boolean;
  /** Whether this is build output, and not installed packages or a tool's own cache. */
  isOutput?: boolean;
}

type Entry = Pick<Deno.DirEntry, "isFile" | "isDirectory" | "isSymlink">;

const UNKNOWN: Scope = { usual: "file", databases: true };
const TAKEN_BACK: Scope = { ...UNKNOWN, takenBack: true };
const PLACEHOLDER = /^\.(gitkeep|keep|gitignore)$/;

/**
 * Classes the `ignored` paths of a status. It starts no process, loads no package, follows no link,
 * and does not walk installed packages.
 */
export function* classifyIgnored(
  root: string,
  ignored: readonly string[],
  options: IgnoredOptions,
): Generator<Ignored> {
  if (ignored.length === 0) return;
  const search: Search = {
    root,
    ...options,
    folderRule: createRuleFinder(root, FOLDER_RULES),
    innerRule: createRuleFinder(root, INNER_FOLDER_RULES),
    fileRule: createRuleFinder(root, FILE_RULES),
    buildsInPlace: ["go.mod", "Makefile"].some((name) => exists(`${root}/${name}`)),
  };
  const paths = ignored.map((listed) => listed.replace(/\/$/, ""));
  for (const [folder, siblings] of Map.groupBy(paths, folderOf)) {
    const { scope, rule } = judgeParent(search, folder, siblings);
    for (const path of siblings) {
      try {
        const entry = lstat(`${root}/${path}`);
        if (!entry) throw cannotOpen(path);
        if (scope.usual === "rebuildable") yield { kind: "rebuildable", path };
        yield* classifyEntry(search, path, entry, scope, rule);
      } catch (error) {
        reportUnreadable(search, path, error);
      }
    }
  }
}

function reportUnreadable({ onUnreadable }: Search, path: string, error: unknown): void {
  if (!onUnreadable) throw error;
  onUnreadable(path, messageOf(error));
}

function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

/** It was listed a moment ago, so its name is not UTF-8, or somebody is at work here. */
function cannotOpen(path: string): StewardError {
  return new StewardError(`"${path}" is listed, but cannot be opened by that name`);
}

/** With a rule such as `dist/*`, git lists a folder's contents instead of the folder. */
function judgeParent(
  search: Search,
  folder: string,
  ignored: readonly string[],
): { scope: Scope; rule?: FolderRule } {
  for (let above = folder; search.list && above !== ""; above = folderOf(above)) {
    if (search.list.says(`${above}/`) === false) return { scope: TAKEN_BACK };
  }
  const rule = folder === "" ? undefined : search.folderRule(folder);
  if (!rule) return { scope: UNKNOWN };
  const listed = new Set(ignored);
  // A folder with tracked files in it is somebody's source, whatever it is called.
  const isAllIgnored = listFolder(`${search.root}/${folder}`)
    .every(({ name }) => listed.has(`${folder}/${name}`) || PLACEHOLDER.test(name));
  return isAllIgnored ? { scope: scopeOf(rule), rule } : { scope: UNKNOWN };
}

function scopeOf({ is }: FolderRule): Scope {
  return {
    usual: is === "reports" || is === "editor" ? "litter" : "rebuildable",
    databases: is !== "cache" && is !== "editor",
    isOutput: is === "output",
  };
}

/** `parentRule` is the rule, if any, of the folder that the entry is in. */
function classifyEntry(
  search: Search,
  path: string,
  entry: Entry,
  scope: Scope,
  parentRule?: FolderRule,
): Iterable<Ignored> {
  if (parentRule?.is === "internal") return [];
  if (entry.isDirectory) {
    return parentRule?.is === "packages"
      ? findClones(search.root, path, parentRule.groups)
      : classifyFolder(search, path, scope);
  }
  const inOutput = scope.usual === "rebuildable";
  if (!entry.isFile) {
    if (!entry.isSymlink) return [];
    return inOutput ? listIfBuilt(search, path, scope) : [{ kind: "link", path }];
  }
  const kind = classifyFile(search, path, scope);
  if (inOutput) {
    return kind === "rebuildable" ? listIfBuilt(search, path, scope) : [{ kind, path, inOutput }];
  }
  if (path.includes("\ufffd") && !exists(`${search.root}/${path}`)) throw cannotOpen(path);
  return [{ kind, path }];
}

/** It is no guess where the user's list has the file, or where only a tool writes such a file. */
function listIfBuilt(search: Search, path: string, { isOutput }: Scope): Ignored[] {
  const isGuess = search.listsBuilt && isOutput && !search.list?.says(path) &&
    search.fileRule(path)?.is !== "rebuildable";
  return isGuess ? [{ kind: "built", path }] : [];
}

function* classifyFolder(search: Search, path: string, outer: Scope): Generator<Ignored> {
  const absolute = `${search.root}/${path}`;
  if (path.includes("\ufffd") && !exists(absolute)) throw cannotOpen(path);
  const { scope, rule } = judgeFolder(search, path, outer);
  const entries = listFolder(absolute);
  const has = (wanted: string): boolean => entries.some(({ name }) => name === wanted);
  if (has(".git") || (has("HEAD") && isGitDirectory(absolute))) {
    return yield { kind: "repository", path };
  }
  if (scope.usual === "rebuildable" && outer.usual !== "rebuildable") {
    yield { kind: "rebuildable", path };
  }
  for (const entry of entries) {
    try {
      yield* classifyEntry(search, `${path}/${entry.name}`, entry, scope, rule);
    } catch (error) {
      reportUnreadable(search, `${path}/${entry.name}`, error);
    }
  }
}

function judgeFolder(
  { list, folderRule, innerRule }: Search,
  path: string,
  outer: Scope,
): { scope: Scope; rule?: FolderRule } {
  const listed = list?.says(`${path}/`);
  if (listed === false) return { scope: TAKEN_BACK };
  if (outer.usual === "rebuildable") {
    const rule = innerRule(path);
    // Within build output, a name such as `cache` is one more guess.
    const isOutput = outer.isOutput && rule?.is !== "packages";
    return { scope: { ...rule?.is === "cache" ? scopeOf(rule) : outer, isOutput }, rule };
  }
  const rule = outer.takenBack ? undefined : folderRule(path);
  const scope = rule ? scopeOf(rule) : outer;
  return { scope: listed ? { usual: "rebuildable", databases: scope.databases } : scope, rule };
}

function classifyFile(search: Search, path: string, scope: Scope): Scope["usual"] {
  const { root, list } = search;
  const listed = list?.says(path);
  if (listed === false) return "file";
  const isWorthKeeping = isValuable(path, scope);
  if (listed && (!isWorthKeeping || list?.singlesOut(path))) return "rebuildable";
  if (scope.takenBack) return "file";
  if (scope.usual === "rebuildable" && !isWorthKeeping) return "rebuildable";

  const rule = search.fileRule(path);
  if (rule?.text) {
    const text = probeSync(() => readText(`${root}/${path}`));
    return text.ok && rule.text(text.value ?? "") ? rule.is : "file";
  }
  if (isWorthKeeping && !rule?.isCertain) return "file";
  return rule?.is ?? (search.buildsInPlace && isProgram(root, path) ? "litter" : scope.usual);
}

/** How a program begins on Linux, macOS (one processor, or several) and Windows. */
const PROGRAM_MARKS = ["\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe", "MZ\x90\0"];

/** Go and make name a program freely, so it is known by its first bytes. */
function isProgram(root: string, path: string): boolean {
  if (!/^(bin\/|build\/|cmd\/[^/]+\/)?[^./]+(\.(exe|out|test))?$/.test(path)) return false;
  return PROGRAM_MARKS.includes(readBeginning(`${root}/${path}`).slice(0, 4));
}

/** The repositories at the root of a package, or of each in a group of packages. */
function findClones(root: string, path: string, groups: RegExp | undefined): Ignored[] {
  if (hasGit(`${root}/${path}`)) return [{ kind: "repository", path }];
  if (!groups?.test(path.slice(path.lastIndexOf("/") + 1))) return [];
  return listFolder(`${root}/${path}`).filter(({ isDirectory }) => isDirectory)
    .flatMap(({ name }) => findClones(root, `${path}/${name}`, undefined));
}

/** Asked of thousands of packages. The quick no is believed only where the manifest can be seen. */
function hasGit(folder: string): boolean {
  return (seemsToExist(`${folder}/package.json`) ? seemsToExist : exists)(`${folder}/.git`);
}
