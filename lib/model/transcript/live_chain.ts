/**
 * A session is its live chain of turns. A rewind leaves the dropped turns in the file, and the next
 * prompt names an earlier line as the one that it follows. Subagents' lines are left out too.
 */

import type { Entry, TranscriptFile } from "../../interfaces/entry.ts";
import {
  type Damage,
  readEntries,
  readEntriesBackwards,
  type ReadOptions,
  RECENT_BYTES,
} from "./read.ts";

/** A parent that is not among this many lines was lost, not rewound to. */
const MOST_DROPPED = 5000;

/** The live entries in the last `maxBytes`, newest first. */
export function* readLiveBackwards(
  file: TranscriptFile,
  { onDropped, ...given }: Omit<ReadOptions, "holding"> & {
    maxBytes?: number;
    onDropped?: (entry: Entry) => void;
  } = {},
): Generator<Entry> {
  const options = { maxBytes: RECENT_BYTES, ...given };
  // The parent of the last prompt that was passed, and the entries met while looking for it.
  let wanted: string | null | undefined;
  let between: Entry[] = [];
  function* settle(wereDropped: boolean): Generator<Entry> {
    for (const entry of between) {
      // A line with no id, such as a title, is not part of any turn.
      if (wereDropped && entry.id !== undefined) onDropped?.(entry);
      else yield entry;
    }
    [wanted, between, options.skim] = [undefined, [], given.skim];
  }

  for (const entry of readEntriesBackwards(file, options)) {
    if (entry.sidechain) continue;
    if (wanted !== undefined && entry.id !== wanted) {
      if (between.push(entry) >= MOST_DROPPED) yield* settle(false);
      continue;
    }
    if (wanted !== undefined) yield* settle(true);
    yield entry;
    if (entry.kind !== "prompt" || entry.from !== "person" || !entry.id) continue;
    wanted = entry.parentId;
    // A skimmed line has no id to be found by.
    if (wanted !== undefined) options.skim = false;
  }
  // A prompt that follows nothing has replaced the first, if the lines before it form a chain.
  yield* settle(wanted === null && between.some(({ parentId }) => parentId));
}

/** The live entries in the last `maxBytes`, oldest first. */
export function readRecentLive(
  file: TranscriptFile,
  options?: { maxBytes?: number; damage?: Damage },
): Entry[] {
  return [...readLiveBackwards(file, options)].reverse();
}

/** All of a transcript less its dropped turns, oldest first, in bounded memory. */
export function* readAllLive(file: TranscriptFile, damage?: Damage): Generator<Entry> {
  const dropped = new Set<number>();
  const onDropped = ({ offset }: Entry): void => void dropped.add(offset);
  readLiveBackwards(file, { skim: true, onDropped }).forEach(() => {});
  for (const entry of readEntries(file, { damage })) if (!dropped.has(entry.offset)) yield entry;
}
