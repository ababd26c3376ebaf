/** From what the user named, or from where they stand, to one session or its transcript. */

import { resolve } from "node:path";
import { AGENTS } from "../../adapters/agents/list.ts";
import { UsageError } from "../../base/errors.ts";
import { exists, modifiedAt } from "../../base/files/read.ts";
import { isWithin, realPath, realPathOrSame } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { probeSync } from "../../base/probe.ts";
import type { TranscriptFile } from "../../interfaces/entry.ts";
import { readHead } from "../transcript/summary.ts";
import { findCheckout } from "../worktree/find_checkout.ts";
import { findFullerCopy } from "../transcript/kept_copies.ts";
import { readActivity } from "./activity.ts";
import type { ListOptions } from "./list.ts";
import { ambiguousName, matchIds, matchSessions, unknownName } from "./names.ts";
import type { Session } from "./session.ts";
import {
  findTranscript,
  listAllTranscripts,
  listRelatedTranscripts,
  projectFolderNames,
  recogniseFile,
} from "./transcripts.ts";

/** Every session that a name fits, archived ones too. See {@linkcode matchSessions}. */
export async function findSessions(
  places: Places,
  name: string,
  known?: ListOptions,
): Promise<Session[]> {
  return await matchSessions(await listNameable(places, known), name, places.home);
}

async function listNameable(places: Places, known?: ListOptions): Promise<Session[]> {
  // Loaded here, since most calls name an id and have no need of it.
  const { listSessions } = await import("./list.ts");
  const { sessions } = await listSessions(places, { ...known, archived: true, titles: true });
  return sessions.filter(({ source }) => source !== "worktree");
}

/** The one session that a name fits. Throws, listing the candidates, if it fits several. */
async function resolveSession(places: Places, name: string, known?: ListOptions): Promise<Session> {
  const sessions = await listNameable(places, known);
  const [session, ...others] = await matchSessions(sessions, name, places.home);
  if (!session) throw unknownName(name, places, sessions);
  if (others.length > 0) throw ambiguousName(name, [session, ...others]);
  return session;
}

/** The current transcript of the session that a name fits. With `known`, it may be a kept copy. */
export async function resolveTranscript(
  places: Places,
  name: string,
  known?: ListOptions,
): Promise<TranscriptFile> {
  const ids = [...new Set(listAllTranscripts(places).files.map(({ sessionId }) => sessionId))];
  const [id, ...others] = matchIds(name, ids, (each) => [each]);
  const session = id && others.length === 0 ? undefined : await resolveSession(places, name, known);
  const file = (session?.transcriptIds ?? [id ?? ""]).values()
    .map((each) => findTranscript(places, each)).find(Boolean) ?? session?.transcripts[0];
  if (file) return findFullerCopy(file, known?.kept?.files) ?? file;
  throw new UsageError(
    `Cannot read the session "${name}": it has no transcript`,
    "A session has none before its first prompt, and the client deletes old ones.",
  );
}

/** {@linkcode resolveTranscript} for a command that also takes the path of a transcript. */
export async function resolveTranscriptOrFile(
  places: Places,
  name: string,
): Promise<TranscriptFile> {
  const path = resolve(name);
  const fix = "Name a session, or its .jsonl file.";
  const info = probeSync(() => Deno.statSync(path));
  if (info.ok ? info.value.isDirectory : !/\.jsonl$/i.test(name)) {
    return await resolveTranscript(places, name);
  }
  if (!exists(path)) throw new UsageError(`Cannot read "${name}": there is no such file`, fix);
  const file = probeSync(() => recogniseFile(places, path));
  if (file.ok && file.value) return file.value;
  throw new UsageError(
    `Cannot read "${path}": ${file.ok ? "it is not a transcript" : file.reason}`,
    fix,
  );
}

/** With no name given: the session that this runs in, or else this project's latest, up to `most`. */
export async function defaultTranscripts(
  places: Places,
  { sessionId, cwd }: { sessionId: string | undefined; cwd: string },
  most: number,
): Promise<[TranscriptFile, ...TranscriptFile[]]> {
  if (sessionId) return [await resolveTranscript(places, sessionId)];
  const [first, ...others] = recentTranscripts(places, cwd).take(most);
  if (first) return [first, ...others];
  throw new UsageError(
    `Cannot find a session: none has been run in "${cwd}"`,
    "Name an id or a transcript, or run steward health --all to see every session.",
  );
}

/** The transcripts of the project that `cwd` is in, the last changed first. */
function* recentTranscripts(places: Places, cwd: string): Generator<TranscriptFile> {
  const checkout = findCheckout(cwd);
  const folders = [realPath(cwd), ...checkout ? [checkout.root, checkout.primary] : []];
  const isHere = (path: string): boolean =>
    folders.some((folder) => isWithin(folder, realPathOrSame(path)));
  const related = listRelatedTranscripts(places, folders.flatMap(projectFolderNames));
  const ungrouped = AGENTS.flatMap(({ transcripts }) =>
    transcripts.projects ? [] : transcripts.list(places).files
  );
  const files = [...related, ...ungrouped]
    .map((file) => ({ file, time: modifiedAt(file.path) ?? 0 })).sort((a, b) => b.time - a.time);
  for (const { file } of files) {
    // `shop-api` and `shop/api` share a project folder, so only the transcript can tell them apart.
    const first = probeSync(() => readHead(file).find((entry) => entry.cwd)?.cwd);
    const matches = (path: string | undefined): boolean =>
      path === undefined ? related.includes(file) : isHere(path);
    if (matches(first.ok ? first.value : undefined) || matches(readActivity(file)?.cwd)) yield file;
  }
}
