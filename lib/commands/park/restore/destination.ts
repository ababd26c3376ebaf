/** Choosing which park to restore, and where it can go. Read-only. */

import { dirname, join } from "node:path";
import { locateAt } from "../../../git/checkout.ts";
import { listLinkedWorktrees } from "../../../git/worktrees.ts";
import { StewardError } from "../../../base/errors.ts";
import { exists } from "../../../base/files/read.ts";
import { isWithin, pathKey, realPath } from "../../../base/files/paths.ts";
import type { Places } from "../../../base/places.ts";
import { shellCommand } from "../../../base/text/escape.ts";
import { findClone } from "../../../store/checkouts/clones.ts";
import { transplant } from "../../../store/checkouts/whereabouts.ts";
import { type Park, type RestoreDestination, worktreesIn } from "../../../store/parks/park.ts";
import { listIds, listParks, readPark, readState } from "../../../store/parks/records.ts";
import { isVacant } from "../transit.ts";

/** The park with this id, or else the newest of the worktree that was at this path. */
export function findPark(places: Places, name: string): Park {
  const named = listIds(places).includes(name) ? [readPark(places, name)] : [];
  const path = pathKey(realPath(name));
  const parks = listParks(places).filter(({ id }) => readState(places, id) !== "partial");
  const park = parks.find(({ id }) => id === named[0]?.id) ??
    parks.find(({ root }) => pathKey(root) === path);
  if (park) return park;
  const outer = parks.find(({ worktrees }) => worktrees.some(({ root }) => pathKey(root) === path));
  if (outer) {
    throw new StewardError(`it was parked as a part of "${outer.root}"`, {
      fix: `Restore the whole: steward restore ${outer.id}`,
    });
  }
  throw new StewardError("no park has that id, path or name", { fix: "See steward park --list." });
}

/**
 * The park's own path or `to`, with a name for each git folder that its repository has free. If the
 * repository has moved or been cloned again, the paths follow it.
 */
export async function chooseDestination(
  places: Places,
  park: Park,
  to: string | undefined,
): Promise<RestoreDestination> {
  const [own] = park.worktrees;
  if (!own) throw new StewardError(`the record of the park ${park.id} names no worktree`);
  const { isMissing, ...clone } = await findClone(places, { ...park, checkout: own });
  const isMoved = isMissing || clone.commonDir !== own.commonDir;
  const placed = park.worktrees.map((one) =>
    isMoved && one.commonDir === own.commonDir ? transplant({ ...one, linked: true }, clone) : one
  );
  const gitDirs: string[] = [];
  for (const { gitDir } of placed) {
    let free = gitDir;
    for (let n = 1; !isVacant(free) || gitDirs.includes(free); n++) free = `${gitDir}${n}`;
    gitDirs.push(free);
  }
  const root = to === undefined ? placed[0]?.root ?? park.root : realPath(to);
  return { root, gitDirs, clone: isMoved ? clone : undefined, needsClone: isMissing || undefined };
}

/** Throws unless the park can be restored there without replacing anything. */
export function requireRoom(park: Park, destination: RestoreDestination): void {
  const { root, gitDirs, clone, needsClone } = destination;
  const elsewhere = `steward restore ${park.id} --to PATH`;
  const taken = [root, ...gitDirs].find((path) => !isVacant(path));
  if (taken !== undefined) {
    throw new StewardError(`"${taken}" exists already`, {
      fix: `Nothing is ever overwritten. Choose another place: ${elsewhere}`,
    });
  }
  for (const { primary, commonDir } of worktreesIn(park, destination)) {
    if (needsClone && primary === clone?.primary && park.project && isVacant(primary)) continue;
    if (locateAt(primary).kind !== "checkout" || !exists(join(commonDir, "objects"))) {
      throw new StewardError(`its repository is no longer at "${primary}"`, {
        fix: "Put it back there, or run this in another clone of it.",
      });
    }
    if (isWithin(commonDir, root) && !isWithin(dirname(park.root), root)) {
      throw new StewardError(`"${root}" is inside git's own folder`, { fix: elsewhere });
    }
    const stale = listLinkedWorktrees(commonDir).find((other) => isWithin(root, other.root));
    if (stale) {
      const forget = shellCommand("git", "-C", primary, "worktree", "remove", stale.root);
      throw new StewardError(`git still has a worktree on record at "${stale.root}"`, {
        fix: `Have git forget it: ${forget}\nOr choose another place: ${elsewhere}`,
      });
    }
  }
}
