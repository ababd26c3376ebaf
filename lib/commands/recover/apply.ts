/**
 * Applying a recovery. Every step only adds, and the snapshot stays, so a run that was killed is
 * finished by running it again.
 */

import { resolveCommit } from "../../git/refs.ts";
import { writeGit } from "../../git/write.ts";
import { readContents, type SnapshotContents } from "../../store/snapshots/contents.ts";
import { isGone } from "../../store/losses/gone.ts";
import { type SnapshotOccasion, whyNoSnapshots } from "../../store/snapshots/occasion.ts";
import {
  markLoss,
  readLoss,
  type Skipped,
  snapshotsPath,
  withSeriesLock,
} from "../../store/snapshots/records.ts";
import { noteRemoval } from "../../store/losses/removal.ts";
import { takeSnapshot } from "../../store/snapshots/take.ts";
import type { ContentStore } from "../../store/content/store.ts";
import { writeToStore } from "../../store/content/writer.ts";
import { StewardError } from "../../base/errors.ts";
import type { Places } from "../../base/places.ts";
import { probe, probeSync } from "../../base/probe.ts";
import { inspectSettings } from "../../base/settings.ts";
import { requireCheckout } from "../../model/worktree/find_checkout.ts";
import { decideFiles } from "./files.ts";
import { isWhole, returnObjects } from "./objects.ts";
import { previewRecovery, type RecoveryOutcome } from "./outcome.ts";
import type { RecoveryPlan } from "./plan.ts";
import { createBranch, NO_HOOKS, remakeWorktree, restage } from "./worktree.ts";
import { writeFiles } from "./write_files.ts";

const NO_BASE = "it builds on commits that were pushed, and are no longer here: fetch them first";

/** What applying a plan may write, besides Steward's own folder. It also asks a disk's free room. */
export function recoveryGrants({ snapshot }: RecoveryPlan): string[] {
  return [snapshot.checkout.root];
}

/** Takes a snapshot, then looks again at each file before it writes it. */
export async function applyRecovery(places: Places, plan: RecoveryPlan): Promise<RecoveryOutcome> {
  const { snapshot, remake } = plan;
  const { root } = snapshot.checkout;
  if (isGone(snapshot) !== (remake !== undefined)) {
    throw new StewardError(`Cannot recover "${root}": it has changed meanwhile`, {
      fix: "Nothing was changed. Run this again.",
    });
  }
  const settings = inspectSettings(places).values;
  const take = async (reason: SnapshotOccasion["reason"]): Promise<void> => {
    const checkout = requireCheckout(root, "Cannot recover");
    const occasion = { places, settings, reason, now: Date.now() };
    if (!whyNoSnapshots(occasion, checkout)) await takeSnapshot(checkout, occasion);
  };
  if (remake) await noteRemoval(places, root, Date.now());
  else await take("before-recover");
  // The first lock keeps out snapshots and other recoveries, and the second keeps out thinning.
  const outcome = await withSeriesLock(places, root, () =>
    writeToStore(
      snapshotsPath(places, "content"),
      ({ store }) => bringBack(plan, store, readContents(store, snapshot)),
    ));
  // The work is back, so a failure to note that is no failure of the recovery.
  if (!plan.isPartial && outcome.isComplete && readLoss(places, snapshot)) {
    probeSync(() => markLoss(places, snapshot, "recovered"));
  }
  await probe(() => take("after-recover"));
  return outcome;
}

async function bringBack(
  plan: RecoveryPlan,
  store: ContentStore,
  contents: SnapshotContents,
): Promise<RecoveryOutcome> {
  const { snapshot, remake } = plan;
  const { checkout: { root, commonDir }, head } = snapshot;
  const repository = remake ? commonDir : root;
  if (remake || plan.tips.length > 0) await returnObjects(repository, store, contents.objects);
  if (remake) {
    const needsHead = !remake.gitDir && (remake.isNewBranch || !remake.branch);
    if (needsHead && !await isWhole(repository, head ?? "")) {
      throw new StewardError(`Cannot make "${root}" again: ${NO_BASE}`, {
        fix: `For the saved files alone: steward recover ${snapshot.id} --to DIR`,
      });
    }
    await remakeWorktree(snapshot, contents, remake, plan.files);
  }
  const broken: Skipped[] = [];
  const tips: RecoveryPlan["tips"] = [];
  // Oldest first, so that stashes get their old order.
  for (const recovery of plan.tips.toReversed()) {
    const { tip: { id, name }, branch } = recovery;
    if (!await isWhole(root, id)) {
      broken.push({ path: name, reason: NO_BASE });
      continue;
    }
    if (branch) await createBranch(root, branch, id);
    else {
      const flags = [`--message=${name}`];
      await writeGit(root, "stash store", { flags, names: [id], config: NO_HOOKS });
    }
    tips.unshift(recovery);
  }

  // A new worktree gets its staged versions in its index, and not in its folder.
  const isAsItWas = remake !== undefined && await resolveCommit(root, "HEAD") === head;
  const files = contents.files.filter(({ status }) => !isAsItWas || status !== "staged");
  const paths = new Set([...plan.files, ...plan.left.map(({ path }) => path)]);
  const { writes, left } = await decideFiles(snapshot, { ...contents, files }, paths);
  const agreed = new Set(plan.files);
  const { restored, failed } = await writeFiles(
    root,
    store,
    writes.filter(({ file }) => agreed.has(file.path)),
  );
  if (isAsItWas && !remake.gitDir) await restage(root, store, contents, restored);
  return {
    ...previewRecovery({
      ...plan,
      files: remake ? plan.files.filter(isNotAmong([...left, ...failed])) : restored,
      left: [...left, ...failed, ...broken],
      tips,
    }),
    dryRun: false,
    isComplete: failed.length + broken.length === 0,
  };
}

function isNotAmong(skipped: readonly Skipped[]): (path: string) => boolean {
  const paths = new Set(skipped.map(({ path }) => path));
  return (path) => !paths.has(path);
}
