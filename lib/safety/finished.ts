/** Which sessions `steward clean` may clear away. `status` and the sweep's report ask here too. Pure. */

import type { Risk, RiskKind } from "./risk.ts";
import type { Row } from "./row.ts";
import { isFinished } from "./verdict.ts";

/** A park touches neither a stash nor another session's worktree. */
const UNTOUCHED_BY_PARK: readonly RiskKind[] = ["stashed", "side-session"];
const SAVED_BY_PARK: readonly RiskKind[] = [
  "dirty",
  "local-only",
  "unpushed",
  "branch-not-on-remote",
  "operation",
  "nested",
];

/** The first risk that would remain after parking the row's worktree. */
export function findObstacle({ risks }: Row): Risk | undefined {
  return risks.find(({ kind }) =>
    !SAVED_BY_PARK.includes(kind) && !UNTOUCHED_BY_PARK.includes(kind)
  );
}

/** Finished, the user's own, and blocked at most by what a park saves. */
export function isClearable(row: Row): boolean {
  return isFinished(row.state) && row.excludedBecause === null && !findObstacle(row);
}

/** Parked, with no remaining risk that needs the user's attention. */
export function isPutAway({ parkedAs, risks }: Row): boolean {
  return parkedAs !== null &&
    risks.every(({ kind }) => UNTOUCHED_BY_PARK.includes(kind) || kind === "pr-unchecked");
}
