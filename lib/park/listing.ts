/** What the parks hold: the list of them, and what dropping one would lose. Read-only. */

import { join } from "node:path";
import { findTranscript, listTranscripts } from "../claude/transcript/files.ts";
import { listCommits } from "../git/history/commits.ts";
import { findMissingObjects } from "../git/objects.ts";
import { readRefs } from "../git/refs.ts";
import { checksumOfFile } from "../snapshot/content/checksum.ts";
import { type FileEntry, isStored, readEntry } from "../snapshot/manifest.ts";
import {
  listIds,
  type Park,
  readDestination,
  readPark,
  readParkContents,
  readState,
} from "../snapshot/parks/store.ts";
import { keptTranscriptsFolder } from "../snapshot/parks/transcripts.ts";
import { isStagedPin, pinPrefix } from "../snapshot/parks/verify.ts";
import { DAY } from "../system/clock.ts";
import { messageOf, StewardError } from "../system/errors.ts";
import { exists } from "../system/files.ts";
import type { Places } from "../system/places.ts";
import { probe, probeSync } from "../system/probe.ts";
import { NewerVersionError } from "../system/records/versioned.ts";
import { plural } from "../text/format.ts";

/** One row of `steward park --list`. */
export interface ParkListing {
  id: string;
  /** `kept`: the worktree is there too. `unfinished`: a run is at work on it, or died. */
  state: "parked" | "kept" | "restored" | "unfinished" | "unreadable";
  path: string | null;
  branch: string | null;
  head: string | null;
  sessionIds: string[];
  parkedAt: string | null;
  ageDays: number | null;
  sizeBytes: number | null;
  /** Why it is unreadable, or what its repository has lost of it. */
  problem: string | null;
}

/** Every park, newest first. */
export async function describeParks(places: Places, now: number): Promise<ParkListing[]> {
  const parks = await Promise.all(
    listIds(places).map(async (id): Promise<ParkListing> => {
      const read = probeSync(() => standingOf(places, id));
      const park = read.ok ? read.value.park : undefined;
      const isFinished = read.ok && read.value.state !== "unfinished";
      const loss = park && isFinished ? await describeLoss(park) : null;
      return {
        id,
        state: read.ok ? read.value.state : "unreadable",
        path: park?.root ?? null,
        branch: park?.worktrees[0]?.branch ?? null,
        head: park?.worktrees[0]?.head ?? null,
        sessionIds: park?.sessionIds ?? [],
        parkedAt: park ? new Date(park.createdAt).toISOString() : null,
        ageDays: park ? Math.max(0, now - park.createdAt) / DAY : null,
        sizeBytes: park?.bytes ?? null,
        problem: read.ok ? loss : read.reason,
      };
    }),
  );
  return parks.sort((a, b) => (b.parkedAt ?? "").localeCompare(a.parkedAt ?? ""));
}

/** What the repository no longer has, or no longer keeps, of what the park pinned. */
async function describeLoss({ id, worktrees }: Park): Promise<string | null> {
  for (const { primary, pins } of worktrees) {
    const asked = await probe(() =>
      Promise.all([
        findMissingObjects(primary, Object.values(pins)),
        readRefs(primary, [pinPrefix(id)]),
      ])
    );
    if (!asked.ok) return `its repository at "${primary}" cannot be read`;
    const [[missing], refs] = asked.value;
    if (missing) return `the commit ${missing.slice(0, 8)} is gone from its repository`;
    if (Object.entries(pins).some(([name, id]) => refs.get(name)?.id !== id)) {
      return "a ref that kept its commits is gone, so git gc may delete them";
    }
  }
  return null;
}

function standingOf(places: Places, id: string): { park?: Park; state: ParkListing["state"] } {
  const [park, state] = [readPark(places, id), readState(places, id)];
  if (state === undefined || (state === "saved" && !park)) {
    throw new StewardError("a part of its record is missing");
  }
  if (!park || state !== "saved" || readDestination(places, id, "restoring")) {
    return { park, state: "unfinished" };
  }
  const restored = readDestination(places, id, "restored");
  if (restored && exists(restored.root)) return { park, state: "restored" };
  return { park, state: exists(park.root) ? "kept" : "parked" };
}

/** What exists only in one park. */
export interface OnlyThere {
  id: string;
  path: string | null;
  /** Edited, untracked and ignored files and links, less those that the worktree has too. */
  files: string[];
  /** Commits that no ref outside this park reaches. */
  commits: string[];
  /** Git's own state, and whatever could not be looked at, each as a phrase. */
  other: string[];
}

/** Finds what dropping a park would lose. */
export async function findOnlyThere(places: Places, id: string): Promise<OnlyThere> {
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
    const commits = await probe(() => findOnlyCommits(park));
    if (commits.ok) only.commits = commits.value;
    else only.other.push(`commits that cannot be listed: ${commits.reason}`);

    const contents = await readParkContents(places, park);
    const root = readDestination(places, id, "restored")?.root ?? park.root;
    only.files = contents.files.entries
      .filter((entry) => isStored(entry) || entry.kind === "link")
      .filter((entry) => entry.path !== ".git" && !isAlsoIn(root, entry)).map(({ path }) => path);
    const gitFiles = contents.worktrees.flatMap(({ gitFolder }) => gitFolder.entries);
    const has = (pattern: RegExp): boolean => gitFiles.some(({ path }) => pattern.test(path));
    const isStaged = park.worktrees.some(({ pins }) => Object.keys(pins).some(isStagedPin));
    if (isStaged) only.other.push("what was staged");
    const kept = listTranscripts({ ...places, projects: keptTranscriptsFolder(places, id) }).files;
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

function isAlsoIn(root: string, saved: FileEntry): boolean {
  const now = readEntry(root, saved.path);
  if (now.kind !== "file") return now.kind === saved.kind && now.target === saved.target;
  const read = probeSync(() => checksumOfFile(join(root, saved.path)));
  return read.ok && read.value === saved.sha256;
}

async function findOnlyCommits({ id, worktrees }: Park): Promise<string[]> {
  const found = new Set<string>();
  for (const { primary } of worktrees) {
    const refs = [...await readRefs(primary)].filter(([name]) => !isStagedPin(name));
    const idsOf = (own: boolean): string[] =>
      refs.filter(([name]) => name.startsWith(pinPrefix(id)) === own).map(([, { id }]) => id);
    for (const commit of await listCommits(primary, idsOf(true), idsOf(false))) {
      found.add(`${commit.id.slice(0, 8)} ${commit.subject}`);
    }
  }
  return [...found];
}
