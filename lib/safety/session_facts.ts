/** Gathering the facts about each session that the sweep decides from. */

import { join } from "node:path";
import type { CachedPullRequest } from "../adapters/desktop/record.ts";
import { FORGE } from "../adapters/forges/forge.ts";
import { locateAt } from "../git/checkout.ts";
import { currentBranch } from "../git/refs.ts";
import { type Ownership, whyThirdParty } from "../git/remote/ownership.ts";
import { parseRemoteUrl } from "../git/remote/url.ts";
import { listLinkedWorktrees } from "../git/worktrees.ts";
import { repositoryOf, type Session, worktreeOf } from "../model/session/session.ts";
import { memoize } from "../base/concurrency.ts";
import { StewardError } from "../base/errors.ts";
import { exists } from "../base/files/read.ts";
import { pathKey } from "../base/files/paths.ts";
import { type Probe, probe, probeSync } from "../base/probe.ts";
import { findMerged } from "./commits/merged.ts";
import { openRepository, type Repository } from "./commits/repository.ts";
import { type Inspection, inspectTargets } from "./inspect.ts";
import type { Target, Work } from "./work.ts";

/** A pull request of a session. */
export interface SessionPullRequest {
  number: number;
  url: string | null;
  /** `OPEN`, `MERGED`, `CLOSED`, another word of the app's, or null if nothing says. */
  state: string | null;
  /** Whether GitHub gave that state just now, and not the record's cache. */
  checked: boolean;
}

/** One session, and all that was found out about it. */
export interface SweepFacts {
  session: Session;
  /** Undefined if archiving it would remove no worktree and no branch. */
  work: Probe<Work> | undefined;
  pullRequests: SessionPullRequest[];
  /** Its branch is in the default branch, with no pull request. Asked only where that decides. */
  isMerged?: boolean;
  /** Why no forge was asked for its branches' pull requests, if none was. */
  forgeUnasked: string | undefined;
  /** The later of its record's time and its transcripts'. */
  activeAt: number | undefined;
  thirdParty: string | undefined;
  exemption: string | undefined;
}

/** Options for {@linkcode gatherSweepFacts}. */
export interface FactSources extends Inspection {
  ownership: Ownership;
  /** A session that was last active before this is finished by its age alone. */
  staleBefore: number;
  /** Called with the facts of each repository, as they come. */
  onRepository?(facts: SweepFacts[]): void;
}

/** Gathers the facts, a repository at a time and all repositories side by side. */
export async function gatherSweepFacts(
  sources: FactSources,
  sessions: readonly Session[],
): Promise<SweepFacts[]> {
  const groups = Map.groupBy(sessions, (session) => repositoryOf(session)?.commonDir);
  const facts = await Promise.all([...groups.values()].map(async (group) => {
    const paths = group[0] && repositoryOf(group[0]);
    const repository = paths && await probe(() => openRepository(paths));
    const works = repository?.ok
      ? await probe(() => inspectSessions(sources, repository.value, group))
      : repository;
    const opened = repository?.ok ? repository.value : undefined;
    const described = await Promise.all(group.map((session) => {
      const work = works?.ok ? works.value.get(session) : works ?? withoutRepository(session);
      return describeSession(
        sources,
        session,
        opened,
        hasAnythingToLose(session) ? work : undefined,
      );
    }));
    const own = await markMerged(described, sources.staleBefore);
    sources.onRepository?.(own);
    return own;
  }));
  return facts.flat();
}

async function markMerged(all: SweepFacts[], staleBefore: number): Promise<SweepFacts[]> {
  const undecided = ({ work, pullRequests, activeAt = -Infinity }: SweepFacts): Work[] =>
    work?.ok && pullRequests.length === 0 && activeAt > staleBefore ? [work.value] : [];
  const merged = await findMerged(all.flatMap(undecided));
  return all.map((facts) =>
    undecided(facts).some((work) => merged.includes(work)) ? { ...facts, isMerged: true } : facts
  );
}

function hasAnythingToLose(session: Session): boolean {
  return worktreeOf(session) !== undefined || session.branches.length > 0;
}

/** It may be on a disk that is not mounted, so missing is not the same as cleared away. */
function withoutRepository(session: Session): Probe<Work> | undefined {
  if (!session.site.ok) return undefined;
  const origin = session.originCwd ?? session.cwd;
  return { ok: false, reason: `its repository${origin ? ` at "${origin}"` : ""} cannot be found` };
}

async function inspectSessions(
  inspection: Inspection,
  repository: Repository,
  sessions: readonly Session[],
): Promise<Map<Session, Probe<Work> | undefined>> {
  const registered = new Map(
    listLinkedWorktrees(repository.commonDir).map(({ root, gitDir }) => [pathKey(root), gitDir]),
  );
  const primary = locateAt(repository.root);
  const inPrimary = primary.kind === "checkout" ? await currentBranch(primary.checkout) : undefined;
  // Sessions that share a worktree share one inspection of it.
  const share = memoize((key: string): Target => JSON.parse(key));
  const planned = sessions.map((session) => ({
    session,
    target: probeSync(() => {
      const target = targetOf(session, registered, inPrimary);
      return target && share(JSON.stringify(target));
    }),
  }));
  const targets = [...new Set(planned.flatMap(({ target }) => target.ok && target.value || []))];
  const works = await inspectTargets(inspection, repository, targets);
  const byTarget = new Map(targets.map((target, index) => [target, works[index]]));
  return new Map(planned.map(({ session, target }) => [
    session,
    target.ok ? target.value && byTarget.get(target.value) : target,
  ]));
}

function targetOf(
  session: Session,
  registered: ReadonlyMap<string, string>,
  inPrimary: string | undefined,
): Target | undefined {
  const worktree = worktreeOf(session);
  if (!worktree) {
    // Git deletes no branch that is checked out.
    const branches = session.branches.filter((branch) => branch !== inPrimary);
    return branches.length > 0 ? { branches, whole: false } : undefined;
  }
  const { branches } = session;
  const gitDir = registered.get(pathKey(worktree.root));
  if (worktree.state !== "present") return { gitDir, branches, whole: false };
  const { checkout } = worktree;
  if (checkout.linked && gitDir === undefined) {
    throw new StewardError("git has it on record at another path: it was moved or copied");
  }
  return { root: checkout.root, gitDir: checkout.gitDir, branches, whole: !checkout.linked };
}

async function describeSession(
  sources: FactSources,
  session: Session,
  repository: Repository | undefined,
  work: Probe<Work> | undefined,
): Promise<SweepFacts> {
  const paths = [session.originCwd ?? session.cwd, repository?.root].filter((path) =>
    path !== undefined
  );
  return {
    session,
    work,
    pullRequests: await pullRequestsOf(sources, session, repository, work),
    forgeUnasked: work && repository && sources.pullRequests.whyUnasked(repository.remotes),

    activeAt: session.lastActiveAt,
    thirdParty: whyThirdParty(sources.ownership, repository?.remotes ?? [], paths),
    exemption: session.records.find(({ exemption }) => exemption)?.exemption ?? keepFileIn(session),
  };
}

function keepFileIn(session: Session): string | undefined {
  const root = worktreeOf(session)?.root;
  const found = probeSync(() => root !== undefined && exists(join(root, ".worktree-keep")));
  return found.ok && found.value ? "it has a .worktree-keep file" : undefined;
}

async function pullRequestsOf(
  { pullRequests: cache }: FactSources,
  session: Session,
  repository: Repository | undefined,
  work: Probe<Work> | undefined,
): Promise<SessionPullRequest[]> {
  const recorded = await Promise.all(session.pullRequests.map(async (cached) => {
    const name = githubRepositoryOf(cached, repository);
    const current = name === undefined ? undefined : await cache.find(name, cached.number);
    const { number, url = null, state = null } = current ?? cached;
    return { key: `${name}#${number}`, number, url, state, checked: current !== undefined };
  }));
  const createdAt = session.records[0]?.createdAt ?? -Infinity;
  const ofBranches = (work?.ok ? work.value.pullRequests : [])
    // One that was settled before the session began says nothing about the session.
    .filter(({ closedAt = Infinity }) => closedAt >= createdAt)
    .map(({ repository: name, number, url, state }) => (
      { key: `${name}#${number}`, number, url, state, checked: true }
    ));
  // Of the copies of a record, the newest comes first and wins.
  const all = [...recorded.reverse(), ...ofBranches];
  return [...new Map(all.map(({ key, ...pullRequest }) => [key, pullRequest])).values()]
    .sort((a, b) => a.number - b.number);
}

function githubRepositoryOf(
  { url, repository: name }: CachedPullRequest,
  repository: Repository | undefined,
): string | undefined {
  const main = repository?.remotes[0]?.hosted;
  if (url) return FORGE.repositoryName(parseRemoteUrl(url.replace(/\/pull\/\d+.*$/, "")));
  return FORGE.repositoryName(
    name ? parseRemoteUrl(`https://${main?.host ?? FORGE.defaultHost}/${name}`) : main,
  );
}
