/** The one reader of transcripts. Nothing in a file stops it; what it cannot read, it counts. */

import { parseObject } from "../system/json.ts";
import { type Entry, toEntry } from "./transcript_entry.ts";
import { lastLines, type Line, linesBackwards, linesForwards } from "./transcript_lines.ts";

/** A tally that the reader adds to. */
export interface Damage {
  /** Lines that were torn, overwritten with NULs, or too long. */
  lines: number;
}

/** A transcript's entries, oldest first, from the line that starts at the offset `from`. */
export function readEntries(
  path: string,
  options: { from?: number; damage?: Damage } = {},
): Generator<Entry> {
  return parseLines(linesForwards(path, options.from), options.damage);
}

/** How far back a question about a session's present state looks: several full contexts. */
const RECENT_BYTES = 64_000_000;

/** The entries that the last `maxBytes` of a transcript hold whole, oldest first. */
export function readLastEntries(
  path: string,
  { maxBytes = RECENT_BYTES, damage }: { maxBytes?: number; damage?: Damage } = {},
): Generator<Entry> {
  return parseLines(lastLines(path, maxBytes), damage);
}

/** A transcript's entries, newest first. It reads no further than asked, nor than `maxBytes`. */
export function readEntriesBackwards(
  path: string,
  options: { maxBytes?: number; damage?: Damage } = {},
): Generator<Entry> {
  return parseLines(linesBackwards(path, options.maxBytes), options.damage);
}

function* parseLines(lines: Iterable<Line>, damage: Damage = { lines: 0 }): Generator<Entry> {
  const decoder = new TextDecoder();
  for (const { offset, bytes } of lines) {
    const text = bytes && decoder.decode(bytes);
    let raw = text === undefined ? undefined : parseObject(text);
    if (!raw && text?.trim() !== "") {
      damage.lines++;
      // After a crash the next line is written straight after the run of NULs.
      raw = text?.includes("\0") ? parseObject(text.slice(text.lastIndexOf("\0") + 1)) : undefined;
    }
    if (raw) yield toEntry(raw, offset);
  }
}
