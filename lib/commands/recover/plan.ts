/** Planning a recovery. Read-only, and a plan survives JSON. */

import { findMissingObjects } from "../../git/objects.ts";
import { isAncestor, readHead } from "../../git/refs.ts";
import { listLinkedWorktrees } from "../../git/worktrees.ts";
import { compareWithPresent } from "../../store/losses/compare.ts";
import {
  commitsOf,
  type LocalRef,
  readContents,
  savedTips,
  type SnapshotContents,
} from "../../store/snapshots/contents.ts";
import { isGone } from "../../store/losses/gone.ts";
import { findUnreachable } from "../../store/losses/holders.ts";
import {
  type LossRecord,
  type Skipped,
  type Snapshot,
  snapshotsPath,
} from "../../store/snapshots/records.ts";
import { readWatchedRefs } from "../../store/snapshots/refs.ts";
import { surveyCheckout } from "../../store/snapshots/survey.ts";
import { openStore } from "../../store/content/store.ts";
import { groupWithSideFiles } from "../../store/files/databases.ts";
import { StewardError } from "../../base/errors.ts";
import { exists, listNames, lstat } from "../../base/files/read.ts";
import { pathKey } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { probe } from "../../base/probe.ts";
import { requireCheckout } from "../../model/worktree/find_checkout.ts";
import { decideFiles, selectFiles } from "./files.ts";
import { fileFilter } from "./source.ts";

/** How a removed worktree is made again. */
export interface Remaking {
  /** Absent for a detached HEAD. */
  branch?: string;
  /** Whether the branch is to be created, at the snapshot's commit. */
  isNewBranch: boolean;
  /** Its old git folder, if only the worktree's own folder went. */
  gitDir?: string;
}

/** Lost commits, and the branch to be created for them. A stash has none, and is a stash again. */
export interface TipRecovery {
  tip: LocalRef;
  branch?: string;
  commits: number;
}

/** What a recovery from a snapshot will do. */
export interface RecoveryPlan {
  snapshot: Snapshot;
  remake?: Remaking;
  files: string[];
  left: Skipped[];
  tips: TipRecovery[];
  /** Whether it takes up only some files, so that the rest of the loss stays open. */
  isPartial: boolean;
}

/** What to recover of a snapshot, if not all that it has and that is now lost. */
export interface RecoveryScope {
  loss?: Pick<LossRecord, "files" | "tips">;
  /** What `--file` named. */
  files?: readonly string[];
}

export function contentsOf(places: Places, snapshot: Snapshot): SnapshotContents {
  return readContents(openStore(snapshotsPath(places, "content")), snapshot);
}

/** Plans to bring back what a snapshot has, in the checkout that it was taken of. */
export async function planRecovery(
  places: Places,
  snapshot: Snapshot,
  { loss, files: names = [] }: RecoveryScope = {},
): Promise<RecoveryPlan> {
  const contents = contentsOf(places, snapshot);
  const { root } = snapshot.checkout;
  const isPartial = names.length > 0;
  const named = new Set(
    selectFiles(contents.files, fileFilter(root, names)).map(({ path }) => path),
  );
  if (isGone(snapshot)) {
    const rest = await planRemaking(snapshot, contents);
    return { snapshot, ...rest, files: [...named], left: [], isPartial };
  }
  const lost = isPartial
    ? { files: [...named], tips: [] }
    : loss ?? await findLost(places, snapshot, contents);
  const { writes, left } = await decideFiles(snapshot, contents, new Set(lost.files));
  const refs = (await readWatchedRefs(root)).local;
  const wanted = savedTips(contents).filter(({ id }) => lost.tips.includes(id));
  const tips = await planTips(root, wanted, contents, refs);
  return { snapshot, files: writes.map(({ file }) => file.path), left, tips, isPartial };
}

/** Asked for by its id, a snapshot gives back every commit that is gone, even a rewritten one. */
async function findLost(
  places: Places,
  snapshot: Snapshot,
  contents: SnapshotContents,
): Promise<Pick<LossRecord, "files" | "tips">> {
  const checkout = requireCheckout(snapshot.checkout.root, "Cannot recover");
  const survey = await surveyCheckout(places, checkout);
  const { deleted, reverted, edited } = await compareWithPresent(snapshot, contents, survey);
  // A database may be as it was while its log has gone.
  const withSideFiles = [...groupWithSideFiles(contents.files).values()]
    .filter((group) => group.some(({ path }) => path !== group[0]?.path)).flat();
  const files = [...deleted, ...reverted, ...edited, ...withSideFiles].map(({ path }) => path);
  return { files, tips: savedTips(contents).map(({ id }) => id) };
}

async function planTips(
  folder: string,
  wanted: readonly LocalRef[],
  { commits }: SnapshotContents,
  refs: readonly LocalRef[],
): Promise<TipRecovery[]> {
  const ids = wanted.flatMap(({ id }) => commitsOf(id, commits)).map(({ id }) => id);
  const unreachable = await findUnreachable({ folder, refs }, ids);
  const names = branchNames(refs);
  const lost = wanted.filter(({ id }, at) =>
    unreachable.has(id) && wanted.findIndex((tip) => tip.id === id) === at
  );
  return lost.map((tip) => ({
    tip,
    branch: tip.kind === "stash"
      ? undefined
      : claimName(tip.kind === "head" ? undefined : tip.name, names),
    commits: commitsOf(tip.id, commits).filter(({ id }) => unreachable.has(id)).length,
  }));
}

function branchNames(refs: readonly LocalRef[]): string[] {
  return refs.filter(({ kind }) => kind === "branch").map(({ name }) => name);
}

/** A deleted branch gets its name back if that is free. The name is added to `taken`. */
function claimName(old: string | undefined, taken: string[]): string {
  // Git cannot have both `a` and `a/b`, nor on most disks both `a` and `A`.
  const isFree = (name: string): boolean =>
    taken.every((other) => {
      const [a, b] = [`${name.toLowerCase()}/`, `${other.toLowerCase()}/`];
      return !a.startsWith(b) && !b.startsWith(a);
    });
  const stem = `recovered-${(old ?? "detached").replaceAll("/", "-")}`;
  let name = old ?? stem;
  for (let count = 1; !isFree(name); count++) name = count === 1 ? stem : `${stem}-${count}`;
  taken.push(name);
  return name;
}

async function planRemaking(
  snapshot: Snapshot,
  contents: SnapshotContents,
): Promise<Pick<RecoveryPlan, "remake" | "tips">> {
  const { checkout: { root, commonDir, primary, linked }, head, branch, id } = snapshot;
  const refuse = (state: string, fix = ""): never => {
    throw new StewardError(`Cannot make "${root}" again: ${state}`, {
      fix: `${fix}For the saved files alone: steward recover ${id} --to DIR`,
    });
  };
  if (!linked || !exists(commonDir)) {
    refuse("its repository has gone", `Clone it again at "${primary}", and run this again.\n`);
  }
  if (lstat(root)?.isDirectory === false || listNames(root).length > 0) {
    refuse("something else is there", "Move that away, and run this again.\n");
  }
  const refs = (await readWatchedRefs(commonDir)).local;
  const { tips: lost } = await compareWithPresent(snapshot, contents, undefined);
  const registered = listLinkedWorktrees(commonDir).find((one) =>
    pathKey(one.root) === pathKey(root)
  );
  if (registered) {
    const remake = { branch, isNewBranch: false, gitDir: registered.gitDir };
    return { remake, tips: await planTips(commonDir, lost, contents, refs) };
  }

  const present = refs.find(({ kind, name }) => kind === "branch" && name === branch);
  const isSaved = contents.commits.some((commit) => commit.id === head);
  const hasHead = await probe(() => isAncestor(commonDir, head ?? "", present?.id ?? ""));
  // Commits that were rebased since are not lost, so the branch is the same work still.
  const isSameWork = (hasHead.ok && hasHead.value) ||
    (isSaved && !lost.some(({ id }) => id === head));
  const others = lost.filter(({ id }) => id !== head);
  if (present && isSameWork && !await isCheckedOut(commonDir, present.name)) {
    const tips = await planTips(commonDir, others, contents, refs);
    return { remake: { branch, isNewBranch: false }, tips };
  }
  if (!head) refuse("it had no commit yet");
  else if (!isSaved && (await findMissingObjects(commonDir, [head])).size > 0) {
    refuse(`its commit ${head.slice(0, 8)} was pushed, and is no longer here`, "Fetch it first.\n");
  }
  const name = branch && claimName(branch, branchNames(refs));
  const withOwn: LocalRef[] = head && name ? [...refs, { kind: "branch", name, id: head }] : refs;
  const tips = await planTips(commonDir, others, contents, withOwn);
  return { remake: { branch: name, isNewBranch: name !== undefined }, tips };
}

async function isCheckedOut(commonDir: string, branch: string): Promise<boolean> {
  const gitDirs = [commonDir, ...listLinkedWorktrees(commonDir).map(({ gitDir }) => gitDir)];
  return (await Promise.all(gitDirs.map(readHead))).some((head) => head.branch === branch);
}

/** Whether a plan would change anything. */
export function hasWork({ remake, files, tips }: RecoveryPlan): boolean {
  return remake !== undefined || files.length + tips.length > 0;
}
