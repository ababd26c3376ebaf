/** The files that a commit holds. */

import type { GitObject } from "../objects.ts";
import { nulFields, readGit } from "../read.ts";

/** A regular file in a commit, by its path from the root. */
export interface CommittedFile extends Pick<GitObject, "id" | "size"> {
  path: string;
}

/** Lists a commit's regular files: no link, and no submodule. */
export async function listCommittedFiles(root: string, commit: string): Promise<CommittedFile[]> {
  const { stdout } = await readGit(root, "ls-tree", { flags: ["-r", "-l", "-z"], names: [commit] });
  return nulFields(stdout).flatMap((line) => {
    const [, id, size, path] = /^100\d+ blob (\w+) +(\d+)\t(.+)$/s.exec(line) ?? [];
    return id && path ? [{ id, size: Number(size), path }] : [];
  });
}
