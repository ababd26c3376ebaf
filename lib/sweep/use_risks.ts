/** The risks in who else is there: processes, transcripts, other sessions, leases. Pure. */

import { basename } from "node:path";
import type { Lease } from "../claude/desktop/record.ts";
import type { Client } from "../claude/hook.ts";
import type { LiveSession } from "../claude/registry.ts";
import { projectSlug } from "../claude/transcript_files.ts";
import { formatDuration } from "../system/clock.ts";
import { isWithin } from "../system/paths.ts";
import { shellCommand } from "../text/escape.ts";
import type { SweepFacts } from "./session_facts.ts";
import { type Risk, risk } from "./risk.ts";
import { type Session, worktreeOf } from "../session/list.ts";
import type { Thresholds, Verdict } from "./verdict.ts";

/** Who is about on this machine. Every path is a real one. */
export interface Presence {
  live: readonly LiveSession[];
  /** The transcripts that were active lately, whoever's they are. */
  recent: readonly { sessionId: string; cwd: string | undefined; at: number }[];
  leases: readonly Lease[];
  /** Sessions that are archived, and so hold no lease. */
  archived: ReadonlySet<string>;
  /** Transcripts and project folders that could not be read, by the project folder's path. */
  unreadable: readonly { folder: string; reason: string }[];
  /** Why the app's leases could not be read, if they could not. */
  leasesUnreadable: string | undefined;
}

/** What judging use needs besides the session. */
export interface UseContext {
  presence: Presence;
  /** Every session that is not finished, or that its user wants kept. */
  staying: readonly Session[];
  /** The ids of the others. */
  finished: ReadonlySet<string>;
  thresholds: Thresholds;
  now: number;
  /** The client that is asking, if it is not to count as in the way. */
  asker: Client | undefined;
}

/** The command that shows all about a session. */
export function explainCommand(sessionId: string): string {
  return shellCommand("steward", "sweep", "--explain", sessionId);
}

/** Every sign that the session, or its worktree, is in use or may be. */
export function useRisks(facts: SweepFacts, verdict: Verdict, context: UseContext): Risk[] {
  const { session } = facts;
  const { presence, thresholds, now } = context;
  const worktree = worktreeOf(session);
  const isInWorktree = (path: string | undefined): boolean =>
    path !== undefined && worktree !== undefined && worktree.state !== "gone" &&
    isWithin(worktree.root, path);
  const window = verdict.state === "MERGED"
    ? Math.min(thresholds.merged, thresholds.live)
    : thresholds.live;
  const isOwn = (transcriptId = ""): boolean => session.transcriptIds.includes(transcriptId);
  const isAsker = (transcriptId: string | undefined): boolean =>
    transcriptId !== undefined && transcriptId === context.asker?.sessionId;

  const clients = presence.live.filter((client) => {
    if (isAsker(client.sessionId) || client.damaged) return false;
    if (!isOwn(client.sessionId) && client.hostSessionId !== session.id) {
      return isInWorktree(client.cwd);
    }
    return !lingers(facts, client, context);
  });
  const sharers = context.staying.filter((other) =>
    other !== session && other.folders.some(isInWorktree) && !other.transcriptIds.some(isAsker)
  );
  const transcripts = presence.recent.filter(({ sessionId, cwd, at }) =>
    now - at < window && !isAsker(sessionId) && (isOwn(sessionId) || isInWorktree(cwd)) &&
    !sharers.some(({ transcriptIds }) => transcriptIds.includes(sessionId))
  );
  const holders = presence.leases.filter(({ path, sessionId }) =>
    isInWorktree(path) && sessionId !== session.id && !presence.archived.has(sessionId) &&
    !context.finished.has(sessionId) && !sharers.some(({ id }) => id === sessionId)
  );
  const inUse = (detail: string, id: string, fix = explainCommand(id)): Risk =>
    risk("in-use", detail, fix, [id]);
  return [
    ...clients.map(({ pid, sessionId, doubt }) =>
      inUse(
        `a client ${doubt ? `may be running (${doubt})` : "is running"} with pid ${pid}`,
        sessionId ?? `pid ${pid}`,
        "claude agents",
      )
    ),
    ...transcripts.map(({ sessionId, at }) =>
      inUse(
        `a transcript was active ${formatDuration(now - at)} ago`,
        sessionId,
        shellCommand("steward", "health", sessionId),
      )
    ),
    ...sharers.map(({ id, title = id }) => inUse(`"${title}" still has this worktree`, id)),
    ...holders.map(({ sessionId }) => inUse("the app has leased it to another session", sessionId)),
    ...blindSpots(session, presence),
  ];
}

/** The process of a scheduled run stays for days after the run is over. */
function lingers(
  { session, activeAt }: SweepFacts,
  client: LiveSession,
  context: UseContext,
): boolean {
  return session.records[0]?.scheduledTaskId !== undefined && client.status !== "busy" &&
    activeAt !== undefined && context.now - activeAt >= context.thresholds.live;
}

/** What could not be read, and might have shown the session to be in use. */
function blindSpots(session: Session, presence: Presence): Risk[] {
  const root = worktreeOf(session)?.root;
  const slugs = session.folders.map(projectSlug);
  const folders = presence.unreadable.filter(({ folder }) =>
    (root !== undefined && basename(folder).startsWith(projectSlug(root))) ||
    (session.transcripts.length === 0 && slugs.includes(basename(folder)))
  );
  const reasons = [
    ...session.transcripts.flatMap(({ unreadable }) => unreadable ?? []),
    ...folders.map(({ reason }) => reason),
    ...presence.live.filter(({ damaged }) => damaged)
      .map(({ pid }) => `the registry does not say what the running client ${pid} works on`),
    ...root && presence.leasesUnreadable ? [presence.leasesUnreadable] : [],
  ];
  return [...new Set(reasons)].map((reason) =>
    risk("unreadable", `cannot tell if it is in use: ${reason}`, "steward doctor")
  );
}
