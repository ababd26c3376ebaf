/** What the tail of a transcript says of its session. */

import { readEntriesBackwards } from "../claude/transcript.ts";
import {
  type EnteredWorktree,
  isActivity,
  type PullRequestLink,
} from "../claude/transcript_entry.ts";
import { listSubagentTranscripts, type TranscriptFile } from "../claude/transcript_files.ts";
import { latest } from "../system/clock.ts";
import { messageOf } from "../system/errors.ts";
import { isAbsent, modifiedAt } from "../system/files.ts";

/** When and where a session last worked. */
export interface Activity extends TranscriptFile {
  /** From the lines' own times, since the client also touches a transcript that is at rest. */
  at: number | undefined;
  cwd: string | undefined;
  /** The worktree that it had entered, if the very end of the transcript says. */
  worktree: EnteredWorktree | undefined;
  /** Why the transcript could not be read, if it could not. */
  unreadable?: string;
}

/** What a row needs besides, for a session that has no desktop record. */
export interface Details {
  title: string | undefined;
  worktree: EnteredWorktree | undefined;
  pullRequests: PullRequestLink[];
}

// The client repeats its state lines often, so they are never far from the end.
const DETAIL_BYTES = 2_000_000;
const ACTIVITY_BYTES = 64_000_000;

/** Reads a transcript back to its last activity. Gives undefined if it has gone. */
export function readActivity(file: TranscriptFile): Activity | undefined {
  try {
    const own = lastActivity(file.path);
    const helpers = listSubagentTranscripts(file.path)
      .filter((path) => (modifiedAt(path) ?? 0) > (own.at ?? 0))
      .map((path) => lastActivity(path).at);
    return { ...file, ...own, at: latest([own.at, ...helpers]) };
  } catch (error) {
    if (isAbsent(error)) return undefined;
    return {
      ...file,
      at: undefined,
      cwd: undefined,
      worktree: undefined,
      unreadable: messageOf(error),
    };
  }
}

function lastActivity(path: string): Omit<Activity, keyof TranscriptFile> {
  const damage = { lines: 0 };
  let cwd: string | undefined;
  let worktree: EnteredWorktree | undefined;
  for (const entry of readEntriesBackwards(path, { maxBytes: ACTIVITY_BYTES, damage })) {
    if (entry.kind === "worktree") worktree ??= entry.worktree;
    cwd ??= entry.cwd;
    if (!isActivity(entry) || entry.time === undefined) continue;
    // A torn line after it may be work that is being written at this moment.
    const at = damage.lines > 0 ? latest([entry.time, modifiedAt(path)]) : entry.time;
    return { at, cwd: entry.cwd ?? cwd, worktree };
  }
  return { at: modifiedAt(path), cwd, worktree };
}

/** Reads further back, for the title, the worktree's branch and the pull requests. */
export function readDetails(path: string): Details {
  const titles: { custom?: string; generated?: string } = {};
  const links = new Map<string, PullRequestLink>();
  let worktree: EnteredWorktree | undefined;
  for (const entry of readEntriesBackwards(path, { maxBytes: DETAIL_BYTES })) {
    if (entry.kind === "title") titles[entry.custom ? "custom" : "generated"] ??= entry.title;
    else if (entry.kind === "worktree") worktree ??= entry.worktree;
    else if (entry.kind === "pull-request") {
      links.set(`${entry.link.repository}#${entry.link.number}`, entry.link);
    }
  }
  return { title: titles.custom ?? titles.generated, worktree, pullRequests: [...links.values()] };
}
