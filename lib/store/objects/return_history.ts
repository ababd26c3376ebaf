/** Giving a project's repository back the commits that a copy has. It adds objects, and no ref. */

import { readChunks } from "../../base/files/read.ts";
import type { Places } from "../../base/places.ts";
import { probe } from "../../base/probe.ts";
import { listObjects } from "../../git/objects.ts";
import { feedGit } from "../../git/write.ts";
import { entryOfPack, type HistoryPack } from "./contents.ts";
import { reserveSpool } from "./history.ts";
import { extractFiles, inStore } from "./read.ts";
import type { Copy } from "./repository.ts";

/** A smaller pack is unpacked, which adds only what the repository lacks. A larger one stays a pack. */
const MOST_UNPACKED_BYTES = 2_000_000;

/** A damaged pack is passed over: {@linkcode isWhole} then tells which commits did not come back. */
export async function returnHistory(
  places: Places,
  copy: Copy,
  packs: readonly HistoryPack[],
  folder: string,
  { isUntrusted = false } = {},
): Promise<void> {
  const checks = isUntrusted ? ["--strict"] : [];
  for (const pack of packs) {
    if (pack.tips.length > 0 && !pack.hasLoose && await isWhole(folder, ...pack.tips)) continue;
    using spool = reserveSpool(places);
    if (
      (await extractFiles(inStore(places, copy), [entryOfPack(pack)], () => spool.path)).size > 0
    ) continue;
    using file = Deno.openSync(spool.path);
    if (pack.size > MOST_UNPACKED_BYTES) {
      await feedGit(folder, "index-pack", { flags: ["--stdin", ...checks] }, readChunks(file));
    } else await feedGit(folder, "unpack-objects", { flags: ["-q", ...checks] }, readChunks(file));
  }
}

/** Whether a repository has some commits with all that they build on. A ref to any other breaks git. */
export async function isWhole(folder: string, ...commits: string[]): Promise<boolean> {
  return (await probe(() => listObjects(folder, ["--quiet", "--not", "--all"], commits))).ok;
}
