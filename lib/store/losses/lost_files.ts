/** Which of a snapshot's files are lost, judged by what is left of their content. Read-only. */

import { lstat } from "../../base/files/read.ts";
import { findMissingObjects } from "../../git/objects.ts";
import { databaseOf } from "../files/databases.ts";
import { type FileEntry, hasSameContent, isBlob, isMissing, readEntry } from "../files/manifest.ts";
import type { SnapshotFile } from "../snapshots/contents.ts";
import type { CheckoutSurvey } from "../snapshots/survey.ts";
import type { Change, LossComparison } from "./comparison.ts";
import { blobsAt, findCarriedOn, findHeld, readCheckedOutTest, wasResetAway } from "./holders.ts";
import { isDatabaseByName, isInUse, isMadeAnew, LEAST_SHARE, readMeasures } from "./remains.ts";
import { BoundedReader } from "./wording.ts";

/** A file whose work is nowhere to be found. */
export interface LostFile extends SnapshotFile {
  /** A `reverted` file has its committed or staged form again. `recover` leaves an `overwritten` one. */
  fate: "deleted" | "reverted" | "overwritten";
  /** Whether git, or a copy of a tracked file, took its place. Then any amount of work counts. */
  isReset: boolean;
  /** Whether the work is only a few lines. */
  isSmall: boolean;
  /** Whether the snapshot's commit has no file at its path. */
  isNew?: boolean;
}

export function listChanges(saved: readonly SnapshotFile[], survey?: CheckoutSurvey): Change[] {
  if (!survey) return saved.map((file) => ({ file, now: undefined }));
  const { root } = survey.checkout;
  const unsaved = new Map(survey.files.map((file) => [file.path, file]));
  const stagedIds = new Set(survey.staged.map(({ id }) => id));
  const paths = new Set(saved.map(({ path }) => path));
  return saved.flatMap((file): Change[] => {
    const { path, blob = "" } = file;
    // Side files come and go while a database is in use. They are lost only with it.
    if (stagedIds.has(blob) || databaseOf(path, (one) => paths.has(one))) return [];
    const now = unsaved.get(path) ?? readEntry(root, path);
    if (hasSameContent(root, file, now)) return [];
    if (now.kind === "folder" || isMissing(root, path)) return [{ file, now: undefined }];
    return now.kind === "obstacle" ? [] : [{ file, now }];
  });
}

export async function findLostFiles(
  changes: readonly Change[],
  comparison: LossComparison,
): Promise<LostFile[]> {
  const { snapshot, saved, survey, git, newCommits } = comparison;
  const { root } = snapshot.checkout;
  const arrived = survey ? listArrived(saved, survey) : [];
  const sizes = new Set(changes.map(({ file }) => file.size));
  const movedTo = arrived.filter(({ size }) => sizes.has(size));
  const moved = readBlobIds(root, movedTo, changes[0]?.file.blob);
  const held = await findHeld(git, newCommits, changes.map(({ file }) => [file.path, file.blob]));
  const open = changes.filter(({ file, now }) =>
    !held.has(file.blob) && !(now && isDatabaseByName(file) && isInUse(root, file, now)) &&
    !moved.has(file.blob ?? "")
  );
  if (open.length === 0) return [];

  const carriedOn = await findCarriedOn(git, snapshot, saved, newCommits);
  const base = await blobsAt(git.folder, snapshot.head, open.map(({ file }) => file.path));
  const classify = await readFates(open, base, comparison);
  const committed = survey ? Array.from(carriedOn, (path) => readEntry(root, path)) : [];
  const measure = await readMeasures(open, base, [...arrived, ...committed], comparison);
  return open.flatMap((change) => {
    const { file } = change;
    const { fate, isReset: wasReset } = classify(change);
    const { share, isSmall, isBySize } = measure(change);
    const isCarriedOn = carriedOn.has(file.path);
    const isReset = wasReset && !isCarriedOn;
    const isLost = isCarriedOn
      ? !isSmall && !isBySize && share < LEAST_SHARE
      : share < (isReset || fate === "reverted" ? 1 : fate === "deleted" ? 1 / 2 : LEAST_SHARE);
    return isLost ? [{ ...file, fate, isReset, isSmall, isNew: !base.has(file.path) }] : [];
  });
}

/** Leaves the id of its content in each entry, in the hash format of `sample`, and gives the ids. */
function readBlobIds(root: string, entries: readonly FileEntry[], sample?: string): Set<string> {
  for (const entry of entries) isBlob(root, entry, sample);
  return new Set(entries.flatMap(({ blob }) => blob ?? []));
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

/** Tells what has taken a file's place. `base` has the blobs of the snapshot's commit. */
async function readFates(
  changes: readonly Change[],
  base: ReadonlyMap<string, string>,
  { snapshot: { checkout: { root, gitDir }, head }, saved, survey, git }: LossComparison,
): Promise<(change: Change) => Pick<LostFile, "fate" | "isReset">> {
  const present = changes.flatMap(({ file, now }) => now ? [{ file, now }] : []);
  const committed = await blobsAt(root, survey?.head, present.map(({ file }) => file.path));
  const isCheckedOut = await readCheckedOutTest(root, committed.values());
  const unsaved = new Map(survey?.files.map((file) => [file.path, file]));
  const staged = new Map(
    saved.filter(({ status }) => status === "staged").map((file) => [file.path, file]),
  );
  const reader = new BoundedReader();
  const affordable = present.map(({ now }) => now).filter(({ size }) => reader.admit(size));
  readBlobIds(root, affordable, present[0]?.file.blob);
  const idsOf = (wanted: (now: SnapshotFile) => boolean | undefined): [string, string][] =>
    present.flatMap(({ now: { path, blob, size } }) => {
      const entry = unsaved.get(path);
      return entry && blob && size > 0 && wanted(entry) ? [[path, blob]] : [];
    });
  // `git checkout COMMIT -- FILE` stages what it writes.
  const fromCommits = await findHeld(git, [], idsOf(({ isStaged }) => isStaged));
  const ignored = idsOf(({ status }) => status === "ignored").map(([, id]) => id);
  const copies = new Set(ignored).difference(await findMissingObjects(git.folder, ignored));
  const isOlderHead = head && survey?.head && survey.head !== head &&
    await wasResetAway(root, survey.head, head);
  const indexedAt = lstat(`${gitDir}/index`)?.mtime?.getTime() ?? Infinity;

  return ({ file, now }) => {
    if (!now) return { fate: "deleted", isReset: false };
    const [blob, stagedForm] = [committed.get(file.path), staged.get(file.path)];
    const isCommitted = blob !== undefined && (!unsaved.has(file.path) || isCheckedOut(now, blob));
    const isStaged = stagedForm !== undefined && hasSameContent(root, stagedForm, now);
    // Git makes a new file and then writes its index. An editor seldom does both.
    const isByGit = indexedAt >= now.mtime && isMadeAnew(root, file) !== false;
    return {
      fate: isStaged || (isCommitted && (isOlderHead || blob === base.get(file.path)))
        ? "reverted"
        : "overwritten",
      isReset: copies.has(now.blob ?? "") ||
        (isByGit && (isCommitted || isStaged || fromCommits.has(now.blob))),
    };
  };
}
