/** Taking up what a run that died has left. Every command that changes a park begins with this. */

import { StewardError } from "../../base/errors.ts";
import { listNames } from "../../base/files/read.ts";
import { mayWrite } from "../../base/grants/permissions.ts";
import type { Places } from "../../base/places.ts";
import { probe, probeSync } from "../../base/probe.ts";
import { settleRemoval } from "./gate.ts";
import { settleRestore } from "./restore/restore.ts";
import { discardPark } from "./save.ts";
import {
  listIds,
  parkPath,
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

/** What {@linkcode finishInterrupted} may write, besides Steward's own folder. */
export function grantsForInterrupted(places: Places): string[] {
  return findInterrupted(places).flatMap(({ grants }) => grants);
}

function unfinishedIn(places: Places, id: string): InterruptedRun | undefined {
  const [state, park] = [readState(places, id), readPark(places, id)];
  if (state === "partial" || listNames(parkPath(places, id)).length === 0) {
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
