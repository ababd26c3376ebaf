/** The files of a snapshot: those in the folder, and the versions that only the index has. */

import { isSessionFile } from "../../model/worktree/conventions.ts";
import { describeObjects, readBlobs } from "../../git/objects.ts";
import { groupWithSideFiles } from "../files/databases.ts";
import { isMissing, isUntouched } from "../files/manifest.ts";
import { capture } from "../objects/capture.ts";
import type { BlobWriter } from "../objects/write.ts";
import type { SnapshotFile } from "./contents.ts";
import type { Allowance } from "./limits.ts";
import type { CheckoutSurvey } from "./survey.ts";

const isStaged = ({ status }: SnapshotFile): boolean => status === "staged";
const isInFolder = (file: SnapshotFile): boolean => !isStaged(file);

/** What the snapshot before knew of the files. */
export interface EarlierFiles {
  before: readonly SnapshotFile[];
  /** Whether an untouched file may keep its blob, and so go unread. */
  isReusable: boolean;
  /** The session to which new files are put down. */
  maker: string | undefined;
}

/** All that a snapshot would hold if it had no limits. */
export async function listCandidates(
  survey: CheckoutSurvey,
  earlier: EarlierFiles,
): Promise<SnapshotFile[]> {
  const before = new Map(earlier.before.filter(isInFolder).map((file) => [file.path, file]));
  const inFolder = survey.files.map((file): SnapshotFile => {
    const old = before.get(file.path);
    const blob = earlier.isReusable && old && isUntouched(old, file) ? old.blob : undefined;
    return { ...file, blob, madeBy: old ? old.madeBy : earlier.maker };
  });
  return [...inFolder, ...await describeStaged(survey, earlier.before)];
}

/** The versions that only the index has. A submodule's commit is none. */
async function describeStaged(
  { checkout, staged, files }: CheckoutSurvey,
  before: readonly SnapshotFile[],
): Promise<SnapshotFile[]> {
  const blobs = await describeObjects(checkout.root, staged.map(({ id }) => id));
  const sizes = new Map(
    blobs.filter(({ type }) => type === "blob").map((one) => [one.id, one.size]),
  );
  const modes = new Map(
    files.filter(({ kind }) => kind === "file").map((one) => [one.path, one.mode]),
  );
  const makers = new Map(before.map(({ path, madeBy }) => [path, madeBy]));
  return staged.flatMap(({ path, id, mode: stagedMode }): SnapshotFile[] => {
    const size = sizes.get(id);
    if (size === undefined) return [];
    // As private as its file, and a program if the index says so.
    const mode = (modes.get(path) ?? 0o644) & 0o666 | (stagedMode === "100755" ? 0o100 : 0);
    const origin = {
      blob: id,
      isLink: stagedMode === "120000" || undefined,
      madeBy: makers.get(path),
    };
    return [{ path, kind: "file", mode, mtime: 0, size, status: "staged", ...origin }];
  });
}

/**
 * Saves the chosen files, and gives their entries in order. One that cannot be read whole is named
 * as skipped, and its entry from `before`, the last good copy, is kept if there is one.
 */
export async function saveFiles(
  { checkout: { root }, repositories }: CheckoutSurvey,
  chosen: readonly SnapshotFile[],
  before: readonly SnapshotFile[],
  writer: BlobWriter,
  allowance: Pick<Allowance, "skip">,
): Promise<SnapshotFile[]> {
  for (const path of repositories) {
    if (!isSessionFile(path)) allowance.skip(path, "a repository of its own");
  }
  const { saved, failed } = await capture(root, chosen.filter(isInFolder), writer);
  const earlier = groupWithSideFiles(failed.size > 0 ? before.filter(isInFolder) : []);
  for (const [path, reason] of failed) {
    if (isMissing(root, path)) continue;
    const lastGood = earlier.get(path);
    saved.push(...lastGood?.map((file) => ({ ...file, ctime: undefined })) ?? []);
    allowance.skip(path, lastGood ? `${reason}, so an earlier copy is kept` : reason);
  }
  const known = new Set(before.filter(isStaged).map(({ blob }) => blob));
  const staged = chosen.filter(isStaged);
  const unread = staged.filter(({ blob }) => !known.has(blob)).map(({ blob = "", size }) => ({
    id: blob,
    size,
  }));
  for await (const [{ id }, bytes] of readBlobs(root, unread)) await writer.add(bytes, id);
  return [...saved, ...staged].sort((a, b) => Number(a.path > b.path) - Number(a.path < b.path));
}
