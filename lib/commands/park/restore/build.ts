/** Writing a park's files out again, into folders that are still in transit. */

import { dirname, join } from "node:path";
import { lfsFolder } from "../../../git/lfs.ts";
import { damagedCopy, extract } from "../../../store/capture.ts";
import { checksumOfFile } from "../../../store/files/checksum.ts";
import type { ContentStore } from "../../../store/content/store.ts";
import { type FileEntry, isStored, readEntry } from "../../../store/files/manifest.ts";
import type { Park, ParkContents } from "../../../store/parks/records.ts";
import { readFromGit } from "../../../store/parks/verify.ts";
import { StewardError } from "../../../base/errors.ts";
import { exists } from "../../../base/files/read.ts";
import { makeLinks } from "../links.ts";
import { foldersOf, type Moves, openTransit } from "../transit.ts";
import { relocate } from "./relocate.ts";

/**
 * Builds every folder, the worktree's first, and checks each file against its checksum. Gives the
 * times between which the worktree's files were written.
 */
export async function buildFolders(
  store: ContentStore,
  park: Park,
  contents: ParkContents,
  moves: Moves,
  onFile: () => void,
): Promise<[from: number, until: number]> {
  const changedAt = (): number => readEntry(moves[0].transit, "").ctime ?? 0;
  let from: number | undefined;
  for (const { transit, tree } of moves) {
    openTransit(transit);
    for (const entry of tree.entries) {
      const path = join(transit, entry.path);
      if (entry.kind === "folder") Deno.mkdirSync(path, { mode: 0o700 });
      else if (isStored(entry)) {
        extract(entry, store, path);
        requireIntact(path, entry);
        onFile();
      }
      from ??= changedAt();
    }
  }
  for await (const [entry, bytes] of readFromGit(park, contents)) {
    const path = join(moves[0].transit, entry.path);
    Deno.writeFileSync(path, bytes, { createNew: true, mode: 0o600 });
    requireIntact(path, entry);
    onFile();
  }
  await relocate(moves, foldersOf(park));
  for (const { transit, tree } of moves) {
    // Links come after the files, so that no file can be written through one.
    await makeLinks(transit, tree.entries, (made, { path }) => {
      if (exists(join(transit, path))) throw new StewardError(`two files would be at "${path}"`);
      Deno.renameSync(made, join(transit, path));
    });
    // A folder comes after what is in it, which would change its time or be shut out by its mode.
    for (const { kind, path, mode, mtime } of tree.entries.toReversed()) {
      if (kind === "link") continue;
      Deno.utimeSync(join(transit, path), new Date(mtime), new Date(mtime));
      Deno.chmodSync(join(transit, path), mode);
    }
  }
  return [from ?? 0, changedAt()];
}

/** Gives git-lfs back the content that it has pruned since. `scratch` is on the same disk. */
export function returnLargeFiles(
  store: ContentStore,
  largeFiles: readonly FileEntry[],
  { commonDir, scratch }: { commonDir: string; scratch: string },
): void {
  for (const entry of largeFiles) {
    const path = join(lfsFolder(commonDir), entry.path);
    if (exists(path)) continue;
    const partial = join(scratch, "large-file.partial");
    extract(entry, store, partial);
    requireIntact(partial, entry);
    Deno.chmodSync(partial, entry.mode);
    Deno.mkdirSync(dirname(path), { recursive: true });
    Deno.renameSync(partial, path);
  }
}

function requireIntact(path: string, entry: FileEntry): void {
  if (checksumOfFile(path) !== entry.sha256) throw damagedCopy(entry);
}
