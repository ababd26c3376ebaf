/** Reading saved files back, many to a process and in bounded memory. Each is checked by its id. */

import { concatBytes } from "../../base/files/read.ts";
import { writeAll } from "../../base/files/write.ts";
import type { Places } from "../../base/places.ts";
import type { Pipes } from "../../base/process/run.ts";
import { streamGit } from "../../git/read.ts";
import { formatOf, startBlobHash } from "../files/checksum.ts";
import type { FileEntry } from "../files/manifest.ts";
import { damagedCopy } from "./contents.ts";
import { type Copy, repositoryPath, streamStoreGit } from "./repository.ts";

/** Starts a `git cat-file --batch`. */
export type BlobSource = <T>(use: (pipes: Pipes) => Promise<T>) => Promise<T>;

const BATCH = { flags: ["--batch", "--buffer"], accept: "any" } as const;

export function inStore(places: Places, { repository }: Pick<Copy, "repository">): BlobSource {
  return (use) => streamStoreGit(repositoryPath(places, repository), "cat-file", BATCH, use);
}

/** The project's own repository, which has the files that a park leaves to it. */
export function inProject(root: string): BlobSource {
  return (use) => streamGit(root, "cat-file", BATCH, use);
}

/** Takes the bytes of one file. */
export interface Sink {
  write?(piece: Uint8Array): void;
  /** `isWhole` is false if the bytes were cut short or are not the saved ones. */
  end?(isWhole: boolean): void;
}

/** Gives each entry's bytes to the sink that `open` makes. Returns the missing and the damaged. */
export async function readBlobs<Entry extends FileEntry>(
  source: BlobSource,
  entries: readonly Entry[],
  open: (entry: Entry) => Sink = () => ({}),
): Promise<Entry[]> {
  const damaged: Entry[] = [];
  // Git exits at an object that it cannot unpack, and is then started again after it.
  for (let next = 0; next < entries.length;) {
    const parser = new BatchParser(entries.slice(next), open, damaged);
    await source(async ({ stdin, stdout }) => {
      const ids = entries.slice(next).map(({ blob }) => `${blob}\n`).join("");
      stdin.write(new TextEncoder().encode(ids)).then(() => stdin.close()).catch(() => {});
      try {
        for await (const chunk of stdout) parser.take(chunk);
      } finally {
        parser.abandonCurrent();
      }
    });
    next += parser.done;
  }
  return damaged;
}

/** Splits the output of `git cat-file --batch`: a line `ID TYPE SIZE`, the bytes, and a newline. */
class BatchParser<Entry extends FileEntry> {
  /** How many entries have been dealt with. */
  done = 0;
  #header = "";
  #body?: { sink: Sink; hash: ReturnType<typeof startBlobHash>; left: number };

  constructor(
    private readonly entries: readonly Entry[],
    private readonly open: (entry: Entry) => Sink,
    private readonly damaged: Entry[],
  ) {}

  take(chunk: Uint8Array): void {
    while (chunk.length > 0) chunk = this.#body ? this.#takeBody(chunk) : this.#takeHeader(chunk);
  }

  /** Counts the entry at which the output ended, if it ended early, as damaged. */
  abandonCurrent(): void {
    this.#finish(false);
  }

  #takeHeader(chunk: Uint8Array): Uint8Array {
    const end = chunk.indexOf(0x0a);
    this.#header += String.fromCharCode(...chunk.subarray(0, end < 0 ? undefined : end));
    if (end < 0) return chunk.subarray(chunk.length);
    const [id = "", , size] = this.#header.split(" ");
    const entry = this.entries[this.done];
    this.#header = "";
    if (size === undefined || !entry) this.#finish(false);
    else {
      const left = Number(size);
      this.#body = { sink: this.open(entry), hash: startBlobHash(left, formatOf(id)), left };
    }
    return chunk.subarray(end + 1);
  }

  #takeBody(chunk: Uint8Array): Uint8Array {
    const body = this.#body;
    if (!body?.left) {
      this.#finish(body?.hash.digest("hex") === this.entries[this.done]?.blob);
      return chunk.subarray(1);
    }
    const piece = chunk.subarray(0, body.left);
    body.hash.update(piece);
    body.sink.write?.(piece);
    body.left -= piece.length;
    return chunk.subarray(piece.length);
  }

  #finish(isWhole: boolean): void {
    const [entry, sink] = [this.entries[this.done], this.#body?.sink];
    if (!entry) return;
    this.done++;
    this.#body = undefined;
    if (!isWhole) this.damaged.push(entry);
    sink?.end?.(isWhole);
  }
}

/** One file's bytes. */
export async function readBlob(source: BlobSource, entry: FileEntry): Promise<Uint8Array> {
  const pieces: Uint8Array[] = [];
  requireNone(
    await readBlobs(source, [entry], () => ({ write: (piece) => void pieces.push(piece) })),
  );
  return concatBytes(pieces);
}

/** Throws, naming the first, if any entries could not be read. */
export function requireNone([first]: readonly FileEntry[]): void {
  if (first) throw damagedCopy(`"${first.path}"`);
}

/**
 * Writes each entry to a path that is free, private for now. This is the one way by which saved
 * bytes become files again. Gives why for each that failed, and of those no part is left.
 */
export async function extractFiles<Entry extends FileEntry>(
  source: BlobSource,
  entries: readonly Entry[],
  pathOf: (entry: Entry) => string,
  onFile?: () => void,
): Promise<Map<Entry, unknown>> {
  const failures = new Map<Entry, unknown>();
  const damaged = await readBlobs(source, entries, (entry) => {
    const path = pathOf(entry);
    let file: Deno.FsFile | undefined;
    const attempt = (step: () => void): void => {
      try {
        if (!failures.has(entry)) step();
      } catch (error) {
        failures.set(entry, error);
      }
    };
    attempt(() => file = Deno.openSync(path, { write: true, createNew: true, mode: 0o600 }));
    return {
      write: (piece) => attempt(() => file && writeAll(file, piece)),
      end(isWhole) {
        file?.close();
        if (file && (!isWhole || failures.has(entry))) Deno.removeSync(path);
        onFile?.();
      },
    };
  });
  for (const entry of damaged) failures.set(entry, damagedCopy(`"${entry.path}"`));
  return failures;
}
