/** Getting at a snapshot's committed files, with no write to the project's repository. */

import { join } from "../../base/files/quick_path.ts";
import { makePrivateFolder } from "../../base/files/write.ts";
import type { Places } from "../../base/places.ts";
import { readConfig, subsections, withoutFilters } from "../../git/config.ts";
import { findMissingObjects } from "../../git/objects.ts";
import { NO_HOOKS, writeGit } from "../../git/write.ts";
import type { ObjectSource } from "../../store/changes/compare.ts";
import { formatOf } from "../../store/files/checksum.ts";
import { entryOfPack } from "../../store/objects/contents.ts";
import { extractFiles, inStore } from "../../store/objects/read.ts";
import { createRepository, packFolder, storeGit } from "../../store/objects/repository.ts";
import { readContents } from "../../store/snapshots/read.ts";
import { readSnapshots, type Snapshot } from "../../store/snapshots/records.ts";
import { commitLost } from "./outcome.ts";

/**
 * The project's objects. If it has pruned the snapshot's commit, the packs that have it are opened in
 * a repository below `spool`, and lent to it.
 */
export async function openHistory(
  places: Places,
  snapshot: Snapshot,
  spool: string,
): Promise<ObjectSource> {
  const { head, checkout: { root: folder }, series } = snapshot;
  if (!head || (await findMissingObjects(folder, [head])).size === 0) return { folder };
  // If it was pushed at the time, only an earlier snapshot has it.
  for (const holder of [snapshot, ...readSnapshots(series)]) {
    if (!holder.copy || holder.commits === 0) continue;
    const { commits, packs } = await readContents(places, holder);
    if (!commits.some(({ id }) => id === head)) continue;
    const repository = join(spool, "history.git");
    await createRepository(repository, formatOf(head));
    const pathOf = ({ blob }: { blob?: string }): string =>
      join(packFolder(repository), `pack-${blob}.pack`);
    const failures = await extractFiles(
      inStore(places, holder.copy),
      packs.map(entryOfPack),
      pathOf,
    );
    for (const failure of failures.values()) throw failure;
    for (const pack of packs) await storeGit(repository, "index-pack", { names: [pathOf(pack)] });
    // In quotes, since git splits the value at a colon.
    const objects = JSON.stringify(join(repository, "objects"));
    return { folder, env: { GIT_ALTERNATE_OBJECT_DIRECTORIES: objects } };
  }
  throw commitLost(snapshot);
}

/**
 * Writes some of a commit's files below `spool` as a checkout would, with its line endings, and gives
 * their folder. A rewind runs no filter: a file that one had altered is in the snapshot itself.
 */
export async function checkOutFiles(
  { folder, env }: ObjectSource,
  commit: string | undefined,
  paths: readonly string[],
  spool: string,
  { withFilters = false } = {},
): Promise<string> {
  const destination = join(spool, "files");
  if (!commit || paths.length === 0) return destination;
  makePrivateFolder(destination);
  const options = {
    env: { ...env, GIT_INDEX_FILE: join(spool, "index") },
    config: {
      ...NO_HOOKS,
      "core.fsmonitor": "false",
      "core.splitIndex": "false",
      "core.sparseCheckout": "false",
    },
  };
  const [config] = await Promise.all([
    readConfig(folder),
    writeGit(folder, "read-tree", { ...options, names: [commit] }),
  ]);
  const noSmudge = subsections(config, "filter").map((name) => [`filter.${name}.smudge`, ""]);
  await writeGit(folder, "checkout-index", {
    ...options,
    config: withFilters
      ? options.config
      : { ...options.config, ...withoutFilters(config), ...Object.fromEntries(noSmudge) },
    flags: [`--prefix=${destination.replaceAll("\\", "/")}/`, "-z", "--stdin"],
    input: paths.map((path) => `${path}\0`).join(""),
  });
  return destination;
}
