/** The journal of archiving: `<config>/steward/archive/<run>/`, with a backup of each record. */

import { join } from "node:path";
import { listFolder, readText } from "../../base/files/read.ts";
import type { Places } from "../../base/places.ts";
import { parseJsonAs, v } from "../../base/records/schema.ts";
import { replaceFile, withLock } from "../../base/files/write.ts";

/** One record that a run archived, or was about to when it was stopped. */
export interface JournalEntry {
  sessionId: string;
  title: string | null;
  store: string;
  path: string;
  /** The SHA-256 of the record before, which is also the name of its backup, and after. */
  before: string;
  after: string;
  undone: boolean;
}

/** One run of `sweep --archive-orphaned`. */
export interface ArchiveJournal {
  version: 1;
  /** False if the run was stopped, or a write failed. */
  finished: boolean;
  entries: JournalEntry[];
}

/** A journal and the folder that it is in. */
export interface ArchiveRun extends ArchiveJournal {
  folder: string;
}

const Hash = v.pipe(v.string(), v.regex(/^[0-9a-f]{64}$/));

const Stored: v.GenericSchema<unknown, ArchiveJournal> = v.object({
  version: v.literal(1),
  finished: v.boolean(),
  entries: v.array(v.object({
    sessionId: v.string(),
    title: v.nullable(v.string()),
    store: v.string(),
    path: v.string(),
    before: Hash,
    after: Hash,
    undone: v.boolean(),
  })),
});

/** The folder that has a folder for each run. */
export function archiveFolder(places: Places): string {
  return join(places.steward, "archive");
}

/** Every run, oldest first. */
export function readRuns(places: Places): ArchiveRun[] {
  return listFolder(archiveFolder(places)).filter(({ isDirectory }) => isDirectory).flatMap(
    ({ name }) => {
      const folder = join(archiveFolder(places), name);
      const path = join(folder, "journal.json");
      const text = readText(path);
      return text === undefined ? [] : [{ ...parseJsonAs(Stored, text, `"${path}"`), folder }];
    },
  );
}

export function saveRun({ folder, ...journal }: ArchiveRun): void {
  replaceFile(join(folder, "journal.json"), `${JSON.stringify(journal, null, 2)}\n`);
}

export function backupPath(
  { folder }: ArchiveRun,
  { before }: Pick<JournalEntry, "before">,
): string {
  return join(folder, `${before}.json`);
}

/** Runs `work` while no other Steward is archiving or unarchiving. */
export function withArchiveLock<T>(places: Places, work: () => Promise<T>): Promise<T> {
  return withLock(join(archiveFolder(places), "lock"), work);
}
