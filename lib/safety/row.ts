import type { AgentName } from "../interfaces/entry.ts";
import type { SessionPullRequest } from "./session_facts.ts";
import type { Risk } from "./risk.ts";
import type { State } from "./verdict.ts";

/** Whether the session may be removed. `UNFINISHED` means not yet, and needs no action. */
export type Disposition = "SAFE" | "BLOCKED" | "EXCLUDED" | "UNFINISHED";

/** One session in the sweep. `sweep --json` prints an array of these. */
export interface Row {
  /** The desktop record's id, a terminal session's, or `worktree:<path>`. */
  sessionId: string;
  /** What a screen calls it, and what any command takes: `shop/refunds`. */
  name: string;
  title: string | null;
  source: "desktop" | "terminal" | "worktree";
  /** Null for a worktree that has no session. */
  agent: AgentName | null;
  cwd: string | null;
  /** The real path of the folder that archiving would remove. */
  worktreePath: string | null;
  /** Whether that folder is there. */
  worktreeExists: boolean;
  /** The id of the park that holds the worktree, if it is gone and has one. */
  parkedAs: string | null;
  /** Whether a person made the worktree: it is neither the app's nor an agent's. */
  handMade: boolean;
  primaryCheckout: string | null;
  /** The branch that is checked out, else the one on record. */
  branch: string | null;
  recordedBranches: string[];
  head: string | null;
  state: State;
  /** The reason for the state. */
  why: string;
  /** Days since its last activity. */
  ageDays: number | null;
  pullRequests: SessionPullRequest[];
  /** Why no forge was asked about its branches, so that an open pull request may have been missed. */
  forgeUnasked: string | null;
  /** Whether it is a scheduled run. */
  ephemeral: boolean;
  scheduledTaskId: string | null;
  thirdParty: boolean;
  exempt: boolean;
  /** Why it is third-party or exempt. */
  excludedBecause: string | null;
  /** Whether the app's archive tool can reach it: it is in the workspace that the app has loaded. */
  reachable: boolean;
  disposition: Disposition;
  /** Finished, ours, not in use, and nothing exists only there. */
  safe: boolean;
  /** The label of the first of `risks`. */
  risk: string | null;
  risks: Risk[];
  /** With `--sizes`: the bytes in its worktree, or null if they could not be counted. */
  sizeBytes?: number | null;
  /** With `--write-resume`: the path of its stub. */
  resumeStub?: string | null;
}
