/** Reading a park back, to show that it can give every byte that it promises. Read-only. */

import type { Places } from "../../base/places.ts";
import type { FileEntry } from "../files/manifest.ts";
import { damagedCopy, listBlobs } from "../objects/contents.ts";
import { inProject, inStore, readBlobs, requireNone } from "../objects/read.ts";
import type { Park, ParkContents } from "./park.ts";

/** Throws, naming the fault, unless every file and every pack of commits reads back the same. */
export async function verifyPark(
  places: Places,
  park: Park,
  contents: ParkContents,
): Promise<void> {
  await verifyStored(places, park, contents);
  for (const [index, { primary }] of park.worktrees.entries()) {
    requireNone(await readBlobs(inProject(primary), leftToProject(contents, index)));
  }
}

/** {@linkcode verifyPark} for only what the store keeps. */
export async function verifyStored(
  places: Places,
  { id, copy }: Park,
  contents: ParkContents,
): Promise<void> {
  if (!copy) throw damagedCopy(`the park ${id}`);
  const stored = new Map(listBlobs(contents).map(([, entry]) => [entry.blob, entry]));
  requireNone(await readBlobs(inStore(places, copy), [...stored.values()]));
}

/** The files that the repository of a park's nth worktree keeps for it. */
function leftToProject({ files }: ParkContents, worktree: number): FileEntry[] {
  return files.filter(({ inWorktree }) => inWorktree === worktree);
}
