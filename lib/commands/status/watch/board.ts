/** The rows of the live view, from facts of different ages. Pure. */

import { whileRunning } from "../classify.ts";
import { type DecidedRow, decideRows, describeUnchecked } from "../decide.ts";
import type { GitFacts, LocalFacts } from "../gather.ts";
import type { StatusRow } from "../row.ts";
import { pidInPane } from "../../../model/session/live.ts";

/** A row of `status`, with what the live view needs besides. */
export interface BoardRow extends StatusRow {
  /** What it may be known by after its session or its place has changed, the surest first. */
  keys: string[];
  /** Git has not answered since it was last at work, so it is not known to have nothing unsaved. */
  isChecking: boolean;
  /** Set while it needs the user or is ready. `id` is new each time that it comes to that. */
  call?: { id: string; isReady: boolean };
  /** The process by which to find its tmux pane. */
  pidInPane?: number;
}

/** All that the live view shows. */
export interface Board {
  rows: BoardRow[];
  notes: string[];
  /** What has been read at least once: the running sessions, all sessions, or git's answers too. */
  stage: "live" | "listed" | "checked";
  /** When git was last asked. */
  checkedAt?: number;
}

/** Git's answers, and the sessions that were at rest when it was asked, with their last activity. */
export interface GitAnswers {
  facts: GitFacts;
  atRest: ReadonlyMap<string, number | undefined>;
}

export function decideBoard(
  local: LocalFacts,
  git: GitAnswers,
  now: number,
): Pick<Board, "rows" | "notes"> {
  return {
    rows: decideRows(local, git.facts, now).map((decided) => toBoardRow(decided, git, now)),
    notes: describeUnchecked(local, git.facts),
  };
}

function toBoardRow(
  { row, piece, facts }: DecidedRow,
  { atRest }: GitAnswers,
  now: number,
): BoardRow {
  const { id, client } = facts.session;
  const isAnswered = piece.every((one) =>
    atRest.has(one.id) && atRest.get(one.id) === one.lastActiveAt
  );
  // By the client alone, since a row that is LOST must ring too.
  const group = whileRunning(facts, now)?.group;
  const since = client?.statusSince ?? facts.session.lastActiveAt;
  return {
    ...row,
    keys: [
      ...row.worktreePath ? [row.worktreePath] : [],
      ...client?.pid ? [`pid ${client.pid}`] : [],
      ...piece.flatMap((one) => [one.id, ...one.transcriptIds]),
    ],
    isChecking: (row.group === "idle" || row.group === "done") && !isAnswered,
    call: group === "needs-you" || group === "ready"
      ? {
        id: [client?.background?.jobId ?? client?.sessionId ?? id, client?.status, since].join(" "),
        isReady: group === "ready",
      }
      : undefined,
    pidInPane: client && pidInPane(client),
  };
}

/** The rows whose call is not among those that were heard. Before any were, none is new. */
export function findNewCalls(
  rows: readonly BoardRow[],
  heard: readonly string[] | undefined,
): BoardRow[] {
  return rows.filter(({ call }) => heard && call && !heard.includes(call.id));
}

/** What to remember as heard. Old calls stay a while, since a file caught in mid-write hides one. */
export function rememberCalls(rows: readonly BoardRow[], heard: readonly string[] = []): string[] {
  const present = rows.flatMap(({ call }) => call?.id ?? []);
  return [...heard.filter((id) => !present.includes(id)).slice(-MOST_REMEMBERED), ...present];
}

const MOST_REMEMBERED = 50;
