/** Snapshots as `steward snapshot` shows them. Read-only. */

import {
  listSnapshots,
  readOpenLoss,
  type Skipped,
  type Snapshot,
  type SnapshotReason,
} from "../../store/snapshots/records.ts";
import type { Places } from "../../base/places.ts";
import { probe } from "../../base/probe.ts";
import { listSome, plural } from "../../base/text/format.ts";
import { findUnrecordedLoss } from "./choose.ts";

/** One snapshot, as JSON shows it. */
export interface SnapshotRow {
  id: string;
  path: string;
  takenAt: string;
  reason: SnapshotReason;
  branch: string | null;
  head: string | null;
  files: number;
  commits: number;
  bytes: number;
  skipped: Skipped[];
}

/** One row of `snapshot --list`. */
export interface ListedSnapshot extends SnapshotRow {
  /** Whether it has something that was lost just after it, and has not been recovered. */
  lost: boolean;
  /** That, in a few words. */
  lostWork: string | null;
}

export function toRow(snapshot: Snapshot): SnapshotRow {
  const { id, checkout, reason, branch = null, head = null, files, commits, bytes, skipped } =
    snapshot;
  const takenAt = new Date(snapshot.takenAt).toISOString();
  return { id, path: checkout.root, takenAt, reason, branch, head, files, commits, bytes, skipped };
}

/** The snapshots of some checkouts, or of all, newest first. `warn` hears what cannot be read. */
export async function listRows(
  places: Places,
  roots: readonly string[] | undefined,
  { now, warn }: { now: number; warn: (message: string) => void },
): Promise<ListedSnapshot[]> {
  const onDamaged = (path: string): void => warn(`Cannot read "${path}": it is damaged`);
  const snapshots = (roots ?? [undefined]).flatMap((root) => listSnapshots(places, root, onDamaged))
    .sort((a, b) => b.takenAt - a.takenAt);
  const latest = new Map(snapshots.toReversed().map((one) => [one.checkout.root, one]));
  return await Promise.all(snapshots.map(async (snapshot) => {
    const found = await probe(async () =>
      readOpenLoss(places, snapshot) ?? (latest.get(snapshot.checkout.root) === snapshot &&
        await findUnrecordedLoss(places, snapshot, now))
    );
    if (!found.ok) warn(found.reason);
    const loss = found.ok && found.value || undefined;
    const lostWork = loss?.summary ?? (listSome(loss?.files ?? [], 3) ||
      (loss?.tips.length ? plural(loss.tips.length, "commit") : null));
    return { ...toRow(snapshot), lost: lostWork !== null, lostWork };
  }));
}
