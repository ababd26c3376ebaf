/** Splitting a large file into lines, forwards or from the tail, in bounded memory. */

import { StewardError } from "../errors.ts";

const NEWLINE = 0x0a;
const CHUNK_BYTES = 64 * 1024;
/** Many a reader wants only the first few lines. */
const FIRST_CHUNK_BYTES = 4096;

/** A line longer than this is passed over, and counted as damage. */
export const MAX_LINE_BYTES = 16_000_000;

/** One line, without its ending. */
export interface Line {
  /** Where it starts in the file. */
  offset: number;
  /** Overwritten by later lines. Undefined if there are more than {@linkcode MAX_LINE_BYTES}. */
  bytes: Uint8Array | undefined;
}

// Fresh memory costs more than reading into it does, so each file takes over the last one's buffer.
const spareBuffers: Uint8Array[] = [];

/** An open file, and the one chunk of it that is in memory. */
class ChunkedFile implements Disposable {
  readonly size: number;
  #file: Deno.FsFile;
  #spares: Uint8Array[];
  #buffer: Uint8Array;
  #start = 0;
  #end = 0;

  constructor(path: string, spares = spareBuffers, chunkBytes = CHUNK_BYTES) {
    const { isFile, size } = Deno.statSync(path);
    // Opening a named pipe would wait for ever.
    if (!isFile) throw new StewardError(`Cannot read "${path}": it is not a regular file`);
    this.#file = Deno.openSync(path);
    this.size = size;
    this.#spares = spares;
    this.#buffer = spares.pop() ?? new Uint8Array(chunkBytes);
  }

  /** Reads the next chunk, over the last. */
  load(start: number, end: number): Uint8Array {
    const chunk = this.#fill(this.#buffer.subarray(0, end - start), start);
    this.#start = start;
    this.#end = start + chunk.length;
    return chunk;
  }

  /** The line between two offsets. One that is not all in the chunk is read again. */
  line(offset: number, end: number): Line {
    if (end - offset > MAX_LINE_BYTES) return { offset, bytes: undefined };
    const bytes = offset >= this.#start && end <= this.#end
      ? this.#buffer.subarray(offset - this.#start, end - this.#start)
      : this.#fill(new Uint8Array(end - offset), offset);
    return { offset, bytes };
  }

  /** Where the line that has this offset ends. */
  endOfLine(offset: number): number {
    for (let position = offset; position < this.size; position += CHUNK_BYTES) {
      const index = this.load(position, Math.min(this.size, position + CHUNK_BYTES))
        .indexOf(NEWLINE);
      if (index >= 0) return position + index;
    }
    return this.size;
  }

  #fill(target: Uint8Array, position: number): Uint8Array {
    this.#file.seekSync(position, Deno.SeekMode.Start);
    let filled = 0;
    while (filled < target.length) {
      const size = this.#file.readSync(target.subarray(filled));
      if (size === null) break;
      filled += size;
    }
    return target.subarray(0, filled);
  }

  [Symbol.dispose](): void {
    this.#spares.push(this.#buffer);
    this.#file.close();
  }
}

/** The lines that are not empty, first to last, from the line that starts at `from`. */
export function* linesForwards(path: string, from = 0): Generator<Line> {
  using file = new ChunkedFile(path);
  let start = from;
  for (
    let position = from, limit = from + FIRST_CHUNK_BYTES;
    position < file.size;
    limit += CHUNK_BYTES
  ) {
    const chunk = file.load(position, Math.min(file.size, limit));
    for (let index = -1; (index = chunk.indexOf(NEWLINE, index + 1)) >= 0;) {
      const end = position + index;
      if (end > start) yield file.line(start, end);
      start = end + 1;
    }
    position = limit;
  }
  if (file.size > start) yield file.line(start, file.size);
}

/**
 * The lines that are not empty, last to first, as far as the last `maxBytes` hold them whole. With
 * `before`, the file is taken to end at that offset.
 */
export function* linesBackwards(
  path: string,
  maxBytes = Infinity,
  before = Infinity,
): Generator<Line> {
  using file = new ChunkedFile(path);
  let end = Math.min(file.size, before);
  const floor = Math.max(0, end - maxBytes);
  for (let limit = end; limit > floor; limit -= CHUNK_BYTES) {
    const position = Math.max(floor, limit - CHUNK_BYTES);
    const chunk = file.load(position, limit);
    for (let index = chunk.length; index > 0;) {
      index = chunk.lastIndexOf(NEWLINE, index - 1);
      if (index < 0) break;
      const start = position + index + 1;
      if (end > start) yield file.line(start, end);
      end = start - 1;
    }
  }
  if (floor === 0 && end > 0) yield file.line(0, end);
}

/** Gives the index of a byte within the first find at or after `from`, or -1. */
export type ByteSearch = (bytes: Uint8Array, from: number) => number;

const BLOCK_BYTES = 512 * 1024;
const spareBlocks: Uint8Array[] = [];

/**
 * The lines in which a search finds something, and those that are too long to search. It is given
 * many lines at a time, since looking for each one's end would take longer than the search.
 */
export function* linesFound(path: string, search: ByteSearch): Generator<Line> {
  using file = new ChunkedFile(path, spareBlocks, BLOCK_BYTES);
  for (let position = 0; position < file.size;) {
    const chunk = file.load(position, Math.min(file.size, position + BLOCK_BYTES));
    const whole = chunk.subarray(0, chunk.lastIndexOf(NEWLINE) + 1);
    for (let from = 0, index; (index = search(whole, from)) >= 0;) {
      const start = whole.lastIndexOf(NEWLINE, index) + 1;
      const end = whole.indexOf(NEWLINE, index);
      if (end > start) yield file.line(position + start, position + end);
      from = end + 1;
    }
    position += whole.length;
    if (whole.length > 0) continue;
    // This line is longer than a block, or is the last and has no ending.
    const end = file.endOfLine(position);
    const line = file.line(position, end);
    if (!line.bytes || search(line.bytes, 0) >= 0) yield line;
    position = end + 1;
  }
}

/** A search for some text in bytes, by Horspool's method: it looks at few of them. */
export function searchOf(text: string): ByteSearch {
  const needle = new TextEncoder().encode(text);
  const last = needle.length - 1;
  const skips = new Uint8Array(256).fill(needle.length);
  needle.subarray(0, last).forEach((byte, index) => skips[byte] = last - index);
  return (bytes, from) => {
    for (let end = from + last; end < bytes.length; end += skips[bytes[end] ?? 0] ?? 1) {
      let matched = 0;
      while (matched <= last && bytes[end - matched] === needle[last - matched]) matched++;
      if (matched > last) return end - last;
    }
    return -1;
  };
}

/** Tells whether some bytes hold a text. */
export function finderOf(text: string): (bytes: Uint8Array) => boolean {
  const search = searchOf(text);
  return (bytes) => search(bytes, 0) >= 0;
}
