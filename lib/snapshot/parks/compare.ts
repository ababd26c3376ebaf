/** Whether a worktree that was kept or restored still holds nothing that its park lacks. */

import { join, posix } from "node:path";
import type { Checkout } from "../../git/checkout.ts";
import type { Places } from "../../system/places.ts";
import { type Park, readParkContents } from "./store.ts";
import { takeInventory } from "../inventory.ts";
import { type FileEntry, hashFile, type Manifest } from "../manifest.ts";
import { verifyPark } from "./verify.ts";

/** Files of a git folder that hold no work, or whose meaning is compared in another way. */
const BOOKKEEPING = /^(gitdir|HEAD|ORIG_HEAD|FETCH_HEAD|COMMIT_EDITMSG|locked|logs\/HEAD)$/;

/** Compares by content. Throws if the worktree cannot be read or the park is damaged. */
export async function holdsEverything(
  places: Places,
  park: Park,
  checkout: Checkout,
): Promise<boolean> {
  const [now, contents] = await Promise.all([
    takeInventory(places, checkout),
    readParkContents(places, park),
  ]);
  const indexes = now.checkouts.map(({ path, indexDigest }) => [path, indexDigest]);
  if (JSON.stringify(indexes) !== JSON.stringify(contents.indexes)) return false;

  // A plain `git status` rewrites an index, and restoring elsewhere rewrites a `.git` file.
  const indexFiles = new Set(now.checkouts.map(({ checkout }) => join(checkout.gitDir, "index")));
  const holdsSame = (
    folder: string,
    found: Manifest,
    saved: Manifest,
    passOver?: RegExp,
  ): boolean => {
    const counted = ({ entries }: Manifest): FileEntry[] =>
      entries.filter(({ kind, path }) =>
        kind !== "folder" && posix.basename(path) !== ".git" && !passOver?.test(path) &&
        !indexFiles.has(join(folder, path))
      );
    return areSame(folder, counted(found), counted(saved));
  };
  const same = now.worktrees.length === park.worktrees.length &&
    now.worktrees.every(({ checkout, head, gitFolder }, index) => {
      const saved = contents.worktrees[index]?.gitFolder;
      return saved && head === park.worktrees[index]?.head &&
        holdsSame(checkout.gitDir, gitFolder, saved, BOOKKEEPING);
    }) && holdsSame(now.root, now.files, contents.files);
  if (same) await verifyPark(places, park, contents);
  return same;
}

function areSame(
  folder: string,
  found: readonly FileEntry[],
  saved: readonly FileEntry[],
): boolean {
  const outline = (entries: readonly FileEntry[]): string =>
    JSON.stringify(
      entries.map(({ path, kind, mode, size, target }) => [path, kind, target ?? mode, size]),
    );
  return outline(found) === outline(saved) &&
    saved.every(({ kind, path, sha256 }) =>
      kind !== "file" || hashFile(join(folder, path)).sha256 === sha256
    );
}
