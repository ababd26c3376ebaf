/** Giving repositories back the objects that a park keeps for them. */

import type { Places } from "../../../base/places.ts";
import { probe } from "../../../base/probe.ts";
import { NO_HOOKS, writeGit } from "../../../git/write.ts";
import { isWhole, returnHistory } from "../../../store/objects/return_history.ts";
import type { Park, SavedWorktree } from "../../../store/parks/park.ts";

/** `worktrees` are the park's own, with the paths of the clones that they go into. */
export async function returnParkedHistory(
  places: Places,
  { copy, packs }: Park,
  worktrees: readonly SavedWorktree[],
): Promise<void> {
  for (const [index, { primary, tips }] of worktrees.entries()) {
    if (copy) {
      await returnHistory(
        places,
        copy,
        packs.filter(({ worktree }) => worktree === index),
        primary,
      );
    }
    // A clone that was made before the park may lack the pushed commits that it builds on.
    if (await isWhole(primary, ...tips)) continue;
    await probe(() =>
      writeGit(primary, "fetch", { flags: ["--all", "--quiet"], network: true, config: NO_HOOKS })
    );
  }
}
