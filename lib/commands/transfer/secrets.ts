/** Finding the likely secrets among the files that are about to leave. Read-only. */

import { decodeText, readBytes } from "../../base/files/read.ts";
import { probe } from "../../base/probe.ts";
import { scanForSecrets } from "../../base/text/secret_scan.ts";
import { secretByName } from "../../base/text/secrets.ts";
import { pathIn } from "../../store/files/manifest.ts";
import { inProject, readBlob } from "../../store/objects/read.ts";
import type { SnapshotFile } from "../../store/snapshots/contents.ts";

const MAX_SEARCHED_BYTES = 10_000_000;

/** Where secrets are only named, the search ends after this much, the smallest files first. */
const QUICK_SEARCH = { bytes: 2_000_000, files: 500 };

/** The paths that are named like a secret or seem to hold one, and how many went unsearched. */
export async function findSecretFiles(
  root: string,
  files: readonly SnapshotFile[],
  { isThorough }: { isThorough: boolean },
): Promise<{ paths: Set<string>; unsearched: number }> {
  const paths = new Set(files.map(({ path }) => path).filter(secretByName));
  const left = { ...QUICK_SEARCH };
  let unsearched = 0;
  for (const file of files.toSorted((a, b) => a.size - b.size)) {
    if (file.kind !== "file" || paths.has(file.path)) continue;
    left.bytes -= file.size;
    left.files--;
    if (file.size > MAX_SEARCHED_BYTES || (!isThorough && (left.bytes < 0 || left.files < 0))) {
      unsearched++;
      continue;
    }
    const found = await probe(async () => {
      const bytes = file.status === "staged"
        ? await readBlob(inProject(root), file)
        : readBytes(pathIn(root, file.path));
      return await scanForSecrets(bytes ? decodeText(bytes) : "");
    });
    if (!found.ok || found.value.length > 0) paths.add(file.path);
  }
  return { paths, unsearched };
}
