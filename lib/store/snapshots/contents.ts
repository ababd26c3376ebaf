/** What a snapshot holds. */

import type { FileEntry } from "../files/manifest.ts";
import type { Contents } from "../objects/contents.ts";

/** A file or link that differs from the commit, or the staged version of one. */
export interface SnapshotFile extends FileEntry {
  /** `staged` is a version that only the index has. The path may also be listed as `changed`. */
  status: "changed" | "staged" | "untracked" | "ignored" | "litter";
  /** Whether the index has this very version. */
  isStaged?: boolean;
  /** Whether git was writing it, in a merge that had stopped at a conflict. */
  isMerging?: boolean;
  /** Set for a staged version that is a link. Its content is where it points. */
  isLink?: boolean;
  /** The session whose tools created it, or first changed it. */
  madeBy?: string;
}

/** A tracked file that had been deleted from the folder, the index or both. */
export interface TrackedRemoval {
  path: string;
  inFolder: boolean;
  inIndex: boolean;
}

/** A local branch, a stash or a detached HEAD. */
export interface LocalRef {
  kind: "branch" | "stash" | "head";
  /** A branch's short name, or a stash's message. */
  name: string;
  id: string;
  /** Set for a branch that another worktree has checked out, and whose snapshots hold it. */
  isElsewhere?: boolean;
}

/** A commit that no remote has. */
export interface SavedCommit {
  id: string;
  parents: string[];
  /** Who wrote it and when. A rebase or an amendment keeps this. */
  authored: string;
  subject: string;
  /** What it changes in its first parent. A deleted file has no blob. */
  changes: [path: string, blob?: string][];
}

/** All that a snapshot holds. */
export interface SnapshotContents extends Contents<SnapshotFile> {
  removals: TrackedRemoval[];
  refs: LocalRef[];
  /** The newest of those in the packs, newest first. */
  commits: SavedCommit[];
}

/** The commits that a tip leads to, among the saved ones, in their order. */
export function commitsOf(tip: string, commits: readonly SavedCommit[]): SavedCommit[] {
  const parentsOf = new Map(commits.map(({ id, parents }) => [id, parents]));
  const reached = new Set([tip]);
  for (const id of reached) for (const parent of parentsOf.get(id) ?? []) reached.add(parent);
  return commits.filter(({ id }) => reached.has(id));
}

/** The refs whose commits the snapshot holds. */
export function savedTips({ refs, commits }: SnapshotContents): LocalRef[] {
  const saved = new Set(commits.map(({ id }) => id));
  return refs.filter(({ id, isElsewhere }) => saved.has(id) && !isElsewhere);
}
