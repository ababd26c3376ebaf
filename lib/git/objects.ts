/** Reading objects by id, many to a process. */

import { StewardError } from "../base/errors.ts";
import { failureOf } from "../base/process/run.ts";
import { isPartialClone, readConfig } from "./config.ts";
import { FATAL, inputLines, outputLines, readGit } from "./read.ts";

/** An object that a repository has. */
export interface GitObject {
  id: string;
  type: string;
  size: number;
}

const BATCH_BYTES = 32_000_000;

/** Git's answer for each name: the object, or why there is none. Nothing is fetched. */
export async function lookUpObjects(
  root: string,
  names: Iterable<string>,
): Promise<Map<string, GitObject | "missing" | "ambiguous">> {
  const asked = [...new Set(names)];
  const lines = await checkObjects(root, asked);
  return new Map(asked.map((name, index) => {
    const line = lines[index] ?? "";
    const [, id, type, size] = /^([0-9a-f]+) (\w+) (\d+)$/.exec(line) ?? [];
    const absence = line.endsWith(" ambiguous") ? "ambiguous" : "missing";
    return [name, id && type ? { id, type, size: Number(size) } : absence];
  }));
}

/** A line for each name. In a partial clone, git 2.39 to 2.43 exit at one that was never fetched. */
async function checkObjects(root: string, names: readonly string[]): Promise<string[]> {
  let lines: string[] = [];
  let isPartial: boolean | undefined;
  while (lines.length < names.length) {
    const finished = await readGit(root, "cat-file", {
      flags: ["--batch-check", "--buffer"],
      input: inputLines(names.slice(lines.length)),
      accept: [FATAL],
    });
    lines = lines.concat(outputLines(finished.stdout));
    if (finished.code === 0) break;
    isPartial ??= isPartialClone(await readConfig(root));
    if (!isPartial) throw failureOf("git cat-file", finished);
    lines.push("missing");
  }
  return lines;
}

/** The objects that some names stand for. A name that is unknown or ambiguous gives none. */
export async function describeObjects(root: string, names: Iterable<string>): Promise<GitObject[]> {
  const found = [...(await lookUpObjects(root, names)).values()]
    .filter((answer) => typeof answer === "object");
  return [...new Map(found.map((object) => [object.id, object])).values()];
}

/** Of some ids, whole or abbreviated, those that name no object here. */
export async function findMissingObjects(
  root: string,
  ids: readonly string[],
): Promise<Set<string>> {
  const answers = await lookUpObjects(root, ids);
  return new Set(ids.filter((id) => answers.get(id) === "missing"));
}

/** The text of each blob that is no larger than `maxBytes`, by its id. */
export async function readSmallBlobs(
  root: string,
  ids: Iterable<string>,
  maxBytes: number,
): Promise<Map<string, string>> {
  const small = (await describeObjects(root, ids))
    .filter(({ type, size }) => type === "blob" && size <= maxBytes);
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  const texts = new Map<string, string>();
  for await (const [{ id }, bytes] of readBlobs(root, small)) texts.set(id, decoder.decode(bytes));
  return texts;
}

/**
 * Each blob's bytes as git stores them, with no filter applied. Another kind of object gives its
 * `type`. Holds only a batch at a time.
 */
export async function* readBlobs<Wanted extends Pick<GitObject, "id" | "size"> & { type?: string }>(
  root: string,
  blobs: readonly Wanted[],
): AsyncGenerator<[Wanted, Uint8Array]> {
  for (const batch of inBatches(blobs)) {
    const input = batch.map(({ id }) => `${id}\n`).join("");
    const { bytes } = await readGit(root, "cat-file", { flags: ["--batch"], input });
    let offset = 0;
    for (const blob of batch) {
      const header = `${blob.id} ${blob.type ?? "blob"} ${blob.size}\n`;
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
    // With `--missing`, git 2.45 and later would pass over a bare id that it does not have.
    input: revisions.map((revision) => `${revision}^{object}\n`).join(""),
  });
  return outputLines(stdout);
}
