/** How a snapshot's files differ from today's. Read-only. */

import type { Places } from "../../base/places.ts";
import { FATAL, nulFields, readGit } from "../../git/read.ts";
import { listDifferences } from "../../model/worktree/differences.ts";
import {
  type FileEntry,
  hasSameContent,
  isFileOrLink,
  pathIn,
  readEntry,
} from "../../store/files/manifest.ts";
import { isGone } from "../../store/losses/gone.ts";
import { blobsAt, readCheckedOutTest } from "../../store/losses/holders.ts";
import { inProject, readBlob } from "../../store/objects/read.ts";
import type { SnapshotContents } from "../../store/snapshots/contents.ts";
import { readContents, readSavedFile } from "../../store/snapshots/read.ts";
import type { Snapshot } from "../../store/snapshots/records.ts";
import { namedFiles } from "./copy.ts";
import { selectFiles } from "./files.ts";
import { fileFilter } from "./source.ts";

/** How a saved file differs from what is at its path now. Lines with `+` are the snapshot's. */
export interface FileDiff {
  path: string;
  diff: string;
}

export async function diffSnapshot(
  places: Places,
  snapshot: Snapshot,
  names: readonly string[],
): Promise<FileDiff[]> {
  const { id, head, checkout: { root } } = snapshot;
  const isNamed = fileFilter(root, names);
  const contents = await readContents(places, snapshot);
  const clean = (await listChangedSinceClean(snapshot, contents)).filter(({ path }) =>
    isNamed(path)
  );
  const isTracked = clean.length > 0 ||
    (!isGone(snapshot) && (await blobsAt(root, head, names)).size > 0);
  const saved = isTracked
    ? selectFiles(contents.files, isNamed)
    : await namedFiles(places, snapshot, names);
  const diffs: FileDiff[] = [];
  for (const file of saved) {
    if (hasSameContent(root, file, readEntry(root, file.path))) continue;
    const content = file.target ?? await readSavedFile(places, snapshot, file);
    diffs.push(
      await diffOne(snapshot, file.path, content, file.status === "staged" ? `${id}, staged` : id),
    );
  }
  for (const file of clean) {
    diffs.push(await diffOne(snapshot, file.path, await readBlob(inProject(root), file), id));
  }
  return diffs.sort((a, b) => Number(a.path > b.path) - Number(a.path < b.path));
}

/** The files that were as the snapshot's commit has them, and are no longer. */
async function listChangedSinceClean(
  snapshot: Snapshot,
  { files, removals }: SnapshotContents,
): Promise<FileEntry[]> {
  const { head, checkout: { root }, skipped } = snapshot;
  if (!head || isGone(snapshot)) return [];
  const present = await listDifferences(root, { hidden: "compare" });
  const committed = await readGit(root, "diff", {
    flags: ["--name-only", "-z", "--no-renames"],
    names: [head, present.head ?? head],
    // Git may have pruned the snapshot's commit.
    accept: [FATAL],
  });
  const dirty = new Set([...files, ...removals, ...skipped].map(({ path }) => path));
  const paths = new Set([
    ...present.changed.map(({ path }) => path),
    ...nulFields(committed.stdout),
  ]);
  const blobs = await blobsAt(root, head, [...paths.difference(dirty)]);
  const isCheckedOut = await readCheckedOutTest(root, blobs.values());
  return [...blobs].map(([path, blob]) => ({ now: readEntry(root, path), blob }))
    .filter(({ now, blob }) => !isCheckedOut(now, blob)).map(({ now, blob }) => ({ ...now, blob }));
}

async function diffOne(
  { checkout: { root }, series }: Snapshot,
  path: string,
  content: string | Uint8Array,
  version: string,
): Promise<FileDiff> {
  const isFile = isFileOrLink(root, path) && readEntry(root, path).kind === "file";
  // Run among the records, which are in no repository, so that no filter of one is run.
  const { stdout } = await readGit(series.folder, "diff", {
    flags: ["--no-index"],
    paths: [isFile ? pathIn(root, path) : "/dev/null", "-"],
    input: content,
    accept: [1],
  });
  const hunks = /^@@ .*/ms.exec(stdout)?.[0] ?? (content.length > 0 ? "Binary files differ\n" : "");
  return { path, diff: `--- ${path} (now)\n+++ ${path} (${version})\n${hunks}` };
}
