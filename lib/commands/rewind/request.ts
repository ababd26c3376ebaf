/** What a rewind is to go back to, from what the user named. Read-only. */

import { StewardError, UsageError } from "../../base/errors.ts";
import type { Places } from "../../base/places.ts";
import { shellCommand } from "../../base/text/escape.ts";
import { excerpt } from "../../base/text/format.ts";
import { redactSecrets } from "../../base/text/secrets.ts";
import { locateAt } from "../../git/checkout.ts";
import { shortId } from "../../model/session/names.ts";
import { readTurnMarks, type TurnMark } from "../../store/prompts/log.ts";
import { findSnapshot, type Snapshot } from "../../store/snapshots/records.ts";
import { requirePrompt, type SessionWithPrompts } from "../show/subject.ts";

/** A moment to go back to. It survives JSON. */
export interface RewindPoint {
  snapshot: Snapshot;
  /** When that was. A snapshot stands for its checkout until something changes. */
  at: number;
  /** The session whose work is being undone, if that is known. */
  sessionId?: string;
  /** The times of the prompts that it has from another session, of which it is a fork. */
  inherited: number[];
  prompt?: { number: number; text: string };
}

/** A point, and how much of the checkout is to go back to it. */
export interface RewindRequest extends RewindPoint {
  /** Files and folders, as the user named them. With none, everything. */
  files: readonly string[];
  /** Whether the files that other sessions have changed go back too. */
  includeOthers: boolean;
}

/** The point that a snapshot's id names, if the name is one. */
export function pointOfSnapshot(places: Places, name: string): RewindPoint | undefined {
  const id = name.trim().toLowerCase();
  const snapshot = /^[\da-f]{8}$/.test(id) ? findSnapshot(places, id) : undefined;
  if (!snapshot) return undefined;
  requirePresent(snapshot);
  const marks = readTurnMarks(snapshot.series);
  const own = marks.findLast(({ snapshotId }) => snapshotId === id);
  const mark: TurnMark | undefined = own ?? marks.findLast(({ at }) => at <= snapshot.takenAt);
  const sessionId = mark?.kind === "rewind" ? mark.rewound : mark?.sessionId;
  return { snapshot, at: own?.at ?? snapshot.takenAt, sessionId, inherited: [] };
}

/**
 * The moment at which a prompt was sent, in the checkout that the session worked in last. If it came
 * there only later, this is the moment at which it came.
 */
export function pointOfPrompt(
  places: Places,
  { session, prompts }: SessionWithPrompts,
  number: number,
): RewindPoint {
  const name = shortId(session.id);
  const wanted = requirePrompt(prompts, number, name);
  const turns = prompts.flatMap((prompt) => prompt.turns.map((turn) => ({ ...turn, prompt })));
  const first = turns.find(({ prompt, series }) =>
    prompt.number >= number && series === turns.at(-1)?.series
  );
  const snapshot = wanted.turns.length > 0 && first && findSnapshot(places, first.start.snapshotId);
  if (!snapshot) {
    throw new StewardError(`Cannot rewind to prompt ${number}: it has no snapshot`, {
      fix: "The plugin was not running, snapshots were off, or it has expired. " +
        `To see which prompts have one: steward show ${name}`,
    });
  }
  requirePresent(snapshot);
  return {
    snapshot,
    at: first.start.at,
    sessionId: session.transcripts[0]?.sessionId,
    inherited: turns.map(({ start }) => start.at),
    prompt: { number: first.prompt.number, text: excerpt(redactSecrets(first.prompt.text), 60) },
  };
}

/** The error for a session that was named with no prompt, where nobody can be asked. */
export function promptNeeded({ session }: SessionWithPrompts): UsageError {
  return new UsageError(
    "Cannot rewind: no prompt was named",
    `Add --before N. To list the prompts: steward show ${shortId(session.id)}`,
  );
}

function requirePresent({ series, checkout: { root } }: Snapshot): void {
  if (series.presence !== "gone" && locateAt(root).kind === "checkout") return;
  throw new StewardError(`Cannot rewind "${root}": it is gone, or parked`, {
    fix: `Bring it back first: ${shellCommand("steward", "recover", root)}`,
  });
}
