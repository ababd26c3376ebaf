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
import type { Entry, TranscriptFile } from "../../interfaces/entry.ts";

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
export function* readEntries(
  file: TranscriptFile,
  options: ReadOptions & { from?: number } = {},
): Generator<Entry> {
  const { from = -Infinity } = options;
  for (const part of partsOf(file)) {
    const start = Math.max(0, from - part.start);
    if (start >= part.length) continue;
    yield* parseLines(linesForwards(part.path, start), part, options, "forwards");
  }
}

/** A transcript's entries, newest first. It reads no further than asked, nor than `maxBytes`. */
export function* readEntriesBackwards(
  file: TranscriptFile,
  options: ReadOptions & { maxBytes?: number; before?: number } = {},
): Generator<Entry> {
  let { maxBytes = Infinity } = options;
  for (const part of partsOf(file).reverse()) {
    const end = Math.min(part.length, (options.before ?? Infinity) - part.start);
    if (end <= 0 || maxBytes <= 0) continue;
    yield* parseLines(linesBackwards(part.path, maxBytes, end), part, options, "backwards");
    if (file.earlier) maxBytes -= Math.min(end, Deno.statSync(part.path).size);
  }
}

/** The entries of the lines in which a search finds something, oldest first. */
export function* readEntriesFound(
  file: TranscriptFile,
  search: ByteSearch,
  options: ReadOptions = {},
): Generator<Entry> {
  for (const part of partsOf(file)) {
    yield* parseLines(linesFound(part.path, search), part, options, "forwards");
  }
}

/** The offset of a transcript's first line. */
export function firstOffsetOf({ earlier = [] }: TranscriptFile): number {
  return earlier.reduce((offset, { end }) => offset - end, 0);
}

/** How many bytes a transcript has, with its earlier parts. */
export function historySize(file: TranscriptFile): number {
  return Deno.statSync(file.path).size - firstOffsetOf(file);
}

/** The first `length` bytes of a file, which are at the offset `start` in a transcript. */
interface Part extends Pick<TranscriptFile, "path" | "format">, Pick<Entry, "copiedFrom"> {
  start: number;
  length: number;
}

/** Oldest first. The transcript's own file starts at 0, so its offsets are true ones. */
function partsOf(file: TranscriptFile): Part[] {
  const { format, earlier = [] } = file;
  const parts: Part[] = [{ path: file.path, format, start: 0, length: Infinity }];
  let start = 0;
  for (const { sessionId, path, end } of earlier.toReversed()) {
    const copiedFrom = sessionId === file.sessionId ? undefined : sessionId;
    start -= end;
    parts.unshift({ path, format, start, length: end, copiedFrom });
  }
  return parts;
}

const decoder = new TextDecoder();

function* parseLines(
  lines: Iterable<Line>,
  { format, start, length, copiedFrom }: Part,
  options: ReadOptions,
  direction: "forwards" | "backwards",
): Generator<Entry> {
  const { damage = { lines: 0 } } = options;
  const finders = options.holding?.map(finderOf);
  for (const { offset, bytes } of lines) {
    if (offset >= length) return;
    if (!bytes) damage.lines++;
    if (!bytes || finders?.every((finds) => !finds(bytes))) continue;
    const line = (options.skim && format.skim?.(bytes)) || parseLine(decoder.decode(bytes), damage);
    const entries = line ? format.toEntries(line, start + offset) : [];
    if (copiedFrom) entries.forEach((entry) => entry.copiedFrom = copiedFrom);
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
