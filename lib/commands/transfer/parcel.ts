/**
 * What travels: a parcel is a copy in the store's format, of a checkout and its session. Its label
 * goes ahead of it. Both come from anywhere, so these schemas admit only what Steward would write.
 */

import { AGENTS } from "../../adapters/agents/list.ts";
import { StewardError } from "../../base/errors.ts";
import { asNumber, asObject } from "../../base/json.ts";
import { parseAs, parseJsonAs, v } from "../../base/records/schema.ts";
import { formatBytes } from "../../base/text/format.ts";
import { isSessionId } from "../../interfaces/client.ts";
import type { AgentName } from "../../interfaces/entry.ts";
import { MAX_HANDOFF_BYTES } from "../../model/handoff/model.ts";
import type { Project } from "../../store/checkouts/project.ts";
import type { FileEntry } from "../../store/files/manifest.ts";
import type { Contents } from "../../store/objects/contents.ts";
import type { SnapshotFile, TrackedRemoval } from "../../store/snapshots/contents.ts";
import type { Skipped } from "../../store/snapshots/records.ts";
import { isSafePath } from "./paths.ts";

/** Of the label, the contents and the messages over ssh alike. */
export const PARCEL_VERSION = 1;

export const MAX_PARCEL_BYTES = 5_000_000_000;
export const MAX_PARCEL_FILES = 100_000;

/** A session's file is cut into pieces of this size, so that one that grows costs only its end. */
export const PIECE_BYTES = 4 << 20;

/** What a user is told of a parcel. Its lists are short. */
export interface ParcelSummary {
  sessionId: string;
  /** The worktree's. */
  name: string;
  files: number;
  commits: number;
  /** The size of the files, the commits and the conversation. */
  size: number;
  ignored: string[];
  secrets: string[];
  skipped: Skipped[];
}

/** The parcel's record, and so its commit's message. */
export interface ParcelRecord extends ParcelSummary {
  version: number;
  id: string;
  /** The same for a checkout on every machine. */
  workId: string;
  /** The earlier parcels that this one goes on from. */
  follows: string[];
  agent: AgentName;
  project: Omit<Project, "id">;
  /** The primary checkout's path from the home folder, or else its name. */
  projectPath: string;
  head: string;
  branch?: string;
  upstream?: [remote: string, merge: string];
  digest: string;
  /** What the end of the transcript says. `lastWork` is the offset of the last prompt or reply. */
  transcript: { cwd?: string; worktree?: string; lastWork: number };
}

export interface ParcelLabel extends ParcelRecord {
  commit: string;
}

export interface ParcelContents extends Contents<SnapshotFile> {
  removals: TrackedRemoval[];
  /** The pieces of the session's files, in order, each as `NAME/NUMBER`. The transcript is first. */
  session: FileEntry[];
  handoffs: { name: string; text: string }[];
  /** Paths that it lacks, although they were not deleted. */
  leftOut: string[];
}

const matching = (pattern: RegExp) => v.pipe(v.string(), v.regex(pattern));
const COUNT = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const TOKEN = matching(/^[\da-f]{8,64}$/);
const OBJECT_ID = matching(/^([\da-f]{40}|[\da-f]{64})$/);
const PATH = v.pipe(v.string(), v.check(isSafePath));
const SESSION_ID = v.pipe(v.string(), v.check(isSessionId));
/** Git is asked about the rest of its rules for a branch. */
const REF_NAME = matching(/^(?!HEAD$|@$)[^-\s\p{Cc}][^\s\p{Cc}]{0,249}$/u);
/** `ext::` and the like would have git run a program. */
const URL = matching(/^(?![\w+.-]+::)[^-\p{Cc}]\P{Cc}*$/u);

export const SKIPPED = v.array(v.object({ path: v.string(), reason: v.string() }));

export const SUMMARY = v.object({
  sessionId: SESSION_ID,
  name: v.string(),
  files: COUNT,
  commits: COUNT,
  size: COUNT,
  ignored: v.array(v.string()),
  secrets: v.array(v.string()),
  skipped: SKIPPED,
});

const LABEL = v.object({
  ...SUMMARY.entries,
  version: v.literal(PARCEL_VERSION),
  commit: OBJECT_ID,
  id: TOKEN,
  workId: TOKEN,
  follows: v.array(TOKEN),
  agent: v.picklist(AGENTS.map(({ name }) => name)),
  project: v.object({
    format: v.picklist(["sha1", "sha256"]),
    firstCommit: v.optional(OBJECT_ID),
    remotes: v.array(v.tuple([REF_NAME, URL])),
  }),
  projectPath: PATH,
  head: OBJECT_ID,
  branch: v.optional(REF_NAME),
  upstream: v.optional(v.tuple([v.string(), REF_NAME])),
  digest: TOKEN,
  transcript: v.object({
    cwd: v.optional(v.string()),
    worktree: v.optional(v.string()),
    lastWork: v.number(),
  }),
});

const ENTRY = {
  path: PATH,
  // No set-user-id bit, and nothing that others may write.
  mode: v.pipe(COUNT, v.transform((mode) => mode & 0o775)),
  mtime: v.number(),
  size: COUNT,
  blob: OBJECT_ID,
};

const FILE = {
  ...ENTRY,
  status: v.picklist(["changed", "staged", "untracked", "ignored"]),
  isStaged: v.optional(v.boolean()),
  isLink: v.optional(v.boolean()),
};

const CONTENTS = v.object({
  files: v.array(v.variant("kind", [
    v.object({ ...FILE, kind: v.literal("file") }),
    v.object({ ...FILE, kind: v.literal("link"), target: matching(/^[^\0]{1,4096}$/) }),
  ])),
  removals: v.array(v.object({ path: PATH, inFolder: v.boolean(), inIndex: v.boolean() })),
  packs: v.array(
    v.object({ blob: OBJECT_ID, size: COUNT, tips: v.array(OBJECT_ID), bases: v.array(OBJECT_ID) }),
  ),
  session: v.pipe(
    v.array(
      v.object({
        ...ENTRY,
        kind: v.literal("file"),
        size: v.pipe(COUNT, v.maxValue(PIECE_BYTES)),
      }),
    ),
    v.minLength(1),
  ),
  handoffs: v.array(v.object({
    name: v.pipe(PATH, v.regex(/^[^./\\:][^/\\:]*\.md$/i)),
    text: v.pipe(v.string(), v.maxLength(MAX_HANDOFF_BYTES)),
  })),
  leftOut: v.array(v.string()),
});

export function parseLabel(value: unknown): ParcelLabel {
  const version = asNumber(asObject(value)?.version) ?? 0;
  if (version > PARCEL_VERSION) {
    throw new StewardError(`it has version ${version}, from a newer Steward`, {
      fix: "Update Steward on the machine that receives it.",
    });
  }
  const label = parseAs(LABEL, value, "what was sent");
  requireWithinLimits(label);
  return label;
}

export function parseContents(text: string): ParcelContents {
  return parseJsonAs(CONTENTS, text, "what was sent");
}

export function requireWithinLimits({ size, files }: { size: number; files: number }): void {
  const excess = size > MAX_PARCEL_BYTES
    ? `${formatBytes(size)}, and the limit is ${formatBytes(MAX_PARCEL_BYTES)}`
    : files > MAX_PARCEL_FILES && `${files} files, and the limit is ${MAX_PARCEL_FILES}`;
  if (!excess) return;
  throw new StewardError(`it has ${excess}`, {
    fix: "Move the bulk out of the worktree, and copy that by other means.",
  });
}

/** The label without what only Steward needs. */
export function summaryOf(label: ParcelSummary): ParcelSummary {
  return parseAs(SUMMARY, label, "what is sent");
}
