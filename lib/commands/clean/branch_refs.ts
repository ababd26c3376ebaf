/** Deleting branches, and making them again. The store keeps their commits meanwhile. */

import { StewardError } from "../../base/errors.ts";
import type { Places } from "../../base/places.ts";
import { locateAt } from "../../git/checkout.ts";
import { readRefs } from "../../git/refs.ts";
import { updateRefs, writeGit } from "../../git/write.ts";
import type { DeletedBranch, JournalRun } from "../../store/journal/run.ts";
import { deleteOldBranchRefs } from "../../store/legacy/refs.ts";
import { returnHistory } from "../../store/objects/return_history.ts";
import { dropBranches, readBranchCopies, saveBranch } from "../../store/parks/branches.ts";
import { findClash, recreateBranch } from "../park/restore/branches.ts";

/** Deletes a branch only if it is still at the commit that was judged. */
export async function deleteBranch(
  places: Places,
  run: JournalRun,
  branch: DeletedBranch,
): Promise<void> {
  const { primary, name, id } = branch;
  await saveBranch(places, run.id, branch);
  await updateRefs(primary, ["option no-deref", `delete refs/heads/${name} ${id}`]);
}

/** Takes the settings of the deleted branches out, so that no later branch inherits an upstream. */
export async function forgetSettings({ branches }: JournalRun): Promise<void> {
  for (const [primary, own] of inLivingRepositories(branches)) {
    const refs = await readRefs(primary, ["refs/heads/"]);
    const keys = own.filter(({ name }) => !refs.has(`refs/heads/${name}`))
      .flatMap(({ settings }) => settings.map(([key]) => key));
    for (const key of new Set(keys)) {
      // 5 says that it was not set.
      await writeGit(primary, "config", {
        flags: ["--local", "--unset-all", "--", key],
        accept: [5],
      });
    }
  }
}

/** Makes a branch again, and gives false if it is there already. It moves no branch. */
export async function returnBranch(
  places: Places,
  run: JournalRun,
  branch: DeletedBranch,
): Promise<boolean> {
  const { primary, name, id } = branch;
  const refs = await readRefs(primary, ["refs/heads/"]);
  if (refs.get(`refs/heads/${name}`)?.id === id) return false;
  for await (const { copy, packs } of readBranchCopies(places, { runId: run.id, id })) {
    await returnHistory(places, copy, packs, primary);
  }
  const clash = findClash(refs, name);
  if (clash !== undefined) {
    throw new StewardError(`a newer branch ${clash} is in its way`, {
      fix: `To have it under another name: git branch NAME ${id}`,
    });
  }
  await recreateBranch(primary, branch);
  return true;
}

/** Deletes the copies of the run's branches, but for those of the commits in `except`. */
export async function dropBranchCopies(
  places: Places,
  run: JournalRun,
  except: readonly string[] = [],
): Promise<void> {
  await dropBranches(places, run.id, run.branches.filter(({ id }) => !except.includes(id)));
  for (const [primary] of inLivingRepositories(run.branches)) {
    await deleteOldBranchRefs(primary, run.id, except);
  }
}

function inLivingRepositories(branches: readonly DeletedBranch[]): [string, DeletedBranch[]][] {
  return [...Map.groupBy(branches, ({ primary }) => primary)]
    .filter(([primary]) => locateAt(primary).kind === "checkout");
}
