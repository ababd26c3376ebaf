/** Asking the remotes, GitHub and the parks about the commits that a removal would put at risk. */

import { FORGE } from "../../adapters/forges/forge.ts";
import type { PullRequest } from "../../interfaces/forge.ts";
import { type IgnoredParks, listSavedBranches, parkedCommits } from "../../store/parks/lookup.ts";
import type { Places } from "../../base/places.ts";
import { type Fate, type Holders, type Proofs, proveKept } from "./kept.ts";
import { PullRequestCache } from "./pull_request_cache.ts";
import { RemoteCache, type RemoteView, type Repository } from "./repository.ts";
import { branchOf, isFromOurRemote, remoteNamesOf, type RemoteProofs } from "./tips.ts";

/** What the remotes and GitHub have said. It may be kept from one sweep to the next. */
export interface RemoteAnswers {
  remotes: RemoteCache;
  pullRequests: PullRequestCache;
}

export function newRemoteAnswers(offline: boolean): RemoteAnswers {
  return { remotes: new RemoteCache(offline), pullRequests: new PullRequestCache(offline) };
}

/** What can prove that a commit is kept. One sweep shares these among its repositories. */
export interface ProofSources extends RemoteAnswers {
  places: Places;
  /** The parks that are no proof: all, to learn what the remotes keep. */
  ignoreParks?: IgnoredParks;
}

/** The refs that a removal would delete. */
export interface RefsToProve {
  /** Refs, each with its commit. */
  refs: readonly (readonly [string, string])[];
  /** Branches on record, which may have an open pull request though they are gone from here. */
  branches: readonly string[];
  /** For each of those commits that has work made here: the commit that the work began from. */
  bases: ReadonlyMap<string, string[]>;
  /** Whether the repository itself stays. */
  survives: boolean;
  /** The folder that would be removed, if the repository is within one. */
  removedFolder: string | undefined;
}

/** Gathers the evidence, with one question to each remote and one to GitHub. */
export async function proveRefsKept(
  sources: ProofSources,
  repository: Repository,
  { refs, branches, bases, survives, removedFolder }: RefsToProve,
): Promise<RemoteProofs> {
  const local = refs.flatMap(([ref]) => branchOf(ref) ?? []);
  const names = [
    ...new Set([...branches, ...local.flatMap((one) => remoteNamesOf(repository, one, []))]),
  ];
  const hosts = new Set(
    repository.remotes.flatMap(({ hosted }) => FORGE.repositoryName(hosted) ?? []),
  );
  const [views, ...lists] = await Promise.all([
    refs.length > 0 ? sources.remotes.view(repository, removedFolder) : [],
    ...(survives && refs.length + names.length > 0 ? [...hosts] : []).map((host) =>
      sources.pullRequests.listFor(host, names, (one) => isFromOurRemote(repository, one))
    ),
  ]);

  const { localDefault } = repository;
  const stays = survives && localDefault !== undefined && !local.includes(localDefault.branch);
  const holders = {
    remotes: views,
    parked: await parkedCommits(
      sources.places,
      repository.commonDir,
      repository.refs,
      sources.ignoreParks,
    ),
    localDefault: stays ? [localDefault.tip] : [],
  };
  const prove = (pullRequests: readonly PullRequest[]): Promise<Proofs> =>
    proveKept(repository.root, refs.map(([, id]) => id), { ...holders, pullRequests });
  const listed = lists.flat();
  const first = await prove(listed);
  const earlier = await findEarlierHeads(sources.pullRequests, refs, listed, first);
  const pullRequests = [...listed, ...earlier];
  const proofs = earlier.length > 0 ? await prove(pullRequests) : first;
  const doubted = await findDoubted(repository.root, bases, { ...holders, pullRequests }, proofs);
  const fateOf = (tip: string): Fate | undefined => doubted.get(tip) ?? proofs.fateOf(tip);
  const savedBranches = listed.length > 0
    ? listSavedBranches(sources.places, repository.commonDir)
    : [];
  return { views, pullRequests, savedBranches, proofs: { ...proofs, fateOf } };
}

/**
 * A default branch that has changed, and cannot be compared, may have been overwritten. Its
 * tracking ref then still vouches for what a branch began from, but not for the work made on it.
 * Gives the fate of each tip that has no other proof.
 */
async function findDoubted(
  root: string,
  bases: RefsToProve["bases"],
  holders: Holders,
  proofs: Proofs,
): Promise<Map<string, Fate>> {
  const doubted = new Map<string, Fate>();
  const changed = holders.remotes.filter(({ defaultBranch: one }) => one?.stillHas?.ok === false);
  if (changed.length === 0) return doubted;
  await Promise.all([...bases].map(async ([tip, base]) => {
    if (!proofs.fateOf(tip)?.kept) return;
    const remotes = holders.remotes.map((view): RemoteView =>
      view.defaultBranch && changed.includes(view)
        ? { ...view, defaultBranch: { ...view.defaultBranch, stillHas: { ok: true, value: base } } }
        : view
    );
    const fate = (await proveKept(root, [tip], { ...holders, remotes })).fateOf(tip);
    if (fate?.kept === false) doubted.set(tip, { ...fate, fetchFrom: changed[0]?.name });
  }));
  return doubted;
}

/**
 * A pull request whose last commit was made on GitHub has a head that was never fetched. Where its
 * list of commits has a tip that is not yet proven, this gives it again with that tip for a head.
 */
async function findEarlierHeads(
  cache: PullRequestCache,
  refs: RefsToProve["refs"],
  pullRequests: readonly PullRequest[],
  proofs: Proofs,
): Promise<PullRequest[]> {
  const unproven = refs.filter(([, id]) => proofs.fateOf(id)?.kept === false);
  const found = await Promise.all(unproven.flatMap(([ref, id]) =>
    pullRequests
      .filter(({ state, headBranch, headCommit }) =>
        state === "MERGED" && headBranch === branchOf(ref) && !proofs.fateOf(headCommit)
      )
      .map(async (one) =>
        (await cache.commitsOf(one)).includes(id) ? [{ ...one, headCommit: id }] : []
      )
  ));
  return found.flat();
}
