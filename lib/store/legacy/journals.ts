/** Reads the journals that earlier releases kept in `<config>/steward/cleans/` and `archive/`. */

import { basename, dirname, join } from "node:path";
import { listFolder, modifiedAt } from "../../base/files/read.ts";
import type { Places } from "../../base/places.ts";
import { startHash } from "../files/checksum.ts";
import { defineRecord } from "../../base/records/versioned.ts";
import {
  JOURNALED_COMMANDS,
  type JournaledCommand,
  type JournalRun,
  parseRun,
  RUN_FILE,
} from "../journal/run.ts";
import { oldJournalFolder } from "./series.ts";

/** A run in its old place, converted to today's format. */
export interface LegacyRun {
  run: JournalRun;
  path: string;
  /** The folder that holds this run alone, with the backups of its records. */
  folder?: string;
}

const CLEAN_V1 = defineRecord<LegacyRun>({
  version: 1,
  parse: (fields, path) => ({
    run: parseRun({ ...fields, command: "clean", edits: [] }, path),
    path,
  }),
});

const ARCHIVE_V1 = defineRecord<LegacyRun>({
  version: 1,
  parse({ finished, entries }, path) {
    const folder = dirname(path);
    // Each configuration folder numbered its runs from 1, and several may share the store.
    const token = startHash("sha256").update(JSON.stringify([entries])).digest("hex").slice(0, 12);
    const run = parseRun({
      command: "archive",
      id: `${(basename(folder).match(/\d+$/)?.[0] ?? "").padStart(6, "0")}-${token}`,
      startedAt: modifiedAt(path) ?? 0,
      state: finished ? "finished" : "running",
      parks: [],
      branches: [],
      archived: [],
      edits: entries,
    }, path);
    return { run, path, folder };
  },
});

/** The lock that an earlier release holds while it writes these journals. */
export function legacyLockPath(places: Places, command: JournaledCommand): string {
  return join(oldJournalFolder(places, command), "lock");
}

export function readLegacyRuns(places: Places, command: JournaledCommand): LegacyRun[] {
  const folder = oldJournalFolder(places, command);
  return listFolder(folder).flatMap(({ name, isDirectory }) => {
    const path = join(folder, name);
    if (command === "clean") return RUN_FILE.test(name) && CLEAN_V1.read(path) || [];
    return isDirectory && ARCHIVE_V1.read(join(path, "journal.json")) || [];
  });
}

export function countLegacyRuns(places: Places): number {
  return JOURNALED_COMMANDS.flatMap((command) => readLegacyRuns(places, command)).length;
}
