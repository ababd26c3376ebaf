/** The one reader of transcripts. Nothing in a file stops it; what it cannot read, it counts. */

import { type JsonObject, parseObject } from "../../base/json.ts";
import {
  type ByteSearch,
  finderOf,
  type Line,
  linesBackwards,
  linesForwards,
  linesFound,
} from "../../base/files/lines.ts";
import type { Entry, Format, TranscriptFile } from "../../interfaces/entry.ts";

/** How far back a question about a session's present state looks: several full contexts. */
export const RECENT_BYTES = 64_000_000;

/** A tally that the reader adds to. */
export interface Damage {
  /** Lines that were torn, overwritten with NULs, or too long. */
  lines: number;
}

/** What every way of reading takes. */
export interface ReadOptions {
  damage?: Damage;
  /** Leaves out all but the call's id of long results that are not errors. Several times as quick. */
  skim?: boolean;
  /** Passes over, unparsed and uncounted, each line that holds none of these. */
  holding?: readonly string[];
}

/** A transcript's entries, oldest first, from the line that starts at the offset `from`. */
export function readEntries(
  { path, format }: TranscriptFile,
  options: ReadOptions & { from?: number } = {},
): Generator<Entry> {
  return parseLines(linesForwards(path, options.from), format, options, "forwards");
}

/** A transcript's entries, newest first. It reads no further than asked, nor than `maxBytes`. */
export function readEntriesBackwards(
  { path, format }: TranscriptFile,
  options: ReadOptions & { maxBytes?: number; before?: number } = {},
): Generator<Entry> {
  return parseLines(
    linesBackwards(path, options.maxBytes, options.before),
    format,
    options,
    "backwards",
  );
}

/** The entries of the lines in which a search finds something, oldest first. */
export function readEntriesFound(
  { path, format }: TranscriptFile,
  search: ByteSearch,
  options: ReadOptions = {},
): Generator<Entry> {
  return parseLines(linesFound(path, search), format, options, "forwards");
}

const decoder = new TextDecoder();

function* parseLines(
  lines: Iterable<Line>,
  format: Format,
  options: ReadOptions,
  direction: "forwards" | "backwards",
): Generator<Entry> {
  const { damage = { lines: 0 } } = options;
  const finders = options.holding?.map(finderOf);
  for (const { offset, bytes } of lines) {
    if (!bytes) damage.lines++;
    if (!bytes || finders?.every((finds) => !finds(bytes))) continue;
    const line = (options.skim && format.skim?.(bytes)) || parseLine(decoder.decode(bytes), damage);
    const entries = line ? format.toEntries(line, offset) : [];
    yield* direction === "forwards" ? entries : entries.reverse();
  }
}

function parseLine(text: string, damage: Damage): JsonObject | undefined {
  const raw = parseObject(text);
  if (raw || text.trim() === "") return raw;
  damage.lines++;
  // After a crash the next line is written straight after the run of NULs.
  return text.includes("\0") ? parseObject(text.slice(text.lastIndexOf("\0") + 1)) : undefined;
}
