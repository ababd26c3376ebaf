/** What `steward status` says of one piece of work. */

import type { AgentName } from "../../interfaces/entry.ts";
import type { Server } from "../../model/worktree/servers.ts";
import type { Risk } from "../../safety/risk.ts";

/** The groups, in the order in which they are shown. */
export const GROUPS = [
  "needs-you",
  "lost",
  "ready",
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
  /** What it asks, or the first line of its reply. `why` ends with this, in quotes. */
  says: string | null;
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
  /** The other unfinished work that a merge with this would stop at. */
  conflicts: { name: string; paths: string[] }[];
  /** What listens on a port from within its worktree. */
  servers: Omit<Server, "worktree">[];
}

/** A row's `why`, less what the session says. */
export function stateOf({ why, says }: Pick<StatusRow, "why" | "says">): string {
  return says ? why.slice(0, -`  "${says}"`.length) : why;
}
