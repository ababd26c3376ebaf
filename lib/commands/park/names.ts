/** From the names that a user gives to worktrees and to parks. Read-only. */

import { basename } from "node:path";
import { locateAt } from "../../git/checkout.ts";
import { checkoutsAt } from "../../model/session/repositories.ts";
import { ambiguousName, matchSessions } from "../../model/session/names.ts";
import { type Session, worktreeOf } from "../../model/session/session.ts";
import { knownCheckouts } from "../../store/known_checkouts.ts";
import { worktreeName } from "../../model/worktree/name.ts";
import type { Park } from "../../store/parks/park.ts";
import { listIds, listParks } from "../../store/parks/records.ts";
import { listKnownSessions } from "../../store/known_sessions.ts";
import { UsageError } from "../../base/errors.ts";
import { exists } from "../../base/files/read.ts";
import { pathKey, realPath } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";

/**
 * The path of the worktree that each name stands for. A name that fits none is taken for a path.
 * Throws if a name fits several.
 */
export async function resolveWorktrees(
  places: Places,
  names: readonly string[],
  cwd: string,
): Promise<string[]> {
  let sessions: Session[] | undefined;
  const paths: string[] = [];
  for (const name of names) {
    // A path to a part of a worktree must not be widened to the whole.
    const isPath = exists(name) &&
      (/[\\/]|^\.\.?$/.test(name) || locateAt(realPath(name)).kind === "checkout");
    if (isPath) {
      paths.push(realPath(name));
      continue;
    }
    sessions ??= await listWithParked(places, cwd);
    const fitting = await matchSessions(sessions, name, places.home);
    if (fitting.length > 0 && !fitting.some(worktreeOf)) {
      throw new UsageError(
        `Cannot use "${name}": that session has no worktree of its own`,
        "Nothing was done. steward status --all lists the others.",
      );
    }
    const present = fitting.filter((one) => worktreeOf(one)?.state === "present");
    paths.push(onlyWorktree(name, present.length > 0 ? present : fitting) ?? realPath(name));
  }
  return paths;
}

/** For each name, the id of a park or the path that a parked worktree had. */
export async function resolveParks(
  places: Places,
  names: readonly string[],
  cwd: string,
): Promise<string[]> {
  const parks = listParks(places);
  const roots = new Set(
    parks.flatMap(({ worktrees }) => worktrees.map(({ root }) => pathKey(root))),
  );
  let sessions: Session[] | undefined;
  const found: string[] = [];
  for (const name of names) {
    if (listIds(places).includes(name) || roots.has(pathKey(realPath(name)))) {
      found.push(name);
      continue;
    }
    sessions ??= (await listWithParked(places, cwd))
      .filter((one) => roots.has(pathKey(worktreeOf(one)?.root ?? "")));
    const onBranch = parks.filter(({ worktrees }) => worktrees[0]?.branch === name);
    const fitting = [
      ...await matchSessions(sessions, name, places.home),
      ...sessions.filter((one) => onBranch.some(({ root }) => root === worktreeOf(one)?.root)),
    ];
    const gone = fitting.filter((one) => worktreeOf(one)?.state === "gone");
    const ofSession = onlyWorktree(name, [...new Set(gone.length > 0 ? gone : fitting)]);
    found.push(ofSession ?? findByOwnName(parks, name) ?? name);
  }
  return found;
}

/** A park whose repository has gone may have no session left to be found by. */
function findByOwnName(parks: readonly Park[], name: string): string | undefined {
  const fitting = parks.filter(({ root, worktrees: [own] }) =>
    [worktreeName(root), `${basename(own?.primary ?? "")}/${worktreeName(root)}`, own?.branch]
      .some((each) => each?.toLowerCase() === name.toLowerCase())
  );
  if (new Set(fitting.map(({ root }) => root)).size <= 1) return fitting[0]?.id;
  throw new UsageError(
    `Cannot tell which park "${name}" is`,
    `Name one by its id: ${fitting.map(({ id }) => id).join(", ")}`,
  );
}

async function listWithParked(places: Places, cwd: string): Promise<Session[]> {
  const { sessions } = await listKnownSessions(places, {
    archived: true,
    titles: true,
    repositories: checkoutsAt([cwd]),
    worktrees: knownCheckouts(listParks(places), []),
  });
  return sessions;
}

function onlyWorktree(name: string, sessions: readonly Session[]): string | undefined {
  const [root, ...others] = new Set(sessions.flatMap((one) => worktreeOf(one)?.root ?? []));
  if (others.length > 0) throw ambiguousName(name, sessions.filter(worktreeOf));
  return root;
}
