/** `steward status`: every piece of work on this machine, sorted by what needs the user. */

import { decideRows, describeUnchecked } from "./decide.ts";
import { gatherGitFacts, gatherLocalFacts } from "./gather.ts";
import type { Places } from "../../base/places.ts";
import type { StatusRow } from "./row.ts";

export interface StatusOptions {
  /** The repository that this is in is searched for worktrees. */
  cwd?: string;
  /** Only these, each by its path or its folder's name. */
  repositories?: readonly string[];
  offline?: boolean;
  now?: number;
}

export interface WorkStatus {
  rows: StatusRow[];
  /** What went unchecked, each as a sentence. */
  notes: string[];
}

/** Only reads. Needs to run git, gh and ps. */
export async function readWorkStatus(
  places: Places,
  options: StatusOptions = {},
): Promise<WorkStatus> {
  const { now = Date.now(), offline = false, repositories = [], cwd } = options;
  const local = await gatherLocalFacts(places, { now, cwd, repositories });
  const git = await gatherGitFacts(places, local, { now, offline });
  return {
    rows: decideRows(local, git, now).map(({ row }) => row),
    notes: describeUnchecked(local, git),
  };
}
