/** Reading the parks under `<config>/steward/parks/`. docs/storage.md lists their files. */

import { join } from "node:path";
import { StewardError } from "../../base/errors.ts";
import { exists, listFolder, readBytes, readText } from "../../base/files/read.ts";
import { sha256 } from "../../base/files/hash.ts";
import { parseObject } from "../../base/json.ts";
import type { Places } from "../../base/places.ts";
import { probeSync } from "../../base/probe.ts";
import { parseJsonAs, v } from "../../base/records/schema.ts";
import { refuseNewer } from "../../base/records/versioned.ts";
import type { FileEntry, Manifest } from "../files/manifest.ts";

export const PARK_VERSION = 2;

/** The longest string that V8 can hold, rounded down: about two million files. */
const MAX_CONTENTS_BYTES = 500_000_000;

/** A branch as it was, with its `branch.<name>.*` settings. */
export interface SavedBranch {
  name: string;
  id: string;
  settings: [key: string, value: string][];
}

/** A linked worktree as it was. */
export interface SavedWorktree {
  root: string;
  gitDir: string;
  commonDir: string;
  primary: string;
  /** Absent on an unborn branch. */
  head?: string;
  /** Absent on a detached HEAD. */
  branch?: string;
  branches: SavedBranch[];
  /** The object that each of its refs under `refs/steward/` names. */
  pins: Record<string, string>;
}

/** `park.json`: what a park is of. */
export interface Park {
  version: number;
  id: string;
  createdAt: number;
  root: string;
  sessionIds: string[];
  /** The size of the copy. */
  bytes: number;
  /** The size of what was parked. */
  worktreeBytes: number;
  contentsSha256: string;
  /** The worktree itself, then any linked worktree within it. */
  worktrees: SavedWorktree[];
}

/** `contents.json`: every file of a park. */
export interface ParkContents {
  version: number;
  files: Manifest;
  /** One for each of {@linkcode Park.worktrees}. */
  worktrees: { gitFolder: Manifest; largeFiles: FileEntry[] }[];
  /** The digest of each checkout's index, by its path in the folder. */
  indexes: [path: string, digest: string][];
}

/** `restoring.json`, which becomes `restored.json`: where a park is brought back. */
export interface RestoreDestination {
  version: number;
  root: string;
  /** One for each of {@linkcode Park.worktrees}. */
  gitDirs: string[];
  /** Between these times, by the file system's clock, its files were written and checked. */
  written?: [from: number, until: number];
}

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

const PARK: v.GenericSchema<unknown, Park> = v.object({
  version: v.number(),
  id: v.string(),
  createdAt: v.number(),
  root: v.string(),
  sessionIds: v.array(v.string()),
  bytes: v.number(),
  worktreeBytes: v.number(),
  contentsSha256: v.string(),
  worktrees: v.array(v.object({
    root: v.string(),
    gitDir: v.string(),
    commonDir: v.string(),
    primary: v.string(),
    head: v.optional(v.string()),
    branch: v.optional(v.string()),
    branches: v.array(v.object({
      name: v.string(),
      id: v.string(),
      settings: v.array(v.tuple([v.string(), v.string()])),
    })),
    pins: v.record(v.string(), v.string()),
  })),
});

const DESTINATION: v.GenericSchema<unknown, RestoreDestination> = v.object({
  version: v.number(),
  root: v.string(),
  gitDirs: v.array(v.string()),
  written: v.optional(v.tuple([v.number(), v.number()])),
});

export function parksFolder(places: Places): string {
  return join(places.steward, "parks");
}

/** The path of a park's folder, or of something in it. */
export function parkPath(places: Places, id: string, ...names: string[]): string {
  return join(parksFolder(places), id, ...names);
}

/** The content store for the files that git does not have. Each park has its own. */
export function parkStoreFolder(places: Places, id: string): string {
  return parkPath(places, id, "files");
}

/** The id of every park, finished or not. */
export function listIds(places: Places): string[] {
  return listFolder(parksFolder(places)).filter(({ isDirectory }) => isDirectory)
    .map(({ name }) => name);
}

export function readState(places: Places, id: string): ParkState | undefined {
  return STATES.find((state) => exists(parkPath(places, id, `state.${state}`)));
}

/** A park's record, or undefined if it was never written. */
export function readPark(places: Places, id: string): Park | undefined {
  const park = readRecord(PARK, parkPath(places, id, "park.json"));
  if (!park || park.id === id) return park;
  throw new StewardError(`Cannot read the park ${id}: its folder was renamed from ${park.id}`);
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
  return readRecord(DESTINATION, parkPath(places, id, `${which}.json`));
}

/** The list of a park's files. Its checksum stands in for a schema. */
export async function readParkContents(places: Places, park: Park): Promise<ParkContents> {
  const path = parkPath(places, park.id, "contents.json");
  const bytes = readBytes(path, MAX_CONTENTS_BYTES);
  if (!bytes || await sha256(bytes) !== park.contentsSha256) {
    throw new StewardError(`"${path}" is missing or damaged`);
  }
  return JSON.parse(new TextDecoder().decode(bytes));
}

/** Every entry of a park. */
export function allEntries({ files, worktrees }: ParkContents): FileEntry[] {
  return files.entries
    .concat(worktrees.flatMap(({ gitFolder, largeFiles }) => gitFolder.entries.concat(largeFiles)));
}

function readRecord<T>(schema: v.GenericSchema<unknown, T>, path: string): T | undefined {
  const text = readText(path);
  if (text === undefined) return undefined;
  refuseNewer(path, parseObject(text), PARK_VERSION);
  return parseJsonAs(schema, text, `"${path}"`);
}

/** The name of the folder in which worktrees wait on their way out or in. */
export const TRANSIT = ".steward-transit";

/** Files of a git folder that hold no work, or whose meaning is compared in another way. */
export const BOOKKEEPING = /^(gitdir|HEAD|ORIG_HEAD|FETCH_HEAD|COMMIT_EDITMSG|locked|logs\/HEAD)$/;
