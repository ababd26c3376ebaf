/** Narrowing a sweep to a few sessions, and to those that their rows depend on. */

import { ambiguousName, matchSessions, rootNamed } from "../model/session/names.ts";
import { type Session, worktreeOf } from "../model/session/session.ts";
import { isWithin, pathKey, realPath } from "../base/files/paths.ts";

/** Which sessions to check. */
export interface SessionSelection {
  /** Desktop ids, transcript ids or `worktree:<path>`. */
  ids?: readonly string[];
  /** The sessions of the worktrees at these paths. */
  worktrees?: readonly string[];
  /** A name as a user gives it. It may fit several sessions only if they share a worktree. */
  name?: string;
}

/** The paths that a selection names: as worktrees, in ids, or as its name. */
export function selectedPaths(
  { ids = [], worktrees = [], name = "" }: SessionSelection,
  home: string,
): string[] {
  const inIds = [...ids, name].flatMap((id) => /^worktree:(.+)/s.exec(id)?.[1] ?? []);
  return [...worktrees, ...inIds, ...[rootNamed(name, home)].filter((root) => root !== undefined)];
}

/** The sessions that a selection names. */
export async function select(
  sessions: readonly Session[],
  selection: SessionSelection,
  home: string,
): Promise<Session[]> {
  const { ids = [], name } = selection;
  if (name !== undefined && !name.startsWith("worktree:")) {
    return await selectByName(sessions, name, home);
  }
  const roots = new Set(selectedPaths(selection, home).map((path) => pathKey(realPath(path))));
  return sessions.filter((session) =>
    [session.id, session.id.replace(/^local_/, ""), ...session.transcriptIds].some((id) =>
      ids.includes(id)
    ) ||
    roots.has(pathKey(worktreeOf(session)?.root ?? ""))
  );
}

async function selectByName(
  sessions: readonly Session[],
  name: string,
  home: string,
): Promise<Session[]> {
  const found = await matchSessions(sessions, name, home);
  const places = new Set(found.map((session) => worktreeOf(session)?.root ?? session.id));
  if (places.size > 1) throw ambiguousName(name, found);
  return found;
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
