/** The list of the parks, and how each stands. Read-only. */

import { findMissingObjects } from "../../git/objects.ts";
import { readRefs } from "../../git/refs.ts";
import {
  listIds,
  type Park,
  readDestination,
  readPark,
  readState,
} from "../../store/parks/records.ts";
import { pinPrefix } from "../../store/parks/verify.ts";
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
      const loss = park && isFinished ? await describeLoss(park) : null;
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

/** What the repository no longer has, or no longer keeps, of what the park pinned. */
async function describeLoss({ id, worktrees }: Park): Promise<string | null> {
  for (const { primary, pins } of worktrees) {
    const asked = await probe(() =>
      Promise.all([
        findMissingObjects(primary, Object.values(pins)),
        readRefs(primary, [pinPrefix(id)]),
      ])
    );
    if (!asked.ok) return `its repository at "${primary}" cannot be read`;
    const [[missing], refs] = asked.value;
    if (missing) return `the commit ${missing.slice(0, 8)} is gone from its repository`;
    if (Object.entries(pins).some(([name, id]) => refs.get(name)?.id !== id)) {
      return "a ref that kept its commits is gone, so git gc may delete them";
    }
  }
  return null;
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
