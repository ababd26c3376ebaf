/** The list of the parks, and how each stands. Read-only. */

import { placeOfBackup } from "../../store/parks/backup.ts";
import type { Park } from "../../store/parks/park.ts";
import { listIds, readDestination, readPark, readState } from "../../store/parks/records.ts";
import { findMissingObjects } from "../../git/objects.ts";
import { repositoryPath } from "../../store/objects/repository.ts";
import { DAY } from "../../base/clock.ts";
import { StewardError } from "../../base/errors.ts";
import { exists } from "../../base/files/read.ts";
import type { Places } from "../../base/places.ts";
import { probe, probeSync } from "../../base/probe.ts";

/** One row of `steward park --list`. */
export interface ParkListing {
  id: string;
  /** `kept`: the worktree is there too. `unfinished`: a run is at work on it, or died. */
  state: "parked" | "kept" | "restored" | "unfinished" | "unreadable";
  path: string | null;
  branch: string | null;
  head: string | null;
  sessionIds: string[];
  parkedAt: string | null;
  ageDays: number | null;
  sizeBytes: number | null;
  /** Why it is unreadable, or what its repository has lost of it. */
  problem: string | null;
}

/** Every park, newest first. */
export async function describeParks(places: Places, now: number): Promise<ParkListing[]> {
  const parks = await Promise.all(
    listIds(places).map(async (id): Promise<ParkListing> => {
      const read = probeSync(() => standingOf(places, id));
      const park = read.ok ? read.value.park : undefined;
      const isFinished = read.ok && read.value.state !== "unfinished";
      const loss = park && isFinished ? await describeLoss(places, park) : null;
      return {
        id,
        state: read.ok ? read.value.state : "unreadable",
        path: park?.root ?? null,
        branch: park?.worktrees[0]?.branch ?? null,
        head: park?.worktrees[0]?.head ?? null,
        sessionIds: park?.sessionIds ?? [],
        parkedAt: park ? new Date(park.createdAt).toISOString() : null,
        ageDays: park ? Math.max(0, now - park.createdAt) / DAY : null,
        sizeBytes: park?.bytes ?? null,
        problem: read.ok ? loss : read.reason,
      };
    }),
  );
  return parks.sort((a, b) => (b.parkedAt ?? "").localeCompare(a.parkedAt ?? ""));
}

/** What stands in the way of restoring it whole, as far as can be told without reading it. */
async function describeLoss(places: Places, park: Park): Promise<string | null> {
  const { copy, worktrees, oldRefs, project, packs } = park;
  if (copy && !exists(repositoryPath(places, copy.repository))) {
    return "its copy is gone from the store";
  }
  for (const { primary, tips } of oldRefs === "needed" ? worktrees : []) {
    const missing = await probe(() => findMissingObjects(primary, tips));
    if (!missing.ok) return `its repository at "${primary}" cannot be read`;
    const [commit] = missing.value;
    if (commit) return `the commit ${commit.slice(0, 8)} is gone from its repository`;
  }
  const canBeMade = project?.remotes.length || packs.some(({ bases }) => bases.length === 0);
  return placeOfBackup(places, park) || canBeMade
    ? null
    : `its repository is no longer at "${worktrees[0]?.primary}"`;
}

function standingOf(places: Places, id: string): { park?: Park; state: ParkListing["state"] } {
  const [park, state] = [readPark(places, id), readState(places, id)];
  if (state === undefined || (state === "saved" && !park)) {
    throw new StewardError("a part of its record is missing");
  }
  if (!park || state !== "saved" || readDestination(places, id, "restoring")) {
    return { park, state: "unfinished" };
  }
  const restored = readDestination(places, id, "restored");
  if (restored && exists(restored.root)) return { park, state: "restored" };
  return { park, state: exists(park.root) ? "kept" : "parked" };
}
