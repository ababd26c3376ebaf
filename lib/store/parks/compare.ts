/** Whether a worktree that was kept or restored still holds nothing that its park lacks. */

import { relative, sep } from "node:path";
import type { Checkout } from "../../git/checkout.ts";
import type { Places } from "../../base/places.ts";
import { folderOf, type Park } from "./park.ts";
import { readDestination, readParkContents } from "./records.ts";
import { takeInventory } from "./inventory.ts";
import { type FileEntry, isBlob, type Manifest, parentPath } from "../files/manifest.ts";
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

  const restored = readDestination(places, park.id, "restored");
  const written = restored?.root === now.root ? restored.written : undefined;
  const holdsSame = (
    folder: string,
    found: Manifest,
    saved: Manifest,
    passOver?: RegExp,
  ): boolean => {
    // A plain `git status` rewrites an index, and restoring elsewhere rewrites a `.git` file.
    const indexFiles = new Set(
      now.checkouts.map(({ checkout }) =>
        relative(folder, `${checkout.gitDir}/index`).replaceAll(sep, "/")
      ),
    );
    // Build output never blocks, so a build since the park was made does not either.
    const counted = ({ entries }: Manifest): FileEntry[] =>
      entries.filter(({ kind, path, built }) =>
        kind !== "folder" && !built && !/(^|\/)\.git$/.test(path) && !passOver?.test(path) &&
        !indexFiles.has(path)
      );
    const isUntouched = untouchedSince(folder === now.root ? written : undefined, found);
    return areSame(folder, counted(found), counted(saved), isUntouched);
  };
  const same = now.worktrees.length === park.worktrees.length &&
    now.worktrees.every(({ checkout, head, gitFolder }, index) => {
      const saved = contents.worktrees[index]?.gitFolder;
      return saved && head === park.worktrees[index]?.head &&
        holdsSame(checkout.gitDir, gitFolder, saved, BOOKKEEPING);
    }) && holdsSame(now.root, now.files, folderOf(contents));
  if (same) await verifyPark(places, park, contents);
  return same;
}

/** Tells whether nothing has touched a file, or moved a folder above it, since a restore checked it. */
function untouchedSince(
  written: readonly [from: number, until: number] | undefined,
  { entries }: Manifest,
): (entry: FileEntry) => boolean {
  if (!written) return () => false;
  const folders = new Set([""]);
  const isUntouched = ({ path, ctime = Infinity }: FileEntry): boolean =>
    ctime >= written[0] && ctime < written[1] && folders.has(parentPath(path));
  for (const entry of entries) {
    if (entry.kind === "folder" && isUntouched(entry)) folders.add(entry.path);
  }
  return isUntouched;
}

function areSame(
  folder: string,
  found: readonly FileEntry[],
  saved: readonly FileEntry[],
  isUntouched: (entry: FileEntry) => boolean,
): boolean {
  const hasSameOutline = (now: FileEntry, before: FileEntry | undefined): boolean =>
    now.path === before?.path && now.kind === before.kind && now.size === before.size &&
    (now.target ?? now.mode) === (before.target ?? before.mode);
  const hasSameBytes = (now: FileEntry, before: FileEntry | undefined): boolean =>
    now.kind !== "file" || (now.mtime === before?.mtime && isUntouched(now)) ||
    isBlob(folder, now, before?.blob);
  return found.length === saved.length &&
    found.every((now, index) => hasSameOutline(now, saved[index])) &&
    found.every((now, index) => hasSameBytes(now, saved[index]));
}
