/** Making a checkout that has nothing of its own into what a parcel holds, as a rewind would. */

import { StewardError } from "../../base/errors.ts";
import { isWithin } from "../../base/files/paths.ts";
import { join, resolve } from "../../base/files/quick_path.ts";
import type { Places } from "../../base/places.ts";
import { inspectSettings } from "../../base/settings.ts";
import { listSome } from "../../base/text/format.ts";
import type { Checkout } from "../../git/checkout.ts";
import { NO_HOOKS, writeGit } from "../../git/write.ts";
import { worktreesFolders } from "../../model/worktree/conventions.ts";
import { compareStates } from "../../store/changes/compare.ts";
import { stateOfFiles } from "../../store/changes/state.ts";
import { databaseOf } from "../../store/files/databases.ts";
import { isMissing } from "../../store/files/manifest.ts";
import { reserveSpool } from "../../store/objects/history.ts";
import type { BlobSource } from "../../store/objects/read.ts";
import { readContents } from "../../store/snapshots/read.ts";
import { addMark, type Snapshot, type SnapshotReason } from "../../store/snapshots/records.ts";
import { takeSnapshot } from "../../store/snapshots/take.ts";
import { restage } from "../recover/worktree.ts";
import { checkOutFiles } from "../rewind/committed.ts";
import { changeFiles } from "../rewind/files.ts";
import { findOpenDatabases } from "../rewind/others.ts";
import { moveRef } from "./commits.ts";
import type { PresentWork } from "./incoming.ts";
import { MAX_PARCEL_BYTES, MAX_PARCEL_FILES, type ParcelContents } from "./parcel.ts";

/** A snapshot that holds all that a parcel can, even where snapshots are off or limited. */
async function save(places: Places, checkout: Checkout, reason: SnapshotReason): Promise<Snapshot> {
  const megabytes = MAX_PARCEL_BYTES / 1e6;
  const settings = {
    ...inspectSettings(places).values,
    snapshotFiles: MAX_PARCEL_FILES,
    snapshotFileMegabytes: megabytes,
    snapshotMegabytes: megabytes,
    snapshotStoreMegabytes: Infinity,
  };
  const occasion = { places, settings, reason, now: Date.now(), isRequired: true };
  return (await takeSnapshot(checkout, occasion)).snapshot as Snapshot;
}

/** Throws unless each file that may be replaced is in the snapshot that it gives. */
export async function savePresent(
  places: Places,
  { survey, files }: PresentWork,
  incoming: ParcelContents,
): Promise<Snapshot> {
  const snapshot = await save(places, survey.checkout, "before-recover");
  const { files: saved } = await readContents(places, snapshot);
  const safe = new Set([...saved, ...incoming.files].map(({ blob }) => blob));
  const unsaved = files.find(({ blob }) => !safe.has(blob));
  if (!unsaved) return snapshot;
  throw new StewardError(`"${unsaved.path}" could not be saved first`, {
    fix: "Nothing was changed. See that the disk has room, and run this again.",
  });
}

/** What was replaced was meant to go, so nobody is to be told of it as a loss. */
export async function saveUpdated(places: Places, before: Snapshot): Promise<void> {
  for (const mark of ["told", "dismissed"] as const) addMark(before, mark);
  await save(places, before.checkout, "after-recover");
}

export interface CheckoutUpdate {
  store: BlobSource;
  contents: ParcelContents;
  head: string;
  branch: string | undefined;
  /** The paths that are not to be touched. */
  staying: ReadonlySet<string>;
}

/** Sets the files, the index and HEAD. Only the paths that differ are written. */
export async function updateCheckout(
  places: Places,
  { survey, files, surveyedAt }: PresentWork,
  { store, contents, head, branch, staying }: CheckoutUpdate,
): Promise<void> {
  const { root } = survey.checkout;
  const source = { folder: root };
  const from = stateOfFiles(survey.head, { files, removals: survey.removals });
  const to = stateOfFiles(head, contents);
  const [compared] = await compareStates(source, [[from, to]], { withSessionFiles: true });
  const changes = compared.changes.filter(({ path, before, after }) =>
    !staying.has(path) && !before?.isSubmodule && !after?.isSubmodule &&
    // A committed file that is missing and not deleted is outside a sparse checkout.
    !(before?.status === "committed" && isMissing(root, path))
  );
  const nested = [
    ...survey.repositories.map((path) => join(root, path)),
    ...worktreesFolders(root),
  ];
  const stray = changes.find(({ path }) =>
    nested.some((one) => isWithin(resolve(one), join(root, path)))
  );
  if (stray) {
    throw new StewardError(`"${stray.path}" would be written into another checkout`, {
      fix: "Nothing was changed. Move that file or that checkout, and run this again.",
    });
  }
  const paths = new Set(changes.map(({ path }) => path));
  const groups = Map.groupBy(
    changes,
    ({ path }) => databaseOf(path, (one) => paths.has(one)) ?? path,
  );
  const [open] = await findOpenDatabases(root, groups);
  if (open) {
    throw new StewardError(`it would replace "${open[0]}", ${open[1]}`, {
      fix: "Nothing was changed. Stop what has it open, and run this again.",
    });
  }
  using spool = reserveSpool(places);
  const fromCommit = changes.filter(({ after }) => after?.status === "committed")
    .map(({ path }) => path);
  const committed = await checkOutFiles(source, head, fromCommit, spool.path, {
    withFilters: true,
  });

  // The index is first, so that a lock on it stops this before any file has changed.
  const flags = ["--reset", "--no-recurse-submodules"];
  await writeGit(root, "read-tree", { flags, names: [head], config: NO_HOOKS });
  if (branch === undefined) await moveRef(root, "HEAD", head, survey.head);
  else if (branch === survey.branch) await moveRef(root, `refs/heads/${branch}`, head, survey.head);
  else {
    await writeGit(root, "symbolic-ref", {
      names: ["HEAD", `refs/heads/${branch}`],
      config: NO_HOOKS,
    });
  }
  const sources = { store, committed, savedAt: surveyedAt };
  const { failed } = await changeFiles(root, [...groups.values()], sources);
  if (failed.length > 0) {
    throw new StewardError(
      `it could not write ${listSome(failed.map(({ path, reason }) => `${path} (${reason})`))}`,
      { fix: "Nothing is lost. Clear those paths, and run this again." },
    );
  }
  await restage(root, store, contents, contents.files.map(({ path }) => path));
}
