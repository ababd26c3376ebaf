/** The journal of each run of `steward clean`, in `<config>/steward/cleans/`. Undo reads it. */

import { join } from "node:path";
import type { Changed } from "../archive/archive.ts";
import type { SavedBranch } from "../../store/parks/store.ts";
import { listNames, unlessAbsent } from "../../base/files/read.ts";
import { randomToken } from "../../base/files/hash.ts";
import type { Places } from "../../base/places.ts";
import { parseAs, v } from "../../base/records/schema.ts";
import { defineRecord } from "../../base/records/versioned.ts";
import { removeTemporaries, withLock } from "../../base/files/write.ts";

/** A branch that a run deleted. */
export interface DeletedBranch extends SavedBranch {
  primary: string;
}

/** One run. Each entry is written before the change that it names, so it may never have been made. */
export interface CleanRun {
  id: string;
  startedAt: number;
  /** The next run takes over one that is still `running`, so that one undo covers both. */
  state: "running" | "finished" | "undone";
  parks: { id: string; path: string }[];
  branches: DeletedBranch[];
  archived: Changed[];
}

const RUN_ID = /^\d{6,}-\w+$/;

const RUN: v.GenericSchema<unknown, CleanRun> = v.object({
  id: v.pipe(v.string(), v.regex(RUN_ID)),
  startedAt: v.number(),
  state: v.picklist(["running", "finished", "undone"]),
  parks: v.array(v.object({ id: v.string(), path: v.string() })),
  branches: v.array(v.object({
    primary: v.string(),
    name: v.string(),
    id: v.string(),
    settings: v.array(v.tuple([v.string(), v.string()])),
  })),
  archived: v.array(
    v.object({ sessionId: v.string(), title: v.nullable(v.string()), path: v.string() }),
  ),
});

const JOURNAL = defineRecord<CleanRun>({
  version: 1,
  parse: (fields, path) => parseAs(RUN, fields, `"${path}"`),
});

function cleansFolder(places: Places): string {
  return join(places.steward, "cleans");
}

function journalPath(places: Places, id: string): string {
  return join(cleansFolder(places), `${id}.json`);
}

/** Every run, oldest first. */
export function readCleanRuns(places: Places): CleanRun[] {
  return listNames(cleansFolder(places)).map((name) => name.replace(/\.json$/, ""))
    .filter((id) => RUN_ID.test(id)).flatMap((id) => JOURNAL.read(journalPath(places, id)) ?? []);
}

/** The run that was interrupted, or that is going on in another process. */
export function findOpenRun(places: Places): CleanRun | undefined {
  return readCleanRuns(places).findLast(({ state }) => state === "running");
}

/** The run that was interrupted, or else a new one. The caller holds the lock. */
export function beginRun(places: Places, now: number): CleanRun {
  const open = findOpenRun(places);
  if (open) return { ...open, startedAt: now };
  // Numbered, so that it sorts last whatever the clock has done.
  const number = parseInt(readCleanRuns(places).at(-1)?.id ?? "0") + 1;
  // Two configuration folders may share a repository, and so the names of its refs.
  const id = `${String(number).padStart(6, "0")}-${randomToken(6)}`;
  return { id, startedAt: now, state: "running", parks: [], branches: [], archived: [] };
}

export function saveCleanRun(places: Places, run: CleanRun): void {
  JOURNAL.write(journalPath(places, run.id), run);
}

export function deleteCleanRun(places: Places, { id }: CleanRun): void {
  unlessAbsent(() => Deno.removeSync(journalPath(places, id)));
}

/** Runs `work` while no other Steward is cleaning or undoing. Take it before the parks' lock. */
export function withCleanLock<T>(places: Places, work: () => Promise<T>): Promise<T> {
  return withLock(join(cleansFolder(places), "lock"), () => {
    removeTemporaries(cleansFolder(places));
    return work();
  });
}
