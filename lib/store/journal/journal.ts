/**
 * The journal that `clean --undo` and `unarchive` work from: `<store>/journal/<command>/<run>.json`,
 * with the backups of edited records in `<store>/journal/backups/`.
 */

import { basename, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { StewardError } from "../../base/errors.ts";
import { randomToken } from "../../base/files/hash.ts";
import { listNames, readBytes } from "../../base/files/read.ts";
import {
  removeTemporaries,
  removeTree,
  replaceFile,
  syncFolder,
  withLock,
} from "../../base/files/write.ts";
import type { Places } from "../../base/places.ts";
import { probeSync } from "../../base/probe.ts";
import { defineRecord } from "../../base/records/versioned.ts";
import { legacyLockPath, type LegacyRun, readLegacyRuns } from "../legacy/journals.ts";
import {
  JOURNALED_COMMANDS,
  type JournaledCommand,
  type JournalRun,
  parseRun,
  type RecordEdit,
  RUN_FILE,
} from "./run.ts";

const RUN_RECORD = defineRecord<JournalRun>({ version: 1, parse: parseRun });
const FOLDERS = [...JOURNALED_COMMANDS, "backups"] as const;

function journalFolder(places: Places, name: typeof FOLDERS[number]): string {
  return join(places.store, "journal", name);
}

function runPath(places: Places, { command, id }: JournalRun): string {
  return join(journalFolder(places, command), `${id}.json`);
}

/** Where the bytes that a record had before an edit are kept. */
export function backupPath(places: Places, { before }: Pick<RecordEdit, "before">): string {
  return join(journalFolder(places, "backups"), `${before}.json`);
}

/** A command's runs, oldest first, including those that have not been migrated yet. */
export function readRuns(places: Places, command: JournaledCommand): JournalRun[] {
  // Read first, so that a migration in another process cannot hide a run.
  const legacy = readLegacyRuns(places, command).map(({ run }) => run);
  const folder = journalFolder(places, command);
  const stored = listNames(folder).filter((name) => RUN_FILE.test(name))
    .flatMap((name) => RUN_RECORD.read(join(folder, name)) ?? []);
  return [...new Map([...stored, ...legacy].map((run) => [run.id, run])).values()]
    .sort((a, b) => parseInt(a.id) - parseInt(b.id) || a.startedAt - b.startedAt);
}

/** The run that was interrupted, or that is going on in another process. */
export function findOpenRun(places: Places, command: JournaledCommand): JournalRun | undefined {
  return readRuns(places, command).findLast(({ state }) => state === "running");
}

/** The run that was interrupted, or else a new one. The caller holds the lock. */
export function beginRun(places: Places, command: JournaledCommand, now: number): JournalRun {
  const open = findOpenRun(places, command);
  if (open) return { ...open, startedAt: now };
  // Numbered, so that it sorts last even if the clock was set back.
  const number = parseInt(readRuns(places, command).at(-1)?.id ?? "0") + 1;
  const id = `${String(number).padStart(6, "0")}-${randomToken(6)}`;
  const steps = { parks: [], branches: [], archived: [], edits: [] };
  return { command, id, startedAt: now, state: "running", ...steps };
}

export function saveRun(places: Places, run: JournalRun): void {
  RUN_RECORD.write(runPath(places, run), run);
}

export function deleteRun(places: Places, run: JournalRun): void {
  removeTree(runPath(places, run));
}

/**
 * Runs `work` while no other Steward changes the journal, after migrating the journals of earlier
 * releases. The lock is not reentrant. Take it before the parks' lock.
 */
export function withJournal<T>(places: Places, work: () => Promise<T>): Promise<T> {
  return withLock(join(places.store, "journal", "lock"), async () => {
    for (const name of FOLDERS) removeTemporaries(journalFolder(places, name));
    for (const command of JOURNALED_COMMANDS) {
      // An unreadable journal stays, and stops only the command that reads it.
      const found = probeSync(() => readLegacyRuns(places, command));
      if (!found.ok || found.value.length === 0) continue;
      await withLock(legacyLockPath(places, command), () => {
        for (const legacy of readLegacyRuns(places, command)) migrate(places, legacy);
      });
    }
    return await work();
  });
}

/** Copies a run and its backups, reads them back, and only then deletes the originals. */
function migrate(places: Places, { run, path, folder }: LegacyRun): void {
  const backups = run.edits.flatMap((edit) => {
    const copy = backupPath(places, edit);
    const bytes = folder && readBytes(join(folder, basename(copy)));
    return bytes ? [{ copy, bytes }] : [];
  });
  for (const { copy, bytes } of backups) replaceFile(copy, bytes);
  saveRun(places, run);
  for (const name of FOLDERS) syncFolder(journalFolder(places, name));

  const isWhole = isDeepStrictEqual(RUN_RECORD.read(runPath(places, run)), run) &&
    backups.every(({ copy, bytes }) => isDeepStrictEqual(readBytes(copy), bytes));
  if (!isWhole) {
    throw new StewardError(`Cannot move "${path}" to "${places.store}": the copy differs`, {
      fix: "The original is unchanged. Check that disk, and run the command again.",
    });
  }
  // The journal goes first: without some of its backups, it would still be migrated again.
  removeTree(path);
  if (folder) removeTree(folder);
}
