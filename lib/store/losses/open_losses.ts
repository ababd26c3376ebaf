/** The losses that somebody was to be told of, and that have not been undone. */

import { listNames } from "../../base/files/read.ts";
import type { Places } from "../../base/places.ts";
import { probeSync } from "../../base/probe.ts";
import { join } from "../../base/files/quick_path.ts";
import type { ContentStore } from "../content/store.ts";
import { readContents, type SnapshotContents } from "../snapshots/contents.ts";
import {
  listSeriesFolders,
  LOSS,
  type LossRecord,
  markLoss,
  seriesFolder,
  SNAPSHOT,
  type Snapshot,
} from "../snapshots/records.ts";

/** A loss, with the snapshot that has what was lost. */
export interface FoundLoss {
  snapshot: Snapshot;
  loss: LossRecord;
}

/** Those in the folder of one checkout's records. */
export function readNotableLosses(folder: string): FoundLoss[] {
  const names = new Set(listNames(folder));
  return [...names].flatMap((name) => {
    const stem = /^(.*)\.loss$/.exec(name)?.[1];
    if (!stem || names.has(`${stem}.recovered`)) return [];
    const loss = LOSS.read(join(folder, name));
    const snapshot = loss?.summary && SNAPSHOT.read(join(folder, `${stem}.json`));
    return snapshot ? [{ snapshot, loss }] : [];
  });
}

/** A record that cannot be read must not stop a snapshot. `steward status` reports it. */
function readableLosses(folder: string): FoundLoss[] {
  const read = probeSync(() => readNotableLosses(folder));
  return read.ok ? read.value : [];
}

/** The tips whose loss any checkout has noticed since a time. */
export function listLostTips(places: Places, since: number): Set<string> {
  const losses = listSeriesFolders(places).flatMap(readableLosses).map(({ loss }) => loss);
  return new Set(losses.filter(({ noticedAt }) => noticedAt >= since).flatMap(({ tips }) => tips));
}

/** Marks the losses of which a new snapshot has everything again, as after `reset ORIG_HEAD`. */
export function closeUndoneLosses(
  places: Places,
  { checkout }: Snapshot,
  now: SnapshotContents,
  store: ContentStore,
): void {
  const paths = new Set(now.files.map(({ path }) => path));
  const commits = new Set([...now.commits, ...now.refs].map(({ id }) => id));
  const versionsIn = ({ files }: SnapshotContents, wanted: ReadonlySet<string>): Set<string> =>
    new Set(
      files.filter(({ path }) => wanted.has(path))
        .map(({ path, sha256, target }) => `${path}\0${sha256 ?? target}`),
    );
  for (const { snapshot, loss } of readableLosses(seriesFolder(places, checkout.root))) {
    const lost = new Set(loss.files);
    if (!lost.isSubsetOf(paths) || !loss.tips.every((id) => commits.has(id))) continue;
    const before = probeSync(() => readContents(store, snapshot));
    if (before.ok && versionsIn(before.value, lost).isSubsetOf(versionsIn(now, lost))) {
      markLoss(places, snapshot, "recovered");
    }
  }
}
