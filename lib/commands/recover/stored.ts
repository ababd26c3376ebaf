/** Seeing to it that a snapshot is in the store before anything is written from it. */

import type { Places } from "../../base/places.ts";
import { migrateSeries } from "../../store/legacy/migrate.ts";
import { damagedCopy } from "../../store/objects/contents.ts";
import type { Copy } from "../../store/objects/repository.ts";
import { findSnapshot, type Snapshot } from "../../store/snapshots/records.ts";

export type StoredSnapshot = Snapshot & { copy: Copy };

/** Reads the snapshot again, after migrating it if an earlier release took it. Its `checkout` stays. */
export async function requireStored(
  places: Places,
  { id, copy, series, checkout }: Snapshot,
): Promise<StoredSnapshot> {
  if (!copy) await migrateSeries(places, series.folder);
  const found = findSnapshot(places, id);
  if (!found?.copy) throw damagedCopy(`the snapshot ${id}`);
  return { ...found, copy: found.copy, checkout };
}
