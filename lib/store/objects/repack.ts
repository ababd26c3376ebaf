/**
 * Repacking a repository: versions of a file become deltas, and what no copy needs goes.
 *
 * Git's own repack could delete an object that a writer has just found there and so not written.
 * So the long part runs with no lock, and writers wait only while what they added meanwhile is
 * packed too and the old packs are deleted. A kill at any step leaves every object that is needed.
 */

import { inputLines } from "../../git/read.ts";
import { HOUR } from "../../base/clock.ts";
import { listNames } from "../../base/files/read.ts";
import { join } from "../../base/files/quick_path.ts";
import { removeTree, syncFolder } from "../../base/files/write.ts";
import {
  garbageMark,
  lockRepository,
  markDamaged,
  markGarbage,
  packFolder,
  readStoreRefs,
  removeCrashReports,
  storeGit,
} from "./repository.ts";

const LONG = 6 * HOUR;

/**
 * `listCommits` gives the copies that records name, which stay even if their refs have been lost.
 * The caller sees to it that no other process repacks.
 */
export async function repack(folder: string, listCommits: () => string[]): Promise<void> {
  const listRoots = async (): Promise<Set<string>> =>
    new Set([...(await readStoreRefs(folder)).values(), ...listCommits()]);
  removeTree(garbageMark(folder));
  const roots = await listRoots();
  const kept = await pack(folder, roots, []);

  using _lock = await lockRepository(folder, { exclusive: true });
  const late = (await listRoots()).difference(roots);
  kept.push(
    ...await pack(folder, late, ["--window=0", ...kept.map((name) => `--keep-pack=${name}.pack`)]),
  );
  const packs = packFolder(folder);
  syncFolder(packs);
  const old = listNames(packs).filter((name) =>
    !kept.some((one) => name === `${one}.pack` || name === `${one}.idx`)
  );
  // An index goes before its pack, so that git never lists an object that is not there.
  old.sort((a, b) => Number(b.endsWith(".idx")) - Number(a.endsWith(".idx")));
  try {
    for (const name of old) Deno.removeSync(join(packs, name));
  } catch (error) {
    // Windows cannot delete a pack that a git is reading, so the next tidying tries again.
    markGarbage(folder);
    throw error;
  }
  removeCrashReports(folder);
}

/** Gives the name of the pack that it wrote, if there was anything to write. */
async function pack(
  folder: string,
  commits: ReadonlySet<string>,
  flags: readonly string[],
): Promise<string[]> {
  if (commits.size === 0) return [];
  const { stdout } = await storeGit(folder, "pack-objects", {
    flags: ["--revs", "--quiet", "--non-empty", "--delta-base-offset", ...flags],
    names: [join(packFolder(folder), "pack")],
    input: inputLines([...commits]),
    timeout: LONG,
  });
  return stdout.trim() ? [`pack-${stdout.trim()}`] : [];
}

/** What git finds wrong with a repository's objects, if anything. It reads every one. */
export async function findDamage(folder: string, timeout = LONG): Promise<string | undefined> {
  const { code, stderr, stdout } = await storeGit(folder, "fsck", {
    flags: ["--no-dangling", "--no-progress"],
    // Git objects to some names and files that a project may well have.
    config: Object.fromEntries(HARMLESS_FINDINGS.map((id) => [`fsck.${id}`, "ignore"])),
    accept: "any",
    timeout: Math.min(timeout, LONG),
  });
  if (code === 0) return undefined;
  const lines = `${stderr}\n${stdout}`.split("\n").filter((line) => /^(?!notice:)\S/.test(line));
  return lines.length === 0 ? "git fsck failed" : lines.find((line) => !STRAY_FILE.test(line));
}

/** Git takes what Finder or Explorer leaves among the refs for a broken ref. */
const STRAY_FILE = /\brefs\/(\S*\/)?(\.[^\s/]+|desktop\.ini|Thumbs\.db)(:|$)/i;

export const HARMLESS_FINDINGS = [
  "hasDotgit",
  "gitmodulesUrl",
  "gitmodulesPath",
  "gitmodulesName",
  "gitmodulesUpdate",
  "gitmodulesBlob",
];

/** Has new copies go to another repository if this one is damaged. */
export async function markIfDamaged(folder: string): Promise<void> {
  if (await findDamage(folder)) markDamaged(folder);
}
