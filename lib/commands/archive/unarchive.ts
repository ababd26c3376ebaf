/** Undoing archiving, from the journal. */

import { dirname } from "node:path";
import { withArchivedFlag } from "../../adapters/desktop/archived_flag.ts";
import { readDesktopRecord } from "../../adapters/desktop/record.ts";
import { readDesktopStores } from "../../adapters/desktop/store.ts";
import { ambiguousName, matchIds } from "../../model/session/names.ts";
import { findSessions } from "../../model/session/resolve.ts";
import { memoize } from "../../base/concurrency.ts";
import { StewardError } from "../../base/errors.ts";
import { exists } from "../../base/files/read.ts";
import { sha256 } from "../../base/files/hash.ts";
import type { Places } from "../../base/places.ts";
import { probe, probeSync } from "../../base/probe.ts";
import { removeTemporaries } from "../../base/files/write.ts";
import { type ArchiveOutcome, named } from "./archive.ts";
import { backupPath, readRuns, saveRun } from "../../store/journal/journal.ts";
import type { NamedRecord, RecordEdit } from "../../store/journal/run.ts";
import { readRecordBytes, replaceRecord } from "./record_file.ts";

/** Lists the records that Steward archived of the named sessions, or in the last run not undone. */
export async function planUnarchiving(
  places: Places,
  names: readonly string[] | "last",
): Promise<NamedRecord[]> {
  const undoable = readRuns(places, "archive").map(({ edits }) =>
    edits.filter(({ undone }) => !undone)
  )
    .filter((edits) => edits.length > 0);
  const edits = names === "last"
    ? undoable.at(-1)
    : (await Promise.all(names.map((name) => findEdits(places, undoable.flat(), name)))).flat();
  if (!edits) throw new StewardError("Cannot unarchive: the journal has nothing left to undo");
  return [...new Map(edits.map((one) => [one.path, named(one)])).values()];
}

async function findEdits(
  places: Places,
  edits: readonly RecordEdit[],
  name: string,
): Promise<RecordEdit[]> {
  const byId = matchIds(name, edits, ({ sessionId }) => [sessionId]);
  if (new Set(byId.map(({ sessionId }) => sessionId)).size === 1) return byId;

  const sessions = (await findSessions(places, name))
    .filter(({ id }) => edits.some(({ sessionId }) => sessionId === id));
  if (sessions.length > 1) throw ambiguousName(name, sessions);
  if (sessions.length === 1) {
    return edits.filter(({ sessionId }) => sessionId === sessions[0]?.id);
  }
  throw new StewardError(`Cannot unarchive "${name}": Steward has not archived it`, {
    fix: "What the app archived, the app unarchives. For the last run, use --last.",
  });
}

/**
 * Unarchives the records. One that is as Steward left it gets its old bytes back. Call it in
 * `withJournal`.
 */
export async function applyUnarchiving(
  places: Places,
  records: readonly NamedRecord[],
): Promise<ArchiveOutcome> {
  const outcome: ArchiveOutcome = { dryRun: false, changed: [], skipped: [], failed: [] };
  const paths = new Set(records.map(({ path }) => path));
  for (const folder of new Set([...paths].map((path) => dirname(path)))) {
    probeSync(() => removeTemporaries(folder));
  }
  const liveIn = memoize(async (store: string) =>
    (await readDesktopStores({ paths: [store], named: false })).flatMap(({ workspaces }) =>
      workspaces
    )
      .filter(({ live }) => live).map(({ path }) => path)
  );
  for (const run of readRuns(places, "archive").reverse()) {
    const edits = run.edits.filter(({ path, undone }) => !undone && paths.has(path));
    for (const edit of edits) {
      const result = await probe(async () => undo(places, edit, await liveIn(edit.store)));
      edit.undone = result.ok;
      if (!result.ok) outcome.failed.push({ ...named(edit), reason: result.reason });
      else if (result.value) outcome.skipped.push({ ...named(edit), reason: result.value });
      else outcome.changed.push(named(edit));
    }
    if (edits.length > 0) saveRun(places, run);
  }
  return outcome;
}

/** Gives the reason if there turns out to be nothing to undo. */
async function undo(
  places: Places,
  edit: RecordEdit,
  live: readonly string[],
): Promise<string | undefined> {
  const { path } = edit;
  const backup = backupPath(places, edit);
  const record = readDesktopRecord(path, dirname(path));
  if (!record) return `its file is gone, and its backup is "${backup}"`;
  if (record.damage) throw new StewardError(`its file is damaged, and its backup is "${backup}"`);
  if (!record.isArchived) return "it is not archived";
  if (live.includes(record.workspace)) {
    throw new StewardError("its workspace is the live one now: unarchive it in the app");
  }
  const current = readRecordBytes(path);
  const saved = await sha256(current) === edit.after && exists(backup) && readRecordBytes(backup);
  const isIntact = saved && await sha256(saved) === edit.before;
  replaceRecord(path, current, isIntact ? saved : withArchivedFlag(current, false));
  return undefined;
}
