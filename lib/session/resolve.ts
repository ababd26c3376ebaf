/** From what the user named to transcripts. */

import { basename, dirname, join, resolve } from "node:path";
import { readEntries } from "../claude/transcript.ts";
import {
  findTranscript,
  isSessionId,
  listProjectTranscripts,
  listTranscripts,
  projectSlug,
  type TranscriptFile,
} from "../claude/transcript_files.ts";
import { messageOf, StewardError, UsageError } from "../system/errors.ts";
import { exists, listNames, modifiedAt } from "../system/files.ts";
import { asText } from "../system/json.ts";
import { realPath } from "../system/paths.ts";
import type { Places } from "../system/places.ts";
import { probeSync } from "../system/probe.ts";
import { listSome } from "../text/format.ts";
import { findCheckout } from "../worktree/find_checkout.ts";

const SHORTEST_PREFIX = 4;
const LINES_TO_RECOGNISE = 200;

/** The transcript of a session, named by its id or the start of that. */
export function requireSession(places: Places, id: string): TranscriptFile {
  const sessionId = matchId(id, listTranscripts(places).files.map((file) => file.sessionId));
  const path = sessionId && findTranscript(places, sessionId);
  if (sessionId && path) return { sessionId, path };
  throw new UsageError(
    `Cannot find "${id}": there is no such session in ${places.projects}`,
    "Run steward health --all for the ids. A session has no transcript before its first prompt.",
  );
}

/** The one id that is `wanted` or begins with it, in any letter case. */
export function matchId(wanted: string, ids: readonly string[]): string | undefined {
  if (ids.includes(wanted)) return wanted;
  const start = wanted.trim().toLowerCase();
  if (start.length < SHORTEST_PREFIX) return undefined;
  const matches = [...new Set(ids)].filter((id) => id.toLowerCase().startsWith(start));
  if (matches.length <= 1) return matches[0];
  throw new UsageError(
    `Cannot tell which session "${wanted}" is: ${listSome(matches)}`,
    "Give more of the id.",
  );
}

/** The transcript that an id or a file's name stands for. */
export function requireTarget(places: Places, name: string): TranscriptFile {
  if (isSessionId(name) && !(exists(name) && Deno.statSync(name).isFile)) {
    return requireSession(places, name);
  }
  const path = resolve(name);
  try {
    return { sessionId: sessionIdOf(places, path), path };
  } catch (error) {
    if (error instanceof StewardError) {
      throw new UsageError(error.message, "Name a session's id or its .jsonl file.");
    }
    const state = exists(path) ? messageOf(error) : "there is no such file";
    throw new UsageError(
      `Cannot read "${name}": ${state}`,
      "Name a session's id or its .jsonl file.",
    );
  }
}

/** The client names a file after its session. A copy elsewhere may have been given any name. */
function sessionIdOf(places: Places, path: string): string {
  const name = basename(path, ".jsonl");
  const isInPlace = realPath(dirname(dirname(path))) === realPath(places.projects);
  let lines = 0;
  let typed = Deno.statSync(path).size === 0;
  for (const { raw } of readEntries(path)) {
    const id = asText(raw.sessionId);
    if (id && isSessionId(id)) return isInPlace ? name : id;
    typed ||= raw.type !== undefined;
    if (++lines >= LINES_TO_RECOGNISE) break;
  }
  if (typed) return name;
  throw new StewardError(`Cannot read "${path}": it is not a transcript`);
}

/** A repository's project folder, and those of the worktrees that the client made in it. */
function familyOf(folder: string): string {
  return basename(folder).replace(/--claude-worktrees-.*/, "");
}

function listFamilies(places: Places, folders: readonly string[]): TranscriptFile[] {
  const families = new Set(folders.map(familyOf));
  return listNames(places.projects).filter((name) => families.has(familyOf(name)))
    .map((name) => probeSync(() => listProjectTranscripts(join(places.projects, name))))
    .flatMap((listed) => listed.ok ? listed.value : []);
}

/** The transcripts, each once, and after them those among which they may have relatives. */
export function withNeighbours(places: Places, files: readonly TranscriptFile[]): TranscriptFile[] {
  const ids = new Set(files.map(({ sessionId }) => sessionId));
  const neighbours = listFamilies(places, files.map(({ path }) => dirname(path)));
  return [
    ...new Map(files.map((file) => [file.path, file])).values(),
    ...neighbours.filter(({ sessionId }) => !ids.has(sessionId)),
  ];
}

/** The transcripts of the project that `cwd` is in, the last changed first. */
function listRecentOfProject(places: Places, cwd: string): TranscriptFile[] {
  const checkout = findCheckout(cwd);
  const folders = [realPath(cwd), ...checkout ? [checkout.root, checkout.primary] : []];
  return listFamilies(places, folders.map(projectSlug))
    .map((file) => ({ file, time: modifiedAt(file.path) ?? 0 }))
    .sort((a, b) => b.time - a.time).map(({ file }) => file);
}

/** With no name given: the session that this runs in, or else this project's latest, up to `most`. */
export function defaultTargets(
  places: Places,
  { sessionId, cwd }: { sessionId: string | undefined; cwd: string },
  most: number,
): [TranscriptFile, ...TranscriptFile[]] {
  if (sessionId) return [requireSession(places, sessionId)];
  const [first, ...others] = listRecentOfProject(places, cwd).slice(0, most);
  if (first) return [first, ...others];
  throw new UsageError(
    `Cannot find a session: none has been run in "${cwd}"`,
    "Name an id or a transcript, or run steward health --all to see every session.",
  );
}

/** Parses `--window`: `367000`, `200k` or `1m`. */
export function parseWindow(text: string): number {
  const [, amount, unit = ""] =
    /^(\d+(?:\.\d+)?)([km])?$/.exec(text.trim().toLowerCase().replace(/[,_]/g, "")) ?? [];
  const tokens = Math.round(Number(amount) * ({ k: 1e3, m: 1e6 }[unit] ?? 1));
  if (tokens >= 1000) return tokens;
  throw new UsageError(
    `Cannot use "${text}" as a window: it is not 1,000 tokens or more`,
    "Give a number such as 367000, 200k or 1m.",
  );
}
