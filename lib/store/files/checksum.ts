/** Checksums of many files in a row, each in hex. */

import type NodeCrypto from "node:crypto";

/** Shared, since a buffer for each of 100,000 files is most of the time and memory. */
const buffer = new Uint8Array(1 << 20);

let loaded: typeof NodeCrypto | undefined;

/** Loading it takes longer than starting Deno, so that waits for the first use. */
function nodeCrypto(): typeof NodeCrypto {
  return loaded ??= process.getBuiltinModule("node:crypto");
}

export function startHash(algorithm: "sha1" | "sha256" = "sha256"): NodeCrypto.Hash {
  return nodeCrypto().createHash(algorithm);
}

/** The SHA-256 of some bytes. */
export function checksumOf(bytes: Uint8Array): string {
  return nodeCrypto().hash("sha256", bytes);
}

/** The SHA-256 of a file of any size. */
export function checksumOfFile(path: string): string {
  const hash = startHash();
  for (const piece of readPieces(path)) hash.update(piece);
  return hash.digest("hex");
}

/** The id that these bytes would have as a blob of git's. */
export function blobIdOf(bytes: Uint8Array, algorithm: "sha1" | "sha256"): string {
  return startHash(algorithm).update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
}

/** A file's bytes. Each piece is overwritten by the next, of this file or of any other. */
export function* readPieces(path: string): Generator<Uint8Array> {
  using file = Deno.openSync(path);
  for (let size; (size = file.readSync(buffer)) !== null;) yield buffer.subarray(0, size);
}
