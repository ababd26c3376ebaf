/** A folder's contents as a list, and whether they are still the same. No link is ever followed. */

import { messageOf, StewardError } from "../../base/errors.ts";
import { isAbsent, listNames, lstat } from "../../base/files/read.ts";
import { probeSync } from "../../base/probe.ts";
import { blobIdOf, blobIdOfFile, formatOf } from "./checksum.ts";

/** One thing in a folder. */
export interface FileEntry {
  /** From the folder, with `/` on every system. The folder's own entry has the empty path. */
  path: string;
  /** An `obstacle` is something that cannot be saved. */
  kind: "folder" | "file" | "link" | "obstacle";
  mode: number;
  mtime: number;
  /** When it last changed in any way. Unlike `mtime`, no program can set it. */
  ctime?: number;
  size: number;
  /** Where a link points. */
  target?: string;
  /** Why an obstacle cannot be saved. */
  reason?: string;
  /** Set for the obstacle that stands for a path at which there was nothing. */
  isGone?: boolean;
  /** The id that its bytes have as a blob. Set once it has been read. */
  blob?: string;
  /** Set if the store has no copy, since the index of a park's nth worktree names this very blob. */
  inWorktree?: number;
  /** Set if it lies in build output, and is kept only in case it was written by hand. */
  built?: true;
}

/** A folder's entries, each folder before what is in it. */
export interface Manifest {
  entries: FileEntry[];
  /** The paths that were left out, with all that is below them. */
  rebuildable: string[];
  /** Those of them with build output that did not fit, the likeliest to be hand-written first. */
  overBudget?: string[];
}

/** The reason for leaving out a file that changed each time that it was read. */
export const IN_USE = "it was being written to";

export function childPath(parent: string, name: string): string {
  return parent === "" ? name : `${parent}/${name}`;
}

export function parentPath(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

/** The one of `outer` that is the path, or is a folder above it. */
export function findEnclosing(outer: ReadonlySet<string>, path: string): string | undefined {
  for (; path !== ""; path = parentPath(path)) if (outer.has(path)) return path;
  return undefined;
}

/** Whether the entry has bytes, and it is the store that keeps them. */
export function isStored({ kind, inWorktree }: FileEntry): boolean {
  return kind === "file" && inWorktree === undefined;
}

/** Lists a folder and all below it, but for the paths in `leftOut`. */
export function listEntries(folder: string, leftOut?: ReadonlySet<string>): FileEntry[] {
  return [...walkEntries(folder, leftOut)];
}

function* walkEntries(folder: string, leftOut?: ReadonlySet<string>): Generator<FileEntry> {
  const device = lstat(folder)?.dev;
  const pending = [""];
  for (let path; (path = pending.pop()) !== undefined;) {
    if (leftOut?.has(path)) continue;
    const entry = readEntry(folder, path);
    if (entry.kind === "folder") {
      // Removing the folder would empty whatever is mounted there.
      if (lstat(pathIn(folder, path))?.dev !== device) {
        throw new StewardError(`another file system is mounted at "${path}"`);
      }
      for (const name of namesIn(folder, entry).reverse()) pending.push(childPath(path, name));
    }
    yield entry;
  }
}

/** Quicker than `join`, since an entry's path needs no tidying and Windows takes `/` too. */
export function pathIn(folder: string, path: string): string {
  return path === "" ? folder : `${folder}/${path}`;
}

/** A folder that cannot be listed becomes an obstacle. */
function namesIn(folder: string, entry: FileEntry): string[] {
  try {
    return listNames(pathIn(folder, entry.path));
  } catch (error) {
    Object.assign(entry, unreadable(entry.path, error));
    return [];
  }
}

/** What is at one path now. */
export function readEntry(folder: string, path: string): FileEntry {
  try {
    const info = Deno.lstatSync(pathIn(folder, path));
    const { isDirectory, isFile, isSymlink } = info;
    if (!isDirectory && !isFile && !isSymlink) {
      return obstacle(path, "is a pipe, a socket or a device");
    }
    const entry: FileEntry = {
      path,
      kind: isDirectory ? "folder" : isFile ? "file" : "link",
      mode: (info.mode ?? 0o777) & 0o7777,
      mtime: info.mtime?.getTime() ?? 0,
      ctime: info.ctime?.getTime(),
      size: isFile ? info.size : 0,
      blob: undefined,
    };
    if (isSymlink) entry.target = Deno.readLinkSync(pathIn(folder, path));
    return entry;
  } catch (error) {
    // A name that is not UTF-8 only seems to be missing.
    const isGone = isAbsent(error) && !path.includes("\ufffd");
    return { ...unreadable(path, error), isGone };
  }
}

/** Whether nothing is at a path. Where that cannot be seen, something may be. */
export function isMissing(folder: string, path: string): boolean {
  const found = probeSync(() => lstat(pathIn(folder, path)));
  return found.ok && !found.value;
}

/** Whether nothing on the way to a folder is a file, or a link that would lead a write elsewhere. */
export function hasFoldersOnly(root: string, folder: string): boolean {
  for (let step = folder; step !== ""; step = parentPath(step)) {
    if (lstat(pathIn(root, step))?.isDirectory === false) return false;
  }
  return true;
}

/** What is reached through a link in a folder's place is another file, perhaps outside the checkout. */
export function isFileOrLink(root: string, path: string): boolean {
  if (isMissing(root, path) || readEntry(root, path).kind === "folder") return false;
  const isInside = probeSync(() => hasFoldersOnly(root, parentPath(path)));
  return !isInside.ok || isInside.value;
}

/** The obstacle that a failure to read stands for. */
export function unreadable(path: string, error: unknown): FileEntry {
  // Deno spells a name that is not UTF-8 with this mark, and then cannot find it.
  if (path.includes("\ufffd")) return obstacle(path, "has a name that is not UTF-8");
  return obstacle(path, `cannot be read (${messageOf(error)})`);
}

function obstacle(path: string, reason: string): FileEntry {
  return { path, kind: "obstacle", mode: 0, mtime: 0, size: 0, reason };
}

/** Whether nothing shows that the entry was changed, short of reading it. */
export function looksSame(saved: FileEntry, now: FileEntry): boolean {
  if (saved.kind !== now.kind) return false;
  if (saved.kind !== "file") return saved.target === now.target;
  // Git touches a shared index whenever it reads it, and names it after its content.
  const isOnTime = saved.mtime === now.mtime || /\bsharedindex\.[0-9a-f]{40,}$/.test(saved.path);
  return isOnTime && saved.size === now.size && saved.mode === now.mode;
}

/** Whether a file is sure to be as it was, without being read. */
export function isUntouched(saved: FileEntry, now: FileEntry): boolean {
  return looksSame(saved, now) && saved.ctime !== undefined && saved.ctime === now.ctime;
}

/** Whether what is at a path now has the content of a saved file. */
export function hasSameContent(root: string, saved: FileEntry, now: FileEntry): boolean {
  if (saved.kind !== now.kind || saved.size !== now.size) return false;
  if (now.kind === "link") return saved.target === now.target;
  return (saved.path === now.path && isUntouched(saved, now)) || isBlob(root, now, saved.blob);
}

/** Whether the file or link at a path has the bytes of a blob. One that cannot be read has not. */
export function isBlob(root: string, now: FileEntry, id: string | undefined): boolean {
  if (id === undefined || (now.kind !== "file" && now.kind !== "link")) return false;
  const read = probeSync(() =>
    now.blob ??= now.target === undefined
      ? blobIdOfFile(pathIn(root, now.path), formatOf(id))
      : blobIdOf(now.target, formatOf(id))
  );
  return read.ok && read.value === id;
}

/** The paths that were added, removed or changed since `tree` was saved. */
export function findChanges(
  folder: string,
  tree: Manifest,
  by: "looks" | "bytes",
  onFile?: () => void,
): string[] {
  const saved = byPath(tree);
  const changed: string[] = [];
  for (const now of walkEntries(folder, new Set(tree.rebuildable))) {
    const before = saved.get(now.path);
    saved.delete(now.path);
    const isSame = before && looksSame(before, now) &&
      (by === "looks" || now.kind !== "file" ||
        isBlob(folder, now, before.blob));
    if (!isSame) changed.push(now.path);
    if (now.kind === "file") onFile?.();
  }
  return [...changed, ...saved.keys()];
}

export function byPath({ entries }: Manifest): Map<string, FileEntry> {
  const map = new Map<string, FileEntry>();
  for (const entry of entries) map.set(entry.path, entry);
  return map;
}

export function totalSize(entries: readonly Pick<FileEntry, "size">[]): number {
  return entries.reduce((sum, { size }) => sum + size, 0);
}
