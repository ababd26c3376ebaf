/** What Steward asks of the service that hosts a repository's pull requests and issues. */

import type { GitConfig } from "../git/config.ts";
import type { Remote } from "../git/remote/remotes.ts";
import type { HostedRepository } from "../git/remote/url.ts";

/**
 * A forge, such as GitHub. Everything here only reads, and throws if the forge cannot be asked.
 *
 * An implementation has a folder in `lib/adapters/forges/`. Only `forge.ts` and `write.ts` beside
 * that folder import it. A `repository` is always a result of `repositoryName`.
 */
export interface Forge {
  /** The host that a bare `owner/name` refers to. */
  defaultHost: string;
  /** `host/owner/name` in lower case, or undefined if the repository is not on this forge. */
  repositoryName(hosted: HostedRepository | undefined): string | undefined;
  /** Which of a checkout's remotes holds its issues and pull requests. */
  findRepository(config: GitConfig): ForgeRepository | undefined;
  /** Newest first. */
  listPullRequests(repository: string, filter: PullRequestFilter): Promise<PullRequest[]>;
  viewPullRequest(repository: string, number: number): Promise<PullRequest>;
  /** The open pull request from `owner`'s branch of that name, else the latest. */
  findPullRequest(
    repository: ForgeRepository,
    branch: string,
    owner: string | undefined,
  ): Promise<DetailedPullRequest | undefined>;
  /** The ids of its first hundred commits. */
  listPullRequestCommits(pullRequest: PullRequest): Promise<string[]>;
  /** Every pull request of the user's that was merged since a time. */
  listMergedSince(repository: string, since: number): Promise<MergedPullRequest[]>;
  /** The newest commit that two commits share. Neither need have been fetched. */
  mergeBase(repository: string, a: string, b: string): Promise<string>;
  /** Undefined if no issue or pull request has the number. */
  viewIssue(repository: string, number: number): Promise<Issue | undefined>;
  /** The name of the account that is signed in. */
  readAccount(): Promise<string | undefined>;
  /** What the forge's command-line client prints as its version. */
  readClientVersion(): Promise<string>;
  /** The reason, if an error only means that the client is not installed or not signed in. */
  whyUnavailable(error: unknown): string | undefined;
}

/** The calls that change something. They are separate so that read-only commands cannot load them. */
export interface ForgeWriter {
  commentOnIssue(repository: string, number: number, body: string): Promise<void>;
  closeIssue(repository: string, number: number): Promise<void>;
}

/** A remote that is on the forge. */
export interface ForgeRepository {
  remote: Remote;
  /** As {@linkcode Forge.repositoryName} spells it. */
  repository: string;
}

/** A pull request as the forge has it now. */
export interface PullRequest {
  /** As {@linkcode Forge.repositoryName} spells it. */
  repository: string;
  number: number;
  state: "OPEN" | "MERGED" | "CLOSED";
  title: string;
  url: string;
  headBranch: string;
  headCommit: string;
  /** Whose repository the head branch is in, in lower case. Unknown once a fork is deleted. */
  headOwner: string | undefined;
  baseBranch: string;
  closedAt: number | undefined;
}

/** A pull request, with what is too costly to ask of a whole list. */
export interface DetailedPullRequest extends PullRequest {
  body: string;
  /** Whether it is set to merge itself once its checks pass. */
  mergesItself: boolean;
  /** The messages of its first 100 commits. */
  messages: string[];
}

/** A pull request that has been merged. */
export interface MergedPullRequest {
  number: number;
  title: string;
  url: string;
  headBranch: string;
  mergedAt: number;
}

/** Which pull requests to list. */
export interface PullRequestFilter {
  state: "open" | "merged" | "all";
  /** A list of this length may be incomplete. */
  limit: number;
  /** The name of the head branch, in whoever's repository. */
  head?: string;
}

/** What a number stands for. Issues and pull requests share one series. */
export interface Issue {
  state: "open" | "reopened" | "closed" | "pull request";
  /** The text of each comment. */
  comments: string[];
}

/** `open`, `merged`, `closed`, or `set to merge itself`. */
export function describeState({ state, mergesItself }: DetailedPullRequest): string {
  return state === "OPEN" && mergesItself ? "set to merge itself" : state.toLowerCase();
}
