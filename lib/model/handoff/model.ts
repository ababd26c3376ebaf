/** What every kind of handoff has in common. */

import type { WorktreeLocation } from "../worktree/location.ts";
import { worktreeName } from "../worktree/name.ts";

/** The largest note, record or amendment that is taken in. */
export const MAX_DRAFT_BYTES = 1_000_000;

/** The largest stored handoff that is read: a draft, its stamp and its amendments. */
export const MAX_HANDOFF_BYTES = 4_000_000;

export const KINDS = ["note", "record", "shutdown", "stub"] as const;

/** A mailbox note, a session record, a shutdown handoff or a resume stub. */
export type HandoffKind = typeof KINDS[number];

/** Where in a repository a handoff was written, or is being looked for. */
export interface Origin {
  /** Undefined on a detached HEAD. */
  branch?: string;
  /** The name of the worktree's folder. */
  worktree?: string;
  /** Left out of session records, which may be committed. */
  worktreePath?: string;
}

/** One run of the client. A pid alone may since have gone to another. */
export interface ClientProcess {
  pid: number;
  startedAt?: number;
  pidDomain?: string;
}

/** What Steward knew when it wrote a handoff. One from another tool has only part of this. */
export interface Stamp extends Origin {
  kind: HandoffKind;
  writtenAt: number;
  sessionId?: string;
  /** When the session began. */
  startedAt?: number;
  /** The commit that was checked out. */
  head?: string;
  /**
   * Record: the SHA-256 of each cited file, by its path from the root. It is empty for a folder, a
   * link, a likely secret or a huge file.
   */
  files?: Record<string, string>;
  /** Record: how each claim begins that the check could not bear out, and why. */
  doubts?: { claim: string; why: string }[];
  /** Note: who staged it. */
  client?: ClientProcess;
  /** Shutdown: who wrote it, for which repository, and about what. */
  agent?: string;
  repo?: string;
  /** These two keep repositories with one name apart. */
  remote?: string;
  primary?: string;
  pullRequest?: number;
  issues?: number[];
  /** Stub: the SHA-256 of the body as it was written, which shows an edit. */
  digest?: string;
}

/** Any note for a later session. */
export interface Handoff extends Stamp {
  path: string;
  title: string;
  /** The text less its stamp. Its line numbers are the file's. */
  text: string;
}

/** The handoffs in some files, and the files that could not be read. */
export interface Listing<T extends Handoff = Handoff> {
  handoffs: T[];
  unreadable: { path: string; reason: string }[];
}

/** Where a handoff that is written at this location is from. */
export function handoffOrigin({ root, branch }: WorktreeLocation): Origin {
  return { branch, worktree: worktreeName(root), worktreePath: root };
}
