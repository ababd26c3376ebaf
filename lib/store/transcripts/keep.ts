/** Keeping a copy of a conversation, since its agent may delete its own before the work is done. */

import { agentNamed } from "../../adapters/agents/list.ts";
import { isWithin } from "../../base/files/paths.ts";
import { dirname, join } from "../../base/files/quick_path.ts";
import { exists, lstat } from "../../base/files/read.ts";
import { removeTemporaries, removeTree } from "../../base/files/write.ts";
import type { Places } from "../../base/places.ts";
import { isSessionId } from "../../interfaces/client.ts";
import type { TranscriptFile } from "../../interfaces/entry.ts";
import { firstTime } from "../../model/transcript/kept_copies.ts";
import { readEntries, readEntriesBackwards } from "../../model/transcript/read.ts";
import { prependStart, updateCopy } from "./copy.ts";
import {
  ageLimit,
  isOlderThan,
  keptFolder,
  keptPath,
  type KeptRecord,
  readKeptRecord,
  withTranscriptsLock,
  writeKeptRecord,
} from "./records.ts";
import {
  listFilesAt,
  listSessionFiles,
  nameFor,
  nameIn,
  type SessionFiles,
} from "./session_files.ts";

/** Copies are all named as if for this folder, so that a transcript that moves is not copied anew. */
const ANY_FOLDER = "kept";

/**
 * Brings the copy of a session that works in the checkout `root` up to date, and gives whether there
 * is one. The caller has checked that the settings allow copies of that checkout.
 */
export async function keepConversation(
  places: Places,
  transcript: TranscriptFile,
  { root, now }: { root: string; now: number },
): Promise<boolean> {
  const { sessionId, path, format: { agent } } = transcript;
  if (!isSessionId(sessionId) || !exists(path)) return false;
  if (isOlderThan(ageLimit(places, agent), transcript, now)) return false;
  const session = listSessionFiles(places, transcript);
  const names = new Map(session.files.flatMap(({ name, path }) => {
    const kept = nameFor(session, name, ANY_FOLDER);
    return kept ? [[path, kept]] : [];
  }));
  const own = names.get(path);
  if (!own) return false;

  const folder = keptFolder(places, agent, sessionId);
  return await withTranscriptsLock(places, () => {
    const before = readKeptRecord(folder);
    if (before?.isForgotten) return false;
    const copy = { ...transcript, path: keptPath(folder, own) };
    const earlierBytes = measureEarlierTurns(transcript, copy, before?.earlierBytes);
    if (earlierBytes === "all") return true;
    const isSame = lstat(copy.path)?.size === earlierBytes + (lstat(path)?.size ?? 0);
    const subagents = transcript.subagents?.flatMap(({ sessionId, path }): [string, string][] => {
      const name = names.get(path);
      return name ? [[sessionId, name]] : [];
    });
    const record: KeptRecord = {
      ...before,
      roots: [...new Set([...before?.roots ?? [], root])],
      transcript: own,
      title: transcript.title ?? before?.title,
      subagents: subagents ?? before?.subagents,
      earlierBytes: earlierBytes || undefined,
      finishedAt: isSame ? before?.finishedAt : undefined,
    };
    // The record comes first, so that no copy is beyond the reach of expiry and forgetting.
    if (JSON.stringify(record) !== JSON.stringify(before)) writeKeptRecord(folder, record);
    new Set(names.values().map((name) => dirname(keptPath(folder, name)))).forEach(
      removeTemporaries,
    );
    for (const [path, name] of names) {
      updateCopy(path, keptPath(folder, name), name === own ? earlierBytes : 0);
    }
    dropDeletedTasks(places, session, folder);
    return true;
  });
}

/**
 * A session whose transcript is deleted while it is open writes its next lines to a new file, and
 * those go after what the copy has. Gives how many bytes come before them, or `all` if there are no
 * turns to add.
 */
function measureEarlierTurns(own: TranscriptFile, copy: TranscriptFile, known = 0): number | "all" {
  const size = lstat(copy.path)?.size;
  const copyStart = size && firstTime(readEntries(copy));
  if (!copyStart) return 0;
  const start = firstTime(readEntries(own));
  if (start === undefined) return "all";
  if (start === copyStart) return 0;
  return start > (firstTime(readEntriesBackwards(copy)) ?? Infinity) ? size : known;
}

/** Puts the turns that only the copy has before those in the agent's own transcript. */
export function returnEarlierTurns(places: Places, own: TranscriptFile, copyPath: string): void {
  const known = readKeptRecord(keptFolder(places, own.format.agent, own.sessionId))?.earlierBytes;
  const bytes = measureEarlierTurns(own, { ...own, path: copyPath }, known);
  if (bytes !== 0) prependStart(copyPath, bytes === "all" ? undefined : bytes, own.path);
}

/** Any other file that the agent has deleted stays, since it may only have been old. */
function dropDeletedTasks(
  places: Places,
  { agent, sessionId }: SessionFiles,
  folder: string,
): void {
  const { home, tasks } = agentNamed(agent);
  const list = tasks && join(tasks.folder(places), sessionId);
  if (!list || !exists(list)) return;
  for (const copy of listFilesAt(keptPath(folder))) {
    const original = join(home(places), nameIn(keptPath(folder), copy));
    if (isWithin(list, original) && !exists(original)) removeTree(copy);
  }
}
