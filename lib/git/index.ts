/** Listing a checkout's index. */

import { nulFields, readGit } from "./read.ts";

/** One entry of the index. */
export interface IndexEntry {
  path: string;
  mode: string;
  id: string;
  assumeUnchanged: boolean;
  skipWorktree: boolean;
}

/** Options for {@linkcode readIndex}. */
export interface IndexOptions {
  /** Leaves a folder outside a sparse index as one entry. To expand it, git touches its trees. */
  sparse?: boolean;
  /** Lists only the files that have this content filter. */
  filter?: string;
}

const UNKNOWN_FLAG = 129;

export async function readIndex(
  root: string,
  { sparse = false, filter }: IndexOptions = {},
): Promise<IndexEntry[]> {
  const { code, stdout } = await readGit(root, "ls-files", {
    flags: ["-z", "-v", "--stage", "--full-name", ...sparse ? ["--sparse"] : []],
    names: filter === undefined ? [] : [`:(attr:filter=${filter})`],
    accept: sparse ? [UNKNOWN_FLAG] : [],
  });
  // `--sparse` came with git 2.35.
  if (code === UNKNOWN_FLAG) return await readIndex(root, { filter });
  return nulFields(stdout).map((line) => {
    const tab = line.indexOf("\t");
    const tag = line.charAt(0);
    return {
      path: line.slice(tab + 1),
      mode: line.slice(2, 8),
      id: line.slice(9, tab - 2),
      assumeUnchanged: tag >= "a",
      skipWorktree: tag === "S" || tag === "s",
    };
  });
}
