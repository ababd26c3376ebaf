/** Snapshots as `steward snapshot` shows them. Read-only. */

import type { Settings } from "../../base/settings.ts";
import { listSeries, seriesAt } from "../../store/checkouts/series.ts";
import { repositoryPath } from "../../store/objects/repository.ts";
import {
  readOpenLoss,
  type Skipped,
  type Snapshot,
  type SnapshotReason,
} from "../../store/snapshots/records.ts";
import { type KeptBecause, listRetention } from "../../store/upkeep/retention.ts";
import type { Places } from "../../base/places.ts";
import { probe } from "../../base/probe.ts";
import { listSome, plural } from "../../base/text/format.ts";
import { findUnrecordedLoss } from "../../store/losses/unrecorded.ts";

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
  keptBecause: KeptBecause;
  /** Null if it stays for as long as that reason holds. */
  keptUntil: string | null;
  /** Where plain git can read it. Null for one of an earlier release, until it has been migrated. */
  repository: string | null;
  commit: string | null;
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
  { now, settings, warn }: { now: number; settings: Settings; warn: (message: string) => void },
): Promise<ListedSnapshot[]> {
  const onDamaged = (path: string): void => warn(`Cannot read "${path}": it is damaged`);
  const series = roots ? roots.flatMap((root) => seriesAt(places, root)) : listSeries(places);
  const kept = series.flatMap((one) => listRetention(one, settings, onDamaged)).sort(([a], [b]) =>
    b.takenAt - a.takenAt
  );
  const latest = new Map(kept.toReversed().map(([one]) => [one.checkout.root, one]));
  return await Promise.all(kept.map(async ([snapshot, { because, until }]) => {
    const found = await probe(async () =>
      readOpenLoss(snapshot) ?? (latest.get(snapshot.checkout.root) === snapshot &&
        await findUnrecordedLoss(places, snapshot, now))
    );
    if (!found.ok) warn(found.reason);
    const loss = found.ok && found.value || undefined;
    const lostWork = loss?.summary ?? (listSome(loss?.files ?? [], 3) ||
      (loss?.tips.length ? plural(loss.tips.length, "commit") : null));
    const { copy } = snapshot;
    return {
      ...toRow(snapshot),
      lost: lostWork !== null,
      lostWork,
      keptBecause: because,
      keptUntil: until === undefined ? null : new Date(until).toISOString(),
      repository: copy ? repositoryPath(places, copy.repository) : null,
      commit: copy?.commit ?? null,
    };
  }));
}
