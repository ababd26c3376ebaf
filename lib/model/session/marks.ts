/** What the user has chosen about related sessions: which is the one, and which are not. */

import { StewardError } from "../../base/errors.ts";
import { asNumber, asText } from "../../base/json.ts";
import type { Places } from "../../base/places.ts";
import { basename, join } from "../../base/files/quick_path.ts";
import { defineRecord } from "../../base/records/versioned.ts";
import { isSessionId } from "../../interfaces/client.ts";

export const ROLES = ["canonical", "reference", "orphan"] as const;

export type Role = typeof ROLES[number];

export interface Mark {
  sessionId: string;
  role: Role;
  /** Who answers for the work, in the user's words. */
  owner?: string;
  /** For a reference: the session in which the work goes on, if there is one. */
  canonical?: string;
  markedAt: number;
}

export function marksFolder(places: Places): string {
  return join(places.steward, "marks");
}

export function markPath(places: Places, sessionId: string): string {
  return join(marksFolder(places), `${sessionId}.json`);
}

const MARK = defineRecord<Mark>({
  version: 1,
  parse(fields, path) {
    const role = ROLES.find((known) => known === fields.role);
    if (!role) {
      throw new StewardError(`Cannot read "${path}": it names no role`, {
        fix: "Delete the file, and mark the session again.",
      });
    }
    const canonical = asText(fields.canonical);
    return {
      sessionId: basename(path).replace(/\.json$/, ""),
      role,
      owner: asText(fields.owner),
      canonical: canonical && isSessionId(canonical) ? canonical : undefined,
      markedAt: asNumber(fields.markedAt) ?? 0,
    };
  },
});

/** A session's mark, if it has one. Throws if the mark is damaged or from a newer Steward. */
export function readMark(places: Places, sessionId: string): Mark | undefined {
  return isSessionId(sessionId) ? MARK.read(markPath(places, sessionId)) : undefined;
}

export function writeMark(places: Places, mark: Mark): void {
  MARK.write(markPath(places, mark.sessionId), mark);
}

/** What to say on resuming a session, if it is kept only for reference. */
export function referenceNotice(places: Places, sessionId: string): string | undefined {
  const mark = readMark(places, sessionId);
  if (mark?.role !== "reference") return undefined;
  const whereInstead = mark.canonical
    ? `To go on with the work:  steward resume ${mark.canonical}`
    : "Start a new session for further work.";
  return `You marked this session as only for looking things up. ${whereInstead}`;
}
