/** Where Codex's transcripts are. It calls them rollouts, and a session a thread. */

import { memoize } from "../../../base/concurrency.ts";
import { listFolder, readText } from "../../../base/files/read.ts";
import { asText, parseObject } from "../../../base/json.ts";
import { ancestry, isWithin } from "../../../base/files/paths.ts";
import type { Places } from "../../../base/places.ts";
import { probeSync, type Unreadable } from "../../../base/probe.ts";
import { basename, dirname, join } from "../../../base/files/quick_path.ts";
import { splitLines } from "../../../base/text/format.ts";
import type { AgentTranscripts } from "../../../interfaces/agent.ts";
import {
  idsOf,
  pathsOf,
  type TranscriptFile,
  type TranscriptListing,
} from "../../../interfaces/entry.ts";
import { CODEX_FORMAT } from "./format.ts";
import { findEarlier, readRollout, revertIdIn, type Rollout, threadIdIn } from "./history.ts";

const [CURRENT, ARCHIVED] = ["sessions", "archived_sessions"];

export const CODEX_TRANSCRIPTS: AgentTranscripts = {
  list: listRollouts,
  find: (places, id) =>
    listRollouts(places, { archived: true }).files.findLast((file) => idsOf(file).includes(id)),
  owns: (path) => threadIdIn(path) !== undefined,
  at: codexTranscript,
  recognise: recogniseRollout,
  files: {
    listOthers: (_places, file) => [file, ...file.subagents ?? []].flatMap(pathsOf).slice(1),
    nameFor: nameOfRollout,
    ownIdIn: revertIdIn,
  },
  archive: {
    holds: (places, { path }) => isWithin(join(places.codex, ARCHIVED), path),
    command: (sessionId) => ["codex", "archive", sessionId],
    undoCommand: (sessionId) => ["codex", "unarchive", sessionId],
  },
};

/** Its history is looked for in the home that it is in: Codex's own, or a copy laid out like it. */
export function codexTranscript(sessionId: string, path: string): TranscriptFile {
  const top = ancestry(path).find((folder) => [CURRENT, ARCHIVED].includes(basename(folder)));
  const listAll = top ? listerOf(dirname(top)) : () => [];
  return { ...joinHistory(readRollout(path), listAll), sessionId };
}

function joinHistory(rollout: Rollout, listAll: () => readonly string[]): TranscriptFile {
  const { path, threadId: sessionId } = rollout;
  const file = { sessionId, path, format: CODEX_FORMAT };
  const joined = { ...file, ...findEarlier(rollout, listAll) };
  if (!revertIdIn(path)) return joined;
  const superseded = listAll()
    .filter((other) => threadIdIn(other) === sessionId && byAge(other, path) < 0)
    .map((path) => ({ ...file, path }));
  return { ...joined, superseded };
}

/** A revert's id begins with the time. The time in a name is local, and so may run backwards. */
function byAge(a: string, b: string): number {
  const [first = "", second = ""] = [a, b].map(revertIdIn);
  return Number(first > second) - Number(first < second);
}

/** Gives a function that lists all readable rollouts in a home, and looks only once. */
function listerOf(home: string): () => string[] {
  const list = memoize((folder: string) =>
    [CURRENT, ARCHIVED].flatMap((name) => listBelow(join(folder, name), []))
      .filter((path) => !isCompressed(path))
  );
  return () => list(home);
}

function listBelow(folder: string, unreadable: Unreadable[]): string[] {
  const listed = probeSync(() => listFolder(folder));
  if (!listed.ok) unreadable.push({ path: folder, reason: listed.reason });
  return (listed.ok ? listed.value : []).flatMap(({ name, isFile }) =>
    threadIdIn(name) ? join(folder, name) : isFile ? [] : listBelow(join(folder, name), unreadable)
  );
}

function isCompressed(path: string): boolean {
  return path.endsWith(".zst");
}

/** A rollout belongs in the folder of the day in its name, even if it was archived. */
function nameOfRollout(name: string): string | undefined {
  const [, file, ...day] =
    /^(?:archived_)?sessions\/(?:.*\/)?(rollout-(\d{4})-(\d\d)-(\d\d)[^/]*\.jsonl)$/.exec(name) ??
      [];
  return file && ["sessions", ...day, file].join("/");
}

/** Every session's rollout, with its title and its subagents', and what could not be read. */
export function listRollouts(
  places: Places,
  { archived = false } = {},
): TranscriptListing {
  const unreadable: Unreadable[] = [];
  const paths = [CURRENT, ...archived ? [ARCHIVED] : []]
    .flatMap((name) => listBelow(join(places.codex, name), unreadable));
  const compressed = paths.find(isCompressed);
  if (compressed) {
    unreadable.push({ path: compressed, reason: "Codex has compressed some old sessions" });
  }
  const plain = paths.filter((path) => !isCompressed(path));
  return { files: plain.length > 0 ? gatherSessions(places, plain) : [], unreadable };
}

/** Puts each subagent under the session that it descends from, unless that one has gone. */
function gatherSessions(places: Places, paths: string[]): TranscriptFile[] {
  const [titles, listAll] = [readTitles(places), listerOf(places.codex)];
  const threads = Array.from(
    Map.groupBy(paths.map(readRollout), ({ threadId }) => threadId).values(),
    (rollouts) => rollouts.reduce((a, b) => byAge(a.path, b.path) < 0 ? b : a),
  );
  const byId = new Map(threads.map((thread) => [thread.threadId, thread]));
  const rootOf = (id: string): string => {
    const line = new Set([id]);
    for (const each of line) {
      const parent = byId.get(byId.get(each)?.parentId ?? "");
      if (parent) line.add(parent.threadId);
    }
    return [...line].at(-1) ?? id;
  };
  return [...Map.groupBy(threads, ({ threadId }) => rootOf(threadId))].flatMap(([root, family]) => {
    const files = family.map((rollout) => joinHistory(rollout, listAll));
    const subagents = files.filter(({ sessionId }) => sessionId !== root);
    const own = files.find(({ sessionId }) => sessionId === root);
    return own ? { ...own, ...titles.get(root), subagents } : files;
  });
}

/** The rollout in a file that the user named, if it is one. A copy may have any name. */
function recogniseRollout(places: Places, path: string): TranscriptFile | undefined {
  const rollout = readRollout(path);
  if (!rollout.threadId) return undefined;
  const title = readTitles(places).get(rollout.threadId);
  return { ...joinHistory(rollout, listerOf(places.codex)), ...title };
}

type Title = Pick<TranscriptFile, "title" | "isRenamed">;

/** Codex makes up a session's first name itself. Without the index, sessions only lack titles. */
function readTitles(places: Places): Map<unknown, Title> {
  const text = probeSync(() => readText(join(places.codex, "session_index.jsonl")));
  const titles = new Map<unknown, Title>();
  for (const line of splitLines(text.ok && text.value || "").map(parseObject)) {
    const [title, before] = [asText(line?.thread_name), titles.get(line?.id)];
    if (title && title !== before?.title) titles.set(line?.id, { title, isRenamed: !!before });
  }
  return titles;
}
