/** Joining a transcript's prompts to the log of turns. Read-only. */

import { SECOND } from "../../base/clock.ts";
import type { Places } from "../../base/places.ts";
import type { Prompt } from "../../model/transcript/prompts.ts";
import { listSeries, type Series } from "../checkouts/series.ts";
import { readSnapshots } from "../snapshots/records.ts";
import { readTurnMarks, type TurnMark } from "./log.ts";

/** A prompt's time in one checkout. */
export interface LoggedTurn {
  series: Series;
  start: TurnMark;
  /** Absent while the turn may still be going on. */
  end: TurnMark | undefined;
}

/** A prompt, with each checkout that it was worked on in. There is none if no hook logged it. */
export interface LoggedPrompt extends Prompt {
  turns: LoggedTurn[];
}

/** How far apart a hook's clock and a transcript's may put one prompt. */
const MOST_APART = 10 * SECOND;

/** Finds the marks of a session's prompts, those that a fork has copied included. */
export function joinToLog(
  places: Places,
  sessionId: string,
  prompts: readonly Prompt[],
): LoggedPrompt[] {
  const joined = prompts.map((prompt): LoggedPrompt => ({ ...prompt, turns: [] }));
  for (const series of listSeries(places)) {
    const marks = readTurnMarks(series);
    const starts = matchMarks(joined, marks, sessionId);
    const numbered = new Set(starts.values());
    for (const [prompt, start] of starts) {
      prompt.turns.push({ series, start, end: findEnd(marks, start, numbered) });
    }
  }
  for (const { turns } of joined) turns.sort((a, b) => a.start.at - b.start.at);
  const all = joined.flatMap(({ turns }) => turns);
  for (const [index, turn] of all.entries()) {
    const next = all[index + 1];
    if (next) turn.end ??= markLeaving(turn, next.start.at);
  }
  return joined;
}

/** A session that goes on in another checkout logs no end in the one that it leaves. */
function markLeaving({ series, start }: LoggedTurn, at: number): TurnMark {
  const last = readSnapshots(series).find(({ takenAt }) => takenAt > start.at && takenAt <= at);
  return { ...start, kind: "stop", at, snapshotId: last?.id ?? start.snapshotId };
}

/** By the turn's id. Where that is lacking or shared, the nearest in time are paired first. */
function matchMarks(
  prompts: readonly LoggedPrompt[],
  marks: readonly TurnMark[],
  sessionId: string,
): Map<LoggedPrompt, TurnMark> {
  const starts = marks.filter(({ kind }) => kind === "prompt");
  const pairs = prompts.flatMap((prompt) => {
    const apart = ({ at }: TurnMark): number => Math.abs(at - (prompt.at ?? 0));
    return starts.filter((mark) =>
      mark.turnId && prompt.turnId
        ? mark.turnId === prompt.turnId
        : mark.sessionId === sessionId && apart(mark) <= MOST_APART
    ).map((mark) => ({ prompt, mark, apart: apart(mark) }));
  });
  const matched = new Map<LoggedPrompt, TurnMark>();
  const taken = new Set<TurnMark>();
  for (const { prompt, mark } of pairs.sort((a, b) => a.apart - b.apart)) {
    if (matched.has(prompt) || taken.has(mark)) continue;
    matched.set(prompt, mark);
    taken.add(mark);
  }
  return matched;
}

/**
 * A turn ends at its session's last stop before the next prompt: a notification may set the model to
 * work again. One that was interrupted has no stop, and ends with that prompt or with a rewind. A
 * prompt in mid-turn ends it only if it is among the `numbered`.
 */
export function findEnd(
  marks: readonly TurnMark[],
  start: TurnMark,
  numbered?: ReadonlySet<TurnMark>,
): TurnMark | undefined {
  let stop: TurnMark | undefined;
  for (const mark of marks.slice(marks.indexOf(start) + 1)) {
    if (mark.sessionId !== start.sessionId) {
      if (mark.kind === "rewind") return stop ?? mark;
    } else if (mark.kind === "prompt") {
      if (stop || numbered?.has(mark) !== false) return stop ?? mark;
    } else if (mark.kind === "stop" && !isLate(marks, mark, start)) stop = mark;
  }
  return stop;
}

/** Whether a stop is that of an earlier turn, whose snapshot the next prompt's overtook. */
function isLate(marks: readonly TurnMark[], stop: TurnMark, start: TurnMark): boolean {
  return stop.turnId !== start.turnId &&
    marks.slice(0, marks.indexOf(start)).some(({ turnId }) => turnId === stop.turnId);
}
