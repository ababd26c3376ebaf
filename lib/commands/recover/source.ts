/** From what the user named to the snapshot or the park to recover from. Read-only. */

import { basename, join, relative, resolve } from "node:path";
import { matchIds, rootNamed } from "../../model/session/names.ts";
import { findSessions } from "../../model/session/resolve.ts";
import { worktreeOf } from "../../model/session/session.ts";
import { withStore } from "../../store/known_sessions.ts";
import { listLosses } from "../../store/losses/losses.ts";
import { identifyProject, isSameProject } from "../../store/checkouts/project.ts";
import { listSeries, rootsOf } from "../../store/checkouts/series.ts";
import {
  findSnapshot,
  latestAt,
  latestIn,
  readLastScan,
  type Snapshot,
} from "../../store/snapshots/records.ts";
import { findParkOf } from "../../store/losses/removal.ts";
import type { Park } from "../../store/parks/park.ts";
import { listParks } from "../../store/parks/records.ts";
import { UsageError } from "../../base/errors.ts";
import { exists } from "../../base/files/read.ts";
import { ancestry, isWithin, pathKey, realPathOrSame } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { worktreeName } from "../../model/worktree/name.ts";
import { harmless, shellCommand } from "../../base/text/escape.ts";
import { didYouMean } from "../../base/text/spelling.ts";
import { findCheckout } from "../../model/worktree/find_checkout.ts";

/** What a name stands for. */
export type RecoverySource =
  | { kind: "snapshot"; snapshot: Snapshot }
  | { kind: "park"; park: Park }
  | { kind: "checkout"; root: string };

/** Takes the id of a snapshot or a park, or any name of a worktree. With none, this checkout. */
export async function findSource(
  places: Places,
  name: string | undefined,
): Promise<RecoverySource> {
  const wanted = name?.trim().toLowerCase() ?? "";
  const snapshot = /^[0-9a-f]{8}$/.test(wanted) &&
    findSnapshot(places, wanted);
  if (snapshot) return { kind: "snapshot", snapshot };
  const named = listParks(places).find(({ id }) => id === wanted);
  if (named) return { kind: "park", park: named };
  const root = await findRoot(places, name ?? ".");
  const isThere = findCheckout(root)?.root === root;
  const park = isThere ? undefined : findParkOf(places, root, latestAt(places, root));
  return park ? { kind: "park", park } : { kind: "checkout", root };
}

/** A checkout that a snapshot or a park knows. It need not exist. */
interface Known {
  root: string;
  primary: string;
  branch?: string;
  sessionIds: readonly string[];
  /** The paths that it had before it moved. */
  formerRoots?: readonly string[];
}

function listKnown(places: Places): Known[] {
  const snapshotted = listSeries(places).flatMap((series) => {
    const latest = latestIn(series);
    const sessionIds = readLastScan(series)?.sessionIds ?? [];
    return latest
      ? [{
        ...latest.checkout,
        branch: latest.branch,
        sessionIds,
        formerRoots: rootsOf(series).slice(1),
      }]
      : [];
  });
  const parked = listParks(places).flatMap(({ worktrees: [own], sessionIds }) =>
    own ? [{ ...own, sessionIds }] : []
  );
  return [...snapshotted, ...parked];
}

/** The top folder of the one checkout that a path, a worktree's name or a session's name fits. */
export async function findRoot(places: Places, name: string): Promise<string> {
  requireName(name);
  const known = listKnown(places);
  const path = rootNamed(name, places.home);
  const isKnown = known.some(({ root }) => pathKey(root) === pathKey(path ?? ""));
  if (path && (isKnown || findCheckout(path)?.root === path)) return path;
  const moved = known.find(({ formerRoots = [] }) =>
    formerRoots.some((root) => pathKey(root) === pathKey(path ?? ""))
  );
  if (moved) return moved.root;

  const wanted = name.trim().normalize("NFC").toLowerCase();
  const byName = known.filter(({ root, primary, branch }) =>
    [worktreeName(root), `${basename(primary)}/${worktreeName(root)}`, branch]
      .some((each) => each?.normalize("NFC").toLowerCase() === wanted)
  );
  const byFormerName = known.filter(({ formerRoots = [] }) =>
    formerRoots.some((root) => worktreeName(root).toLowerCase() === wanted)
  );
  const matches = [byName, byFormerName].find(({ length }) => length > 0) ??
    matchIds(name, known, (one) => [...one.sessionIds]);
  const roots = new Set(
    matches.length > 0
      ? matches.map(({ root }) => root)
      : await rootsOfSessions(places, name, known),
  );
  const [root, ...others] = roots;
  if (root && others.length === 0) return root;
  if (root) {
    const lines = [...roots].map((each) => `  ${shellCommand(each)}`);
    throw new UsageError(
      `Cannot tell which worktree "${name}" is`,
      `Name one by its path:\n${lines.join("\n")}`,
    );
  }
  const checkout = exists(name) && findCheckout(name);
  if (checkout) return checkout.root;
  const state = exists(name)
    ? `"${resolve(name)}" is not in a git repository`
    : `no snapshot, park, worktree or session is called "${name}"`;
  const hint = exists(name) ? "" : didYouMean(name, known.map(({ root }) => worktreeName(root)));
  const fix = `${hint}To see every snapshot: steward snapshot --list --all`;
  throw new UsageError(
    `Cannot find a checkout: ${state}`,
    [fix, ...await describeOpenLosses(places)].join("\n"),
  );
}

const MOST_LOSSES_NAMED = 5;

/** Lines for somebody who has looked in the wrong place: what was lost, and how to get it back. */
export async function describeOpenLosses(places: Places): Promise<string[]> {
  const { losses } = await listLosses(places, Date.now());
  return losses.slice(0, MOST_LOSSES_NAMED)
    .map(({ path, what, next }) => harmless(`${worktreeName(path)} has lost ${what}: ${next}`));
}

/** An unset variable in a script gives an empty name, which must not stand for the whole checkout. */
export function requireName(name: string | undefined): void {
  if (name?.trim() !== "") return;
  throw new UsageError("Cannot go on: a name or path is empty", "Give one, or leave it out.");
}

async function rootsOfSessions(
  places: Places,
  name: string,
  known: readonly Known[],
): Promise<string[]> {
  return (await findSessions(places, name, withStore(places))).flatMap((session) => {
    const seen = known.filter(({ sessionIds }) =>
      session.transcriptIds.some((id) => sessionIds.includes(id))
    );
    const root = worktreeOf(session)?.root;
    if (root) return [known.find(({ formerRoots }) => formerRoots?.includes(root))?.root ?? root];
    if (seen.length > 0) return seen.map(({ root }) => root);
    return session.cwd && findCheckout(session.cwd)?.root || [];
  });
}

/**
 * The checkout itself, its submodules and, for a primary one, those that have gone: its own
 * worktrees, and the checkouts of any deleted clone of the same project.
 */
export async function rootsAround(places: Places, root: string): Promise<string[]> {
  const all = listSeries(places);
  const gone = all.filter(({ presence }) => presence === "gone");
  const orphans = gone.filter(({ checkout, record }) =>
    record && (record.isReplaced || !exists(checkout.commonDir))
  );
  const isPrimary = orphans.length > 0 && findCheckout(root)?.primary === root;
  const project = isPrimary ? await identifyProject(root) : undefined;
  const modules = join(findCheckout(root)?.gitDir ?? join(root, ".git"), "modules");
  const submodules = all.filter(({ checkout }) =>
    !checkout.linked && isWithin(modules, checkout.gitDir)
  );
  const around = gone.filter((series) =>
    (pathKey(series.checkout.primary) === pathKey(root) && !series.record?.isReplaced) ||
    (project && series.record && orphans.includes(series) &&
      isSameProject(project, series.record.project))
  );
  return [...new Set([root, ...[...submodules, ...around].map(({ checkout }) => checkout.root)])];
}

/** Whether a path from `root` is among, or below, what `--file` named. With no names, all are. */
export function fileFilter(root: string, names: readonly string[]): (path: string) => boolean {
  names.forEach(requireName);
  const wanted = names.flatMap((name) => {
    const fromHere = spellWithin(root, resolve(name));
    if (fromHere === undefined) return [resolve(root, name)];
    // The commands that Steward offers name files from the root, wherever they are run.
    return /^\.\.?([\\/]|$)/.test(name) ? [fromHere] : [fromHere, resolve(root, name)];
  });
  return (path) => names.length === 0 || wanted.some((one) => isWithin(one, resolve(root, path)));
}

/** Follows links as far as the checkout. One inside it may stand where the named file once was. */
function spellWithin(root: string, path: string): string | undefined {
  const entry = [...ancestry(path)].findLast((one) => isWithin(root, realPathOrSame(one)));
  return entry && resolve(realPathOrSame(entry), relative(entry, path));
}
