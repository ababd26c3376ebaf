/** Whether git still has something that a snapshot has. Read-only. */

import { MAX_TEXT_BYTES, readBytes } from "../../base/files/read.ts";
import { probeSync } from "../../base/probe.ts";
import { madeCommit, readReflogs, type Reflog } from "../../git/history/reflog.ts";
import { readLfsPointers } from "../../git/lfs.ts";
import { findMissingObjects, lookUpObjects } from "../../git/objects.ts";
import { FATAL, inputLines, outputLines, readGit } from "../../git/read.ts";
import { mayBeStashOf } from "../../git/stash.ts";
import { blobIdOf, formatOf, startHash } from "../files/checksum.ts";
import { type FileEntry, isBlob, pathIn } from "../files/manifest.ts";
import { readCommits } from "../snapshots/commits.ts";
import type {
  LocalRef,
  SavedCommit,
  SnapshotContents,
  SnapshotFile,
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
  if (open.length === 0) return held;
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
  { branch, head }: Snapshot,
  files: readonly SnapshotFile[],
  newCommits: readonly SavedCommit[],
): Promise<Set<string>> {
  if (newCommits.length === 0) return new Set();
  // In the git directory, HEAD is the primary checkout's.
  const own = [...isGone ? [] : ["HEAD"], ...branch ? [`refs/heads/${branch}`] : []];
  const reflogs = await readReflogs(folder, own);
  const stashes = refs.filter((ref) => ref.kind === "stash" && mayBeStashOf(branchOf(ref), branch));
  const made = new Set([
    ...[...reflogs.values()].flatMap((log) => log.slice(lastResetTo(head, log) + 1))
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

/** Where in a reflog HEAD was last reset to a commit from another one, or -1. */
function lastResetTo(head: string | undefined, log: Reflog): number {
  return log.findLastIndex(({ id, message }, at) =>
    id === head && message.startsWith("reset") && log[at - 1]?.id !== head
  );
}

/** Whether a commit was HEAD before a reset to `head`, and so is older than what was edited there. */
export async function wasResetAway(root: string, commit: string, head: string): Promise<boolean> {
  const log = (await readReflogs(root, ["HEAD"])).get("HEAD") ?? [];
  return log.slice(0, lastResetTo(head, log) + 1).some(({ id }) => id === commit);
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
    input: inputLines([...present, ...refs.map(({ id }) => `^${id}`)]),
  });
  return missing.union(new Set(outputLines(stdout)));
}

/**
 * Whether a file is what git would check out for a blob: its bytes, with either line ending, or the
 * content that it points to in git-lfs. Index flags and filters could hide an edit from git itself.
 */
export async function readCheckedOutTest(
  root: string,
  blobs: Iterable<string>,
): Promise<(now: FileEntry, blob: string) => boolean> {
  const pointers = await readLfsPointers(root, blobs);
  return (now, blob) => {
    if (isBlob(root, now, blob)) return true;
    const same = probeSync(() => {
      const bytes = readBytes(pathIn(root, now.path), Infinity) ?? new Uint8Array();
      if (pointers.has(blob)) {
        return startHash("sha256").update(bytes).digest("hex") === pointers.get(blob);
      }
      const isText = bytes.length <= MAX_TEXT_BYTES && bytes.includes(0x0d);
      return isText &&
        blobIdOf(
            bytes.filter((byte, at) => byte !== 0x0d || bytes[at + 1] !== 0x0a),
            formatOf(blob),
          ) === blob;
    });
    return now.kind === "file" && same.ok && same.value;
  };
}
