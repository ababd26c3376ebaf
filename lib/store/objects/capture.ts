/** Reading a folder's files into a copy. This is the one way by which files are saved. */

import { probe, probeSync } from "../../base/probe.ts";
import { blobIdOf } from "../files/checksum.ts";
import { isQuiet, readConsistently } from "../files/consistent_read.ts";
import { groupWithSideFiles, isDatabase } from "../files/databases.ts";
import {
  type FileEntry,
  IN_USE,
  isBlob,
  looksSame,
  pathIn,
  readEntry,
  unreadable,
} from "../files/manifest.ts";
import type { BlobWriter } from "./write.ts";

/** A larger file is never held in memory. */
const MAX_WHOLE_BYTES = 64_000_000;

/** A larger one is held only if it must be, since several may wait for the garbage collector. */
const MAX_USUALLY_WHOLE_BYTES = 8_000_000;

/** Options for {@linkcode capture}. */
export interface CaptureOptions {
  /** The worktree, if any, whose repository keeps this blob, so that the store need not. */
  findInProject?: (path: string, blob: string) => number | undefined;
  /** Called after each file. */
  onFile?: () => void;
}

/** What was saved, in its order, and the reason for each file or database that was not. */
export interface Captured<Entry> {
  saved: Entry[];
  failed: Map<string, string>;
}

/**
 * Saves the files among some entries, and fills in their sizes and blobs. One that has a blob is
 * taken to be in the store, and is not read. A database may gain or lose a side file meanwhile.
 * A failure to write throws.
 */
export async function capture<Entry extends FileEntry>(
  root: string,
  entries: readonly Entry[],
  writer: BlobWriter,
  options: CaptureOptions = {},
): Promise<Captured<Entry>> {
  const kept = new Set<Entry>();
  const failed = new Map<string, string>();
  for (const [path, group] of groupWithSideFiles(entries.filter(({ kind }) => kind === "file"))) {
    const saved = group.every(({ blob }) => blob)
      ? group
      : group.some(({ size }) => size > MAX_WHOLE_BYTES)
      ? await captureLarge(root, group, writer)
      : await captureAtRest(root, group, writer, options) ??
        await captureGroup(root, path, group, writer, options);
    if (typeof saved === "string") failed.set(path, saved);
    else for (const entry of saved) kept.add(entry);
    options.onFile?.();
  }
  for (const link of entries) if (link.target) link.blob = blobIdOf(link.target, writer.format);
  const listed = entries.filter((entry) => entry.kind !== "file" || kept.delete(entry));
  return { saved: [...listed, ...kept], failed };
}

async function captureGroup<Entry extends FileEntry>(
  root: string,
  path: string,
  group: readonly Entry[],
  writer: BlobWriter,
  { findInProject }: CaptureOptions,
): Promise<Entry[] | string> {
  const read = await probe(() => readConsistently(root, path, group.map((one) => one.path)));
  if (!read.ok) return whyUnreadable(path, read.reason);
  if (!read.value) return IN_USE;
  const saved: Entry[] = [];
  for (const [path, bytes] of read.value) {
    // Its times are from before the reading, so that a change meanwhile shows the next time.
    const entry = group.find((one) => one.path === path) ??
      { ...group[0] as Entry, path, ctime: undefined };
    entry.size = bytes.length;
    entry.blob = blobIdOf(bytes, writer.format);
    // An index may name the empty blob without the repository having it.
    const inWorktree = bytes.length > 0 ? findInProject?.(path, entry.blob) : undefined;
    if (inWorktree === undefined) await writer.add(bytes, entry.blob);
    else entry.inWorktree = inWorktree;
    saved.push(entry);
  }
  return saved;
}

/** Streams a fairly large file, unless it is a database or turns out to be changing. */
async function captureAtRest<Entry extends FileEntry>(
  root: string,
  group: readonly Entry[],
  writer: BlobWriter,
  { findInProject }: CaptureOptions,
): Promise<readonly Entry[] | undefined> {
  const [entry, sideFile] = group;
  if (!entry || sideFile || findInProject || entry.size <= MAX_USUALLY_WHOLE_BYTES) {
    return undefined;
  }
  if (isDatabase(root, entry.path)) return undefined;
  const startedAt = Date.now();
  const isWhole = await captureLarge(root, group, writer) === group &&
    (isQuiet(root, entry.path, startedAt) || isBlob(root, readEntry(root, entry.path), entry.blob));
  if (isWhole) return group;
  entry.blob = undefined;
  return undefined;
}

/** Only their times can show that these were whole. */
async function captureLarge<Entry extends FileEntry>(
  root: string,
  group: readonly Entry[],
  writer: BlobWriter,
): Promise<readonly Entry[] | string> {
  for (const entry of group) {
    const opened = probeSync(() => Deno.openSync(pathIn(root, entry.path)));
    if (!opened.ok) return whyUnreadable(entry.path, opened.reason);
    using file = opened.value;
    entry.blob = (await writer.addFile(file))?.blob;
  }
  const isWhole = group.every((one) => one.blob && looksSame(one, readEntry(root, one.path)));
  return isWhole ? group : IN_USE;
}

function whyUnreadable(path: string, cause: string): string {
  return unreadable(path, cause).reason ?? cause;
}
