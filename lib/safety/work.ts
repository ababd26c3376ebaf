/** What exists only in a worktree and its branches: the facts, with no judgement. */

import type { Stash } from "../git/history/commits.ts";
import type { Operation } from "../git/operation.ts";
import type { Probe } from "../base/probe.ts";
import type { PullRequest } from "../interfaces/forge.ts";
import type { LocalFiles } from "../model/worktree/local_files.ts";
import type { Fate } from "./commits/kept.ts";

/** What archiving is assumed to destroy. */
export interface Target {
  /** The checkout's folder, if it is there. */
  root?: string;
  /** Its own HEAD and index, which stay in the repository when the folder is deleted. */
  gitDir?: string;
  /** Branches that go too, besides the one that is checked out. */
  branches: readonly string[];
  /** The repository is within the target, so all of its refs go. */
  whole: boolean;
}

/** A ref that would go, and what would become of its commits. */
export interface Tip {
  /** `HEAD`, a full ref name, or words for a commit that only the reflog has. */
  ref: string;
  branch: string | undefined;
  isDefault: boolean;
  id: string;
  fate: Fate;
  /** How many of the commits that are not kept were last seen on a remote that cannot be asked. */
  unconfirmed: number;
  /** The last commit that was made on it here, as far as its reflog says. */
  lastMade: string | undefined;
  /** The remote branch of its name. An `unfetched` one is on a commit that is not here. */
  onRemote: "present" | "unfetched" | "absent" | "unknown";
}

/** A repository or worktree within a worktree. */
export interface Nested {
  /** From the outer root. */
  path: string;
  work: Probe<Work>;
}

/** The facts about a {@linkcode Target}. */
export interface Work {
  /** Where to run git to mend something: the checkout, or else the repository. */
  folder: string;
  repositoryRoot: string;
  /** The worktree's git directory, if that is all that is left of it. */
  gitDirLeft: string | undefined;
  /** The remote to push to. */
  remote: string | undefined;
  branch: string | undefined;
  head: string | undefined;
  /** The tips of the default branch: the remotes' as last fetched, and then the repository's own. */
  defaultTips: string[];
  /** Undefined if there is no folder, and no index with anything staged. */
  contents: Probe<LocalFiles> | undefined;
  /** The id of a verified park that holds everything in the folder. */
  parkedAs: string | undefined;
  tips: Probe<Tip[]>;
  pullRequests: PullRequest[];
  /** Paths whose LFS content would go with the repository, and is not shown to be elsewhere. */
  largeFiles: string[];
  stashes: Stash[];
  operation: Operation | undefined;
  /** The reason given for its lock, if it is locked. */
  lock: string | undefined;
  nested: Nested[];
}
