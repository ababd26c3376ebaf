/** Proving that commits would outlive their branch. All of a repository's are proven at once. */

import { type Commit, findCommits, listCommits, reachedIn } from "../../git/history/commits.ts";
import { probe } from "../../base/probe.ts";
import type { PullRequest } from "../../interfaces/forge.ts";
import type { RemoteView } from "./repository.ts";
import { findRewrites } from "./rewritten.ts";

/** Why a commit's work is kept, and the commit to start from to have it again. */
export type Proof =
  | { how: "pushed" | "local" | "parked" | "rebased" | "squashed"; commit: string }
  | { how: "merged"; commit: string; pullRequest: number; remote: string };

/** What would become of the commits up to one tip. */
export type Fate =
  | { kept: true; proof: Proof }
  | {
    kept: false;
    commits: Commit[];
    /** A remote that had them when it was last fetched, and has changed since. */
    fetchFrom?: string;
  };

/** The answers for a repository. */
export interface Proofs {
  /** Undefined for a tip that the repository turns out not to have. */
  fateOf(tip: string): Fate | undefined;
  /** Whether two commits are the same, or one is the other with further unmerged work on top. */
  related(a: string, b: string): boolean;
}

/** What else may hold a repository's commits. */
export interface Holders {
  remotes: readonly RemoteView[];
  pullRequests: readonly PullRequest[];
  /** Commits that a verified park pins. */
  parked: readonly string[];
  /** The tip of the default branch here, if that stays. It counts only with no remote. */
  localDefault: readonly string[];
}

/** Finds, for each tip, the proof that its work is kept or the commits that are not. */
export async function proveKept(
  root: string,
  tips: readonly string[],
  holders: Holders,
): Promise<Proofs> {
  const { remotes, pullRequests, parked } = holders;
  const heads = pullRequests.map(({ headCommit }) => headCommit);
  const known = await findCommits(root, [
    ...tips,
    ...heads,
    ...parked,
    ...remotes.flatMap(heldBy),
  ]);
  const commitsOf = (ids: readonly string[]): string[] => ids.flatMap((id) => known.get(id) ?? []);

  const hosted = remotes.length > 0;
  const held = hosted ? [...new Set(commitsOf(remotes.flatMap(heldBy)))] : holders.localDefault;
  const listed = await listCommits(root, commitsOf([...tips, ...heads, ...parked]), held);
  const graph = new Map(listed.map((commit) => [commit.id, commit]));

  const proofs = new Map<Commit, Proof>();
  for (const commit of reachedIn(graph, commitsOf(parked))) {
    proofs.set(commit, { how: "parked", commit: commit.id });
  }
  for (const { name: remote, forgeName } of remotes) {
    const landed = pullRequests.filter((one) =>
      one.repository === forgeName && hasLanded(one, holders)
    );
    for (const { number: pullRequest, headCommit } of landed) {
      for (const commit of reachedIn(graph, [headCommit])) {
        proofs.set(commit, { how: "merged", commit: commit.id, pullRequest, remote });
      }
    }
  }
  const unproven = (tip: string): Commit[] =>
    [...reachedIn(graph, [tip])].filter((commit) => !proofs.has(commit));
  const ahead = [...new Set(commitsOf(tips))].map(unproven);
  // A partial clone may lack what the comparison needs. That leaves just those commits unproven.
  const rewrites = await probe(() => findRewrites(root, graph, ahead, held));
  for (const [commit, { how, equivalent }] of rewrites.ok ? rewrites.value : []) {
    proofs.set(commit, { how, commit: equivalent });
  }

  const reaches = (tip: string, id: string): boolean =>
    [...reachedIn(graph, [tip])].some((commit) => commit.id === id);
  return {
    related: (a, b) => a === b || reaches(a, b) || reaches(b, a),
    fateOf(tip) {
      const id = known.get(tip);
      if (id === undefined) return undefined;
      const commits = unproven(id);
      if (commits.length > 0) return { kept: false, commits };
      const commit = graph.get(id);
      const proof = commit && proofs.get(commit);
      return { kept: true, proof: proof ?? { how: hosted ? "pushed" : "local", commit: id } };
    },
  };
}

/**
 * The commits that a remote is taken to have. A tracking ref is only a cache, and is believed for
 * the default branch alone, and only if the remote cannot say better.
 */
function heldBy({ refs, defaultBranch }: RemoteView): string[] {
  const cached = defaultBranch ? [defaultBranch.lastFetched] : [];
  if (!refs.ok) return cached;
  const stillHas = defaultBranch?.stillHas;
  return [...refs.value.values(), ...!stillHas ? [] : stillHas.ok ? stillHas.value : cached];
}

/** Merged into a branch that was then deleted unmerged, a pull request has kept nothing. */
function hasLanded(pullRequest: PullRequest, holders: Holders, depth = 0): boolean {
  const { state, baseBranch, repository, closedAt = Infinity } = pullRequest;
  if (state !== "MERGED" || depth > 10) return false;
  const baseStands = holders.remotes.some(({ forgeName, refs, defaultBranch }) =>
    forgeName === repository &&
    (defaultBranch?.name === baseBranch || (refs.ok && refs.value.has(`refs/heads/${baseBranch}`)))
  );
  return baseStands ||
    holders.pullRequests.some((next) =>
      next.headBranch === baseBranch && (next.closedAt ?? 0) >= closedAt &&
      hasLanded(next, holders, depth + 1)
    );
}
