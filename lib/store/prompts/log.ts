/**
 * A checkout's log of turns: which snapshot stood for it when each prompt was sent, when each turn
 * ended, and before each rewind. It has the turns of all sessions there, and none of their words.
 */

import { join } from "../../base/files/quick_path.ts";
import { removeTree, replaceFile } from "../../base/files/write.ts";
import { appendToLog, formatLog, readLogBackwards } from "../../base/records/log.ts";
import type { Series } from "../checkouts/series.ts";
import type { Snapshot } from "../snapshots/records.ts";

/** One line of `turns.jsonl`. */
export type TurnMark = {
  kind: "prompt" | "stop" | "rewind";
  at: number;
  /** Absent for a rewind that was run outside any session. */
  sessionId?: string;
  turnId?: string;
  /** For a rewind, the session whose work it took back. */
  rewound?: string;
  snapshotId: string;
  head?: string;
};

type InSeries = Pick<Series, "folder">;

const logPath = ({ folder }: InSeries): string => join(folder, "turns.jsonl");

/** The caller holds the series' lock, so the marks are in the order of their snapshots. */
export function addTurnMark(
  { series, id, head }: Snapshot,
  mark: Omit<TurnMark, "snapshotId" | "head">,
): void {
  appendToLog(logPath(series), { ...mark, snapshotId: id, head });
}

/** Oldest first. */
export function readTurnMarks(series: InSeries): TurnMark[] {
  return readLogBackwards(logPath(series))
    .filter((line): line is TurnMark => typeof line.snapshotId === "string").toArray().reverse();
}

/** Deletes the marks from before a time. The caller holds the series' lock. */
export function expireMarks(series: InSeries, before: number): void {
  const marks = readTurnMarks(series);
  const kept = marks.filter(({ at }) => at >= before);
  if (kept.length === 0) removeTree(logPath(series));
  else if (kept.length < marks.length) replaceFile(logPath(series), formatLog(kept));
}
