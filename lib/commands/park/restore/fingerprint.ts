/** Taking the fingerprint of a restored worktree, which spares each sweep the full comparison. */

import { locateAt } from "../../../git/checkout.ts";
import { nulFields, readGit } from "../../../git/read.ts";
import { writeGit } from "../../../git/write.ts";
import { listEntries } from "../../../store/files/manifest.ts";
import { holdsEverything } from "../../../store/parks/compare.ts";
import {
  digestTheRest,
  FINGERPRINT,
  type Fingerprint,
  fingerprintPath,
  withFingerprintIndex,
} from "../../../store/parks/fingerprint.ts";
import type { Park, ParkContents } from "../../../store/parks/records.ts";
import { SECOND } from "../../../base/clock.ts";
import type { Places } from "../../../base/places.ts";
import { eraseAll } from "../erase.ts";

/** With fewer files, the full comparison is quick enough. */
export const FEWEST_TO_FINGERPRINT = 10_000;

/** Git compares times in whole seconds. The rest allows for the file system's coarser clock. */
const GIT_CLOCK_STEP = 1.1 * SECOND;

/**
 * Takes none of a worktree with a repository inside, or on Windows, where git does not see a change
 * that keeps a file's size and time. The caller holds the parks' lock.
 */
export async function takeFingerprint(
  places: Places,
  park: Park,
  contents: ParkContents,
  root: string,
): Promise<void> {
  const found = locateAt(root);
  if (found.kind !== "checkout" || contents.indexes.length > 1) return;
  if (Deno.build.os === "windows") return;
  const { checkout } = found;
  const index = fingerprintPath(places, park.id, "index");
  for (const path of [fingerprintPath(places, park.id, "json"), index, `${index}.lock`]) {
    eraseAll(path);
  }

  const { folder = [], file = [] } = Object.groupBy(listEntries(root), ({ kind }) => kind);
  const paths = file.map(({ path }) => path).filter((path) => path !== ".git");
  const options = await withFingerprintIndex(places, park.id, root);
  await writeGit(root, "update-index", {
    ...options,
    flags: ["--add", "--info-only", "-z", "--stdin"],
    input: paths.map((path) => `${path}\0`).join(""),
  });
  Deno.chmodSync(index, 0o600);
  // Git passes over a name that it does not allow.
  const listed = await readGit(root, "ls-files", { ...options, flags: ["-z"] });
  if (nulFields(listed.stdout).length !== paths.length) return;

  const blobs = contents.files.entries.flatMap(({ blob, size }) =>
    blob ? { id: blob.id, size } : []
  );
  const fingerprint: Fingerprint = {
    root,
    folders: folder.map(({ path, ctime = -1 }) => [path, ctime]),
    blobs,
    digest: await digestTheRest(places, park, checkout, blobs),
  };
  // The comparison sees any change up to its end, and a later one has a time that git can tell apart.
  await new Promise((resolve) => setTimeout(resolve, GIT_CLOCK_STEP));
  if (await holdsEverything(places, park, checkout)) {
    FINGERPRINT.write(fingerprintPath(places, park.id, "json"), fingerprint);
  }
}
