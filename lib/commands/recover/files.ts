/** Deciding which saved files can go back without overwriting newer work. Read-only. */

import { isAncestor, resolveCommit } from "../../git/refs.ts";
import {
  commitsOf,
  type SnapshotContents,
  type SnapshotFile,
} from "../../store/snapshots/contents.ts";
import { blobsAt, readCheckedOutTest, wasResetAway } from "../../store/losses/holders.ts";
import type { Skipped, Snapshot } from "../../store/snapshots/records.ts";
import { groupWithSideFiles, isLogIndex, sideFilesOf } from "../../store/files/databases.ts";
import {
  type FileEntry,
  hasFoldersOnly,
  hasSameContent,
  parentPath,
  pathIn,
  readEntry,
} from "../../store/files/manifest.ts";
import { exists } from "../../base/files/read.ts";
import { probe } from "../../base/probe.ts";

export const ONLY_STAGED = "the staged version, which differed";

/** A file to write, and what was at its path when that was decided. */
export interface FileWrite {
  file: SnapshotFile;
  replaces: FileEntry | undefined;
}

/**
 * A file goes back if its path is free, or has just the committed or staged form that the file was an edit
 * of. Whatever else is there may be newer work, and is left. A database and its side files go back
 * together or not at all.
 */
export async function decideFiles(
  snapshot: Snapshot,
  contents: SnapshotContents,
  paths: ReadonlySet<string>,
): Promise<{ writes: FileWrite[]; left: Skipped[] }> {
  const { root } = snapshot.checkout;
  const { files, onlyStaged } = chooseVersions(
    selectFiles(contents.files, (path) => paths.has(path)),
  );
  const differing = files.map((file) => ({ file, now: readEntry(root, file.path) }))
    .filter(({ file, now }) => !hasSameContent(root, file, now));
  const taken = differing.map(({ file }) => file.path).filter((path) => exists(pathIn(root, path)));
  const head = await resolveCommit(root, "HEAD");
  const [committed, isKnownForm, isBehind] = await Promise.all([
    blobsAt(root, head, taken),
    readKnownForms(snapshot, contents, taken),
    isAtOrBefore(head, snapshot, contents),
  ]);
  const isCheckedOut = await readCheckedOutTest(root, committed.values());

  const writes: FileWrite[] = [];
  const stagedForms = new Map(onlyStaged.map((file) => [file.path, file]));
  const indexed = await blobsAt(root, ":0", [...stagedForms.keys()]);
  const left = onlyStaged.filter(({ path, blob }) => indexed.get(path) !== blob)
    .map(({ path }) => ({ path, reason: ONLY_STAGED }));
  for (const { file, now } of differing) {
    const { path } = file;
    const blob = committed.get(path);
    const staged = stagedForms.get(path);
    const leave = (reason: string): void => void left.push({ path, reason });
    if (!hasFoldersOnly(root, parentPath(path))) leave("a file or link is in its folder's place");
    else if (!exists(pathIn(root, path))) writes.push({ file, replaces: undefined });
    else if (staged && hasSameContent(root, staged, now)) writes.push({ file, replaces: now });
    else if (!blob || !isCheckedOut(now, blob)) leave("changed since");
    else if (!isBehind && !isKnownForm(path, blob)) leave("a newer commit has changed it");
    else writes.push({ file, replaces: now });
  }
  const blocked = findBlockedDatabases(root, files, writes, differing.map(({ file }) => file));
  for (const { file } of writes) {
    if (blocked.has(file)) left.push({ path: file.path, reason: "its database has changed since" });
  }
  return { writes: writes.filter(({ file }) => !blocked.has(file)), left };
}

/** The files with a wanted path. Any part of a database brings the whole of it. */
export function selectFiles(
  saved: readonly SnapshotFile[],
  isWanted: (path: string) => boolean,
): SnapshotFile[] {
  return [...groupWithSideFiles(saved)].flatMap(([database, group]) =>
    group.some(({ path }) => isWanted(path))
      ? group.filter(({ path }) => !isLogIndex(path, (other) => other === database))
      : []
  );
}

/** The files of each database that would end up with a part from another moment. */
function findBlockedDatabases(
  root: string,
  files: readonly SnapshotFile[],
  writes: readonly FileWrite[],
  differing: readonly SnapshotFile[],
): Set<SnapshotFile> {
  const staying = new Set(differing).difference(new Set(writes.map(({ file }) => file)));
  const blocked = [...groupWithSideFiles(files)].filter(([database, group]) =>
    group.some((file) => staying.has(file)) ||
    sideFilesOf(database).some((side) =>
      !group.some(({ path }) => path === side) && readEntry(root, side).size > 0
    )
  );
  return new Set(blocked.flatMap(([, group]) => group));
}

/** Of a path's two versions, the one in the folder goes back, and not the staged one. */
export function chooseVersions(
  saved: readonly SnapshotFile[],
): { files: SnapshotFile[]; onlyStaged: SnapshotFile[] } {
  const inFolder = new Set(
    saved.filter(({ status }) => status !== "staged").map(({ path }) => path),
  );
  const isSecond = ({ status, path }: SnapshotFile): boolean =>
    status === "staged" && inFolder.has(path);
  return { files: saved.filter((file) => !isSecond(file)), onlyStaged: saved.filter(isSecond) };
}

/** Tells the committed forms that came before the snapshot, even if git has lost their commits. */
async function readKnownForms(
  { head, checkout }: Snapshot,
  { commits }: SnapshotContents,
  paths: readonly string[],
): Promise<(path: string, blob: string) => boolean> {
  const own = commitsOf(head ?? "", commits);
  const pushed = await blobsAt(checkout.root, own.at(-1)?.parents[0] ?? head, paths);
  const forms = new Set([...pushed, ...own.flatMap(({ changes }) => changes)].map(String));
  return (path, blob) => forms.has(String([path, blob]));
}

/** Whether a commit is the snapshot's own or an earlier one, and so has no newer work. */
async function isAtOrBefore(
  commit: string | undefined,
  { head, checkout }: Snapshot,
  { commits }: SnapshotContents,
): Promise<boolean> {
  if (!commit || !head) return !commit;
  // The repository may have lost the snapshot's commits, but has those that they build on.
  const earlier = new Set([head, ...commitsOf(head, commits).flatMap(({ parents }) => parents)]);
  if (earlier.has(commit)) return true;
  const answer = await probe(async () =>
    await wasResetAway(checkout.root, commit, head) || await isAncestor(checkout.root, commit, head)
  );
  return answer.ok && answer.value;
}
