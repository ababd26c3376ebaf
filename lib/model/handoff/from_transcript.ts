/** A handoff for a session that crashed or left none, from its transcript and git alone. */

import { readLog } from "../../git/history/log.ts";
import { quote, readHistory, type SessionHistory } from "../session/history.ts";
import { exists } from "../../base/files/read.ts";
import { probe } from "../../base/probe.ts";
import { codeSpan, harmless } from "../../base/text/escape.ts";
import { excerpt, listSome, plural } from "../../base/text/format.ts";
import { redactSecrets } from "../../base/text/secrets.ts";
import type { TranscriptFile } from "../../interfaces/entry.ts";
import { isOpen } from "../transcript/tasks.ts";
import { readChanges } from "../worktree/changes.ts";
import { findLocation, type WorktreeLocation } from "../worktree/location.ts";
import { NO_BRANCH } from "./header.ts";
import { formatNote, formatNoteTime, type Note } from "./note.ts";

const LAST_COMMANDS = 8;
const MOST_FILES = 40;

/** What could be put together. */
export interface TranscriptHandoff {
  note: Note;
  /** Where the session last worked. The folder may be gone. */
  cwd: string | undefined;
  history: SessionHistory;
}

/** Builds a note from a transcript. `cwd` stands in for a folder that the transcript lacks. */
export async function draftFromTranscript(
  transcript: TranscriptFile,
  cwd?: string,
): Promise<TranscriptHandoff> {
  const history = readHistory(transcript);
  const folder = history.summary.cwd ?? cwd;
  const { title, firstPrompt, branch } = history.summary;
  const goal = quote(firstPrompt ?? "Unknown: the transcript has no prompt.");
  const edited = [...history.edits].sort(([, a], [, b]) => b - a).map(([path]) => codeSpan(path));
  const note: Note = {
    title: quote(title ?? firstPrompt ?? "Recovered session", 80),
    goal: excerpt(goal, 200),
    branch: branch === null ? NO_BRANCH : branch,
    preamble: "Put together from the transcript and git. The session did not write or check it.",
    sections: {
      "Goal": list("First prompt", [goal]),
      "Current state": paragraphs(
        list("In git now", await describeCheckout(folder, history)),
        list("Files touched, latest first", edited, MOST_FILES),
        list("Last reply", history.lastReply ? [history.lastReply] : []),
      ),
      "Next steps": list(
        "Open tasks",
        history.tasks.filter(isOpen).map(({ subject }) => subject),
        MOST_FILES,
      ),
      "Open questions / blockers": paragraphs(
        list("It last asked", history.question ? [history.question] : []),
        list(
          "Last errors",
          history.lastErrors.map(({ subject, text }) =>
            `${codeSpan(excerpt(subject, 120))}: ${excerpt(text, 300)}`
          ),
        ),
        history.damagedLines > 0
          ? `${plural(history.damagedLines, "line")} of the transcript could not be read.`
          : "",
        transcript.lacksStart ? "Its start is missing: that file is gone or compressed." : "",
      ),
      "Key context": paragraphs(
        list("Last prompts", history.lastPrompts),
        list(
          "Last commands",
          history.runs.slice(-LAST_COMMANDS).map(({ command, outcome, endedAt }) =>
            `${codeSpan(excerpt(command, 200))}: ${
              endedAt === undefined ? "never answered" : outcome
            }`
          ),
        ),
      ),
      "Pointers": list("See", [
        `The transcript, ${codeSpan(transcript.path)}`,
        ...history.summary.pullRequests.flatMap(({ url }) => url ?? []),
      ]),
    },
  };
  return { note, cwd: folder, history };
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

async function describeCheckout(
  folder: string | undefined,
  history: SessionHistory,
): Promise<string[]> {
  if (folder === undefined) return ["Unknown: the transcript names no folder."];
  if (!exists(folder)) return [`${codeSpan(folder)} is gone.`];
  const state = await probe(async () => describeState(await findLocation(folder), history));
  return state.ok ? state.value : [`Unknown: ${state.reason}`];
}

async function describeState(
  { checkout, root }: WorktreeLocation,
  { summary: { startedAt } }: SessionHistory,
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

/** {@linkcode draftFromTranscript}, with the note as text. */
export async function handoffFromTranscript(
  transcript: TranscriptFile,
): Promise<TranscriptHandoff & { text: string }> {
  const draft = await draftFromTranscript(transcript);
  const { note, history } = draft;
  const writtenAt = formatNoteTime(history.summary.lastActiveAt ?? Date.now());
  return { ...draft, text: formatNote({ ...note, writtenAt, branch: note.branch ?? NO_BRANCH }) };
}
