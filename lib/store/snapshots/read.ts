/** Reading a snapshot, from the store or from where an earlier release put it. */

import type { Places } from "../../base/places.ts";
import { readContentsOf } from "../objects/contents.ts";
import { inStore, readBlob } from "../objects/read.ts";
import type { SnapshotContents, SnapshotFile } from "./contents.ts";
import type { Snapshot } from "./records.ts";

export async function readContents(places: Places, snapshot: Snapshot): Promise<SnapshotContents> {
  if (snapshot.copy) {
    return await readContentsOf(places, snapshot.copy, `the snapshot ${snapshot.id}`);
  }
  return (await import("../legacy/snapshots.ts")).readOldContents(places, snapshot);
}

/** The bytes of one of a snapshot's files. */
export async function readSavedFile(
  places: Places,
  { copy }: Snapshot,
  file: SnapshotFile,
): Promise<Uint8Array> {
  if (copy) return await readBlob(inStore(places, copy), file);
  return (await import("../legacy/snapshots.ts")).readOldFile(places, file);
}
