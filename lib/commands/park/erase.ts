/** Deleting folders. No link is ever followed. */

import { join } from "node:path";
import { listFolder, listNames, lstat, unlessAbsent } from "../../base/files/read.ts";
import { probeSync } from "../../base/probe.ts";
import {
  byPath,
  childPath,
  looksSame,
  type Manifest,
  pathIn,
  readEntry,
} from "../../store/files/manifest.ts";

/**
 * Deletes from a folder what `tree` lists and has not changed, and what can be rebuilt. Anything
 * else stays, with the folders above it, and so does whatever cannot be deleted.
 */
export function eraseSaved(folder: string, tree: Manifest, onFile?: () => void): void {
  const saved = byPath(tree);
  const rebuildable = new Set(tree.rebuildable);
  const erase = (path: string): void => {
    const absolute = pathIn(folder, path);
    if (rebuildable.has(path)) return eraseAll(absolute);
    const [before, now] = [saved.get(path), readEntry(folder, path)];
    if (!before || !looksSame(before, now)) return;
    if (now.kind === "folder") {
      makeWritable(absolute, now.mode);
      for (const name of listNames(absolute)) probeSync(() => erase(childPath(path, name)));
    }
    Deno.removeSync(absolute);
    if (now.kind === "file") onFile?.();
  };
  probeSync(() => erase(""));
}

/** Deletes whatever is at the path: only for what can be rebuilt, or what Steward built itself. */
export function eraseAll(path: string): void {
  const remove = (): void => unlessAbsent(() => Deno.removeSync(path, { recursive: true }));
  if (probeSync(remove).ok) return;
  // Some package managers make their folders read-only.
  unlockFolders(path);
  remove();
}

function unlockFolders(path: string): void {
  const info = lstat(path);
  if (!info?.isDirectory) return;
  makeWritable(path, info.mode ?? 0);
  for (const { name, isDirectory } of listFolder(path)) {
    if (isDirectory) unlockFolders(join(path, name));
  }
}

function makeWritable(folder: string, mode: number): void {
  if ((mode & 0o700) !== 0o700) Deno.chmodSync(folder, 0o700);
}
