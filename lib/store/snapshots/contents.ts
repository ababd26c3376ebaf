/**
 * What a snapshot holds, as lists in the content store. A list is cut into parts at places that
 * depend only on its items, so two snapshots that are much alike share most of their parts.
 */

import { StewardError } from "../../base/errors.ts";
import { concatBytes } from "../../base/files/read.ts";
import { quickHash } from "../../base/files/hash.ts";
import { checksumOf } from "../files/checksum.ts";
import { type ContentStore, readContent } from "../content/store.ts";
import type { StoreWriter } from "../content/writer.ts";
import type { FileEntry } from "../files/manifest.ts";
import type { ListName, Snapshot } from "./records.ts";

/** A file or link that differs from the commit, or the staged version of one. */
export interface SnapshotFile extends FileEntry {
  /** `staged` is a version that only the index has. The path may also be listed as `changed`. */
  status: "changed" | "staged" | "untracked" | "ignored" | "litter";
  /** Whether the index has this very version. */
  isStaged?: boolean;
  /** Whether git was writing it, in a merge that had stopped at a conflict. */
  isMerging?: boolean;
  /** Set for a staged version that is a link. Its content is where it points. */
  isLink?: boolean;
  /** The id that it has, or would have, as a blob. Absent for a very large file. */
  blobId?: string;
  /** The session whose tools created it, or first changed it. */
  madeBy?: string;
}

/** A tracked file that had been deleted from the folder, the index or both. */
export interface TrackedRemoval {
  path: string;
  inFolder: boolean;
  inIndex: boolean;
}

/** A local branch, a stash or a detached HEAD. */
export interface LocalRef {
  kind: "branch" | "stash" | "head";
  /** A branch's short name, or a stash's message. */
  name: string;
  id: string;
  /** Set for a branch that another worktree has checked out, and whose snapshots hold it. */
  isElsewhere?: boolean;
}

/** A commit that no remote has. */
export interface SavedCommit {
  id: string;
  parents: string[];
  /** Who wrote it and when. A rebase or an amendment keeps this. */
  authored: string;
  subject: string;
  /** What it changes in its first parent. A deleted file has no blob. */
  changes: [path: string, blobId?: string][];
}

/** One of git's objects. The store has its bytes, without git's header. */
export interface SavedObject {
  id: string;
  type: string;
  size: number;
  sha256: string;
}

/** All that a snapshot holds. Commits are newest first. */
export interface SnapshotContents {
  files: SnapshotFile[];
  removals: TrackedRemoval[];
  refs: LocalRef[];
  commits: SavedCommit[];
  objects: SavedObject[];
}

/** Adds the lists to the store, and gives the checksums of their parts. */
export function writeContents(writer: StoreWriter, contents: SnapshotContents): Snapshot["lists"] {
  const write = <T>(items: readonly T[], keyOf: (item: T) => string, usualLength: number) =>
    Array.from(
      cutIntoParts(items, (item) => parseInt(quickHash(keyOf(item)), 16) % usualLength === 0),
      (part) => writer.add(new TextEncoder().encode(JSON.stringify(part))),
    );
  return {
    files: write(contents.files, ({ path }) => path, 47),
    removals: write(contents.removals, ({ path }) => path, 97),
    refs: write(contents.refs, ({ name }) => name, 31),
    commits: write(contents.commits, ({ id }) => id, 13),
    objects: write(contents.objects, ({ id }) => id, 97),
  };
}

function* cutIntoParts<T>(items: readonly T[], endsPart: (item: T) => boolean): Generator<T[]> {
  let start = 0;
  for (const [index, item] of items.entries()) {
    if (!endsPart(item) && index < items.length - 1) continue;
    yield items.slice(start, index + 1);
    start = index + 1;
  }
}

/** Reads a snapshot's lists. Their checksums stand in for a schema. */
export function readContents(store: ContentStore, { id, lists }: Snapshot): SnapshotContents {
  const read = <T>(name: ListName): T[] =>
    lists[name].flatMap((sha256) => readPart<T>(store, sha256, `the snapshot ${id}`));
  return {
    files: read("files"),
    removals: read("removals"),
    refs: read("refs"),
    commits: read("commits"),
    objects: read("objects"),
  };
}

/** One part of a list. */
export function readPart<T>(store: ContentStore, sha256: string, what: string): T[] {
  return JSON.parse(new TextDecoder().decode(readWhole(store, sha256, what)));
}

/** The store does not have a content as it was written. */
export class DamagedContentError extends StewardError {}

/** A content's bytes, checked. `what` names it in an error. */
export function readWhole(store: ContentStore, sha256: string, what: string): Uint8Array {
  const bytes = concatBytes(Array.from(readContent(store, sha256) ?? [], (piece) => piece.slice()));
  if (checksumOf(bytes) === sha256) return bytes;
  throw new DamagedContentError(`Cannot read ${what}: its copy is missing or damaged`, {
    fix: "An earlier snapshot may be whole: steward snapshot --list",
  });
}

/** The commits that a tip leads to, among the saved ones, in their order. */
export function commitsOf(tip: string, commits: readonly SavedCommit[]): SavedCommit[] {
  const parentsOf = new Map(commits.map(({ id, parents }) => [id, parents]));
  const reached = new Set([tip]);
  for (const id of reached) for (const parent of parentsOf.get(id) ?? []) reached.add(parent);
  return commits.filter(({ id }) => reached.has(id));
}

/** The refs whose commits the snapshot holds. */
export function savedTips({ refs, commits }: SnapshotContents): LocalRef[] {
  const saved = new Set(commits.map(({ id }) => id));
  return refs.filter(({ id, isElsewhere }) => saved.has(id) && !isElsewhere);
}
