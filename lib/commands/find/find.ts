/** `steward find`: the sessions in which something was said, or a file was changed. No index. */

import { type AgentName, pathsOf } from "../../interfaces/entry.ts";
import { matchSessions, sessionName, sessionTitle, shortId } from "../../model/session/names.ts";
import { inRepositories } from "../../model/session/repositories.ts";
import type { Session } from "../../model/session/session.ts";
import { listKnownSessions } from "../../store/known_sessions.ts";
import { UsageError } from "../../base/errors.ts";
import type { Places } from "../../base/places.ts";
import { probeSync } from "../../base/probe.ts";
import { readEntries } from "../../model/transcript/read.ts";
import { readSummary } from "../../model/transcript/summary.ts";
import { fileCriterion } from "./changed_file.ts";
import { type Criterion, type Passage, phraseCriterion } from "./criteria.ts";
import { excerptAround } from "./excerpt.ts";
import { findFilesWithout } from "./first_pass.ts";
import {
  type MatchingLine,
  type MatchingSession,
  type Problems,
  searchSession,
  withoutCopies,
} from "./matches.ts";
import { patternOf } from "./spelling.ts";

export interface FindOptions {
  /** Each is a word or a phrase. A session must have them all. */
  words: readonly string[];
  /** A file that it must have changed. */
  file?: string;
  /** What `file` is relative to. */
  cwd: string;
  /** Search tools' calls and output too, and subagents. */
  tools?: boolean;
  /** Only these, each by its path or its folder's name. */
  repositories?: readonly string[];
  /** Only what was said or done since this time. */
  since?: number;
  limit?: number;
}

/** A session that was found, as `--json` prints it. */
export interface FindHit {
  sessionId: string;
  /** What `steward resume` takes for this very session. */
  name: string;
  /** What `steward status` calls its work, which other sessions may share. */
  work: string;
  title: string | null;
  agent: AgentName;
  cwd: string | null;
  lastActiveAt: string | null;
  /** How many messages match. `matches` has the best few. */
  matchCount: number;
  matches: { role: Passage["role"]; at: string | null; text: string }[];
}

export interface FindResult {
  /** The best first. */
  hits: FindHit[];
  /** How many sessions were searched, and how many were found before the limit was applied. */
  searched: number;
  found: number;
  /** Match the words, for highlighting. */
  patterns: RegExp[];
  /** What could not be searched, each as a sentence. */
  problems: string[];
}

const MATCHES_SHOWN = 3;
const MOST_CHARACTERS = 1000;
const ROLES: readonly Passage["role"][] = ["edit", "user", "assistant", "tool"];

/** Only reads. Needs to run git and ps. */
export async function searchSessions(places: Places, options: FindOptions): Promise<FindResult> {
  const { file, cwd, tools = false, repositories = [], since = 0, limit = Infinity } = options;
  const phrases = phrasesOf(options);
  const standpoint = { cwd, home: places.home, elsewhere: repositories.length > 0 };
  const criteria = [
    ...file === undefined ? [] : [fileCriterion(file, standpoint)],
    ...phrases.map((phrase) => phraseCriterion(phrase, tools)),
  ];
  const { sessions: all, unreadable } = await listKnownSessions(places, {
    archived: true,
  });
  const sessions = (repositories.length > 0 ? inRepositories(all, repositories, places.home) : all)
    .filter(({ transcripts }) => transcripts.some(({ at }) => (at ?? since) >= since));

  const problems: Problems = new Set([
    ...unreadable.map(({ reason }) => `Some sessions were not searched: ${reason}`),
    ...sessions.flatMap(unintelligibleTranscripts)
      .map((path) => `"${path}" was not searched: none of its lines is JSON`),
    ...sessions.flatMap(({ transcripts }) => transcripts).filter(({ lacksStart }) => lacksStart)
      .map(({ path }) => `The start of "${path}" was not searched: its file is gone or compressed`),
  ]);
  // With tools, a session may have the phrase in a subagent's transcript alone.
  const candidates = phrases[0] === undefined || tools
    ? sessions
    : await mayHavePhrase(sessions, phrases[0]);
  const found = withoutCopies(
    candidates.map((session) => ({
      session,
      lines: searchSession(session, criteria, since, problems),
    })),
  );
  const patterns = phrases.map(patternOf);
  const hits = await Promise.all(
    bestFirst(found).slice(0, limit).map((one) => toHit(places, all, one, patterns)),
  );
  return {
    hits,
    searched: sessions.length,
    found: found.length,
    patterns,
    problems: [...problems],
  };
}

async function mayHavePhrase(sessions: readonly Session[], phrase: string): Promise<Session[]> {
  const filesOf = ({ transcripts }: Session): string[] => transcripts.flatMap(pathsOf);
  const without = await findFilesWithout(phrase, [...new Set(sessions.flatMap(filesOf))]);
  return sessions.filter((session) => filesOf(session).some((path) => !without.has(path)));
}

/** The longest first: it is likely the rarest, and a session that lacks it is read only once. */
function phrasesOf({ words, file }: FindOptions): string[] {
  // A shell that was told to keep the quotes around a phrase passes them on.
  const phrases = words.map((word) => word.trim().replace(/^["“]([^"]+)["”]$/, "$1").trim());
  if (phrases.includes("") || file?.trim() === "" || (phrases.length === 0 && !file)) {
    throw new UsageError(
      "Cannot search: a word is missing or empty",
      'Give words, a "phrase in quotes", or --file PATH.',
    );
  }
  if (phrases.some(({ length }) => length > MOST_CHARACTERS)) {
    throw new UsageError(
      `Cannot search: a phrase is longer than ${MOST_CHARACTERS} characters`,
      "Give a part of it.",
    );
  }
  return [...new Set(phrases)].sort((a, b) => b.length - a.length);
}

/** A search finds nothing in a file that is compressed or overwritten, and so cannot notice it. */
function unintelligibleTranscripts({ transcripts }: Session): string[] {
  return transcripts.filter((file) => {
    if (file.cwd !== undefined) return false;
    const damage = { lines: 0 };
    const hasEntry = probeSync(() => readEntries(file, { damage }).some(() => true));
    return hasEntry.ok && !hasEntry.value && damage.lines > 0;
  }).map(({ path }) => path);
}

/** Those with the most words in one message, and then the latest. */
function bestFirst(found: readonly MatchingSession[]): MatchingSession[] {
  return found.map((one) => ({
    ...one,
    together: one.lines.reduce((most, { criteria }) => Math.max(most, criteria.length), 0),
  })).sort((a, b) =>
    b.together - a.together || (b.session.lastActiveAt ?? 0) - (a.session.lastActiveAt ?? 0)
  );
}

async function toHit(
  places: Places,
  all: readonly Session[],
  { session, lines }: MatchingSession,
  patterns: readonly RegExp[],
): Promise<FindHit> {
  const { id, agent, cwd, lastActiveAt, transcripts: [newest] } = session;
  const summary = probeSync(() => session.summary ?? (newest && readSummary(newest)));
  return {
    sessionId: id,
    name: await exactName(places, all, session),
    work: sessionName(session),
    title: sessionTitle(summary.ok ? { ...session, summary: summary.value } : session) ?? null,
    agent,
    cwd: cwd ?? null,
    lastActiveAt: isoTime(lastActiveAt),
    matchCount: lines.length,
    matches: bestLines(lines).flatMap((line) => {
      const passage = readPassage(line);
      if (!passage) return [];
      const { role, text } = passage;
      return { role, at: isoTime(line.time), text: excerptAround(text, patterns) };
    }),
  };
}

/** A worktree's name stands for its latest session, so where it has several, an id is used. */
async function exactName(
  places: Places,
  all: readonly Session[],
  session: Session,
): Promise<string> {
  for (const name of [sessionName(session), shortId(session.id)]) {
    const [first, ...others] = await matchSessions(all, name, places.home);
    if (first === session && others.length === 0 && !name.startsWith("-")) return name;
  }
  return session.id;
}

/** A few lines that between them show as many of the words as they can. */
function bestLines(lines: readonly MatchingLine[]): MatchingLine[] {
  const ranked = lines.toSorted((a, b) =>
    b.criteria.length - a.criteria.length || ROLES.indexOf(a.role) - ROLES.indexOf(b.role) ||
    (b.time ?? 0) - (a.time ?? 0)
  );
  const shown = new Set<Criterion>();
  const telling = ranked.filter(({ criteria }) => {
    const isNew = criteria.some((one) => !shown.has(one));
    for (const one of criteria) shown.add(one);
    return isNew;
  });
  return [...new Set([...telling, ...ranked.slice(0, MATCHES_SHOWN)])].slice(0, MATCHES_SHOWN);
}

function readPassage({ source, offset, criteria: [criterion] }: MatchingLine): Passage | undefined {
  const read = probeSync(() => {
    // A line may hold both a call and its result.
    const entries = readEntries(source.file, { from: offset }).take(2);
    return entries.flatMap((entry) => criterion.passagesIn(entry, source)).find(Boolean);
  });
  return read.ok ? read.value : undefined;
}

function isoTime(time: number | undefined): string | null {
  return time === undefined ? null : new Date(time).toISOString();
}
