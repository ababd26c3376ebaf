/** Searching one session's transcripts, and telling a fork's copies from what it said itself. */

import type { Session } from "../../model/session/session.ts";
import { subagentsOf } from "../../model/session/transcripts.ts";
import { messageOf } from "../../base/errors.ts";
import { isAbsent } from "../../base/files/read.ts";
import { probeSync } from "../../base/probe.ts";
import type { TranscriptFile } from "../../interfaces/entry.ts";
import { readEntries, readEntriesFound } from "../../model/transcript/read.ts";
import type { Criterion, LineSource, Passage } from "./criteria.ts";

/** A line that meets some criteria. There may be very many, so its text is not kept. */
export interface MatchingLine {
  /** The same for a line and for its copies. */
  key: string;
  source: LineSource;
  offset: number;
  time: number | undefined;
  role: Passage["role"];
  criteria: [Criterion, ...Criterion[]];
}

/** A session that meets every criterion. */
export interface MatchingSession {
  session: Session;
  lines: MatchingLine[];
}

/** What could not be searched, each as a sentence. */
export type Problems = Set<string>;

/** The matching lines since a time, or none unless every criterion is met somewhere. */
export function searchSession(
  session: Session,
  criteria: readonly Criterion[],
  since: number,
  problems: Problems,
): MatchingLine[] {
  const own = session.transcripts.filter(({ unreadable }) => !unreadable)
    .flatMap((file) => [file, ...file.superseded ?? []]);
  const subagents = criteria.some(({ reads }) => reads.subagents)
    ? own.flatMap((file) =>
      orReport(`A subagent of "${file.path}"`, problems, () => [...subagentsOf(file)])
    )
    : [];
  const lines = new Map<string, MatchingLine>();
  for (const criterion of criteria) {
    const found = [
      ...own.map((file) => ({ session, file, delegated: false })),
      ...criterion.reads.subagents
        ? subagents.map((file) => ({ session, file, delegated: true }))
        : [],
    ].flatMap((source) =>
      orReport(`"${source.file.path}"`, problems, () => searchFile(source, criterion, problems))
    ).filter(({ time }) => (time ?? since) >= since);
    if (found.length === 0) return [];
    for (const line of found) {
      const known = lines.get(line.key);
      if (!known) lines.set(line.key, line);
      else if (!known.criteria.includes(criterion)) known.criteria.push(criterion);
    }
  }
  return [...lines.values()];
}

function orReport<T>(what: string, problems: Problems, read: () => T[]): T[] {
  try {
    return read();
  } catch (error) {
    const reason = isAbsent(error) ? "it has just been moved or deleted" : messageOf(error);
    problems.add(`${what} was not searched: ${reason}`);
    return [];
  }
}

function searchFile(source: LineSource, criterion: Criterion, problems: Problems): MatchingLine[] {
  const { file } = source;
  const damage = { lines: 0 };
  const lines: MatchingLine[] = [];
  const options = { damage, skim: !criterion.reads.output };
  for (const entry of readEntriesFound(file, criterion.search, options)) {
    const [passage] = criterion.passagesIn(entry, source);
    if (!passage) continue;
    const { id, offset, time } = entry;
    const key = id === undefined ? `${file.sessionId} ${offset} ${time}` : `${id} ${time}`;
    lines.push({ key, source, offset, time, role: passage.role, criteria: [criterion] });
  }
  if (damage.lines > 0) {
    problems.add(`"${file.path}" has a damaged or overlong line that may match`);
  }
  return lines;
}

/** Leaves a line that several sessions have to the one that said it, and drops those with no other. */
export function withoutCopies(found: readonly MatchingSession[]): MatchingSession[] {
  const holders = new Map<string, number>();
  for (const { key } of found.values().flatMap(({ lines }) => lines)) {
    holders.set(key, (holders.get(key) ?? 0) + 1);
  }
  // A fork has copied more than the session that it came from, even if that is a fork too.
  const originsFirst = found.map((one) => {
    const file = one.lines.find(({ key }) => holders.get(key) !== 1)?.source.file;
    const copied = probeSync(() => file ? countCopiedReplies(file) : 0);
    return { ...one, copied: copied.ok ? copied.value : Infinity };
  }).sort((a, b) => a.copied - b.copied);
  return originsFirst.flatMap(({ session, lines }) => {
    const own = lines.filter(({ key }) => holders.has(key));
    for (const { key } of own) holders.delete(key);
    return own.length > 0 ? { session, lines: own } : [];
  });
}

/** Only replies are sure to say that they were copied. */
function countCopiedReplies(file: TranscriptFile): number {
  let count = 0;
  for (const { kind, copiedFrom } of readEntries(file, { skim: true })) {
    if (kind !== "reply") continue;
    if (copiedFrom === undefined) break;
    count++;
  }
  return count;
}
