/** Writing a park's files out again, into folders that are still in transit. */

import { dirname, join } from "node:path";
import { StewardError } from "../../../base/errors.ts";
import { exists } from "../../../base/files/read.ts";
import { lfsFolder } from "../../../git/lfs.ts";
import { type FileEntry, isStored, readEntry } from "../../../store/files/manifest.ts";
import { DamagedCopyError } from "../../../store/objects/contents.ts";
import { type BlobSource, extractFiles, inProject } from "../../../store/objects/read.ts";
import type { SavedWorktree } from "../../../store/parks/park.ts";
import { makeLinks } from "../links.ts";
import { type Folders, type Moves, openTransit } from "../transit.ts";
import { relocate } from "./relocate.ts";

/** Where a park's bytes are, and where its folders were. */
export interface ParkSources {
  store: BlobSource;
  worktrees: readonly SavedWorktree[];
  origin: Folders;
}

/** What came of building. */
export interface Built {
  /** The times between which the worktree's files were written. */
  written: [from: number, until: number];
  /** The worktree's files that are damaged or gone. The others come back all the same. */
  lost: FileEntry[];
}

/** Builds every folder, the worktree's first, and checks each file against its id. */
export async function buildFolders(
  { store, worktrees, origin }: ParkSources,
  moves: Moves,
  onFile: () => void,
): Promise<Built> {
  const changedAt = (): number => readEntry(moves[0].transit, "").ctime ?? 0;
  const lost = new Set(moves[0].tree.entries.filter(({ kind }) => kind === "obstacle"));
  let from: number | undefined;
  for (const { transit, tree: { entries } } of moves) {
    openTransit(transit);
    for (const { path } of entries.filter(({ kind }) => kind === "folder")) {
      Deno.mkdirSync(join(transit, path), { mode: 0o700 });
      from ??= changedAt();
    }
    const sources = worktrees.map(({ primary }, index) =>
      [inProject(primary), entries.filter(({ inWorktree }) => inWorktree === index)] as const
    );
    for (const [source, files] of [[store, entries.filter(isStored)] as const, ...sources]) {
      for (
        const [entry, error] of await extractFiles(
          source,
          files,
          ({ path }) => join(transit, path),
          onFile,
        )
      ) {
        // A worktree cannot do without its `.git`, or a part of its git folder.
        const isSpare = transit === moves[0].transit && entry.path !== ".git";
        if (!isSpare || !(error instanceof DamagedCopyError)) throw error;
        lost.add(entry);
      }
    }
  }
  await relocate(moves, origin);
  for (const { transit, tree } of moves) {
    // Links come after the files, so that no file can be written through one.
    await makeLinks(transit, tree.entries, (made, { path }) => {
      if (exists(join(transit, path))) throw new StewardError(`two files would be at "${path}"`);
      Deno.renameSync(made, join(transit, path));
    });
    // A folder comes after what is in it, which would change its time or be shut out by its mode.
    for (const entry of tree.entries.toReversed()) {
      const { kind, path, mode, mtime } = entry;
      if (kind === "link" || kind === "obstacle" || lost.has(entry)) continue;
      Deno.utimeSync(join(transit, path), new Date(mtime), new Date(mtime));
      Deno.chmodSync(join(transit, path), mode);
    }
  }
  return { written: [from ?? 0, changedAt()], lost: [...lost] };
}

/** Gives git-lfs back the content that it has pruned since. `scratch` is on the same disk. */
export async function returnLargeFiles(
  store: BlobSource,
  largeFiles: readonly FileEntry[],
  { commonDir, scratch }: { commonDir: string; scratch: string },
): Promise<void> {
  for (const entry of largeFiles) {
    const path = join(lfsFolder(commonDir), entry.path);
    if (exists(path)) continue;
    const partial = join(scratch, "large-file.partial");
    for (const error of (await extractFiles(store, [entry], () => partial)).values()) throw error;
    Deno.chmodSync(partial, entry.mode);
    Deno.mkdirSync(dirname(path), { recursive: true });
    Deno.renameSync(partial, path);
  }
}
