/** What the sweep asks of the parks. Read-only, and next to free while nothing is parked. */

import type { Checkout } from "../../git/checkout.ts";
import type { Refs } from "../../git/refs.ts";
import { dirname } from "../../base/files/quick_path.ts";
import { pathKey } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { probe, probeSync } from "../../base/probe.ts";
import { followMoves } from "../../model/worktree/moves.ts";
import { listMoves } from "../checkouts/moves.ts";
import { listSeries } from "../checkouts/series.ts";
import { stampOf } from "../checkouts/whereabouts.ts";
import { isMissing } from "../files/manifest.ts";
import { entryOfPack } from "../objects/contents.ts";
import { inStore, readBlobs } from "../objects/read.ts";
import { readRuns } from "../journal/journal.ts";
import type { Park, SavedBranch } from "./park.ts";
import { listIds, listParks, parkPath, readDestination, readPark, readState } from "./records.ts";

/** A sweep asks after each record once for each worktree. */
const records = new Map<string, Park>();

/** Which parks to leave out of account. */
export type IgnoredParks = "all" | "restored";

/** The finished parks of this repository's worktrees. */
function parksOf(places: Places, commonDir: string, ignored?: IgnoredParks): Park[] {
  if (ignored === "all") return [];
  return listIds(places).flatMap((id) => {
    const key = parkPath(places, id);
    const read = probeSync(() => records.get(key) ?? readPark(places, id));
    if (!read.ok || !read.value) return [];
    const park = read.value;
    records.set(key, park);
    const isOurs = park.worktrees.some((one) => pathKey(one.commonDir) === pathKey(commonDir)) ||
      (park.commonDirStamp !== undefined && park.commonDirStamp === stampOf(commonDir));
    if (!isOurs || readState(places, id) !== "saved") return [];
    return ignored === "restored" && readDestination(places, id, "restored") ? [] : [park];
  });
}

function hasWholeHistory({ packs }: Park): boolean {
  return !packs.some(({ isFiltered }) => isFiltered);
}

/**
 * The commits that a repository's finished parks keep. A park's word is not enough: its packs are
 * read back, or else one of `refs` must be the ref that an earlier release made for the commit.
 */
export async function parkedCommits(
  places: Places,
  commonDir: string,
  refs: Refs,
  ignored?: IgnoredParks,
): Promise<string[]> {
  const parks = parksOf(places, commonDir, ignored);
  const tipsOf = ({ worktrees }: Park): string[] => worktrees.flatMap(({ tips }) => tips);
  const pinned = new Set(
    refs.entries().filter(([name]) => name.startsWith("refs/steward/")).map(([, { id }]) => id),
  );
  const kept = parks.filter(({ oldRefs }) => oldRefs === "needed").flatMap(tipsOf).filter((id) =>
    pinned.has(id)
  );
  const stored = parks.filter((park) => park.oldRefs !== "needed" && hasWholeHistory(park));
  for (const [repository, own] of Map.groupBy(stored, ({ copy }) => copy?.repository)) {
    if (repository === undefined) continue;
    const packs = own.flatMap(({ packs }) => packs).filter(({ defaultBranch }) => !defaultBranch)
      .map(entryOfPack);
    const read = await probe(() => readBlobs(inStore(places, { repository }), packs));
    const damaged = new Set((read.ok ? read.value : packs).map(({ blob }) => blob));
    kept.push(
      ...own.filter(({ packs }) => !packs.some(({ blob }) => damaged.has(blob))).flatMap(tipsOf),
    );
  }
  return [...new Set(kept)];
}

/** A repository's branches as its parks have them, and those that `clean` has deleted. */
export function listSavedBranches(places: Places, commonDir: string): SavedBranch[] {
  const runs = probeSync(() => readRuns(places, "clean"));
  return [
    ...parksOf(places, commonDir).flatMap(({ worktrees }) => worktrees[0]?.branches ?? []),
    ...(runs.ok ? runs.value : []).flatMap(({ branches }) => branches)
      .filter(({ primary }) =>
        [commonDir, dirname(commonDir)].map(pathKey).includes(pathKey(primary))
      ),
  ];
}

/** The id of an intact park that holds everything that the worktree holds now, if there is one. */
export async function matchingPark(
  places: Places,
  checkout: Checkout,
  ignored?: IgnoredParks,
): Promise<string | undefined> {
  const isHere = (root = ""): boolean => pathKey(root) === pathKey(checkout.root);
  for (const park of parksOf(places, checkout.commonDir, ignored).filter(hasWholeHistory)) {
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

/**
 * The newest finished park of each worktree that is gone, by the {@linkcode pathKey} of its folder.
 * If its project has moved since, that is the folder in the new place.
 */
export function parkedWorktrees(places: Places): Map<string, Park> {
  const parks = listParks(places).filter(({ id }) => readState(places, id) === "saved");
  const moves = parks.length > 0 ? listMoves(listSeries(places)) : [];
  const placed = parks.reverse()
    .map((park) => ({ park, root: followMoves(moves, park.root, park.createdAt) }));
  return new Map(
    placed.filter(({ root }) => isMissing(root, "")).map(({ park, root }) => [pathKey(root), park]),
  );
}
