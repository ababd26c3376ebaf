/** What the sweep asks of the parks. Read-only, and next to free while nothing is parked. */

import type { Checkout } from "../../git/checkout.ts";
import { exists } from "../../base/files/read.ts";
import { pathKey } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { probe, probeSync } from "../../base/probe.ts";
import {
  listIds,
  listParks,
  type Park,
  parkPath,
  readDestination,
  readPark,
  readState,
} from "./records.ts";

/** A record is never rewritten, and a sweep asks after it once for each worktree. */
const records = new Map<string, Park>();

/** The finished parks that have a worktree of this repository. */
function parksOf(places: Places, commonDir: string): Park[] {
  return listIds(places).flatMap((id) => {
    const key = parkPath(places, id);
    const read = probeSync(() => records.get(key) ?? readPark(places, id));
    if (!read.ok || !read.value) return [];
    records.set(key, read.value);
    const isOurs = read.value.worktrees.some((one) =>
      pathKey(one.commonDir) === pathKey(commonDir)
    );
    return isOurs && readState(places, id) === "saved" ? [read.value] : [];
  });
}

/** The commits that a repository's finished parks pin. The refs may since have been deleted. */
export function parkedCommits(places: Places, commonDir: string): string[] {
  const pinned = parksOf(places, commonDir).flatMap(({ worktrees }) => worktrees)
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
  for (const park of parksOf(places, checkout.commonDir)) {
    const matches = await probe(async () => {
      if (!isHere(park.root) && !isHere(readDestination(places, park.id, "restored")?.root)) {
        return false;
      }
      // Most sweeps have no park to compare, and need not load all that it takes.
      const { holdsEverything } = await import("./compare.ts");
      return await holdsEverything(places, park, checkout);
    });
    if (matches.ok && matches.value) return park.id;
  }
  return undefined;
}

/** The newest finished park of each worktree that is gone, by the {@linkcode pathKey} of its folder. */
export function parkedWorktrees(places: Places): Map<string, Park> {
  const parks = listParks(places).filter(({ id, root }) =>
    readState(places, id) === "saved" && !exists(root)
  );
  return new Map(parks.reverse().map((park) => [pathKey(park.root), park]));
}
