/** The sweep that a clean-up starts from, with its rows gathered by worktree. Read-only. */

import type { RepositoryPaths } from "../../git/checkout.ts";
import { resolveWorktrees } from "../park/names.ts";
import { checkoutsAt, inRepositories } from "../../model/session/repositories.ts";
import { listSessions } from "../../model/session/list.ts";
import { repositoryOf } from "../../model/session/session.ts";
import { TRANSIT } from "../../store/parks/park.ts";
import { PullRequestCache } from "../../safety/commits/pull_request_cache.ts";
import { RemoteCache } from "../../safety/commits/repository.ts";
import type { Row } from "../../safety/row.ts";
import { type Sweep, sweep, type SweepOptions } from "../../safety/sweep.ts";
import { type Standing, type Thresholds, thresholdsOf } from "../../safety/verdict.ts";
import { UsageError } from "../../base/errors.ts";
import { isWithin, pathKey } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { readSettings } from "../../base/settings.ts";

/** What the user asked to have cleaned. */
export interface CleanRequest {
  /** The repository that this is in is searched for worktrees. */
  cwd: string;
  /** Only these worktrees. */
  names: readonly string[];
  /** Only these repositories, each by its path or its folder's name. */
  repositories: readonly string[];
  /** Only what has a merged pull request. */
  merged: boolean;
  /** Only what has been idle for this long, which is then long enough to be finished. */
  olderThan: number | undefined;
  offline: boolean;
}

/** How every sweep of one process judges. They share what the remotes and GitHub have said. */
export interface Judging {
  offline: boolean;
  thresholds: Thresholds;
  caches: NonNullable<SweepOptions["caches"]>;
}

export function judgingFor(places: Places, { olderThan, offline }: CleanRequest): Judging {
  const usual = thresholdsOf(readSettings(places));
  return {
    offline,
    thresholds: olderThan === undefined ? usual : {
      ...usual,
      merged: Math.max(olderThan, usual.merged),
      stale: olderThan,
      ephemeral: olderThan,
    },
    caches: { remotes: new RemoteCache(offline), pullRequests: new PullRequestCache(offline) },
  };
}

/** A worktree that is there. */
export interface SweptWorktree {
  path: string;
  name: string;
  /** Made by hand, and not named. */
  handMade: boolean;
  /** Those of its own sessions, the latest first, and then those of the worktrees within it. */
  rows: [Row, ...Row[]];
}

export interface CleanSurvey extends Sweep {
  /** The paths of the worktrees that were named, if any were. */
  named: string[] | undefined;
  onlyMerged: boolean;
  /** The worktrees and the repositories that were asked about. */
  worktrees: SweptWorktree[];
  repositories: RepositoryPaths[];
}

export async function surveyForClean(
  places: Places,
  request: CleanRequest,
  judging: Judging,
  onStep?: (step: string) => void,
): Promise<CleanSurvey> {
  const { cwd, names, repositories: only } = request;
  onStep?.("Reading sessions");
  const paths = await resolveWorktrees(places, names, cwd);
  const around = checkoutsAt([cwd, ...only, ...paths]);
  const listing = await listSessions(places, { repositories: around });
  const sessions = only.length > 0
    ? inRepositories(listing.sessions, only, places.home)
    : listing.sessions;
  const swept = await sweep({
    places,
    ...judging,
    listing: { ...listing, sessions },
    onProgress: (done, total) => onStep?.(`Checking worktrees: ${done} of ${total}`),
  });

  const rowsAt = (path: string): Row[] =>
    swept.rows.filter(({ worktreePath }) => pathKey(worktreePath ?? "") === pathKey(path));
  const unknown = names.find((_, index) => rowsAt(paths[index] ?? "").length === 0);
  if (unknown !== undefined) {
    throw new UsageError(
      `Cannot clean "${unknown}": no linked worktree${
        only.length > 0 ? " there" : ""
      } goes by that name`,
      "Nothing was done. steward status --all lists the names.",
    );
  }
  const named = names.length > 0 ? [...new Set(paths)] : undefined;
  const present = new Set(
    swept.rows.flatMap((row) => row.worktreeExists && row.worktreePath || []),
  );
  const worktrees = [...present]
    .filter((path) => !path.endsWith(TRANSIT) && (named?.includes(path) ?? true))
    .flatMap((path): SweptWorktree[] => {
      const [row, ...others] = rowsAt(path).sort((a, b) => (a.ageDays ?? 0) - (b.ageDays ?? 0));
      if (!row) return [];
      const inner = [...present].filter((other) => other !== path && isWithin(path, other));
      const handMade = !named && [row, ...others].every((one) => one.handMade);
      return [{ path, name: row.name, handMade, rows: [row, ...others, ...inner.flatMap(rowsAt)] }];
    }).sort((a, b) => a.name.localeCompare(b.name));

  const known = [
    ...sessions.flatMap((session) => repositoryOf(session) ?? []),
    ...only.length > 0 ? checkoutsAt(only) : around,
  ];
  const repositories = [...new Map(known.map((one) => [one.commonDir, one])).values()];
  return { ...swept, named, onlyMerged: request.merged, worktrees, repositories };
}

/** Whether the row is within what the names and `--merged` ask for. */
export function isAskedFor({ named, onlyMerged }: CleanSurvey, row: Row): boolean {
  return (named?.includes(row.worktreePath ?? "") ?? true) && (!onlyMerged || isMerged(row));
}

export function isMerged({ pullRequests }: Pick<Standing, "pullRequests">): boolean {
  return pullRequests.some(({ state }) => state === "MERGED");
}
