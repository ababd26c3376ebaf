/** Taking up what a run that died has left. Every command that changes a park begins with this. */

import { dirname } from "node:path";
import { StewardError } from "../../base/errors.ts";
import { exists, listNames } from "../../base/files/read.ts";
import { mayWrite } from "../../base/grants/permissions.ts";
import type { Places } from "../../base/places.ts";
import { probe, probeSync } from "../../base/probe.ts";
import { settleRemoval } from "./gate.ts";
import { settleRestore } from "./restore/restore.ts";
import { discardPark } from "./save.ts";
import { migrateParks } from "../../store/legacy/migrate_parks.ts";
import { deleteOldParkRefs } from "../../store/legacy/refs.ts";
import { adoptBackup, placeOfBackup, writeBackup } from "../../store/parks/backup.ts";
import type { Park } from "../../store/parks/park.ts";
import {
  folderOfPark,
  listIds,
  listParks,
  readDestination,
  readPark,
  readParkContents,
  readState,
} from "../../store/parks/records.ts";
import { foldersOf, grantsFor } from "./transit.ts";

/** Work that a run began and did not finish. */
export interface InterruptedRun {
  id: string;
  /** `copy` is a copy that was being made or dropped. */
  was: "copy" | "removal" | "restore";
  /** The worktree's folder, if the run had come as far as recording it. */
  path: string | null;
  /** What taking it up may write, besides Steward's own folder. */
  grants: string[];
}

/** What became of unfinished work. */
export interface SettledRun extends Omit<InterruptedRun, "grants"> {
  outcome: "finished" | "undone" | "stuck";
  /** Why it is stuck, or what was left behind. */
  detail?: string;
}

/** Finds unfinished work. Without the lock, a run that is still going shows too. */
export function findInterrupted(places: Places): InterruptedRun[] {
  return listIds(places).flatMap((id) => {
    // A record that cannot be read, or is from a newer Steward, is not ours to act on.
    const found = probeSync(() => unfinishedIn(places, id));
    return found.ok && found.value || [];
  });
}

/** The finished parks that are not yet both in the store and in their repository's git folder. */
function listWithOneCopy(places: Places): Park[] {
  return listParks(places).filter((park) => {
    const backup = placeOfBackup(places, park);
    return readState(places, park.id) === "saved" &&
      (!park.copy || (backup !== undefined && !exists(backup)));
  });
}

export function hasUnfinishedWork(places: Places): boolean {
  return findInterrupted(places).length + listWithOneCopy(places).length > 0;
}

/** What {@linkcode finishInterrupted} may write besides Steward's own folders, and dropping `ids` too. */
export function grantsForInterrupted(places: Places, ids: readonly string[] = []): string[] {
  const interrupted = findInterrupted(places);
  const wanted = new Set([...ids, ...interrupted.map(({ id }) => id)]);
  const backups = [
    ...listWithOneCopy(places),
    ...listParks(places).filter(({ id }) => wanted.has(id)),
  ]
    .flatMap((park) => placeOfBackup(places, park) ?? []).map((path) => dirname(path));
  return [...new Set([...interrupted.flatMap(({ grants }) => grants), ...backups])];
}

/** Gives each park whichever of its two copies it lacks. One that fails is tried again by the next run. */
async function completeCopies(places: Places): Promise<void> {
  for (const park of listWithOneCopy(places)) {
    const backup = placeOfBackup(places, park);
    await probe(async () => {
      if (park.backup) return await adoptBackup(places, park.backup);
      if (!park.copy || !backup || !mayWrite([backup])) return;
      if (park.oldRefs === "copied") await deleteOldParkRefs(park);
      await writeBackup(places, park);
    });
  }
}

function unfinishedIn(places: Places, id: string): InterruptedRun | undefined {
  const [state, park] = [readState(places, id), readPark(places, id)];
  if (state === "partial" || (!park && listNames(folderOfPark(places, id)).length === 0)) {
    return { id, was: "copy", path: park?.root ?? null, grants: [] };
  }
  if (park && (state === "moving" || state === "deleting")) {
    return { id, was: "removal", path: park.root, grants: grantsFor(foldersOf(park)) };
  }
  const destination = readDestination(places, id, "restoring");
  return destination &&
    { id, was: "restore", path: destination.root, grants: grantsFor(destination) };
}

/** Finishes or undoes all unfinished work. The caller holds the lock on the parks. */
export async function finishInterrupted(places: Places): Promise<SettledRun[]> {
  await migrateParks(places);
  const recovered: SettledRun[] = [];
  for (const { grants, ...work } of findInterrupted(places)) {
    const settled = await probe(() => {
      if (mayWrite(grants)) return settle(places, work.id);
      throw new StewardError("it was interrupted after this run began");
    });
    recovered.push({
      ...work,
      ...settled.ok ? settled.value : { outcome: "stuck", detail: settled.reason },
    });
  }
  await completeCopies(places);
  return recovered;
}

async function settle(places: Places, id: string): Promise<Pick<SettledRun, "outcome" | "detail">> {
  const [state, park] = [readState(places, id), readPark(places, id)];
  if (!park || state === "partial") {
    await discardPark(places, id, park);
    return { outcome: "undone" };
  }
  const destination = readDestination(places, id, "restoring");
  if (destination) {
    const finished = settleRestore(places, id, await readParkContents(places, park), destination);
    return { outcome: finished ? "finished" : "undone" };
  }
  const parked = await settleRemoval(places, park);
  if (!parked) return { outcome: "undone" };
  return { outcome: "finished", detail: describeLeftBehind(parked.leftBehind) };
}

/** A sentence on what a removal left behind, if anything. */
export function describeLeftBehind(folders: readonly string[]): string | undefined {
  if (folders.length === 0) return undefined;
  return `Files that were written late, or cannot be deleted, are in ${folders.join(" and ")}`;
}
