/** Putting a folder's files into a content store, and getting them out. Git is never run. */

import { StewardError } from "../base/errors.ts";
import { concatBytes } from "../base/files/read.ts";
import { writeAll } from "../base/files/write.ts";
import { checksumOf, readPieces, startHash } from "./files/checksum.ts";
import { type ContentStore, findDamaged, hasContent, readContent } from "./content/store.ts";
import type { StoreWriter } from "./content/writer.ts";
import {
  type FileEntry,
  isStored,
  listEntries,
  type Manifest,
  unreadable,
} from "./files/manifest.ts";

/** A larger file is never held in memory, and so is stored even if git has it. */
export const MAX_WHOLE_BYTES = 64_000_000;

/** Options for {@linkcode capture}. */
export interface CaptureOptions {
  /**
   * What to capture, if not the whole folder. Its entries are filled in, not copied. A file that
   * comes with the checksum of something in the store is taken to be that, and is not read.
   */
  manifest?: Manifest;
  /** The blob, if any, that keeps these bytes, so that the store need not. */
  findBlob?: (entry: FileEntry, bytes: Uint8Array) => FileEntry["blob"];
  /** Called after each file. */
  onFile?: () => void;
}

/**
 * Stores the files under `root`, and gives their manifest once all is on the disk. A file that
 * cannot be read becomes an `obstacle`. A failure to write throws.
 */
export function capture(root: string, writer: StoreWriter, options: CaptureOptions = {}): Manifest {
  const { manifest = { entries: listEntries(root), rebuildable: [] }, findBlob, onFile } = options;
  for (const entry of manifest.entries) {
    if (entry.kind !== "file") continue;
    if (entry.sha256 !== undefined && hasContent(writer.store, entry.sha256)) continue;
    try {
      captureFile(readSource(`${root}/${entry.path}`), entry, writer, findBlob);
    } catch (error) {
      if (!(error instanceof UnreadableSource)) throw error;
      Object.assign(entry, unreadable(entry.path, error.cause), { sha256: undefined });
    }
    onFile?.();
  }
  writer.flush();
  return manifest;
}

class UnreadableSource extends Error {}

function* readSource(path: string): Generator<Uint8Array> {
  try {
    yield* readPieces(path);
  } catch (cause) {
    throw new UnreadableSource(path, { cause });
  }
}

function captureFile(
  pieces: Iterable<Uint8Array>,
  entry: FileEntry,
  writer: StoreWriter,
  findBlob: CaptureOptions["findBlob"],
): void {
  if (entry.size > MAX_WHOLE_BYTES) {
    Object.assign(entry, writer.addPieces(pieces));
    return;
  }
  const copies = Array.from(pieces, (piece) => piece.slice());
  const bytes = copies.length === 1 && copies[0] || concatBytes(copies);
  const blob = findBlob?.(entry, bytes);
  // The file may have changed since it was listed. Its old time is kept, so that it shows as changed.
  entry.size = bytes.length;
  entry.sha256 = blob ? checksumOf(bytes) : writer.add(bytes);
  if (blob) entry.blob = blob;
}

/** Throws, naming a file, unless all that the manifest has in the store reads back the same. */
export function verify({ entries }: Pick<Manifest, "entries">, store: ContentStore): void {
  const stored = entries.filter(isStored);
  const damaged = findDamaged(store, stored.map(({ sha256 = "" }) => sha256));
  const lost = stored.find(({ sha256 = "" }) => damaged.has(sha256));
  if (lost) throw damagedCopy(lost);
}

/** Writes a stored file to a path that is free, private for now. If that fails, none is left. */
export function extract(entry: FileEntry, store: ContentStore, path: string): void {
  const pieces = readContent(store, entry.sha256 ?? "");
  if (!pieces) throw damagedCopy(entry);
  const hash = startHash();
  const file = Deno.openSync(path, { write: true, createNew: true, mode: 0o600 });
  try {
    using _open = file;
    for (const piece of pieces) {
      hash.update(piece);
      writeAll(file, piece);
    }
    if (hash.digest("hex") !== entry.sha256) throw damagedCopy(entry);
  } catch (error) {
    Deno.removeSync(path);
    throw error;
  }
}

export function damagedCopy({ path }: FileEntry): StewardError {
  return new StewardError(`the copy of "${path}" is missing or damaged`);
}
