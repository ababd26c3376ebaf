/** How much is left of the work in a saved file. Read-only. */

import { lstat } from "../../base/files/read.ts";
import { probe } from "../../base/probe.ts";
import { isValuable } from "../../model/worktree/ignored/valuable.ts";
import { isSqlite } from "../files/databases.ts";
import { type FileEntry, pathIn } from "../files/manifest.ts";
import { inStore, readBlobs } from "../objects/read.ts";
import type { SnapshotFile } from "../snapshots/contents.ts";
import type { Change, LossComparison } from "./comparison.ts";
import { BoundedReader, phrasesIn, shareFound, workIn } from "./wording.ts";

/** Work of which less than this share is left was replaced, and not edited. */
export const LEAST_SHARE = 1 / 3;

/** About five lines. To rewrite less than this is an ordinary edit. */
const FEW_PHRASES = 20;

/** The most that is taken to be left of a file that differs, and was not read. */
const NEARLY_ALL = 0.99;

interface Remains {
  share: number;
  isSmall: boolean;
  /** Set if it was not read, or is not text, so that only sizes were compared. */
  isBySize?: boolean;
}

/** Tells what share of a file's work is at its path, in `others`, or in a new commit or stash. */
export async function readMeasures(
  changes: readonly Change[],
  base: ReadonlyMap<string, string>,
  others: readonly FileEntry[],
  { places, snapshot: { checkout: { root }, copy }, git, newCommits }: LossComparison,
): Promise<(change: Change) => Remains> {
  const reader = new BoundedReader();
  const byWorth = (a: Change, b: Change): number =>
    Number(isToolsFile(a.file)) - Number(isToolsFile(b.file)) || a.file.size - b.file.size;
  const chosen = changes.toSorted(byWorth).map(({ file }) => file)
    .filter(({ kind, size, status }) =>
      kind === "file" && status !== "litter" && reader.admit(size)
    );
  const texts = new Map<SnapshotFile, Uint8Array>();
  // A copy that cannot be read is judged by its size.
  await probe(async () =>
    copy && await readBlobs(inStore(places, copy), chosen, (file) => {
      const bytes = new Uint8Array(file.size);
      let at = 0;
      return {
        write: (piece) => (bytes.set(piece, at), at += piece.length),
        end: (isWhole) => isWhole && texts.set(file, bytes),
      };
    })
  );
  const paths = new Set(chosen.map(({ path }) => path));
  const later = Map.groupBy(
    newCommits.flatMap(({ changes }) => changes).filter(([path, id]) => id && paths.has(path)),
    ([path]) => path,
  );
  const blobs = await new BoundedReader().blobs(git.folder, [
    ...chosen.flatMap(({ path }) => base.get(path) ?? []),
    ...[...later.values()].flat().flatMap(([, id]) => id ?? []),
  ]);
  const folder = new BoundedReader();
  let elsewhere: Set<string> | undefined;

  return ({ file, now }) => {
    const text = texts.get(file);
    const present = text && now && folder.file(root, now);
    const isDatabase = text ? isSqlite(text) : isDatabaseByName(file);
    if (isDatabase && now && isInUse(root, file, now)) return { share: 1, isSmall: false };
    // A picture that is saved again shares no bytes with its last form. Nor does a key, but that is lost.
    const isOpaque = text?.includes(0) && !isDatabase &&
      !(file.status === "ignored" && !isToolsFile(file));
    if (!text || (now && !present) || isOpaque) {
      const share = isDatabase || !now
        ? 0
        : Math.min(NEARLY_ALL, now.size / Math.max(1, file.size));
      return { share, isSmall: file.kind === "link", isBySize: true };
    }
    const work = workIn(text, blobs.get(base.get(file.path) ?? ""));
    const versions = (later.get(file.path) ?? []).map(([, id = ""]) => blobs.get(id));
    const here = phrasesIn([present, ...versions]);
    const isSmall = !isDatabase && work.size < FEW_PHRASES;
    if (shareFound(work, here) === 1) return { share: 1, isSmall };
    elsewhere ??= readPhrases(root, others);
    return { share: shareFound(work, here, elsewhere), isSmall };
  };
}

function readPhrases(root: string, entries: readonly FileEntry[]): Set<string> {
  const reader = new BoundedReader();
  return phrasesIn(entries.map((entry) => reader.file(root, entry)));
}

/** Whether it is ignored, and nothing in its name says that a person wrote it. */
export function isToolsFile({ status, path }: SnapshotFile): boolean {
  return status === "ignored" && !isValuable(path, { databases: true });
}

export function isDatabaseByName({ path }: FileEntry): boolean {
  return isValuable(path, { databases: true }) && !isValuable(path, { databases: false });
}

/** A database at work changes every byte in time, but stays the same file and does not collapse. */
export function isInUse(root: string, saved: FileEntry, now: FileEntry): boolean {
  // Redis saves by putting a new file in the old one's place.
  const isSameFile = !isMadeAnew(root, saved) || /\.(rdb|aof)$/.test(saved.path);
  return isSameFile && now.size >= saved.size * LEAST_SHARE;
}

/** Whether the file at a path was created after the saved one was written, if the disk says. */
export function isMadeAnew(root: string, { path, mtime, ctime }: FileEntry): boolean | undefined {
  // Windows gives a new file the creation time of one that has just had its name.
  if (Deno.build.os === "windows") return undefined;
  const createdAt = lstat(pathIn(root, path))?.birthtime?.getTime();
  return createdAt ? createdAt > (ctime ?? mtime) : undefined;
}
