/** Taking blobs out of the packs of history that the store keeps. Their commits and trees stay. */

import { join } from "../../base/files/quick_path.ts";
import type { Places } from "../../base/places.ts";
import { inputLines, outputLines } from "../../git/read.ts";
import { formatOf } from "../files/checksum.ts";
import { damagedCopy, entryOfPack, type HistoryPack } from "./contents.ts";
import { reserveSpool } from "./history.ts";
import { extractFiles, inStore } from "./read.ts";
import { type Copy, createRepository, packFolder, repositoryPath, storeGit } from "./repository.ts";
import type { BlobWriter } from "./write.ts";

/** Remembers what it has found, since many snapshots share each pack. */
export class PackFilter {
  readonly #places: Places;
  readonly #blobs: ReadonlySet<string>;
  readonly #holds = new Map<string, boolean>();

  constructor(places: Places, blobs: ReadonlySet<string>) {
    this.#places = places;
    this.#blobs = blobs;
  }

  /** Whether one of the store's repositories has any of the blobs as an object of its own. */
  async isInRepository(repository: string): Promise<boolean> {
    const { stdout } = await storeGit(repositoryPath(this.#places, repository), "cat-file", {
      flags: ["--batch-check=%(objecttype)"],
      input: inputLines([...this.#blobs]),
    });
    return outputLines(stdout).includes("blob");
  }

  async isInAny(copy: Copy, packs: readonly HistoryPack[]): Promise<boolean> {
    for (const pack of this.#blobs.size > 0 ? packs : []) {
      if (!this.#holds.has(pack.blob)) {
        const holds = await this.#withObjects(
          copy,
          pack,
          (ids) => ids.some((id) => this.#blobs.has(id)),
        );
        this.#holds.set(pack.blob, holds);
      }
      if (this.#holds.get(pack.blob)) return true;
    }
    return false;
  }

  /** The packs, with a new one in place of each that has any of the blobs. */
  async apply(
    copy: Copy,
    packs: readonly HistoryPack[],
    writer: BlobWriter,
  ): Promise<HistoryPack[]> {
    const filtered: HistoryPack[] = [];
    for (const pack of packs) {
      const added = await this.isInAny(copy, [pack]) &&
        await this.#withObjects(copy, pack, async (ids, folder) => {
          const { stdout } = await storeGit(folder, "pack-objects", {
            flags: ["--quiet"],
            names: [join(folder, "filtered")],
            input: inputLines(ids.filter((id) => !this.#blobs.has(id))),
          });
          using file = Deno.openSync(join(folder, `filtered-${stdout.trim()}.pack`));
          return await writer.addFile(file);
        });
      // With no tips, no later snapshot takes it to hold its commits whole.
      filtered.push(added ? { ...pack, ...added, tips: [], isFiltered: true } : pack);
    }
    return filtered;
  }

  /** Opens a pack in a repository of its own, which goes again afterwards. */
  async #withObjects<T>(
    copy: Copy,
    pack: HistoryPack,
    use: (ids: string[], folder: string) => T | Promise<T>,
  ): Promise<T> {
    using spool = reserveSpool(this.#places);
    await createRepository(spool.path, formatOf(pack.blob));
    const file = join(packFolder(spool.path), "pack-history.pack");
    const failures = await extractFiles(
      inStore(this.#places, copy),
      [entryOfPack(pack)],
      () => file,
    );
    if (failures.size > 0) throw damagedCopy("some commits");
    await storeGit(spool.path, "index-pack", { names: [file] });
    const flags = ["--batch-all-objects", "--batch-check=%(objectname)"];
    return await use(
      outputLines((await storeGit(spool.path, "cat-file", { flags })).stdout),
      spool.path,
    );
  }
}
