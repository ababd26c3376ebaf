import { listNames, readText } from "../base/files/read.ts";
import { realPath } from "../base/files/paths.ts";
import { basename, dirname, join, resolve } from "../base/files/quick_path.ts";

/** A linked worktree as its repository has it on record. Its folder may be gone. */
export interface RegisteredWorktree {
  root: string;
  gitDir: string;
  /** The reason for its lock, which may be empty, or undefined if it is not locked. */
  lock: string | undefined;
}

/** A repository's linked worktrees, from the files that gitrepository-layout(5) describes. */
export function listLinkedWorktrees(commonDir: string): RegisteredWorktree[] {
  const folder = join(commonDir, "worktrees");
  return listNames(folder).flatMap((name) => {
    const gitDir = join(folder, name);
    const marker = readText(join(gitDir, "gitdir"))?.trim();
    if (!marker) return [];
    const path = resolve(gitDir, marker);
    const root = realPath(basename(path) === ".git" ? dirname(path) : path);
    return [{ root, gitDir, lock: readText(join(gitDir, "locked"))?.trim() }];
  });
}

/** The files that git touches when work is done in a checkout, under either format of refs. */
export function activityFiles(gitDir: string): string[] {
  return ["index", "logs/HEAD", "reftable/tables.list"].map((name) => join(gitDir, name));
}
