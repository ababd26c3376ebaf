/** Choosing which files of build output to keep, in case somebody wrote them by hand. Pure. */

import { posix } from "node:path";
import { MINUTE } from "../../../base/clock.ts";

/** How much build output is kept for each worktree, besides the files that are known by name. */
export const OUTPUT_BUDGET = { fileBytes: 2_000_000, bytes: 20_000_000, files: 5_000 } as const;

/** Files up to this size count as equally cheap to keep. */
const BLOCK_BYTES = 4096;

/** A file in build output. Its path has `/`. */
export interface OutputFile {
  path: string;
  size: number;
  mtime: number;
}

/** Splits the files by the budget. In each part, the likeliest to be hand-written come first. */
export function splitByBudget<File extends OutputFile>(
  files: readonly File[],
): { kept: File[]; overBudget: File[] } {
  const kept: File[] = [];
  const overBudget: File[] = [];
  let room: number = OUTPUT_BUDGET.bytes;
  for (const file of rank(files)) {
    const fits = file.size <= Math.min(room, OUTPUT_BUDGET.fileBytes) &&
      kept.length < OUTPUT_BUDGET.files;
    if (fits) room -= file.size;
    (fits ? kept : overBudget).push(file);
  }
  return { kept, overBudget };
}

/**
 * A build writes many files of one type, with like names, into one folder, at one time. So a file
 * ranks by how many others share each of those with it, times its size. Being unusual in any one
 * way puts it ahead of the crowd, and no list of names is needed.
 */
function rank<File extends OutputFile>(files: readonly File[]): File[] {
  const sameType = tally(files, ({ path }) => posix.extname(path));
  const sameFolder = tally(files, ({ path }) => posix.dirname(path));
  // Numbers and hashes aside.
  const sameName = tally(files, ({ path }) => posix.basename(path).replace(/[a-z]*\d\w*/gi, "#"));
  const sameMinute = tally(files, ({ mtime }) => Math.floor(mtime / MINUTE));
  const sameTime = (file: File): number =>
    [-MINUTE, 0, MINUTE]
      .reduce((sum, shift) => sum + sameMinute({ ...file, mtime: file.mtime + shift }), 0);
  return files.map((file) => ({
    file,
    depth: file.path.split("/").length,
    cost: sameType(file) * sameFolder(file) * sameName(file) * sameTime(file) *
      Math.max(1, file.size / BLOCK_BYTES),
  })).sort((a, b) => a.cost - b.cost || a.depth - b.depth).map(({ file }) => file);
}

/** Gives a function that counts the files with the same key as a given one. */
function tally(
  files: readonly OutputFile[],
  keyOf: (file: OutputFile) => string | number,
): (file: OutputFile) => number {
  const groups = Map.groupBy(files, keyOf);
  return (file) => groups.get(keyOf(file))?.length ?? 0;
}
