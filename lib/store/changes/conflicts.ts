/** Which pieces of unfinished work would conflict, by three-way merges in memory. Read-only. */

import type { Places } from "../../base/places.ts";
import { blobIdOf, blobIdOfFile, formatOf } from "../files/checksum.ts";
import { findEnclosing, parentPath, pathIn } from "../files/manifest.ts";
import { compareStates, type FileChange, type StateComparison } from "./compare.ts";
import { stateOfCommit, type VersionOfFile } from "./state.ts";
import { readTexts } from "./texts.ts";
import { findForkPoint, isIgnored } from "./work.ts";

/** Two pieces of work, and the paths that a merge of them would stop at. */
export interface Conflict<Work> {
  between: [Work, Work];
  paths: string[];
}

/** Git's own threshold for taking an added file to be a deleted one, renamed. */
const RENAME_SHARE = 0.5;

/**
 * The conflicts among the works of one repository, whose git directory is `folder`. With `only`,
 * just those of that work. Each `comparison` is from `compareWithBase`. Two works that change no
 * path in common cost no process.
 */
export async function findConflicts<Work extends { comparison: StateComparison }>(
  places: Places,
  folder: string,
  works: readonly Work[],
  only?: Work,
): Promise<Conflict<Work>[]> {
  const sides = works.map((work) => ({ work, changes: byPath(work.comparison) }));
  const pairs = sides.flatMap((a, index) =>
    (only ? a.work === only ? sides.toSpliced(index, 1) : [] : sides.slice(index + 1))
      .map((b) => [a, b] as const)
  );
  const found = await Promise.all(pairs.map(async ([a, b]): Promise<Conflict<Work>> => {
    const shared = [...a.changes.keys()].filter((path) => b.changes.has(path));
    const stopped = shared.length > 0
      ? await merge(places, folder, [a.work.comparison, b.work.comparison], shared)
      : [];
    const paths = [
      ...stopped,
      ...filesAtFolders(a.changes, b.changes),
      ...filesAtFolders(b.changes, a.changes),
    ];
    return { between: [a.work, b.work], paths: [...new Set(paths)].sort() };
  }));
  return found.filter(({ paths }) => paths.length > 0);
}

type ChangesByPath = ReadonlyMap<string, FileChange>;

function byPath({ changes }: StateComparison): ChangesByPath {
  return new Map(changes.filter(({ after }) => !isIgnored(after)).map((one) => [one.path, one]));
}

/** Where one side has written a file, and the other has written below a folder of that name. */
function filesAtFolders(one: ChangesByPath, other: ChangesByPath): string[] {
  const written = (changes: ChangesByPath): string[] =>
    changes.values().filter(({ after }) => after).map(({ path }) => path).toArray();
  const files = new Set(written(one));
  return written(other).flatMap((path) => findEnclosing(files, parentPath(path)) ?? []);
}

/** Those of some paths at which a merge of two works would stop. */
async function merge(
  places: Places,
  folder: string,
  works: [StateComparison, StateComparison],
  paths: readonly string[],
): Promise<string[]> {
  const [{ to: a }, { to: b }] = works;
  // One may build on the other, so their own fork point is the base.
  const base = stateOfCommit(await findForkPoint(folder, a.head, b.head));
  const compared = await compareStates({ folder }, [[base, a], [base, b]]);
  const [ours, theirs] = [byPath(compared[0]), byPath(compared[1])];
  const wanted = paths.filter((path) => ours.has(path) && theirs.has(path));
  const [originals, ourSide, theirSide] = await Promise.all([
    readTexts(places, folder, base, wanted.flatMap((path) => ours.get(path)?.before ?? [])),
    readSide(places, folder, compared[0], wanted),
    readSide(places, folder, compared[1], wanted),
  ]);
  const { mergesCleanly, shareOfLines } = await import("../../base/text/diff.ts");
  const forks = works.map(byPath);
  return wanted.filter((path) => {
    const before = ours.get(path)?.before;
    const original = before ? normalise(originals.get(before)) : "";
    const [one, other] = [ourSide, theirSide].map((side) =>
      side.written.get(path) ??
        side.added.find(({ blob, text }) =>
          blob === before?.blob ||
          (text && original && shareOfLines(text, original) >= RENAME_SHARE)
        )
    );
    if (!one || !other) return one !== other;
    if (one.path !== other.path && one.path !== path && other.path !== path) return true;
    // Work that was squashed into the default branch is what the other has started from.
    const startedFrom = forks.map((changes) => changes.get(path)?.before?.blob);
    if (one.blob === startedFrom[1] || other.blob === startedFrom[0]) return false;
    if (new Set([one.blob, other.blob, before?.blob ?? ""]).size < 3) return false;
    if (original === undefined || one.text === undefined || other.text === undefined) return true;
    return !mergesCleanly(original, one.text, other.text);
  });
}

/** One side's version of a file. It has no text if it cannot be merged by lines. */
interface Merged {
  path: string;
  blob: string | undefined;
  text: string | undefined;
}

/** Its versions of some paths and, if it has deleted any, the files that they may have become. */
async function readSide(
  places: Places,
  folder: string,
  comparison: StateComparison,
  paths: readonly string[],
): Promise<{ written: Map<string, Merged>; added: Merged[] }> {
  const { to: state } = comparison;
  const changes = byPath(comparison);
  const written = paths.flatMap((path) => changes.get(path)?.after ?? []);
  const added = written.length === paths.length
    ? []
    : [...changes.values()].flatMap(({ before, after }) => !before && after ? [after] : []);
  const texts = await readTexts(places, folder, state, [...written, ...added]);
  const format = formatOf(state.head ?? "");
  const describe = (version: VersionOfFile): Merged => {
    const { path, target, blob, kind } = version;
    return {
      path,
      blob: blob ??
        (target === undefined
          ? blobIdOfFile(pathIn(state.folder ?? "", path), format)
          : blobIdOf(target, format)),
      text: kind === "file" ? normalise(texts.get(version)) : undefined,
    };
  };
  return {
    written: new Map(written.map((version) => [version.path, describe(version)])),
    added: added.map(describe),
  };
}

/** Git may convert line endings at a commit, so they are no conflict. */
function normalise(text: unknown): string | undefined {
  return typeof text === "string" ? text.replaceAll("\r\n", "\n") : undefined;
}
