/** What dropping some parks would lose. Read-only. */

import { join } from "node:path";
import { listCommits } from "../../git/history/commits.ts";
import { readRefs } from "../../git/refs.ts";
import { findTranscript, listCopiedTranscripts } from "../../model/session/transcripts.ts";
import { checksumOfFile } from "../../store/files/checksum.ts";
import { type FileEntry, isStored, readEntry } from "../../store/files/manifest.ts";
import {
  listIds,
  listParks,
  type Park,
  readDestination,
  readPark,
  readParkContents,
  readState,
} from "../../store/parks/records.ts";
import { keptTranscriptsFolder } from "../../store/parks/transcripts.ts";
import { isStagedPin, pinPrefix, verifyPark } from "../../store/parks/verify.ts";
import { messageOf, StewardError } from "../../base/errors.ts";
import type { Places } from "../../base/places.ts";
import { probe, probeSync } from "../../base/probe.ts";
import { NewerVersionError } from "../../base/records/versioned.ts";
import { plural } from "../../base/text/format.ts";

/** What exists only in one park. */
export interface OnlyThere {
  id: string;
  path: string | null;
  /** Edited, untracked and ignored files and links, less those that have a copy which stays. */
  files: string[];
  /** Commits that only the refs of the dropped parks reach. */
  commits: string[];
  /** Git's own state, and whatever could not be looked at, each as a phrase. */
  other: string[];
}

/** Finds what dropping a park would lose. None of the parks in `dropped` counts as a copy. */
export async function findOnlyThere(
  places: Places,
  id: string,
  dropped: readonly string[],
): Promise<OnlyThere> {
  if (!listIds(places).includes(id)) {
    throw new StewardError(`Cannot drop "${id}": no park has that id`, {
      fix: "See steward park --list.",
    });
  }
  const only: OnlyThere = { id, path: null, files: [], commits: [], other: [] };
  try {
    const park = readPark(places, id);
    if (!park) throw new StewardError("its record is missing");
    only.path = park.root;
    const commits = await probe(() => findOnlyCommits(park, dropped));
    if (commits.ok) only.commits = commits.value;
    else only.other.push(`commits that cannot be listed: ${commits.reason}`);

    const contents = await readParkContents(places, park);
    const root = readDestination(places, id, "restored")?.root ?? park.root;
    const folders = [root, ...park.worktrees.slice(0, 1).map(({ primary }) => primary)];
    const inOthers = await listInOtherParks(places, park, dropped);
    only.files = contents.files.entries
      .filter((entry) => isStored(entry) || entry.kind === "link")
      .filter((entry) =>
        entry.path !== ".git" && !inOthers.has(keyOf(entry)) &&
        !folders.some((folder) => isAlsoIn(folder, entry))
      )
      // Only the first few are shown, and build output is the least likely to be missed.
      .sort((a, b) => Number(a.built ?? false) - Number(b.built ?? false))
      .map(({ path }) => path);
    const gitFiles = contents.worktrees.flatMap(({ gitFolder }) => gitFolder.entries);
    const has = (pattern: RegExp): boolean => gitFiles.some(({ path }) => pattern.test(path));
    const isStaged = park.worktrees.some(({ pins }) => Object.keys(pins).some(isStagedPin));
    if (isStaged) only.other.push("what was staged");
    const kept = listCopiedTranscripts(keptTranscriptsFolder(places, id)).files;
    const expired = kept.filter(({ sessionId }) => !findTranscript(places, sessionId));
    if (expired.length > 0) {
      only.other.push(`${plural(expired.length, "transcript")} that the client has deleted`);
    }
    if (has(/^modules$/)) only.other.push("the repositories of its submodules");
    if (has(/^(rebase-\w+|sequencer|BISECT_LOG|(MERGE|CHERRY_PICK|REVERT)_HEAD)$/)) {
      only.other.push("the state of an operation under way");
    }
    if (contents.worktrees.some(({ largeFiles }) => largeFiles.length > 0)) {
      only.other.push("copies of LFS files that were not pushed");
    }
  } catch (error) {
    if (error instanceof NewerVersionError) throw error;
    only.other.push(`files that cannot be listed: ${messageOf(error)}`);
  }
  return only;
}

function keyOf({ path, sha256, target }: FileEntry): string {
  return JSON.stringify([path, sha256, target]);
}

/** The files in those parks of the same worktree that stay, and that read back whole. */
async function listInOtherParks(
  places: Places,
  { root }: Park,
  dropped: readonly string[],
): Promise<Set<string>> {
  const keys = new Set<string>();
  for (const other of listParks(places)) {
    if (
      other.root !== root || dropped.includes(other.id) || readState(places, other.id) !== "saved"
    ) continue;
    await probe(async () => {
      const contents = await readParkContents(places, other);
      await verifyPark(places, other, contents);
      for (const entry of contents.files.entries) keys.add(keyOf(entry));
    });
  }
  return keys;
}

function isAlsoIn(root: string, saved: FileEntry): boolean {
  const now = readEntry(root, saved.path);
  if (now.kind !== "file") return now.kind === saved.kind && now.target === saved.target;
  const read = probeSync(() => checksumOfFile(join(root, saved.path)));
  return read.ok && read.value === saved.sha256;
}

async function findOnlyCommits(
  { id, worktrees }: Park,
  dropped: readonly string[],
): Promise<string[]> {
  const found = new Set<string>();
  for (const { primary } of worktrees) {
    const refs = [...await readRefs(primary)].filter(([name]) => !isStagedPin(name));
    const isPinOf = (park: string, name: string): boolean => name.startsWith(pinPrefix(park));
    const own = refs.filter(([name]) => isPinOf(id, name)).map(([, ref]) => ref.id);
    const staying = refs.filter(([name]) => !dropped.some((park) => isPinOf(park, name))).map((
      [, ref],
    ) => ref.id);
    for (const commit of await listCommits(primary, own, staying)) {
      found.add(`${commit.id.slice(0, 8)} ${commit.subject}`);
    }
  }
  return [...found];
}
