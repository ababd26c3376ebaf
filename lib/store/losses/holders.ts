/** Whether git still has something that a snapshot has. Read-only. */

import { madeCommit, readReflogs } from "../../git/history/reflog.ts";
import { findMissingObjects, lookUpObjects } from "../../git/objects.ts";
import { FATAL, outputLines, readGit } from "../../git/read.ts";
import { mayBeStashOf } from "../../git/stash.ts";
import { readCommits } from "../snapshots/commits.ts";
import {
  commitsOf,
  type LocalRef,
  type SavedCommit,
  type SnapshotContents,
} from "../snapshots/contents.ts";
import type { Snapshot } from "../snapshots/records.ts";
import { branchOf } from "../snapshots/refs.ts";

const MOST_NEW_COMMITS = 300;
const MOST_LOOKUPS = 50_000;

/** A version of a file. */
export type FileVersion = readonly [path: string, blob?: string];

/** Where to ask git: a checkout, or the git directory of one that has gone. */
export interface GitNow {
  folder: string;
  isGone?: boolean;
  refs: readonly LocalRef[];
}

/** The blob at each of some paths in a commit. A path that it lacks is left out. */
export async function blobsAt(
  folder: string,
  commit: string | undefined,
  paths: readonly string[],
): Promise<Map<string, string>> {
  const askable = commit ? paths.filter((path) => !/[\r\n]/.test(path)) : [];
  const found = await lookUpObjects(folder, askable.map((path) => `${commit}:${path}`));
  return new Map(askable.flatMap((path) => {
    const object = found.get(`${commit}:${path}`);
    return typeof object === "object" && object.type === "blob" ? [[path, object.id]] : [];
  }));
}

/** The commits and stashes that the repository has gained since the snapshot. */
export function readNewCommits(
  { folder, refs }: GitNow,
  { head }: Snapshot,
  contents: SnapshotContents,
): Promise<SavedCommit[]> {
  const old = [...contents.refs.map(({ id }) => id), ...head ? [head] : []];
  const revisions = [...refs.map(({ id }) => id), ...old.map((id) => `^${id}`)];
  return readCommits(folder, revisions, [`-${MOST_NEW_COMMITS}`, "--remotes"], {
    mayStopShort: true,
  });
}

/** The blobs, among some versions, that a recent commit has, or a branch or stash at that path. */
export async function findHeld(
  { folder, refs }: GitNow,
  newCommits: readonly SavedCommit[],
  versions: readonly FileVersion[],
): Promise<Set<string | undefined>> {
  const held = new Set<string | undefined>(
    newCommits.flatMap(({ changes }) => changes.flatMap(([, id]) => id ?? [])),
  );
  const open = versions.filter(([path, id]) => id && !held.has(id) && !/[\r\n]/.test(path));
  const missing = await findMissingObjects(folder, open.flatMap(([, id]) => id ?? []));
  const paths = open.filter(([, id = ""]) => !missing.has(id)).map(([path]) => path);
  // A stash keeps the index in its second parent, and untracked files in its third.
  const holders = new Set([
    "HEAD",
    ...refs.flatMap(({ kind, id }) => kind === "stash" ? [id, `${id}^2`, `${id}^3`] : [id]),
  ]);
  const names = holders.values().flatMap((holder) => paths.map((path) => `${holder}:${path}`));
  for (const found of (await lookUpObjects(folder, names.take(MOST_LOOKUPS))).values()) {
    if (typeof found === "object") held.add(found.id);
  }
  const isSettled = open.every(([, id = ""]) => missing.has(id) || held.has(id));
  return isSettled ? held : held.union(await listRecentBlobs({ folder, refs }));
}

/** What the latest commits added or replaced, such as a squash merge that was edited since. */
async function listRecentBlobs({ folder, refs }: GitNow): Promise<Set<string>> {
  const { stdout } = await readGit(folder, "log", {
    flags: [
      ...["--raw", "--no-abbrev", "--no-renames", "--format=", `-${MOST_NEW_COMMITS}`],
      ...["--ignore-missing", "--stdin", "--remotes"],
    ],
    input: refs.map(({ id }) => `${id}\n`).join(""),
    // It ends early at trees that a partial clone never fetched, which errs toward a loss.
    accept: [FATAL],
  });
  return new Set(outputLines(stdout).flatMap((line) => line.split(" ").slice(2, 4)));
}

/**
 * The paths that were committed or stashed here since the snapshot. The version that it has of
 * one may be in no commit, but then it was edited further, and not thrown away.
 */
export async function findCarriedOn(
  { folder, refs, isGone }: GitNow,
  { branch }: Snapshot,
  { files }: SnapshotContents,
  newCommits: readonly SavedCommit[],
): Promise<Set<string>> {
  if (newCommits.length === 0) return new Set();
  // In the git directory, HEAD is the primary checkout's.
  const own = [...isGone ? [] : ["HEAD"], ...branch ? [`refs/heads/${branch}`] : []];
  const reflogs = await readReflogs(folder, own);
  const stashes = refs.filter((ref) => ref.kind === "stash" && mayBeStashOf(branchOf(ref), branch));
  const made = new Set([
    ...[...reflogs.values()].flat()
      .filter((entry) => madeCommit(entry) && /^commit|continue/.test(entry.message))
      .map(({ id }) => id),
    ...stashes.flatMap(({ id }) => [
      id,
      ...newCommits.find((commit) => commit.id === id)?.parents.slice(1) ?? [],
    ]),
  ]);
  const changes = newCommits.filter(({ id }) => made.has(id)).flatMap(({ changes }) => changes);
  // A commit of just what was staged has left the later edits behind.
  const staged = new Map(
    files.filter(({ status }) => status === "staged").map(({ path, blob }) => [path, blob]),
  );
  return new Set(
    changes.filter(([path, id]) => !id || id !== staged.get(path)).map(([path]) => path),
  );
}

/** Those of some commits that no branch, tag, stash, remote or HEAD leads to. */
export async function findUnreachable(
  { folder, refs }: GitNow,
  ids: readonly string[],
): Promise<Set<string>> {
  const missing = await findMissingObjects(folder, ids);
  const present = ids.filter((id) => !missing.has(id));
  if (present.length === 0) return missing;
  const { stdout } = await readGit(folder, "rev-list", {
    flags: ["--ignore-missing", "--stdin", "--not", "--all"],
    input: [...present, ...refs.map(({ id }) => `^${id}`)].map((line) => `${line}\n`).join(""),
  });
  return missing.union(new Set(outputLines(stdout)));
}

/** The commits of a tip that nothing leads to, and that were not rebased, amended or picked. */
export function findDropped(
  tip: string,
  saved: readonly SavedCommit[],
  unreachable: ReadonlySet<string>,
  newCommits: readonly SavedCommit[],
): SavedCommit[] {
  const isRewritten = (old: SavedCommit): boolean =>
    newCommits.some(({ authored, subject, parents }) =>
      authored === old.authored && (subject === old.subject || parents[0] === old.parents[0])
    );
  return commitsOf(tip, saved).filter((one) => unreachable.has(one.id) && !isRewritten(one));
}
