/** What the very end of a transcript says of its session. */

import { dirname } from "node:path";
import { agentNamed } from "../../adapters/agents/list.ts";
import { latest } from "../../base/clock.ts";
import { messageOf } from "../../base/errors.ts";
import { isAbsent, modifiedAt } from "../../base/files/read.ts";
import type { Places } from "../../base/places.ts";
import type { Unreadable } from "../../base/probe.ts";
import type { LiveSession } from "../../interfaces/client.ts";
import {
  type EnteredWorktree,
  type Entry,
  idsOf,
  isActivity,
  isWork,
  type TranscriptFile,
} from "../../interfaces/entry.ts";
import { readLastTurn } from "../transcript/last_turn.ts";
import { readEntriesBackwards, RECENT_BYTES } from "../transcript/read.ts";
import { readRelocator } from "../worktree/arrivals.ts";
import { findFullerCopy } from "../transcript/kept_copies.ts";
import { readClients } from "./live.ts";
import { listAllTranscripts, subagentsOf } from "./transcripts.ts";

/** When and where a session, or a subagent, last worked. */
export interface Activity extends TranscriptFile {
  /** From the lines' own times, since the client also touches a transcript that is at rest. */
  at?: number;
  cwd?: string;
  /** The worktree that it had entered, if the very end of the transcript says. */
  worktree?: EnteredWorktree;
  /** Its last word ended a turn. */
  answered?: boolean;
  /** How the turn ended, if that was its last word: with a reply, or with a failure. */
  lastWord?: { text: string; failed: boolean };
  /** The user has left it with `/exit`. */
  exited?: boolean;
  /** Why the transcript could not be read, if it could not. */
  unreadable?: string;
}

/** A session's last activity, which may be a subagent's. Undefined if its transcript has gone. */
export function readActivity(file: TranscriptFile): Activity | undefined {
  try {
    const own = readOwnActivity(file);
    const subagents = readSubagents(file, own.at ?? 0);
    return { ...own, at: latest([own.at, ...subagents.map(({ at }) => at)]) };
  } catch (error) {
    return isAbsent(error) ? undefined : { ...file, unreadable: messageOf(error) };
  }
}

/** The last activity of each subagent whose transcript has changed since a time. */
export function readSubagents(file: TranscriptFile, since: number): Activity[] {
  return subagentsOf(file).filter(({ path }) => (modifiedAt(path) ?? 0) > since)
    .map(readOwnActivity);
}

function readOwnActivity(file: TranscriptFile): Activity {
  const found = readLastWork(file);
  const { cwd = found.cwd, state, lastWord } = readLastTurn(file);
  if (!state) return { ...found, cwd };
  return {
    ...found,
    cwd,
    answered: state !== "open",
    lastWord: lastWord ? { text: endOf(lastWord), failed: state === "failed" } : undefined,
  };
}

function readLastWork(file: TranscriptFile): Activity {
  const damage = { lines: 0 };
  const found: Activity = { ...file };
  let leftWorktree = false;
  for (const entry of readEntriesBackwards(file, { maxBytes: RECENT_BYTES, damage })) {
    if (entry.kind === "worktree") {
      found.worktree ??= entry.worktree;
      leftWorktree ||= !entry.worktree;
    }
    found.cwd ??= entry.cwd;
    if (!isActivity(entry) || entry.time === undefined) continue;
    // A torn line after it may be work that is being written at this moment.
    found.at ??= damage.lines > 0 ? latest([entry.time, modifiedAt(file.path)]) : entry.time;
    found.exited ||= entry.kind === "prompt" && entry.does === "exit";
    if (!isWork(entry)) continue;
    const answered = entry.kind === "reply" && entry.endsTurn;
    // Between turns, only `/exit` takes a session out of its worktree.
    const movedOut = leftWorktree && found.cwd !== entry.cwd && entry.kind === "reply" &&
      entry.calls.length === 0;
    return {
      ...found,
      cwd: entry.cwd ?? found.cwd,
      answered,
      lastWord: lastWordIn(entry),
      exited: found.exited || movedOut,
    };
  }
  return { ...found, at: found.at ?? modifiedAt(file.path) };
}

const LAST_WORD_CHARACTERS = 600;

function lastWordIn(entry: Entry): Activity["lastWord"] {
  const failed = entry.kind === "api-error" && entry.final;
  if (!failed && !(entry.kind === "reply" && entry.calls.length === 0)) return undefined;
  return { text: endOf(entry.text), failed };
}

function endOf(text: string): string {
  // The copy frees the text that it was cut from.
  return structuredClone(text.slice(-LAST_WORD_CHARACTERS));
}

/** The last activity in every transcript, and the clients that may be running. */
export async function readTranscriptsAndClients(
  places: Places,
  { kept, archived }: { kept?: ReturnType<typeof listAllTranscripts>; archived?: boolean } = {},
): Promise<{ transcripts: Activity[]; live: LiveSession[]; unreadable: Unreadable[] }> {
  const { files, unreadable } = listAllTranscripts(places, { archived });
  const copies = withoutOriginals(places, kept?.files ?? [], files);
  const transcripts = [
    ...files.map((file) => readWithCopy(file, findFullerCopy(file, kept?.files))),
    ...copies.map(readActivity),
  ].filter((activity) => activity !== undefined).map(readRelocator(places));
  unreadable.push(...kept?.unreadable ?? []);
  for (const { path, unreadable: reason } of transcripts) {
    if (reason) unreadable.push({ path: dirname(path), reason });
  }
  return { transcripts, live: await readClients(places), unreadable };
}

/** The copy has the whole history, but the agent's own file is first to have the latest turn. */
function readWithCopy(file: TranscriptFile, copy?: TranscriptFile): Activity | undefined {
  const own = readActivity(file);
  if (!copy) return own;
  return own?.cwd ? { ...own, path: copy.path } : readActivity(copy);
}

/** The copies of transcripts that their agents no longer have, not even among the archived. */
function withoutOriginals(
  places: Places,
  copies: readonly TranscriptFile[],
  listed: readonly TranscriptFile[],
): TranscriptFile[] {
  const without = (some: readonly TranscriptFile[], originals: readonly TranscriptFile[]) => {
    const ids = new Set(originals.flatMap(idsOf));
    return some.filter(({ sessionId }) => !ids.has(sessionId));
  };
  const unlisted = without(copies, listed);
  return unlisted.some(({ format }) => agentNamed(format.agent).transcripts.archive)
    ? without(unlisted, listAllTranscripts(places, { archived: true }).files)
    : unlisted;
}
