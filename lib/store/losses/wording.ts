/**
 * How much of a file's work is still to be found in other texts. Texts are compared by pairs of
 * neighbouring words, so layout, punctuation and the order of lines make no difference.
 */

import { readBytes } from "../../base/files/read.ts";
import { probeSync } from "../../base/probe.ts";
import { describeObjects, readBlobs } from "../../git/objects.ts";
import { isSqlite } from "../files/databases.ts";
import { type FileEntry, pathIn } from "../files/manifest.ts";

const MAX_FILE_BYTES = 500_000;
const MAX_TOTAL_BYTES = 4_000_000;

/** The least that a file counts for, which bounds how many are opened. */
const BLOCK_BYTES = 4096;

/** SQLite's first page has the schema, which a database that was made anew has too. */
const SCHEMA_BYTES = 4096;

/** Reads for one comparison, and gives nothing for what is too large or past its budget. */
export class BoundedReader {
  #left = MAX_TOTAL_BYTES;

  /** Whether something of this size may be read. If so, it is counted. */
  admit(size: number): boolean {
    const isAdmitted = size <= Math.min(MAX_FILE_BYTES, this.#left);
    if (isAdmitted) this.#left -= Math.max(size, BLOCK_BYTES);
    return isAdmitted;
  }

  file(root: string, { kind, path, size }: FileEntry): Uint8Array | undefined {
    if (kind !== "file" || !this.admit(size)) return undefined;
    const read = probeSync(() => readBytes(pathIn(root, path), MAX_FILE_BYTES));
    return read.ok ? read.value : undefined;
  }

  /** Blobs of the repository at `folder`, by their ids. */
  async blobs(folder: string, ids: Iterable<string>): Promise<Map<string, Uint8Array>> {
    const wanted = (await describeObjects(folder, ids))
      .filter(({ type, size }) => type === "blob" && this.admit(size));
    return new Map(await Array.fromAsync(readBlobs(folder, wanted), ([{ id }, it]) => [id, it]));
  }
}

function textOf(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes.subarray(isSqlite(bytes) ? SCHEMA_BYTES : 0)).toLowerCase();
}

const wordsIn = (text: string): string[] => text.match(/[\p{L}\p{N}_]+/gu) ?? [];

const pairsOf = (words: readonly string[]): string[] =>
  words.slice(1).map((word, at) => `${words[at]} ${word}`);

/** Every word of some texts, and every pair, also across the end of a line. */
export function phrasesIn(texts: readonly (Uint8Array | undefined)[]): Set<string> {
  const phrases = new Set<string>();
  for (const bytes of texts) {
    const words = bytes ? wordsIn(textOf(bytes)) : [];
    for (const phrase of [...words, ...pairsOf(words)]) phrases.add(phrase);
  }
  return phrases;
}

/** What a version adds to its committed form: the pairs within each line, or a line's only word. */
export function workIn(version: Uint8Array, committed: Uint8Array | undefined): Set<string> {
  const phrases = textOf(version).split("\n").map(wordsIn)
    .flatMap((words) => words.length === 1 ? words : pairsOf(words));
  return new Set(phrases).difference(phrasesIn([committed]));
}

/** The share of some work that any of the `holders` has. Of no work, none is found. */
export function shareFound(work: ReadonlySet<string>, ...holders: ReadonlySet<string>[]): number {
  const found = [...work].filter((phrase) => holders.some((holder) => holder.has(phrase)));
  return found.length / Math.max(1, work.size);
}
