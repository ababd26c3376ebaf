import { exists, listNames, readText } from "../system/files.ts";
import { realPath } from "../system/paths.ts";
import { basename, dirname, join, resolve } from "../system/quick_path.ts";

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

/** Something that git has begun and not finished. */
export type Operation = "merge" | "rebase" | "am" | "cherry-pick" | "revert" | "bisect";

const MARKERS: readonly (readonly [string, Operation])[] = [
  ["rebase-apply/applying", "am"],
  ["rebase-apply", "rebase"],
  ["rebase-merge", "rebase"],
  ["MERGE_HEAD", "merge"],
  ["CHERRY_PICK_HEAD", "cherry-pick"],
  ["REVERT_HEAD", "revert"],
  ["BISECT_LOG", "bisect"],
];

/** The operation under way in the checkout that owns `gitDir`, if any. */
export function operationUnderWay(gitDir: string): Operation | undefined {
  const marked = MARKERS.find(([marker]) => exists(join(gitDir, marker)));
  if (marked) return marked[1];
  // Between two commits of a series, only the list of the rest is there.
  if (!exists(join(gitDir, "sequencer"))) return undefined;
  return readText(join(gitDir, "sequencer", "todo"))?.startsWith("revert")
    ? "revert"
    : "cherry-pick";
}
