/** Reading objects by id, many to a process. */

import { StewardError } from "../system/errors.ts";
import { outputLines, readGit } from "./read.ts";

/** An object that a repository has. */
export interface GitObject {
  id: string;
  type: string;
  size: number;
}

const BATCH_BYTES = 32_000_000;

/** The objects that some names stand for. A name that is unknown or ambiguous gives none. */
export async function describeObjects(root: string, names: Iterable<string>): Promise<GitObject[]> {
  const input = [...new Set(names)].map((name) => `${name}\n`).join("");
  if (input === "") return [];
  const { stdout } = await readGit(root, "cat-file", { flags: ["--batch-check"], input });
  const found = outputLines(stdout).flatMap((line) => {
    const [, id, type, size] = /^([0-9a-f]+) (\w+) (\d+)$/.exec(line) ?? [];
    return id && type ? [[id, { id, type, size: Number(size) }] as const] : [];
  });
  return [...new Map(found).values()];
}

/** Each blob's bytes as git stores them, with no filter applied. Holds only a batch at a time. */
export async function* readBlobs<Wanted extends Pick<GitObject, "id" | "size">>(
  root: string,
  blobs: readonly Wanted[],
): AsyncGenerator<[Wanted, Uint8Array]> {
  for (const batch of inBatches(blobs)) {
    const input = batch.map(({ id }) => `${id}\n`).join("");
    const { bytes } = await readGit(root, "cat-file", { flags: ["--batch"], input });
    let offset = 0;
    for (const blob of batch) {
      const header = `${blob.id} blob ${blob.size}\n`;
      const start = offset + header.length;
      if (new TextDecoder().decode(bytes.subarray(offset, start)) !== header) {
        throw new StewardError(`the repository has lost the object ${blob.id}`);
      }
      yield [blob, bytes.subarray(start, start + blob.size)];
      offset = start + blob.size + 1;
    }
  }
}

function* inBatches<T extends { size: number }>(items: readonly T[]): Generator<T[]> {
  let batch: T[] = [];
  let size = 0;
  for (const item of items) {
    batch.push(item);
    if ((size += item.size) < BATCH_BYTES) continue;
    yield batch;
    [batch, size] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

/** The objects that `git rev-list --objects` lists for some revisions, less any never fetched. */
export async function listObjects(
  root: string,
  flags: readonly string[],
  revisions: readonly string[],
): Promise<string[]> {
  const { stdout } = await readGit(root, "rev-list", {
    flags: ["--objects", "--no-object-names", "--missing=allow-promisor", "--stdin", ...flags],
    input: revisions.map((revision) => `${revision}\n`).join(""),
  });
  return outputLines(stdout);
}
