/** Making a checkout that has nothing of its own into what a parcel holds. */

import { StewardError } from "../../base/errors.ts";
import { exists } from "../../base/files/read.ts";
import type { Places } from "../../base/places.ts";
import { inspectSettings } from "../../base/settings.ts";
import type { Checkout } from "../../git/checkout.ts";
import { nulFields, readGit } from "../../git/read.ts";
import { NO_HOOKS, writeGit } from "../../git/write.ts";
import { isUntouched, looksSame, pathIn, readEntry } from "../../store/files/manifest.ts";
import type { BlobSource } from "../../store/objects/read.ts";
import type { SnapshotFile } from "../../store/snapshots/contents.ts";
import { readContents } from "../../store/snapshots/read.ts";
import type { Skipped, SnapshotReason } from "../../store/snapshots/records.ts";
import { takeSnapshot } from "../../store/snapshots/take.ts";
import { removeFile, restage } from "../recover/worktree.ts";
import { writeFiles } from "../recover/write_files.ts";
import { moveRef } from "./commits.ts";
import type { PresentWork } from "./incoming.ts";
import { MAX_PARCEL_BYTES, MAX_PARCEL_FILES, type ParcelContents } from "./parcel.ts";

const isInFolder = ({ status }: SnapshotFile): boolean => status !== "staged";

/** A snapshot that holds all that a parcel can, even where snapshots are off or limited. */
export function saveCheckout(
  places: Places,
  checkout: Checkout,
  reason: SnapshotReason,
): ReturnType<typeof takeSnapshot> {
  const megabytes = MAX_PARCEL_BYTES / 1e6;
  const settings = {
    ...inspectSettings(places).values,
    snapshotFiles: MAX_PARCEL_FILES,
    snapshotFileMegabytes: megabytes,
    snapshotMegabytes: megabytes,
    snapshotStoreMegabytes: Infinity,
  };
  return takeSnapshot(checkout, { places, settings, reason, now: Date.now() });
}

/** Saves the present state, and throws unless each file that may be replaced is in the snapshot. */
export async function savePresent(
  places: Places,
  { survey, files }: PresentWork,
  incoming: ParcelContents,
): Promise<string | undefined> {
  const { snapshot } = await saveCheckout(places, survey.checkout, "before-recover");
  const saved = snapshot ? (await readContents(places, snapshot)).files : [];
  const safe = new Set([...saved, ...incoming.files].map(({ blob }) => blob));
  const unsaved = files.find(({ blob }) => !safe.has(blob));
  if (!unsaved) return snapshot?.id;
  throw new StewardError(`"${unsaved.path}" could not be saved first`, {
    fix: "Nothing was changed. See that the disk has room, and run this again.",
  });
}

/** Writes a parcel's files, and its index, in a checkout that has the commit's own. */
export async function fillCheckout(
  root: string,
  store: BlobSource,
  contents: ParcelContents,
  isThere: (file: SnapshotFile) => boolean = () => false,
): Promise<Skipped[]> {
  const files = contents.files.filter(isInFolder);
  const writes = files.filter((file) => !isThere(file))
    .map((file) => ({ file, replaces: undefined }));
  const { restored, failed } = await writeFiles(root, store, writes);
  await restage(root, store, contents, [
    ...restored,
    ...files.filter(isThere).map(({ path }) => path),
  ]);
  return failed;
}

/**
 * Touches only the paths that differ, and none in `staying`. Whatever it removes is in a commit or
 * was just saved. Gives the files that could not be written.
 */
export async function updateCheckout(
  { survey, files }: PresentWork,
  store: BlobSource,
  contents: ParcelContents,
  { head, branch, staying }: { head: string; branch?: string; staying: ReadonlySet<string> },
): Promise<Skipped[]> {
  const { root } = survey.checkout;
  const present = new Map(files.filter(isInFolder).map((file) => [file.path, file]));
  for (const file of present.values()) {
    const now = readEntry(root, file.path);
    if (file.ctime === undefined ? looksSame(file, now) : isUntouched(file, now)) continue;
    throw new StewardError(`"${file.path}" has changed meanwhile`, { fix: "Run this again." });
  }
  const isThere = ({ path, kind, blob, mode }: SnapshotFile): boolean => {
    const own = present.get(path);
    return own?.kind === kind && own.blob === blob && (own.mode & 0o100) === (mode & 0o100);
  };
  const incoming = contents.files.filter(isInFolder);
  const right = new Set([...staying, ...incoming.filter(isThere).map(({ path }) => path)]);
  const notFromCommit = new Set([
    ...incoming.map(({ path }) => path),
    ...contents.removals.filter(({ inFolder }) => inFolder).map(({ path }) => path),
  ]);
  const { stdout } = await readGit(root, "diff-tree", {
    flags: ["-r", "-z", "--name-only", "--no-renames", "--ignore-submodules"],
    names: [survey.head ?? head, head],
  });
  const wrong = new Set([
    ...nulFields(stdout),
    ...[...files, ...survey.removals].map(({ path }) => path),
    ...notFromCommit,
  ]).difference(right);

  const git = (call: string, flags: string[], names: string[], input?: string): Promise<unknown> =>
    writeGit(root, call, { flags, names, input, config: NO_HOOKS });
  // The index is first, since a lock on it should stop this before any file has gone.
  await git("read-tree", ["--reset", "--no-recurse-submodules"], [head]);
  if (branch === undefined) await moveRef(root, "HEAD", head, survey.head);
  else if (branch === survey.branch) await moveRef(root, `refs/heads/${branch}`, head, survey.head);
  else await git("symbolic-ref", [], ["HEAD", `refs/heads/${branch}`]);
  for (const path of wrong) removeFile(root, path);
  const tracked = nulFields((await readGit(root, "ls-files", { flags: ["-z"] })).stdout);
  const missing = tracked.filter((path) =>
    wrong.has(path) && !notFromCommit.has(path) && !exists(pathIn(root, path))
  );
  await git(
    "checkout-index",
    ["--index", "-z", "--stdin"],
    [],
    missing.map((path) => `${path}\0`).join(""),
  );
  return await fillCheckout(root, store, contents, isThere);
}
