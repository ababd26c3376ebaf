/**
 * Forgetting a file by its content: every version that was saved at its path goes from every
 * snapshot, park and deleted branch, under whatever name, and all else in them stays.
 */

import { exists } from "../../base/files/read.ts";
import { join } from "../../base/files/quick_path.ts";
import { removeTree } from "../../base/files/write.ts";
import type { Places } from "../../base/places.ts";
import { defineRecord } from "../../base/records/versioned.ts";
import { withSeriesLock } from "../checkouts/series.ts";
import { formatOf } from "../files/checksum.ts";
import { withJournal } from "../journal/journal.ts";
import { DamagedCopyError, type HistoryPack } from "../objects/contents.ts";
import { spoolFolder } from "../objects/history.ts";
import { PackFilter } from "../objects/pack_filter.ts";
import { findDamage } from "../objects/repack.ts";
import { garbageMark, listRepositories, repositoryPath } from "../objects/repository.ts";
import { writeCopy } from "../objects/write.ts";
import { removeBackup, writeBackup } from "../parks/backup.ts";
import type { BranchCopy } from "../parks/branches.ts";
import type { Park } from "../parks/park.ts";
import { parkRef, readParkContents, withParksLock, writePark } from "../parks/records.ts";
import { readContents } from "../snapshots/read.ts";
import { readLastScan, type Snapshot, writeLastScan } from "../snapshots/records.ts";
import { forgetConversations } from "../transcripts/forget.ts";
import { deleteSnapshots, repackRepository, rewriteSnapshot } from "./change.ts";
import { dropParcels } from "../transfers/records.ts";
import {
  describeHolder,
  findConversations,
  type Forgetting,
  type Holder,
  isWhole,
  readHolders,
  selects,
} from "./holdings.ts";

const FORGETTING = defineRecord<Forgetting>({
  version: 1,
  parse: (fields) => ({ paths: [], blobs: [], ...fields }),
});

const pendingPath = ({ store }: Places): string => join(store, "forgetting.json");

/** Puts on record what {@linkcode finishForgetting} is to remove. The caller holds the lock on upkeep. */
export function beginForgetting(places: Places, { paths, blobs }: Forgetting): void {
  const pending = FORGETTING.read(pendingPath(places));
  FORGETTING.write(pendingPath(places), {
    paths: [...pending?.paths ?? [], ...paths],
    blobs: [...pending?.blobs ?? [], ...blobs],
  });
}

/**
 * Afterwards the bytes are in no object or pack, but for those that are damaged. Gives a sentence
 * for each such place. The caller holds the lock on upkeep.
 */
export async function finishForgetting(places: Places, now: number): Promise<string[]> {
  const forgetting = FORGETTING.read(pendingPath(places));
  if (!forgetting) return [];
  // First, while the store still has the bytes by which they are found.
  await forgetConversations(places, await findConversations(places, forgetting));
  const filter = new PackFilter(places, new Set(forgetting.blobs));
  const damaged: string[] = [];
  for await (const holder of readHolders(places, damaged)) {
    await forgetInHolder(places, holder, forgetting, filter).catch((error) => {
      if (!(error instanceof DamagedCopyError)) throw error;
      damaged.push(describeHolder(holder.of));
    });
  }
  removeTree(spoolFolder(places));
  await dropParcels(places, now);
  // Not only those that were changed: a copy that has expired may have left it in any.
  for (const name of listRepositories(places)) {
    const folder = repositoryPath(places, name);
    if (exists(garbageMark(folder)) || await filter.isInRepository(name)) {
      await repackRepository(places, name, now).catch(async (error) => {
        if (!await findDamage(folder)) throw error;
        damaged.push(`the repository "${folder}"`);
      });
    }
  }
  // Trying again mends no damage, and would also take the path out of every later snapshot.
  removeTree(pendingPath(places));
  return damaged.map((place) => `What was forgotten may still be in ${place}, which is damaged.`);
}

async function forgetInHolder(
  places: Places,
  holder: Holder,
  forgetting: Forgetting,
  filter: PackFilter,
): Promise<void> {
  const { of } = holder;
  if ("series" in of) {
    await withSeriesLock(of.series, () => forgetInSnapshot(places, of, holder, forgetting, filter));
  } else if ("deleted" in of) await withJournal(places, () => forgetInBranch(places, of, filter));
  else await withParksLock(places, () => forgetInPark(places, of, holder, forgetting, filter));
}

async function forgetInSnapshot(
  places: Places,
  snapshot: Snapshot,
  holder: Holder,
  forgetting: Forgetting,
  filter: PackFilter,
): Promise<void> {
  const isSelected = await selects(holder, forgetting);
  const scan = readLastScan(snapshot.series);
  const { copy } = snapshot;
  if (isWhole(holder, forgetting.paths)) await deleteSnapshots(places, [snapshot]);
  else if (
    copy &&
    (holder.contents.files.some(isSelected) || await filter.isInAny(copy, holder.contents.packs))
  ) {
    const contents = await readContents(places, snapshot);
    // A rewind must not take these to have been made since.
    const skipped = contents.files.filter(isSelected)
      .map(({ path }) => ({ path, reason: "forgotten on request" }));
    await rewriteSnapshot(places, { ...snapshot, digest: "" }, skipped, async (writer) => ({
      ...contents,
      files: contents.files.filter((file) => !isSelected(file)),
      packs: await filter.apply(copy, contents.packs, writer),
    }));
  } else return;
  // The latest snapshot no longer matches the checkout.
  if (scan?.snapshotId === snapshot.id) {
    writeLastScan(snapshot.series, { ...scan, fingerprint: undefined });
  }
}

async function forgetInPark(
  places: Places,
  { copy, ...park }: Park,
  holder: Holder,
  forgetting: Forgetting,
  filter: PackFilter,
): Promise<void> {
  const isSelected = await selects(holder, forgetting);
  const { files, packs } = holder.contents;
  if (!copy || !(files.some(isSelected) || await filter.isInAny(copy, packs))) return;
  const contents = await readParkContents(places, { ...park, copy });
  // The backup goes first, since nothing would lead to it once the store had forgotten.
  removeBackup(places, park);
  const target = { ...copy, format: formatOf(copy.commit), ref: parkRef(park.id), replaces: true };
  const written = await writeCopy(places, target, async (writer) => {
    const packs: HistoryPack[] = await filter.apply(copy, contents.packs, writer);
    return {
      contents: { ...contents, files: files.filter((file) => !isSelected(file)), packs },
      record: { ...park, packs },
    };
  });
  if (!written) return;
  const rewritten = { ...written.record, copy: written.copy };
  writePark(places, rewritten);
  await writeBackup(places, rewritten);
}

async function forgetInBranch(
  places: Places,
  { deleted, ref, copy, packs }: BranchCopy,
  filter: PackFilter,
): Promise<void> {
  if (!await filter.isInAny(copy, packs)) return;
  const target = { ...copy, format: formatOf(copy.commit), ref, replaces: true };
  await writeCopy(places, target, async (writer) => ({
    contents: { files: [], packs: await filter.apply(copy, packs, writer) },
    record: deleted,
  }));
}
