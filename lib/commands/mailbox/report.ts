/** How the mailbox is shown. Pure. */

import { formatDuration } from "../../base/clock.ts";
import { plural } from "../../base/text/format.ts";
import { findSecrets } from "../../base/text/secrets.ts";
import type { Screen } from "../../base/terminal/screen.ts";
import { renderTable } from "../../base/terminal/table.ts";
import { NO_BRANCH } from "../../model/handoff/header.ts";
import { isNearlyEmpty, type Note } from "../../model/handoff/note.ts";
import type { ExpiredNote } from "./prune.ts";
import type { StagedNote } from "../../model/handoff/mailbox.ts";

/** A note as `--json` gives it. `title`, `goal`, `branch` and `writtenAt` are its frontmatter. */
export interface NoteSummary {
  token: string;
  title: string;
  goal: string;
  branch: string;
  writtenAt: string;
  path: string;
  worktreePath: string | null;
  stagedAt: string;
  consumed: boolean;
}

export function summarizeNote(note: StagedNote): NoteSummary {
  const { token, title, goal, branch = NO_BRANCH, path, worktreePath = null, consumed } = note;
  const stagedAt = new Date(note.writtenAt).toISOString();
  const writtenAt = note.statedTime;
  return { token, title, goal, branch, writtenAt, path, worktreePath, stagedAt, consumed };
}

/** What is doubtful about a note that was staged all the same. */
export function noteWarnings(note: Note, draft: string): string[] {
  return [
    ...isNearlyEmpty(note)
      ? ['Nearly every section says "None.": one sentence in the next prompt may do as well.']
      : [],
    ...findSecrets(draft).map(({ line, kind }) => `Line ${line} seems to hold ${kind}.`),
  ];
}

export function renderNoteList(notes: readonly NoteSummary[], screen: Screen, now: number): string {
  if (notes.length === 0) return "No unread notes.";
  const columns = [
    { title: "TOKEN" },
    { title: "TITLE", shrinkTo: 16 },
    { title: "GOAL", shrinkTo: 12 },
    { title: "BRANCH", shrinkTo: 12 },
    { title: "AGE" },
  ];
  const rows = notes.map(({ token, title, goal, branch, stagedAt, consumed }) => {
    const age = formatDuration(now - Date.parse(stagedAt));
    return [token, title, goal, branch, consumed ? `${age}, read` : age];
  });
  return [...renderTable(screen, columns, rows), "", "To read one: steward mailbox show TOKEN"]
    .join("\n");
}

/** The notes under a line such as `Deleted 2 notes:`. */
export function renderExpired(verb: string, notes: readonly ExpiredNote[], screen: Screen): string {
  if (notes.length === 0) return "No notes to prune.";
  const rows = notes.map((
    { token, title, consumed },
  ) => [token, consumed ? "consumed" : "UNREAD", title]);
  const table = renderTable(screen, [{}, {}, { shrinkTo: 16 }], rows, "  ");
  return [`${verb} ${plural(notes.length, "note")}:`, ...table].join("\n");
}
