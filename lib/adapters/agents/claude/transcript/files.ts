/** Where transcripts are. They move between project folders, so they are found by id. */

import { DAY } from "../../../../base/clock.ts";
import {
  exists,
  listFolder,
  listNames,
  modifiedAt,
  readText,
} from "../../../../base/files/read.ts";
import { asNumber, asText, parseObject } from "../../../../base/json.ts";
import { linesForwards } from "../../../../base/files/lines.ts";
import { realPath } from "../../../../base/files/paths.ts";
import type { Places } from "../../../../base/places.ts";
import { probeSync, type Unreadable } from "../../../../base/probe.ts";
import { basename, dirname, join } from "../../../../base/files/quick_path.ts";
import type { AgentTranscripts, Retention } from "../../../../interfaces/agent.ts";
import { isSessionId } from "../../../../interfaces/client.ts";
import type { TranscriptFile, TranscriptListing } from "../../../../interfaces/entry.ts";
import { userSettingsPath } from "../compaction_settings.ts";
import { tasksFolder } from "../tasks.ts";
import { CLAUDE_FORMAT, SUBAGENT_FORMAT } from "./format.ts";

const EXTENSION = ".jsonl";
const USUAL_DAYS = 30;

export const CLAUDE_TRANSCRIPTS: AgentTranscripts = {
  list: listTranscripts,
  find: findTranscript,
  at: claudeTranscript,
  recognise: recogniseTranscript,
  listSubagents: listSubagentTranscripts,
  sideFolder,
  retention: transcriptRetention,
  retentionSetting: { path: userSettingsPath, key: "cleanupPeriodDays", usualDays: USUAL_DAYS },
  files: {
    listOthers: (places, { sessionId, path }) => [
      sideFolder(path),
      join(tasksFolder(places), sessionId),
    ],
    nameFor: nameOfSessionFile,
  },
  projects: {
    nameFor: projectSlug,
    listRelated: listRelatedTranscripts,
    listCopies: (projects) => listTranscripts({ projects }),
  },
};

/** The transcript at a path. The client names a subagent's `agent-<id>.jsonl`. */
export function claudeTranscript(sessionId: string, path: string): TranscriptFile {
  const format = basename(path).startsWith("agent-") ? SUBAGENT_FORMAT : CLAUDE_FORMAT;
  return { sessionId, path, format };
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

function nameOfSessionFile(name: string, sessionId: string, cwd: string): string | undefined {
  if (name.startsWith(`tasks/${sessionId}/`)) return name;
  const inner = /^projects\/[^/]+\/(.+)$/.exec(name)?.[1];
  const isOwn = inner === sessionId + EXTENSION || inner?.startsWith(`${sessionId}/`);
  return isOwn ? `projects/${projectSlug(cwd)}/${inner}` : undefined;
}

/** The transcripts in one project folder. */
function listProjectTranscripts(folder: string): TranscriptFile[] {
  return listNames(folder)
    // Older clients kept subagents' transcripts here too.
    .filter((name) => name.endsWith(EXTENSION) && !name.startsWith("agent-"))
    .map((name) => claudeTranscript(name.slice(0, -EXTENSION.length), join(folder, name)));
}

/** Every session's transcript, and the project folders that could not be listed. */
export function listTranscripts({ projects }: Pick<Places, "projects">): TranscriptListing {
  const files: TranscriptFile[] = [];
  const unreadable: Unreadable[] = [];
  for (const name of listNames(projects)) {
    const folder = join(projects, name);
    const listed = probeSync(() => listProjectTranscripts(folder));
    if (listed.ok) { for (const file of listed.value) files.push(file); }
    else unreadable.push({ path: folder, reason: listed.reason });
  }
  return { files, unreadable };
}

/** A session's transcript: the newest, if a move has left two. */
export function findTranscript(places: Places, sessionId: string): TranscriptFile | undefined {
  if (!isSessionId(sessionId)) return undefined;
  const [newest] = listNames(places.projects)
    .map((name) => join(places.projects, name, sessionId + EXTENSION))
    .filter((path) => {
      const found = probeSync(() => exists(path));
      return found.ok && found.value;
    })
    .sort((a, b) => (modifiedAt(b) ?? 0) - (modifiedAt(a) ?? 0));
  return newest === undefined ? undefined : claudeTranscript(sessionId, newest);
}

/** The folder beside a transcript that holds its subagents' transcripts and large results. */
export function sideFolder(transcript: string): string {
  return transcript.slice(0, -EXTENSION.length);
}

/** The transcripts of a session's subagents. Those of a workflow are a few folders down. */
function listSubagentTranscripts({ sessionId, path }: TranscriptFile): TranscriptFile[] {
  const below = (folder: string): TranscriptFile[] =>
    listFolder(folder).flatMap(({ name, isDirectory }) => {
      const path = join(folder, name);
      if (isDirectory) return below(path);
      return name.endsWith(EXTENSION) ? [{ sessionId, path, format: SUBAGENT_FORMAT }] : [];
    });
  return below(join(sideFolder(path), "subagents"));
}

/** A repository's project folder, and those of the worktrees that the client made in it. */
function familyOf(folder: string): string {
  return basename(folder).replace(/--claude-worktrees-.*/, "");
}

/** The transcripts in these project folders, and in the others of their repositories. */
function listRelatedTranscripts(
  places: Places,
  folders: readonly string[],
): TranscriptFile[] {
  const families = new Set(folders.map(familyOf));
  return listNames(places.projects).filter((name) => families.has(familyOf(name)))
    .map((name) => probeSync(() => listProjectTranscripts(join(places.projects, name))))
    .flatMap((listed) => listed.ok ? listed.value : []);
}

const LINES_TO_RECOGNISE = 200;

/** The transcript in a file that the user named, if it is one. A copy may have any name. */
function recogniseTranscript(places: Places, path: string): TranscriptFile | undefined {
  const name = basename(path).replace(/\.jsonl$/, "");
  const isInPlace = realPath(dirname(dirname(path))) === realPath(places.projects);
  let isTyped = Deno.statSync(path).size === 0;
  for (const { bytes } of linesForwards(path).take(LINES_TO_RECOGNISE)) {
    const line = bytes && parseObject(new TextDecoder().decode(bytes));
    const id = asText(line?.sessionId);
    if (id && isSessionId(id)) return claudeTranscript(isInPlace ? name : id, path);
    isTyped ||= line?.type !== undefined;
  }
  return isTyped ? claudeTranscript(name, path) : undefined;
}

/** How long the client keeps a transcript after its last change. The desktop app's stay by default. */
function transcriptRetention(places: Places): Retention {
  const text = probeSync(() => readText(userSettingsPath(places)));
  const settings = text.ok ? parseObject(text.value ?? "") : undefined;
  return {
    terminal: (asNumber(settings?.cleanupPeriodDays) ?? USUAL_DAYS) * DAY,
    desktop: (asNumber(settings?.desktopSessionCleanupPeriodDays) || Infinity) * DAY,
  };
}
