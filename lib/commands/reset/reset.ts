/**
 * `steward health reset`: preserves a session, then takes it out of where it is resumed from.
 *
 * The order is: copy and verify everything; stage a handoff; see that nothing has changed and that
 * no client has started; only then remove, the transcript first. A crash at any point leaves either
 * the session in place, or a whole backup for `--undo`.
 */

import { dirname, join } from "node:path";
import { agentNamed, AGENTS } from "../../adapters/agents/list.ts";
import { findStoreLocations } from "../../adapters/desktop/locations.ts";
import { readDesktopStores } from "../../adapters/desktop/store.ts";
import type { Note } from "../../model/handoff/note.ts";
import { stageNote } from "../../model/handoff/mailbox.ts";
import { draftFromTranscript } from "../../model/handoff/from_transcript.ts";
import { readClients } from "../../model/session/live.ts";
import { resolveTranscript } from "../../model/session/resolve.ts";
import type { AgentName } from "../../interfaces/entry.ts";
import {
  keptFolder,
  removeConversation,
  withTranscriptsLock,
} from "../../store/transcripts/records.ts";
import { StewardError } from "../../base/errors.ts";
import { exists, listFolder, lstat } from "../../base/files/read.ts";
import type { Places } from "../../base/places.ts";
import { withLock } from "../../base/files/write.ts";
import { codeSpan, shellCommand } from "../../base/text/escape.ts";
import { listAllTranscripts, sideFolderOf } from "../../model/session/transcripts.ts";
import { isManagedWorktreePath } from "../../model/worktree/conventions.ts";
import { findCheckout, locate } from "../../model/worktree/find_checkout.ts";
import { makeBackup, requireSame, saveManifest } from "./backup.ts";

/** What a reset is to take away. */
export interface ResetPlan {
  agent: AgentName;
  sessionId: string;
  /** More than one if a move has left a copy. The newest first. */
  transcripts: string[];
  /** Its records in workspaces that the app has not loaded. */
  records: string[];
  /** Its records in the live workspace, which are copied and left to the app. */
  leftToApp: { sessionId: string; path: string }[];
  /** The ids of all its records, by which a client may also be known. */
  recordIds: string[];
  note: Note;
  /** The folder in whose mailbox the note goes. It is gone only if no repository was found. */
  cwd: string;
}

export interface ResetResult {
  sessionId: string;
  backup: string;
  removed: string[];
  leftToApp: ResetPlan["leftToApp"];
  /** `mailbox list` shows the note in `listedIn`, or only with `--all` if that is null. */
  handoff: { token: string; path: string; listedIn: string | null };
}

/** Refuses a session that a client runs, or may run. */
async function refuseIfLive(
  places: Places,
  { sessionId, recordIds }: Pick<ResetPlan, "sessionId" | "recordIds">,
  currentId: string | undefined,
): Promise<void> {
  const resettable = AGENTS.filter(({ transcripts }) => transcripts.sideFolder);
  const client = (await readClients(places, resettable)).find((each) =>
    each.damaged || each.sessionId === sessionId || recordIds.includes(each.hostSessionId ?? "")
  );
  if (!client && sessionId !== currentId) return;
  const doubt = client?.damaged ? "its registry entry cannot be read" : client?.doubt;
  const state = !client
    ? "it is this very session"
    : doubt
    ? `it may be live in process ${client.pid} (${doubt})`
    : `it is live in process ${client.pid}`;
  throw new StewardError(`Cannot reset ${sessionId}: ${state}`, {
    fix: "Quit that session, and run this from elsewhere.",
  });
}

/** Where the next session will look: in `cwd`, or in the repository if that was a worktree. */
function findHeirFolder(cwd: string, origins: readonly (string | undefined)[]): string {
  const found = locate(cwd);
  if (found.kind !== "leftover" && exists(cwd)) return cwd;
  // The client keeps its worktrees in their repository. Any other may lie in an unrelated one.
  const managed = found.kind === "leftover" && isManagedWorktreePath(found.folder);
  const candidates = [
    managed ? dirname(found.folder) : undefined,
    ...origins.filter((origin) => origin && exists(origin)),
    found.kind === "leftover" ? dirname(found.folder) : cwd,
  ];
  return candidates.map((folder) => folder && findCheckout(folder)?.root).find(Boolean) ?? cwd;
}

/** Looks at a session, given any of its names. Changes nothing. */
export async function planReset(
  places: Places,
  name: string,
  { currentId, cwd }: { currentId: string | undefined; cwd: string },
): Promise<ResetPlan> {
  const stores = await readDesktopStores(findStoreLocations(places.home));
  const workspaces = stores.flatMap((store) => store.workspaces);
  const all = workspaces.flatMap(({ records, live }) =>
    records.map((record) => ({ ...record, live }))
  );
  const transcript = await resolveTranscript(places, name);
  const { sessionId, path } = transcript;
  const { title, transcripts: { sideFolder, archive } } = agentNamed(transcript.format.agent);
  if (!sideFolder) {
    throw new StewardError(`Cannot reset ${sessionId}: it is a ${title} session`, {
      fix: archive && `To put it away, run: ${shellCommand(...archive.command(sessionId))}`,
    });
  }
  const records = all.filter(({ transcriptIds }) => transcriptIds[0] === sessionId);
  const recordIds = records.map((record) => record.sessionId);
  await refuseIfLive(places, { sessionId, recordIds }, currentId);

  const copies = listAllTranscripts(places).files.filter((file) => file.sessionId === sessionId);
  const transcripts = [...new Set([path, ...copies.map((file) => file.path)])];
  const link = [...transcripts, ...records.map((record) => record.path)].find((each) =>
    lstat(each)?.isSymlink
  );
  if (link) {
    throw new StewardError(`Cannot reset ${sessionId}: "${link}" is a symbolic link`, {
      fix: "Move the link away yourself.",
    });
  }
  const recovery = await draftFromTranscript(transcript, cwd);
  return {
    agent: transcript.format.agent,
    sessionId,
    transcripts,
    records: records.filter(({ live }) => !live).map((record) => record.path),
    leftToApp: records.filter(({ live }) => live).map(({ sessionId, path }) => ({
      sessionId,
      path,
    })),
    recordIds,
    note: recovery.note,
    cwd: findHeirFolder(recovery.cwd ?? cwd, [
      ...records.map(({ originCwd }) => originCwd),
      recovery.history.summary.originalCwd,
    ]),
  };
}

/** The paths that a reset removes, which is all that it needs to write besides its own folders. */
export function resetPaths({ transcripts, records }: ResetPlan): string[] {
  const sideFolders = transcripts.flatMap((path) => sideFolderOf(path) ?? []);
  return [...transcripts, ...sideFolders.filter(exists), ...records];
}

/** The regular files at or below a path. A link is neither followed nor counted, so it stays. */
function filesAt(path: string): string[] {
  const info = lstat(path);
  if (info?.isDirectory) return listFolder(path).flatMap(({ name }) => filesAt(join(path, name)));
  return info?.isFile ? [path] : [];
}

function removeEmptyFolders(path: string): void {
  if (!lstat(path)?.isDirectory) return;
  for (const { name } of listFolder(path)) removeEmptyFolders(join(path, name));
  if (listFolder(path).length === 0) Deno.removeSync(path);
}

/** Runs `work` while no other reset or undo does. */
export function withResetLock<T>(places: Places, work: () => Promise<T>): Promise<T> {
  return withLock(join(places.steward, "resets.lock"), work);
}

/** Carries out a plan. */
export function applyReset(places: Places, plan: ResetPlan, now: number): Promise<ResetResult> {
  const { sessionId, leftToApp, note, cwd } = plan;
  const action = `Cannot reset ${sessionId}`;
  return withResetLock(places, async () => {
    await refuseIfLive(places, plan, undefined);
    const removed = resetPaths(plan).flatMap(filesAt);
    if (removed[0] !== plan.transcripts[0]) {
      throw new StewardError(`${action}: its transcript has gone`);
    }
    const backup = await makeBackup(places, sessionId, [
      ...removed,
      ...leftToApp.map(({ path }) => path),
    ], now);
    const moved = `The session was reset, and its transcript has moved to ${
      codeSpan(backup.folder)
    }: search it, and do not read it whole.`;
    const Pointers = [note.sections.Pointers, moved].filter(Boolean).join("\n\n");
    const { token, path } = await stageNote(places, {
      ...note,
      sections: { ...note.sections, Pointers },
    }, { cwd, now });
    saveManifest({ ...backup, note: token });

    await refuseIfLive(places, plan, undefined);
    const taken = backup.files.slice(0, removed.length);
    for (const file of taken) await requireSame(file.path, file, action);
    // Steward's copy would bring the session back.
    await withTranscriptsLock(
      places,
      () => removeConversation(keptFolder(places, plan.agent, sessionId)),
    );
    for (const file of taken) Deno.removeSync(file.path);
    for (const folder of resetPaths(plan)) removeEmptyFolders(folder);
    const handoff = { token, path, listedIn: exists(cwd) ? cwd : null };
    return { sessionId, backup: backup.folder, removed, leftToApp, handoff };
  });
}
