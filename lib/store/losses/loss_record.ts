/** Putting a loss on record, and judging whether anybody would want to hear of it. Pure. */

import { listSome, plural } from "../../base/text/format.ts";
import { isValuable } from "../../model/worktree/ignored/valuable.ts";
import type { LostTip, Missing } from "./compare.ts";
import type { SnapshotFile } from "../snapshots/contents.ts";
import type { SnapshotOccasion } from "../snapshots/occasion.ts";
import type { LossRecord } from "../snapshots/records.ts";

/** A larger ignored file that changes is more likely a database at work than somebody's settings. */
const MAX_OVERWRITTEN_BYTES = 16_000;

/** A script, or git in any but its everyday harmless uses. */
const MAY_REVERT =
  /\b(gh|sh|bash|make)\b|\.\/|\bgit\b(?! (add|commit|diff|grep|log|mv|show|status)\b)/;

type Circumstances = Pick<SnapshotOccasion, "now" | "reason" | "sessionId" | "commands">;

/**
 * The record of what went from a checkout that is still there, if anything did. `knownTips` are
 * those whose loss another checkout has on record.
 */
export function toLossRecord(
  { deleted, reverted, edited, tips }: Missing,
  circumstances: Circumstances,
  knownTips?: ReadonlySet<string>,
): LossRecord | undefined {
  const overwritten = edited
    .filter(({ status, size }) => status === "ignored" && size <= MAX_OVERWRITTEN_BYTES);
  if (deleted.length + reverted.length + tips.length + overwritten.length === 0) return undefined;
  const { now, reason, commands = [] } = circumstances;
  const ran = (pattern: RegExp): boolean => commands.some((command) => pattern.test(command));
  // An edit that happens to undo another is no accident. Outside a turn, nothing tells them apart.
  const isEditing = commands.length > 0
    ? !ran(MAY_REVERT)
    : reason === "tools" || reason === "stop";
  const discarded = [
    ...isEditing ? [] : reverted,
    ...deleted.filter((file) => !isTidying(file, circumstances)),
  ].filter(({ status }) => status !== "litter");
  const wasForced = ran(/\s(--hard|-D)\b|\bstash\s+(drop|clear)\b/);
  const dropped = tips.filter(({ kind, isCarriedOn, isElsewhere }) =>
    (wasForced || !(isCarriedOn || isElsewhere)) &&
    !(kind === "stash" && ran(/\bstash\s+(pop|branch)\b/))
  );
  // With no command to blame, the user deleted it. Before a command, an earlier one may have.
  const isUsersDoing = commands.length === 0 && reason !== "before-command";
  const isExpected = (file: SnapshotFile): boolean =>
    file.isMerging || (isUsersDoing && !isTracked(file));
  const isNotable = reason !== "after-recover" &&
    (!discarded.every(isExpected) || dropped.some(({ id }) => wasForced || !knownTips?.has(id)));
  return {
    noticedAt: now,
    removed: false,
    files: pathsOf([...deleted, ...reverted]),
    tips: tips.map(({ id }) => id),
    overwritten: pathsOf(overwritten),
    summary: isNotable ? summarise([...reverted, ...deleted], tips) : undefined,
    isRoutine: discarded.length + dropped.length === 0 || undefined,
  };
}

/** The record of a checkout that has gone. `isCopy` tells which files the primary one has too. */
export function toRemovalRecord(
  { deleted, tips }: Missing,
  now: number,
  isCopy: (file: SnapshotFile) => boolean,
): LossRecord {
  return {
    noticedAt: now,
    removed: true,
    files: pathsOf(deleted),
    tips: tips.map(({ id }) => id),
    overwritten: [],
    summary: summarise(deleted.filter((file) => file.kind === "file" && !isCopy(file)), tips),
  };
}

/** Whether a file was deleted by whoever made it, on purpose. */
function isTidying(
  file: SnapshotFile,
  { reason, sessionId, commands = [] }: Circumstances,
): boolean {
  const isOwn = file.madeBy !== undefined && file.madeBy === sessionId;
  const name = file.path.slice(file.path.lastIndexOf("/") + 1);
  const removals = commands.flatMap(removalsIn);
  const isNamed = removals.some((removal) => removal.split(/[\s"'/\\]+/).includes(name));
  const mayRevert = commands.some((command) => MAY_REVERT.test(command));
  // It was moved, and then edited.
  if (isNamed && !mayRevert && removals.every((removal) => /^mv/i.test(removal))) return true;
  // A staged version goes with the next `git add` after its file has gone.
  if (isTracked(file)) return isOwn && (isNamed || (file.status === "staged" && !mayRevert));
  // A build replaces its output, also in a folder that no rule knows.
  const mayBeOutput = file.status === "ignored" && !isValuable(file.path, { databases: true }) &&
    !commands.some((command) => /\bgit\b/.test(command));
  if (mayBeOutput && (isOwn || reason === "tools")) return true;
  // Between two turns, it was not the session that deleted it.
  if (commands.length === 0) return isOwn && reason !== "prompt" && reason !== "session-start";
  return isOwn && removals.some((removal) => mayName(removal, file.path));
}

function isTracked({ status }: SnapshotFile): boolean {
  return status === "changed" || status === "staged";
}

/** Whether a removal has the path's name, the name of a folder above it, or a pattern. */
function mayName(removal: string, path: string): boolean {
  return /[*$]/.test(removal) || path.split("/").some((name) => removal.includes(name));
}

function removalsIn(command: string): string[] {
  return command.match(/\b(rm|mv|unlink|del|Remove-Item|find)\s[^;&|\n]*/gi) ?? [];
}

function pathsOf(files: readonly SnapshotFile[]): string[] {
  return [...new Set(files.map(({ path }) => path))];
}

/** Some files and commits in a few words, such as `.env, a.ts, 1 commit`. Litter is not named. */
function summarise(files: readonly SnapshotFile[], tips: readonly LostTip[]): string | undefined {
  const paths = pathsOf(files.filter(({ status }) => status !== "litter"));
  const stashes = tips.filter(({ kind }) => kind === "stash").length;
  const commits = new Set(
    tips.filter(({ kind }) => kind !== "stash").flatMap(({ commits }) =>
      commits.map(({ id }) => id)
    ),
  ).size;
  return [
    listSome(paths, 3),
    commits > 0 && plural(commits, "commit"),
    stashes > 0 && plural(stashes, "stash", "stashes"),
  ].filter(Boolean).join(", ") || undefined;
}
