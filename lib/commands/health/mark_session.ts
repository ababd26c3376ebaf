/** `steward health mark`: stores a choice, and keeps the marks of related sessions in step with it. */

import { dirname } from "node:path";
import { type Mark, markPath, type Role, writeMark } from "../../model/session/marks.ts";
import { StewardError } from "../../base/errors.ts";
import { unlessAbsent } from "../../base/files/read.ts";
import type { Places } from "../../base/places.ts";
import { refuseLinksBelow, withLock } from "../../base/files/write.ts";
import { harmless } from "../../base/text/escape.ts";
import type { TranscriptFile } from "../../interfaces/entry.ts";
import { groupSessions } from "./relations.ts";
import { gatherHealthFacts, type HealthFacts, withRelatives } from "./session_facts.ts";

/** What the user has chosen. `none` takes a mark away. */
export interface MarkRequest {
  role: Role | "none";
  owner?: string;
  /** For a reference: the session in which the work goes on, if Steward cannot tell. */
  canonical?: string;
}

/** Marks a session. Gives every mark that it wrote, the session's own first. */
export async function markSession(
  places: Places,
  file: TranscriptFile,
  choice: MarkRequest,
  now: number,
): Promise<Mark[]> {
  const path = markPath(places, file.sessionId);
  refuseLinksBelow(places.steward, path);
  return await withLock(`${dirname(path)}.lock`, async () => {
    const { role } = choice;
    if (role === "none") {
      unlessAbsent(() => Deno.removeSync(path));
      return [];
    }
    const { sessions, unreadable } = await gatherHealthFacts(
      places,
      withRelatives(places, [file]),
      {},
    );
    const session = sessions.find((each) => each.path === file.path);
    if (!session) throw new StewardError(`Cannot read "${file.path}": ${unreadable[0]?.reason}`);
    const marks = decideMarks(session, sessions, { ...choice, role }, now);
    for (const mark of marks) writeMark(places, mark);
    return marks;
  });
}

function decideMarks(
  session: HealthFacts,
  all: readonly HealthFacts[],
  choice: MarkRequest & { role: Role },
  now: number,
): Mark[] {
  const { sessionId } = session;
  const { role, owner = session.mark?.owner } = choice;
  const relatives =
    groupSessions(all).get(session)?.members.filter((other) => other.sessionId !== sessionId) ?? [];
  const own: Mark = { sessionId, role, owner, markedAt: now };
  if (role === "canonical") {
    // There is one canonical session, so an earlier one becomes a reference.
    const others = relatives.flatMap(({ mark }) => mark && mark.role !== "orphan" ? [mark] : []);
    return [
      own,
      ...others.map((mark): Mark => ({ ...mark, role: "reference", canonical: sessionId })),
    ];
  }
  if (role === "orphan") return [own];
  const successor = relatives.find(({ mark }) => !mark || mark.role === "canonical");
  return [{ ...own, canonical: choice.canonical ?? successor?.sessionId }];
}

const ROLE_WORDS: Readonly<Record<Role, string>> = {
  canonical: "the one to go on in",
  reference: "only for looking things up",
  orphan: "left unfinished",
};

export function renderMarks(sessionId: string, marks: readonly Mark[]): string {
  if (marks.length === 0) return `${sessionId} has no mark now.`;
  return marks.map(({ sessionId, role, owner, canonical }) =>
    `Marked ${sessionId} as ${ROLE_WORDS[role]}.` +
    (owner ? ` Its owner is ${harmless(owner)}.` : "") +
    (canonical ? ` The work goes on in ${canonical}.` : "")
  ).join("\n");
}
