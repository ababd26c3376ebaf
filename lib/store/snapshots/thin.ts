/**
 * Deleting snapshots. Records go first and contents after, while no snapshot is being written, so
 * a kill at any step leaves every remaining snapshot whole.
 */

import { DAY, HOUR } from "../../base/clock.ts";
import { listNames, modifiedAt } from "../../base/files/read.ts";
import { isWithin } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { join } from "../../base/files/quick_path.ts";
import { replaceFile } from "../../base/files/write.ts";
import { type ContentStore, openStore } from "../content/store.ts";
import { pruneStore } from "../content/writer.ts";
import { DamagedContentError, readPart } from "./contents.ts";
import { isGone } from "../losses/gone.ts";
import { MEGABYTE, roomIn } from "./limits.ts";
import type { SnapshotOccasion } from "./occasion.ts";
import {
  LAST_LOOK,
  lastLookPath,
  listSeriesFolders,
  listSnapshots,
  readLoss,
  readSeries,
  removeRecords,
  type Snapshot,
  snapshotsPath,
} from "./records.ts";

type Policy = Pick<SnapshotOccasion, "places" | "settings" | "now">;

/** How hard a snapshot is held on to. Only a `needed` one stays when the store is full. */
type Worth = "expired" | "spare" | "wanted" | "needed";

/** When the store is full, this share of it is freed at once, so that it is not full again soon. */
const SHARE_TO_FREE = 0.1;

/** Thins the snapshots out, unless that was done within the hour. */
export async function thinIfDue(policy: Policy): Promise<void> {
  const stamp = snapshotsPath(policy.places, "thinned");
  if (Math.abs(policy.now - (modifiedAt(stamp) ?? 0)) < HOUR) return;
  replaceFile(stamp, "");
  Deno.utimeSync(stamp, new Date(policy.now), new Date(policy.now));
  await thinSnapshots(policy);
}

/**
 * Keeps every snapshot for an hour, then one an hour for a day, then one a day until it expires.
 * If `roomWanted` more bytes would not fit, it goes on to delete those that cost the most.
 */
export async function thinSnapshots(policy: Policy, roomWanted = 0): Promise<void> {
  const { places, settings } = policy;
  const folder = snapshotsPath(places, "content");
  let kept: [Snapshot, Worth][] = [];
  await deleteSnapshots(places, () => {
    const judged = listSeriesFolders(places).flatMap((series) => judgeSeries(series, policy));
    kept = judged.filter(([, worth]) => worth !== "expired");
    return judged.filter(([, worth]) => worth === "expired").map(([snapshot]) => snapshot);
  });
  for (const series of listSeriesFolders(places)) clearLeftovers(series, policy);
  const costliestFirst = (wanted: Worth): Snapshot[] =>
    kept.filter(([, worth]) => worth === wanted).map(([snapshot]) => snapshot)
      .sort((a, b) => b.addedBytes - a.addedBytes || a.takenAt - b.takenAt);
  const queue = [...costliestFirst("spare"), ...costliestFirst("wanted")];
  const margin = settings.snapshotStoreMegabytes * MEGABYTE * SHARE_TO_FREE;
  // Deleting all that may go is no use to a snapshot that still would not fit.
  const canFree = queue.reduce((sum, { bytes }) => sum + bytes, 0);
  if (roomWanted - roomIn(folder, settings) > canFree) return;
  for (let lack; queue.length > 0 && (lack = roomWanted - roomIn(folder, settings)) > 0;) {
    // What a snapshot added is only a guess at what it frees, since later ones may share it.
    let guess = 0;
    const count = queue.findIndex(({ addedBytes }) => (guess += addedBytes) >= lack + margin) + 1;
    const batch = queue.splice(0, count || Math.ceil(queue.length / 2));
    await deleteSnapshots(places, () => batch);
  }
}

function judgeSeries(folder: string, { places, settings, now }: Policy): [Snapshot, Worth][] {
  const lastLookAt = LAST_LOOK.read(lastLookPath(folder))?.at ?? 0;
  const series = [...readSeries(folder)];
  const isWithinDays = (time: number, days: number): boolean => now - time < days * DAY;
  const periods = new Set<string>();
  const judge = (snapshot: Snapshot, index: number): Worth => {
    const { takenAt } = snapshot;
    const loss = readLoss(places, snapshot);
    // A snapshot stands for its checkout until the next is taken, however long that is.
    const seenAt = series[index - 1]?.takenAt ?? Math.max(takenAt, lastLookAt);
    if (loss && loss.files.length + loss.tips.length > 0) {
      if (!isWithinDays(loss.noticedAt, settings.snapshotLossDays)) return "expired";
      return loss.summary ? "needed" : "wanted";
    }
    // Nothing is yet known of what went with it, so it counts as a loss.
    if (index === 0 && !loss && isGone(snapshot)) {
      return isWithinDays(seenAt, settings.snapshotLossDays) ? "needed" : "expired";
    }
    if (!isWithinDays(seenAt, settings.snapshotDays)) return "expired";
    if (index === 0) return loss ? "spare" : "needed";
    if (loss?.overwritten.length) return "wanted";
    if (now - takenAt < HOUR) return "spare";
    const length = now - takenAt < DAY ? HOUR : DAY;
    const period = `${length} ${Math.floor(takenAt / length)}`;
    if (periods.has(period)) return "expired";
    periods.add(period);
    return "spare";
  };
  return series.map((snapshot, index) => [snapshot, judge(snapshot, index)]);
}

/** Deletes the folder of a checkout that has no snapshot left, and has not been seen for long. */
function clearLeftovers(folder: string, { settings, now }: Policy): void {
  const times = listNames(folder).map((name) => modifiedAt(join(folder, name)) ?? now);
  const isOld = times.length > 0 && times.every((at) => now - at > settings.snapshotLossDays * DAY);
  if (isOld && readSeries(folder).next().done) Deno.removeSync(folder, { recursive: true });
}

/** The snapshots that would go with {@linkcode deleteSnapshots} to forget a file or a folder. */
export function snapshotsHolding(places: Places, path: string): Snapshot[] {
  const store = openStore(snapshotsPath(places, "content"));
  const isThere = (root: string, inner: string): boolean => isWithin(path, join(root, inner));
  return listSnapshots(places).filter(({ checkout: { root }, lists }) => {
    if (isWithin(path, root)) return true;
    return isWithin(root, path) &&
      [...lists.files, ...lists.commits].some((part) =>
        readUnlessDamaged<{ path?: string; changes?: string[][] }>(store, part).some((item) =>
          (item.changes ?? [[item.path]]).some(([inner = ""]) => isThere(root, inner))
        )
      );
  });
}

/** Deletes the snapshots that `choose` gives, and every content that no other has. */
export function deleteSnapshots(places: Places, choose: () => readonly Snapshot[]): Promise<void> {
  const folder = snapshotsPath(places, "content");
  return pruneStore(folder, () => {
    // Oldest first, so that a kill cannot leave an old snapshot as the latest.
    for (const snapshot of choose().toSorted((a, b) => a.takenAt - b.takenAt)) {
      removeRecords(places, snapshot);
    }
    const store = openStore(folder);
    const parts = new Set(
      listSnapshots(places).flatMap(({ lists }) => Object.values(lists).flat()),
    );
    const wanted = new Set(parts);
    for (const part of parts) {
      for (const { sha256 } of readUnlessDamaged<{ sha256?: string }>(store, part)) {
        if (sha256) wanted.add(sha256);
      }
    }
    return wanted;
  });
}

function readUnlessDamaged<T>(store: ContentStore, part: string): T[] {
  try {
    return readPart<T>(store, part, "a snapshot");
  } catch (error) {
    if (error instanceof DamagedContentError) return [];
    throw error;
  }
}
