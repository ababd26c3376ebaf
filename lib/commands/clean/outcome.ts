/** What `steward clean --json` prints, in each of its modes. */

import type { Server } from "../../model/worktree/servers.ts";
import type { NamedRecord } from "../../store/journal/run.ts";
import type { ParkedWorktree, RestoreOutcome } from "../park/actions.ts";
import type { SettledRun } from "../park/interrupted.ts";
import type { SkippedWorktree } from "../park/plan.ts";

/** A worktree that a run takes. */
export interface Cleaned {
  /** As `steward resume` takes it. */
  name: string;
  /** Why it counts as finished, or as idle. */
  why: string;
  /** What existed only there, each as a phrase: `2 uncommitted files`. */
  saved: string[];
}

/** A local branch that is deleted or, by undo, made again. */
export interface CleanedBranch {
  /** The primary checkout. */
  repository: string;
  name: string;
  commit: string;
}

/** Something that stays as it is. `path` is that of the worktree, repository or record. */
export interface LeftAlone extends SkippedWorktree {
  kind: "worktree" | "branch" | "session";
  name: string;
}

/** A worktree whose dependencies and build output are deleted. */
export interface Emptied {
  name: string;
  path: string;
  /** From the worktree. */
  deleted: string[];
  /** Those of them that are build output beyond the budget. */
  overBudget: string[];
  bytes: number;
}

/** What was done or, in a dry run, would be. */
export interface CleanOutcome {
  dryRun: boolean;
  parked: (ParkedWorktree & Cleaned)[];
  branches: CleanedBranch[];
  /** Desktop sessions of accounts that are no longer used. */
  archived: NamedRecord[];
  /** Desktop sessions that may go, and that only the app can archive. */
  archiveInApp: Omit<NamedRecord, "path">[];
  /** The servers that the user agreed to stop. Undo does not start them again. */
  stopped: Server[];
  /** With `--deps`. */
  emptied: Emptied[];
  /** With `--undo`. */
  restored: RestoreOutcome[];
  skipped: LeftAlone[];
  /** How many worktrees stay because they are unfinished, or excluded. */
  staying: { unfinished: number; excluded: number };
  recovered: SettledRun[];
  /** What went unchecked, each as a sentence. */
  notes: string[];
  bytesWon: number;
}

/** An outcome in which nothing has happened but what is given. */
export function outcomeWith(parts: Partial<CleanOutcome>): CleanOutcome {
  return {
    dryRun: false,
    parked: [],
    branches: [],
    archived: [],
    archiveInApp: [],
    stopped: [],
    emptied: [],
    restored: [],
    skipped: [],
    staying: { unfinished: 0, excluded: 0 },
    recovered: [],
    notes: [],
    bytesWon: 0,
    ...parts,
  };
}

/** Something that stays for a reason that is no failure. */
export function leftAlone(
  kind: LeftAlone["kind"],
  { name, path }: { name: string; path: string },
  reason: string,
  fix: string | null = null,
): LeftAlone {
  return { kind, name, path, reason, fix, refused: false };
}

/** A branch that stays. */
export function branchLeftAlone(
  { repository, name }: Omit<CleanedBranch, "commit">,
  reason: string,
): LeftAlone {
  return leftAlone("branch", { name, path: repository }, reason);
}
