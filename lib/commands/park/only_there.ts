/** What dropping some parks would lose. Read-only. */

import { listCommits } from "../../git/history/commits.ts";
import { findMissingObjects } from "../../git/objects.ts";
import { readRefs } from "../../git/refs.ts";
import { findTranscript } from "../../model/session/transcripts.ts";
import { type FileEntry, isBlob, isStored, readEntry } from "../../store/files/manifest.ts";
import type { Park } from "../../store/parks/park.ts";
import {
  listIds,
  listParks,
  readDestination,
  readPark,
  readParkContents,
  readState,
} from "../../store/parks/records.ts";
import { listConversations } from "../../store/transcripts/records.ts";
import { verifyStored } from "../../store/parks/verify.ts";
import { messageOf, StewardError } from "../../base/errors.ts";
import type { Places } from "../../base/places.ts";
import { probe } from "../../base/probe.ts";
import { NewerVersionError } from "../../base/records/versioned.ts";
import { plural } from "../../base/text/format.ts";

/** What exists only in one park. */
export interface OnlyThere {
  id: string;
  path: string | null;
  /** Edited, untracked and ignored files and links, less those that have a copy which stays. */
  files: string[];
  /** Commits that no ref and no other park keeps. */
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
    const commits = await probe(() => findOnlyCommits(places, park, dropped));
    if (commits.ok) only.commits = commits.value;
    else only.other.push(`commits that cannot be listed: ${commits.reason}`);

    const contents = await readParkContents(places, park);
    const root = readDestination(places, id, "restored")?.root ?? park.root;
    const folders = [root, ...park.worktrees.slice(0, 1).map(({ primary }) => primary)];
    const inOthers = await listInOtherParks(places, park, dropped);
    only.files = contents.files
      .filter((entry) => isStored(entry) || entry.kind === "link")
      .filter((entry) =>
        entry.path !== ".git" && !inOthers.has(keyOf(entry)) &&
        !folders.some((folder) => isBlob(folder, readEntry(folder, entry.path), entry.blob))
      )
      // Only the first few are shown, and build output is the least likely to be missed.
      .sort((a, b) => Number(a.built ?? false) - Number(b.built ?? false))
      .map(({ path }) => path);
    const gitFiles = contents.worktrees.flatMap(({ gitFolder }) => gitFolder.entries);
    const has = (pattern: RegExp): boolean => gitFiles.some(({ path }) => pattern.test(path));
    const isStaged = park.worktrees.some(({ hasStaged }) => hasStaged);
    if (isStaged) only.other.push("what was staged");
    const expired = listConversations(places).filter(({ sessionId, record }) =>
      record.roots.includes(park.root) && !findTranscript(places, sessionId)
    );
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

function keyOf({ path, blob }: FileEntry): string {
  return `${blob} ${path}`;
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
      await verifyStored(places, other, contents);
      for (const entry of contents.files) keys.add(keyOf(entry));
    });
  }
  return keys;
}

async function findOnlyCommits(
  places: Places,
  { worktrees }: Park,
  dropped: readonly string[],
): Promise<string[]> {
  const found = new Set<string>();
  const others = listParks(places).filter(({ id }) =>
    !dropped.includes(id) && readState(places, id) === "saved"
  )
    .flatMap((other) => other.worktrees);
  const inOthers = others.flatMap((
    { tips, unpushed = [] },
  ) => [...tips, ...unpushed.map(([id]) => id)]);
  for (const { primary, tips, unpushed = [] } of worktrees) {
    const subjects = new Map([...tips.map((id) => [id, ""] as const), ...unpushed]);
    const missing = await findMissingObjects(primary, [...subjects.keys(), ...inOthers]);
    const isPresent = (id: string): boolean => !missing.has(id);
    const refs = [...await readRefs(primary)].filter(([name]) => !name.startsWith("refs/steward/"));
    const staying = [...refs.map(([, { id }]) => id), ...inOthers.filter(isPresent)];
    const pruned = [...subjects].filter(([id]) => !isPresent(id) && !inOthers.includes(id));
    const present = await listCommits(primary, [...subjects.keys()].filter(isPresent), staying);
    for (
      const [id, subject] of [
        ...pruned,
        ...present.map(({ id, subject }) => [id, subject] as const),
      ]
    ) {
      found.add(`${id.slice(0, 8)} ${subject}`.trimEnd());
    }
  }
  return [...found];
}
