/** Changing a checkout's files: each only if what is there has been saved. */

import { messageOf } from "../../base/errors.ts";
import { probeSync } from "../../base/probe.ts";
import type { FileChange } from "../../store/changes/compare.ts";
import { databaseOf, isDatabase, logIndexOf } from "../../store/files/databases.ts";
import {
  type FileEntry,
  hasFoldersOnly,
  hasSameContent,
  isBlob,
  isMissing,
  looksSame,
  parentPath,
  pathIn,
  readEntry,
} from "../../store/files/manifest.ts";
import { type BlobSource, extractFiles } from "../../store/objects/read.ts";
import type { SnapshotFile } from "../../store/snapshots/contents.ts";
import type { Skipped } from "../../store/snapshots/records.ts";
import type { FileWrite } from "../recover/files.ts";
import { placeFiles } from "../recover/write_files.ts";

/** Where the files of the past are, and when the present was saved. */
export interface RewindSources {
  store: BlobSource;
  /** The folder that has the committed ones. */
  committed: string;
  savedAt: number;
}

/** Applies groups of changes. A group that fails is named, and stops no other. */
export async function changeFiles(
  root: string,
  groups: readonly FileChange[][],
  sources: RewindSources,
): Promise<{ written: string[]; removed: string[]; failed: Skipped[] }> {
  const removed: string[] = [];
  const failed: Skipped[] = [];
  const seen = new Map<FileChange, FileEntry>();
  const isReady = (group: readonly FileChange[]): boolean => {
    for (const change of group) seen.set(change, readEntry(root, change.path));
    const reason = group.map((one) => whyUnsaved(root, one, seen.get(one), sources.savedAt)).find(
      Boolean,
    );
    if (reason) failed.push(...group.map(({ path }) => ({ path, reason })));
    else removeLogIndex(root, group);
    return !reason;
  };
  const remove = (change: FileChange): void => {
    try {
      removeFile(root, seen.get(change) as FileEntry);
      removed.push(change.path);
    } catch (error) {
      failed.push({ path: change.path, reason: messageOf(error) });
    }
  };

  // These go first, since a file may be where a folder was, or a folder where a file was.
  const { gone = [], staying = [] } = Object.groupBy(
    groups,
    (group) => group.some(({ after }) => after) ? "staying" : "gone",
  );
  for (const group of gone) if (isReady(group)) group.forEach(remove);

  const ready = staying.filter(isReady);
  const writes = ready.flat().flatMap((one) => toWrite(one, seen.get(one), sources.committed));
  const placed = await placeFiles(root, writes, async (files, pathOf) => {
    const { saved = [], checkedOut = [] } = Object.groupBy(
      files,
      ({ blob }) => blob ? "saved" : "checkedOut",
    );
    const failures = await extractFiles(sources.store, saved, pathOf);
    for (const file of checkedOut) {
      try {
        Deno.copyFileSync(pathIn(sources.committed, file.path), pathOf(file));
      } catch (error) {
        failures.set(file, error);
      }
    }
    return failures;
  });
  // A database keeps its log unless it was itself put back.
  const written = new Set(placed.restored);
  for (const group of ready) {
    if (group.some(({ path }) => written.has(path))) {
      group.filter(({ after }) => !after).forEach(remove);
    }
  }
  return {
    written: placed.restored,
    removed: removed.sort(),
    failed: [...failed, ...placed.failed],
  };
}

function whyUnsaved(
  root: string,
  { path, before }: FileChange,
  now: FileEntry | undefined,
  savedAt: number,
): string | undefined {
  if (!before) {
    if (now?.kind === "folder") probeSync(() => Deno.removeSync(pathIn(root, path)));
    return isMissing(root, path) ? undefined : "something that no snapshot has is in its place";
  }
  // Git found it unchanged, which its bytes cannot confirm if its line endings are converted.
  const isSaved = now && hasFoldersOnly(root, parentPath(path)) &&
    (before.status === "committed"
      ? isBlob(root, now, before.blob) || (now.ctime ?? Infinity) < savedAt
      : hasSameContent(root, before, now));
  return isSaved ? undefined : "it changed during the rewind";
}

function toWrite(
  { path, before, after }: FileChange,
  now: FileEntry | undefined,
  committed: string,
): FileWrite[] {
  if (!after) return [];
  const replaces = before && now;
  if (after.status !== "committed") return [{ file: after as SnapshotFile, replaces }];
  const file = readEntry(committed, path);
  // Git knows only whether it was a program. For the rest, a private file stays private.
  const kept = replaces?.kind === "file" ? replaces.mode & 0o666 : file.mode & 0o666;
  const mode = file.mode & 0o100 ? kept | (kept & 0o444) >> 2 : kept;
  return [{ file: { ...file, mode, status: "changed" }, replaces }];
}

/** Also removes the folders that this leaves empty, as git does. */
function removeFile(root: string, seen: FileEntry): void {
  if (!looksSame(seen, readEntry(root, seen.path))) throw new Error("it changed during the rewind");
  Deno.removeSync(pathIn(root, seen.path));
  for (let folder = parentPath(seen.path); folder !== ""; folder = parentPath(folder)) {
    if (!probeSync(() => Deno.removeSync(pathIn(root, folder))).ok) return;
  }
}

/** SQLite rebuilds that index, and one from another moment would mislead it. */
function removeLogIndex(root: string, [first]: readonly FileChange[]): void {
  const isFile = (path: string): boolean => readEntry(root, path).kind === "file";
  const database = first && (databaseOf(first.path, isFile) ?? first.path);
  if (database && isFile(logIndexOf(database)) && isDatabase(root, database)) {
    probeSync(() => Deno.removeSync(pathIn(root, logIndexOf(database))));
  }
}
