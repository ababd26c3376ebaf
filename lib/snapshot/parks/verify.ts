/** Reading a park back, to show that it can give every byte that it promises. Read-only. */

import { createHash } from "node:crypto";
import { readBlobs } from "../../git/objects.ts";
import { readRefs } from "../../git/refs.ts";
import { StewardError } from "../../system/errors.ts";
import { exists } from "../../system/files.ts";
import type { Places } from "../../system/places.ts";
import { allEntries, isStored, type Park, type ParkContents, storedPath } from "./store.ts";
import { type FileEntry, hashFile } from "../manifest.ts";

/** The prefix of every ref of one park. */
export function pinPrefix(id: string): string {
  return `refs/steward/${id}/`;
}

/** Throws, naming the fault, unless every pin is in place and every file reads back the same. */
export async function verifyPark(
  places: Places,
  park: Park,
  contents: ParkContents,
): Promise<void> {
  const stored = new Map(allEntries(contents).filter(isStored).map((one) => [one.sha256, one]));
  for (const entry of stored.values()) {
    const path = storedPath(places, park.id, entry);
    if (!exists(path) || hashFile(path).sha256 !== entry.sha256) throw damaged(entry);
  }
  for (const { primary, pins } of park.worktrees) {
    const refs = await readRefs(primary, [pinPrefix(park.id)]);
    const lost = Object.entries(pins).find(([name, id]) => refs.get(name)?.id !== id);
    if (lost) throw new StewardError(`the ref ${lost[0]} is gone or has moved`);
  }
  for await (const [entry, bytes] of readFromGit(park, contents)) {
    if (createHash("sha256").update(bytes).digest("hex") !== entry.sha256) throw damaged(entry);
  }
}

export function damaged({ path }: FileEntry): StewardError {
  return new StewardError(`the copy of "${path}" is missing or damaged`);
}

/** The bytes of each file that the park leaves to git. */
export async function* readFromGit(
  park: Park,
  { files }: ParkContents,
): AsyncGenerator<[FileEntry, Uint8Array]> {
  for (const [index, { primary }] of park.worktrees.entries()) {
    const wanted = files.entries.flatMap((entry) =>
      entry.blob?.worktree === index ? [{ id: entry.blob.id, size: entry.size, entry }] : []
    );
    for await (const [{ entry }, bytes] of readBlobs(primary, wanted)) yield [entry, bytes];
  }
}
