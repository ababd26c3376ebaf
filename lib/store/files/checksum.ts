/** The ids that git gives to contents, worked out without starting git. */

import type NodeCrypto from "node:crypto";

/** The hash by which a repository names its objects. */
export type ObjectFormat = "sha1" | "sha256";

/** Shared, since a buffer for each of 100,000 files is most of the time and memory. */
const buffer = new Uint8Array(1 << 20);

/** Loading it takes longer than starting Deno, so that waits for the first use. */
export function startHash(algorithm: ObjectFormat): NodeCrypto.Hash {
  return process.getBuiltinModule("node:crypto").createHash(algorithm);
}

export function formatOf(id: string): ObjectFormat {
  return id.length > 40 ? "sha256" : "sha1";
}

/** A hash that gives a blob's id once it has been fed `size` bytes. */
export function startBlobHash(size: number, format: ObjectFormat): NodeCrypto.Hash {
  return startHash(format).update(`blob ${size}\0`);
}

export function blobIdOf(content: Uint8Array | string, format: ObjectFormat): string {
  const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
  return startBlobHash(bytes.length, format).update(bytes).digest("hex");
}

/** The id of a file of any size. */
export function blobIdOfFile(path: string, format: ObjectFormat): string {
  using file = Deno.openSync(path);
  const hash = startBlobHash(file.statSync().size, format);
  for (let size; (size = file.readSync(buffer)) !== null;) hash.update(buffer.subarray(0, size));
  return hash.digest("hex");
}
