/** Deleting branches, and making them again. A ref under `refs/steward/cleaned/` keeps each commit. */

import { locateAt } from "../../git/checkout.ts";
import { readRefs, resolveCommit } from "../../git/refs.ts";
import { writeGit } from "../../git/write.ts";
import { updateRefs } from "../park/pins.ts";
import { findClash, recreateBranch } from "../park/restore/branches.ts";
import { StewardError } from "../../base/errors.ts";
import type { DeletedBranch, JournalRun as CleanRun } from "../../store/journal/run.ts";

function pinPrefixOf(run: CleanRun): string {
  return `refs/steward/cleaned/${run.id}/`;
}

function pinOf(run: CleanRun, branch: string): string {
  return `${pinPrefixOf(run)}branches/${branch}`;
}

/** Deletes a branch only if it is still at the commit that was judged. */
export async function deleteBranch(run: CleanRun, branch: DeletedBranch): Promise<void> {
  const { primary, name, id } = branch;
  // Two steps, since a transaction that is killed may be applied in part.
  await updateRefs(primary, [`update ${pinOf(run, name)} ${id}`]);
  await updateRefs(primary, ["option no-deref", `delete refs/heads/${name} ${id}`]);
}

/** After a deletion that failed: tells whether the branch is still there, and if so drops its pin. */
export async function unpinIfPresent(
  run: CleanRun,
  { primary, name }: DeletedBranch,
): Promise<boolean> {
  if (!await resolveCommit(primary, `refs/heads/${name}`)) return false;
  await updateRefs(primary, [`delete ${pinOf(run, name)}`]);
  return true;
}

/** Takes the settings of the deleted branches out, so that no later branch inherits an upstream. */
export async function forgetSettings({ branches }: CleanRun): Promise<void> {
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
export async function returnBranch(branch: DeletedBranch): Promise<boolean> {
  const { primary, name, id } = branch;
  const refs = await readRefs(primary, ["refs/heads/"]);
  if (refs.get(`refs/heads/${name}`)?.id === id) return false;
  const clash = findClash(refs, name);
  if (clash !== undefined) {
    throw new StewardError(`a newer branch ${clash} is in its way`, {
      fix: `To have it under another name: git branch NAME ${id}`,
    });
  }
  await recreateBranch(primary, branch);
  return true;
}

/** Deletes the run's refs, but for those that keep the commits in `except`. */
export async function deleteBranchPins(
  run: CleanRun,
  except: readonly string[] = [],
): Promise<void> {
  for (const [primary] of inLivingRepositories(run.branches)) {
    const pins = [...await readRefs(primary, [pinPrefixOf(run)])];
    await updateRefs(
      primary,
      pins.filter(([, { id }]) => !except.includes(id)).map(([name]) => `delete ${name}`),
    );
  }
}

function inLivingRepositories(branches: readonly DeletedBranch[]): [string, DeletedBranch[]][] {
  return [...Map.groupBy(branches, ({ primary }) => primary)]
    .filter(([primary]) => locateAt(primary).kind === "checkout");
}
