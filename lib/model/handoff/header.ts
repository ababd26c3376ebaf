/** The first two lines of a session record, which other tools read and write too. */

import { harmless } from "../../base/text/escape.ts";
import { isSessionId } from "../../interfaces/client.ts";
import type { Stamp } from "./model.ts";

/** What the two lines say. */
export type Header = Pick<Stamp, "sessionId" | "branch" | "worktree">;

/** Stands for the branch on a detached HEAD. */
export const NO_BRANCH = "none";

const UNATTRIBUTED = "unattributed";
const SESSION = /^<!--\s*review-loop:session:\s*(\S*?)\s*-->$/i;
const ORIGIN = /^<!--\s*session-end:origin\s+branch=(\S*)\s+worktree=(.*)-->$/i;

export function formatHeader({ sessionId, branch, worktree }: Header): string {
  const inert = (value: string): string => harmless(value).replace(/(--!?)>/g, "$1%3E");
  return `<!-- review-loop:session:${sessionId ?? UNATTRIBUTED} -->\n` +
    `<!-- session-end:origin branch=${inert(branch ?? NO_BRANCH)} ` +
    `worktree=${inert(worktree ?? "")} -->`;
}

/** Reads the header, if the text has one, and gives the lines that it and its blanks take. */
export function parseHeader(lines: readonly string[]): (Header & { length: number }) | undefined {
  const header: Header & { length: number } = { length: 0 };
  for (const [index, line] of lines.entries()) {
    const text = line.trim().replace(/\s{2,}/g, " ");
    const [, id] = SESSION.exec(text) ?? [];
    const [, branch, worktree] = ORIGIN.exec(text) ?? [];
    if (id !== undefined) {
      header.sessionId = id.toLowerCase() !== UNATTRIBUTED && isSessionId(id) ? id : undefined;
    } else if (branch !== undefined) {
      header.branch = /^(|none|HEAD|\(?detached\)?)$/.test(branch) ? undefined : branch;
      header.worktree = worktree?.trim() || undefined;
    } else if (text === "") continue;
    else break;
    header.length = index + 1;
  }
  return header.length > 0 ? header : undefined;
}
