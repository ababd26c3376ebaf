/** Adding to a content store, and pruning it. Any number may add at once, and pruning waits for all. */

import { listNames, unlessAbsent } from "../../base/files/read.ts";
import { randomToken } from "../../base/files/hash.ts";
import { join } from "../../base/files/quick_path.ts";
import {
  makePrivateFolder,
  removeTemporaries,
  replaceFile,
  syncFolder,
  temporaryBeside,
  writeAll,
} from "../../base/files/write.ts";
import { checksumOf, startHash } from "../files/checksum.ts";
import { encodePack, type PackedContent, readPackIndex, readRange } from "./pack.ts";
import { type ContentStore, findDamaged, hasContent, notePack, openStore } from "./store.ts";

/** A larger content gets a file of its own, which pruning can delete without copying others. */
const MAX_PACKED_BYTES = 256 * 1024;

const PACK_BYTES = 4 * 1024 * 1024;
const PACK_CONTENTS = 10_000;

/** Pruning joins packs with fewer contents than this, since opening a store reads every pack. */
const FEW_CONTENTS = 15;

/** Adds to a store. What was added is sure to be on the disk only after {@linkcode flush}. */
export class StoreWriter {
  /** The size of the contents that were new to the store. */
  addedBytes = 0;
  readonly store: ContentStore;
  /** The contents of the next pack, and their sizes by checksum. */
  readonly #body = new Uint8Array(PACK_BYTES);
  readonly #waiting = new Map<string, number>();
  #waitingBytes = 0;
  /** What this writer has written or read back, and need not check again. */
  readonly #sound = new Set<string>();

  constructor(store: ContentStore) {
    this.store = store;
  }

  /** Adds some bytes, unless the store has them intact, and gives their checksum. */
  add(bytes: Uint8Array): string {
    const sha256 = checksumOf(bytes);
    if (this.#hasIntact(sha256)) return sha256;
    // A file of its own is read first, so it also stands in for a damaged copy in a pack.
    if (bytes.length > MAX_PACKED_BYTES || hasContent(this.store, sha256)) {
      replaceFile(join(this.store.folder, sha256), bytes);
      this.store.loose.add(sha256);
    } else {
      const isFull = this.#waitingBytes + bytes.length > PACK_BYTES;
      if (isFull || this.#waiting.size === PACK_CONTENTS) this.#writePack();
      this.#body.set(bytes, this.#waitingBytes);
      this.#waiting.set(sha256, bytes.length);
      this.#waitingBytes += bytes.length;
    }
    this.#noteAdded(sha256, bytes.length);
    return sha256;
  }

  /** {@linkcode add} for a content that is too large to hold in memory. */
  addPieces(pieces: Iterable<Uint8Array>): { sha256: string; size: number } {
    const temporary = temporaryBeside(join(this.store.folder, "content"));
    try {
      const hash = startHash();
      let [sha256, size] = ["", 0];
      {
        using copy = Deno.openSync(temporary, { write: true, createNew: true, mode: 0o600 });
        for (const piece of pieces) {
          hash.update(piece);
          writeAll(copy, piece);
          size += piece.length;
        }
        sha256 = hash.digest("hex");
        if (this.#hasIntact(sha256)) return { sha256, size };
        copy.syncSync();
      }
      Deno.renameSync(temporary, join(this.store.folder, sha256));
      this.store.loose.add(sha256);
      this.#noteAdded(sha256, size);
      return { sha256, size };
    } finally {
      unlessAbsent(() => Deno.removeSync(temporary));
    }
  }

  /** Sees all that was added onto the disk. Call it before writing a record that names any of it. */
  flush(): void {
    this.#writePack();
    syncFolder(this.store.folder);
  }

  #hasIntact(sha256: string): boolean {
    if (this.#sound.has(sha256)) return true;
    if (!hasContent(this.store, sha256) || findDamaged(this.store, [sha256]).size > 0) return false;
    this.#sound.add(sha256);
    return true;
  }

  #noteAdded(sha256: string, size: number): void {
    this.#sound.add(sha256);
    this.addedBytes += size;
  }

  #writePack(): void {
    if (this.#waiting.size === 0) return;
    const pack = join(this.store.folder, `${randomToken(24)}.pack`);
    replaceFile(pack, encodePack(this.#waiting, this.#body.subarray(0, this.#waitingBytes)));
    notePack(this.store, pack);
    this.#waiting.clear();
    this.#waitingBytes = 0;
  }
}

/**
 * Runs `work` with a writer, and keeps pruning away meanwhile. So whatever record is to name the
 * contents must be written within `work`.
 */
export async function writeToStore<T>(
  folder: string,
  work: (writer: StoreWriter) => T | Promise<T>,
): Promise<T> {
  using _lock = await lockStore(folder, { exclusive: false });
  return await work(new StoreWriter(openStore(folder)));
}

/**
 * Deletes every content but the wanted ones, and what killed writers left. `listWanted` is called
 * when no writer is at work. A kill at any step leaves all that is wanted.
 */
export async function pruneStore(
  folder: string,
  listWanted: () => ReadonlySet<string> | Promise<ReadonlySet<string>>,
): Promise<void> {
  using _lock = await lockStore(folder, { exclusive: true });
  const wanted = await listWanted();
  const packs = listNames(folder).filter((name) => name.endsWith(".pack")).flatMap((name) => {
    const pack = join(folder, name);
    const contents = readPackIndex(pack);
    const kept = contents.filter(({ sha256 }) => wanted.has(sha256));
    // One whose index is damaged stays, since a person might still get something out of it.
    const isSmall = contents.length > 0 && contents.length < FEW_CONTENTS;
    return isSmall || kept.length < contents.length ? [{ pack, kept }] : [];
  });
  // Deleting comes first, so that a full disk has room for the copying.
  removeTemporaries(folder);
  for (const sha256 of openStore(folder).loose) {
    if (!wanted.has(sha256)) Deno.removeSync(join(folder, sha256));
  }
  for (const { pack, kept } of packs) if (kept.length === 0) Deno.removeSync(pack);
  repack(folder, packs.filter(({ kept }) => kept.length > 0));
}

/** Copies what is kept of some packs into new ones, and deletes each once its copy is on the disk. */
function repack(folder: string, packs: readonly { pack: string; kept: PackedContent[] }[]): void {
  // It starts from nothing, since the store's own copies are about to go.
  const writer = new StoreWriter({ folder, loose: new Set(), packed: new Map() });
  const copied: string[] = [];
  let flushedAt = 0;
  for (const [index, { pack, kept }] of packs.entries()) {
    for (const { offset, size } of kept) writer.add(readRange(pack, offset, size));
    copied.push(pack);
    if (index < packs.length - 1 && writer.addedBytes - flushedAt < PACK_BYTES / 2) continue;
    writer.flush();
    flushedAt = writer.addedBytes;
    for (const old of copied.splice(0)) Deno.removeSync(old);
  }
}

/** The system drops the lock when its file is closed or its process dies. */
async function lockStore(
  folder: string,
  { exclusive }: { exclusive: boolean },
): Promise<Disposable> {
  makePrivateFolder(folder);
  const options = { read: true, write: true, create: true, mode: 0o600 };
  const file = Deno.openSync(join(folder, "lock"), options);
  try {
    await file.lock(exclusive);
    return file;
  } catch (error) {
    file.close();
    throw error;
  }
}
