/** A series is the snapshots of one checkout, wherever that has moved. Each has a folder of records. */

import { quickHash } from "../../base/files/hash.ts";
import { exists, listFolder } from "../../base/files/read.ts";
import { pathKey } from "../../base/files/paths.ts";
import { basename, join } from "../../base/files/quick_path.ts";
import { withLock } from "../../base/files/write.ts";
import type { Places } from "../../base/places.ts";
import { defineRecord } from "../../base/records/versioned.ts";
import type { Checkout } from "../../git/checkout.ts";
import type { GitConfig } from "../../git/config.ts";
import { listOldSeries, oldSeriesFolder, readOldCheckout } from "../legacy/series.ts";
import { identifyProject, isOtherProject, type Project } from "./project.ts";
import { findWhereabouts, sight, type Sighting, stampOf, type Whereabouts } from "./whereabouts.ts";

/** `checkout.json`. */
export interface CheckoutRecord extends Sighting {
  project: Project;
  /** The paths that it had before it was renamed or moved. Its sessions still name them. */
  formerRoots: string[];
  /** Set once another project has taken its path. */
  isReplaced?: boolean;
}

/** One checkout's snapshots. */
export interface Series extends Whereabouts {
  folder: string;
  /** Absent for one that an earlier release wrote, until it has been migrated. */
  record?: CheckoutRecord;
}

/** A series that takes new snapshots. */
export type OpenSeries = Series & { record: CheckoutRecord };

const CHECKOUT = defineRecord<CheckoutRecord>({
  version: 1,
  parse: (fields) => fields as unknown as CheckoutRecord,
  disposable: true,
});

const recordPath = (folder: string): string => join(folder, "checkout.json");

export function checkoutsFolder({ store }: Places): string {
  return join(store, "checkouts");
}

/** The name that a series gets from the path at which it begins. */
function seriesName(root: string): string {
  const key = pathKey(root);
  return `${basename(key).replace(/[^\w-]+/g, "").slice(0, 40)}-${quickHash(key)}`;
}

export function listSeriesFolders(places: Places): string[] {
  const parent = checkoutsFolder(places);
  return listFolder(parent).filter(({ isDirectory }) => isDirectory).map(({ name }) =>
    join(parent, name)
  );
}

/** Reads the series in a folder, of this release or of an earlier one. */
export function readSeries(places: Places, folder: string): Series | undefined {
  const record = CHECKOUT.read(recordPath(folder));
  // Each snapshot names its checkout too, so a damaged record loses no snapshot.
  const checkout = record?.checkout ?? readOldCheckout(folder);
  if (!checkout) return undefined;
  if (record?.isReplaced) return { folder, record, checkout, presence: "gone" };
  return { folder, record, ...findWhereabouts(record ?? { checkout }, places.home) };
}

export function listSeries(places: Places): Series[] {
  return [...listSeriesFolders(places), ...listOldSeries(places)]
    .flatMap((folder) => readSeries(places, folder) ?? []);
}

/** The series of the checkout that is, or was last, at a path. An earlier release may have one more. */
export function seriesAt(places: Places, root: string): Series[] {
  const name = seriesName(root);
  const usual = readSeries(places, join(checkoutsFolder(places), name));
  const isHere = ({ checkout }: Series): boolean => pathKey(checkout.root) === pathKey(root);
  const isUnchanged = usual?.presence === "present" && isHere(usual) &&
    usual.record?.gitDirStamp === stampOf(usual.checkout.gitDir);
  if (isUnchanged) {
    return [usual, ...[readSeries(places, oldSeriesFolder(places, name)) ?? []].flat()];
  }
  const found = listSeries(places).filter(isHere);
  const own = found.filter(({ record }) => !record?.isReplaced);
  return own.length > 0 ? own : found;
}

/** The paths at which a series' checkout has been, the latest first. */
export function rootsOf({ checkout, record }: Series): string[] {
  return [
    ...new Set([checkout.root, ...record ? [record.checkout.root, ...record.formerRoots] : []]),
  ];
}

/**
 * Finds or begins the series of a checkout, and puts on record where it is now. For a clone that it
 * knows it starts no process, and notes a change of remotes only if it is given `config`.
 */
export async function openSeries(
  places: Places,
  checkout: Checkout,
  config?: GitConfig,
): Promise<OpenSeries> {
  const seen = sight(checkout, places.store);
  const findOwn = (): Series | undefined => {
    const usual = readSeries(places, join(checkoutsFolder(places), seriesName(checkout.root)));
    const isIt = ({ record }: Series): boolean =>
      seen.gitDirStamp !== undefined && record?.gitDirStamp === seen.gitDirStamp;
    if (usual && isIt(usual)) return usual;
    const all = listSeriesFolders(places).flatMap((folder) => readSeries(places, folder) ?? []);
    return all.find(isIt) ??
      all.find((one) =>
        one.presence === "present" && pathKey(one.checkout.root) === pathKey(checkout.root)
      );
  };
  const own = findOwn();
  const isSameClone = own?.record && seen.commonDirStamp === own.record.commonDirStamp;
  const known = isSameClone ? own.record?.project : undefined;
  const project = known && !config
    ? known
    : await identifyProject(checkout.root, { config, known });
  const recordFor = (series: Series | undefined): CheckoutRecord => {
    const formerRoots = series ? rootsOf(series).filter((root) => root !== checkout.root) : [];
    return { ...seen, project, formerRoots };
  };
  const open = (folder: string, record: CheckoutRecord): OpenSeries => (
    { folder, record, checkout, presence: "present" }
  );
  if (own?.record && isSameRecord(own.record, recordFor(own))) return open(own.folder, own.record);

  return await withLock(join(checkoutsFolder(places), "lock"), () => {
    let series = findOwn();
    if (series?.record && !isSameClone && isOtherProject(series.record.project, project)) {
      CHECKOUT.write(recordPath(series.folder), { ...series.record, isReplaced: true });
      series = undefined;
    }
    const [folder, record] = [
      series?.folder ?? unusedFolder(places, checkout.root),
      recordFor(series),
    ];
    CHECKOUT.write(recordPath(folder), record);
    return open(folder, record);
  });
}

/** Finds or begins the series of a checkout that has gone, for snapshots from an earlier release. */
export function openGoneSeries(
  places: Places,
  checkout: Checkout,
  project: Project,
): Promise<OpenSeries> {
  return withLock(join(checkoutsFolder(places), "lock"), () => {
    const own = seriesAt(places, checkout.root).find(({ record }) => record);
    if (own?.record) return { ...own, record: own.record };
    const folder = unusedFolder(places, checkout.root);
    const record = {
      checkout,
      project,
      commonDirStamp: stampOf(checkout.commonDir),
      formerRoots: [],
    };
    CHECKOUT.write(recordPath(folder), record);
    return { folder, record, checkout, presence: "gone" };
  });
}

function isSameRecord(stored: CheckoutRecord, now: CheckoutRecord): boolean {
  return JSON.stringify({ ...stored, version: undefined }) === JSON.stringify(now);
}

function unusedFolder(places: Places, root: string): string {
  const first = join(checkoutsFolder(places), seriesName(root));
  let folder = first;
  for (let count = 2; exists(recordPath(folder)); count++) folder = `${first}-${count}`;
  return folder;
}

/** Runs `work` when no other process is adding to a series, deleting from it or recovering from it. */
export function withSeriesLock<T>(
  { folder }: Pick<Series, "folder">,
  work: () => T | Promise<T>,
): Promise<T> {
  return withLock(join(folder, "lock"), work);
}
