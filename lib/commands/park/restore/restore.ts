/**
 * Bringing a parked worktree back. It is built and checked in transit, then renamed into place, so
 * it is there whole or not at all. The park itself is never changed.
 */

import { exists } from "../../../base/files/read.ts";
import { removeTemporaries } from "../../../base/files/write.ts";
import type { Places } from "../../../base/places.ts";
import { probeSync } from "../../../base/probe.ts";
import { NO_HOOKS, writeGit } from "../../../git/write.ts";
import { damagedCopy } from "../../../store/objects/contents.ts";
import { inStore } from "../../../store/objects/read.ts";
import type { Copy } from "../../../store/objects/repository.ts";
import { returnHistory } from "../../../store/objects/return_history.ts";
import {
  DESTINATION,
  type Park,
  type ParkContents,
  type RestoreDestination,
  worktreesIn,
} from "../../../store/parks/park.ts";
import { parkPath, readParkContents } from "../../../store/parks/records.ts";
import { buildInTransit, cloneProject, describeCloning } from "../clone.ts";
import { eraseAll } from "../erase.ts";
import { countFiles, type OnStep } from "../progress.ts";
import { closeTransit, foldersOf, isVacant, moveFolder, movesOf } from "../transit.ts";
import { reattach, type Reattached } from "./branches.ts";
import { buildFolders, returnLargeFiles } from "./build.ts";
import { requireRoom } from "./destination.ts";
import { returnParkedHistory } from "./history.ts";
import { describeLostFiles } from "./lost_objects.ts";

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
  const contents = await readParkContents(places, park);
  const { copy } = park;
  if (!copy) throw damagedCopy(`the park ${park.id}`);
  const notes = await makeClone(places, { ...park, copy }, destination, onStep);
  const worktrees = worktreesIn(park, destination);
  await returnParkedHistory(places, park, worktrees);

  const moves = movesOf(park.id, contents, destination, "in");
  removeTemporaries(parkPath(places, park.id));
  const journal = parkPath(places, park.id, "restoring.json");
  DESTINATION.write(journal, destination);
  const standings: Reattached[] = [];
  try {
    const store = inStore(places, copy);
    const onFile = countFiles("Restoring", moves.map(({ tree }) => tree), onStep);
    const { written, lost } = await buildFolders(
      { store, worktrees, origin: foldersOf(park) },
      moves,
      onFile,
    );
    notes.push(...describeLostFiles(lost));
    DESTINATION.write(journal, { ...destination, written });
    for (const [index, { transit }] of moves.slice(1).entries()) {
      const worktree = worktrees[index];
      if (!worktree) continue;
      await returnLargeFiles(store, contents.worktrees[index]?.largeFiles ?? [], {
        ...worktree,
        scratch: transit,
      });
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
  return {
    branch: standings[0]?.branch,
    notes: [...notes, ...standings.flatMap(({ notes }) => notes)],
    rebuildable: contents.rebuildable,
    overBudget: contents.overBudget ?? [],
  };
}

/** Makes the park's repository again if it has gone, and gives a note that says so. */
async function makeClone(
  places: Places,
  { project, packs, copy }: Park & { copy: Copy },
  { clone, needsClone }: RestoreDestination,
  onStep?: OnStep,
): Promise<string[]> {
  if (!needsClone || !clone || !project || !isVacant(clone.primary)) return [];
  onStep?.("Making its repository again");
  await buildInTransit(clone.primary, async (folder) => {
    await cloneProject(project, folder);
    const shared = packs.filter(({ defaultBranch, worktree }) => defaultBranch && worktree === 0);
    const { defaultBranch, tips: [tip] = [] } = shared.at(-1) ?? {};
    if (!tip) return;
    await returnHistory(places, copy, shared, folder);
    await writeGit(folder, "checkout", {
      flags: ["--quiet", `-B${defaultBranch}`],
      names: [tip],
      config: NO_HOOKS,
    });
  });
  return [
    `Its repository had gone, and has been ${describeCloning(project)}, at ${clone.primary}.`,
  ];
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
