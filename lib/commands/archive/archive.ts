/**
 * Archiving records in the file. The order makes any interruption harmless:
 *
 * 1. Sweep again, and drop what is no longer SAFE or orphaned.
 * 2. Back up every record, and write the journal, so that whatever follows can be undone.
 * 3. Replace each record in one step, unless it has changed.
 * 4. Mark the journal finished, if no write failed. The next run takes over one that is not.
 */

import { dirname } from "node:path";
import { withArchivedFlag } from "../../adapters/desktop/archived_flag.ts";
import { readDesktopRecord } from "../../adapters/desktop/record.ts";
import type { Sweep } from "../../safety/sweep.ts";
import { messageOf, StewardError } from "../../base/errors.ts";
import { sha256 } from "../../base/files/hash.ts";
import type { Places } from "../../base/places.ts";
import { probe } from "../../base/probe.ts";
import { removeTemporaries, replaceFile } from "../../base/files/write.ts";
import { backupPath, beginRun, saveRun } from "../../store/journal/journal.ts";
import type { NamedRecord, RecordEdit } from "../../store/journal/run.ts";
import { findOrphans, type SkippedRecord } from "./orphans.ts";
import { readRecordBytes, RecordChangedError, replaceRecord } from "./record_file.ts";

/** What archiving or unarchiving did. */
export interface ArchiveOutcome {
  dryRun: boolean;
  /** In a dry run, those that would be changed. */
  changed: NamedRecord[];
  skipped: SkippedRecord[];
  /** Records that could not be written. */
  failed: SkippedRecord[];
}

/** What is to be archived. */
export interface ArchivePlan {
  records: (NamedRecord & { store: string; before: string })[];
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
      throw new RecordChangedError();
    });
    if (before.ok) records.push({ sessionId, title, path, store, before: before.value });
    else skipped.push({ sessionId, title, path, reason: before.reason });
  }
  return { records, skipped };
}

/** The outcome that a plan would have. */
export function previewArchiving(
  { records, skipped }: { records: NamedRecord[]; skipped: SkippedRecord[] },
): ArchiveOutcome {
  return { dryRun: true, changed: records.map(named), skipped, failed: [] };
}

/** Just the fields that name a record. */
export function named({ sessionId, title, path }: NamedRecord): NamedRecord {
  return { sessionId, title, path };
}

/** Archives the records of a plan that a fresh sweep still agrees with. Call it in `withJournal`. */
export async function applyArchiving(
  places: Places,
  plan: ArchivePlan,
  sweepAgain: () => Promise<Sweep>,
): Promise<ArchiveOutcome> {
  const outcome: ArchiveOutcome = {
    dryRun: false,
    changed: [],
    skipped: [...plan.skipped],
    failed: [],
  };
  const { orphans } = findOrphans(await sweepAgain(), Date.now());
  const agreed = new Set(orphans.map(({ record }) => record.path));
  const run = beginRun(places, "archive", Date.now());

  const pending: RecordEdit[] = [];
  for (const record of plan.records) {
    const edit = await probe(() => prepareEdit(record, agreed));
    if (!edit.ok) outcome.skipped.push({ ...named(record), reason: edit.reason });
    else {
      replaceFile(backupPath(places, record), edit.value.bytes);
      pending.push({ ...record, after: edit.value.after, undone: false });
    }
  }
  const paths = new Set(pending.map(({ path }) => path));
  const earlier = run.edits.filter(({ path }) => !paths.has(path));
  if (earlier.length + pending.length === 0) return outcome;
  saveRun(places, { ...run, edits: [...earlier, ...pending] });

  for (const folder of new Set([...paths].map((path) => dirname(path)))) {
    removeTemporaries(folder);
  }
  const applied = pending.filter((edit) => {
    try {
      const bytes = readRecordBytes(backupPath(places, edit));
      replaceRecord(edit.path, bytes, withArchivedFlag(bytes, true));
      outcome.changed.push(named(edit));
      return true;
    } catch (error) {
      const list = error instanceof RecordChangedError ? outcome.skipped : outcome.failed;
      list.push({ ...named(edit), reason: messageOf(error) });
      return false;
    }
  });
  const state = outcome.failed.length === 0 ? "finished" : "running";
  saveRun(places, { ...run, state, edits: [...earlier, ...applied] });
  return outcome;
}

async function prepareEdit(
  { path, before }: ArchivePlan["records"][number],
  agreed: ReadonlySet<string>,
): Promise<{ bytes: Uint8Array; after: string }> {
  const bytes = readRecordBytes(path);
  if (await sha256(bytes) !== before) throw new RecordChangedError();
  if (!agreed.has(path)) throw new StewardError("it is no longer SAFE in an orphaned workspace");
  return { bytes, after: await sha256(withArchivedFlag(bytes, true)) };
}
