/** What a park is. docs/storage.md lists its files. */

import { parseAs, v } from "../../base/records/schema.ts";
import { defineRecord, type RecordFile } from "../../base/records/versioned.ts";
import type { RepositoryPaths } from "../../git/checkout.ts";
import type { Project } from "../checkouts/project.ts";
import type { FileEntry, Manifest } from "../files/manifest.ts";
import type { Contents, HistoryPack } from "../objects/contents.ts";
import type { Copy } from "../objects/repository.ts";

export const PARK_VERSION = 3;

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
  /** HEAD, those branches, and the tips of what else it names: its reflog, an operation's commits. */
  tips: string[];
  /** The newest that no remote has, by which `park --drop` names them once git has pruned them. */
  unpushed?: [id: string, subject: string][];
  hasStaged: boolean;
}

/** `park.json`: what a park is of. */
export interface Park {
  id: string;
  createdAt: number;
  root: string;
  sessionIds: string[];
  /** The size of the copy. */
  bytes: number;
  /** The size of what was parked. */
  worktreeBytes: number;
  /** The worktree itself, then any linked worktree within it. */
  worktrees: SavedWorktree[];
  /** As in its contents. The sweep checks them before it counts on the commits. */
  packs: HistoryPack[];
  /** By these its repository is known after a move, or cloned again. */
  project?: Project;
  commonDirStamp?: string;
  /** Absent until it is in the store: it is an earlier release's, or only `backup` has it. */
  copy?: Copy;
  backup?: string;
  /** Whether the refs that an earlier release made for it have been copied, or are still its only hold. */
  oldRefs?: "copied" | "needed";
}

/** A park's `contents.json`. */
export interface ParkContents extends Contents, Omit<Manifest, "entries"> {
  /** One for each of {@linkcode Park.worktrees}. */
  worktrees: { gitFolder: Manifest; largeFiles: FileEntry[] }[];
  /** The digest of each checkout's index, by its path in the folder. */
  indexes: [path: string, digest: string][];
}

/** `restoring.json`, which becomes `restored.json`: where a park is brought back. */
export interface RestoreDestination {
  root: string;
  /** One for each of {@linkcode Park.worktrees}. */
  gitDirs: string[];
  /** The clone that it goes into, if that is not where it was parked from. */
  clone?: RepositoryPaths;
  /** Set if that clone is yet to be made. */
  needsClone?: boolean;
  /** Between these times, by the file system's clock, its files were written and checked. */
  written?: [from: number, until: number];
}

const SAVED_BRANCH: v.GenericSchema<unknown, SavedBranch> = v.object({
  name: v.string(),
  id: v.string(),
  settings: v.array(v.tuple([v.string(), v.string()])),
});

/** The fields that every version has. Later ones add to them. */
const PARK_OUTLINE = v.looseObject({
  id: v.string(),
  createdAt: v.number(),
  root: v.string(),
  sessionIds: v.array(v.string()),
  bytes: v.number(),
  worktreeBytes: v.number(),
  worktrees: v.array(v.looseObject({
    root: v.string(),
    gitDir: v.string(),
    commonDir: v.string(),
    primary: v.string(),
    head: v.optional(v.string()),
    branch: v.optional(v.string()),
    branches: v.array(SAVED_BRANCH),
  })),
});

export function parsePark(fields: unknown, path: string): Park {
  return parseAs(PARK_OUTLINE, fields, `"${path}"`) as unknown as Park;
}

export const PARK: RecordFile<Park> = defineRecord({ version: PARK_VERSION, parse: parsePark });

export const DESTINATION: RecordFile<RestoreDestination> = defineRecord({
  version: PARK_VERSION,
  parse: (fields, path) =>
    parseAs(v.looseObject({ root: v.string(), gitDirs: v.array(v.string()) }), fields, `"${path}"`),
});

/** The worktree's own folder, as a manifest. */
export function folderOf({ files, rebuildable, overBudget }: ParkContents): Manifest {
  return { entries: files, rebuildable, overBudget };
}

/** A park's worktrees, with the paths of the clone that they are restored into. */
export function worktreesIn(
  { worktrees }: Park,
  { clone }: Pick<RestoreDestination, "clone">,
): SavedWorktree[] {
  return worktrees.map((one) =>
    one.commonDir === worktrees[0]?.commonDir ? { ...one, ...clone } : one
  );
}

/** The name of the folder in which worktrees wait on their way out or in. */
export const TRANSIT = ".steward-transit";
