/** Writing a snapshot's files into an empty folder. */

import { inStore } from "../../store/objects/read.ts";
import type { SnapshotFile } from "../../store/snapshots/contents.ts";
import { readContents } from "../../store/snapshots/read.ts";
import type { Snapshot } from "../../store/snapshots/records.ts";
import { StewardError } from "../../base/errors.ts";
import { listNames, lstat } from "../../base/files/read.ts";
import { realPath } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { makePrivateFolder } from "../../base/files/write.ts";
import { listSome } from "../../base/text/format.ts";
import { chooseVersions, selectFiles } from "./files.ts";
import { emptyOutcome, type RecoveryOutcome } from "./outcome.ts";
import { fileFilter, requireName } from "./source.ts";
import { requireStored } from "./stored.ts";
import { writeFiles } from "./write_files.ts";

/** Which files go into which folder. */
export interface CopyPlan {
  snapshot: Snapshot;
  folder: string;
  files: SnapshotFile[];
}

/** The saved files that `--file` names, or all. Throws if it names none of them. */
export async function namedFiles(
  places: Places,
  snapshot: Snapshot,
  names: readonly string[],
): Promise<SnapshotFile[]> {
  const isNamed = fileFilter(snapshot.checkout.root, names);
  const files = selectFiles((await readContents(places, snapshot)).files, isNamed);
  if (files.length > 0 || names.length === 0) return files;
  throw new StewardError(
    `Cannot find ${listSome(names)}: the snapshot ${snapshot.id} has no such file`,
    {
      fix: "A snapshot has only files that were uncommitted. See steward snapshot --list.",
    },
  );
}

/** A staged version that differs from its file is written beside it, as `NAME.staged`. */
export async function planCopy(
  places: Places,
  snapshot: Snapshot,
  to: string,
  names: readonly string[],
): Promise<CopyPlan> {
  requireName(to);
  const folder = realPath(to);
  requireEmpty(folder);
  const { files, onlyStaged } = chooseVersions(await namedFiles(places, snapshot, names));
  const staged = onlyStaged.map((file) => ({ ...file, path: `${file.path}.staged` }));
  return { snapshot, folder, files: [...files, ...staged] };
}

function requireEmpty(folder: string): void {
  if (lstat(folder)?.isDirectory !== false && listNames(folder).length === 0) return;
  throw new StewardError(`Cannot write to "${folder}": it is not an empty folder`, {
    fix: "Nothing is ever overwritten. Name a new folder.",
  });
}

export function previewCopy({ snapshot, folder, files }: CopyPlan): RecoveryOutcome {
  return { ...emptyOutcome(folder, snapshot), restored: files.map(({ path }) => path) };
}

export async function applyCopy(places: Places, plan: CopyPlan): Promise<RecoveryOutcome> {
  const { copy } = await requireStored(places, plan.snapshot);
  requireEmpty(plan.folder);
  makePrivateFolder(plan.folder);
  const writes = plan.files.map((file) => ({ file, replaces: undefined }));
  const { restored, failed: skipped } = await writeFiles(
    plan.folder,
    inStore(places, copy),
    writes,
  );
  return { ...previewCopy(plan), dryRun: false, restored, skipped, isComplete: !skipped.length };
}
