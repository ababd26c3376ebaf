/** Whether files may be discarded: only those that neither a snapshot nor git would still have. */

import { join, relative } from "node:path";
import type { Checkout } from "../../git/checkout.ts";
import { nulFields, outputLines, readGit } from "../../git/read.ts";
import { listDifferences } from "../../model/worktree/differences.ts";
import type { SnapshotFile } from "../../store/snapshots/contents.ts";
import {
  areKnownToFit,
  type LeftOut,
  listUnsaved,
  pastLimits,
} from "../../store/snapshots/left_out.ts";
import { whyNoSnapshots } from "../../store/snapshots/occasion.ts";
import { totalSize } from "../../store/files/manifest.ts";
import { lstat } from "../../base/files/read.ts";
import type { Places } from "../../base/places.ts";
import { inspectSettings, type Settings } from "../../base/settings.ts";
import { formatBytes, listSome, plural } from "../../base/text/format.ts";
import type { Discard } from "./discards.ts";
import type { DroppedStash } from "./git_discards.ts";

/** What a command does away with, short of a whole repository or worktree. */
export interface Discarded {
  discards: readonly Discard[];
  stashes: readonly DroppedStash[];
  /** Submodules inside a folder that is removed. The snapshot around them does not enter them. */
  submodules: readonly Checkout[];
}

/** Past this many with one reason, files share a line. */
const MOST_LINES = 5;

const FIX =
  "Fix: move or copy what is still wanted out of the way, or leave it out of the command.";

/** A line for each file that would be gone for good, below a heading for its checkout. */
export async function describeDiscarded(
  { discards, stashes, submodules }: Discarded,
  places: Places,
): Promise<string[]> {
  if (discards.length + stashes.length + submodules.length === 0) return [];
  const settings = inspectSettings(places).values;
  const isCovered = ({ checkout }: { checkout: Checkout }): boolean =>
    !whyNoSnapshots({ places, settings }, checkout);
  const byRoot = Map.groupBy(discards, ({ checkout }) => checkout.root);
  const lines = (await Promise.all([
    ...[...byRoot].map(async ([root, group]) =>
      group.some(isCovered) ? describe(root, await findLost(group, places, settings)) : []
    ),
    ...submodules.filter((checkout) => isCovered({ checkout })).map(async (checkout) =>
      describe(
        checkout.root,
        (await listUnsaved(places, checkout)).filter(({ isStaged }) => !isStaged).map((file) => ({
          ...file,
          reason: "in a submodule",
        })),
      )
    ),
    ...stashes.filter(isCovered).map(async (stash) =>
      describe(`a stash of ${stash.checkout.root}`, await findLostInStash(stash, settings))
    ),
  ])).flat();
  return lines.length > 0 ? [...lines, FIX] : [];
}

/** What is lost to the discards in one checkout. */
async function findLost(
  discards: readonly Discard[],
  places: Places,
  settings: Settings,
): Promise<LeftOut[]> {
  const checkout = discards[0]?.checkout;
  if (!checkout) return [];
  const { root } = checkout;
  const paths = discards.flatMap(({ paths }) => paths)
    .map((path) => relative(root, path).replaceAll("\\", "/") || ".");
  if (areKnownToFit(places, settings, checkout, paths)) return [];
  const lost = pastLimits(settings, await listUnsaved(places, checkout)).filter((file) =>
    discards.some(({ destroys }) => destroys(file)) && holdsData(join(root, file.path))
  );
  const inGit = await findHeldByGit(root, lost.filter(({ status }) => status === "changed"));
  return lost.filter(({ path }) => !inGit.has(path));
}

/** Of files that look changed, those that were only touched, renamed or made executable. */
async function findHeldByGit(root: string, files: readonly SnapshotFile[]): Promise<Set<string>> {
  if (files.length === 0) return new Set();
  const [{ changed, hidden }, committed] = await Promise.all([
    listDifferences(root, { hidden: "compare" }),
    listBlobs(root, "HEAD"),
  ]);
  const differing = new Set([...changed.map(({ path }) => path), ...hidden]);
  const ids = new Set(committed.map(({ blob }) => blob));
  const sizes = new Set(committed.map(({ size }) => size));
  const onDisk = await hashFiles(root, files.filter(({ size }) => sizes.has(size)));
  return new Set(
    files.map(({ path }) => path)
      .filter((path) => !differing.has(path) || ids.has(onDisk.get(path) ?? "")),
  );
}

/** A socket or a pipe is in no snapshot either, and is no loss. */
function holdsData(path: string): boolean {
  const info = lstat(path);
  return info !== undefined && (info.isFile || info.isDirectory);
}

/** What a stash adds to its commit, is past the limits, and has not been applied. */
async function findLostInStash(
  { checkout: { root }, name }: DroppedStash,
  settings: Settings,
): Promise<LeftOut[]> {
  const { stdout } = await readGit(root, "log", {
    flags: ["--walk-reflogs", "--ignore-missing", "--format=%H %P"],
    names: ["refs/stash"],
  });
  const index = Number(name?.replace(/^.*@\{|\}$/g, ""));
  const dropped = outputLines(stdout).filter((_, at) => name === undefined || at === index);
  const lost = await Promise.all(dropped.map(async (line) => {
    const [edits, base, , untracked] = line.split(" ");
    const [before = [], head = [], ...after] = await Promise.all(
      [base, "HEAD", edits, untracked].map((commit) => commit ? listBlobs(root, commit) : []),
    );
    const committed = new Set([...before, ...head].map(({ blob }) => blob));
    return pastLimits(settings, after.flat().filter(({ blob }) => !committed.has(blob)));
  }));
  const onDisk = await hashFiles(root, lost.flat());
  return lost.flat().filter(({ path, blob }) => onDisk.get(path) !== blob);
}

/** The files of a commit. An unborn branch has none. */
async function listBlobs(root: string, commit: string): Promise<SnapshotFile[]> {
  const options = { flags: ["-r", "-z", "--long"], names: [commit], accept: [0, 128] };
  return nulFields((await readGit(root, "ls-tree", options)).stdout).flatMap((line) => {
    const [, blob, size, path] = /^\d+ blob (\w+) +(\d+)\t(.*)$/s.exec(line) ?? [];
    if (!path) return [];
    return [{
      path,
      blob,
      size: Number(size),
      kind: "file",
      mode: 0,
      mtime: 0,
      status: "changed",
    }];
  });
}

/** The id as a blob of each file that is on disk with that very size, by its path. */
async function hashFiles(
  root: string,
  files: readonly SnapshotFile[],
): Promise<Map<string, string | undefined>> {
  const paths = files.filter(({ path, size }) => {
    const info = lstat(join(root, path));
    return info?.isFile && info.size === size && !/^"|[\r\n]/.test(path);
  }).map(({ path }) => path);
  if (paths.length === 0) return new Map();
  const options = { flags: ["--no-filters", "--stdin-paths"], input: `${paths.join("\n")}\n` };
  const ids = outputLines((await readGit(root, "hash-object", options)).stdout);
  return new Map(paths.map((path, at) => [path, ids[at]]));
}

function describe(place: string, lost: readonly LeftOut[]): string[] {
  const sized = ({ path, size }: LeftOut): string => `${path} (${formatBytes(size)})`;
  const byReason = Map.groupBy(lost.toSorted((a, b) => b.size - a.size), ({ reason }) => reason);
  const lines = [...byReason].flatMap(([reason, files]) => {
    if (files.length <= MOST_LINES) return files.map((file) => `- ${sized(file)}: ${reason}`);
    const sum = `${plural(files.length, "file")}, ${formatBytes(totalSize(files))} in all`;
    return [`- ${listSome(files.map(sized))} (${sum}): ${reason}`];
  });
  return lines.length > 0 ? [`In ${place}, no snapshot can hold:`, ...lines] : [];
}
