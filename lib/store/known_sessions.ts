/** What the store adds to a listing of sessions: kept conversations, moves, and saved checkouts. */

import type { Places } from "../base/places.ts";
import { probeSync } from "../base/probe.ts";
import { type ListOptions, listSessions, type SessionListing } from "../model/session/list.ts";
import { listMoves, listUnlinked } from "./checkouts/moves.ts";
import { checkoutsFolder, listSeries } from "./checkouts/series.ts";
import { latestIn } from "./snapshots/records.ts";
import { listKeptTranscripts } from "./transcripts/list.ts";

/** The options with which a listing has the work whose transcript or folder is no longer there. */
export function withStore(places: Places, options: ListOptions = {}): ListOptions {
  const kept = listKeptTranscripts(places);
  const read = probeSync(() => {
    const all = listSeries(places);
    const saved = all.filter((series) => series.presence === "present" && latestIn(series));
    return { all, saved: saved.map(({ checkout }) => checkout) };
  });
  // The agents' own sessions are still listed.
  if (!read.ok) kept.unreadable.push({ path: checkoutsFolder(places), reason: read.reason });
  const { all, saved } = read.ok ? read.value : { all: [], saved: [] };
  const moves = listMoves(all);
  return {
    ...options,
    kept,
    moves,
    repositories: [...options.repositories ?? [], ...saved],
    worktrees: [
      ...options.worktrees ?? [],
      ...saved.filter(({ linked }) => !linked),
      ...listUnlinked(all, moves),
    ],
  };
}

/** {@linkcode listSessions}, with all that the store knows. */
export function listKnownSessions(places: Places, options?: ListOptions): Promise<SessionListing> {
  return listSessions(places, withStore(places, options));
}
