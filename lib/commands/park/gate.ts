/**
 * The gate: no worktree is removed except through {@linkcode parkWorktree}.
 *
 * The order of its steps, and why:
 *
 * 1. Survey the worktree and ask the sweep, so that a refusal comes before any write.
 * 2. Save (`partial`). The worktree is only read, so dying here costs just the copy.
 * 3. Verify, by reading every byte back from where a restore would get it. Then write the second
 *    copy into the git folder, and read that back too.
 * 4. Ask the sweep again and look for changes, since saving may have taken minutes. Last of all,
 *    look for processes that are using the worktree.
 * 5. Move the git folders and then the worktree aside (`moving`). No path leads to them any more,
 *    and a rename can be taken back. Git folders go first, since `git worktree prune` would take
 *    one that had lost its worktree.
 * 6. Compare what was moved with the copy, byte for byte. Only now is that free of a race with
 *    whoever opens files by name. Any difference puts everything back.
 * 7. Delete (`deleting`), file by file and only what the park lists, so that a file which a
 *    process still in the folder has added or changed since step 6 stays.
 * 8. Record the park as finished (`saved`).
 *
 * A run that dies is taken up by {@linkcode settleRemoval}: back before step 7, onward from it.
 * The caller holds the lock on the parks throughout.
 */

import { basename } from "node:path";
import { takeInventory } from "../../store/parks/inventory.ts";
import { findChanges, type Manifest } from "../../store/files/manifest.ts";
import { markIfDamaged } from "../../store/objects/repack.ts";
import { repositoryPath } from "../../store/objects/repository.ts";
import { writeBackup } from "../../store/parks/backup.ts";
import { folderOf, type Park, type ParkContents } from "../../store/parks/park.ts";
import {
  listIds,
  readPark,
  readParkContents,
  readState,
  setState,
} from "../../store/parks/records.ts";
import { verifyPark } from "../../store/parks/verify.ts";
import { StewardError } from "../../base/errors.ts";
import { exists } from "../../base/files/read.ts";
import { randomToken } from "../../base/files/hash.ts";
import type { Places } from "../../base/places.ts";
import { probe, probeSync } from "../../base/probe.ts";
import type { Sweep } from "../../safety/sweep.ts";
import { listSome, slugify } from "../../base/text/format.ts";
import { returnParkedHistory } from "./restore/history.ts";
import { eraseSaved } from "./erase.ts";
import { createOccupancyCheck, renameUnlessOpen } from "./occupants.ts";
import { countFiles, type OnStep } from "./progress.ts";
import {
  type ParkConditions,
  requireRemovable,
  requireWorktree,
  rowsAt,
  sweepWorktrees,
} from "./removable.ts";
import { discardPark, savePark } from "./save.ts";
import {
  closeTransit,
  foldersOf,
  isVacant,
  type Move,
  moveFolder,
  type Moves,
  movesOf,
  openTransit,
} from "./transit.ts";

/** A finished park. */
export interface Parked {
  park: Park;
  /** What it holds of the worktree's folder, and what it left out. */
  files: Manifest;
  /** Folders with something in them that was written late, or could not be deleted. */
  leftBehind: string[];
}

/** Options for {@linkcode parkWorktree}. */
export interface GateOptions {
  keep: boolean;
  now: number;
  conditions?: ParkConditions;
  /** Called before anything is written, so that a journal can name the park. */
  onBegin?(id: string, root: string): void;
  onStep?: OnStep;
}

/** Saves the worktree at `path` and, unless `keep`, removes it. A failure leaves it as it was. */
export async function parkWorktree(
  places: Places,
  path: string,
  { keep, now, conditions, onBegin, onStep }: GateOptions,
): Promise<Parked> {
  const found = await takeInventory(places, requireWorktree(places, path));
  const askSweep = async (): Promise<Sweep> => {
    const swept = await sweepWorktrees(places, [found], conditions);
    requireRemovable(found, swept.rows);
    conditions?.require?.(swept.rows);
    return swept;
  };
  const { rows, facts } = await askSweep();

  const id = unusedId(places, found.root);
  onBegin?.(id, found.root);
  const claims = {
    sessionIds: rows.filter(({ source }) => source !== "worktree").map((row) => row.sessionId),
    transcripts: [...facts.values()].flatMap(({ session }) => session.transcripts),
    branchesOf: (root: string) => rowsAt(rows, root).flatMap((row) => row.recordedBranches),
  };
  let moves: Moves | undefined;
  try {
    const { park, contents } = await savePark(places, id, found, claims, { now, onStep });
    onStep?.("Reading the copy back");
    await verifyNewPark(places, park, contents);
    await writeBackup(places, park);

    moves = movesOut(park, contents);
    if (!keep) await askSweep();
    const trees = moves.map(({ tree }) => tree);
    const onChecked = countFiles("Checking", trees, onStep);
    for (const { place, tree } of moves) {
      refuseChanges(findChanges(place, tree, "looks", onChecked));
    }
    if (keep) {
      setState(places, id, "saved");
      return { park, files: folderOf(contents), leftBehind: [] };
    }

    await createOccupancyCheck(places, conditions)(moves.map(({ place }) => place));
    setState(places, id, "moving");
    for (const { place, transit } of moves.toReversed()) {
      openTransit(transit);
      renameUnlessOpen(place, transit);
    }
    const onCompared = countFiles("Comparing", trees, onStep);
    for (const { transit, tree } of moves) {
      refuseChanges(findChanges(transit, tree, "bytes", onCompared));
    }
    return deleteMoved(places, park, moves, countFiles("Removing", trees, onStep));
  } catch (error) {
    // If undoing fails too, the state on record has the next run take it up.
    await probe(async () => {
      const state = readState(places, id);
      if (state === "partial" || (state === "moving" && moves && moveBack(moves))) {
        await discardPark(places, id, readPark(places, id));
      }
    });
    throw error;
  }
}

/** Git does not write again an object that it has, so the next try must not meet the same damaged one. */
async function verifyNewPark(places: Places, park: Park, contents: ParkContents): Promise<void> {
  try {
    await verifyPark(places, park, contents);
  } catch (error) {
    if (park.copy) await markIfDamaged(repositoryPath(places, park.copy.repository));
    throw error;
  }
}

/** Takes up a park that was left `moving` or `deleting`. Gives undefined if it was undone. */
export async function settleRemoval(places: Places, park: Park): Promise<Parked | undefined> {
  const contents = await readParkContents(places, park);
  const moves = movesOut(park, contents);
  // While its git folder was aside, nothing kept its objects from `git gc`.
  await returnParkedHistory(places, park, park.worktrees);
  if (readState(places, park.id) === "deleting" || !moveBack(moves)) {
    // Days may have passed since the copy was verified.
    await verifyPark(places, park, contents);
    await createOccupancyCheck(places)(moves.map(({ transit }) => transit));
    return deleteMoved(places, park, moves);
  }
  const isIntact = ({ place, tree }: Move): boolean => {
    const changes = probeSync(() => findChanges(place, tree, "bytes"));
    return changes.ok && changes.value.length === 0;
  };
  // Somebody may have cleared up the half-moved worktree, which leaves this the only copy.
  if (moves.every(isIntact)) await discardPark(places, park.id, park);
  else setState(places, park.id, "saved");
  return undefined;
}

function movesOut(park: Park, contents: ParkContents): Moves {
  return movesOf(park.id, contents, foldersOf(park), "out");
}

/** Puts back whatever was moved aside. Does nothing, and gives false, if a place has been taken. */
function moveBack(moves: Moves): boolean {
  const moved = moves.filter(({ transit }) => exists(transit));
  if (!moved.every(({ place }) => isVacant(place))) return false;
  for (const { transit, place } of moved) moveFolder(transit, place);
  closeTransit(moves);
  return true;
}

function deleteMoved(places: Places, park: Park, moves: Moves, onFile?: () => void): Parked {
  setState(places, park.id, "deleting");
  for (const { transit, tree } of moves) eraseSaved(transit, tree, onFile);
  closeTransit(moves);
  setState(places, park.id, "saved");
  const leftBehind = moves.map(({ transit }) => transit).filter(exists);
  return { park, files: moves[0].tree, leftBehind };
}

function refuseChanges(changed: readonly string[]): void {
  if (changed.length === 0) return;
  throw new StewardError(`it changed while it was being saved: ${listSome(changed)}`, {
    fix: "Stop whatever is working in it, and park it again.",
  });
}

/** Plain ASCII, since it names a folder and refs, and people type it. */
function unusedId(places: Places, root: string): string {
  const name = slugify(basename(root).replace(/[^ -~]/g, ""), 32) || "worktree";
  for (;;) {
    const id = `${name}-${randomToken(6)}`;
    if (!listIds(places).includes(id)) return id;
  }
}
