/** LFS content that would go with a repository. A pushed commit holds only a pointer to it. */

import { join } from "node:path";
import { locateAt } from "../../git/checkout.ts";
import { parseRawDiff, RAW_DIFF } from "../../git/history/commit_range.ts";
import { madeCommit } from "../../git/history/reflog.ts";
import { lfsFolder, lfsPath, readLfsPointers } from "../../git/lfs.ts";
import { readGit } from "../../git/read.ts";
import { exists } from "../../base/files/read.ts";
import { isWithin, realPath } from "../../base/files/paths.ts";
import type { PrimaryCopy } from "../../model/worktree/local_files.ts";
import { localPathOf, type Repository } from "./repository.ts";
import type { RefsAtRisk } from "./tips.ts";

/**
 * The paths of the large files that were committed in this repository, and whose content neither a
 * remote on this machine nor the primary checkout has. Git-lfs keeps no record of its uploads, and
 * cannot ask a server without writing. What came with other people's commits was downloaded.
 */
export async function findLargeFilesOnlyHere(
  { root, commonDir, remotes }: Repository,
  { reflogs }: RefsAtRisk,
  primaryCopy: PrimaryCopy | undefined,
): Promise<string[]> {
  const own = lfsFolder(commonDir);
  if (!exists(own)) return [];
  const entries = [...reflogs.values()].flat();
  const made = entries.filter(madeCommit).map(({ id }) => `${id}\n`);
  // With no reflog, any commit may have been made here.
  const which = entries.length > 0 ? ["--no-walk", "--stdin"] : ["--all"];
  if (entries.length > 0 && made.length === 0) return [];
  const { stdout } = await readGit(root, "log", {
    flags: [...RAW_DIFF, "--format=", "--root", "-c", ...which],
    input: made.join(""),
  });
  const changes = parseRawDiff(stdout).filter(({ after }) => after.mode.startsWith("100"));
  const pointers = await readLfsPointers(root, changes.map(({ after }) => after.id));

  const stores = [primaryCopy?.root, ...remotes.map((remote) => localPathOf(root, remote))]
    .flatMap((folder) => {
      const found = folder === undefined ? undefined : locateAt(realPath(folder));
      return found?.kind === "checkout" ? [lfsFolder(found.checkout.commonDir)] : [];
    })
    .filter((store) =>
      store !== own && !(primaryCopy && isWithin(primaryCopy.removedFolder, store))
    );
  const onlyHere = changes.filter(({ after }) => {
    const sha256 = pointers.get(after.id);
    const has = (store: string): boolean => !!sha256 && exists(join(store, lfsPath(sha256)));
    return has(own) && !stores.some(has);
  });
  return [...new Set(onlyHere.map(({ path }) => path))];
}
