/**
 * Finding the lines of JSON that may hold a phrase, without decoding them.
 *
 * A word of ten bytes holds seven runs of four, so it is enough to look at every seventh run in a
 * file. Only around a run that the word could hold is a pattern tried, which is far slower.
 * With the pattern alone, the find benchmark takes about 15% more processor time.
 */

import { Buffer } from "node:buffer";
import type { ByteSearch } from "../../base/files/lines.ts";
import { sourceOf, spellingsOf } from "./spelling.ts";

const RUN = 4;
/** More would not make the search any quicker. */
const MOST_CHARACTERS = 24;
/** A word that is too short to sample is searched for in stretches of this many bytes. */
const STRETCH = 8192;

/** Never misses the phrase, in any of its spellings. What it finds must still be checked. */
export function byteSearchFor(phrase: string): ByteSearch {
  // How these are written depends on how deeply the text is quoted, so a part between them is used.
  const [part = ""] = phrase.split(/[\s"\\\p{Cc}]/u)
    .sort((a, b) => Buffer.byteLength(b) - Buffer.byteLength(a));
  const spellings = spellingsOf(part).slice(0, MOST_CHARACTERS).map((ways) => ways.flatMap(inJson));
  const pattern = new RegExp(sourceOf(spellings), "i");
  const lengthBy = (pick: typeof Math.min): number =>
    spellings.reduce((sum, ways) => sum + pick(...ways.map(({ length }) => length)), 0);
  const longest = lengthBy(Math.max);
  const step = lengthBy(Math.min) - RUN + 1;
  const runs = tableOfRuns(spellings);

  return (bytes, from) => {
    const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    for (let at = from; at < bytes.length; at += step > 1 ? step : STRETCH) {
      if (step > 1) at = nextRun(view, runs, at, step);
      const start = Math.max(from, at - longest);
      const end = at + (step > 1 ? longest : STRETCH);
      const index = buffer.toString("latin1", start, Math.min(end, bytes.length)).search(pattern);
      if (index >= 0) return start + index;
    }
    return -1;
  };
}

/** The bytes that JSON may have for a character, each as a character of Latin-1. */
function inJson(character: string): string[] {
  const plain = Buffer.from(character).toString("latin1");
  if (/^\w+$/.test(character)) return [plain];
  const escaped = character.replace(
    /\W/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  return [plain, escaped, ...character === "/" ? ["\\/"] : []];
}

/** A run's place in a table of 2^16. Setting bit 5 of each byte makes ASCII capitals small. */
function slotOf(run: number): number {
  return Math.imul(run | 0x20202020, 0x9e3779b1) >>> 16;
}

/** Marks every run of bytes that some spelling of the word holds. */
function tableOfRuns(spellings: readonly (readonly string[])[]): Uint8Array {
  const table = new Uint8Array(2 ** 16);
  let tails = [""];
  for (const ways of spellings) {
    const texts = tails.flatMap((tail) => ways.map((way) => tail + way));
    for (const bytes of texts.map((text) => Buffer.from(text, "latin1"))) {
      for (let at = 0; at + RUN <= bytes.length; at++) table[slotOf(bytes.readInt32LE(at))] = 1;
    }
    tails = [...new Set(texts.map((text) => text.slice(1 - RUN)))];
  }
  return table;
}

/** The first of `from`, `from + step` and so on that has a marked run, or else the end. */
function nextRun(view: DataView, runs: Uint8Array, from: number, step: number): number {
  const last = view.byteLength - RUN;
  let at = from;
  // Most of a search is spent here, and four at once take a third less time.
  for (const end = last - 3 * step; at <= end; at += 4 * step) {
    const marked = markAt(view, runs, at) | markAt(view, runs, at + step) |
      markAt(view, runs, at + 2 * step) | markAt(view, runs, at + 3 * step);
    if (marked) break;
  }
  for (; at <= last; at += step) if (markAt(view, runs, at)) return at;
  return view.byteLength;
}

function markAt(view: DataView, runs: Uint8Array, at: number): number {
  return runs[slotOf(view.getInt32(at, true))] ?? 0;
}
