/** A checkout's files against its commit, including what `git status` does not show. */

import { StewardError } from "../base/errors.ts";
import {
  exists,
  listFolder,
  listNames,
  lstat,
  readBytes,
  seemsToExist,
} from "../base/files/read.ts";
import { sha256OfFile } from "../base/files/hash.ts";
import { join } from "../base/files/quick_path.ts";
import { locateAt } from "./checkout.ts";
import { type GitConfig, setting, subsections, withoutFilters } from "./config.ts";
import { filterDirection, withoutEncoded } from "./filters.ts";
import { type IndexEntry, readIndex } from "./index.ts";
import { plainIndexPaths } from "./index_file.ts";
import { readLfsPointers } from "./lfs.ts";
import { readSmallBlobs } from "./objects.ts";
import { outputLines, readGit } from "./read.ts";
import type { ChangedPath, Status } from "./status.ts";

/** A {@linkcode Status} that hides nothing. */
export interface CompleteStatus extends Status {
  /** Folders with a `.git` that the status omits: submodules, stray `git init`s, damaged ones. */
  repositories: string[];
}

const SUBMODULE = "160000";
const LINK = "120000";

/** Adds to a status what index flags hide and git passes over, and drops what was only touched. */
export async function completeStatus(
  root: string,
  config: GitConfig,
  status: Status,
): Promise<CompleteStatus> {
  const index = await findUnreported(root, config, status);
  const shown = new Set(status.changed.map(({ path }) => path));
  const flagged = index.flagged.filter(({ path }) => !shown.has(path));
  const changed = [...status.changed, ...await findHiddenEdits(root, config, flagged)];
  return {
    ...status,
    changed: await withoutIntactLfsFiles(root, config, changed),
    untracked: [...status.untracked, ...index.strays],
    repositories: index.repositories,
  };
}

function isSparse(config: GitConfig): boolean {
  return setting(config, "index.sparse") === "true";
}

function readPlainIndex(root: string, config: GitConfig): string[] | undefined {
  const found = locateAt(root);
  if (found.kind !== "checkout" || config.has("extensions.objectformat")) return undefined;
  const index = readBytes(join(found.checkout.gitDir, "index"), Infinity);
  return index && plainIndexPaths(index);
}

async function findUnreported(
  root: string,
  config: GitConfig,
  status: Status,
): Promise<{ flagged: IndexEntry[]; repositories: string[]; strays: string[] }> {
  const plain = readPlainIndex(root, config);
  const entries = plain ? [] : await readIndex(root, { sparse: isSparse(config) });
  const submodules = entries.filter(({ mode }) => mode === SUBMODULE).map(({ path }) => path);
  const shown = [...status.untracked, ...status.ignored].map((path) => path.replace(/\/$/, ""));
  const listed = new Set([...plain ?? entries.map(({ path }) => path), ...shown]);
  const isFolder = (path: string): boolean => lstat(join(root, path))?.isDirectory === true;
  const repositories = [
    ...submodules.filter((path) => isFolder(path) && exists(join(root, path, ".git"))),
    ...findUnlistedRepositories(root, listed),
  ];
  // Git never looks into the folder of a submodule that is not checked out.
  const strays = submodules.filter((path) => !repositories.includes(path) && isFolder(path))
    .flatMap((path) => listNames(join(root, path)).map((name) => `${path}/${name}`));
  const flagged = entries
    .filter((entry) => (entry.assumeUnchanged || entry.skipWorktree) && entry.mode !== SUBMODULE);
  return { flagged, repositories, strays };
}

/**
 * The folders that have a `.git`, passing over every path that git has listed. Git
 * says nothing of a `.git` in a tracked folder, nor of one that is too damaged to be a repository.
 */
function findUnlistedRepositories(root: string, listed: ReadonlySet<string>): string[] {
  // Listing a folder is slow. Where links are counted at all, one with two has no subfolder.
  const countsLinks = (lstat(root)?.nlink ?? 0) > 2;
  const search = (folder: string): string[] => {
    const place = `${root}/${folder}`;
    const own = folder === "" ? [] : [folder.slice(0, -1)];
    if (countsLinks && lstat(place)?.nlink === 2) return seemsToExist(`${place}.git`) ? own : [];
    return listFolder(place).flatMap(({ name, isDirectory }) => {
      if (name === ".git") return own;
      if (!isDirectory) return [];
      const path = folder + name;
      // On macOS, git composes the accents of a name.
      return listed.has(path) || listed.has(path.normalize()) ? [] : search(`${path}/`);
    });
  };
  return search("");
}

/**
 * The files of which a content filter may have kept something out of the repository, as one for
 * notebooks does with their output. Git calls such a file unchanged. With `encoded`, it also lists
 * those that only seem to be stored in another form, such as encrypted.
 */
export async function findFilteredFiles(
  root: string,
  config: GitConfig,
  { encoded = false }: { encoded?: boolean } = {},
): Promise<string[]> {
  const found: string[] = [];
  for (const filter of subsections(config, "filter")) {
    const direction = filterDirection(config, filter);
    if (direction === "two-way") continue;
    const entries = await readIndex(root, { sparse: isSparse(config), filter });
    const files = entries.filter(({ mode }) => mode.startsWith("100"));
    const differing = await findHiddenEdits(root, config, files);
    const isAll = encoded || direction === "one-way";
    found.push(
      ...(isAll ? differing : await withoutEncoded(root, differing)).map(({ path }) => path),
    );
  }
  return found;
}

/** Compares by content the files that index flags tell git not to look at. */
async function findHiddenEdits(
  root: string,
  config: GitConfig,
  flagged: readonly IndexEntry[],
): Promise<ChangedPath[]> {
  const edits: ChangedPath[] = [];
  const files: IndexEntry[] = [];
  const links: IndexEntry[] = [];
  const edited = ({ path, id }: IndexEntry, code = ".M"): number =>
    edits.push({ path, code, indexed: id });
  for (const entry of flagged) {
    if (entry.path.includes("\ufffd")) {
      throw new StewardError(`Cannot compare "${entry.path}": its name is not UTF-8`);
    }
    const info = lstat(join(root, entry.path));
    if (!info) {
      // Outside a sparse checkout, a file is meant to be missing.
      if (!entry.skipWorktree) edited(entry, ".D");
    } else if (info.isFile) files.push(entry);
    else if (!info.isSymlink || entry.mode !== LINK) edited(entry, ".T");
    else links.push(entry);
  }
  const targets = await readSmallBlobs(root, links.map(({ id }) => id), Infinity);
  for (const link of links) {
    if (targets.get(link.id) !== Deno.readLinkSync(join(root, link.path))) edited(link);
  }
  const ids = await hashFiles(root, config, files.map(({ path }) => path));
  for (const [index, entry] of files.entries()) if (ids[index] !== entry.id) edited(entry);
  return edits;
}

/** The ids that the files would have as blobs. Nothing is stored. */
async function hashFiles(root: string, config: GitConfig, paths: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const quoted = (path: string): string =>
    `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n").replaceAll("\r", "\\r")}"\n`;
  const { stdout } = await readGit(root, "hash-object", {
    flags: ["--stdin-paths"],
    input: paths.map(quoted).join(""),
    config: withoutFilters(config),
  });
  return outputLines(stdout);
}

/** With filters off, a large file that was merely touched differs from its pointer in the index. */
async function withoutIntactLfsFiles(
  root: string,
  config: GitConfig,
  changed: ChangedPath[],
): Promise<ChangedPath[]> {
  const suspects = changed.filter(({ code, indexed }) => code === ".M" && indexed);
  if (!config.has("filter.lfs.clean") || suspects.length === 0) return changed;
  const pointers = await readLfsPointers(root, suspects.flatMap(({ indexed }) => indexed ?? []));
  const intact = new Set<ChangedPath>();
  for (const suspect of suspects) {
    const wanted = pointers.get(suspect.indexed ?? "");
    const path = join(root, suspect.path);
    if (wanted && lstat(path)?.isFile && await sha256OfFile(path) === wanted) intact.add(suspect);
  }
  return changed.filter((change) => !intact.has(change));
}
