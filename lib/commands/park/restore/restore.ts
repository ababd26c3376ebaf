/**
 * Bringing a parked worktree back. It is built and checked in transit, then renamed into place, so
 * it is there whole or not at all. The park itself is never changed.
 */

import { openStore } from "../../../store/content/store.ts";
import { countFiles, type OnStep } from "../progress.ts";
import { exists } from "../../../base/files/read.ts";
import type { Places } from "../../../base/places.ts";
import { probe, probeSync } from "../../../base/probe.ts";
import { removeTemporaries, replaceFile } from "../../../base/files/write.ts";
import { reattach, type Reattached } from "./branches.ts";
import { buildFolders, returnLargeFiles } from "./build.ts";
import { FEWEST_TO_FINGERPRINT, takeFingerprint } from "./fingerprint.ts";
import { withoutLostFiles } from "./lost_objects.ts";
import { requireRoom } from "./destination.ts";
import { eraseAll } from "../erase.ts";
import {
  type Park,
  type ParkContents,
  parkPath,
  parkStoreFolder,
  readParkContents,
  type RestoreDestination,
} from "../../../store/parks/records.ts";
import { closeTransit, isVacant, moveFolder, movesOf } from "../transit.ts";

/** A worktree that is back. */
export interface Restored extends Reattached {
  /** What was left out because it can be rebuilt. */
  rebuildable: string[];
  /** Those of them that are build output beyond the budget. */
  overBudget: string[];
}

/** Restores a finished park. A failure leaves nothing there. The caller holds the parks' lock. */
export async function restorePark(
  places: Places,
  park: Park,
  destination: RestoreDestination,
  onStep?: OnStep,
): Promise<Restored> {
  requireRoom(park, destination);
  const { contents, notes } = await withoutLostFiles(park, await readParkContents(places, park));
  const moves = movesOf(park.id, contents, destination, "in");
  removeTemporaries(parkPath(places, park.id));
  const journal = parkPath(places, park.id, "restoring.json");
  replaceFile(journal, JSON.stringify(destination));
  const standings: Reattached[] = [];
  try {
    const store = openStore(parkStoreFolder(places, park.id));
    const onFile = countFiles("Restoring", moves.map(({ tree }) => tree), onStep);
    const written = await buildFolders(store, park, contents, moves, onFile);
    replaceFile(journal, JSON.stringify({ ...destination, written }));
    for (const [index, { transit }] of moves.slice(1).entries()) {
      const worktree = park.worktrees[index];
      if (!worktree) continue;
      const largeFiles = contents.worktrees[index]?.largeFiles ?? [];
      returnLargeFiles(store, largeFiles, { ...worktree, scratch: transit });
      standings.push(await reattach(park.id, worktree, transit));
    }
    requireRoom(park, destination);
    // The step that decides: before it a restore is undone, and after it finished.
    moveFolder(moves[0].transit, moves[0].place);
  } catch (error) {
    probeSync(() => settleRestore(places, park.id, contents, destination));
    throw error;
  }
  settleRestore(places, park.id, contents, destination);
  if (contents.files.entries.length >= FEWEST_TO_FINGERPRINT) {
    onStep?.("Checking");
    // Without one, a sweep is only slower.
    await probe(() => takeFingerprint(places, park, contents, destination.root));
  }
  return {
    branch: standings[0]?.branch,
    notes: [...notes, ...standings.flatMap(({ notes }) => notes)],
    rebuildable: contents.files.rebuildable,
    overBudget: contents.files.overBudget ?? [],
  };
}

/** Finishes a restore whose worktree is in place, and undoes any other. Gives true if finished. */
export function settleRestore(
  places: Places,
  id: string,
  contents: ParkContents,
  destination: RestoreDestination,
): boolean {
  const moves = movesOf(id, contents, destination, "in");
  const [worktree, ...gitFolders] = moves;
  const journal = parkPath(places, id, "restoring.json");
  // The worktree's folder is made first and deleted last, so git folders wait without it only once
  // it has been moved into place.
  const isPlaced = !exists(worktree.transit) && !isVacant(worktree.place) &&
    gitFolders.every(({ transit, place }) => exists(transit) || exists(place));
  if (isPlaced) {
    for (const { transit, place } of gitFolders) if (exists(transit)) moveFolder(transit, place);
  } else for (const { transit } of moves.toReversed()) eraseAll(transit);
  closeTransit(moves);
  if (isPlaced) Deno.renameSync(journal, parkPath(places, id, "restored.json"));
  else Deno.removeSync(journal);
  return isPlaced;
}
