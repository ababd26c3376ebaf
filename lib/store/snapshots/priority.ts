/**
 * The order in which files go into a snapshot that may not hold them all. Bulk data is told from
 * work by its numbers and its size, and not by its name, so no list of endings can miss. Pure.
 */

import { isValuable } from "../../model/worktree/ignored/valuable.ts";
import { groupWithSideFiles } from "../files/databases.ts";
import { totalSize } from "../files/manifest.ts";
import type { SnapshotFile } from "./contents.ts";

/** A file, or a database with its side files. It is saved whole or not at all. */
export type FileGroup = readonly SnapshotFile[];

/** The least that a file counts for, so that empty ones are not free. */
const BLOCK_BYTES = 4096;

/** A file whose size times its crowd is more than this is bulk data. */
const BULK_WEIGHT = 20_000_000;

/** Files in their order. `work` goes in before the unpushed commits, and `bulk` after them. */
export function prioritize(
  files: readonly SnapshotFile[],
): { work: FileGroup[]; bulk: FileGroup[] } {
  const groups = groupWithSideFiles(files);
  const crowdOf = measureCrowds([...groups.keys()]);
  const ranked = Array.from(groups, ([path, group]) => {
    const size = totalSize(group);
    const weight = crowdOf(path) * Math.max(size, BLOCK_BYTES);
    const rank = Math.min(...group.map(rankOf));
    return { group, size, weight, rank, isBulk: weight > BULK_WEIGHT || rank === LITTER };
  });
  const inOrder = (isBulk: boolean, tierOf: (rank: number) => number): FileGroup[] =>
    ranked.filter((one) => one.isBulk === isBulk)
      .sort((a, b) => tierOf(a.rank) - tierOf(b.rank) || a.weight - b.weight || a.size - b.size)
      .map(({ group }) => group);
  return {
    work: inOrder(false, (rank) => rank),
    // Among bulk, a folder of uploads must not keep out a source file that lies deep.
    bulk: inOrder(true, (rank) => rank === TRACKED || rank === LITTER ? rank : UNTRACKED),
  };
}

const [TRACKED, VALUABLE, UNTRACKED, IGNORED, LITTER] = [0, 1, 2, 3, 4] as const;

function rankOf({ status, path }: SnapshotFile): number {
  if (status === "changed" || status === "staged") return TRACKED;
  if (status === "litter") return LITTER;
  if (isValuable(path, { databases: false })) return VALUABLE;
  return status === "untracked" ? UNTRACKED : IGNORED;
}

/**
 * A path's crowd is the product of the choices on the way to it, among the files with its ending. So
 * one `feature.py` has a small crowd even beside 10,000 `.csv` files or a folder of 10,000 `.py`
 * files, and each of those has a large one.
 */
function measureCrowds(paths: readonly string[]): (path: string) => number {
  const choices = new Map<string, Set<string>>();
  for (const path of paths) {
    for (const [place, choice] of stepsTo(path)) {
      choices.set(place, (choices.get(place) ?? new Set<string>()).add(choice));
    }
  }
  return (path) =>
    stepsTo(path).reduce((crowd, [place]) => crowd * (choices.get(place)?.size ?? 1), 1);
}

/** In each folder, the first choice is between its files and its subfolders. */
function stepsTo(path: string): [place: string, choice: string][] {
  const ending = /\.[a-z][a-z0-9]{0,6}$/.exec(path)?.[0] ?? "";
  const names = path.split("/");
  return names.flatMap((name, depth): [string, string][] => {
    const folder = [ending, ...names.slice(0, depth)].join("/");
    const kind = depth < names.length - 1 ? "folders" : "files";
    return [[folder, kind], [`${folder}\0${kind}`, name]];
  });
}
