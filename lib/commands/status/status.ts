/** `steward status`: every piece of work on this machine, sorted by what needs the user. */

import { readFill } from "../../model/context/fill.ts";
import { listSessions } from "../../model/session/list.ts";
import { sessionName, sessionTitle } from "../../model/session/names.ts";
import { groupByWork, type PieceOfWork } from "../../model/session/pieces_of_work.ts";
import { checkoutsAt, inRepositories } from "../../model/session/repositories.ts";
import { repositoryOf, type Session, worktreeOf } from "../../model/session/session.ts";
import { listLosses, type Loss } from "../../store/losses/losses.ts";
import { parkedWorktrees } from "../../store/parks/lookup.ts";
import { knownCheckouts } from "../../store/known_checkouts.ts";
import { listKeptTranscripts } from "../../store/parks/transcripts.ts";
import { newRemoteAnswers, type RemoteAnswers } from "../../safety/commits/prove_refs.ts";
import { isClearable } from "../../safety/finished.ts";
import type { Risk } from "../../safety/risk.ts";
import { sweep } from "../../safety/sweep.ts";
import { parseTime } from "../../base/clock.ts";
import { pathKey } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { probeSync, type Unreadable } from "../../base/probe.ts";
import { readContextSize } from "../../model/transcript/context_size.ts";
import { RECENT_BYTES } from "../../model/transcript/read.ts";
import { classify, type WorkFacts } from "./classify.ts";
import { primaryRisks } from "./primary_checkout.ts";
import { GROUPS, type StatusRow } from "./row.ts";

export interface StatusOptions {
  /** The repository that this is in is searched for worktrees. */
  cwd?: string;
  /** Only these, each by its path or its folder's name. */
  repositories?: readonly string[];
  offline?: boolean;
  now?: number;
  /** What the remotes and GitHub have said already: see {@linkcode newCaches}. */
  caches?: RemoteAnswers;
}

export interface WorkStatus {
  rows: StatusRow[];
  /** What went unchecked, each as a sentence. */
  notes: string[];
}

/** Status removes nothing, so where a remote cannot be asked it believes the last fetch. */
export function newCaches(offline: boolean): RemoteAnswers {
  return newRemoteAnswers(offline, { trustFetched: true });
}

/** Only reads. Needs to run git, gh and ps. */
export async function readWorkStatus(
  places: Places,
  options: StatusOptions = {},
): Promise<WorkStatus> {
  const { now = Date.now(), offline = false, repositories: named = [], cwd } = options;
  const { caches = newCaches(offline) } = options;
  const parks = parkedWorktrees(places);
  const { losses, unreadable: unreadLosses } = await listLosses(places, now);
  const listing = await listSessions(places, {
    titles: true,
    kept: listKeptTranscripts(places),
    repositories: checkoutsAt([...cwd ? [cwd] : [], ...named]),
    worktrees: knownCheckouts(parks.values(), losses),
  });
  const names = shortNames(groupByWork(listing.sessions));
  const sessions = named.length > 0
    ? inRepositories(listing.sessions, named, places.home)
    : listing.sessions;
  const pieces = groupByWork(sessions).filter((piece) => piece.some(hasBegun));

  const [swept, inPrimaries] = await Promise.all([
    sweep({ places, now, offline, caches, listing: { ...listing, sessions } }),
    readPrimaries(pieces),
  ]);
  const lost = assignLosses(pieces, losses);
  const rowsBySession = new Map(swept.rows.map((row) => [row.sessionId, row]));
  const rows = pieces.filter(([one]) =>
    one.source !== "worktree" || worktreeOf(one) || lost.has(one)
  ).map((piece) => {
    const [session] = piece;
    const rows = piece.flatMap(({ id }) => rowsBySession.get(id) ?? []);
    const risks = [...rows.flatMap((row) => row.risks), ...inPrimaries.get(session) ?? []]
      // The sessions of one row are not in each other's way.
      .filter(({ cause }) => !piece.some(({ id }) => id === cause?.sharer?.id));
    const key = pathKey(worktreeOf(session)?.root ?? "");
    return toStatusRow(places, piece, now, {
      session,
      name: names.get(session) ?? sessionName(session),
      rows,
      risks: [...new Map(risks.map((one) => [`${one.label} ${one.detail}`, one])).values()],
      parkedAt: parks.get(key)?.createdAt,
      loss: lost.get(session),
    });
  });
  return {
    rows: rows.sort(byNeed),
    notes: [...notesOf(caches, listing.unreadable), ...unreadLosses.slice(0, 1)],
  };
}

/** A client that was opened and left with no prompt is no piece of work. */
function hasBegun({ source, client, summary, transcripts }: Session): boolean {
  return source !== "terminal" || client !== undefined || !summary ||
    summary.firstPrompt !== undefined ||
    transcripts.some(({ lastWord }) => lastWord);
}

/** For each piece, the shortest name that fits no other: `refunds`, `shop/refunds`, or its id. */
function shortNames(pieces: readonly PieceOfWork[]): Map<Session, string> {
  const spellings = pieces.map(([session]) => {
    const name = sessionName(session);
    return { session, names: [name.slice(name.indexOf("/") + 1), name] };
  });
  const uses = Map.groupBy(
    spellings.flatMap(({ names }) => [...new Set(names)]),
    (name) => name.toLowerCase(),
  );
  return new Map(spellings.map(({ session, names }) => [
    session,
    names.find((name) => uses.get(name.toLowerCase())?.length === 1 && !name.startsWith("-")) ??
      worktreeOf(session)?.root ?? session.id,
  ]));
}

/** Each primary checkout's unsaved work, which goes to the session that was last at work in it. */
async function readPrimaries(pieces: readonly PieceOfWork[]): Promise<Map<Session, Risk[]>> {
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
        [session, await primaryRisks(primary)] as const
      ),
    ),
  );
}

/** Each checkout's latest loss, which goes to the work that it was part of. */
function assignLosses(pieces: readonly PieceOfWork[], losses: readonly Loss[]): Map<Session, Loss> {
  return new Map(
    losses.toReversed().flatMap((loss) => {
      const there = pieces.filter(([one]) =>
        pathKey(worktreeOf(one)?.root ?? repositoryOf(one)?.primary ?? "") === pathKey(loss.path)
      )
        .sort(([a], [b]) => (b.lastActiveAt ?? 0) - (a.lastActiveAt ?? 0));
      const lastId = loss.sessionIds.at(-1) ?? "";
      const piece = there.find((one) =>
        one.some(({ transcriptIds }) => transcriptIds.includes(lastId))
      ) ?? there[0];
      return piece ? [[piece[0], loss] as const] : [];
    }),
  );
}

function toStatusRow(
  places: Places,
  piece: PieceOfWork,
  now: number,
  facts: Omit<WorkFacts, "fill">,
): StatusRow {
  const { session, rows: [row], risks } = facts;
  const { id, source, cwd, client, lastActiveAt, transcripts: [transcript] } = session;
  const read = probeSync(() => transcript && readContextSize(transcript, RECENT_BYTES));
  const size = read.ok ? read.value : undefined;
  const fill = client && transcript && size &&
    readFill(places, {
      ...size,
      agent: session.agent,
      sessionId: transcript.sessionId,
      cwd,
      compaction: undefined,
    });
  return {
    sessionId: source === "worktree" ? null : id,
    name: sessionName(session),
    title: piece.values().map(sessionTitle).find(Boolean) ?? null,
    agent: source === "worktree" ? null : session.agent,
    repository: repositoryOf(session)?.primary ?? null,
    worktreePath: worktreeOf(session)?.root ?? null,
    cwd: cwd ?? null,
    branch: row?.branch ?? session.summary?.branch ?? null,
    ...classify({ ...facts, fill }, now),
    finished: row?.worktreeExists === true && facts.rows.every(isClearable),
    lastActiveAt: lastActiveAt === undefined ? null : new Date(lastActiveAt).toISOString(),
    contextTokens: size?.tokens ?? null,
    risks,
  };
}

/** Whoever has waited longest comes first. Otherwise it is the latest. */
function byNeed(a: StatusRow, b: StatusRow): number {
  const older = (parseTime(a.lastActiveAt) ?? 0) - (parseTime(b.lastActiveAt) ?? 0);
  return GROUPS.indexOf(a.group) - GROUPS.indexOf(b.group) ||
    (a.group === "needs-you" ? older : -older) ||
    (a.name < b.name ? -1 : 1);
}

function notesOf(
  { pullRequests }: RemoteAnswers,
  unreadable: readonly Unreadable[],
): string[] {
  const [reason] = pullRequests.failures.values();
  return [
    ...reason ? [`Pull requests went unchecked: ${reason}. See steward doctor.`] : [],
    ...unreadable.slice(0, 1).map(({ reason }) => `Some sessions may be missing: ${reason}`),
  ];
}
