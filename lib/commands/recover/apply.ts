/**
 * Applying a recovery. Every step only adds, and the snapshot stays, so a run that was killed is
 * finished by running it again.
 */

import { StewardError } from "../../base/errors.ts";
import type { Places } from "../../base/places.ts";
import { probe, probeSync } from "../../base/probe.ts";
import { inspectSettings } from "../../base/settings.ts";
import { resolveCommit } from "../../git/refs.ts";
import { NO_HOOKS, writeGit } from "../../git/write.ts";
import { requireCheckout } from "../../model/worktree/find_checkout.ts";
import type { Project } from "../../store/checkouts/project.ts";
import { withSeriesLock } from "../../store/checkouts/series.ts";
import { isGone } from "../../store/losses/gone.ts";
import { noteRemoval } from "../../store/losses/removal.ts";
import { inStore } from "../../store/objects/read.ts";
import { isWhole, returnHistory } from "../../store/objects/return_history.ts";
import type { SnapshotContents } from "../../store/snapshots/contents.ts";
import { readContents } from "../../store/snapshots/read.ts";
import { type SnapshotOccasion, whyNoSnapshots } from "../../store/snapshots/occasion.ts";
import {
  closeLoss,
  latestAt,
  readLoss,
  type Skipped,
  type Snapshot,
} from "../../store/snapshots/records.ts";
import { takeSnapshot } from "../../store/snapshots/take.ts";
import { buildInTransit, cloneProject, grantsForClone } from "../park/clone.ts";
import { decideFiles } from "./files.ts";
import { previewRecovery, type RecoveryOutcome } from "./outcome.ts";
import { planRecovery, type RecoveryPlan } from "./plan.ts";
import { requireStored, type StoredSnapshot } from "./stored.ts";
import { createBranch, NO_BASE, remakeCheckout, restage, worktreesFolder } from "./worktree.ts";
import { writeFiles } from "./write_files.ts";

/** What applying a plan may write, besides Steward's own folders. It also asks a disk's free room. */
export function recoveryGrants({ snapshot: { checkout }, remake }: RecoveryPlan): string[] {
  if (!remake) return [checkout.root];
  const repository = remake.project
    ? grantsForClone(checkout.primary)
    : [worktreesFolder(checkout)];
  return [...new Set([...grantsForClone(checkout.root), ...repository])];
}

/** Takes a snapshot, then looks again at each file before it writes it. */
export async function applyRecovery(places: Places, plan: RecoveryPlan): Promise<RecoveryOutcome> {
  const { remake } = plan;
  const { root, linked } = plan.snapshot.checkout;
  if (isGone(plan.snapshot) !== (remake !== undefined)) {
    throw new StewardError(`Cannot recover "${root}": it has changed meanwhile`, {
      fix: "Nothing was changed. Run this again.",
    });
  }
  const snapshot = await requireStored(places, plan.snapshot);
  await noteRemoval(places, snapshot.series, Date.now());
  if (remake?.project && linked) {
    await remakeRepository(places, snapshot, remake.project);
    const outcome = await applyRecovery(places, {
      ...await planRecovery(places, snapshot),
      files: plan.files,
    });
    return { ...outcome, repository: previewRecovery(plan).repository };
  }

  const settings = inspectSettings(places).values;
  const take = async (reason: SnapshotOccasion["reason"]): Promise<void> => {
    const checkout = requireCheckout(root, "Cannot recover");
    const occasion = { places, settings, reason, now: Date.now() };
    if (!whyNoSnapshots(occasion, checkout)) await takeSnapshot(checkout, occasion);
  };
  if (!remake) await take("before-recover");
  // The lock keeps out snapshots, other recoveries, and whatever would delete this snapshot.
  const outcome = await withSeriesLock(snapshot.series, async () => {
    const contents = await readContents(places, snapshot);
    const fill = (folder: string): Promise<RecoveryOutcome> =>
      bringBack(places, { ...plan, snapshot }, contents, folder);
    return remake
      ? await remakeCheckout(places, { snapshot, contents, remake, toRestore: plan.files }, fill)
      : await fill(root);
  });
  // The work is back, so a failure to note that is no failure of the recovery.
  const loss = readLoss(snapshot);
  const awaitsRewind = outcome.overwritten?.paths.some((path) => loss?.files.includes(path));
  if (!plan.isPartial && outcome.isComplete && loss && !awaitsRewind) {
    probeSync(() => closeLoss(snapshot, "recovered", Date.now()));
  }
  await probe(() => take("after-recover"));
  return outcome;
}

/** Makes a worktree's primary checkout again: as it was, if it has a snapshot of its own. */
async function remakeRepository(
  places: Places,
  { checkout: { primary } }: Snapshot,
  project: Project,
): Promise<void> {
  const own = latestAt(places, primary);
  if (own && isGone(own)) await applyRecovery(places, await planRecovery(places, own));
  else await buildInTransit(primary, (folder) => cloneProject(project, folder));
}

/** `folder` is the checkout, or where it is being built. */
async function bringBack(
  places: Places,
  plan: RecoveryPlan & { snapshot: StoredSnapshot },
  contents: SnapshotContents,
  folder: string,
): Promise<RecoveryOutcome> {
  const { snapshot, remake } = plan;
  if (!remake && plan.tips.length > 0) {
    await returnHistory(places, snapshot.copy, contents.packs, folder);
  }
  const broken: Skipped[] = [];
  const tips: RecoveryPlan["tips"] = [];
  // Oldest first, so that stashes get their old order.
  for (const recovery of plan.tips.toReversed()) {
    const { tip: { id, name }, branch } = recovery;
    if (!await isWhole(folder, id)) {
      broken.push({ path: name, reason: NO_BASE });
      continue;
    }
    if (branch) await createBranch(folder, branch, id, { isOurs: remake?.project !== undefined });
    else {await writeGit(folder, "stash store", {
        flags: [`--message=${name}`],
        names: [id],
        config: NO_HOOKS,
      });}
    tips.unshift(recovery);
  }

  // A new worktree gets its staged versions in its index, and not in its folder.
  const isAsItWas = remake !== undefined && await resolveCommit(folder, "HEAD") === snapshot.head;
  const files = contents.files.filter(({ status }) => !isAsItWas || status !== "staged");
  const paths = new Set([...plan.files, ...plan.left.map(({ path }) => path)]);
  const here = { ...snapshot, checkout: { ...snapshot.checkout, root: folder } };
  const { writes, left } = await decideFiles(here, { ...contents, files }, paths);
  const agreed = new Set(plan.files);
  const store = inStore(places, snapshot.copy);
  const { restored, failed } = await writeFiles(
    folder,
    store,
    writes.filter(({ file }) => agreed.has(file.path)),
  );
  if (isAsItWas && !remake.gitDir) await restage(folder, store, contents, restored);
  const notBack = new Set([...left, ...failed].map(({ path }) => path));
  return {
    ...previewRecovery({
      ...plan,
      files: remake ? plan.files.filter((path) => !notBack.has(path)) : restored,
      left: [...left, ...failed, ...broken],
      tips,
    }),
    dryRun: false,
    isComplete: failed.length + broken.length === 0,
  };
}
