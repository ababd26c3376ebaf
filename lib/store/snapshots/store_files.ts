/** Reading the files that were chosen for a snapshot into the store. */

import { readBlobs } from "../../git/objects.ts";
import { probe } from "../../base/probe.ts";
import { capture, MAX_WHOLE_BYTES } from "../capture.ts";
import { readConsistently } from "../files/consistent_read.ts";
import { blobIdOf } from "../files/checksum.ts";
import { hasContent } from "../content/store.ts";
import type { StoreWriter } from "../content/writer.ts";
import { groupWithSideFiles } from "../files/databases.ts";
import { isMissing, looksSame, readEntry, unreadable } from "../files/manifest.ts";
import type { SnapshotFile } from "./contents.ts";
import type { FileGroup } from "./priority.ts";
import { IN_USE, type Skipped } from "./records.ts";
import type { CheckoutSurvey } from "./survey.ts";

type Source = Pick<CheckoutSurvey, "checkout" | "hashAlgorithm">;

/**
 * Stores the files, and gives their entries in order. Where one cannot be read whole it is named in
 * `skipped`, and its entry from `before`, the last good copy, is kept if there is one.
 */
export async function storeFiles(
  source: Source,
  chosen: readonly SnapshotFile[],
  before: readonly SnapshotFile[],
  writer: StoreWriter,
): Promise<{ files: SnapshotFile[]; skipped: Skipped[] }> {
  const { root } = source.checkout;
  const isStaged = ({ status }: SnapshotFile): boolean => status === "staged";
  const isStored = ({ sha256 = "" }: SnapshotFile): boolean => hasContent(writer.store, sha256);
  const earlier = groupWithSideFiles(before.filter((file) => !isStaged(file)));
  const files: SnapshotFile[] = [];
  const skipped: Skipped[] = [];
  for (const [path, group] of groupWithSideFiles(chosen.filter((file) => !isStaged(file)))) {
    const stored = group.every(isStored) ? group : await storeGroup(source, path, group, writer);
    if (typeof stored !== "string") files.push(...stored);
    else if (!isMissing(root, path)) {
      const lastGood = earlier.get(path)?.every(isStored) ? earlier.get(path) : undefined;
      files.push(...lastGood?.map((file) => ({ ...file, ctime: undefined })) ?? []);
      skipped.push({ path, reason: lastGood ? `${stored}, so an earlier copy is kept` : stored });
    }
  }
  const staged = chosen.filter(isStaged)
    .map((file) => ({ file, id: file.blobId ?? "", size: file.size }));
  for await (const [{ file }, bytes] of readBlobs(root, staged)) {
    files.push({ ...file, sha256: writer.add(bytes) });
  }
  return {
    files: files.sort((a, b) => Number(a.path > b.path) - Number(a.path < b.path)),
    skipped,
  };
}

/** Gives the group's entries, or the reason that it was not stored. A failure to write throws. */
async function storeGroup(
  { checkout: { root }, hashAlgorithm }: Source,
  path: string,
  group: FileGroup,
  writer: StoreWriter,
): Promise<FileGroup | string> {
  if (group.some(({ kind, size }) => kind === "link" || size > MAX_WHOLE_BYTES)) {
    return storeUnread(root, group, writer, hashAlgorithm);
  }
  const read = await probe(() => readConsistently(root, path, group.length > 1));
  if (!read.ok) return unreadable(path, read.reason).reason ?? "";
  if (!read.value) return IN_USE;
  return Array.from(read.value, ([path, bytes]): SnapshotFile => ({
    // The times are from before the reading, so that a change meanwhile shows the next time.
    ...group.find((file) => file.path === path) ?? newSideFile(root, path),
    size: bytes.length,
    sha256: writer.add(bytes),
    // No blob is relied on, since git may prune it. Its id tells later whether a commit has it.
    blobId: blobIdOf(bytes, hashAlgorithm),
  }));
}

/** A side file that was not there when the checkout was listed, and may have gone again. */
function newSideFile(root: string, path: string): SnapshotFile {
  const { mode, mtime } = readEntry(root, path);
  return { path, kind: "file", mode: mode || 0o600, mtime, size: 0, status: "ignored" };
}

/** Links, and files too large for memory. Only their times can show that these were whole. */
function storeUnread(
  root: string,
  group: FileGroup,
  writer: StoreWriter,
  hashAlgorithm: Source["hashAlgorithm"],
): FileGroup | string {
  const entries = group.map((file): SnapshotFile => ({
    ...file,
    blobId: file.target && blobIdOf(new TextEncoder().encode(file.target), hashAlgorithm),
  }));
  capture(root, writer, { manifest: { entries, rebuildable: [] } });
  const isWhole = group.every((file) => looksSame(file, readEntry(root, file.path)));
  return entries.find(({ reason }) => reason)?.reason ?? (isWhole ? entries : IN_USE);
}
