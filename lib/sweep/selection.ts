/** Narrowing a sweep to a few sessions, and to those that their rows depend on. */

import { isWithin, pathKey, realPath } from "../system/paths.ts";
import { type Session, worktreeOf } from "../session/list.ts";

/** Which sessions to check. */
export interface SessionSelection {
  /** Desktop ids, transcript ids or `worktree:<path>`. */
  ids?: readonly string[];
  /** The sessions of the worktrees at these paths. */
  worktrees?: readonly string[];
  /** Take an id's first eight or more characters for the id, if nothing has it whole. */
  prefixes?: boolean;
}

/** The paths that a selection names, as worktrees or in ids. */
export function selectedPaths({ ids = [], worktrees = [] }: SessionSelection): string[] {
  return [...worktrees, ...ids.flatMap((id) => /^worktree:(.+)/s.exec(id)?.[1] ?? [])];
}

/** The sessions that a selection names. */
export function select(sessions: readonly Session[], selection: SessionSelection): Session[] {
  const roots = new Set(selectedPaths(selection).map((path) => pathKey(realPath(path))));
  const named = (selection.ids ?? []).flatMap((id) => {
    const exact = sessions.filter((session) => namesOf(session).includes(id));
    if (exact.length > 0 || !selection.prefixes || id.replace(/^local_/, "").length < 8) {
      return exact;
    }
    return sessions.filter((session) => namesOf(session).some((name) => name.startsWith(id)));
  });
  return sessions.filter((session) =>
    named.includes(session) || roots.has(pathKey(worktreeOf(session)?.root ?? ""))
  );
}

function namesOf({ id, transcriptIds }: Session): string[] {
  return [id, id.replace(/^local_/, ""), ...transcriptIds];
}

/** The chosen sessions, their side sessions, and whoever works or holds a lease in their folders. */
export function withDependencies(
  sessions: readonly Session[],
  chosen: readonly Session[],
  leases: readonly { path: string; sessionId: string }[],
): Session[] {
  const needed = new Set(chosen);
  // A set's iteration also visits what is added to it meanwhile.
  for (const session of needed) {
    const root = worktreeOf(session)?.root;
    const isHere = (path: string): boolean => root !== undefined && isWithin(root, path);
    const holders = leases.filter(({ path }) => isHere(path)).map(({ sessionId }) => sessionId);
    for (const other of sessions) {
      const isSide = other.records[0]?.parentId === session.id;
      if (isSide || holders.includes(other.id) || other.folders.some(isHere)) needed.add(other);
    }
  }
  return [...needed];
}
