/**
 * Writing a copy. One `git fast-import` takes the raw bytes, with no filter, and puts its pack and
 * then its ref in place only at the end. So a kill or a full disk leaves a whole copy or none.
 */

import { SECOND } from "../../base/clock.ts";
import { probeSync } from "../../base/probe.ts";
import { concatBytes, readChunks } from "../../base/files/read.ts";
import type { Places } from "../../base/places.ts";
import type { Pipes } from "../../base/process/run.ts";
import { blobIdOf, type ObjectFormat, startBlobHash } from "../files/checksum.ts";
import { type Contents, CONTENTS_FILE, listBlobs } from "./contents.ts";
import {
  type Copy,
  createRepository,
  lockRepository,
  markGarbage,
  removeStaleLock,
  removeUnfinishedPacks,
  repositoryPath,
  streamStoreGit,
} from "./repository.ts";

/** Small writes are gathered, since each one to the pipe costs more than its bytes. */
const BATCH_BYTES = 1 << 20;

/** Sends blobs to the store. They are kept only if the copy that is being written lists them. */
export class BlobWriter {
  readonly format: ObjectFormat;
  readonly #stdin: Pipes["stdin"];
  #batch: Uint8Array[] = [];
  #batchBytes = 0;

  constructor(stdin: Pipes["stdin"], format: ObjectFormat) {
    this.#stdin = stdin;
    this.format = format;
  }

  /** Gives the blob's id. The caller must leave the bytes as they are. */
  async add(bytes: Uint8Array, id: string = blobIdOf(bytes, this.format)): Promise<string> {
    await this.send(`blob\ndata ${bytes.length}\n`, bytes);
    return id;
  }

  /** {@linkcode add} for a file too large to hold. Gives undefined if its size changed meanwhile. */
  async addFile(file: Deno.FsFile): Promise<{ blob: string; size: number } | undefined> {
    const { size } = file.statSync();
    const blob = await this.addPieces(size, readChunks(file));
    return blob === undefined ? undefined : { blob, size };
  }

  /** Gives undefined if the pieces do not add up to `size`. */
  async addPieces(size: number, pieces: Iterable<Uint8Array>): Promise<string | undefined> {
    const hash = startBlobHash(size, this.format);
    await this.send(`blob\ndata ${size}\n`);
    let left = size;
    try {
      for (const piece of pieces) {
        if (piece.length > left) return undefined;
        hash.update(piece);
        left -= piece.length;
        await this.send(piece.slice());
      }
      return left === 0 ? hash.digest("hex") : undefined;
    } finally {
      // Git waits for as many bytes as it was told of.
      for (; left > 0; left -= BATCH_BYTES) {
        await this.send(new Uint8Array(Math.min(left, BATCH_BYTES)));
      }
    }
  }

  /** Sends commands of git-fast-import(1), or their data. */
  async send(...parts: (string | Uint8Array)[]): Promise<void> {
    for (const part of parts) {
      const bytes = typeof part === "string" ? new TextEncoder().encode(part) : part;
      if (this.#batchBytes + bytes.length > BATCH_BYTES) await this.flush();
      this.#batch.push(bytes);
      this.#batchBytes += bytes.length;
    }
  }

  async flush(): Promise<void> {
    const [first, ...others] = this.#batch;
    const bytes = others.length > 0 ? concatBytes(this.#batch) : first;
    [this.#batch, this.#batchBytes] = [[], 0];
    if (bytes) await this.#stdin.write(bytes);
  }
}

/** Where a copy goes. */
export interface CopyTarget {
  repository: string;
  format: ObjectFormat;
  /** Such as `refs/parks/ID`. No other process may be changing it. */
  ref: string;
  /** Set if an earlier copy has that ref, and is to go. */
  replaces?: boolean;
  /** For a large copy that is waited for, and soon deleted. */
  isUncompressed?: boolean;
}

/** A copy's description. The record is also its commit's message, from which it can be rebuilt. */
export interface Described {
  contents: Contents;
  record: object;
}

const IMPORT = {
  flags: ["--quiet", "--done", "--force", "--depth=0"],
  // Always a pack, which is one flush to the disk. Deltas and better compression come at a repack.
  config: { "fastimport.unpackLimit": "0", "pack.compression": "1" },
};

/**
 * Writes the copy that `fill` describes, unless it gives nothing. The contents may list the blobs
 * that it has added, and those of any copy in the same repository that stays meanwhile.
 */
export async function writeCopy<D extends Described>(
  places: Places,
  { repository, format, ref, replaces, isUncompressed }: CopyTarget,
  fill: (writer: BlobWriter) => D | undefined | Promise<D | undefined>,
): Promise<(D & { copy: Copy }) | undefined> {
  const folder = repositoryPath(places, repository);
  await createRepository(folder, format);
  if (replaces) markGarbage(folder);
  removeStaleLock(folder, ref);
  try {
    using _lock = await lockRepository(folder, { exclusive: false });
    const config = { ...IMPORT.config, ...isUncompressed && { "pack.compression": "0" } };
    const options = { ...IMPORT, config };
    return await streamStoreGit(folder, "fast-import", options, async ({ stdin, stdout }) => {
      const writer = new BlobWriter(stdin, format);
      const described = await fill(writer);
      if (described) await sendCommit(writer, ref, described);
      await writer.send("done\n");
      await writer.flush();
      await stdin.close();
      const commit = (await new Response(stdout).text()).trim();
      return described && { ...described, copy: { repository, commit } };
    });
  } catch (error) {
    probeSync(() => removeUnfinishedPacks(folder));
    throw error;
  }
}

async function sendCommit(
  writer: BlobWriter,
  ref: string,
  { contents, record }: Described,
): Promise<void> {
  const encoder = new TextEncoder();
  const listing = await writer.add(encoder.encode(JSON.stringify(contents)));
  const text = encoder.encode(`${JSON.stringify(record, null, 2)}\n`);
  await writer.send(
    `reset ${ref}\ncommit ${ref}\nmark :1\n`,
    `committer Steward <steward@example.invalid> ${Math.floor(Date.now() / SECOND)} +0000\n`,
    `data ${text.length}\n`,
    text,
    `M 100644 ${listing} ${CONTENTS_FILE}\n`,
  );
  for (const [path, { mode, blob }] of listBlobs(contents)) {
    await writer.send(`M ${mode & 0o100 ? "100755" : "100644"} ${blob} ${quotePath(path)}\n`);
  }
  await writer.send("\nget-mark :1\n");
}

/** Git allows no `.git` in a tree, so there it is `_.git`, and `_.git` is `__.git`. */
function quotePath(path: string): string {
  const allowed = path.replace(/(?<=\/)(_*\.git)(?=\/|$)/gi, "_$1");
  return `"${allowed.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}
