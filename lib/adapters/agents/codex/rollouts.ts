/** Where Codex's transcripts are. It calls them rollouts, and a session a thread. */

import { listFolder, readText } from "../../../base/files/read.ts";
import { asObject, asText, type JsonObject, parseObject } from "../../../base/json.ts";
import { linesForwards } from "../../../base/files/lines.ts";
import { isWithin } from "../../../base/files/paths.ts";
import type { Places } from "../../../base/places.ts";
import { probeSync, type Unreadable } from "../../../base/probe.ts";
import { basename, join } from "../../../base/files/quick_path.ts";
import { splitLines } from "../../../base/text/format.ts";
import type { AgentTranscripts } from "../../../interfaces/agent.ts";
import { idsOf, type TranscriptFile, type TranscriptListing } from "../../../interfaces/entry.ts";
import { CODEX_FORMAT } from "./format.ts";

const NAME = /^rollout-.*?([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}).*\.jsonl(\.zst)?$/;

export const CODEX_TRANSCRIPTS: AgentTranscripts = {
  list: listRollouts,
  find: (places, id) =>
    listRollouts(places, { archived: true }).files.findLast((file) => idsOf(file).includes(id)),
  owns: (path) => rolloutId(path) !== undefined,
  at: codexTranscript,
  recognise: recogniseRollout,
  files: { listOthers: listOtherRollouts, nameFor: nameOfRollout },
  archive: {
    holds: isArchivedRollout,
    command: (sessionId) => ["codex", "archive", sessionId],
    undoCommand: (sessionId) => ["codex", "unarchive", sessionId],
  },
};

/** The id in a path that is named as Codex names its rollouts. */
export function rolloutId(path: string): string | undefined {
  return NAME.exec(basename(path))?.[1];
}

export function codexTranscript(sessionId: string, path: string): TranscriptFile {
  return { sessionId, path, format: CODEX_FORMAT };
}

/** Its subagents' rollouts, and those with the history that a fork or a revert only points at. */
function listOtherRollouts(places: Places, file: TranscriptFile): string[] {
  const paths = new Set([file, ...file.subagents ?? []].map(({ path }) => path));
  let all: TranscriptFile[] | undefined;
  for (const path of paths) {
    const base = JSON.stringify(readSessionMeta(path)?.history_base ?? null);
    if (base === "null") continue;
    all ??= listRollouts(places, { archived: true }).files;
    for (const other of all) {
      if (base.includes(rolloutId(other.path) ?? other.sessionId)) paths.add(other.path);
    }
  }
  return [...paths].slice(1);
}

/** A rollout belongs in the folder of the day in its name, even if it was archived. */
function nameOfRollout(name: string): string | undefined {
  const [, file, ...day] =
    /^(?:archived_)?sessions\/(?:.*\/)?(rollout-(\d{4})-(\d\d)-(\d\d)[^/]*\.jsonl)$/.exec(name) ??
      [];
  return file && ["sessions", ...day, file].join("/");
}

function archiveFolder(places: Places): string {
  return join(places.codex, "archived_sessions");
}

/** Whether `codex archive` has put the rollout away. */
function isArchivedRollout(places: Places, { path }: TranscriptFile): boolean {
  return isWithin(archiveFolder(places), path);
}

/** Every session's rollout, with its title and its subagents', and what could not be read. */
export function listRollouts(
  places: Places,
  { archived = false } = {},
): TranscriptListing {
  const unreadable: Unreadable[] = [];
  const below = (folder: string): string[] => {
    const listed = probeSync(() => listFolder(folder));
    if (!listed.ok) unreadable.push({ path: folder, reason: listed.reason });
    return (listed.ok ? listed.value : []).flatMap(({ name, isFile }) =>
      NAME.test(name) ? join(folder, name) : isFile ? [] : below(join(folder, name))
    );
  };
  const folders = [join(places.codex, "sessions"), ...archived ? [archiveFolder(places)] : []];
  const { plain = [], compressed: [compressed] = [] } = Object.groupBy(
    folders.flatMap(below),
    (path) => path.endsWith(".zst") ? "compressed" : "plain",
  );
  if (compressed) {
    unreadable.push({ path: compressed, reason: "Codex has compressed some old sessions" });
  }
  return { files: plain.length > 0 ? gatherSessions(plain, readTitles(places)) : [], unreadable };
}

/** Puts each subagent under the session that it descends from, unless that one has gone. */
function gatherSessions(paths: string[], titles: ReadonlyMap<unknown, string>): TranscriptFile[] {
  const threads = paths.map((path) => {
    // One that cannot be read is still listed, and whoever reads it next says why.
    const head = probeSync(() => readSessionMeta(path));
    const meta = head.ok && head.value || {};
    const spawn = asObject(asObject(asObject(meta.source)?.subagent)?.thread_spawn);
    const parentId = asText(meta.parent_thread_id ?? spawn?.parent_thread_id);
    return { id: idOf(meta) ?? rolloutId(path) ?? "", path, parentId };
  });
  const byId = new Map(threads.map((thread) => [thread.id, thread]));
  const rootOf = (id: string): string => {
    const line = new Set([id]);
    for (const each of line) {
      const parent = byId.get(byId.get(each)?.parentId ?? "");
      if (parent) line.add(parent.id);
    }
    return [...line].at(-1) ?? id;
  };
  return [...Map.groupBy(threads, ({ id }) => rootOf(id))].flatMap(([root, family]) => {
    const files = family.map(({ id, path }) => codexTranscript(id, path));
    const subagents = files.filter(({ sessionId }) => sessionId !== root);
    const own = files.filter(({ sessionId }) => sessionId === root);
    return own.length > 0
      ? own.map((file) => ({ ...file, title: titles.get(root), subagents }))
      : files;
  });
}

/** The rollout in a file that the user named, if it is one. A copy may have any name. */
function recogniseRollout(places: Places, path: string): TranscriptFile | undefined {
  const id = idOf(readSessionMeta(path)) ?? rolloutId(path);
  return id ? { ...codexTranscript(id, path), title: readTitles(places).get(id) } : undefined;
}

function readSessionMeta(path: string): JsonObject | undefined {
  const [line] = linesForwards(path).take(1)
    .map(({ bytes }) => parseObject(new TextDecoder().decode(bytes)));
  return line?.type === "session_meta" ? asObject(line.payload) : undefined;
}

/** An id becomes part of a file's name and of a command. A subagent's `session_id` is not its own. */
function idOf(meta: JsonObject | undefined): string | undefined {
  return /^\w[\w-]{0,127}$/.exec(asText(meta?.id) ?? "")?.[0];
}

/** The last name that each session was given. Without the index, sessions only lack their titles. */
function readTitles(places: Places): Map<unknown, string> {
  const text = probeSync(() => readText(join(places.codex, "session_index.jsonl")));
  return new Map(
    splitLines(text.ok && text.value || "").map(parseObject).flatMap((line) => {
      const title = asText(line?.thread_name);
      return title ? [[line?.id, title]] : [];
    }),
  );
}
