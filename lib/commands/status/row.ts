/** What `steward status` says of one piece of work. */

import type { AgentName } from "../../interfaces/entry.ts";
import type { Risk } from "../../safety/risk.ts";

/** The groups, in the order in which they are shown. */
export const GROUPS = [
  "needs-you",
  "lost",
  "running",
  "unsaved",
  "in-review",
  "idle",
  "done",
  "parked",
] as const;

export type StatusGroup = typeof GROUPS[number];

/** `status --json` prints an array of these. */
export interface StatusRow {
  /** Of the work's latest session. Null for a worktree that has none. */
  sessionId: string | null;
  /** As `steward resume` takes it. */
  name: string;
  title: string | null;
  agent: AgentName | null;
  /** The primary checkout. */
  repository: string | null;
  /** The linked worktree, whether or not it is still there. */
  worktreePath: string | null;
  cwd: string | null;
  branch: string | null;
  group: StatusGroup;
  why: string;
  /** Whether `steward clean` would park its worktree, with whatever is unsaved in it. */
  finished: boolean;
  /** The command that goes on from here, if there is one. */
  next: string | null;
  lastActiveAt: string | null;
  contextTokens: number | null;
  /** The host or file that it was sent to, until it is received again. */
  sentTo: string | null;
  /** Why its worktree could not be removed now, as the sweep gives them. */
  risks: Risk[];
}
