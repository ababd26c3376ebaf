/** Splitting a large file into lines, forwards or from the tail, in bounded memory. */

import { StewardError } from "./errors.ts";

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
  #buffer = spareBuffers.pop() ?? new Uint8Array(CHUNK_BYTES);
  #start = 0;
  #end = 0;

  constructor(path: string) {
    const { isFile, size } = Deno.statSync(path);
    // Opening a named pipe would wait for ever.
    if (!isFile) throw new StewardError(`Cannot read "${path}": it is not a regular file`);
    this.#file = Deno.openSync(path);
    this.size = size;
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
    spareBuffers.push(this.#buffer);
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

/** The lines that are not empty, last to first, as far as the last `maxBytes` hold them whole. */
export function* linesBackwards(path: string, maxBytes = Infinity): Generator<Line> {
  using file = new ChunkedFile(path);
  const floor = Math.max(0, file.size - maxBytes);
  let end = file.size;
  for (let limit = file.size; limit > floor; limit -= CHUNK_BYTES) {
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

/** A search for some text in bytes, by Horspool's method: it looks at few of them. */
export function finderOf(text: string): (bytes: Uint8Array) => boolean {
  const needle = new TextEncoder().encode(text);
  const last = needle.length - 1;
  const skips = new Uint8Array(256).fill(needle.length);
  needle.subarray(0, last).forEach((byte, index) => skips[byte] = last - index);
  return (bytes) => {
    for (let end = last; end < bytes.length; end += skips[bytes[end] ?? 0] ?? 1) {
      let matched = 0;
      while (matched <= last && bytes[end - matched] === needle[last - matched]) matched++;
      if (matched > last) return true;
    }
    return false;
  };
}
