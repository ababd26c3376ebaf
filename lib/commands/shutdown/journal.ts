/** The journal of a session's shutdown, by which a rerun resumes and the exit is allowed. */

import { join } from "node:path";
import { readStatus } from "../../git/status.ts";
import type { Client } from "../../interfaces/client.ts";
import { LEARNING_TYPES } from "../../model/learnings/store.ts";
import { DAY, HOUR } from "../../base/clock.ts";
import { listNames, modifiedAt, unlessAbsent } from "../../base/files/read.ts";
import { randomToken, sha256 } from "../../base/files/hash.ts";
import { pathKey } from "../../base/files/paths.ts";
import { replaceFile } from "../../base/files/write.ts";
import type { Places } from "../../base/places.ts";
import { harmlessLines } from "../../base/text/escape.ts";
import { parseAs, v } from "../../base/records/schema.ts";
import { defineRecord, type RecordFile } from "../../base/records/versioned.ts";
import type { WorktreeFolders } from "../../model/worktree/location.ts";
import type { LocalRepository } from "../../model/worktree/repository.ts";
import { addAnswers } from "./consent.ts";
import type { Words } from "./drafts.ts";
import { PHASE_NAMES, STATUSES } from "./phase_names.ts";
import type { Answers } from "./questions.ts";
import { hidesUntracked } from "./tree/selection.ts";

const RESUMES_FOR = DAY;
const REPEATS_FOR = HOUR;
const KEPT_FOR = 30 * DAY;

const StoredWords: v.GenericSchema<unknown, Words> = v.object({
  message: v.optional(v.string()),
  handoff: v.optional(v.object({ title: v.string(), body: v.string(), next: v.string() })),
  notes: v.optional(v.record(v.string(), v.string())),
  learnings: v.optional(v.array(v.object({
    type: v.picklist(LEARNING_TYPES),
    content: v.string(),
    tags: v.array(v.string()),
    confidence: v.number(),
  }))),
});

// An answer that is none of its question's choices agrees to nothing.
const StoredAnswers: v.GenericSchema<unknown, Answers> = v.looseObject({
  branch: v.optional(v.string()),
  include: v.optional(v.array(v.string())),
});

const Stored = v.object({
  id: v.string(),
  root: v.string(),
  /** The branch for which the answers were given. */
  branch: v.optional(v.string()),
  startedAt: v.number(),
  words: StoredWords,
  /** The files that a handoff was read from, as paths from the root. */
  drafts: v.optional(v.array(v.string()), []),
  answers: StoredAnswers,
  asked: v.optional(
    v.array(v.object({
      phase: v.picklist(PHASE_NAMES),
      name: v.string(),
      about: v.array(v.string()),
      answer: v.optional(v.string()),
    })),
    [],
  ),
  included: v.optional(v.record(v.string(), v.string()), {}),
  phases: v.array(v.object({
    name: v.picklist(PHASE_NAMES),
    status: v.picklist(STATUSES),
    summary: v.string(),
    details: v.array(v.string()),
  })),
  /** Null if the branch is known to have none. */
  pullRequest: v.nullish(v.number()),
  /** The open issues that the session worked on, and those that have its comment. */
  issues: v.array(v.number()),
  commented: v.array(v.number()),
  /** There once every phase has run. */
  finished: v.optional(v.object({ at: v.number(), pid: v.optional(v.number()), tree: v.string() })),
});

export type ShutdownJournal = v.InferOutput<typeof Stored>;

/** One phase in a journal or a result. */
export type PhaseReport = ShutdownJournal["phases"][number];

/** Where the journals are, and the index from which a commit is made. */
export function journalFolder(places: Places): string {
  return join(places.steward, "shutdown");
}

/** The session's journal or, for a run from a terminal, the checkout's. */
export async function journalPath(places: Places, client: Client, root: string): Promise<string> {
  const name = client.sessionId ?? `checkout.${(await sha256(pathKey(root))).slice(0, 16)}`;
  return join(journalFolder(places), `${name}.json`);
}

export const JOURNAL: RecordFile<ShutdownJournal> = defineRecord({
  version: 1,
  parse: (fields, path) => parseAs(Stored, fields, `"${path}"`),
});

/** Changes with the commit, the branch or the list of changed files. */
export async function fingerprintTree({ git }: LocalRepository): Promise<string> {
  if (!git) return "";
  const { head, branch, changed, untracked } = await readStatus(git.checkout.root, git.config);
  const shown = hidesUntracked(git.config) ? [] : untracked;
  return await sha256(JSON.stringify([head, branch, changed, shown]));
}

/** A call of `sds`, and what it finds. */
export interface ShutdownRequest {
  location: WorktreeFolders;
  repository: LocalRepository;
  client: Client;
  now: number;
  words: Words;
  /** The file that the handoff was read from, as a path from the root. */
  draft?: string;
  answers: Answers;
}

/**
 * The journal for a call. One that stopped goes on, with its words and answers. One that has just
 * finished is repeated, which does nothing twice. Otherwise this is a new shutdown.
 */
export async function continueJournal(
  earlier: ShutdownJournal | undefined,
  { location, repository, client, now, words, draft, answers }: ShutdownRequest,
  branch: string | undefined,
): Promise<ShutdownJournal> {
  const { root } = location;
  // A draft is still lying there at the next shutdown.
  const known = earlier?.root === root ? earlier.drafts : [];
  const drafts = [...new Set([...known, ...draft ? [draft] : []])];
  if (earlier?.root === root && !earlier.finished && now - earlier.startedAt < RESUMES_FOR) {
    const { noExit, noPush } = earlier.answers;
    // What was agreed to for one branch does not hold for another.
    const standing = earlier.branch === branch ? earlier : { answers: { noExit, noPush } };
    const consents = await addAnswers(root, standing, answers);
    return { ...earlier, branch, words: overlay(earlier.words, words), drafts, ...consents };
  }
  const consents = await addAnswers(root, {}, answers);
  const given = { root, branch, words, drafts, ...consents, finished: undefined };
  if (earlier?.root === root && earlier.finished) {
    const { pid, at, tree } = earlier.finished;
    const recent = pid === client.pid && now - at < REPEATS_FOR;
    if (recent && tree === await fingerprintTree(repository)) return { ...earlier, ...given };
  }
  return { id: randomToken(12), startedAt: now, phases: [], issues: [], commented: [], ...given };
}

function overlay<T extends object>(earlier: T, later: T): T {
  const given = Object.entries(later).filter(([, value]) => value !== undefined);
  return { ...earlier, ...Object.fromEntries(given) };
}

/** Deletes old journals, other than the one at `path`, with whatever a killed run left. */
export function pruneJournals(places: Places, path: string, now: number): void {
  for (const name of listNames(journalFolder(places))) {
    const other = join(journalFolder(places), name);
    if (!other.startsWith(path) && now - (modifiedAt(other) ?? now) > KEPT_FOR) {
      unlessAbsent(() => Deno.removeSync(other));
    }
  }
}

/** Leaves the text that the SessionEnd hook shows on the terminal: see hooks/run.sh. */
export function leaveSummary(places: Places, sessionId: string, text: string): void {
  replaceFile(join(journalFolder(places), `${sessionId}.summary`), `\n${harmlessLines(text)}\n`);
}
