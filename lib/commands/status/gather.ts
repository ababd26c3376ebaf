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
import { newRemoteAnswers } from "../../safety/commits/prove_refs.ts";
import type { Risk } from "../../safety/risk.ts";
import { type Sweep, sweep, type SweepOptions } from "../../safety/sweep.ts";
import type { Places } from "../../base/places.ts";
import { probe, probeSync } from "../../base/probe.ts";
import { readContextSize } from "../../model/transcript/context_size.ts";
import { RECENT_BYTES } from "../../model/transcript/read.ts";
import { readReplyOpening, readRequest } from "./last_words.ts";
import { findServers, type Server } from "../../model/worktree/servers.ts";
import { isFinished } from "../../safety/verdict.ts";
import { type ConflictWith, type OpenCheckout, readConflicts } from "./conflicts.ts";
import { type PrimaryWork, readPrimaryWork } from "./primary_checkout.ts";

/** What the files of the agents and of Steward say. */
export interface LocalFacts {
  /** Its sessions are only those of the repositories that were asked for. */
  listing: SessionListing;
  /** Every piece of work on the machine, since a short name must not fit any other. */
  allPieces: PieceOfWork[];
  /** The pieces of work to show. */
  pieces: PieceOfWork[];
  /** By the id of the first session of each piece. */
  contexts: Map<string, SessionContext>;
  /** When each parked worktree was parked, by the `pathKey` of its root. */
  parkedAt: Map<string, number>;
  /** Where each session was sent, by its id. */
  sentTo: Map<string, string>;
  losses: Loss[];
  /** Why any record of a loss could not be read, each as a sentence. */
  unreadLosses: string[];
}

/** How much is in a session's context and what it last said, as far as its transcript tells. */
export interface SessionContext {
  tokens?: number;
  /** Only for a running session. */
  fill?: Fill;
  /** What it wants permission for, or asks, if it is waiting. */
  request?: string;
  /** The first line of its reply, if it is at its prompt. */
  opening?: string;
}

/** What git, the remotes and the forge say. */
export interface GitFacts {
  /** The sweep's rows, by the id of their session. */
  rows: Map<string, Row>;
  /** Unsaved work in primary checkouts, by the id of the session that last worked in each. */
  primaryRisks: Map<string, Risk[]>;
  /** By the root of a checkout. */
  conflicts: Map<string, ConflictWith[]>;
  servers: Server[];
  /** What went unchecked, each as a sentence. */
  unchecked: string[];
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
    contexts: new Map(pieces.map(([session]) => [session.id, readContext(places, session)])),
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

/** Options for {@linkcode gatherGitFacts}. */
export interface GitOptions extends Pick<SweepOptions, "caches" | "onEarlyRows"> {
  now: number;
  offline: boolean;
}

export async function gatherGitFacts(
  places: Places,
  { listing, pieces }: LocalFacts,
  options: GitOptions,
): Promise<GitFacts> {
  const { caches = newRemoteAnswers(options.offline) } = options;
  const roots = pieces.flatMap(([session]) => worktreeOf(session)?.root ?? []);
  const [swept, primaries, servers] = await Promise.all([
    // Work that was restored is unsaved again, though its park is still there.
    sweep({ ...options, places, caches, listing, ignoreParks: "restored" }),
    readPrimaries(places, pieces),
    // Without lsof no server is listed. The commands that remove things refuse, and say why.
    probe(() => findServers(roots, listing.sources.live.map(({ pid }) => pid))),
  ]);
  const conflicts = await readConflicts(places, listOpenCheckouts(swept, primaries));
  const [forgeFailure] = caches.pullRequests.failures.values();
  return {
    rows: new Map(swept.rows.map((row) => [row.sessionId, row])),
    primaryRisks: new Map([...primaries].map(([{ id }, { risks }]) => [id, risks])),
    conflicts: conflicts.byRoot,
    servers: servers.ok ? servers.value : [],
    unchecked: [
      ...forgeFailure ? [`Pull requests went unchecked: ${forgeFailure}. See steward doctor.`] : [],
      ...conflicts.failures.slice(0, 1).map((reason) => `Some conflicts may be missing: ${reason}`),
    ],
  };
}

/** The checkouts whose work is unfinished, or unsaved. */
function listOpenCheckouts(swept: Sweep, primaries: Map<Session, PrimaryWork>): OpenCheckout[] {
  const linked = [...swept.facts].flatMap(([row, { session, work }]): OpenCheckout[] => {
    const { commonDir } = repositoryOf(session) ?? {};
    if (!work?.ok || !commonDir || !row.worktreeExists || !row.worktreePath) return [];
    const { head, contents, defaultTips } = work.value;
    const dirty = contents?.ok ? contents.value.dirty : [];
    const isOpen = !isFinished(row.state) || dirty.length > 0 ||
      row.risks.some(({ kind, count, unconfirmed }) =>
        kind === "unpushed" && count !== unconfirmed
      );
    return head && contents?.ok && isOpen
      ? [{ root: row.worktreePath, commonDir, head, dirty, defaultTips }]
      : [];
  });
  const own = [...primaries].flatMap(([session, { risks, head, dirty = [] }]) => {
    const { primary: root, commonDir } = repositoryOf(session) ?? {};
    return root && commonDir && head && risks.length > 0
      ? { root, commonDir, head, dirty, defaultTips: [] }
      : [];
  });
  return [...new Map([...linked, ...own].map((one) => [one.root, one])).values()];
}

/** A client that was opened and left with no prompt is no piece of work. */
export function hasBegun({ source, client, summary, transcripts }: Session): boolean {
  return source !== "terminal" || client !== undefined || !summary ||
    summary.firstPrompt !== undefined ||
    transcripts.some(({ lastWord }) => lastWord);
}

export function readContext(places: Places, session: Session): SessionContext {
  const { agent, cwd, client, transcripts: [transcript] } = session;
  if (!transcript) return {};
  const read = probeSync(() => readContextSize(transcript, RECENT_BYTES));
  const size = read.ok ? read.value : undefined;
  const { sessionId } = transcript;
  const readIf = (status: string, read: typeof readRequest): string | undefined => {
    const words = client?.status === status ? probeSync(() => read(transcript)) : undefined;
    return words?.ok ? words.value : undefined;
  };
  return {
    request: readIf("waiting", readRequest),
    opening: readIf("idle", readReplyOpening),
    tokens: size?.tokens,
    fill: client && size &&
      readFill(places, { ...size, agent, sessionId, cwd, compaction: undefined }),
  };
}

/** Each primary checkout's unsaved work, which goes to the session that was last at work in it. */
async function readPrimaries(
  places: Places,
  pieces: readonly PieceOfWork[],
): Promise<Map<Session, PrimaryWork>> {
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
        [session, await readPrimaryWork(places, primary)] as const
      ),
    ),
  );
}
