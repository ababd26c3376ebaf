/** Which issues a branch's work is about, and what there is to tell them. It only reads. */

import type { GitConfig } from "../../../git/config.ts";
import { readMessages } from "../../../git/history/commit_range.ts";
import { listCommits } from "../../../git/history/commits.ts";
import { isAncestor, readRefs, resolveCommit } from "../../../git/refs.ts";
import { readPublishedToAll } from "../../../git/remote/published.ts";
import { listRemotes } from "../../../git/remote/remotes.ts";
import { findDestination } from "../../../git/remote/upstream.ts";
import { splitLines } from "../../../base/text/format.ts";
import {
  describeState,
  type DetailedPullRequest,
  type ForgeRepository,
} from "../../../interfaces/forge.ts";
import type { ConfiguredCheckout } from "../../../model/worktree/repository.ts";
import type { Shutdown } from "../phase.ts";
import type { IssueProgress } from "./comment.ts";
import { findReferences, issueInBranch, type Reference } from "./numbers.ts";

const MAX_COMMITS = 200;

/** The numbers that the work names, which need not all be issues. */
export interface Subject {
  numbers: number[];
  /** Those that a commit of the merged pull request says it closes. */
  settled: number[];
  progress: IssueProgress;
}

/** `found` is the pull request from a branch of this name, if there is one. */
export async function readSubject(
  { location: { root }, agent, lookups, journal }: Shutdown,
  { config }: ConfiguredCheckout,
  forge: ForgeRepository,
  { branch, found }: { branch: string | undefined; found: DetailedPullRequest | undefined },
): Promise<Subject> {
  const [defaults, refs, tip] = await Promise.all([
    lookups.defaultBranches(forge.remote.name),
    readRefs(root),
    resolveCommit(root, "HEAD"),
  ]);
  const onDefault = branch !== undefined && defaults.includes(branch);
  const prefixes = listRemotes(config).map(({ name }) => `refs/remotes/${name}/`);
  const beyond = [...prefixes, ...onDefault ? [] : ["refs/heads/"]]
    .flatMap((prefix) => defaults.flatMap((name) => refs.get(prefix + name)?.id ?? []));
  // With no default branch to stop at, the commits would be the whole history.
  const messages = tip && beyond.length > 0
    ? await readMessages(root, { tip, beyond }, MAX_COMMITS)
    : [];
  const pullRequest = !onDefault && found && await isOwn(root, found) ? found : undefined;

  const referencesIn = (texts: readonly string[]): Reference[] =>
    texts.flatMap((text) => findReferences(text, forge.repository));
  const landed = pullRequest?.state === "MERGED" && defaults.includes(pullRequest.baseBranch);
  const settled = referencesIn(landed ? pullRequest.messages : [])
    .filter(({ closes }) => closes).map(({ number }) => number);
  const uncommitted = journal.phases.some(({ name, status }) =>
    name === "tree" && status === "planned"
  );
  const named = referencesIn([
    ...uncommitted ? [journal.words.message ?? ""] : [],
    ...messages,
    ...pullRequest?.state === "OPEN" ? [pullRequest.title, pullRequest.body] : [],
  ]).map(({ number }) => number);
  const noted = Object.keys(journal.words.notes ?? {}).map(Number);
  const numbers = [...new Set([issueInBranch(branch ?? "") ?? [], noted, named, settled].flat())];
  return {
    numbers,
    settled,
    progress: {
      agent,
      branch,
      titles: messages.map((message) => splitLines(message)[0] ?? ""),
      pushed: !tip || pullRequest?.headCommit === tip ||
        (numbers.length > 0 && await isPushed(root, config, branch)),
      pullRequest: pullRequest && { number: pullRequest.number, state: describeState(pullRequest) },
      next: journal.words.handoff?.next,
    },
  };
}

/** Asks afresh, since this shutdown may have pushed. */
async function isPushed(
  root: string,
  config: GitConfig,
  branch: string | undefined,
): Promise<boolean> {
  const targets = findDestination(config, branch)?.targets ?? [];
  const { tips } = await readPublishedToAll(root, config, targets);
  return (await listCommits(root, ["HEAD"], [...tips.values()])).length === 0;
}

/** A finished pull request may be from an earlier branch of the same name. */
async function isOwn(root: string, { state, headCommit }: DetailedPullRequest): Promise<boolean> {
  if (state === "OPEN") return true;
  const commit = headCommit && await resolveCommit(root, headCommit);
  return commit ? await isAncestor(root, commit, "HEAD") : false;
}
