/** When the store needs tidying. Hooks ask after every snapshot, so this reads only a few names. */

import { HOUR } from "../../base/clock.ts";
import { exists, listNames, modifiedAt, readText } from "../../base/files/read.ts";
import { join } from "../../base/files/quick_path.ts";
import { removeTree, replaceFile } from "../../base/files/write.ts";
import type { Places } from "../../base/places.ts";
import { probeSync } from "../../base/probe.ts";
import { hasOldData } from "../legacy/series.ts";
import {
  garbageMark,
  isMarkedDamaged,
  listRepositories,
  packFolder,
  repositoryPath,
  sizeOf,
} from "../objects/repository.ts";
import { transcriptsFolder } from "../transcripts/records.ts";

/** Each snapshot adds a pack, and git opens them all. */
const MOST_PACKS = 100;

/** Until a repack, each version of a large file is stored whole. */
const MOST_NEW_BYTES = 64_000_000;

const REPACK_INTERVAL = 12 * HOUR;

/** A request that could not be met is not taken up again sooner than this. */
const ROOM_INTERVAL = HOUR / 12;

const tidiedPath = ({ store }: Places): string => join(store, "tidied");
const roomPath = ({ store }: Places): string => join(store, "room-wanted");
const repackedPath = (folder: string): string => join(folder, "repacked");

function stamp(path: string, text: string, now: number): void {
  replaceFile(path, text);
  Deno.utimeSync(path, new Date(now), new Date(now));
}

/** The clock may have been put back. */
function isOlder(path: string, age: number, now: number): boolean {
  return Math.abs(now - (modifiedAt(path) ?? 0)) >= age;
}

export function isUpkeepDue(places: Places, now: number): boolean {
  if (hasOldData(places)) return true;
  const repositories = listRepositories(places).map((name) => repositoryPath(places, name));
  if (repositories.length === 0 && !exists(transcriptsFolder(places))) return false;
  if (!exists(tidiedPath(places))) noteUpkeep(places, now);
  return isOlder(tidiedPath(places), roomWanted(places) > 0 ? ROOM_INTERVAL : HOUR, now) ||
    repositories.some(hasGrown);
}

export function noteUpkeep(places: Places, now: number): void {
  // A full disk must not stop what makes room.
  probeSync(() => stamp(tidiedPath(places), "", now));
}

function countPacks(folder: string): number {
  return listNames(packFolder(folder)).filter((name) => name.endsWith(".pack")).length;
}

function hasGrown(folder: string): boolean {
  const sizeBefore = Number(readText(repackedPath(folder)) ?? 0);
  return !isMarkedDamaged(folder) &&
    (countPacks(folder) > MOST_PACKS || sizeOf(folder) - sizeBefore > MOST_NEW_BYTES);
}

/** Whether a repack could make a repository any smaller. */
export function mayShrink(folder: string): boolean {
  return countPacks(folder) > 1 || exists(garbageMark(folder));
}

export function isRepackDue(folder: string, now: number): boolean {
  return hasGrown(folder) ||
    (mayShrink(folder) && isOlder(repackedPath(folder), REPACK_INTERVAL, now));
}

export function noteRepack(folder: string, now: number): void {
  probeSync(() => stamp(repackedPath(folder), `${sizeOf(folder)}`, now));
}

/** Leaves word that a snapshot left this many bytes out. The first word brings upkeep on at once. */
export function askForRoom(places: Places, bytes: number): void {
  probeSync(() => {
    if (!exists(roomPath(places))) stamp(tidiedPath(places), "", 0);
    replaceFile(roomPath(places), `${bytes}`);
  });
}

export function roomWanted(places: Places): number {
  return Number(readText(roomPath(places)) ?? 0);
}

export function noteRoomMade(places: Places): void {
  removeTree(roomPath(places));
}
