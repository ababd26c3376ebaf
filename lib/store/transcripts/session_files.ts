/** All the files of a session: listing them, and putting them where its agent looks. */

import { agentNamed } from "../../adapters/agents/list.ts";
import { StewardError } from "../../base/errors.ts";
import { isWithin } from "../../base/files/paths.ts";
import { dirname, join, relative, sep } from "../../base/files/quick_path.ts";
import { exists, listNames, lstat } from "../../base/files/read.ts";
import type { Places } from "../../base/places.ts";
import type { AgentName, TranscriptFile } from "../../interfaces/entry.ts";
import { originalOfOldCopy } from "../legacy/transcripts.ts";
import { replaceWithCopy, startsWith } from "./copy.ts";
import { keptFolder, keptPath } from "./records.ts";

/** One file of a session. */
export interface SessionFile {
  /** Its path from the agent's home, with forward slashes. */
  name: string;
  /** Where its bytes are now. */
  path: string;
}

/** A session's files, its transcript first. It survives JSON. */
export interface SessionFiles {
  agent: AgentName;
  sessionId: string;
  files: SessionFile[];
}

/** Takes the agent's own transcript or Steward's copy. Links are left out. Read-only. */
export function listSessionFiles(places: Places, transcript: TranscriptFile): SessionFiles {
  const { sessionId, path, format: { agent } } = transcript;
  const { home, transcripts } = agentNamed(agent);
  const original = originalOfOldCopy(places, transcript);
  if (original) {
    return { agent, sessionId, files: [{ name: nameIn(home(places), original), path }] };
  }

  const kept = keptPath(keptFolder(places, agent, sessionId));
  const [top, others] = isWithin(kept, path)
    ? [kept, [kept]]
    : [home(places), transcripts.files?.listOthers(places, transcript) ?? []];
  const paths = new Set([path, ...others.flatMap(listFilesAt)]);
  return {
    agent,
    sessionId,
    files: Array.from(paths, (path) => ({ name: nameIn(top, path), path })),
  };
}

export function nameIn(folder: string, path: string): string {
  return relative(folder, path).replaceAll(sep, "/");
}

/** The file at a path, or all the files below it. */
export function listFilesAt(path: string): string[] {
  const info = lstat(path);
  if (!info?.isDirectory) return info?.isFile ? [path] : [];
  return listNames(path).filter((name) => !name.startsWith("."))
    .flatMap((name) => listFilesAt(join(path, name)));
}

/**
 * The name that a file has when its session works in `cwd`. Undefined if the agent would not give a
 * file of that session such a name: names may come from another machine.
 */
export function nameFor(
  { agent, sessionId }: Omit<SessionFiles, "files">,
  name: string,
  cwd: string,
): string | undefined {
  const isPlain = name.split("/").every((part) => /^[^.\\:\0][^\\:\0]*$/.test(part));
  return isPlain ? agentNamed(agent).transcripts.files?.nameFor(name, sessionId, cwd) : undefined;
}

function placeOf(places: Places, session: SessionFiles, name: string, cwd: string): string {
  const moved = nameFor(session, name, cwd);
  if (moved) return join(agentNamed(session.agent).home(places), ...moved.split("/"));
  throw new StewardError(`Cannot write "${name}": it is no file of session ${session.sessionId}`);
}

/** The folders for which {@linkcode putSessionFiles} needs a write grant. */
export function foldersToWrite(places: Places, session: SessionFiles, cwd: string): string[] {
  const folders = new Set(
    session.files.map(({ name }) => dirname(placeOf(places, session, name, cwd))),
  );
  return [...folders].filter((folder) =>
    !folders.values().some((other) => other !== folder && isWithin(other, folder))
  );
}

/**
 * Puts a session's files where its agent looks when it is resumed in `cwd`. They get the present
 * time, so that it does not delete them as old. A file that is there is replaced only by one that
 * goes on from it. Gives those that were left because they have gone another way.
 */
export function putSessionFiles(places: Places, session: SessionFiles, cwd: string): string[] {
  const planned = session.files.map(({ name, path }) => ({
    path,
    place: placeOf(places, session, name, cwd),
  }));
  const diverged: string[] = [];
  // The transcript comes last, so that a killed run leaves no session that lacks its other files.
  for (const { path, place } of planned.reverse()) {
    if (!exists(place) || startsWith(path, place)) replaceWithCopy(path, place);
    else if (!startsWith(place, path)) diverged.push(place);
  }
  return diverged;
}
