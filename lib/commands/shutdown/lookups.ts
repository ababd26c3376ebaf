/** The questions to the network that more than one phase has. Each is put once. */

import { FORGE } from "../../adapters/forges/forge.ts";
import { findDefaultBranch, readRefs } from "../../git/refs.ts";
import { askDefaultBranch, findDestination } from "../../git/remote/upstream.ts";
import { memoize } from "../../base/concurrency.ts";
import { probe } from "../../base/probe.ts";
import type { DetailedPullRequest } from "../../interfaces/forge.ts";
import type { LocalRepository } from "../../model/worktree/repository.ts";

export interface Lookups {
  /**
   * The default branch as the remote has it now and as git last heard it, which differ after a
   * rename. None if neither tells.
   */
  defaultBranches(remote: string | undefined): Promise<string[]>;
  /** Throws if gh cannot tell. */
  pullRequest(branch: string | undefined): Promise<DetailedPullRequest | undefined>;
}

export function createLookups(root: string, { git }: LocalRepository): Lookups {
  const config = git?.config ?? new Map();
  const forge = FORGE.findRepository(config);
  return {
    defaultBranches: memoize(async (remote) => {
      const [refs, asked] = await Promise.all([
        readRefs(root),
        probe(async () => remote && await askDefaultBranch(root, config, remote)),
      ]);
      const current = asked.ok ? asked.value : undefined;
      const heard = findDefaultBranch(refs, config, remote) ??
        findDefaultBranch(refs, config, undefined);
      // Where git was never told, `heard` is only a guess.
      const names = current && !refs.has(`refs/remotes/${remote}/HEAD`)
        ? [current]
        : [current, heard];
      return [...new Set(names.flatMap((name) => name || []))];
    }),
    pullRequest: memoize(async (branch) => {
      const destination = findDestination(config, branch);
      if (!forge || !destination?.branch) return undefined;
      const owner = destination.targets[0]?.hosted?.owner;
      return await FORGE.findPullRequest(forge, destination.branch, owner);
    }),
  };
}
