/** Finding commits whose change a remote has under another id: rebased or squashed ones. */

import { changedPaths, placelessPatches, type Span } from "../../git/history/patches.ts";
import { type Commit, listRecentCommits, reachedIn } from "../../git/history/commits.ts";

/** A commit on a remote that holds the work of a local one. */
export interface Rewrite {
  how: "rebased" | "squashed";
  equivalent: string;
}

/** A change made here: one commit's, or that of a commit and all before it back to a base. */
interface Attempt extends Span {
  commit: Commit;
  /** The commits whose work it holds. */
  covers: Commit[];
}

// A missed match only blocks a removal, so these limits cannot lose work.
const MAX_CANDIDATES = 5000;
const MAX_REBASED = 200;
const MAX_SQUASH_ENDS = 10;
const MAX_BASES = 5;

/**
 * Looks among the commits that `held` reaches for rewrites of those in `ahead`, which has, for each
 * tip, its commits that no remote has.
 */
export async function findRewrites(
  root: string,
  graph: ReadonlyMap<string, Commit>,
  ahead: readonly (readonly Commit[])[],
  held: readonly string[],
): Promise<Map<Commit, Rewrite>> {
  const rewrites = new Map<Commit, Rewrite>();
  const attempts = ahead.flatMap((commits) => attemptsFor(graph, commits));
  if (attempts.length === 0) return rewrites;

  const since = attempts.reduce(
    (oldest, { commit }) => Math.min(oldest, commit.authoredAt),
    Infinity,
  );
  const recent = await listRecentCommits(root, held, { since, most: MAX_CANDIDATES });
  const candidates = recent.flatMap((commit) =>
    commit.parents.slice(0, 1).map((from) => ({ from, to: commit.id, commit }))
  );
  if (candidates.length === 0) return rewrites;

  const paths = await describeEach(changedPaths, root, [...attempts, ...candidates]);
  const byPaths = Map.groupBy(candidates, (candidate) => paths.get(candidate));
  // Work that was done and undone changes nothing, and so would match anything that does not.
  const undone = new Set(attempts.filter((one) => !paths.get(one)).map(({ commit }) => commit));
  const real = attempts.filter(({ commit }) => !undone.has(commit));
  // An older commit with the same change is one that has been reverted since.
  const isLater = (candidate: Commit, { commit }: Attempt): boolean =>
    candidate.committedAt >= commit.authoredAt;
  const pairs = real.flatMap((attempt) =>
    (byPaths.get(paths.get(attempt)) ?? []).filter(({ commit }) => isLater(commit, attempt))
      .map((candidate) => ({ attempt, candidate }))
  );
  const compared = new Set(pairs.flatMap(({ attempt, candidate }) => [attempt, candidate]));
  const patches = await describeEach(placelessPatches, root, [...compared]);

  const byTree = new Map(recent.map((commit) => [commit.tree, commit]));
  const accept = ({ covers }: Attempt, equivalent: string): void => {
    const how = covers.length > 1 ? "squashed" : "rebased";
    for (const commit of covers) rewrites.set(commit, { how, equivalent });
  };
  for (const { attempt, candidate } of pairs) {
    if (patches.get(attempt) === patches.get(candidate)) accept(attempt, candidate.to);
  }
  for (const attempt of real) {
    const equivalent = byTree.get(attempt.commit.tree);
    if (equivalent && isLater(equivalent, attempt)) accept(attempt, equivalent.id);
  }
  return rewrites;
}

async function describeEach(
  describe: (root: string, spans: readonly Span[]) => Promise<string[]>,
  root: string,
  spans: readonly Span[],
): Promise<Map<Span, string | undefined>> {
  const descriptions = await describe(root, spans);
  return new Map(spans.map((span, index) => [span, descriptions[index]]));
}

function attemptsFor(graph: ReadonlyMap<string, Commit>, commits: readonly Commit[]): Attempt[] {
  const single = commits.slice(0, MAX_REBASED).flatMap((commit) =>
    // A merge may hold work of its own, which no diff against one parent isolates.
    commit.parents.length === 1
      ? commit.parents.map((from) => ({ from, to: commit.id, commit, covers: [commit] }))
      : []
  );
  const whole = commits.slice(0, MAX_SQUASH_ENDS).flatMap((commit) => {
    const covers = [...reachedIn(graph, [commit.id])];
    if (covers.length === 1 && commit.parents.length === 1) return [];
    const bases = new Set(covers.flatMap(({ parents }) => parents).filter((id) => !graph.has(id)));
    return [...bases].slice(0, MAX_BASES).map((from) => ({ from, to: commit.id, commit, covers }));
  });
  return [...single, ...whole];
}
