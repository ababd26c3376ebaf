/**
 * What a snapshot has that is now lost: deleted or put back to its committed form, and in no commit
 * or stash. An edit, a move, a commit, a stash and a rebase lose nothing. Read-only.
 */

import { readLfsPointers } from "../../git/lfs.ts";
import { mayBeStashOf } from "../../git/stash.ts";
import { exists, MAX_TEXT_BYTES, readBytes } from "../../base/files/read.ts";
import { probeSync } from "../../base/probe.ts";
import { blobIdOf, formatOf, startHash } from "../files/checksum.ts";
import { databaseOf } from "../files/databases.ts";
import {
  type FileEntry,
  hasSameContent,
  isBlob,
  isMissing,
  pathIn,
  readEntry,
} from "../files/manifest.ts";
import {
  commitsOf,
  type LocalRef,
  type SavedCommit,
  savedTips,
  type SnapshotContents,
  type SnapshotFile,
} from "../snapshots/contents.ts";
import {
  blobsAt,
  type FileVersion,
  findCarriedOn,
  findDropped,
  findHeld,
  findUnreachable,
  type GitNow,
  readNewCommits,
} from "./holders.ts";
import type { Snapshot } from "../snapshots/records.ts";
import { branchOf, readWatchedRefs } from "../snapshots/refs.ts";
import type { CheckoutSurvey } from "../snapshots/survey.ts";

/** A branch, stash or detached HEAD, with those of its commits that were lost. */
export interface LostTip extends LocalRef {
  commits: SavedCommit[];
  /** Whether each file that they change has been edited on since, as after `stash pop`. */
  isCarriedOn?: boolean;
}

/** What a snapshot has that the present lacks. */
export interface Missing {
  deleted: SnapshotFile[];
  reverted: SnapshotFile[];
  /** Changed again since, which is no loss. */
  edited: SnapshotFile[];
  tips: LostTip[];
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

/** Compares a snapshot with a survey of its checkout or, without one, with the checkout gone. */
export async function compareWithPresent(
  snapshot: Snapshot,
  contents: SnapshotContents,
  survey: CheckoutSurvey | undefined,
): Promise<Missing> {
  const { root, commonDir } = snapshot.checkout;
  const changes = survey
    ? await compareFiles(contents.files, survey)
    : { deleted: contents.files, reverted: [], edited: [] };
  const tips = savedTips(contents);
  if (!survey && (!exists(commonDir) || snapshot.series.record?.isReplaced)) {
    const all = tips.map((tip) => ({ ...tip, commits: commitsOf(tip.id, contents.commits) }));
    return { ...changes, tips: all };
  }
  const git: GitNow = survey
    ? { folder: root, refs: survey.refs }
    : { folder: commonDir, isGone: true, refs: (await readWatchedRefs(commonDir)).local };
  const moved = tips.filter((tip) => !git.refs.some(({ id }) => id === tip.id));
  const gone = [...changes.deleted, ...changes.reverted];
  if (gone.length + moved.length === 0) return { ...changes, tips: [] };

  const newCommits = await readNewCommits(git, snapshot, contents);
  const suspects = moved.flatMap(({ id }) => commitsOf(id, contents.commits)).map(({ id }) => id);
  const unreachable = await findUnreachable(git, suspects);
  const dropped = moved.filter(({ id }, at) => moved.findIndex((tip) => tip.id === id) === at)
    .map((tip) => ({
      ...tip,
      commits: findDropped(tip.id, contents.commits, unreachable, newCommits),
    }));
  const held = await findHeld(git, newCommits, [
    ...gone.map(({ path, blob }): FileVersion => [path, blob]),
    ...dropped.flatMap(({ commits }) => lastVersions(commits)),
  ]);
  const carriedOn = await findCarriedOn(git, snapshot, contents, newCommits);
  const isLost = ({ path, blob }: SnapshotFile): boolean => !held.has(blob) && !carriedOn.has(path);
  // After `reset --soft` or `stash pop`, what the commits held is in the folder.
  const isKept = ([path, id]: FileVersion): boolean =>
    !id || held.has(id) || (survey !== undefined && isBlob(root, readEntry(root, path), id));
  const arrived = new Set(survey && listArrived(contents.files, survey).map(({ path }) => path));
  const isEditedOn = (version: FileVersion): boolean =>
    arrived.has(version[0]) || carriedOn.has(version[0]) || isKept(version);
  return {
    deleted: changes.deleted.filter(isLost),
    reverted: changes.reverted.filter(isLost),
    edited: changes.edited,
    tips: dropped.filter(({ commits }) => !lastVersions(commits).every(isKept)).map((tip) => ({
      ...tip,
      isCarriedOn: lastVersions(tip.commits).every(isEditedOn),
      isElsewhere: belongsElsewhere(tip, snapshot, git.refs),
    })),
  };
}

/** Whether a tip is another worktree's, which alone can tell whether its work went on there. */
function belongsElsewhere(tip: LocalRef, snapshot: Snapshot, refs: readonly LocalRef[]): boolean {
  const branch = branchOf(tip);
  const isOf = (name: string | undefined): boolean =>
    tip.kind === "stash" ? mayBeStashOf(branch, name) : branch === name;
  if (tip.kind === "head" || isOf(snapshot.branch)) return false;
  return branch === undefined ||
    refs.some(({ name, isElsewhere }) => isElsewhere && isOf(name));
}

/** The files that are new, or have other content than was saved. A later time alone is no change. */
function listArrived(
  saved: readonly SnapshotFile[],
  { checkout, files }: CheckoutSurvey,
): SnapshotFile[] {
  const before = new Map(
    saved.filter(({ status }) => status !== "staged").map((file) => [file.path, file]),
  );
  return files.filter((now) => {
    const file = before.get(now.path);
    return !file || !hasSameContent(checkout.root, file, now);
  });
}

/** The form in which some commits, newest first, leave each file that they change. */
function lastVersions(commits: readonly SavedCommit[]): FileVersion[] {
  const oldestFirst = commits.toReversed().flatMap(({ changes }) => changes);
  return [...new Map(oldestFirst.map((version) => [version[0], version])).values()];
}

async function compareFiles(
  saved: readonly SnapshotFile[],
  survey: CheckoutSurvey,
): Promise<Omit<Missing, "tips">> {
  const { root } = survey.checkout;
  const unsaved = new Map(survey.files.map((file) => [file.path, file]));
  const stagedIds = new Set(survey.staged.map(({ id }) => id));
  const savedPaths = new Set(saved.map(({ path }) => path));
  // Side files come and go while a database is in use. They are lost only with it.
  const isSideFile = (path: string): boolean => !!databaseOf(path, (one) => savedPaths.has(one));
  const differing = saved.filter(({ path, blob = "" }) => !stagedIds.has(blob) && !isSideFile(path))
    .map((file) => ({ file, now: unsaved.get(file.path) ?? readEntry(root, file.path) }))
    .filter(({ file, now }) => !hasSameContent(root, file, now));
  const committed = await blobsAt(root, survey.head, differing.map(({ file }) => file.path));
  const isCheckedOut = await readCheckedOutTest(root, committed.values());
  const bySize = Map.groupBy(listArrived(saved, survey), ({ size }) => size);
  const isMoved = (file: SnapshotFile): boolean =>
    (bySize.get(file.size) ?? []).some((other) => hasSameContent(root, file, other));

  const stagedForms = new Map(
    saved.filter(({ status }) => status === "staged").map((file) => [file.path, file]),
  );
  const result: Omit<Missing, "tips"> = { deleted: [], reverted: [], edited: [] };
  for (const { file, now } of differing) {
    const blob = committed.get(file.path);
    const isGone = now.kind === "folder" || isMissing(root, file.path);
    if (!isGone && now.kind === "obstacle") continue;
    // `git restore` goes back to the staged form, where there is one.
    const staged = stagedForms.get(file.path);
    const isReverted = (blob && (!unsaved.has(file.path) || isCheckedOut(now, blob))) ||
      (staged && hasSameContent(root, staged, now));
    if (!isGone && !isReverted) result.edited.push(file);
    else if (!isMoved(file)) result[isGone ? "deleted" : "reverted"].push(file);
  }
  return result;
}
