/**
 * The store's bare repositories, one for each project. Git runs in them with none of the user's
 * settings, hooks or keys. No call here can touch a repository of the user's.
 */

import { messageOf, StewardError } from "../../base/errors.ts";
import { exists, listNames, lstat } from "../../base/files/read.ts";
import { join } from "../../base/files/quick_path.ts";
import {
  makePrivateFolder,
  removeTree,
  replaceFile,
  temporaryBeside,
  withLock,
} from "../../base/files/write.ts";
import type { Places } from "../../base/places.ts";
import {
  type Finished,
  type Pipes,
  run,
  type RunOptions,
  runStreaming,
} from "../../base/process/run.ts";
import { type GitArguments, gitCommandLine, gitEnvironment } from "../../git/environment.ts";
import type { ObjectFormat } from "../files/checksum.ts";

/** A commit of the store. Its tree has a snapshot's or a park's files, and `contents.json`. */
export interface Copy {
  /** The name of a folder in `<store>/projects/`. */
  repository: string;
  commit: string;
}

const SETTINGS = {
  // Git for Windows takes this name too, and needs a setting for paths over 260 characters.
  "core.hooksPath": "/dev/null",
  "core.longpaths": "true",
  "core.fsync": "all",
  // A path in a tree is never checked out from here, so none is a danger, and case always counts.
  "core.ignoreCase": "false",
  "core.protectNTFS": "false",
  "core.protectHFS": "false",
  // These bound the memory of any call.
  "core.bigFileThreshold": "64m",
  "core.deltaBaseCacheLimit": "64m",
  "core.packedGitLimit": "64m",
  "core.packedGitWindowSize": "8m",
  "pack.deltaCacheSize": "32m",
  "pack.windowMemory": "64m",
  "pack.threads": "1",
  "pack.writeReverseIndex": "false",
};

const NO_USER_SETTINGS = {
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_CONFIG_COUNT: "0",
  GIT_CONFIG_PARAMETERS: "",
  GIT_DEFAULT_REF_FORMAT: "files",
};

export function repositoryPath({ store }: Places, name: string): string {
  return join(store, "projects", name);
}

export function listRepositories(places: Places): string[] {
  return listNames(repositoryPath(places, "")).filter((name) => name.endsWith(".git"));
}

/** Options for {@linkcode storeGit}. */
export type StoreGitOptions = GitArguments & Pick<RunOptions, "input" | "accept" | "timeout">;

function prepareCall(
  folder: string,
  call: string,
  options: StoreGitOptions,
): [string[], RunOptions] {
  const args = gitCommandLine(folder, call, {
    ...options,
    config: { ...SETTINGS, ...options.config },
  });
  const env = { ...gitEnvironment(folder), ...NO_USER_SETTINGS, GIT_DIR: folder };
  return [args, { ...options, cwd: folder, env, label: `git ${call}` }];
}

/** Runs git in one of the store's repositories. */
export function storeGit(
  folder: string,
  call: string,
  options: StoreGitOptions = {},
): Promise<Finished> {
  return run("git", ...prepareCall(folder, call, options)).catch(explainFullDisk);
}

/** {@linkcode storeGit} for what is too large to hold. */
export function streamStoreGit<T>(
  folder: string,
  call: string,
  options: StoreGitOptions,
  use: (pipes: Pipes) => Promise<T>,
): Promise<T> {
  return runStreaming("git", ...prepareCall(folder, call, options), use).catch(explainFullDisk);
}

/** Git's own words for it name a temporary file and a crash report. */
function explainFullDisk(cause: unknown): never {
  if (!/Out of diskspace/.test(messageOf(cause))) throw cause;
  throw new StewardError("No space left on the store's disk", {
    fix: "Free some, or move the store with STEWARD_HOME. What was saved before is unharmed.",
    cause,
  });
}

/** Makes a repository unless there is one. It appears whole, however many try at once. */
export async function createRepository(folder: string, format: ObjectFormat): Promise<void> {
  if (!exists(folder)) {
    const temporary = temporaryBeside(folder);
    try {
      makePrivateFolder(temporary);
      const flags = [
        "--bare",
        "--quiet",
        "--template=",
        "--shared=0600",
        `--object-format=${format}`,
      ];
      await storeGit(temporary, "init", { flags });
      Deno.renameSync(temporary, folder);
    } catch (error) {
      if (!exists(folder)) throw error;
    } finally {
      removeTree(temporary);
    }
  }
  // Some ways of copying a store to another machine leave out empty folders.
  for (const needed of [join(folder, "refs"), packFolder(folder)]) makePrivateFolder(needed);
}

export function packFolder(folder: string): string {
  return join(folder, "objects", "pack");
}

/** The size of a repository's objects, all of which are in packs. */
export function sizeOf(folder: string): number {
  const packs = packFolder(folder);
  return listNames(packs).reduce((sum, name) => sum + (lstat(join(packs, name))?.size ?? 0), 0);
}

/** The size of all the repositories. */
export function storeSize(places: Places): number {
  return listRepositories(places).reduce(
    (sum, name) => sum + sizeOf(repositoryPath(places, name)),
    0,
  );
}

/**
 * Whoever adds objects holds this shared until a ref names them, and repacking holds it alone while
 * it deletes packs. The system drops the lock when its process dies.
 */
export async function lockRepository(
  folder: string,
  { exclusive }: { exclusive: boolean },
): Promise<Disposable> {
  const file = openLock(folder);
  try {
    await file.lock(exclusive);
    return file;
  } catch (error) {
    file.close();
    throw error;
  }
}

function openLock(folder: string): Deno.FsFile {
  return Deno.openSync(join(folder, "writers.lock"), {
    read: true,
    write: true,
    create: true,
    mode: 0o600,
  });
}

/** After a failed write, which may have filled the disk. It does nothing while another is at work. */
export function removeUnfinishedPacks(folder: string): void {
  using lock = openLock(folder);
  if (!lock.tryLockSync(true)) return;
  markGarbage(folder);
  for (const name of listNames(packFolder(folder))) {
    if (name.startsWith("tmp_")) Deno.removeSync(join(packFolder(folder), name));
  }
  removeCrashReports(folder);
}

export function removeCrashReports(folder: string): void {
  for (const name of listNames(folder)) {
    if (name.startsWith("fast_import_crash_")) Deno.removeSync(join(folder, name));
  }
}

/** Git never writes an object that it has, even a damaged one. So new copies go elsewhere after this. */
export function markDamaged(folder: string): void {
  replaceFile(join(folder, "damaged"), "");
}

export function isMarkedDamaged(folder: string): boolean {
  return exists(join(folder, "damaged"));
}

/** The repository that takes a project's new copies. */
export function chooseRepository(places: Places, projectId: string): string {
  for (let count = 1;; count++) {
    const name = count === 1 ? `${projectId}.git` : `${projectId}-${count}.git`;
    if (!isMarkedDamaged(repositoryPath(places, name))) return name;
  }
}

/** The commit of each ref, or of each below some prefixes, by its full name. */
export async function readStoreRefs(
  folder: string,
  ...prefixes: string[]
): Promise<Map<string, string>> {
  const flags = ["--format=%(refname) %(objectname)"];
  const { stdout } = await storeGit(folder, "for-each-ref", { flags, names: prefixes });
  return new Map(
    Array.from(stdout.matchAll(/^(\S+) (\w+)$/gm), ([, ref = "", id = ""]) => [ref, id]),
  );
}

/** The record that a copy has as its commit's message. */
export async function readRecordOf<T>(places: Places, { repository, commit }: Copy): Promise<T> {
  const options = { flags: ["-1", "--format=%B"], names: [commit] };
  return JSON.parse((await storeGit(repositoryPath(places, repository), "log", options)).stdout);
}

/** The file whose presence says that a repository may hold objects that nothing needs. */
export function garbageMark(folder: string): string {
  return join(folder, "has-garbage");
}

export function markGarbage(folder: string): void {
  // Empty, so that it can be made on a full disk.
  Deno.writeFileSync(garbageMark(folder), new Uint8Array(), { mode: 0o600 });
}

/** Deletes the refs below some prefixes, in whichever repositories they are. */
export async function deleteRefsEverywhere(
  places: Places,
  prefixes: readonly string[],
): Promise<void> {
  if (prefixes.length === 0) return;
  for (const folder of listRepositories(places).map((name) => repositoryPath(places, name))) {
    await deleteStoreRefs(folder, [...(await readStoreRefs(folder, ...prefixes)).keys()]);
  }
}

/** Removes what a killed git has left. The caller must be the only one that may change the ref. */
export function removeStaleLock(folder: string, ref: string): void {
  removeTree(join(folder, `${ref}.lock`));
}

/** Deletes refs, whether or not they exist. Their objects go at the next repack. */
export async function deleteStoreRefs(folder: string, refs: readonly string[]): Promise<void> {
  if (refs.length === 0 || !exists(folder)) return;
  markGarbage(folder);
  const input = refs.map((ref) => `delete ${ref}\n`).join("");
  await withLock(join(folder, "deleters.lock"), () => {
    for (const ref of ["packed-refs", ...refs]) removeStaleLock(folder, ref);
    return storeGit(folder, "update-ref", { flags: ["--stdin"], input });
  });
}
