/** Copying files that mostly grow at their ends. */

import { dirname } from "../../base/files/quick_path.ts";
import { lstat, readChunks } from "../../base/files/read.ts";
import {
  makePrivateFolder,
  removeTree,
  temporaryBeside,
  writeAll,
} from "../../base/files/write.ts";

/** How much of a copy's start and end is compared, to tell a file that grew from one rewritten. */
const SAMPLE_BYTES = 64 * 1024;

/**
 * Brings a copy up to date, and gives it its original's time. Where the original has only grown, it
 * costs what is new, and a kill leaves a shorter copy that the next call goes on with. The copy's
 * first `keptBytes` are not the original's, and stay.
 */
export function updateCopy(original: string, copy: string, keptBytes = 0): void {
  const [from, to] = [lstat(original), lstat(copy)];
  // A crash can empty a file, and then the copy is all that there is.
  if (!from?.mtime || (to && from.size === 0)) return;
  const size = (to?.size ?? 0) - keptBytes;
  if (to && size === from.size && Math.abs(Number(to.mtime) - Number(from.mtime)) <= 1) return;
  const hasGrown = to && size < from.size &&
    agreeAt(original, copy, size, [0, Math.max(0, size - SAMPLE_BYTES)], keptBytes);
  if (hasGrown) append(original, copy, keptBytes);
  else replaceWithCopy(original, copy, keptBytes);
  Deno.utimeSync(copy, from.mtime, from.mtime);
}

/** Puts a private copy of a file at a path, in one step. */
export function replaceWithCopy(original: string, copy: string, keptBytes = 0): void {
  joinInto(copy, copy, keptBytes, original);
}

/** Puts the first `bytes` of `start`, or all of it, before what a file has, in one step. */
export function prependStart(start: string, bytes: number | undefined, path: string): void {
  joinInto(path, start, bytes ?? Deno.statSync(start).size, path);
}

function joinInto(path: string, start: string, bytes: number, rest: string): void {
  makePrivateFolder(dirname(path));
  const temporary = temporaryBeside(path);
  try {
    if (bytes > 0) {
      append(start, temporary);
      Deno.truncateSync(temporary, bytes);
    }
    append(rest, temporary, bytes);
    Deno.renameSync(temporary, path);
  } finally {
    removeTree(temporary);
  }
}

/** Whether a file begins with all the bytes of another. */
export function startsWith(path: string, start: string): boolean {
  const { size } = Deno.statSync(start);
  const length = Math.ceil(size / SAMPLE_BYTES);
  return agreeAt(path, start, size, Array.from({ length }, (_, index) => index * SAMPLE_BYTES));
}

function append(original: string, copy: string, keptBytes = 0): void {
  using from = Deno.openSync(original);
  using to = Deno.openSync(copy, { append: true, create: true, mode: 0o600 });
  from.seekSync(to.statSync().size - keptBytes, Deno.SeekMode.Start);
  for (const chunk of readChunks(from)) writeAll(to, chunk);
  to.syncDataSync();
}

/** In `b`, the offsets count from `startOfB`. */
function agreeAt(
  a: string,
  b: string,
  size: number,
  offsets: readonly number[],
  startOfB = 0,
): boolean {
  using first = Deno.openSync(a);
  using second = Deno.openSync(b);
  return offsets.every((offset) => {
    const [one, other] = [first, second].map((file) => {
      const bytes = new Uint8Array(Math.min(SAMPLE_BYTES, size - offset));
      file.seekSync(offset + (file === second ? startOfB : 0), Deno.SeekMode.Start);
      return bytes.subarray(0, file.readSync(bytes) ?? 0).toBase64();
    });
    return one === other;
  });
}
