/** What every copy has, whether it is a snapshot, a park or a deleted branch. */

import { StewardError } from "../../base/errors.ts";
import type { Places } from "../../base/places.ts";
import { probe } from "../../base/probe.ts";
import { type FileEntry, isStored, type Manifest } from "../files/manifest.ts";
import { type Copy, repositoryPath, storeGit } from "./repository.ts";

/** A pack of git's, kept as a blob, with commits of the project that its remotes may not keep. */
export interface HistoryPack {
  blob: string;
  size: number;
  /** Its newest commits. */
  tips: string[];
  /** The commits outside it that it builds on. */
  bases: string[];
  /** In a park, which of its worktrees the commits are of. */
  worktree?: number;
  /** Set if it has only this branch, the default one of a repository that has no remote. */
  defaultBranch?: string;
  /** Set if it also has objects that no commit leads to, such as staged blobs. */
  hasLoose?: boolean;
  /** Set if forgetting took files out of it, so that its commits are no longer whole. */
  isFiltered?: boolean;
}

/** `contents.json`: what a tree cannot say, such as modes, times, links and empty folders. */
export interface Contents<File extends FileEntry = FileEntry> {
  files: File[];
  packs: HistoryPack[];
  /** Only a park has these, one for itself and one for each worktree within it. */
  worktrees?: { gitFolder: Manifest; largeFiles: FileEntry[] }[];
  /** Only what is sent to another machine has these: the files of its session, in pieces. */
  session?: FileEntry[];
}

export const CONTENTS_FILE = "contents.json";

/** The store does not have something as it was written. */
export class DamagedCopyError extends StewardError {}

export function damagedCopy(what: string): DamagedCopyError {
  return new DamagedCopyError(`the copy of ${what} is missing or damaged`, {
    fix: "See steward doctor. An earlier snapshot may be whole: steward snapshot --list",
  });
}

/** Reads a copy's `contents.json`. Its id stands in for a schema. `what` names it in an error. */
export async function readContentsOf<C extends Contents>(
  places: Places,
  { repository, commit }: Copy,
  what: string,
): Promise<C> {
  const read = await probe(async () => {
    const names = ["blob", `${commit}:${CONTENTS_FILE}`];
    return JSON.parse(
      (await storeGit(repositoryPath(places, repository), "cat-file", { names })).stdout,
    );
  });
  if (!read.ok) throw damagedCopy(what);
  return read.value;
}

/** Each blob of a copy but `contents.json`, with its path in the tree. */
export function* listBlobs(
  { files, packs, worktrees = [], session = [] }: Contents<FileEntry & { status?: string }>,
): Generator<[treePath: string, entry: FileEntry]> {
  for (const file of files) {
    if (isStored(file)) {
      yield [`${file.status === "staged" ? "staged" : "files"}/${file.path}`, file];
    }
  }
  for (const [index, { gitFolder, largeFiles }] of worktrees.entries()) {
    for (const file of gitFolder.entries.filter(isStored)) {
      yield [`git/${index}/${file.path}`, file];
    }
    for (const file of largeFiles) yield [`lfs/${index}/${file.path}`, file];
  }
  for (const piece of session) yield [`session/${piece.path}`, piece];
  for (const pack of packs) yield [`history/${pack.blob}.pack`, entryOfPack(pack)];
}

export function entryOfPack({ blob, size }: HistoryPack): FileEntry {
  return { path: "unpushed commits", kind: "file", mode: 0o600, mtime: 0, size, blob };
}
