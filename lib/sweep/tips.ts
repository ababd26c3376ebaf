/** The refs that would go with a target, and the fate of each. */

import { join } from "node:path";
import { setting } from "../git/config.ts";
import { readGit } from "../git/read.ts";
import { readRefs, resolveCommit } from "../git/refs.ts";
import type { PullRequest } from "../github/pull_requests.ts";
import { StewardError } from "../system/errors.ts";
import { exists, lstat, readText } from "../system/files.ts";
import type { Proofs } from "./kept.ts";
import type { RemoteView, Repository } from "./repository.ts";
import type { Target, Tip } from "./work.ts";

const HEADS = "refs/heads/";

/** A target's HEAD, and commit ids by ref for all that would go with it. */
export interface Doomed {
  branch: string | undefined;
  head: string | undefined;
  refs: Map<string, string>;
}

/** Lists the refs that would go. Starts no process, unless the worktree has refs of its own. */
export async function listDoomedRefs(repository: Repository, target: Target): Promise<Doomed> {
  const { gitDir } = target;
  const { branch, head } = gitDir ? await readHead(repository, gitDir) : {};
  const refs = new Map<string, string>();
  if (head && !branch) refs.set("HEAD", head);
  for (const name of [...branch ? [branch] : [], ...target.branches]) {
    const id = branchTip(repository, name);
    if (id) refs.set(HEADS + name, id);
  }
  if (target.whole) {
    for (const [name, { id }] of repository.refs) {
      if (!/^refs\/(remotes\/|prefetch\/|stash$)/.test(name)) refs.set(name, id);
    }
  } else if (gitDir && ["refs/worktree", "reftable"].some((name) => exists(join(gitDir, name)))) {
    for (const [name, { id }] of await readRefs(gitDir, ["refs/worktree"])) refs.set(name, id);
  }
  return { branch, head, refs };
}

async function readHead(
  repository: Repository,
  gitDir: string,
): Promise<{ branch?: string; head?: string }> {
  let text = readText(join(gitDir, "HEAD"))?.trim() ?? "";
  // A reftable repository keeps only a placeholder in the file.
  if (text === "ref: refs/heads/.invalid") {
    const name = await readGit(gitDir, "rev-parse", {
      flags: ["--symbolic-full-name"],
      names: ["HEAD"],
    });
    text = name.stdout.startsWith(HEADS)
      ? `ref: ${name.stdout.trim()}`
      : await resolveCommit(gitDir, "HEAD") ?? "";
  }
  if (/^[0-9a-f]{40,64}$/.test(text)) return { head: text };
  const branch = /^ref:\s*refs\/heads\/(\S+)$/.exec(text)?.[1];
  if (!branch) throw new StewardError("its HEAD is damaged");
  return { branch, head: branchTip(repository, branch) };
}

function branchTip({ refs, commonDir }: Repository, branch: string): string | undefined {
  const id = refs.get(HEADS + branch)?.id;
  // Git passes over a ref that it cannot read as if it were not there.
  if (!id && lstat(join(commonDir, HEADS, branch))?.isFile) {
    throw new StewardError(`git cannot read the branch ${branch}`);
  }
  return id;
}

function isDefaultBranch(name: string, views: readonly RemoteView[]): boolean {
  return views.some(({ defaultBranch }) => defaultBranch?.name === name);
}

/** The names that a branch may have on a remote: its own, and its upstream's. */
export function remoteNamesOf(
  { config }: Repository,
  branch: string,
  views: readonly RemoteView[],
): string[] {
  const upstream = setting(config, `branch.${branch}.merge`)?.replace(HEADS, "");
  // A branch made from the default branch tracks it, and is not it.
  return upstream && upstream !== branch && !isDefaultBranch(upstream, views)
    ? [branch, upstream]
    : [branch];
}

/** Whether the pull request comes from one of the repository's remotes, not a stranger's fork. */
export function isFromOurRemote({ remotes }: Repository, { headOwner }: PullRequest): boolean {
  return !headOwner || remotes.some(({ hosted }) => hosted?.owner.toLowerCase() === headOwner);
}

/** What the remotes and GitHub have said, and what follows from it. */
export interface Evidence {
  views: readonly RemoteView[];
  pullRequests: readonly PullRequest[];
  proofs: Proofs;
}

/** Puts together what is known of one doomed ref. */
export function describeTip(
  repository: Repository,
  { views, pullRequests, proofs }: Evidence,
  [ref, id]: readonly [string, string],
): Tip {
  const fate = proofs.fateOf(id);
  if (!fate) throw new StewardError(`${ref} names ${id}, which is not a commit of this repository`);
  const branch = ref.startsWith(HEADS) ? ref.slice(HEADS.length) : undefined;
  const names = branch ? remoteNamesOf(repository, branch, views) : [];
  const theirs = views.flatMap(({ refs }) =>
    refs.ok ? names.flatMap((name) => refs.value.get(HEADS + name) ?? []) : []
  );
  const allAsked = views.every(({ refs }) => refs.ok);
  return {
    ref,
    branch,
    isDefault: branch !== undefined && isDefaultBranch(branch, views),
    id,
    fate,
    onRemote: theirs.includes(id)
      ? "same"
      : theirs.length > 0
      ? "differs"
      : allAsked
      ? "absent"
      : "unknown",
    pullRequests: pullRequests.filter((one) =>
      names.includes(one.headBranch) &&
      (one.state === "OPEN" && isFromOurRemote(repository, one) ||
        proofs.related(id, one.headCommit))
    ),
  };
}
