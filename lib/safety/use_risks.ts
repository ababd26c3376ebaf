/** The risks that a worktree is in use: processes, transcripts, other sessions, leases. Pure. */

import { basename } from "node:path";
import { agentNamed } from "../adapters/agents/list.ts";
import type { Client, LiveSession } from "../interfaces/client.ts";
import { describeTrace, findWorkers, type Presence } from "../model/session/presence.ts";
import { type Session, worktreeOf } from "../model/session/session.ts";
import { isWithin } from "../base/files/paths.ts";
import type { Probe } from "../base/probe.ts";
import type { ProcessTable } from "../base/process/table.ts";
import { shellCommand } from "../base/text/escape.ts";
import { projectFolderNames } from "../model/session/transcripts.ts";
import type { Leases } from "./leases.ts";
import { inUse, type Risk, risk } from "./risk.ts";
import type { SweepFacts } from "./session_facts.ts";
import type { Thresholds, Verdict } from "./verdict.ts";

/** The inputs, besides the session, for deciding whether it is in use. */
export interface UseContext {
  presence: Presence;
  leases: Leases;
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
  const isHere = (path: string): boolean =>
    worktree !== undefined && worktree.state !== "gone" &&
    isWithin(worktree.root, path);
  const window = verdict.state === "MERGED"
    ? Math.min(thresholds.merged, thresholds.live)
    : thresholds.live;
  const askerId = context.asker?.sessionId;
  const isOwn = (id = ""): boolean => session.transcriptIds.includes(id);
  const workers = findWorkers(presence, { isHere, owner: session, now, window, askerId });

  const clients = workers.clients
    .map((client) => ({
      client,
      own: isOwn(client.sessionId) || client.hostSessionId === session.id,
    }))
    .filter(({ client, own }) => !own || !isIdleScheduledRun(facts, client, context));
  const sharers = context.staying.filter((other) =>
    other !== session && other.folders.some(isHere) &&
    !other.transcriptIds.includes(askerId ?? "") &&
    !(other.source === "terminal" && presence.ended.has(other.id))
  );
  // A session that shares the worktree may show only by its subagents or its writes.
  const traces = workers.traces.filter(({ sessionId, kind }) =>
    kind !== "transcript" || !sharers.some(({ transcriptIds }) => transcriptIds.includes(sessionId))
  );
  const holders = context.leases.held.filter(({ path, sessionId }) =>
    isHere(path) && sessionId !== session.id && !context.finished.has(sessionId) &&
    !sharers.some(({ id }) => id === sessionId)
  );

  return [
    ...clients.map(
      ({ client: { agent, pid, sessionId, doubt }, own }) => {
        const { name, title } = agentNamed(agent);
        const state = doubt ? `may be running (${doubt})` : "is running";
        const detail = pid === undefined
          ? `a ${title} session ${state}`
          : `a client ${state} with pid ${pid}`;
        return inUse(detail, `${name} agents`, sessionId ?? (pid ? `pid ${pid}` : name), {
          by: "client",
          own,
        });
      },
    ),
    ...traces.map((trace) => {
      const { sessionId: id } = trace;
      const fix = shellCommand("steward", "health", id);
      return inUse(describeTrace(trace, now), fix, id, { by: "trace", own: isOwn(id) });
    }),
    ...sharers.map(({ id, source, title = id }) =>
      inUse(`"${title}" still has this worktree`, explainCommand(id), id, {
        by: "sharer",
        sharer: { id, source },
      })
    ),
    ...holders.map(({ sessionId: id }) =>
      inUse("the app has leased it to another session", explainCommand(id), id, { by: "lease" })
    ),
    ...unreadableUse(session, context),
  ];
}

/** The process of a scheduled run stays for days after the run is over. */
function isIdleScheduledRun(
  { session, activeAt }: SweepFacts,
  client: LiveSession,
  context: UseContext,
): boolean {
  return session.records[0]?.scheduledTaskId !== undefined && client.status !== "busy" &&
    activeAt !== undefined && context.now - activeAt >= context.thresholds.live;
}

/** What could not be read, and might have shown the session to be in use. */
function unreadableUse(session: Session, { presence, leases }: UseContext): Risk[] {
  const root = worktreeOf(session)?.root;
  const slugs = session.folders.flatMap(projectFolderNames);
  const rootSlugs = root === undefined ? [] : projectFolderNames(root);
  const folders = presence.unreadable.filter(({ path: folder }) =>
    rootSlugs.some((slug) => basename(folder).startsWith(slug)) ||
    (session.transcripts.length === 0 && slugs.includes(basename(folder)))
  );
  const reasons = [
    ...session.transcripts.flatMap(({ unreadable }) => unreadable ?? []),
    ...folders.map(({ reason }) => reason),
    ...presence.live.filter(({ damaged }) => damaged)
      .map(({ agent, pid, doubt = "its transcript names no folder" }) =>
        pid === undefined
          ? `a ${agentNamed(agent).title} session may be running anywhere (${doubt})`
          : `the registry does not say what the running client ${pid} works on`
      ),
    ...root && leases.unreadable ? [leases.unreadable] : [],
  ];
  return [...new Set(reasons)].map((reason) =>
    risk("unreadable", `cannot tell if it is in use: ${reason}`, "steward doctor")
  );
}

/** The presence, with the sessions added as ended whose client died holding a worktree's lock. */
export function withDeadLockHolders(
  presence: Presence,
  all: readonly SweepFacts[],
  processes: Probe<ProcessTable>,
): Presence {
  const abandoned = all.filter(({ session, work }) => {
    const lock = work?.ok ? work.value.lock : undefined;
    const pid = agentNamed(session.agent).worktrees?.lockOwner?.(lock ?? "");
    return pid !== undefined && processes.ok && !processes.value.has(pid);
  }).map(({ session }) => session);
  const holders = [...Map.groupBy(abandoned, (session) => worktreeOf(session)?.root)].flatMap(
    ([root, here]) => {
      // The lock names no session. It is that of the one that the worktree was made for.
      const madeFor = here.filter(({ branches }) => branches.length > 0 || here.length === 1);
      const subagents = presence.traces
        .filter(({ kind, path }) => kind === "subagent" && root && path && isWithin(root, path));
      return [
        ...madeFor.flatMap(({ transcriptIds }) => transcriptIds),
        ...subagents.map(({ sessionId }) => sessionId),
      ];
    },
  );
  const dead = holders.filter((id) => !presence.live.some(({ sessionId }) => sessionId === id));
  return { ...presence, ended: new Set([...presence.ended, ...dead]) };
}
