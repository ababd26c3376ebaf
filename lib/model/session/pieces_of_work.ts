/** Gathering the sessions that are one piece of work: those of a worktree, or of a run of `/clear`s. */

import { MINUTE } from "../../base/clock.ts";
import { modifiedAt } from "../../base/files/read.ts";
import { pathKey } from "../../base/files/paths.ts";
import { repositoryOf, type Session, worktreeOf } from "./session.ts";

/** The one that speaks for the work comes first: a running one, or else the latest. */
export type PieceOfWork = [Session, ...Session[]];

/** Needs the sessions' titles to have been read. */
export function groupByWork(sessions: readonly Session[]): PieceOfWork[] {
  const keys = new Map<Session, string>();
  const byFolder = Map.groupBy(
    sessions.filter((one) => one.source === "terminal" && !worktreeOf(one)),
    folderOf,
  );
  for (const neighbours of byFolder.values()) {
    const continued = new Set<Session>();
    for (const session of neighbours.toSorted((a, b) => startOf(a) - startOf(b))) {
      const earlier = clearedBy(session, neighbours.filter((one) => !continued.has(one)));
      if (earlier) continued.add(earlier);
      keys.set(session, (earlier && keys.get(earlier)) ?? session.id);
    }
  }
  const groups = Map.groupBy(sessions, (session) => {
    const root = worktreeOf(session)?.root;
    return root === undefined ? keys.get(session) ?? session.id : pathKey(root);
  });
  joinJobs(groups);
  return [...groups.values()].flatMap((group) => {
    const [first, ...others] = group.sort((a, b) =>
      Number(!worktreeOf(a)) - Number(!worktreeOf(b)) || urgency(b) - urgency(a) ||
      (b.lastActiveAt ?? 0) - (a.lastActiveAt ?? 0)
    );
    return first ? [[first, ...others] satisfies PieceOfWork] : [];
  });
}

/** A session that was sent to the background may go on under another id. A worktree stays apart. */
function joinJobs(groups: Map<string, Session[]>): void {
  const byJob = Map.groupBy(
    groups,
    ([, group]) => group.values().map(({ client }) => client?.background?.jobId).find(Boolean),
  );
  byJob.delete(undefined);
  for (const parts of byJob.values()) {
    const [, target] = parts.find(([, group]) => group.some(worktreeOf)) ?? parts[0] ?? [];
    for (const [key, group] of parts) {
      if (group === target || group.some(worktreeOf)) continue;
      target?.push(...group);
      groups.delete(key);
    }
  }
}

function urgency({ client, transcripts: [latest] }: Session): number {
  if (!client) return 0;
  return client.status === "waiting" ? 3 : client.status === "idle" && latest?.lastWord ? 2 : 1;
}

function folderOf(session: Session): string | undefined {
  return repositoryOf(session)?.primary ?? session.summary?.originalCwd ?? session.cwd;
}

function startOf({ summary, lastActiveAt }: Session): number {
  return summary?.startedAt ?? lastActiveAt ?? 0;
}

/** How far from a `/clear` the last write of the session that it ended may be. */
const CLEARED_WITHIN = 10 * MINUTE;

/**
 * The session that `/clear` ended to begin this one. Nothing names it, but the client writes to its
 * transcript at that moment. If the file has been touched since, only its last line's time tells.
 */
function clearedBy(session: Session, candidates: readonly Session[]): Session | undefined {
  if (!session.summary?.followsClear) return undefined;
  const start = startOf(session);
  return candidates.flatMap((one) => {
    const { client, transcripts: [own], lastActiveAt = Infinity } = one;
    if (one === session || client || lastActiveAt > start) return [];
    const writtenAt = (own && modifiedAt(own.path)) ?? lastActiveAt;
    const distance = Math.min(Math.abs(writtenAt - start), start - lastActiveAt);
    return distance <= CLEARED_WITHIN ? { one, distance } : [];
  }).sort((a, b) => a.distance - b.distance)[0]?.one;
}
