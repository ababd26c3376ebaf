/** Reading files. Absence is an answer here; every other failure throws. */

import { formatBytes, splitLines } from "../text/format.ts";
import { messageOf, StewardError, UsageError } from "../errors.ts";
import { probeSync } from "../probe.ts";

const CHUNK_BYTES = 256 * 1024;

/** The limit for a small file of text, where the caller states no other. */
export const MAX_TEXT_BYTES = 16_000_000;

/** Whether the error says that nothing is at the path. */
export function isAbsent(error: unknown): boolean {
  return error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory;
}

/** The result of `read`, or undefined if what it reads does not exist. */
export function unlessAbsent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (isAbsent(error)) return undefined;
    throw error;
  }
}

/** What is at the path. A link is reported and not followed. */
export function lstat(path: string): Deno.FileInfo | undefined {
  return unlessAbsent(() => Deno.lstatSync(path));
}

export function exists(path: string): boolean {
  return lstat(path) !== undefined;
}

let questions = 0;

/**
 * For asking about thousands of paths that are mostly absent. It follows links, and says no where
 * it may not look. Node's way throws no error and is several times quicker, but loading it costs
 * as much as a thousand questions.
 */
export function seemsToExist(path: string): boolean {
  if (++questions > 1000) return process.getBuiltinModule("node:fs").existsSync(path);
  return probeSync(() => Deno.statSync(path)).ok;
}

/** When the path was last modified, if it exists. */
export function modifiedAt(path: string): number | undefined {
  return lstat(path)?.mtime?.getTime();
}

/** A folder's entries in name order. A missing folder has none. */
export function listFolder(path: string): Deno.DirEntry[] {
  const entries = unlessAbsent(() => [...Deno.readDirSync(path)]) ?? [];
  return entries.sort((a, b) => a.name < b.name ? -1 : 1);
}

export function listNames(path: string): string[] {
  return listFolder(path).map((entry) => entry.name);
}

/** Text from bytes, less any byte order mark. PowerShell's `>` writes UTF-16 with one. */
export function decodeText(bytes: Uint8Array, options?: TextDecoderOptions): string {
  const mark = ((bytes[0] ?? 0) << 8) | (bytes[1] ?? 0);
  const encoding = mark === 0xfffe ? "utf-16le" : mark === 0xfeff ? "utf-16be" : "utf-8";
  return new TextDecoder(encoding, options).decode(bytes);
}

/** Text that a person wrote. Bytes of another encoding are refused, since they would be garbled. */
function decodeStrictly(bytes: Uint8Array, what: string): string {
  try {
    return decodeText(bytes, { fatal: true });
  } catch {
    throw new UsageError(
      `Cannot read ${what}: its encoding is not UTF-8, but perhaps Windows-1252 or the like`,
      "Save it as UTF-8.",
    );
  }
}

function tooLarge(what: string, maxBytes: number): string {
  return `Cannot read ${what}: it is larger than the limit of ${formatBytes(maxBytes)}`;
}

/** A file's bytes, or undefined if there is no such file. One past the limit is refused unread. */
export function readBytes(path: string, maxBytes: number = MAX_TEXT_BYTES): Uint8Array | undefined {
  const info = unlessAbsent(() => Deno.statSync(path));
  if (!info) return undefined;
  // Opening a named pipe would wait for ever.
  if (!info.isFile) throw new StewardError(`Cannot read "${path}": it is not a regular file`);
  if (info.size > maxBytes) throw new StewardError(tooLarge(`"${path}"`, maxBytes));
  return unlessAbsent(() => Deno.readFileSync(path));
}

/** A file's text, or undefined if there is no such file. */
export function readText(path: string, maxBytes?: number): string | undefined {
  const bytes = readBytes(path, maxBytes);
  return bytes && decodeText(bytes);
}

/** {@linkcode readText} for a file that a person may have saved, in whatever encoding. */
export function readWrittenText(path: string, maxBytes?: number): string | undefined {
  const bytes = readBytes(path, maxBytes);
  return bytes && decodeStrictly(bytes, `"${path}"`);
}

/** The text of a file that the user named, or of standard input for `-`. */
export function readInput(source: string, maxBytes: number): string {
  const what = source === "-" ? "standard input" : `"${source}"`;
  try {
    // A stream, since the name may be a pipe's, as with `<(command)`.
    using file = source === "-" ? undefined : Deno.openSync(source);
    const chunks: Uint8Array[] = [];
    let size = 0;
    for (const chunk of readChunks(file ?? Deno.stdin)) {
      size += chunk.length;
      if (size > maxBytes) throw new UsageError(tooLarge(what, maxBytes), "Shorten it.");
      chunks.push(chunk.slice());
    }
    return decodeStrictly(concatBytes(chunks), what);
  } catch (error) {
    if (error instanceof StewardError) throw error;
    const cause = isAbsent(error) ? "there is no such file" : messageOf(error);
    throw new UsageError(`Cannot read ${what}: ${cause}`, "Name a file, or - for standard input.");
  }
}

/** Reads to the end. Each chunk is overwritten by the next. */
export function* readChunks(source: Pick<Deno.FsFile, "readSync">): Generator<Uint8Array> {
  const buffer = new Uint8Array(CHUNK_BYTES);
  for (let size; (size = source.readSync(buffer)) !== null;) yield buffer.subarray(0, size);
}

export function concatBytes(chunks: readonly Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    whole.set(chunk, offset);
    offset += chunk.length;
  }
  return whole;
}

/** Reads a list that the user keeps: an entry a line, with `#` comments. No file is no entries. */
export function readList(path: string): string[] {
  try {
    return splitLines(readWrittenText(path) ?? "")
      .map((line) => line.replace(/(^|\s)#.*/, "").trim()).filter(Boolean);
  } catch (error) {
    throw new UsageError(
      `Cannot use "${path}": ${messageOf(error)}`,
      "Mend the file, or remove it.",
    );
  }
}

/**
 * Tells which ids may have a JSON file or a folder in `folder`, which is quicker than trying
 * each. If it cannot be listed, any may.
 */
export function mayHaveEntryIn(folder: string): (id: string) => boolean {
  const listed = probeSync(() => new Set(listNames(folder)));
  return (id) => !listed.ok || listed.value.has(id) || listed.value.has(`${id}.json`);
}
