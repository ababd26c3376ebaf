/** `steward health reset --undo`: puts back what a reset took, and overwrites nothing. */

import { dirname, join } from "node:path";
import { consumeNote, requireNote } from "../../model/handoff/mailbox.ts";
import { readActivity } from "../../model/session/activity.ts";
import { joinSessions } from "../../model/session/join.ts";
import { ambiguousName, matchIds, matchSessions } from "../../model/session/names.ts";
import { StewardError } from "../../base/errors.ts";
import { exists, listNames } from "../../base/files/read.ts";
import { sha256OfFile } from "../../base/files/hash.ts";
import { isWithin } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { probe } from "../../base/probe.ts";
import {
  type Backup,
  listBackups,
  requireSame,
  resetsFolder,
  restoreFile,
  saveManifest,
} from "./backup.ts";
import { withResetLock } from "./reset.ts";
import { findTranscript, transcriptAt } from "../../model/session/transcripts.ts";

/** What an undo puts back. */
export interface Undo {
  sessionId: string;
  /** The backup's folder, which is kept. */
  backup: string;
  restored: string[];
}

/** The last reset of each session, unless it has been undone. */
function standingBackups(places: Places, ids: readonly string[]): Backup[] {
  return ids.flatMap((id) =>
    listBackups(places, id).find(({ undoneAt }) => undoneAt === undefined) ?? []
  );
}

/** A reset session is in no list, so its names are read from the copy of its transcript. */
async function requireBackup(places: Places, name: string): Promise<Backup> {
  const ids = listNames(resetsFolder(places));
  const byId = matchIds(name, ids, (id) => [id]);
  const backups = standingBackups(places, byId.length > 0 ? byId : ids);
  if (byId.length === 1 && backups[0]) return backups[0];

  const transcripts = backups.flatMap(({ sessionId, folder, files: [first] }) =>
    (first && readActivity(transcriptAt(sessionId, join(folder, first.copy)))) ?? []
  );
  const sessions = joinSessions({ stores: [], transcripts, live: [] }, { titles: true })
    .filter(({ source }) => source === "terminal");
  const found = await matchSessions(sessions, name, places.home);
  if (found.length > 1) throw ambiguousName(name, found);
  const backup = backups.find(({ sessionId }) => sessionId === found[0]?.id);
  if (backup) return backup;
  throw new StewardError(`Cannot undo the reset of "${name}": there is none to undo`, {
    fix: `The sessions that have been reset are in ${resetsFolder(places)}.`,
  });
}

/** Finds a session's last reset, and checks that it can be put back. Changes nothing. */
export async function planUndo(places: Places, name: string): Promise<Undo> {
  const { sessionId, folder, files } = await requireBackup(places, name);
  const action = `Cannot undo the reset of ${sessionId}`;
  const refuse = (path: string): StewardError =>
    new StewardError(`${action}: "${path}" has been written since`, {
      fix: "Move that file away, and try again.",
    });
  const current = findTranscript(places, sessionId)?.path;
  if (current && !files.some(({ path }) => path === current)) throw refuse(current);
  const restored: string[] = [];
  for (const file of files) {
    if (!exists(file.path)) {
      await requireSame(join(folder, file.copy), file, action);
      restored.push(file.path);
      // A record that is there is the app's, and may have moved on.
    } else if (
      isWithin(places.projects, file.path) && await sha256OfFile(file.path) !== file.sha256
    ) {
      throw refuse(file.path);
    }
  }
  return { sessionId, backup: folder, restored };
}

/** The folders that an undo writes in. */
export function undoPaths({ restored }: Undo): string[] {
  const folders = [...new Set(restored.map(dirname))];
  return folders.filter((folder) =>
    !folders.some((outer) => outer !== folder && isWithin(outer, folder))
  );
}

/** Checks again, puts the files back, and withdraws the handoff that the reset staged. */
export function applyUndo(places: Places, { sessionId }: Undo, now: number): Promise<Undo> {
  return withResetLock(places, async () => {
    const undo = await planUndo(places, sessionId);
    const backup = await requireBackup(places, sessionId);
    // The transcript comes last, so that the session is whole once it can be resumed.
    for (const file of backup.files.toReversed()) {
      if (undo.restored.includes(file.path)) await restoreFile(backup, file);
    }
    saveManifest({ ...backup, undoneAt: now });
    const { note: token } = backup;
    // It may have been pruned since.
    const note = token === undefined ? undefined : await probe(() => requireNote(places, token));
    if (note?.ok) await consumeNote(places, note.value, now);
    return undo;
  });
}
