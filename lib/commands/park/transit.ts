/**
 * Folders on their way out or in. Each waits beside its real place, so that one rename, which
 * needs no room and cannot be half done, takes it away or puts it there.
 */

import { basename, dirname, join } from "node:path";
import { backupFolder } from "../../store/parks/backup_file.ts";
import type { Manifest } from "../../store/files/manifest.ts";
import {
  folderOf,
  type Park,
  type ParkContents,
  type RestoreDestination,
  TRANSIT,
} from "../../store/parks/park.ts";
import { StewardError } from "../../base/errors.ts";
import { listNames, lstat } from "../../base/files/read.ts";
import { probeSync } from "../../base/probe.ts";
import { hideFromGit } from "../../base/records/own_folders.ts";

/** One of a park's folders. */
export interface Move {
  place: string;
  transit: string;
  tree: Manifest;
}

/** The worktree's folder, then the git folders. */
export type Moves = readonly [Move, ...Move[]];

/** The places of a worktree's folder and of its git folders. */
export type Folders = Pick<RestoreDestination, "root" | "gitDirs">;

export function foldersOf({ root, worktrees }: Park): Folders {
  return { root, gitDirs: worktrees.map(({ gitDir }) => gitDir) };
}

/** Not within `worktrees/`, which git prunes, but as deep, so that `commondir` stays true. */
function besideGitFolder(gitDir: string): string {
  return join(dirname(dirname(gitDir)), TRANSIT);
}

/** The moves of a park's folders, out of their places or into them. */
export function movesOf(id: string, contents: ParkContents, at: Folders, way: "out" | "in"): Moves {
  const gitFolders = contents.worktrees.map(({ gitFolder }, index): Move => {
    const place = at.gitDirs[index];
    if (!place) throw new StewardError(`the records of the park ${id} disagree`);
    const transit = join(besideGitFolder(place), `${id}.${way}.${index}`);
    return { place, transit, tree: gitFolder };
  });
  const transit = join(dirname(at.root), TRANSIT, `${id}.${way}`);
  return [{ place: at.root, transit, tree: folderOf(contents) }, ...gitFolders];
}

/** The write grant for moving these folders either way, and for the second copy of their park. */
export function grantsFor({ root, gitDirs }: Folders): string[] {
  const backups = gitDirs.slice(0, 1).map((gitDir) => backupFolder(dirname(dirname(gitDir))));
  return [
    root,
    join(dirname(root), TRANSIT),
    ...gitDirs,
    ...gitDirs.map(besideGitFolder),
    ...backups,
  ]
    // Deno can be granted only one name with a comma, and a git folder is named as its worktree is.
    .map((path) => basename(path).includes(",") ? dirname(path) : path);
}

/** Makes the private folder that a transit path is in. */
export function openTransit(transit: string): void {
  makeFolder(dirname(transit));
  Deno.chmodSync(dirname(transit), 0o700);
  hideFromGit(dirname(transit));
}

/** Removes the folders that {@linkcode openTransit} made, unless something still waits there. */
export function closeTransit(moves: readonly Pick<Move, "transit">[]): void {
  for (const folder of moves.map(({ transit }) => dirname(transit))) {
    probeSync(() => {
      if (listNames(folder).join() === ".gitignore") Deno.removeSync(join(folder, ".gitignore"));
      Deno.removeSync(folder);
    });
  }
}

/** Renames a folder. It fails rather than replace anything but an empty folder. */
export function moveFolder(from: string, to: string): void {
  // The grant covers `to` and not the folders above it, which only this way can be made.
  makeFolder(to);
  Deno.removeSync(to);
  Deno.renameSync(from, to);
}

function makeFolder(path: string): void {
  if (lstat(path)?.isSymlink) throw new StewardError(`"${path}" is a symbolic link`);
  Deno.mkdirSync(path, { recursive: true });
}

/** Whether a folder could be put at the path without replacing anything. */
export function isVacant(path: string): boolean {
  const info = lstat(path);
  return !info || (info.isDirectory && [...Deno.readDirSync(path)].length === 0);
}
