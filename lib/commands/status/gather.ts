/** All the reading that `status` does: first the cheap facts, and then git's slow answers. */

import { type Fill, readFill } from "../../model/context/fill.ts";
import type { SessionListing } from "../../model/session/list.ts";
import { groupByWork, type PieceOfWork } from "../../model/session/pieces_of_work.ts";
import { checkoutsAt, inRepositories } from "../../model/session/repositories.ts";
import { repositoryOf, type Session, worktreeOf } from "../../model/session/session.ts";
import type { Row } from "../../safety/row.ts";
import { listLosses, type Loss } from "../../store/losses/losses.ts";
import { parkedWorktrees } from "../../store/parks/lookup.ts";
import { knownCheckouts } from "../../store/known_checkouts.ts";
import { listKnownSessions } from "../../store/known_sessions.ts";
import { listTransfers } from "../../store/transfers/records.ts";
import type { RemoteAnswers } from "../../safety/commits/prove_refs.ts";
import type { Risk } from "../../safety/risk.ts";
import { sweep } from "../../safety/sweep.ts";
import type { Places } from "../../base/places.ts";
import { probeSync } from "../../base/probe.ts";
import { readContextSize } from "../../model/transcript/context_size.ts";
import { RECENT_BYTES } from "../../model/transcript/read.ts";
import { readPrimaryRisks } from "./primary_checkout.ts";

/** What the files of the agents and of Steward say. */
export interface LocalFacts {
  /** Its sessions are only those of the repositories that were asked for. */
  listing: SessionListing;
  /** Every piece of work on the machine, since a short name must not fit any other. */
  allPieces: PieceOfWork[];
  /** The pieces of work to show. */
  pieces: PieceOfWork[];
  /** By the first session of each piece. */
  contexts: Map<Session, SessionContext>;
  /** When each parked worktree was parked, by the `pathKey` of its root. */
  parkedAt: Map<string, number>;
  /** Where each session was sent, by its id. */
  sentTo: Map<string, string>;
  losses: Loss[];
  /** Why any record of a loss could not be read, each as a sentence. */
  unreadLosses: string[];
}

/** How much is in a session's context, as far as its transcript says. */
export interface SessionContext {
  tokens?: number;
  /** Only for a running session. */
  fill?: Fill;
}

/** What git, the remotes and the forge say. */
export interface GitFacts {
  /** The sweep's rows, by the id of their session. */
  rows: Map<string, Row>;
  /** Unsaved work in primary checkouts, by the session that last worked in each. */
  primaryRisks: Map<Session, Risk[]>;
  /** Why pull requests could not be checked, if they could not. */
  forgeFailure: string | undefined;
}

/** `repositories` are paths or folder names. The repository of `cwd` is searched for worktrees. */
export async function gatherLocalFacts(
  places: Places,
  { now, cwd, repositories }: { now: number; cwd?: string; repositories: readonly string[] },
): Promise<LocalFacts> {
  const parks = parkedWorktrees(places);
  const { losses, unreadable: unreadLosses } = await listLosses(places, now);
  const listing = await listKnownSessions(places, {
    titles: true,
    repositories: checkoutsAt([...cwd ? [cwd] : [], ...repositories]),
    worktrees: knownCheckouts(parks.values(), losses),
  });
  const sessions = repositories.length > 0
    ? inRepositories(listing.sessions, repositories, places.home)
    : listing.sessions;
  const pieces = groupByWork(sessions).filter((piece) => piece.some(hasBegun));
  return {
    listing: { ...listing, sessions },
    allPieces: groupByWork(listing.sessions),
    pieces,
    contexts: new Map(pieces.map(([session]) => [session, readContext(places, session)])),
    parkedAt: new Map([...parks].map(([key, { createdAt }]) => [key, createdAt])),
    sentTo: new Map(
      listTransfers(places).flatMap(({ sessionIds, sentTo }) =>
        sentTo === undefined ? [] : sessionIds.map((id) => [id, sentTo] as const)
      ),
    ),
    losses,
    unreadLosses,
  };
}

export async function gatherGitFacts(
  places: Places,
  { listing, pieces }: LocalFacts,
  { now, offline, caches }: { now: number; offline: boolean; caches: RemoteAnswers },
): Promise<GitFacts> {
  const [swept, primaryRisks] = await Promise.all([
    sweep({ places, now, offline, caches, listing }),
    readPrimaries(places, pieces),
  ]);
  const [forgeFailure] = caches.pullRequests.failures.values();
  return {
    rows: new Map(swept.rows.map((row) => [row.sessionId, row])),
    primaryRisks,
    forgeFailure,
  };
}

/** A client that was opened and left with no prompt is no piece of work. */
function hasBegun({ source, client, summary, transcripts }: Session): boolean {
  return source !== "terminal" || client !== undefined || !summary ||
    summary.firstPrompt !== undefined ||
    transcripts.some(({ lastWord }) => lastWord);
}

function readContext(places: Places, session: Session): SessionContext {
  const { agent, cwd, client, transcripts: [transcript] } = session;
  if (!transcript) return {};
  const read = probeSync(() => readContextSize(transcript, RECENT_BYTES));
  const size = read.ok ? read.value : undefined;
  const { sessionId } = transcript;
  return {
    tokens: size?.tokens,
    fill: client && size &&
      readFill(places, { ...size, agent, sessionId, cwd, compaction: undefined }),
  };
}

/** Each primary checkout's unsaved work, which goes to the session that was last at work in it. */
async function readPrimaries(
  places: Places,
  pieces: readonly PieceOfWork[],
): Promise<Map<Session, Risk[]>> {
  const latest = new Map(
    pieces.map(([session]) => session).filter((session) => !worktreeOf(session))
      .sort((a, b) => (a.lastActiveAt ?? 0) - (b.lastActiveAt ?? 0))
      .flatMap((session) => {
        const primary = repositoryOf(session)?.primary;
        return primary === undefined ? [] : [[primary, session] as const];
      }),
  );
  return new Map(
    await Promise.all(
      [...latest].map(async ([primary, session]) =>
        [session, await readPrimaryRisks(places, primary)] as const
      ),
    ),
  );
}
