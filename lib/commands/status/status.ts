/** `steward status`: every piece of work on this machine, sorted by what needs the user. */

import { decideRows, describeUnchecked } from "./decide.ts";
import { gatherGitFacts, gatherLocalFacts } from "./gather.ts";
import { newRemoteAnswers, type RemoteAnswers } from "../../safety/commits/prove_refs.ts";
import type { Places } from "../../base/places.ts";
import type { StatusRow } from "./row.ts";

export interface StatusOptions {
  /** The repository that this is in is searched for worktrees. */
  cwd?: string;
  /** Only these, each by its path or its folder's name. */
  repositories?: readonly string[];
  offline?: boolean;
  now?: number;
  /** What the remotes and GitHub have said already: see {@linkcode newCaches}. */
  caches?: RemoteAnswers;
}

export interface WorkStatus {
  rows: StatusRow[];
  /** What went unchecked, each as a sentence. */
  notes: string[];
}

/** Status removes nothing, so where a remote cannot be asked it believes the last fetch. */
export function newCaches(offline: boolean): RemoteAnswers {
  return newRemoteAnswers(offline, { trustFetched: true });
}

/** Only reads. Needs to run git, gh and ps. */
export async function readWorkStatus(
  places: Places,
  options: StatusOptions = {},
): Promise<WorkStatus> {
  const { now = Date.now(), offline = false, repositories = [], cwd } = options;
  const { caches = newCaches(offline) } = options;
  const local = await gatherLocalFacts(places, { now, cwd, repositories });
  const git = await gatherGitFacts(places, local, { now, offline, caches });
  return { rows: decideRows(local, git, now), notes: describeUnchecked(local, git) };
}
