/** Reading a park back, to show that it can give every byte that it promises. Read-only. */

import { readBlobs } from "../../git/objects.ts";
import { readRefs } from "../../git/refs.ts";
import { StewardError } from "../../base/errors.ts";
import type { Places } from "../../base/places.ts";
import { allEntries, type Park, type ParkContents, parkStoreFolder } from "./records.ts";
import { damagedCopy, verify } from "../capture.ts";
import { checksumOf } from "../files/checksum.ts";
import { openStore } from "../content/store.ts";
import type { FileEntry } from "../files/manifest.ts";

/** The prefix of every ref of one park. */
export function pinPrefix(id: string): string {
  return `refs/steward/${id}/`;
}

/** Whether the ref is the one that keeps what a worktree had staged. */
export function isStagedPin(name: string): boolean {
  return /^refs\/steward\/[^/]+\/\d+\/staged$/.test(name);
}

/** Throws, naming the fault, unless every pin is in place and every file reads back the same. */
export async function verifyPark(
  places: Places,
  park: Park,
  contents: ParkContents,
): Promise<void> {
  verify({ entries: allEntries(contents) }, openStore(parkStoreFolder(places, park.id)));
  for (const { primary, pins } of park.worktrees) {
    const refs = await readRefs(primary, [pinPrefix(park.id)]);
    const lost = Object.entries(pins).find(([name, id]) => refs.get(name)?.id !== id);
    if (lost) throw new StewardError(`the ref ${lost[0]} is gone or has moved`);
  }
  for await (const [entry, bytes] of readFromGit(park, contents)) {
    if (checksumOf(bytes) !== entry.sha256) throw damagedCopy(entry);
  }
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
