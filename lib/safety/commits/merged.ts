/** Whether a branch's work has reached the default branch, where no pull request says so. */

import { probe } from "../../base/probe.ts";
import type { Work } from "../work.ts";
import { proveKept } from "./kept.ts";

/** Those of one repository's works that were merged, rebased or squashed into its default branch. */
export async function findMerged(works: readonly Work[]): Promise<Work[]> {
  // A branch on which nothing was committed is in the default branch too, and so is one whose
  // commits were reset away. So the last commit that was made on it must be there as well.
  const candidates = works.flatMap((work) => {
    const own = work.tips.ok
      ? work.tips.value.find(({ branch }) => branch === work.branch)
      : undefined;
    return own?.lastMade && !own.isDefault ? [{ work, ids: [own.id, own.lastMade] }] : [];
  });
  const { repositoryRoot, defaultTips = [] } = candidates[0]?.work ?? {};
  if (!repositoryRoot || defaultTips.length === 0) return [];
  const holders = { remotes: [], pullRequests: [], parked: [], localDefault: defaultTips };
  const proofs = await probe(() =>
    proveKept(repositoryRoot, candidates.flatMap(({ ids }) => ids), holders)
  );
  return candidates.filter(({ ids }) =>
    proofs.ok && ids.every((id) => proofs.value.fateOf(id)?.kept)
  )
    .map(({ work }) => work);
}
