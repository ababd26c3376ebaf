/** Writing files so that a crash or a full disk leaves the old content or the new, never half. */

import { StewardError } from "../errors.ts";
import { listNames, lstat, readChunks, unlessAbsent } from "./read.ts";
import { randomToken } from "./hash.ts";
import { ancestry, isWithin } from "./paths.ts";
import { findPlaces } from "../places.ts";
import { dirname, join } from "./quick_path.ts";
import { hideFromGit, ownFolderOf } from "../records/own_folders.ts";

const PRIVATE_FILE = 0o600;
const PRIVATE_FOLDER = 0o700;

type Content = string | Uint8Array;

/**
 * Creates a folder, and any above it, that only the user can enter. Every write of Steward's data
 * begins here, so this is also where its own folders are hidden from git.
 */
export function makePrivateFolder(path: string): void {
  Deno.mkdirSync(path, { recursive: true, mode: PRIVATE_FOLDER });
  const own = ownFolderOf(findPlaces(), path);
  if (own) hideFromGit(own);
}

/** Refuses a path that goes through a link below `base`: a write grant would follow it out. */
export function refuseLinksBelow(base: string, path: string): void {
  if (!isWithin(base, path)) {
    throw new StewardError(`Cannot write "${path}": it is outside "${base}"`);
  }
  for (const step of ancestry(path)) {
    if (isWithin(step, base)) return;
    if (lstat(step)?.isSymlink) {
      throw new StewardError(`Cannot write "${path}": "${step}" is a symbolic link`, {
        fix: "Put a real folder or file in the link's place.",
      });
    }
  }
}

/** Writes all of the content, however many calls that takes. */
export function writeAll(target: Pick<Deno.FsFile, "writeSync">, content: Content): void {
  let rest = typeof content === "string" ? new TextEncoder().encode(content) : content;
  while (rest.length > 0) rest = rest.subarray(target.writeSync(rest));
}

/** Copies a file's bytes to a name that is free, and gives the copy still open. */
function copyFile(from: string, to: string, mode: number = PRIVATE_FILE): Deno.FsFile {
  using source = Deno.openSync(from);
  const copy = Deno.openSync(to, { write: true, createNew: true, mode });
  try {
    for (const chunk of readChunks(source)) writeAll(copy, chunk);
    return copy;
  } catch (error) {
    copy.close();
    throw error;
  }
}

/** Copies a file to a name that is free, and sees it onto the disk. */
export async function copyDurably(from: string, to: string, mode?: number): Promise<void> {
  using copy = copyFile(from, to, mode);
  await copy.sync();
}

/** Flushes a folder's list of names. Windows, and some file systems elsewhere, have no way to. */
export function syncFolder(path: string): void {
  try {
    using folder = Deno.openSync(path);
    folder.syncSync();
  } catch {
    // The names reach the disk when the system next writes them.
  }
}

/** A free name in the folder of `path`, of the form that {@linkcode removeTemporaries} clears. */
export function temporaryBeside(path: string): string {
  // The desktop app promotes `local_*.json.tmp` to a record, so this name owes nothing to `path`.
  return join(dirname(path), `.steward-${randomToken(12)}.partial`);
}

/** Writes a temporary file beside `path`, hands it to `publish`, and leaves no trace of it. */
function viaTemporary<T>(
  path: string,
  content: Content,
  mode: number,
  publish: (temporary: string) => T,
): T {
  makePrivateFolder(dirname(path));
  const temporary = temporaryBeside(path);
  try {
    {
      using file = Deno.openSync(temporary, { write: true, createNew: true, mode: PRIVATE_FILE });
      writeAll(file, content);
      file.syncSync();
    }
    if (mode !== PRIVATE_FILE) Deno.chmodSync(temporary, mode);
    return publish(temporary);
  } finally {
    unlessAbsent(() => Deno.removeSync(temporary));
  }
}

/** Removes what killed writers left in a folder. The caller must hold a lock against live ones. */
export function removeTemporaries(folder: string): void {
  for (const name of listNames(folder).filter((name) => /^\.steward-\w+\.partial$/.test(name))) {
    Deno.removeSync(join(folder, name));
  }
}

/** Options for {@linkcode replaceFile}. */
export interface ReplaceOptions {
  /** Permission bits. Private to the user unless given. */
  mode?: number;
  /** Called at the last moment. If it throws, the old file stays. */
  beforeReplace?: () => void;
}

/** Puts the content at `path` in one step. A link there is replaced, not followed. */
export function replaceFile(path: string, content: Content, options: ReplaceOptions = {}): void {
  viaTemporary(path, content, options.mode ?? PRIVATE_FILE, (temporary) => {
    options.beforeReplace?.();
    Deno.renameSync(temporary, path);
  });
}

/** Creates a private file, whole or not at all. Gives false if the name is taken. */
export function createFile(path: string, content: Content): boolean {
  return viaTemporary(path, content, PRIVATE_FILE, (temporary) => {
    try {
      Deno.linkSync(temporary, path);
      return true;
    } catch (error) {
      if (error instanceof Deno.errors.AlreadyExists) return false;
    }
    // No hard links on this file system: claim the name first, then fill it.
    try {
      Deno.openSync(path, { write: true, createNew: true, mode: PRIVATE_FILE }).close();
    } catch (error) {
      if (error instanceof Deno.errors.AlreadyExists) return false;
      throw error;
    }
    Deno.renameSync(temporary, path);
    return true;
  });
}

/** Adds one whole line to a private log, whoever else is adding to it. */
export function appendLine(path: string, line: string): void {
  makePrivateFolder(dirname(path));
  refuseLinksBelow(dirname(path), path);
  using file = Deno.openSync(path, { read: true, append: true, create: true, mode: PRIVATE_FILE });
  file.lockSync(true);
  // A writer that died in mid-line must not spoil this line too.
  const last = Uint8Array.of(0x0a);
  if (file.statSync().size > 0) {
    file.seekSync(-1, Deno.SeekMode.End);
    file.readSync(last);
  }
  writeAll(file, `${last[0] === 0x0a ? "" : "\n"}${line}\n`);
  file.syncDataSync();
}

/**
 * Runs `work` while holding the lock file at `path`, waiting for any other holder.
 *
 * The system drops the lock when its process dies, so there is never a stale one.
 */
export async function withLock<T>(path: string, work: () => T | Promise<T>): Promise<T> {
  makePrivateFolder(dirname(path));
  refuseLinksBelow(dirname(path), path);
  using file = Deno.openSync(path, { write: true, create: true, mode: PRIVATE_FILE });
  await file.lock(true);
  return await work();
}

/** Copies a file, or a folder of files, to where nothing is yet. Links are left out. */
export function copyTree(from: string, to: string): void {
  const info = Deno.lstatSync(from);
  if (info.isFile) {
    Deno.mkdirSync(dirname(to), { recursive: true });
    Deno.copyFileSync(from, to);
  } else if (info.isDirectory) {
    for (const name of listNames(from)) copyTree(join(from, name), join(to, name));
  }
}

/** Deletes a file or a folder with all that it holds, if it is there. */
export function removeTree(path: string): void {
  unlessAbsent(() => Deno.removeSync(path, { recursive: true }));
}
