/** What `steward recover --json` prints. */

import type { Skipped, Snapshot } from "../../store/snapshots/records.ts";
import { describeCloning } from "../park/clone.ts";
import { ONLY_STAGED } from "./files.ts";
import type { RecoveryPlan } from "./plan.ts";
import { NO_BASE } from "./worktree.ts";

/** What a recovery did, or with `dryRun` would do. */
export interface RecoveryOutcome {
  dryRun: boolean;
  /** The snapshot or park. Null if nothing was lost. */
  id: string | null;
  takenAt: string | null;
  /** The folder that was written to. */
  path: string;
  /** Set if the worktree was made again. Its branch is null on a detached HEAD. */
  worktree: { branch: string | null } | null;
  /** Set if its whole repository was made again: how, as a phrase. */
  repository?: string;
  restored: string[];
  /** What was left as it is, and why. */
  skipped: Skipped[];
  /** The branches that were created. */
  branches: string[];
  /** The messages of the stashes that were put back. */
  stashes: string[];
  /** What the snapshot never had, because of a limit. */
  neverSaved: Skipped[];
  /** False if something that should have come back could not. */
  isComplete: boolean;
  /** The files that were left since other content is in their place, for `steward rewind`. */
  overwritten?: { id: string; paths: string[] };
}

/** An outcome in which nothing has happened yet. */
export function emptyOutcome(path: string, snapshot?: Snapshot): RecoveryOutcome {
  return {
    dryRun: true,
    id: snapshot?.id ?? null,
    takenAt: snapshot ? new Date(snapshot.takenAt).toISOString() : null,
    path,
    worktree: null,
    restored: [],
    skipped: [],
    branches: [],
    stashes: [],
    neverSaved: snapshot?.skipped ?? [],
    isComplete: true,
  };
}

/** The outcome of a recovery, as far as its plan tells. */
export function previewRecovery(plan: RecoveryPlan): RecoveryOutcome {
  const { snapshot, remake, files, left, tips } = plan;
  const own = remake?.isNewBranch && remake.branch ? [remake.branch] : [];
  const paths = left.filter(({ reason }) => reason !== ONLY_STAGED && reason !== NO_BASE).map((
    { path },
  ) => path);
  return {
    ...emptyOutcome(snapshot.checkout.root, snapshot),
    overwritten: paths.length > 0 ? { id: snapshot.id, paths } : undefined,
    worktree: remake ? { branch: remake.branch ?? null } : null,
    repository: remake?.project && describeCloning(remake.project),
    restored: files,
    skipped: left,
    branches: [...own, ...tips.flatMap(({ branch }) => branch ?? [])],
    stashes: tips.filter(({ branch }) => !branch).map(({ tip }) => tip.name),
  };
}
