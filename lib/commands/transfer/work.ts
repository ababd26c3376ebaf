/** The state of a checkout, as far as it travels. Both sides look at theirs in the same way. */

import { AGENTS } from "../../adapters/agents/list.ts";
import { sha256 } from "../../base/files/hash.ts";
import { isWithin, realPathOrSame } from "../../base/files/paths.ts";
import { join } from "../../base/files/quick_path.ts";
import type { Places } from "../../base/places.ts";
import { defineRecord } from "../../base/records/versioned.ts";
import type { Checkout } from "../../git/checkout.ts";
import { isSessionFile } from "../../model/worktree/conventions.ts";
import { blobIdOf, blobIdOfFile, type ObjectFormat } from "../../store/files/checksum.ts";
import { pathIn } from "../../store/files/manifest.ts";
import type { SnapshotFile, TrackedRemoval } from "../../store/snapshots/contents.ts";
import { listCandidates } from "../../store/snapshots/files.ts";
import type { Skipped } from "../../store/snapshots/records.ts";
import { type CheckoutSurvey, surveyCheckout } from "../../store/snapshots/survey.ts";
import { cacheFolder } from "../../store/transfers/records.ts";
import { isSafePath } from "./paths.ts";

export interface CheckoutWork {
  survey: CheckoutSurvey;
  /** A file has its blob only if it is known from before. */
  files: SnapshotFile[];
  /** The files that cannot travel. */
  skipped: Skipped[];
}

/** The files as they last were, each with a blob that the parcels have. It saves reading them. */
const KNOWN_FILES = defineRecord<{ files: SnapshotFile[] }>({
  version: 1,
  parse: (fields) => ({ files: [], ...fields }),
  disposable: true,
});

const knownPath = (places: Places, workId: string): string =>
  join(cacheFolder(places, workId), "files.json");

export function readKnownFiles(places: Places, workId: string): SnapshotFile[] {
  return KNOWN_FILES.read(knownPath(places, workId))?.files ?? [];
}

export function writeKnownFiles(places: Places, workId: string, files: SnapshotFile[]): void {
  KNOWN_FILES.write(knownPath(places, workId), { files });
}

/** Reads no file. The settings for snapshots have no say here. */
export async function surveyWork(
  places: Places,
  checkout: Checkout,
  known: readonly SnapshotFile[],
): Promise<CheckoutWork> {
  const survey = await surveyCheckout(places, checkout);
  const all = await listCandidates(survey, { before: known, isReusable: true, maker: undefined });
  const homes = [places.store, ...AGENTS.map((agent) => agent.home(places))].map(realPathOrSame)
    .filter((folder) => isWithin(checkout.root, folder));
  const whyNot = ({ path, reason }: SnapshotFile): string | undefined =>
    homes.some((folder) => isWithin(folder, join(checkout.root, path)))
      ? "an agent's or Steward's own data"
      : reason ?? (isSafePath(path) ? undefined : "git allows no such name");
  // A file that `send` wrote into the worktree is no change to it.
  const wanted = all.filter(({ path, status }) =>
    status === "changed" || status === "staged" ||
    (status !== "litter" && !isSessionFile(path) && !/\.steward(\.partial)?$/.test(path))
  );
  const judged = wanted.map((file) => ({ file, reason: whyNot(file) }));
  return {
    survey,
    files: judged.flatMap(({ file, reason }) => reason ? [] : file),
    skipped: judged.flatMap(({ file: { path }, reason }) => reason ? { path, reason } : []),
  };
}

/** Fills in the blob of each file that has none yet. */
export function hashFiles({ survey, files }: CheckoutWork, format: ObjectFormat): void {
  for (const file of files) {
    file.blob ??= file.target === undefined
      ? blobIdOfFile(pathIn(survey.checkout.root, file.path), format)
      : blobIdOf(file.target, format);
  }
}

/** What a file is, in the terms that two machines share. */
export function describeVersion(file: SnapshotFile): string {
  const { kind, status, isStaged = false, mode, blob } = file;
  return [kind, status === "staged", isStaged, kind === "file" && mode & 0o100, blob].join();
}

/** The same for two checkouts with the same commit, index and files. */
export function digestWork(
  head: string | undefined,
  { files, removals }: { files: readonly SnapshotFile[]; removals: readonly TrackedRemoval[] },
): Promise<string> {
  const lines = [
    ...files.map((file) => `${file.path}\0${describeVersion(file)}`),
    ...removals.map(({ path, inFolder, inIndex }) => `${path}\0${inFolder},${inIndex}`),
  ];
  return sha256(JSON.stringify([head, lines.sort()]));
}
