/** Where transcripts are. They move between project folders, so they are found by id. */

import { DAY } from "../system/clock.ts";
import { exists, listNames, modifiedAt, readText } from "../system/files.ts";
import { asNumber, parseObject } from "../system/json.ts";
import type { Places } from "../system/places.ts";
import { probeSync } from "../system/probe.ts";
import { join } from "../system/quick_path.ts";

const EXTENSION = ".jsonl";

/** One session's transcript. */
export interface TranscriptFile {
  sessionId: string;
  path: string;
}

/** The name of the project folder for a working directory, as the client derives it. */
export function projectSlug(cwd: string): string {
  const slug = cwd.replace(/[^a-zA-Z0-9]/g, "-");
  if (slug.length <= 200) return slug;
  const hash = cwd.split("").reduce(
    (sum, unit) => (Math.imul(sum, 31) + unit.charCodeAt(0)) | 0,
    0,
  );
  return `${slug.slice(0, 200)}-${Math.abs(hash).toString(36)}`;
}

/** The transcripts in one project folder. */
export function listProjectTranscripts(folder: string): TranscriptFile[] {
  return listNames(folder)
    // Older clients kept subagents' transcripts here too.
    .filter((name) => name.endsWith(EXTENSION) && !name.startsWith("agent-"))
    .map((name) => ({ sessionId: name.slice(0, -EXTENSION.length), path: join(folder, name) }));
}

/** Every session's transcript, and the project folders that could not be listed. */
export function listTranscripts(
  places: Places,
): { files: TranscriptFile[]; unreadable: { folder: string; reason: string }[] } {
  const files: TranscriptFile[] = [];
  const unreadable: { folder: string; reason: string }[] = [];
  for (const name of listNames(places.projects)) {
    const folder = join(places.projects, name);
    const listed = probeSync(() => listProjectTranscripts(folder));
    if (listed.ok) { for (const file of listed.value) files.push(file); }
    else unreadable.push({ folder, reason: listed.reason });
  }
  return { files, unreadable };
}

/** Whether the text can be a session's id, and so a part of a file name. */
export function isSessionId(text: string): boolean {
  return /^\w[\w-]{0,127}$/.test(text);
}

/**
 * Tells which sessions may have a JSON file or a folder in `folder`, which is quicker than trying
 * each. If it cannot be listed, any may.
 */
export function mayHaveEntryIn(folder: string): (sessionId: string) => boolean {
  const listed = probeSync(() => new Set(listNames(folder)));
  return (id) => !listed.ok || listed.value.has(id) || listed.value.has(`${id}.json`);
}

/** The path of a session's transcript: the newest, if a move has left two. */
export function findTranscript(places: Places, sessionId: string): string | undefined {
  if (!isSessionId(sessionId)) return undefined;
  return listNames(places.projects)
    .map((name) => join(places.projects, name, sessionId + EXTENSION))
    .filter((path) => {
      const found = probeSync(() => exists(path));
      return found.ok && found.value;
    })
    .sort((a, b) => (modifiedAt(b) ?? 0) - (modifiedAt(a) ?? 0))[0];
}

/** The folder beside a transcript that holds its subagents' transcripts and large results. */
export function sideFolder(transcript: string): string {
  return transcript.slice(0, -EXTENSION.length);
}

/** The transcripts of a session's subagents. */
export function listSubagentTranscripts(transcript: string): string[] {
  const folder = join(sideFolder(transcript), "subagents");
  return listNames(folder).filter((name) => name.endsWith(EXTENSION))
    .map((name) => join(folder, name));
}

/** How long the client keeps a transcript after its last change: `cleanupPeriodDays`. */
export function transcriptRetention(places: Places): number {
  const text = probeSync(() => readText(join(places.config, "settings.json")));
  const settings = text.ok ? parseObject(text.value ?? "") : undefined;
  return (asNumber(settings?.cleanupPeriodDays) ?? 30) * DAY;
}
