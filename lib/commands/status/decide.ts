/** From the gathered facts to the rows of `status`. Pure. */

import type { GitFacts, LocalFacts } from "./gather.ts";
import { sessionName, sessionTitle } from "../../model/session/names.ts";
import type { PieceOfWork } from "../../model/session/pieces_of_work.ts";
import { repositoryOf, type Session, worktreeOf } from "../../model/session/session.ts";
import { checkoutName } from "../../model/worktree/name.ts";
import type { Loss } from "../../store/losses/losses.ts";
import { isClearable } from "../../safety/finished.ts";
import { distinctRisks } from "../../safety/risk.ts";
import { parseTime } from "../../base/clock.ts";
import { pathKey } from "../../base/files/paths.ts";
import { basename } from "../../base/files/quick_path.ts";
import { classify, type WorkFacts } from "./classify.ts";
import { GROUPS, type StatusRow } from "./row.ts";

/** A row, and what it was decided from. */
export interface DecidedRow {
  row: StatusRow;
  piece: PieceOfWork;
  facts: WorkFacts;
}

/** One row for each piece of work, the most pressing first. */
export function decideRows(local: LocalFacts, git: GitFacts, now: number): DecidedRow[] {
  const names = shortNames(local.allPieces);
  const lost = assignLosses(local.pieces, local.losses);
  return local.pieces
    .filter(([one]) =>
      one.source !== "worktree" || worktreeOf(one) || lost.has(one) ||
      git.primaryRisks.get(one.id)?.length
    )
    .map((piece) => {
      const [session] = piece;
      const rows = piece.flatMap(({ id }) => git.rows.get(id) ?? []);
      const inPrimary = piece.flatMap(({ id }) => git.primaryRisks.get(id) ?? []);
      const risks = [...rows.flatMap((row) => row.risks), ...inPrimary]
        // The sessions of one row are not in each other's way.
        .filter(({ cause }) => !piece.some(({ id }) => id === cause?.sharer?.id));
      const sentTo = piece.flatMap(({ transcriptIds }) => transcriptIds)
        .map((id) => local.sentTo.get(id)).find(Boolean);
      const facts = {
        session,
        name: names.get(session) ?? sessionName(session),
        rows,
        risks: distinctRisks(risks),
        context: local.contexts.get(session.id) ?? {},
        parkedAt: local.parkedAt.get(pathKey(worktreeOf(session)?.root ?? "")),
        loss: lost.get(session),
      };
      const root = worktreeOf(session)?.root ?? (inPrimary[0] && repositoryOf(session)?.primary);
      const row = { ...toStatusRow(piece, now, sentTo, facts), ...findMarks(git, session, root) };
      return { row, piece, facts };
    })
    .sort((a, b) => byNeed(a.row, b.row));
}

type Marks = Pick<StatusRow, "conflicts" | "servers">;

/** `root` is the checkout whose files are the session's. */
function findMarks(git: GitFacts, session: Session, root = ""): Marks {
  const primary = repositoryOf(session)?.primary ?? "";
  return {
    conflicts: (git.conflicts.get(root) ?? []).map(({ root, paths }) => (
      { name: checkoutName(primary, root), paths }
    )),
    servers: git.servers.filter(({ worktree }) => worktree === root)
      .map(({ pid, command, ports }) => ({ pid, command, ports })),
  };
}

/** What went unchecked, each as a sentence. */
export function describeUnchecked(
  { listing, unreadLosses }: LocalFacts,
  { unchecked }: GitFacts,
): string[] {
  return [
    ...unchecked,
    ...listing.unreadable.slice(0, 1).map(({ reason }) =>
      `Some sessions may be missing: ${reason}`
    ),
    ...unreadLosses.slice(0, 1),
  ];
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
  piece: PieceOfWork,
  now: number,
  sentTo: string | undefined,
  facts: WorkFacts,
): Omit<StatusRow, keyof Marks> {
  const { session, rows: [row], risks, context } = facts;
  const { id, source, cwd, lastActiveAt } = session;
  const standing = classify(facts, now);
  return {
    sessionId: source === "worktree" ? null : id,
    name: sessionName(session),
    title: piece.values().map(sessionTitle).find(Boolean) ?? null,
    agent: source === "worktree" ? null : session.agent,
    repository: repositoryOf(session)?.primary ?? null,
    worktreePath: worktreeOf(session)?.root ?? null,
    cwd: cwd ?? null,
    branch: row?.branch ?? session.summary?.branch ?? null,
    ...standing,
    why: sentTo ? `sent to ${basename(sentTo)}, ${standing.why}` : standing.why,
    sentTo: sentTo ?? null,
    finished: row?.worktreeExists === true && facts.rows.every(isClearable),
    lastActiveAt: lastActiveAt === undefined ? null : new Date(lastActiveAt).toISOString(),
    contextTokens: context.tokens ?? null,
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
