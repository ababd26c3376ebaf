/** Putting a loss on record, and judging whether anybody would want to hear of it. */

import { lstat } from "../../base/files/read.ts";
import { listSome, plural } from "../../base/text/format.ts";
import { totalSize } from "../files/manifest.ts";
import { readTurnMarks } from "../prompts/log.ts";
import type { SnapshotFile } from "../snapshots/contents.ts";
import type { SnapshotOccasion } from "../snapshots/occasion.ts";
import type { LossRecord, Snapshot, SnapshotReason } from "../snapshots/records.ts";
import type { CheckoutSurvey } from "../snapshots/survey.ts";
import type { Missing } from "./compare.ts";
import type { LostFile } from "./lost_files.ts";
import type { LostTip } from "./lost_tips.ts";
import { isToolsFile } from "./remains.ts";

/** More than this is no scratch work, even if it was made and deleted in one turn. */
const MAX_SCRATCH_BYTES = 4000;

/** What an editor or an office program keeps beside a file for as long as that is open. */
const EDITORS_FILE = /(^|\/)(\.[^/]+\.sw[a-p]|\.?#[^/]+|~\$[^/]+|\.~lock\.[^/]+)$|~$/;

/** Between which two states something went, and on what occasion that was seen. */
export interface Circumstances extends Pick<SnapshotOccasion, "now" | "reason" | "sessionId"> {
  snapshot: Snapshot;
  survey: CheckoutSurvey;
  /** The tips whose loss another checkout has on record. */
  knownTips?: ReadonlySet<string>;
}

/** The record of what went from a checkout that is still there, if anything did. */
export function toLossRecord(
  { files, tips }: Missing,
  circumstances: Circumstances,
): LossRecord | undefined {
  const { now, reason, snapshot, survey, knownTips } = circumstances;
  if (files.length + tips.length === 0) return undefined;
  const isAfterCall = reason === "after-command";
  // A worktree that was removed and made again has a new git folder.
  const isRemade = (lstat(survey.checkout.gitDir)?.birthtime?.getTime() ?? 0) > snapshot.takenAt;
  const isRoutine = routineTest(files, circumstances);
  const work = files.filter((file) => isRemade ? file.status !== "litter" : !isRoutine(file));
  // What the user deletes or undoes between two turns is no news to them.
  const isUsersDoing = ({ fate, status, isReset }: LostFile): boolean =>
    !isRemade && !isInTurn(reason) &&
    (fate === "deleted"
      ? status !== "changed" && status !== "staged"
      : fate === "reverted" && !isReset);
  const dropped = tips.filter(({ isElsewhere }) => isAfterCall || !isElsewhere);
  const isOwnWrite = reason.startsWith("after-") && !isAfterCall;
  const isNotable = !isOwnWrite &&
    (!work.every(isUsersDoing) || dropped.some(({ id }) => !knownTips?.has(id)));
  const kept = [...work, ...files.filter(({ fate }) => fate !== "overwritten")];
  if (kept.length + tips.length === 0) return undefined;
  return {
    noticedAt: now,
    removed: false,
    files: pathsOf(kept),
    tips: tips.map(({ id }) => id),
    overwritten: pathsOf(work.filter(({ fate }) => fate === "overwritten")),
    summary: isNotable ? summarise(kept, tips) : undefined,
    isRoutine: work.length + tips.length === 0 || undefined,
  };
}

function isInTurn(reason: SnapshotReason): boolean {
  return reason === "tools" || reason === "stop" || reason.endsWith("-command");
}

/** Tells the files that go in ordinary work: a tool's output, a scratch file, a rewritten line. */
function routineTest(
  files: readonly LostFile[],
  { reason, sessionId, snapshot, survey }: Circumstances,
): (file: LostFile) => boolean {
  const topFolder = (path: string): string => path.slice(0, path.indexOf("/") + 1);
  const refilled = new Set(
    survey.files.filter(({ status, mtime, ctime = Infinity }) =>
      status === "ignored" && Math.max(mtime, ctime) > snapshot.takenAt
    ).map(({ path }) => topFolder(path)).filter(Boolean),
  );
  const promptAt =
    readTurnMarks(snapshot.series).findLast((mark) =>
      mark.kind === "prompt" && mark.sessionId === sessionId
    )?.at ?? 0;
  const ofThisTurn = files.filter(({ fate, isNew, madeBy, mtime, status }) =>
    fate === "deleted" && isNew && madeBy !== undefined && madeBy === sessionId &&
    isInTurn(reason) &&
    status !== "ignored" && (status === "staged" || mtime >= promptAt)
  );
  const scratch = new Set(totalSize(ofThisTurn) <= MAX_SCRATCH_BYTES ? ofThisTurn : []);
  return (file) => {
    const { status, fate, madeBy } = file;
    if (status === "litter" || file.isMerging || scratch.has(file)) return true;
    if (file.isNew && EDITORS_FILE.test(file.path)) return true;
    if (file.isReset) return false;
    const isAfterCall = reason === "after-command";
    if (isToolsFile(file)) {
      return madeBy !== undefined || refilled.has(topFolder(file.path)) ||
        (fate !== "deleted" && !isAfterCall);
    }
    if (fate === "deleted" || status === "ignored") return false;
    // However short it was, a command has overwritten the whole of a file of the user's.
    return file.isSmall && !(isAfterCall && file.isNew && madeBy === undefined);
  };
}

/** The record of a checkout that has gone. `isCopy` tells which files the primary one has too. */
export function toRemovalRecord(
  { files, tips }: Missing,
  now: number,
  isCopy: (file: SnapshotFile) => boolean,
): LossRecord {
  return {
    noticedAt: now,
    removed: true,
    files: pathsOf(files),
    tips: tips.map(({ id }) => id),
    overwritten: [],
    summary: summarise(files.filter((file) => file.kind === "file" && !isCopy(file)), tips),
  };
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
