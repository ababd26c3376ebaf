/** How much disk some worktrees take. No link is followed. */

import { join } from "node:path";
import { listFolder, lstat } from "../../base/files/read.ts";

export interface FolderSize {
  folders: number;
  bytes: number;
  /** False if the count stopped early. */
  whole: boolean;
}

/** Adds up the files below the folders, and stops after `mostFiles`. */
export function measureFolders(roots: readonly string[], mostFiles = Infinity): FolderSize {
  const pending = [...roots];
  let [bytes, files] = [0, 0];
  for (let folder; files < mostFiles && (folder = pending.pop()) !== undefined;) {
    for (const { name, isDirectory, isFile } of listFolder(folder)) {
      if (isDirectory) pending.push(join(folder, name));
      else if (isFile) bytes += lstat(join(folder, name))?.size ?? 0;
      files++;
    }
  }
  return { folders: roots.length, bytes, whole: pending.length === 0 };
}
