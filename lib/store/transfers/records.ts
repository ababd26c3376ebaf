/**
 * The checkouts that were sent or received. Each has a folder `<store>/transfers/<work id>/`, under
 * the same id on every machine. Only `transfer.json` in it matters: the rest makes a send smaller.
 */

import { DAY } from "../../base/clock.ts";
import { join } from "../../base/files/quick_path.ts";
import { listNames, modifiedAt } from "../../base/files/read.ts";
import { removeTree, withLock } from "../../base/files/write.ts";
import type { Places } from "../../base/places.ts";
import { probeSync } from "../../base/probe.ts";
import { defineRecord } from "../../base/records/versioned.ts";

/** One send or receive. */
export interface SyncPoint {
  parcelId: string;
  /** The digest of the commit and files that travelled. */
  carried: string;
  /** The digest of the checkout here at that time, less `withheld`. */
  local: string;
  /** Files here that the other side has not seen, and so must never replace. */
  withheld: string[];
}

/** `transfer.json`. */
export interface TransferRecord {
  root: string;
  /** Known once the checkout exists. They tell it after a move, and from another at its path. */
  gitDir?: string;
  gitDirStamp?: string;
  sessionIds: string[];
  /** The latest last. */
  points: SyncPoint[];
  /** Every parcel that the checkout goes on from, also by way of other machines. */
  follows: string[];
  /** Paths that only some of the machines have. That a parcel lacks one is no deletion. */
  leftOut: string[];
  /** Set if the branch had to get another name here. */
  branch?: { here: string; there: string };
  /** Set until it is received again. */
  sentTo?: string;
  /** Set while a receive writes: the commits and contents that the checkout may have meanwhile. */
  pending?: { heads: string[]; blobs: string[] };
}

export interface Transfer extends TransferRecord {
  workId: string;
}

const TRANSFER = defineRecord<TransferRecord>({
  version: 1,
  parse: (fields) => ({ ...emptyRecord(""), ...fields }),
});

const RECORD_FILE = "transfer.json";

export function emptyRecord(root: string): TransferRecord {
  return { root, sessionIds: [], points: [], follows: [], leftOut: [] };
}

export function transferFolder({ store }: Places, workId: string): string {
  return join(store, "transfers", workId);
}

/** The folder for all that can go without loss: the parcels, and what is known of the files. */
export function cacheFolder(places: Places, workId: string): string {
  return join(transferFolder(places, workId), "cache");
}

/** The parcels' repository, as a `Copy` names it. What arrives never mixes with the snapshots. */
export function parcelRepository(workId: string): string {
  return join("..", "transfers", workId, "cache", "parcels.git");
}

export function readTransfer(places: Places, workId: string): Transfer | undefined {
  const record = TRANSFER.read(join(transferFolder(places, workId), RECORD_FILE));
  return record && { ...record, workId };
}

export function writeTransfer(places: Places, { workId, ...record }: Transfer): void {
  TRANSFER.write(join(transferFolder(places, workId), RECORD_FILE), record);
}

/** The latest used first. One that cannot be read is left out, which can only cause a refusal. */
export function listTransfers(places: Places): Transfer[] {
  const usedAt = ({ workId }: Transfer): number => modifiedAt(transferFolder(places, workId)) ?? 0;
  return listNames(transferFolder(places, "")).flatMap((workId) => {
    const read = probeSync(() => readTransfer(places, workId));
    return read.ok && read.value || [];
  }).sort((a, b) => usedAt(b) - usedAt(a));
}

/** Runs `work` while no other process sends or receives that checkout. */
export function withTransferLock<T>(
  places: Places,
  workId: string,
  work: () => T | Promise<T>,
): Promise<T> {
  return withLock(join(transferFolder(places, workId), "lock"), work);
}

/** Deletes the parcels that have not been used for some days, or all. The next send is then whole. */
export async function dropParcels(places: Places, now: number, days = -Infinity): Promise<void> {
  for (const workId of listNames(transferFolder(places, ""))) {
    if (now - (modifiedAt(transferFolder(places, workId)) ?? now) < days * DAY) continue;
    await withTransferLock(places, workId, () => removeTree(cacheFolder(places, workId)));
  }
}
