/** A run in the journal: the steps that one command took, each with what its inverse needs. */

import { parseAs, v } from "../../base/records/schema.ts";

/** A branch that was deleted. The inverse creates it again, with its settings. */
export interface DeletedBranch {
  primary: string;
  name: string;
  id: string;
  settings: [key: string, value: string][];
}

/** A session record of the desktop app. */
export interface NamedRecord {
  sessionId: string;
  title: string | null;
  path: string;
}

/** A record whose archived flag was set. The inverse puts its backup back. */
export interface RecordEdit extends NamedRecord {
  store: string;
  /** The SHA-256 of the record before the edit, which also names its backup. */
  before: string;
  after: string;
  undone: boolean;
}

/** The commands that keep a journal. `archive` is `sweep --archive-orphaned`, or a part of `clean`. */
export const JOURNALED_COMMANDS = ["clean", "archive"] as const;
export type JournaledCommand = typeof JOURNALED_COMMANDS[number];

/**
 * The steps are listed by kind, since each kind is undone in one batch. A step is written before
 * it is taken, so its inverse must cope with a change that was never made.
 */
export interface JournalRun {
  command: JournaledCommand;
  /** A serial number and a token. */
  id: string;
  startedAt: number;
  /** The next run takes over one that is still `running`, so that one undo covers both. */
  state: "running" | "finished" | "undone";
  /** Worktrees that were parked. The inverse restores them. */
  parks: { id: string; path: string }[];
  branches: DeletedBranch[];
  /** Records that were handed to an `archive` run. The inverse undoes that run's edits of them. */
  archived: NamedRecord[];
  edits: RecordEdit[];
}

/** The name of a run's file. */
export const RUN_FILE = /^\d{6,}-\w+\.json$/;

const HASH = v.pipe(v.string(), v.regex(/^[0-9a-f]{64}$/));
const NAMED = { sessionId: v.string(), title: v.nullable(v.string()), path: v.string() };

const RUN: v.GenericSchema<unknown, JournalRun> = v.object({
  command: v.picklist(JOURNALED_COMMANDS),
  id: v.pipe(v.string(), v.check((id) => RUN_FILE.test(`${id}.json`))),
  startedAt: v.number(),
  state: v.picklist(["running", "finished", "undone"]),
  parks: v.array(v.object({ id: v.string(), path: v.string() })),
  branches: v.array(v.object({
    primary: v.string(),
    name: v.string(),
    id: v.string(),
    settings: v.array(v.tuple([v.string(), v.string()])),
  })),
  archived: v.array(v.object(NAMED)),
  edits: v.array(
    v.object({ ...NAMED, store: v.string(), before: HASH, after: HASH, undone: v.boolean() }),
  ),
});

/** `path` names the file in an error. */
export function parseRun(fields: unknown, path: string): JournalRun {
  return parseAs(RUN, fields, `"${path}"`);
}
