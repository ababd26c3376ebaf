/** A handoff for a session that crashed or left none, from its transcript and git alone. */

import { isOpen } from "../../claude/tasks.ts";
import { readLog } from "../../git/history/log.ts";
import { readTrail, type Trail } from "../../session/history.ts";
import { exists } from "../../system/files.ts";
import { probe } from "../../system/probe.ts";
import { codeSpan, harmless } from "../../text/escape.ts";
import { excerpt, listSome, plural } from "../../text/format.ts";
import { redactSecrets } from "../../text/secrets.ts";
import { readChanges } from "../../worktree/changes.ts";
import { findLocation, type WorktreeLocation } from "../../worktree/location.ts";
import type { Note } from "../mailbox/note.ts";

const LAST_COMMANDS = 8;
const MOST_FILES = 40;

/** What could be put together. */
export interface TranscriptHandoff {
  note: Note;
  /** Where the session last worked. The folder may be gone. */
  cwd: string | undefined;
  trail: Trail;
}

/** Builds a note from a transcript. `cwd` stands in for a folder that the transcript lacks. */
export async function draftFromTranscript(
  transcript: string,
  cwd?: string,
): Promise<TranscriptHandoff> {
  const trail = readTrail(transcript);
  const folder = trail.cwd ?? cwd;
  const goal = trail.firstPrompt ?? "Unknown: the transcript has no prompt.";
  const edited = [...trail.edits].sort(([, a], [, b]) => b - a).map(([path]) => codeSpan(path));
  const note: Note = {
    title: excerpt(trail.title ?? trail.firstPrompt ?? "Recovered session", 80),
    goal: excerpt(goal, 200),
    branch: trail.branch === "HEAD" ? "none" : trail.branch,
    preamble: "Put together from the transcript and git. The session did not write or check it.",
    sections: {
      "Goal": list("First prompt", [goal]),
      "Current state": paragraphs(
        list("In git now", await describeCheckout(folder, trail)),
        list("Files touched, latest first", edited, MOST_FILES),
        list("Last reply", trail.lastReply ? [trail.lastReply] : []),
      ),
      "Next steps": list(
        "Open tasks",
        trail.tasks.filter(isOpen).map(({ subject }) => subject),
        MOST_FILES,
      ),
      "Open questions / blockers": paragraphs(
        list(
          "Last errors",
          trail.lastErrors.map(({ subject, text }) =>
            `${codeSpan(excerpt(subject, 120))}: ${excerpt(text, 300)}`
          ),
        ),
        trail.damagedLines > 0
          ? `${plural(trail.damagedLines, "line")} of the transcript could not be read.`
          : "",
      ),
      "Key context": paragraphs(
        list("Last prompts", trail.lastPrompts),
        list(
          "Last commands",
          trail.runs.slice(-LAST_COMMANDS).map(({ command, outcome, endedAt }) =>
            `${codeSpan(excerpt(command, 200))}: ${
              endedAt === undefined ? "never answered" : outcome
            }`
          ),
        ),
      ),
      "Pointers": list("See", [
        `The transcript, ${codeSpan(transcript)}`,
        ...trail.pullRequests.flatMap(({ url }) => url ?? []),
      ]),
    },
  };
  return { note, cwd: folder, trail };
}

function paragraphs(...texts: string[]): string {
  return texts.filter(Boolean).join("\n\n");
}

function list(title: string, items: readonly string[], most = items.length): string {
  if (items.length === 0) return "";
  const shown = items.length > most
    ? [...items.slice(0, most), `and ${items.length - most} more`]
    : items;
  return `${title}:\n\n${shown.map((item) => `- ${harmless(redactSecrets(item))}`).join("\n")}`;
}

async function describeCheckout(folder: string | undefined, trail: Trail): Promise<string[]> {
  if (folder === undefined) return ["Unknown: the transcript names no folder."];
  if (!exists(folder)) return [`${codeSpan(folder)} is gone.`];
  const state = await probe(async () => describeState(await findLocation(folder), trail));
  return state.ok ? state.value : [`Unknown: ${state.reason}`];
}

async function describeState(
  { checkout, root }: WorktreeLocation,
  { startedAt }: Trail,
): Promise<string[]> {
  if (!checkout) return [`${codeSpan(root)} is not a git checkout.`];
  const { head, branch, files } = await readChanges(checkout);
  const dirty = files.map(({ path }) => codeSpan(path));
  const commits = head && startedAt
    ? await readLog(root, { revisions: [head], since: startedAt, most: 10 })
    : [];
  return [
    `${codeSpan(root)} is on ${branch ? codeSpan(branch) : "no branch"}, at ${
      head?.slice(0, 8) ?? "no commit"
    }.`,
    dirty.length > 0 ? `Not committed: ${listSome(dirty, MOST_FILES)}.` : "No files changed.",
    ...commits.map(({ id, subject }) => `Committed since it began: ${id.slice(0, 8)} ${subject}`),
  ];
}
