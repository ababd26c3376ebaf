/** One session's record in the desktop app's store. The format is undocumented and keeps growing. */

import { basename } from "node:path";
import { DAY, latest } from "../../base/clock.ts";
import { readText } from "../../base/files/read.ts";
import { asObject, type JsonObject, parseObject } from "../../base/json.ts";
import { probeSync } from "../../base/probe.ts";
import { v } from "../../base/records/schema.ts";
import { onTwoThreads } from "../../base/two_threads.ts";
import type { PullRequestLink } from "../../interfaces/entry.ts";

/** The app itself passes over a larger record. */
export const MAX_RECORD_BYTES = 10 * 1024 * 1024;

/** A pull request with the state that the app last saw, in upper case. */
export interface CachedPullRequest extends PullRequestLink {
  state?: string;
}

/** The fields that Steward uses. The rest may be private, and is never kept or shown. */
export interface DesktopRecord {
  path: string;
  /** The real path of the folder that it is in. */
  workspace: string;
  sessionId: string;
  /** Why it cannot be relied on. The other fields then hold whatever could be made out. */
  damage?: string;
  isArchived: boolean;
  title?: string;
  cwd?: string;
  originCwd?: string;
  worktreePath?: string;
  /** Further folders that it runs in. */
  otherFolders: string[];
  /** It owns worktrees in a form that Steward does not know. */
  hasUnknownWorktrees: boolean;
  branch?: string;
  /** Its transcripts, the current one first. */
  transcriptIds: string[];
  createdAt?: number;
  lastActivityAt?: number;
  /** The last time that it was worked in or looked at. */
  lastSeenAt?: number;
  /** Why the user wants it kept. */
  exemption?: string;
  scheduledTaskId?: string;
  /** The session that this is a side session of. */
  parentId?: string;
  pullRequests: CachedPullRequest[];
  /** Where it runs, if its paths are another machine's. */
  machine?: "SSH" | "WSL" | "cloud";
}

const Text = v.pipe(v.nullish(v.string()), v.transform((text) => text || undefined));
const Flag = v.nullish(v.boolean());
// Seconds in place of milliseconds would make any session look decades old, and a time to come
// would make its workspace pass for the live one.
const Time = v.pipe(
  v.number(),
  v.check((time) => time > Date.UTC(2001, 0) && time < Date.now() + DAY),
);
const Count = v.pipe(v.number(), v.integer(), v.minValue(1));

const FIELDS = {
  sessionId: v.pipe(v.string(), v.nonEmpty()),
  lastActivityAt: Time,
  createdAt: v.optional(Time),
  lastFocusedAt: v.fallback(v.optional(Time), undefined),
  isArchived: Flag,
  isStarred: Flag,
  autoArchiveExempt: Flag,
  title: v.fallback(Text, undefined),
  cwd: Text,
  originCwd: Text,
  harnessCwd: Text,
  worktreePath: Text,
  worktreeLazy: v.nullish(v.object({ path: Text })),
  branch: Text,
  cliSessionId: Text,
  preClearCliSessionId: Text,
  unarchivedCliSessionId: Text,
  priorCliSessionIds: v.nullish(v.array(v.string())),
  scheduledTaskId: Text,
  spawnedFrom: v.nullish(v.object({ sessionId: Text })),
  prs: v.nullish(v.array(v.object({ prNumber: Count, repo: Text, url: Text, state: Text }))),
  prNumber: v.nullish(Count),
  prRepository: Text,
  prUrl: Text,
  prState: Text,
};

type Fields = { [Name in keyof typeof FIELDS]?: v.InferOutput<typeof FIELDS[Name]> };

/** Reads a record, however damaged. Gives undefined only if the file has gone. */
export function readDesktopRecord(path: string, workspace: string): DesktopRecord | undefined {
  const read = probeSync(() => readText(path, MAX_RECORD_BYTES));
  if (read.ok && read.value === undefined) return undefined;
  const text = read.ok ? read.value ?? "" : "";
  const whole = parseObject(text);
  const raw = whole ?? salvage(text);
  const { fields, faulty } = checkFields(raw);
  const damage = !read.ok
    ? read.reason
    : !whole
    ? describeUnparsed(text)
    : faulty.length > 0
    ? `it has no usable ${faulty.join(", ")}`
    : undefined;
  return { ...interpret(fields, raw, path), path, workspace, damage };
}

type RecordPath = Pick<DesktopRecord, "path" | "workspace">;

/** Reads many, on two threads if there are hundreds. */
export const readDesktopRecords: (files: RecordPath[]) => Promise<(DesktopRecord | undefined)[]> =
  onTwoThreads(import.meta.url, 100, ({ path, workspace }) => readDesktopRecord(path, workspace));

function describeUnparsed(text: string): string {
  if (text.includes("\0")) return "it holds NUL bytes";
  return text.trim() === "" ? "it is empty" : "it is cut short, or not JSON";
}

/** A record that is cut short still says which worktree is its own. */
function salvage(text: string): JsonObject {
  const names = [
    "sessionId",
    "cliSessionId",
    "cwd",
    "originCwd",
    "worktreePath",
    "branch",
    "title",
  ];
  const members = names.flatMap((name) =>
    new RegExp(`"${name}"\\s*:\\s*"(?:[^"\\\\]|\\\\.){0,4096}"`).exec(text)?.[0] ?? []
  );
  return Object.assign({}, ...members.map((member) => parseObject(`{${member}}`)));
}

/** Checks each field apart, so that one bad value does not hide the others. */
function checkFields(raw: JsonObject): { fields: Fields; faulty: string[] } {
  const fields: JsonObject = {};
  const faulty: string[] = [];
  for (const [name, schema] of Object.entries(FIELDS)) {
    const result = v.safeParse(schema, raw[name]);
    if (result.success) fields[name] = result.output;
    else faulty.push(name);
  }
  return { fields, faulty };
}

function interpret(
  fields: Fields,
  raw: JsonObject,
  path: string,
): Omit<DesktopRecord, "path" | "workspace"> {
  const present = (values: (string | undefined)[]): string[] =>
    [...new Set(values)].filter((value) => value !== undefined);
  return {
    sessionId: fields.sessionId ?? basename(path, ".json"),
    isArchived: fields.isArchived === true,
    title: fields.title,
    cwd: fields.cwd,
    originCwd: fields.originCwd,
    worktreePath: fields.worktreePath ?? fields.worktreeLazy?.path,
    otherFolders: present([fields.harnessCwd, fields.worktreeLazy?.path]),
    hasUnknownWorktrees: Object.keys(raw.folderWorktrees ?? {}).length > 0,
    branch: fields.branch?.replace(/^refs\/heads\//, ""),
    transcriptIds: present([
      fields.cliSessionId,
      fields.preClearCliSessionId,
      fields.unarchivedCliSessionId,
      ...fields.priorCliSessionIds ?? [],
    ]),
    createdAt: fields.createdAt,
    lastActivityAt: fields.lastActivityAt,
    lastSeenAt: latest([fields.lastActivityAt, fields.lastFocusedAt]),
    exemption: fields.autoArchiveExempt
      ? "it is exempt from archiving in the app"
      : fields.isStarred
      ? "it is starred"
      : undefined,
    scheduledTaskId: fields.scheduledTaskId,
    parentId: fields.spawnedFrom?.sessionId,
    pullRequests: pullRequestsOf(fields),
    machine: raw.sshConfig ? "SSH" : raw.wslConfig ? "WSL" : raw.movedToCloud ? "cloud" : undefined,
  };
}

function pullRequestsOf(
  { prs, prNumber, prRepository, prUrl, prState }: Fields,
): CachedPullRequest[] {
  const listed = prs ?? [];
  const single = prNumber ?? Number(prUrl?.match(/\/pull\/(\d+)/)?.[1]);
  const older = single && !listed.some((one) => one.prNumber === single)
    ? [{ prNumber: single, repo: prRepository, url: prUrl, state: prState }]
    : [];
  return [...listed, ...older].map(({ prNumber, repo, url, state }) => ({
    number: prNumber,
    repository: repo,
    url,
    state: state?.toUpperCase(),
  }));
}

/** A worktree of the app's pool, and the session that has it now. */
export interface Lease {
  path: string;
  sessionId: string;
}

/** Parses `git-worktrees.json`. Gives undefined if it is not in the form that is known. */
export function parseLeases(text: string): Lease[] | undefined {
  const file = parseObject(text);
  const worktrees = file && asObject(file.worktrees ?? {});
  const parsed = v.safeParse(
    v.array(v.object({ path: v.string(), leasedBy: Text })),
    worktrees && Object.values(worktrees),
  );
  if (!parsed.success) return undefined;
  return parsed.output.flatMap(({ path, leasedBy }) =>
    leasedBy ? [{ path, sessionId: leasedBy }] : []
  );
}
