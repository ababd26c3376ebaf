/**
 * Archiving records in the file. The order makes any interruption harmless:
 *
 * 1. Sweep again, and drop what is no longer SAFE or orphaned.
 * 2. Back up every record, and write the journal, so that whatever follows can be undone.
 * 3. Replace each record in one step, unless it has changed.
 * 4. Mark the journal finished, if no write failed. The next run takes over one that is not.
 */

import { dirname, join } from "node:path";
import { withArchivedFlag } from "../../adapters/desktop/archived_flag.ts";
import { readDesktopRecord } from "../../adapters/desktop/record.ts";
import type { Sweep } from "../../safety/sweep.ts";
import { StewardError } from "../../base/errors.ts";
import { sha256 } from "../../base/files/hash.ts";
import type { Places } from "../../base/places.ts";
import { probe, probeSync } from "../../base/probe.ts";
import { removeTemporaries, replaceFile } from "../../base/files/write.ts";
import {
  archiveFolder,
  type ArchiveRun,
  backupPath,
  type JournalEntry,
  readRuns,
  saveRun,
  withArchiveLock,
} from "./journal.ts";
import { findOrphans, type SkippedRecord } from "./orphans.ts";
import { CHANGED, readRecordBytes, replaceRecord } from "./record_file.ts";

/** A record that was changed, or in a dry run would be. */
export interface Changed {
  sessionId: string;
  title: string | null;
  path: string;
}

/** What archiving or unarchiving did. */
export interface ArchiveOutcome {
  dryRun: boolean;
  changed: Changed[];
  skipped: SkippedRecord[];
  /** Records that could not be written. */
  failed: SkippedRecord[];
}

/** What is to be archived. */
export interface ArchivePlan {
  records: (Changed & { store: string; before: string })[];
  skipped: SkippedRecord[];
}

/** Lists the SAFE records of orphaned workspaces, each with the hash of what was judged. */
export async function planArchiving(sweep: Sweep, now: number): Promise<ArchivePlan> {
  const { orphans, skipped } = findOrphans(sweep, now);
  const records: ArchivePlan["records"] = [];
  for (const { store, record } of orphans) {
    const { sessionId, title = null, path, workspace } = record;
    const before = await probe(async () => {
      const hash = await sha256(readRecordBytes(path));
      if (JSON.stringify(readDesktopRecord(path, workspace)) === JSON.stringify(record)) {
        return hash;
      }
      throw new StewardError(CHANGED);
    });
    if (before.ok) records.push({ sessionId, title, path, store, before: before.value });
    else skipped.push({ sessionId, title, path, reason: before.reason });
  }
  return { records, skipped };
}

/** The outcome that a plan would have. */
export function previewArchiving(
  { records, skipped }: { records: Changed[]; skipped: SkippedRecord[] },
): ArchiveOutcome {
  return { dryRun: true, changed: records.map(named), skipped, failed: [] };
}

/** Just the fields that name a record. */
export function named({ sessionId, title, path }: Changed): Changed {
  return { sessionId, title, path };
}

/** Archives the records of a plan that a fresh sweep still agrees with. */
export function applyArchiving(
  places: Places,
  plan: ArchivePlan,
  sweepAgain: () => Promise<Sweep>,
): Promise<ArchiveOutcome> {
  return withArchiveLock(places, async () => {
    const outcome: ArchiveOutcome = {
      dryRun: false,
      changed: [],
      skipped: [...plan.skipped],
      failed: [],
    };
    const skip = (record: Changed, reason: string): void => {
      outcome.skipped.push({ ...named(record), reason });
    };
    const { orphans } = findOrphans(await sweepAgain(), Date.now());
    const agreed = new Set(orphans.map(({ record }) => record.path));
    const run = openRun(places);

    const pending: JournalEntry[] = [];
    for (const record of plan.records) {
      const edit = await probe(() => prepareEdit(record, agreed));
      if (!edit.ok) skip(record, edit.reason);
      else {
        replaceFile(backupPath(run, record), edit.value.bytes);
        pending.push({ ...record, after: edit.value.after, undone: false });
      }
    }
    const paths = new Set(pending.map(({ path }) => path));
    const earlier = run.entries.filter(({ path }) => !paths.has(path));
    if (earlier.length + pending.length === 0) return outcome;
    saveRun({ ...run, entries: [...earlier, ...pending] });

    for (const folder of new Set([...paths].map((path) => dirname(path)))) {
      removeTemporaries(folder);
    }
    const applied = pending.filter((entry) => {
      const written = probeSync(() => {
        const bytes = readRecordBytes(backupPath(run, entry));
        replaceRecord(entry.path, bytes, withArchivedFlag(bytes, true));
      });
      if (written.ok) outcome.changed.push(named(entry));
      else if (written.reason === CHANGED) skip(entry, CHANGED);
      else outcome.failed.push({ ...named(entry), reason: written.reason });
      return written.ok;
    });
    saveRun({ ...run, finished: outcome.failed.length === 0, entries: [...earlier, ...applied] });
    return outcome;
  });
}

async function prepareEdit(
  { path, before }: ArchivePlan["records"][number],
  agreed: ReadonlySet<string>,
): Promise<{ bytes: Uint8Array; after: string }> {
  const bytes = readRecordBytes(path);
  if (await sha256(bytes) !== before) throw new StewardError(CHANGED);
  if (!agreed.has(path)) throw new StewardError("it is no longer SAFE in an orphaned workspace");
  return { bytes, after: await sha256(withArchivedFlag(bytes, true)) };
}

/** The run that was interrupted, so that one undo covers both halves, or else a new one. */
function openRun(places: Places): ArchiveRun {
  const runs = readRuns(places);
  const last = runs.at(-1);
  if (last && !last.finished) return last;
  // Numbered, not dated: the last run must sort last whatever the clock has done.
  const number = Number(last?.folder.match(/\d+$/)?.[0] ?? 0) + 1;
  const folder = join(archiveFolder(places), String(number).padStart(6, "0"));
  return { version: 1, finished: false, entries: [], folder };
}
