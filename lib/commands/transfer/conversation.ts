/** A session's files in a parcel: saving them, comparing them with those here, and writing them. */

import { Buffer } from "node:buffer";
import { agentNamed } from "../../adapters/agents/list.ts";
import { StewardError } from "../../base/errors.ts";
import { basename, join } from "../../base/files/quick_path.ts";
import { lstat } from "../../base/files/read.ts";
import { makePrivateFolder, removeTree, writeAll } from "../../base/files/write.ts";
import type { Places } from "../../base/places.ts";
import { isWork, type TranscriptFile } from "../../interfaces/entry.ts";
import { readEntriesBackwards, RECENT_BYTES } from "../../model/transcript/read.ts";
import { blobIdOf, formatOf } from "../../store/files/checksum.ts";
import { type FileEntry, parentPath, totalSize } from "../../store/files/manifest.ts";
import { reserveSpool } from "../../store/objects/history.ts";
import { inStore, readBlob, readBlobs, requireNone } from "../../store/objects/read.ts";
import type { BlobWriter } from "../../store/objects/write.ts";
import { replaceWithCopy } from "../../store/transcripts/copy.ts";
import { isKeptCopy } from "../../store/transcripts/list.ts";
import {
  foldersToWrite,
  listSessionFiles,
  nameFor,
  putSessionFiles,
  type SessionFiles,
} from "../../store/transcripts/session_files.ts";
import { cacheFolder } from "../../store/transfers/records.ts";
import { copyOf } from "./objects.ts";
import { type ParcelContents, type ParcelLabel, PIECE_BYTES } from "./parcel.ts";

/** In a parcel, files are named as if for this folder, and so alike on every machine. */
const ANY_FOLDER = "sent";

const NEWLINE = 0x0a;

/** The offset of the last prompt or reply. What follows is bookkeeping, as from quitting. */
export function findLastWork(transcript: TranscriptFile): number {
  return readEntriesBackwards(transcript, { maxBytes: RECENT_BYTES }).find(isWork)?.offset ?? -1;
}

/** A session's files here, each by the name that it has in a parcel. */
function listByName(places: Places, transcript: TranscriptFile): Map<string, string> {
  const session = listSessionFiles(places, transcript);
  return new Map(session.files.flatMap(({ name, path }) => {
    const shared = nameFor(session, name, ANY_FOLDER);
    return shared ? [[shared, path]] : [];
  }));
}

/** The same, less those of the session that it was forked from, which may have gone on since. */
function listOwn(places: Places, transcript: TranscriptFile): Map<string, string> {
  const borrowed = (transcript.earlier ?? [])
    .flatMap(({ sessionId, path }) => sessionId === transcript.sessionId ? [] : path);
  return new Map(
    [...listByName(places, transcript)].filter(([, path]) => !borrowed.includes(path)),
  );
}

/** An empty file has one piece. Each piece overwrites the last. */
function* readPieces(path: string): Generator<Uint8Array> {
  using file = Deno.openSync(path);
  let left = file.statSync().size;
  const buffer = new Uint8Array(Math.min(left, PIECE_BYTES));
  do {
    const piece = buffer.subarray(0, Math.min(left, PIECE_BYTES));
    for (let at = 0; at < piece.length;) {
      const count = file.readSync(piece.subarray(at));
      if (count === null) throw new StewardError(`"${path}" changed while it was being read`);
      at += count;
    }
    left -= piece.length;
    yield piece;
  } while (left > 0);
}

/** `known` are the pieces that the store has already. */
export async function saveConversation(
  places: Places,
  transcript: TranscriptFile,
  writer: BlobWriter,
  known: readonly FileEntry[],
): Promise<FileEntry[]> {
  const files = listByName(places, transcript);
  if (files.values().next().value !== transcript.path) {
    throw new StewardError(`its transcript "${transcript.path}" is not where its agent keeps them`);
  }
  const stored = new Set(known.map(({ blob }) => blob));
  const pieces: FileEntry[] = [];
  for (const [name, path] of files) {
    let number = 0;
    for (const bytes of readPieces(path)) {
      const [blob, size] = [blobIdOf(bytes, writer.format), bytes.length];
      if (!stored.has(blob)) {
        await writer.add(bytes, blob);
        await writer.flush();
      }
      pieces.push({ path: `${name}/${number++}`, kind: "file", mode: 0o600, mtime: 0, size, blob });
    }
  }
  return pieces;
}

/** The pieces of each file, by its name. Throws at one that is no file of the session. */
function groupPieces(label: ParcelLabel, { session }: ParcelContents): Map<string, FileEntry[]> {
  const files = Map.groupBy(session, ({ path }) => parentPath(path));
  const [transcript = ""] = files.keys();
  const stray = transcript.endsWith(".jsonl") && basename(transcript).includes(label.sessionId)
    ? files.keys().find((name) => nameFor(label, name, ANY_FOLDER) !== name)
    : transcript;
  if (stray === undefined) return files;
  throw new StewardError(`"${stray}" is no file of the session ${label.sessionId}`);
}

/** Which side has said something that the other lacks. Undefined if the session is not here. */
export async function compareConversations(
  places: Places,
  label: ParcelLabel,
  contents: ParcelContents,
): Promise<{ here: boolean; there: boolean; isReverted?: boolean } | undefined> {
  const incoming = groupPieces(label, contents);
  const transcript = findHere(places, label);
  if (!transcript) return undefined;
  const own = listOwn(places, transcript);
  const [[ownName = ""], [sentName = ""]] = [own.keys(), incoming.keys()];
  // A revert goes on in a new file, and the agent here would still resume the one that it knows.
  if (!own.has(sentName)) return { here: true, there: true, isReverted: true };
  const news = { here: ownName !== sentName, there: false };
  for (const [index, [name, pieces]] of [...incoming].entries()) {
    const path = own.get(name);
    // Other files, such as tasks, are rewritten as the transcript grows, and follow it.
    if (path === undefined || (index > 0 && !name.endsWith(".jsonl"))) continue;
    const shared = await measureShared(places, label, path, pieces);
    const size = lstat(path)?.size ?? 0;
    news.here ||= name === ownName ? findLastWork(transcript) >= shared.lines : size > shared.bytes;
    news.there ||= index === 0
      ? label.transcript.lastWork >= shared.lines
      : totalSize(pieces) > shared.bytes;
  }
  return news;
}

function findHere(places: Places, { agent, sessionId }: ParcelLabel): TranscriptFile | undefined {
  const found = agentNamed(agent).transcripts.find(places, sessionId);
  return found?.sessionId === sessionId && !isKeptCopy(places, found) ? found : undefined;
}

/** How many bytes a file and some pieces begin with alike, and how many of those are whole lines. */
async function measureShared(
  places: Places,
  label: ParcelLabel,
  path: string,
  pieces: readonly FileEntry[],
): Promise<{ bytes: number; lines: number }> {
  const shared = { bytes: 0, lines: 0 };
  const others = pieces.values();
  for (const own of readPieces(path)) {
    const other = others.next().value;
    if (!other) break;
    let length = own.length;
    const isSame = blobIdOf(own, formatOf(label.commit)) === other.blob;
    if (!isSame) {
      const bytes = await readBlob(inStore(places, copyOf(label)), other);
      for (length = 0; length < own.length && own[length] === bytes[length];) length++;
    }
    const lineEnd = own.subarray(0, length).lastIndexOf(NEWLINE);
    if (lineEnd >= 0) shared.lines = shared.bytes + lineEnd + 1;
    shared.bytes += length;
    if (!isSame) break;
  }
  return shared;
}

/** Where a conversation goes. With another id than its own, it goes beside the one that is here. */
export interface ConversationTarget {
  root: string;
  sessionId: string;
}

/** How much of a file's own id is changed. Its start may be a time, which gives the files' order. */
const CHANGED_CHARACTERS = 12;

/** Each id that a session and its own files lose when it gets a new one, with what takes its place. */
function replacedIds(
  { agent, sessionId }: ParcelLabel,
  names: readonly string[],
  newId: string,
): [string, string][] {
  if (newId === sessionId) return [];
  const ofFiles = names.filter((name) => name.includes(sessionId))
    .flatMap((name) => agentNamed(agent).transcripts.files?.ownIdIn?.(name) ?? [])
    .map((id): [string, string] => [
      id,
      id.slice(0, -CHANGED_CHARACTERS) + newId.slice(-CHANGED_CHARACTERS),
    ]);
  return [[sessionId, newId], ...ofFiles];
}

function toSessionFiles(
  label: ParcelLabel,
  names: readonly string[],
  { sessionId }: ConversationTarget,
  folder: string,
): SessionFiles {
  const ids = replacedIds(label, names, sessionId);
  const files = names.map((name, index) => ({
    name: ids.reduce((text, [from, to]) => text.replaceAll(from, to), name),
    path: join(folder, `${index}`),
  }));
  return { agent: label.agent, sessionId, files };
}

/** What {@linkcode writeConversation} may write, besides the store. */
export function grantsForConversation(
  places: Places,
  label: ParcelLabel,
  contents: ParcelContents,
  target: ConversationTarget,
): string[] {
  const session = toSessionFiles(label, [...groupPieces(label, contents).keys()], target, "");
  const own = findHere(places, { ...label, ...target });
  return [...foldersToWrite(places, session, target.root), ...own ? [own.path] : []];
}

/**
 * Puts the session where its agent looks. The caller has seen that the one here, if any, has said
 * nothing more. Gives the files that were left as they are, because they are another session's.
 */
export async function writeConversation(
  places: Places,
  label: ParcelLabel,
  contents: ParcelContents,
  target: ConversationTarget,
): Promise<string[]> {
  const incoming = groupPieces(label, contents);
  using spool = reserveSpool(places);
  makePrivateFolder(spool.path);
  const session = toSessionFiles(label, [...incoming.keys()], target, spool.path);
  await joinPieces(places, label, incoming, session);

  const transcript = findHere(places, { ...label, ...target });
  const own = new Set(transcript && listOwn(places, transcript).values());
  const { home } = agentNamed(label.agent);
  const placeOf = (name: string): string =>
    join(home(places), nameFor(session, name, target.root) ?? "");
  const setAside = (path: string, index: number): void =>
    replaceWithCopy(path, join(cacheFolder(places, label.workId), "replaced", `${index}`));
  const diverged = new Set(putSessionFiles(places, session, target.root));
  for (const [index, { name, path }] of [...session.files.entries()].reverse()) {
    const place = placeOf(name);
    const isOwn = own.has(place) || name.includes(session.sessionId);
    if (!isOwn || !diverged.delete(place)) continue;
    setAside(place, index);
    replaceWithCopy(path, place);
  }
  // A client moves a transcript when it leaves a worktree, and must not find the older one there.
  if (transcript && transcript.path !== placeOf(session.files[0]?.name ?? "")) {
    setAside(transcript.path, -1);
    removeTree(transcript.path);
  }
  return [...diverged];
}

/** Writes each file whole. Under a new id, it names itself by that one, as a client's fork does. */
async function joinPieces(
  places: Places,
  label: ParcelLabel,
  files: ReadonlyMap<string, FileEntry[]>,
  session: SessionFiles,
): Promise<void> {
  const paths = new Map(
    [...files.values()].flatMap((pieces, index) =>
      pieces.map((one) => [one, session.files[index]?.path ?? ""])
    ),
  );
  const damaged = await readBlobs(inStore(places, copyOf(label)), [...paths.keys()], (piece) => {
    const file = Deno.openSync(paths.get(piece) ?? "", { append: true, create: true, mode: 0o600 });
    return { write: (bytes) => writeAll(file, bytes), end: () => file.close() };
  });
  requireNone(damaged);
  for (const [from, to] of replacedIds(label, [...files.keys()], session.sessionId)) {
    for (const { path } of session.files) replaceInFile(path, from, to);
  }
}

/** The two texts have one length. */
function replaceInFile(path: string, from: string, to: string): void {
  using file = Deno.openSync(path, { read: true, write: true });
  const buffer = Buffer.alloc(PIECE_BYTES + from.length);
  for (let start = 0; start < file.statSync().size; start += PIECE_BYTES) {
    file.seekSync(start, Deno.SeekMode.Start);
    const part = buffer.subarray(0, file.readSync(buffer) ?? 0);
    for (let at = 0; (at = part.indexOf(from, at)) >= 0; at += to.length) part.write(to, at);
    file.seekSync(start, Deno.SeekMode.Start);
    writeAll(file, part);
  }
}
