/** Reading many blobs with few processes, in bounded memory. */

import { StewardError } from "../system/errors.ts";
import { outputLines, readGit } from "./read.ts";

const BATCH_BYTES = 32_000_000;

/** The size of each blob, by id. Throws if one is missing, as it may be in a partial clone. */
export async function readBlobSizes(
  root: string,
  ids: readonly string[],
): Promise<Map<string, number>> {
  if (ids.length === 0) return new Map();
  const { stdout } = await readGit(root, "cat-file", {
    flags: ["--batch-check=%(objectname) %(objectsize)"],
    input: `${ids.join("\n")}\n`,
  });
  return new Map(
    outputLines(stdout).map((line) => {
      const [id = "", size = ""] = line.split(" ");
      if (!/^\d+$/.test(size)) throw new StewardError(`Cannot read the blob ${id}: it is ${size}`);
      return [id, Number(size)];
    }),
  );
}

/** The id and the content of each blob, given its size. */
export async function* readBlobs(
  root: string,
  sizes: Iterable<readonly [string, number]>,
): AsyncGenerator<[string, Uint8Array]> {
  for (const batch of inBatches(sizes)) {
    const input = batch.map(([id]) => `${id}\n`).join("");
    const { bytes } = await readGit(root, "cat-file", { flags: ["--batch=%(objectname)"], input });
    let start = 0;
    for (const [id, size] of batch) {
      start += id.length + 1;
      yield [id, bytes.subarray(start, start + size)];
      start += size + 1;
    }
  }
}

function* inBatches<T extends readonly [string, number]>(sizes: Iterable<T>): Generator<T[]> {
  let batch: T[] = [];
  let total = 0;
  for (const entry of sizes) {
    batch.push(entry);
    total += entry[1];
    if (total < BATCH_BYTES) continue;
    yield batch;
    batch = [];
    total = 0;
  }
  if (batch.length > 0) yield batch;
}
