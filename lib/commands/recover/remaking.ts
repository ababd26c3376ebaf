/** Planning to make a checkout again that has gone. Read-only. */

import { StewardError } from "../../base/errors.ts";
import { pathKey } from "../../base/files/paths.ts";
import { findMissingObjects } from "../../git/objects.ts";
import type { Places } from "../../base/places.ts";
import { probe } from "../../base/probe.ts";
import { isAncestor, readHead } from "../../git/refs.ts";
import { listLinkedWorktrees } from "../../git/worktrees.ts";
import type { Project } from "../../store/checkouts/project.ts";
import { compareWithPresent } from "../../store/losses/compare.ts";
import {
  commitsOf,
  type LocalRef,
  savedTips,
  type SnapshotContents,
} from "../../store/snapshots/contents.ts";
import type { Snapshot } from "../../store/snapshots/records.ts";
import { readWatchedRefs } from "../../store/snapshots/refs.ts";
import { transitOf } from "../park/clone.ts";
import { isVacant } from "../park/transit.ts";
import { claimName, planTips, type TipRecovery } from "./tips.ts";

/** How a removed checkout is made again. */
export interface Remaking {
  /** Absent for a detached HEAD. */
  branch?: string;
  /** Whether the branch is to be created, at the snapshot's commit. */
  isNewBranch: boolean;
  /** Its old git folder, if only the worktree's own folder went. */
  gitDir?: string;
  /** Set if its repository has gone too, and is to be made again. */
  project?: Project;
}

export async function planRemaking(
  places: Places,
  snapshot: Snapshot,
  contents: SnapshotContents,
  { hasRepository }: { hasRepository: boolean },
): Promise<{ remake: Remaking; tips: TipRecovery[] }> {
  const { checkout: { root, commonDir, primary }, head, branch, id, series } = snapshot;
  const refuse = (state: string, fix = ""): never => {
    throw new StewardError(`Cannot make "${root}" again: ${state}`, {
      fix: `${fix}For the saved files alone: steward recover ${id} --to DIR`,
    });
  };
  if (series.problem) refuse(series.problem);
  if (series.presence === "unplugged") refuse("its disk is not connected", "Connect it.\n");
  if (series.presence === "unlinked") {
    refuse("it has only moved", `Run git worktree repair "${root}" in "${primary}".\n`);
  }
  if (!isVacant(root) || (!hasRepository && !isVacant(primary))) {
    refuse(
      "something else is there",
      "Move that away, or run this in another clone of the project.\n",
    );
  }
  if (!hasRepository) {
    const project = series.record?.project;
    if (!project?.firstCommit && head) {
      refuse("its repository has gone", `Clone it again at "${primary}", and run this again.\n`);
    }
    // The repository will be new, so every name is free.
    const tips = savedTips(contents).filter(({ kind, name }) =>
      kind === "stash" || (kind === "branch" && name !== branch)
    )
      .map((tip) => ({
        tip,
        branch: tip.kind === "branch" ? tip.name : undefined,
        commits: commitsOf(tip.id, contents.commits).length,
      }));
    const remake = {
      branch,
      isNewBranch: branch !== undefined,
      project: project ?? { id: "", format: "sha1" as const, remotes: [] },
    };
    return { remake, tips };
  }

  const refs = (await readWatchedRefs(commonDir)).local;
  const { tips: lost } = await compareWithPresent(places, snapshot, contents, undefined);
  // A submodule's git folder lies in its parent's, and outlives its files.
  const isSubmodule = !snapshot.checkout.linked;
  const registered = isSubmodule
    ? snapshot.checkout
    : listLinkedWorktrees(commonDir).find((one) => pathKey(one.root) === pathKey(root));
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
  const busy = await listCheckedOut(commonDir, root);
  if (present && isSameWork && !busy.has(present.name)) {
    return {
      remake: { branch, isNewBranch: false },
      tips: await planTips(commonDir, others, contents, refs),
    };
  }
  if (!head) refuse("it had no commit yet");
  else if (!isSaved && (await findMissingObjects(commonDir, [head])).size > 0) {
    refuse(`its commit ${head.slice(0, 8)} was pushed, and is no longer here`, "Fetch it first.\n");
  }
  // A branch that a killed run has made for it is taken again.
  const taken = refs.filter(({ kind, name, id }) =>
    kind === "branch" && (id !== head || busy.has(name) || !name.startsWith("recovered-"))
  );
  const name = branch && claimName(branch, taken.map(({ name }) => name));
  const withOwn: LocalRef[] = head && name ? [...refs, { kind: "branch", name, id: head }] : refs;
  const isNewBranch = name !== undefined &&
    !refs.some((ref) => ref.kind === "branch" && ref.name === name);
  return {
    remake: { branch: name, isNewBranch },
    tips: await planTips(commonDir, others, contents, withOwn),
  };
}

/** The branches that a repository's checkouts are on, but for one that a killed run was building. */
export async function listCheckedOut(
  commonDir: string,
  root: string,
): Promise<Set<string | undefined>> {
  const linked = listLinkedWorktrees(commonDir).filter((one) =>
    pathKey(one.root) !== pathKey(transitOf(root))
  );
  const heads = await Promise.all([commonDir, ...linked.map(({ gitDir }) => gitDir)].map(readHead));
  return new Set(heads.map(({ branch }) => branch));
}
