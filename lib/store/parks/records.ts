/** The parks' records, in `<store>/parks/`. A park is a copy that is kept until it is dropped. */

import { join } from "node:path";
import { StewardError } from "../../base/errors.ts";
import { exists, listFolder } from "../../base/files/read.ts";
import {
  makePrivateFolder,
  removeTree,
  replaceFile,
  syncFolder,
  withLock,
} from "../../base/files/write.ts";
import type { Places } from "../../base/places.ts";
import { probeSync } from "../../base/probe.ts";
import { listOldParkIds, oldParksFolder } from "../legacy/series.ts";
import { readOldPark, readOldParkContents } from "../legacy/parks.ts";
import { readContentsOf } from "../objects/contents.ts";
import { listBackupsHere, readBackup } from "./backup_file.ts";
import {
  DESTINATION,
  PARK,
  type Park,
  type ParkContents,
  type RestoreDestination,
} from "./park.ts";

/**
 * How far a park has come. It is the name of an empty file, because renaming works on a full disk.
 *
 * - `partial`: being saved or being dropped. Nothing depends on the copy.
 * - `moving`: verified, and the worktree is being moved aside. Nothing has been deleted.
 * - `deleting`: the worktree is aside, was found unchanged, and is being deleted.
 * - `saved`: finished.
 */
export type ParkState = typeof STATES[number];

const STATES = ["partial", "moving", "deleting", "saved"] as const;

function parksFolder(places: Places): string {
  return join(places.store, "parks");
}

/** The path of a park's folder in the store, or of something in it. */
export function parkPath(places: Places, id: string, ...names: string[]): string {
  return join(parksFolder(places), id, ...names);
}

/** The ref that names a park's commit in the store. */
export function parkRef(id: string): string {
  return `refs/parks/${id}`;
}

/** Its folder in the store or, until it has been migrated, where an earlier release put it. */
export function folderOfPark(places: Places, id: string): string {
  const old = join(oldParksFolder(places), id);
  return !exists(parkPath(places, id)) && exists(old) ? old : parkPath(places, id);
}

/** The id of every park, finished or not. Those that only this repository's git folder has count too. */
export function listIds(places: Places): string[] {
  const stored = listFolder(parksFolder(places)).filter(({ isDirectory, name }) =>
    isDirectory && !name.startsWith(".")
  )
    .map(({ name }) => name);
  return [...new Set([...stored, ...listOldParkIds(places), ...listBackupsHere().keys()])].sort();
}

export function readState(places: Places, id: string): ParkState | undefined {
  const folder = folderOfPark(places, id);
  if (!exists(folder)) return listBackupsHere().has(id) ? "saved" : undefined;
  return STATES.find((state) => exists(join(folder, `state.${state}`)));
}

/** Records a park's state, so that not even a power cut takes it back. */
export function setState(places: Places, id: string, state: ParkState): void {
  const marker = (name: ParkState): string => parkPath(places, id, `state.${name}`);
  const before = STATES.map(marker).find(exists);
  if (before) Deno.renameSync(before, marker(state));
  else {
    makePrivateFolder(parkPath(places, id));
    Deno.writeFileSync(marker(state), new Uint8Array(), { createNew: true, mode: 0o600 });
  }
  syncFolder(parkPath(places, id));
}

/** A park's record, or undefined if it was never written. */
export function readPark(places: Places, id: string): Park | undefined {
  const folder = folderOfPark(places, id);
  const backup = exists(folder) ? undefined : listBackupsHere().get(id);
  const park = backup
    ? readBackup(backup)
    : folder === parkPath(places, id)
    ? PARK.read(join(folder, "park.json"))
    : readOldPark(folder);
  if (!park || park.id === id) return park;
  throw new StewardError(`Cannot read the park ${id}: its folder was renamed from ${park.id}`);
}

export function writePark(places: Places, park: Park): void {
  PARK.write(parkPath(places, park.id, "park.json"), park);
  syncFolder(parksFolder(places));
}

/** Puts a park that comes from elsewhere into the store in one step. `fill` may add files to it. */
export function publishPark(
  places: Places,
  park: Park,
  state: ParkState,
  fill?: (folder: string) => void,
): void {
  const staging = parkPath(places, ".arriving");
  removeTree(staging);
  PARK.write(join(staging, "park.json"), park);
  replaceFile(join(staging, `state.${state}`), "");
  fill?.(staging);
  Deno.renameSync(staging, parkPath(places, park.id));
  syncFolder(parksFolder(places));
}

/** Every park whose record can be read, newest first. */
export function listParks(places: Places): Park[] {
  return listIds(places).flatMap((id) => {
    const park = probeSync(() => readPark(places, id));
    return park.ok && park.value || [];
  }).sort((a, b) => b.createdAt - a.createdAt);
}

/** Where a park is being restored, or where it last was. */
export function readDestination(
  places: Places,
  id: string,
  which: "restoring" | "restored",
): RestoreDestination | undefined {
  return DESTINATION.read(join(folderOfPark(places, id), `${which}.json`));
}

export async function readParkContents(places: Places, park: Park): Promise<ParkContents> {
  if (park.copy) return await readContentsOf(places, park.copy, `the park ${park.id}`);
  if (park.backup) throw new StewardError(`only "${park.backup}" has them`);
  return readOldParkContents(folderOfPark(places, park.id));
}

/**
 * Runs `work` while no other run changes any park. So a park that is found unfinished under this
 * lock was left by a run that died.
 */
export function withParksLock<T>(places: Places, work: () => Promise<T>): Promise<T> {
  return withLock(join(parksFolder(places), "lock"), work);
}
