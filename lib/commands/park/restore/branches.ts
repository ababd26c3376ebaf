/** Giving a restored worktree its HEAD and its branches, without moving any branch. */

import { readConfig } from "../../../git/config.ts";
import { outputLines, readGit } from "../../../git/read.ts";
import { readRefs, type Refs } from "../../../git/refs.ts";
import { updateRefs, writeGit } from "../../../git/write.ts";
import type { SavedBranch, SavedWorktree } from "../../../store/parks/park.ts";
import { isWhole } from "../../../store/objects/return_history.ts";
import { forgetLostObjects } from "./lost_objects.ts";

/** How a restored worktree stands. */
export interface Reattached {
  /** The branch that is checked out, or undefined on a detached HEAD. */
  branch: string | undefined;
  /** What is not as it was, each as a sentence. */
  notes: string[];
}

/**
 * Makes again the branches that are gone. If the one that was checked out is no longer to be had,
 * HEAD in `gitDir` is detached at the same commit, which keeps `git status` the same.
 */
export async function reattach(
  id: string,
  worktree: SavedWorktree,
  gitDir: string,
): Promise<Reattached> {
  const { primary, head, branch, branches, tips } = worktree;
  const refs = await readRefs(primary, ["refs/heads/"]);
  const missing = new Set<string>();
  for (const tip of await isWhole(primary, ...tips) ? [] : tips) {
    if (!await isWhole(primary, tip)) missing.add(tip);
  }
  const notes = branches.filter((saved) => missing.has(saved.id))
    .map(({ name }) => `The branch ${name} builds on commits that the repository no longer has.`);
  notes.push(...await forgetLostObjects(id, worktree, gitDir, missing));
  const lost = new Set<string>();
  for (const saved of branches.filter(({ id }) => !missing.has(id))) {
    const now = refs.get(`refs/heads/${saved.name}`)?.id;
    if (now === saved.id) continue;
    const clash = findClash(refs, saved.name);
    if (clash === undefined) {
      await recreateBranch(primary, saved);
      notes.push(`The branch ${saved.name} was gone, and has been made again.`);
      continue;
    }
    lost.add(saved.name);
    const fate = now ? "has moved, and stays where it is" : `is gone, and ${clash} is in its way`;
    notes.push(`The branch ${saved.name} ${fate}. It was at ${saved.id.slice(0, 12)}.`);
  }
  if (head !== undefined && missing.has(head)) return { branch: id, notes };
  if (branch === undefined) return { branch, notes };

  const inGitDir = { env: { GIT_DIR: gitDir } };
  if (head === undefined) {
    if (findClash(refs, branch) === undefined) return { branch, notes };
    await writeGit(gitDir, "symbolic-ref", { names: ["HEAD", `refs/heads/${id}`], ...inGitDir });
    notes.push(`The unborn branch ${branch} has commits now, so HEAD is on the unborn ${id}.`);
    return { branch: id, notes };
  }
  if (!lost.has(branch)) {
    if (!await isCheckedOut(primary, branch)) return { branch, notes };
    notes.push(`The branch ${branch} is checked out in another worktree.`);
  }
  await writeGit(gitDir, "update-ref", {
    flags: ["--no-deref"],
    names: ["HEAD", head],
    ...inGitDir,
  });
  notes.push("HEAD is detached at the same commit. To work on a branch: git switch -c NAME");
  return { branch: undefined, notes };
}

/** Git cannot have both `a` and `a/b`. */
export function findClash(refs: Refs, branch: string): string | undefined {
  return [...refs.keys()].map((name) => name.slice("refs/heads/".length))
    .find((name) => `${name}/`.startsWith(`${branch}/`) || branch.startsWith(`${name}/`));
}

/** Makes a branch that is gone again, with its settings. */
export async function recreateBranch(
  primary: string,
  { name, id, settings }: SavedBranch,
): Promise<void> {
  // The settings come first, so that a run that dies here leaves the next one both to do.
  const config = await readConfig(primary);
  for (const [key, value] of settings.filter(([key]) => !config.has(key))) {
    await writeGit(primary, "config", { flags: ["--local", "--add", "--", key, value] });
  }
  await updateRefs(primary, [`create refs/heads/${name} ${id}`]);
}

async function isCheckedOut(primary: string, branch: string): Promise<boolean> {
  const { stdout } = await readGit(primary, "worktree list", { flags: ["--porcelain"] });
  return outputLines(stdout).includes(`branch refs/heads/${branch}`);
}
