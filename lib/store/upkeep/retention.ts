/** How long each snapshot is kept. It goes by rule, and never by a guess at what was lost. Read-only. */

import { DAY } from "../../base/clock.ts";
import type { Settings } from "../../base/settings.ts";
import type { Series } from "../checkouts/series.ts";
import { isHeldReason } from "../snapshots/occasion.ts";
import {
  hasMark,
  readLastScan,
  readLoss,
  readOpenLoss,
  readSnapshots,
  type Snapshot,
} from "../snapshots/records.ts";

/**
 * - `lost`: it has work whose loss was told, and that is neither back nor dismissed.
 * - `latest`: it is the last of a checkout, and may be all that there is of its work.
 * - `prompt`: it stood for its checkout at a prompt, or before a command that was waited for.
 * - `before-loss`: something of it went, though nobody needed to be told.
 * - `recent`: it was taken between tools.
 */
export type KeptBecause = "lost" | "latest" | "prompt" | "before-loss" | "recent";

/** Why a snapshot is kept, and until when. With no time, it stays for as long as that reason holds. */
export interface SnapshotRetention {
  because: KeptBecause;
  until?: number;
}

const RECENT_DAYS = 2;

/** Each snapshot of a series, newest first, with the rule that keeps it the longest. */
export function listRetention(
  series: Series,
  settings: Pick<Settings, "snapshotDays" | "snapshotLossDays">,
  onDamaged?: (path: string) => void,
): [Snapshot, SnapshotRetention][] {
  const snapshots = [...readSnapshots(series, onDamaged)];
  const lastScanAt = readLastScan(series)?.at ?? 0;
  return snapshots.map((snapshot, index) => {
    const loss = readOpenLoss(snapshot);
    if (loss?.summary && !hasMark(snapshot, "dismissed")) return [snapshot, { because: "lost" }];
    // Of a checkout that has gone, nothing is known until its loss is on record.
    if (index === 0 && (series.presence !== "gone" || !readLoss(snapshot))) {
      return [snapshot, { because: "latest" }];
    }
    // A snapshot stands for its checkout until the next is taken, however long that is.
    const seenAt = snapshots[index - 1]?.takenAt ??
      Math.max(snapshot.takenAt, lastScanAt, readLoss(snapshot)?.noticedAt ?? 0);
    const isHeld = index === 0 || isHeldReason(snapshot.reason) || hasMark(snapshot, "held");
    const usual: Required<SnapshotRetention> = isHeld
      ? { because: "prompt", until: seenAt + settings.snapshotDays * DAY }
      : { because: "recent", until: seenAt + Math.min(RECENT_DAYS, settings.snapshotDays) * DAY };
    const { noticedAt, closedAt = 0 } = readLoss(snapshot) ?? {};
    const days = loss ? settings.snapshotLossDays : settings.snapshotDays;
    const until = noticedAt === undefined ? 0 : Math.max(noticedAt, closedAt) + days * DAY;
    return [snapshot, until > usual.until ? { because: "before-loss", until } : usual];
  });
}
