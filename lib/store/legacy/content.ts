/**
 * Reading the content stores of earlier releases. A large content is a file named by its SHA-256.
 * Small ones share a pack: a line `steward-pack VERSION INDEX-BYTES`, a line `SHA256 SIZE` for
 * each, and then their bytes.
 */

import { concatBytes, listNames, lstat, readChunks } from "../../base/files/read.ts";
import { join } from "../../base/files/quick_path.ts";
import { refuseNewer } from "../../base/records/versioned.ts";
import { type ObjectFormat, startBlobHash, startHash } from "../files/checksum.ts";
import type { BlobWriter } from "../objects/write.ts";

const PACK_VERSION = 1;
const MAX_HEADER_BYTES = 64;

interface Place {
  path: string;
  offset: number;
  size: number;
}

/** Each method gives undefined for a content that is missing or damaged. */
export class OldContentStore {
  readonly #places = new Map<string, Place>();
  readonly #blobs = new Map<string, string | undefined>();

  constructor(folder: string) {
    const names = listNames(folder);
    for (const name of names.filter((name) => name.endsWith(".pack"))) {
      this.#notePack(join(folder, name));
    }
    // A file of its own stands in for a damaged copy in a pack.
    for (const name of names.filter((name) => /^[0-9a-f]{64}$/.test(name))) {
      const path = join(folder, name);
      this.#places.set(name, { path, offset: 0, size: lstat(path)?.size ?? 0 });
    }
  }

  read(sha256: string): Uint8Array | undefined {
    const bytes = concatBytes(Array.from(this.#pieces(sha256), (piece) => piece.slice()));
    return startHash("sha256").update(bytes).digest("hex") === sha256 ? bytes : undefined;
  }

  /** The id that a content has as a blob. */
  blobOf(sha256: string, format: ObjectFormat): string | undefined {
    if (!this.#blobs.has(sha256 + format)) {
      const [check, id] = [
        startHash("sha256"),
        startBlobHash(this.#places.get(sha256)?.size ?? 0, format),
      ];
      for (const piece of this.#pieces(sha256)) for (const hash of [check, id]) hash.update(piece);
      this.#blobs.set(
        sha256 + format,
        check.digest("hex") === sha256 ? id.digest("hex") : undefined,
      );
    }
    return this.#blobs.get(sha256 + format);
  }

  async copyTo(writer: BlobWriter, sha256: string): Promise<void> {
    await writer.addPieces(this.#places.get(sha256)?.size ?? 0, this.#pieces(sha256));
  }

  *#pieces(sha256: string): Generator<Uint8Array> {
    const place = this.#places.get(sha256);
    if (place) yield* readRange(place);
  }

  #notePack(path: string): void {
    const text = (offset: number, size: number): string =>
      new TextDecoder().decode(
        concatBytes(Array.from(readRange({ path, offset, size }), (piece) => piece.slice())),
      );
    const [header, version, length] =
      /^steward-pack (\d+) (\d{1,8})\n/.exec(text(0, MAX_HEADER_BYTES)) ?? [];
    if (header === undefined) return;
    refuseNewer(path, { version: Number(version) }, PACK_VERSION);
    let offset = header.length + Number(length);
    for (
      const [, sha256 = "", size] of text(header.length, Number(length)).matchAll(
        /^(\w{64}) (\d+)$/gm,
      )
    ) {
      this.#places.set(sha256, { path, offset, size: Number(size) });
      offset += Number(size);
    }
  }
}

function* readRange({ path, offset, size }: Place): Generator<Uint8Array> {
  using file = Deno.openSync(path);
  file.seekSync(offset, Deno.SeekMode.Start);
  for (const chunk of size > 0 ? readChunks(file) : []) {
    yield chunk.subarray(0, size);
    if ((size -= chunk.length) <= 0) return;
  }
}
