/** The losses that somebody was to be told of, and that have not been undone. */

import { listNames } from "../../base/files/read.ts";
import type { Places } from "../../base/places.ts";
import { probe, probeSync } from "../../base/probe.ts";
import { listSeries, type Series } from "../checkouts/series.ts";
import type { SnapshotContents } from "../snapshots/contents.ts";
import { readContents } from "../snapshots/read.ts";
import {
  addMark,
  type LossRecord,
  readLoss,
  readSnapshot,
  type Snapshot,
} from "../snapshots/records.ts";
import { readWatchedRefs } from "../snapshots/refs.ts";
import { findHeld, findUnreachable } from "./holders.ts";

/** A loss, with the snapshot that has what was lost. */
export interface FoundLoss {
  snapshot: Snapshot;
  loss: LossRecord;
}

/** Those of one checkout. */
export function readNotableLosses(series: Series): FoundLoss[] {
  const names = new Set(listNames(series.folder));
  return [...names].flatMap((name) => {
    const [, stem, takenAt, id = ""] = /^((\d+)-(\w+))\.loss$/.exec(name) ?? [];
    if (!stem || names.has(`${stem}.recovered`) || names.has(`${stem}.dismissed`)) return [];
    const loss = readLoss({ series, takenAt: Number(takenAt), id });
    const snapshot = loss?.summary && readSnapshot(series, `${stem}.json`);
    return snapshot ? [{ snapshot, loss }] : [];
  });
}

/** A record that cannot be read must not stop a snapshot. `steward status` reports it. */
function readableLosses(series: Series): FoundLoss[] {
  const read = probeSync(() => readNotableLosses(series));
  return read.ok ? read.value : [];
}

/** The tips whose loss any checkout has noticed since a time. */
export function listLostTips(places: Places, since: number): Set<string> {
  const losses = listSeries(places).flatMap(readableLosses).map(({ loss }) => loss);
  return new Set(losses.filter(({ noticedAt }) => noticedAt >= since).flatMap(({ tips }) => tips));
}

/** Marks the losses of which a new snapshot has everything again, as after `reset ORIG_HEAD`. */
export async function closeUndoneLosses(
  places: Places,
  { series }: Snapshot,
  now: SnapshotContents,
): Promise<void> {
  const paths = new Set(now.files.map(({ path }) => path));
  const commits = new Set([...now.commits, ...now.refs].map(({ id }) => id));
  const versionsIn = ({ files }: SnapshotContents, wanted: ReadonlySet<string>): Set<string> =>
    new Set(
      files.filter(({ path }) => wanted.has(path)).map(({ path, blob }) => `${path}\0${blob}`),
    );
  for (const { snapshot, loss } of readableLosses(series)) {
    const lost = new Set(loss.files);
    if (!lost.isSubsetOf(paths) || !loss.tips.every((id) => commits.has(id))) continue;
    const before = await probe(() => readContents(places, snapshot));
    if (before.ok && versionsIn(before.value, lost).isSubsetOf(versionsIn(now, lost))) {
      addMark(snapshot, "recovered");
    }
  }
}

/** Marks the losses from before a time of which git now has every file's very bytes, and every commit. */
export async function closeLossesSavedElsewhere(
  places: Places,
  series: Series,
  before: number,
): Promise<void> {
  const folder = series.checkout.commonDir;
  for (
    const { snapshot, loss } of readableLosses(series).filter(({ loss }) => loss.noticedAt < before)
  ) {
    const isSaved = await probe(async () => {
      const lost = new Set(loss.files);
      const files = (await readContents(places, snapshot)).files.filter(({ path, status }) =>
        lost.has(path) && status !== "litter"
      );
      const git = { folder, refs: (await readWatchedRefs(folder)).local };
      const held = await findHeld(git, [], files.map(({ path, blob }) => [path, blob]));
      return files.every(({ blob }) => held.has(blob)) &&
        (await findUnreachable(git, loss.tips)).size === 0;
    });
    if (isSaved.ok && isSaved.value) addMark(snapshot, "recovered");
  }
}
