/** What every feature means by a session. */

import type { CachedPullRequest, DesktopRecord } from "../../adapters/desktop/record.ts";
import type { RepositoryPaths } from "../../git/checkout.ts";
import type { Probe } from "../../base/probe.ts";
import type { LiveSession } from "../../interfaces/client.ts";
import type { AgentName } from "../../interfaces/entry.ts";
import type { Summary } from "../transcript/summary.ts";
import type { Site } from "../worktree/site.ts";
import type { Activity } from "./activity.ts";

/** A session of the desktop app or of a terminal, or a worktree that has neither. */
export interface Session {
  /** The desktop record's id, the transcript's, or `worktree:<path>`. */
  id: string;
  agent: AgentName;
  source: "desktop" | "terminal" | "worktree";
  /** Its transcripts' ids, the current one first, whether or not they still exist. */
  transcriptIds: string[];
  /** For a terminal session with no worktree, read only if {@linkcode ListOptions.titles} asks. */
  title: string | undefined;
  /** Where its work is, which after `/exit` is not where its transcript is. */
  cwd: string | undefined;
  originCwd: string | undefined;
  site: Probe<Site>;
  /** The real paths that it works in. */
  folders: string[];
  /** The branches that were made for it, and would go with it. */
  branches: string[];
  /** Of a terminal session's transcript, if its title was read. */
  summary?: Summary;
  /** The newest first. Account switchers leave copies. Either all are archived or none is. */
  records: DesktopRecord[];
  transcripts: Activity[];
  /** The process that runs it, or may. */
  client: LiveSession | undefined;
  pullRequests: CachedPullRequest[];
  /** Its last activity by its own record, which the app stops keeping when it is not running it. */
  recordedAt: number | undefined;
  /** The later of that and its transcripts' last activity. */
  lastActiveAt: number | undefined;
}

/** The worktree of a session, if it has one and it could be found. */
export function worktreeOf({ site }: Session): Site["worktree"] {
  return site.ok ? site.value.worktree : undefined;
}

/** The repository of a session, if it has one and it could be found. */
export function repositoryOf({ site }: Session): RepositoryPaths | undefined {
  return site.ok ? site.value.repository : undefined;
}

/** The top folder of the checkout that a session works in: its worktree, or else the primary one. */
export function checkoutRootOf(session: Session): string | undefined {
  return worktreeOf(session)?.root ?? repositoryOf(session)?.primary;
}
