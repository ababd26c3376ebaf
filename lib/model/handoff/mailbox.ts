/**
 * The mailbox: `<config>/handoffs/@mailbox/<repository>/`, with `consumed/` below it.
 *
 * A note's name is `<time>_<address>_<owner>_<token>.md`, so that a session's start can find its
 * own note, and the few for its menu, without opening the others.
 */

import { DAY, fileStamp, HOUR } from "../../base/clock.ts";
import { messageOf, StewardError } from "../../base/errors.ts";
import { listFolder, unlessAbsent } from "../../base/files/read.ts";
import { randomToken, sha256 } from "../../base/files/hash.ts";
import { pathKey } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { basename, dirname, join } from "../../base/files/quick_path.ts";
import { makePrivateFolder, refuseLinksBelow, withLock } from "../../base/files/write.ts";
import { slugify, splitLines } from "../../base/text/format.ts";
import type { Client } from "../../interfaces/client.ts";
import { readRegistry } from "../session/client.ts";
import { findLocationOrFolders, type WorktreeLocation } from "../worktree/location.ts";
import { rank } from "./choose.ts";
import { parseFrontmatter } from "./frontmatter.ts";
import { NO_BRANCH } from "./header.ts";
import { type ClientProcess, type Handoff, handoffOrigin, type Listing } from "./model.ts";
import { readHandoff, readHandoffs } from "./read.ts";
import { withStamp } from "./stamp.ts";
import { formatNote, formatNoteTime, type Note } from "./note.ts";
import { createHandoff } from "./write.ts";

/** A note in the mailbox. */
export interface StagedNote extends Handoff {
  token: string;
  goal: string;
  /** The `written_at` field, which its writer may have given. `writtenAt` is when it was staged. */
  statedTime: string;
  consumed: boolean;
}

/** Who stages or loads a note. */
export type Owner = Pick<Client, "sessionId" | "pid">;

// No repository's name has an `@` once it is made safe.
const MAILBOX = "@mailbox";
const CONSUMED = "consumed";
const NOTE_NAME = /^\d{8}T\d{6}Z_[0-9a-f]+_.+_([0-9a-f]+)\.md$/;

async function shortHash(...parts: string[]): Promise<string> {
  return (await sha256(parts.join("\0"))).slice(0, 12);
}

async function mailboxFolder(places: Places, { primary }: WorktreeLocation): Promise<string> {
  const key = pathKey(primary);
  return join(places.handoffs, MAILBOX, `${slugify(basename(key), 32)}-${await shortHash(key)}`);
}

function addressKey({ root, branch = "" }: WorktreeLocation): Promise<string> {
  return shortHash(pathKey(root), branch);
}

/** The parts of a note's file name that identify its owner. */
function ownerKeys({ pid, sessionId }: Owner): string[] {
  return [pid?.toString(), sessionId && slugify(sessionId, 8)].flatMap((key) => key || []);
}

function processOf(places: Places, pid: number): ClientProcess {
  const entry = readRegistry(places).find((each) => each.pid === pid);
  return { pid, startedAt: entry?.startedAt, pidDomain: entry?.pidDomain };
}

function noteNames(folder: string): string[] {
  return listFolder(folder).filter(({ name, isFile }) => isFile && NOTE_NAME.test(name))
    .map(({ name }) => name).reverse();
}

/** The token in the name of a note's file. */
export function tokenOf(path: string): string {
  return NOTE_NAME.exec(basename(path))?.[1] ?? "";
}

/** Whether the note at this path has been consumed. */
export function isConsumed(path: string): boolean {
  return basename(dirname(path)) === CONSUMED;
}

function asNote(handoff: Handoff): StagedNote {
  const fields = parseFrontmatter(splitLines(handoff.text))?.fields;
  return {
    ...handoff,
    token: tokenOf(handoff.path),
    goal: fields?.get("goal")?.value ?? "",
    statedTime: fields?.get("written_at")?.value ?? formatNoteTime(handoff.writtenAt),
    consumed: isConsumed(handoff.path),
  };
}

function readNotes(paths: Iterable<string>, here: WorktreeLocation): Listing<StagedNote> {
  const { handoffs, unreadable } = readHandoffs(paths);
  return { handoffs: rank(handoffs.map(asNote), handoffOrigin(here)), unreadable };
}

/** Stores a note for the checkout that `cwd` is in. `owner` loads it by itself after a clear. */
export async function stageNote(
  places: Places,
  note: Note,
  { cwd, owner = { sessionId: undefined, pid: undefined }, now }: {
    cwd: string;
    owner?: Owner;
    now: number;
  },
): Promise<StagedNote> {
  const here = await findLocationOrFolders(cwd);
  const stated = note.branch?.toLowerCase() === NO_BRANCH ? undefined : note.branch;
  const address = note.branch === undefined ? here : { ...here, branch: stated };

  const box = await mailboxFolder(places, address);
  const text = formatNote({
    ...note,
    writtenAt: note.writtenAt ?? formatNoteTime(now),
    branch: address.branch ?? NO_BRANCH,
  });
  const client = owner.pid === undefined ? undefined : processOf(places, owner.pid);
  const origin = { ...handoffOrigin(address), sessionId: owner.sessionId, client };
  const stamp = { kind: "note", writtenAt: now, ...origin } as const;
  const prefix = [
    fileStamp(now),
    await addressKey(address),
    ownerKeys(owner).join("_") || "nobody",
  ];
  const nameFor = (): string => `${[...prefix, randomToken()].join("_")}.md`;
  try {
    const path = createHandoff(
      { base: places.config, folder: box, nameFor },
      withStamp(text, stamp),
    );
    return asNote({ ...stamp, path, text, title: note.title });
  } catch (error) {
    if (error instanceof StewardError) throw error;
    throw new StewardError(`Cannot stage the note: ${messageOf(error)}`, {
      fix: `Nothing was stored. See that "${places.handoffs}" can be written, and has room.`,
    });
  }
}

/** The files of every note, consumed or not: of one repository, or else of all. */
export async function listNotePaths(places: Places, only?: WorktreeLocation): Promise<string[]> {
  const root = join(places.handoffs, MAILBOX);
  const boxes = only ? [await mailboxFolder(places, only)] : subfolders(root);
  return boxes.flatMap((box) => [box, ...subfolders(box)])
    .flatMap((folder) => noteNames(folder).map((name) => join(folder, name)));
}

function subfolders(folder: string): string[] {
  return listFolder(folder).filter((entry) => entry.isDirectory).map(({ name }) =>
    join(folder, name)
  );
}

/** This repository's unread notes, the closest to `here` first. */
export async function listNotes(
  places: Places,
  here: WorktreeLocation,
  { all, consumed }: { all?: boolean; consumed?: boolean } = {},
): Promise<Listing<StagedNote>> {
  const paths = await listNotePaths(places, all ? undefined : here);
  return readNotes(paths.filter((path) => consumed || !isConsumed(path)), here);
}

/** A repository's unread notes by name, newest first. None has been opened. */
export interface Unread {
  box: string;
  names: string[];
}

export async function findUnread(places: Places, here: WorktreeLocation): Promise<Unread> {
  const box = await mailboxFolder(places, here);
  return { box, names: noteNames(box) };
}

/** The few notes that a menu shows: those for this very address, then the newest. */
export async function sampleNotes(
  { box, names }: Unread,
  here: WorktreeLocation,
  limit: number,
): Promise<Listing<StagedNote>> {
  const key = `_${await addressKey(here)}_`;
  const sample = new Set([...names.filter((name) => name.includes(key)), ...names.slice(0, limit)]);
  return readNotes([...sample].slice(0, limit).map((name) => join(box, name)), here);
}

/** The unread notes that this very client staged, in whichever folder it stood. Newest first. */
export function findOwnNotes(
  places: Places,
  unread: Unread,
  owner: Owner,
  now: number,
): StagedNote[] {
  const keys = ownerKeys(owner).map((key) => `_${key}_`);
  const paths = subfolders(join(places.handoffs, MAILBOX)).flatMap((box) =>
    (box === unread.box ? unread.names : noteNames(box))
      .filter((name) => keys.some((key) => name.includes(key))).map((name) => join(box, name))
  );
  if (paths.length === 0) return [];
  const running = owner.pid === undefined ? undefined : processOf(places, owner.pid);
  const isOwn = ({ client, sessionId, writtenAt }: Handoff): boolean => {
    const sameSession = sessionId !== undefined && sessionId === owner.sessionId;
    if (!client || !running) return sameSession;
    if (client.pid !== running.pid) return false;
    if (sameSession) return true;
    if (client.pidDomain !== running.pidDomain || client.startedAt !== running.startedAt) {
      return false;
    }
    // With no registry to tell one run from the next, a pid is trusted for a day.
    return client.startedAt !== undefined || now - writtenAt < DAY;
  };
  return readHandoffs(paths, { keep: isOwn }).handoffs.map(asNote)
    .sort((a, b) => b.writtenAt - a.writtenAt);
}

/**
 * The notes that a Codex session staged just before its `/clear`. Nothing ties the new session to
 * it, so they count only if no other has staged one in this checkout within the hour.
 */
export function findNotesBeforeClear(
  { box, names }: Unread,
  here: WorktreeLocation,
  now: number,
): StagedNote[] {
  const keep = ({ client, sessionId, worktreePath = "", writtenAt }: Handoff): boolean =>
    !client && sessionId !== undefined && now - writtenAt < HOUR &&
    pathKey(worktreePath) === pathKey(here.root);
  const { handoffs } = readHandoffs(names.map((name) => join(box, name)), { keep });
  const writers = new Set(handoffs.map(({ sessionId }) => sessionId));
  return writers.size === 1 ? handoffs.map(asNote).sort((a, b) => b.writtenAt - a.writtenAt) : [];
}

/** The note with this token, consumed or not, in whichever repository. */
export async function requireNote(places: Places, token: string): Promise<StagedNote> {
  const wanted = token.trim().toLowerCase();
  // Somebody may consume it between the listing and the reading, but only once.
  for (let attempt = 0; attempt < 2; attempt++) {
    const path = (await listNotePaths(places)).find((each) => tokenOf(each) === wanted);
    const handoff = path && readHandoff(path);
    if (handoff) return asNote(handoff);
  }
  throw new StewardError(`Cannot find the note "${token}": no note has that token`, {
    fix: "Run steward mailbox list --all --consumed for the tokens.",
  });
}

/** Marks a note as read, and gives it at its new path. Of many at once, all but one get nothing. */
export async function consumeNote(
  places: Places,
  note: StagedNote,
  now: number,
): Promise<StagedNote | undefined> {
  if (note.consumed) return undefined;
  const box = dirname(note.path);
  const path = join(box, CONSUMED, basename(note.path));
  refuseLinksBelow(places.config, path);
  makePrivateFolder(dirname(path));
  // On Windows two renames of one file can both succeed.
  return await withLock(join(box, ".lock"), () =>
    unlessAbsent(() => {
      // The time for which a consumed note is kept runs from its mtime.
      Deno.utimeSync(note.path, new Date(now), new Date(now));
      Deno.renameSync(note.path, path);
      return { ...note, path, consumed: true };
    }));
}
