/** Gathering the sessions that are one piece of work: those of a worktree, or of a run of `/clear`s. */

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
  return [...groups.values()].flatMap((group) => {
    const [first, ...others] = group.sort((a, b) =>
      urgency(b) - urgency(a) || (b.lastActiveAt ?? 0) - (a.lastActiveAt ?? 0)
    );
    return first ? [[first, ...others] satisfies PieceOfWork] : [];
  });
}

function urgency({ client }: Session): number {
  return client ? client.status === "waiting" ? 2 : 1 : 0;
}

function folderOf(session: Session): string | undefined {
  return repositoryOf(session)?.primary ?? session.summary?.originalCwd ?? session.cwd;
}

function startOf({ summary, lastActiveAt }: Session): number {
  return summary?.startedAt ?? lastActiveAt ?? 0;
}

/**
 * The session that `/clear` ended to begin this one. Nothing names it, but the client writes to its
 * transcript at that moment.
 */
function clearedBy(session: Session, candidates: readonly Session[]): Session | undefined {
  if (!session.summary?.followsClear) return undefined;
  const start = startOf(session);
  const distance = ({ transcripts: [own], lastActiveAt = 0 }: Session): number =>
    Math.abs(((own && modifiedAt(own.path)) ?? lastActiveAt) - start);
  return candidates.filter((one) =>
    one !== session && !one.client && (one.lastActiveAt ?? Infinity) <= start
  )
    .map((one) => ({ one, distance: distance(one) })).sort((a, b) => a.distance - b.distance)[0]
    ?.one;
}
