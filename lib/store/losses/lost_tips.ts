/** Which of a snapshot's branches and stashes are lost. Read-only. */

import { lookUpObjects } from "../../git/objects.ts";
import { mayBeStashOf } from "../../git/stash.ts";
import { listLinkedWorktrees } from "../../git/worktrees.ts";
import { isBlob, readEntry } from "../files/manifest.ts";
import { commitsOf, type LocalRef, type SavedCommit } from "../snapshots/contents.ts";
import { branchOf } from "../snapshots/refs.ts";
import { blobsAt, type FileVersion, findHeld, findUnreachable } from "./holders.ts";
import type { LossComparison } from "./comparison.ts";
import { BoundedReader, phrasesIn, shareFound, workIn } from "./wording.ts";

/** How many branches, and how many worktrees, are searched for work that has gone on there. */
const MOST_HOLDERS = 10;
const MOST_FILES = 200;

/** A branch, stash or detached HEAD, with those of its commits that were lost. */
export interface LostTip extends LocalRef {
  commits: SavedCommit[];
}

/** Of the tips that have `moved`, those whose changes are in no commit, stash or folder. */
export async function findLostTips(
  moved: readonly LocalRef[],
  saved: readonly SavedCommit[],
  comparison: LossComparison,
): Promise<LostTip[]> {
  const { git, newCommits } = comparison;
  const suspects = moved.flatMap(({ id }) => commitsOf(id, saved)).map(({ id }) => id);
  const unreachable = await findUnreachable(git, suspects);
  const suspected = new Set(suspects);
  const isRewritten = (old: SavedCommit): boolean =>
    newCommits.some(({ authored, subject, parents }) =>
      authored === old.authored && (subject === old.subject || parents[0] === old.parents[0])
    ) ||
    // A rebase that is given up drops the copies that it has made.
    saved.some(({ id, authored, subject }) =>
      !suspected.has(id) && authored === old.authored && subject === old.subject &&
      old.parents.length === 1
    );
  const lost: LostTip[] = [];
  for (const tip of new Map(moved.toReversed().map((tip) => [tip.id, tip])).values()) {
    const commits = commitsOf(tip.id, saved)
      .filter((one) => unreachable.has(one.id) && !isRewritten(one));
    if (commits.length === 0 || await hasGoneOn(tip, commits, comparison)) continue;
    lost.unshift({ ...tip, commits, isElsewhere: belongsElsewhere(tip, comparison) });
  }
  return lost;
}

/** Whether most of what some commits add to each file is still there, as after a squash or a pop. */
async function hasGoneOn(
  tip: LocalRef,
  commits: readonly SavedCommit[],
  { snapshot: { checkout }, survey, git, newCommits }: LossComparison,
): Promise<boolean> {
  const linked = listLinkedWorktrees(checkout.commonDir).slice(0, MOST_HOLDERS);
  const roots = [
    ...new Set([
      ...survey ? [checkout.root] : [],
      checkout.primary,
      ...linked.map((it) => it.root),
    ]),
  ];
  const versions = lastVersions(commits);
  const held = await findHeld(git, newCommits, versions);
  const open = versions.filter(([path, id]) =>
    id && !held.has(id) && !roots.some((root) => isBlob(root, readEntry(root, path), id))
  );
  if (open.length === 0) return true;
  if (open.length > MOST_FILES) return false;

  const paths = open.map(([path]) => path).filter((path) => !/[\r\n]/.test(path));
  const start = tip.kind === "stash" ? commits.find(({ id }) => id === tip.id) : commits.at(-1);
  const base = await blobsAt(git.folder, start?.parents[0], paths);
  const holders = ["HEAD", "origin/HEAD", ...git.refs.slice(0, MOST_HOLDERS).map(({ id }) => id)];
  const atHolders = await lookUpObjects(
    git.folder,
    paths.flatMap((path) => holders.map((holder) => `${holder}:${path}`)),
  );
  const laterIds = (path: string): string[] => [
    ...holders.map((holder) => atHolders.get(`${holder}:${path}`))
      .flatMap((found) => typeof found === "object" ? found.id : []),
    ...newCommits.flatMap(({ changes }) => changes.find(([one]) => one === path)?.[1] ?? []),
  ];
  const reader = new BoundedReader();
  const blobs = await reader.blobs(git.folder, [
    ...open.flatMap(([, id]) => id ?? []),
    ...base.values(),
    ...paths.flatMap(laterIds),
  ]);
  const shares = open.flatMap(([path, id = ""]) => {
    const text = blobs.get(id);
    if (!text) return [0];
    const work = workIn(text, blobs.get(base.get(path) ?? ""));
    const texts = [
      ...Array.from(new Set(laterIds(path)), (one) => blobs.get(one)),
      ...roots.map((root) => reader.file(root, readEntry(root, path))),
    ];
    return work.size > 0 ? [shareFound(work, phrasesIn(texts))] : [];
  });
  return shares.length > 0 && shares.every((share) => share >= 1 / 2);
}

/** The form in which some commits, newest first, leave each file that they change. */
function lastVersions(commits: readonly SavedCommit[]): FileVersion[] {
  const oldestFirst = commits.toReversed().flatMap(({ changes }) => changes);
  return [...new Map(oldestFirst.map((version) => [version[0], version])).values()];
}

/** Whether a tip is another worktree's, where its work may have been rewritten since. */
function belongsElsewhere(tip: LocalRef, { snapshot, git }: LossComparison): boolean {
  const branch = branchOf(tip);
  const isOf = (name: string | undefined): boolean =>
    tip.kind === "stash" ? mayBeStashOf(branch, name) : branch === name;
  if (tip.kind === "head" || isOf(snapshot.branch)) return false;
  return branch === undefined ||
    git.refs.some(({ name, isElsewhere }) => isElsewhere && isOf(name));
}
