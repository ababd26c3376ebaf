/** Which session to resume. */

import {
  matchSessions,
  sessionName,
  sessionTitle,
  unknownName,
} from "../../model/session/names.ts";
import { groupByWork } from "../../model/session/pieces_of_work.ts";
import { checkoutsAt } from "../../model/session/repositories.ts";
import type { Session } from "../../model/session/session.ts";
import { listLosses } from "../../store/losses/losses.ts";
import { knownCheckouts } from "../../store/known_checkouts.ts";
import { parkedWorktrees } from "../../store/parks/lookup.ts";
import { listKnownSessions } from "../../store/known_sessions.ts";
import { formatDuration } from "../../base/clock.ts";
import type { Places } from "../../base/places.ts";

/** Every session that could be resumed, archived, parked and lost ones too. */
export async function listResumable(places: Places, cwd: string): Promise<Session[]> {
  const { losses } = await listLosses(places, Date.now());
  const { sessions } = await listKnownSessions(places, {
    archived: true,
    titles: true,
    repositories: checkoutsAt([cwd]),
    worktrees: knownCheckouts(
      parkedWorktrees(places).values(),
      losses.filter(({ removed }) => removed),
    ),
  });
  return sessions;
}

/** One session for each piece of work that a name fits, or for all with no name. Latest first. */
export async function candidatesFor(
  places: Places,
  sessions: readonly Session[],
  name: string | undefined,
): Promise<Session[]> {
  const fitting = name === undefined ? sessions : await matchSessions(sessions, name, places.home);
  if (name !== undefined && fitting.length === 0) throw unknownName(name, places, sessions);
  const wanted = new Set(fitting);
  return groupByWork(sessions).flatMap((piece) => {
    const own = piece.filter((session) => wanted.has(session));
    // A `/clear` with nothing after it leaves a session that has no history to go on with.
    return own.find(({ client, source, summary }) =>
      client || source !== "terminal" || summary?.firstPrompt
    ) ??
      (name === undefined ? [] : own.slice(0, 1));
  }).sort((a, b) => (b.lastActiveAt ?? 0) - (a.lastActiveAt ?? 0));
}

/** A session on one line of a list to choose from. */
export function describeCandidate(session: Session, now: number): string {
  const { client, lastActiveAt } = session;
  const when = client
    ? "running"
    : lastActiveAt === undefined
    ? ""
    : `${formatDuration(now - lastActiveAt)} ago`;
  return [sessionName(session), when, sessionTitle(session)].filter(Boolean).join("  ");
}
