/** Splitting a transcript into lines, forwards or from the tail, in bounded memory. */

import { concatBytes } from "../system/files.ts";

const NEWLINE = 0x0a;
const FIRST_CHUNK_BYTES = 32 * 1024;
const MAX_CHUNK_BYTES = 1024 * 1024;

/** A line longer than this is passed over, and counted as damage. */
export const MAX_LINE_BYTES = 16_000_000;

/** One line, without its ending. */
export interface Line {
  /** Where it starts in the file. */
  offset: number;
  /** Undefined if it is longer than {@linkcode MAX_LINE_BYTES}. */
  bytes: Uint8Array | undefined;
}

/** The pieces of a line that spans chunks. Past the limit it keeps only the count. */
class PartialLine {
  #pieces: Uint8Array[] = [];
  size = 0;

  add(piece: Uint8Array): void {
    this.size += piece.length;
    if (this.size > MAX_LINE_BYTES) this.#pieces = [];
    else if (piece.length > 0) this.#pieces.push(piece);
  }

  take(order: "forwards" | "backwards"): Uint8Array | undefined {
    const pieces = order === "forwards" ? this.#pieces : this.#pieces.reverse();
    const tooLong = this.size > MAX_LINE_BYTES;
    this.#pieces = [];
    this.size = 0;
    return tooLong ? undefined : pieces.length === 1 ? pieces[0] : concatBytes(pieces);
  }
}

function readAt(file: Deno.FsFile, position: number, length: number): Uint8Array {
  const chunk = new Uint8Array(length);
  file.seekSync(position, Deno.SeekMode.Start);
  let filled = 0;
  while (filled < length) {
    const size = file.readSync(chunk.subarray(filled));
    if (size === null) break;
    filled += size;
  }
  return chunk.subarray(0, filled);
}

/** Chunks start small, since most readers want only a few lines. */
function nextChunkSize(size: number): number {
  return Math.min(size * 2, MAX_CHUNK_BYTES);
}

/** The lines that are not empty, first to last, from the line that starts at `from`. */
export function* linesForwards(path: string, from = 0): Generator<Line> {
  using file = Deno.openSync(path);
  const line = new PartialLine();
  let offset = from;
  for (let position = from, size = FIRST_CHUNK_BYTES;; size = nextChunkSize(size)) {
    const chunk = readAt(file, position, size);
    if (chunk.length === 0) break;
    let start = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
      line.add(chunk.subarray(start, end));
      if (line.size > 0) yield { offset, bytes: line.take("forwards") };
      offset = position + end + 1;
    }
    line.add(chunk.subarray(start));
    position += chunk.length;
  }
  if (line.size > 0) yield { offset, bytes: line.take("forwards") };
}

/** The lines that begin after the first of the last `maxBytes`, first to last. */
export function* lastLines(path: string, maxBytes: number): Generator<Line> {
  const floor = Math.max(0, Deno.statSync(path).size - maxBytes);
  for (const line of linesForwards(path, floor)) {
    if (floor === 0 || line.offset > floor) yield line;
  }
}

/** The lines that are not empty, last to first, as far as the last `maxBytes` hold them whole. */
export function* linesBackwards(path: string, maxBytes = Infinity): Generator<Line> {
  using file = Deno.openSync(path);
  const line = new PartialLine();
  let position = file.statSync().size;
  const floor = Math.max(0, position - maxBytes);
  for (let size = FIRST_CHUNK_BYTES; position > floor; size = nextChunkSize(size)) {
    const length = Math.min(size, position - floor);
    position -= length;
    const chunk = readAt(file, position, length);
    let end = chunk.length;
    for (let start; end > 0 && (start = chunk.lastIndexOf(NEWLINE, end - 1)) >= 0; end = start) {
      line.add(chunk.subarray(start + 1, end));
      if (line.size > 0) yield { offset: position + start + 1, bytes: line.take("backwards") };
    }
    line.add(chunk.subarray(0, end));
  }
  if (floor === 0 && line.size > 0) yield { offset: 0, bytes: line.take("backwards") };
}
