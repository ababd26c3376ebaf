/**
 * A pack: many small contents in one file, so that they cost one flush to disk. It has a line
 * `steward-pack VERSION INDEX-BYTES`, then a line `SHA256 SIZE` for each content, then the contents.
 */

import { concatBytes } from "../../base/files/read.ts";
import { refuseNewer } from "../../base/records/versioned.ts";

const PACK_VERSION = 1;
const MAX_HEADER_BYTES = 64;

/** One content in a pack. */
export interface PackedContent {
  sha256: string;
  /** The pack's path. */
  pack: string;
  offset: number;
  size: number;
}

/** The bytes of a pack. `body` is the contents, one after the other. */
export function encodePack(sizes: ReadonlyMap<string, number>, body: Uint8Array): Uint8Array {
  const index = Array.from(sizes, ([sha256, size]) => `${sha256} ${size}\n`).join("");
  const start = `steward-pack ${PACK_VERSION} ${index.length}\n${index}`;
  return concatBytes([new TextEncoder().encode(start), body]);
}

/** What a pack says that it holds. One whose index is damaged holds nothing. */
export function readPackIndex(pack: string): PackedContent[] {
  const [header, version, length] = /^steward-pack (\d+) (\d{1,8})\n/
    .exec(new TextDecoder().decode(readRange(pack, 0, MAX_HEADER_BYTES))) ?? [];
  if (header === undefined) return [];
  refuseNewer(pack, { version: Number(version) }, PACK_VERSION);
  const lines = new TextDecoder().decode(readRange(pack, header.length, Number(length)));
  let end = header.length + Number(length);
  const contents = lines.split("\n").slice(0, -1).map((line) => {
    const [offset, size] = [end, Number(line.slice(65))];
    end += size;
    return { sha256: line.slice(0, 64), pack, offset, size };
  });
  return contents.every(({ size }) => size >= 0 && size < 2 ** 30) ? contents : [];
}

/** A part of a file, or as much of it as there is. */
export function readRange(path: string, offset: number, size: number): Uint8Array {
  using file = Deno.openSync(path);
  file.seekSync(offset, Deno.SeekMode.Start);
  const bytes = new Uint8Array(size);
  let filled = 0;
  for (let read; filled < size && (read = file.readSync(bytes.subarray(filled)));) filled += read;
  return bytes.subarray(0, filled);
}
