/** The refs that removing a target would delete, and whether their commits are kept elsewhere. */

import { join } from "node:path";
import { setting } from "../../git/config.ts";
import { type Commit, reachedIn } from "../../git/history/commits.ts";
import {
  headRefOf,
  listLeftBehind,
  listOnlyInHeadReflog,
  madeCommit,
  readReflogs,
  type Reflog,
} from "../../git/history/reflog.ts";
import { keepsRefsInFiles, readHead, readRefs } from "../../git/refs.ts";
import { StewardError } from "../../base/errors.ts";
import { exists, lstat } from "../../base/files/read.ts";
import { type Probe, probe } from "../../base/probe.ts";
import type { PullRequest } from "../../interfaces/forge.ts";
import type { Target, Tip } from "../work.ts";
import type { Proofs } from "./kept.ts";
import type { RemoteView, Repository } from "./repository.ts";

const HEADS = "refs/heads/";

/** The branch that a full ref name is, if it is one. */
export function branchOf(ref: string): string | undefined {
  return ref.startsWith(HEADS) ? ref.slice(HEADS.length) : undefined;
}

/** A target's HEAD, and commit ids by ref for all that would go with it. */
export interface RefsAtRisk {
  branch: string | undefined;
  head: string | undefined;
  refs: Map<string, string>;
  /** The reflogs of its HEAD and its branches. */
  reflogs: Map<string, Reflog>;
}

/** Lists the refs that would go with each target. One process reads the reflogs of them all. */
export async function listRefsAtRisk(
  repository: Repository,
  targets: readonly Target[],
): Promise<Probe<RefsAtRisk>[]> {
  const named = await Promise.all(targets.map((target) =>
    probe(async () => {
      const own = await listNamedRefs(repository, target);
      const logged = [...own.refs.keys()].filter(branchOf);
      const headRef = target.gitDir && headRefOf(target.gitDir, repository.commonDir);
      return { ...own, target, headRef, logged: headRef ? [headRef, ...logged] : logged };
    })
  ));
  const all = await readReflogs(
    repository.root,
    named.flatMap((one) => one.ok ? one.value.logged : []),
  );
  return await Promise.all(named.map((one) =>
    !one.ok ? one : probe(async () => {
      const { branch, head, refs, target: { gitDir }, headRef, logged } = one.value;
      const left = gitDir && !head
        ? await listOnlyInHeadReflog(gitDir)
        : listLeftBehind(all.get(headRef ?? "") ?? []);
      for (const id of left) {
        const isNamed = refs.values().some((tip) => tip === id) ||
          repository.refs.values().some((ref) => ref.id === id);
        if (!isNamed) refs.set(`a HEAD left at ${id.slice(0, 8)}`, id);
      }
      const reflogs = new Map(logged.map((ref) => [ref, all.get(ref) ?? []]));
      return { branch, head, refs, reflogs };
    })
  ));
}

async function listNamedRefs(
  repository: Repository,
  target: Target,
): Promise<Omit<RefsAtRisk, "reflogs">> {
  const { gitDir } = target;
  const { branch, head } = gitDir ? await resolveHead(repository, gitDir) : {};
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
  } else if (gitDir && (!keepsRefsInFiles(gitDir) || exists(join(gitDir, "refs/worktree")))) {
    for (const [name, { id }] of await readRefs(gitDir, ["refs/worktree"])) refs.set(name, id);
  }
  return { branch, head, refs };
}

/** For each tip with commits that were made here, the commit before the first of them, if any. */
export function listBases({ refs, reflogs }: RefsAtRisk): [string, string[]][] {
  const ofHead = [...reflogs].find(([ref]) => branchOf(ref) === undefined)?.[1];
  return [...refs].flatMap(([ref, id]): [string, string[]][] => {
    const reflog = reflogs.get(ref) ?? ofHead ?? [];
    const first = reflog.findIndex(madeCommit);
    const before = reflog[first - 1];
    return first < 0 ? [] : [[id, before ? [before.id] : []]];
  });
}

async function resolveHead(
  repository: Repository,
  gitDir: string,
): Promise<{ branch?: string; head?: string }> {
  const { branch, detachedAt } = await readHead(gitDir);
  if (detachedAt) return { head: detachedAt };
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
export interface RemoteProofs {
  /** Where branches were when they were parked or cleaned away. */
  savedBranches: readonly { name: string; id: string }[];
  views: readonly RemoteView[];
  pullRequests: readonly PullRequest[];
  proofs: Proofs;
}

/** Puts together what is known of one ref that is at risk. */
export function describeTip(
  repository: Repository,
  { views, proofs }: RemoteProofs,
  [ref, id]: readonly [string, string],
  { reflogs }: RefsAtRisk,
): Tip {
  const fate = proofs.fateOf(id);
  if (!fate) throw new StewardError(`${ref} names ${id}, which is not a commit of this repository`);
  const branch = branchOf(ref);
  const names = branch ? remoteNamesOf(repository, branch, views) : [];
  const theirs = views.flatMap(({ refs }) =>
    refs.ok ? names.flatMap((name) => refs.value.get(HEADS + name) ?? []) : []
  );
  const standing = theirs.every((tip) => proofs.fateOf(tip)) ? "present" : "unfetched";
  const allAsked = views.every(({ refs }) => refs.ok);
  return {
    ref,
    branch,
    isDefault: branch !== undefined && isDefaultBranch(branch, views),
    unconfirmed: fate.kept ? 0 : countUnconfirmed(repository, views, fate.commits),
    lastMade: reflogs.get(ref)?.findLast(madeCommit)?.id,
    id,
    fate,
    onRemote: theirs.length > 0 ? standing : allAsked ? "absent" : "unknown",
  };
}

function countUnconfirmed(
  { refs }: Repository,
  views: readonly RemoteView[],
  commits: readonly Commit[],
): number {
  const unasked = views.filter((view) => !view.refs.ok).map(({ name }) => `refs/remotes/${name}/`);
  if (unasked.length === 0) return 0;
  const fetched = refs.entries().filter(([ref]) => unasked.some((start) => ref.startsWith(start)))
    .map(([, { id }]) => id).toArray();
  return reachedIn(new Map(commits.map((commit) => [commit.id, commit])), fetched).size;
}

/** The pull requests of a target's branches, and not those of a branch with the same name. */
export function findPullRequests(
  repository: Repository,
  { views, pullRequests, proofs, savedBranches }: RemoteProofs,
  target: Target,
  { branch, refs }: RefsAtRisk,
): PullRequest[] {
  return [...new Set([...branch ? [branch] : [], ...target.branches])].flatMap((name) => {
    const tip = refs.get(HEADS + name);
    const tips = tip ? [tip] : savedBranches.filter((one) => one.name === name).map(({ id }) => id);
    const [, upstream] = remoteNamesOf(repository, name, views);
    return pullRequests.filter((one) => {
      const isOpen = one.state === "OPEN";
      // An upstream may be a branch that many start from, so its merging settles nothing here.
      if (one.headBranch === upstream) return isOpen && one.headCommit === tip;
      return one.headBranch === name && (isOpen && isFromOurRemote(repository, one) ||
        tips.some((id) => proofs.related(id, one.headCommit)));
    });
  });
}
