/** A folder's contents as a list, and whether they are still the same. No link is ever followed. */

import { createHash } from "node:crypto";
import { join } from "node:path";
import { messageOf, StewardError } from "../system/errors.ts";
import { listNames, lstat, readChunks } from "../system/files.ts";

/** One thing in a folder. */
export interface FileEntry {
  /** From the folder, with `/` on every system. The folder's own entry has the empty path. */
  path: string;
  /** An `obstacle` is something that cannot be saved. */
  kind: "folder" | "file" | "link" | "obstacle";
  mode: number;
  mtime: number;
  size: number;
  /** Where a link points. */
  target?: string;
  /** Why an obstacle cannot be saved. */
  reason?: string;
  /** Of a file that has been read. */
  sha256?: string;
  /** The blob that has these very bytes, and the worktree whose index names it. */
  blob?: { id: string; worktree: number };
}

/** A folder's entries, each folder before what is in it. */
export interface Manifest {
  entries: FileEntry[];
  /** The paths that were left out, with all that is below them. */
  rebuildable: string[];
}

export function childPath(parent: string, name: string): string {
  return parent === "" ? name : `${parent}/${name}`;
}

export function parentPath(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

/** Lists a folder and all below it, but for the paths in `leftOut`. */
export function listEntries(folder: string, leftOut: ReadonlySet<string> = new Set()): FileEntry[] {
  const device = lstat(folder)?.dev;
  const entries: FileEntry[] = [];
  const visit = (path: string): void => {
    if (leftOut.has(path)) return;
    const entry = readEntry(folder, path);
    entries.push(entry);
    if (entry.kind !== "folder") return;
    // Removing the folder would empty whatever is mounted there.
    if (lstat(join(folder, path))?.dev !== device) {
      throw new StewardError(`another file system is mounted at "${path}"`);
    }
    for (const name of namesIn(folder, entry)) visit(childPath(path, name));
  };
  visit("");
  return entries;
}

/** A folder that cannot be listed becomes an obstacle. */
function namesIn(folder: string, entry: FileEntry): string[] {
  try {
    return listNames(join(folder, entry.path));
  } catch (error) {
    Object.assign(entry, unreadable(entry.path, error));
    return [];
  }
}

/** What is at one path now. */
export function readEntry(folder: string, path: string): FileEntry {
  try {
    const info = Deno.lstatSync(join(folder, path));
    const mode = (info.mode ?? 0o777) & 0o7777;
    const facts = { path, mode, mtime: info.mtime?.getTime() ?? 0, size: 0 };
    if (info.isDirectory) return { ...facts, kind: "folder" };
    if (info.isFile) return { ...facts, kind: "file", size: info.size };
    if (!info.isSymlink) return obstacle(path, "is a pipe, a socket or a device");
    return { ...facts, kind: "link", target: Deno.readLinkSync(join(folder, path)) };
  } catch (error) {
    return unreadable(path, error);
  }
}

function unreadable(path: string, error: unknown): FileEntry {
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

/** A file's SHA-256 and, if an algorithm is given, the id that its bytes would have as a blob. */
export function hashFile(
  path: string,
  blobAlgorithm?: "sha1" | "sha256",
): { sha256: string; blobId: string | undefined } {
  using file = Deno.openSync(path);
  const plain = createHash("sha256");
  const blob = blobAlgorithm && createHash(blobAlgorithm).update(`blob ${file.statSync().size}\0`);
  for (const chunk of readChunks(file)) {
    plain.update(chunk);
    blob?.update(chunk);
  }
  return { sha256: plain.digest("hex"), blobId: blob?.digest("hex") };
}

/** The paths that were added, removed or changed since `tree` was saved. */
export function findChanges(folder: string, tree: Manifest, by: "looks" | "bytes"): string[] {
  const saved = new Map(tree.entries.map((entry) => [entry.path, entry]));
  const changed = listEntries(folder, new Set(tree.rebuildable)).filter((now) => {
    const before = saved.get(now.path);
    saved.delete(now.path);
    if (!before || !looksSame(before, now)) return true;
    return by === "bytes" && now.kind === "file" &&
      hashFile(join(folder, now.path)).sha256 !== before.sha256;
  });
  return [...changed.map(({ path }) => path), ...saved.keys()];
}

export function totalSize(entries: readonly Pick<FileEntry, "size">[]): number {
  return entries.reduce((sum, { size }) => sum + size, 0);
}
