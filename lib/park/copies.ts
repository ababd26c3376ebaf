/** What the sweep asks of the parks. Read-only, and next to free while nothing is parked. */

import type { Checkout } from "../git/checkout.ts";
import { pathKey } from "../system/paths.ts";
import type { Places } from "../system/places.ts";
import { probe } from "../system/probe.ts";
import { listSaved, readDestination } from "./store.ts";

/** The commits that a repository's finished parks pin. The refs may since have been deleted. */
export function parkedCommits(places: Places, commonDir: string): string[] {
  const pinned = listSaved(places).flatMap(({ worktrees }) => worktrees)
    .filter((worktree) => pathKey(worktree.commonDir) === pathKey(commonDir))
    .flatMap(({ pins }) => Object.entries(pins))
    .filter(([name]) => !/^refs\/steward\/[^/]+\/\d+\/tags\//.test(name));
  return [...new Set(pinned.map(([, id]) => id))];
}

/** The id of an intact park that holds everything that the worktree holds now, if there is one. */
export async function matchingPark(
  places: Places,
  checkout: Checkout,
): Promise<string | undefined> {
  const isHere = (root = ""): boolean => pathKey(root) === pathKey(checkout.root);
  for (const park of listSaved(places)) {
    const matches = await probe(async () => {
      if (!isHere(park.root) && !isHere(readDestination(places, park.id, "restored")?.root)) {
        return false;
      }
      // Hashing files takes node:crypto, which takes longer to load than Deno does to start.
      const { holdsEverything } = await import("./match.ts");
      return await holdsEverything(places, park, checkout);
    });
    if (matches.ok && matches.value) return park.id;
  }
  return undefined;
}
