/** Finding the snapshots and parks that earlier releases kept in `<config>/steward/`. */

import { listFolder, listNames, modifiedAt, readText } from "../../base/files/read.ts";
import { join } from "../../base/files/quick_path.ts";
import { parseObject } from "../../base/json.ts";
import type { Places } from "../../base/places.ts";
import type { Checkout } from "../../git/checkout.ts";

export function oldSnapshotsPath({ steward }: Places, ...names: string[]): string {
  return join(steward, "snapshots", ...names);
}

export function oldSeriesFolder(places: Places, name: string): string {
  return oldSnapshotsPath(places, "checkouts", name);
}

/** Their records have the names and marks that they have today. */
export function listOldSeries(places: Places): string[] {
  return listFolder(oldSeriesFolder(places, "")).filter(({ isDirectory }) => isDirectory)
    .map(({ name }) => oldSeriesFolder(places, name));
}

/** A series had no record of its own, but each of its snapshots names the checkout. */
export function readOldCheckout(folder: string): Checkout | undefined {
  for (const name of listNames(folder).filter((name) => /^\d+-\w+\.json$/.test(name)).reverse()) {
    const checkout = parseObject(readText(join(folder, name)) ?? "")?.checkout;
    if (checkout) return checkout as Checkout;
  }
  return undefined;
}

export function oldParksFolder({ steward }: Places): string {
  return join(steward, "parks");
}

export function listOldParkIds(places: Places): string[] {
  return listFolder(oldParksFolder(places)).filter(({ isDirectory, name }) =>
    isDirectory && !name.startsWith(".")
  ).map(({ name }) => name);
}

/** Written once a migration has been tried, so that what cannot be migrated is not tried every time. */
export function migrationStamp({ store }: Places): string {
  return join(store, "migration-tried");
}

export function oldJournalFolder({ steward }: Places, command: "clean" | "archive"): string {
  return join(steward, command === "clean" ? "cleans" : "archive");
}

/** Whether an earlier release has left anything since a time: unless given, the last migration. */
export function hasOldData(
  places: Places,
  { since = modifiedAt(migrationStamp(places)) ?? 0 } = {},
): boolean {
  const parks = listOldParkIds(places).map((id) => join(oldParksFolder(places), id));
  const journals = [oldJournalFolder(places, "clean"), oldJournalFolder(places, "archive")]
    .flatMap((folder) =>
      listNames(folder).filter((name) => /\d/.test(name)).map((name) => join(folder, name))
    );
  const content = oldSnapshotsPath(places, "content");
  const leftOver = listNames(content).some((name) => name !== "lock") ? [content] : [];
  return [...listOldSeries(places), ...parks, ...journals, ...leftOver]
    .some((path) => (modifiedAt(path) ?? 0) > since);
}
