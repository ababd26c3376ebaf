/** Making a removed checkout again. Its index is new, so here alone recovery writes to one. */

import { join } from "node:path";
import { StewardError } from "../../base/errors.ts";
import { listNames, lstat } from "../../base/files/read.ts";
import { pathKey } from "../../base/files/paths.ts";
import { replaceFile } from "../../base/files/write.ts";
import type { Places } from "../../base/places.ts";
import type { Checkout } from "../../git/checkout.ts";
import { resolveCommit } from "../../git/refs.ts";
import { listLinkedWorktrees } from "../../git/worktrees.ts";
import { NO_HOOKS, writeGit } from "../../git/write.ts";
import { hasFoldersOnly, parentPath, pathIn } from "../../store/files/manifest.ts";
import { type BlobSource, readBlob } from "../../store/objects/read.ts";
import { isWhole, returnHistory } from "../../store/objects/return_history.ts";
import type { SnapshotContents, SnapshotFile } from "../../store/snapshots/contents.ts";
import type { Snapshot } from "../../store/snapshots/records.ts";
import { buildInTransit, cloneProject } from "../park/clone.ts";
import { eraseAll } from "../park/erase.ts";
import type { Remaking } from "./remaking.ts";
import type { StoredSnapshot } from "./stored.ts";

export const NO_BASE =
  "it builds on commits that were pushed, and are no longer here: fetch them first";

/** Where a repository has its linked worktrees' git folders. */
export function worktreesFolder({ commonDir }: Pick<Checkout, "commonDir">): string {
  return join(commonDir, "worktrees");
}

interface Remake {
  snapshot: Pick<StoredSnapshot, "id" | "head" | "upstream" | "copy"> & {
    checkout: Pick<Checkout, "root" | "commonDir">;
  };
  contents: Pick<SnapshotContents, "packs" | "removals">;
  remake: Remaking;
  toRestore: readonly string[];
}

/**
 * Checks the commit out in transit, has `fill` add the saved work, and then moves it into place. So
 * after a kill the checkout is whole or still gone, and the next run begins again.
 */
export function remakeCheckout<T>(
  places: Places,
  job: Remake,
  fill: (folder: string) => Promise<T>,
): Promise<T> {
  const {
    snapshot: { checkout: { root, commonDir }, head, upstream },
    remake: { branch, isNewBranch, project },
  } = job;
  return buildInTransit(root, async (folder) => {
    const findRegistered = (): string[] =>
      listLinkedWorktrees(commonDir).filter((one) => pathKey(one.root) === pathKey(folder)).map((
        { gitDir },
      ) => gitDir);
    findRegistered().forEach(eraseAll);
    try {
      await checkOut(places, job, folder);
      const result = await fill(folder);
      if (branch && !job.remake.gitDir) {
        if (isNewBranch && head) {
          await createBranch(folder, branch, head, { upstream, isOurs: project !== undefined });
        }
        await writeGit(folder, "symbolic-ref", { names: ["HEAD", `refs/heads/${branch}`] });
      }
      // From here on, git has the worktree on record at its own path.
      for (const gitDir of findRegistered()) {
        replaceFile(join(gitDir, "gitdir"), `${join(root, ".git")}\n`, { mode: 0o644 });
      }
      return result;
    } finally {
      findRegistered().forEach(eraseAll);
    }
  });
}

/** Leaves HEAD detached in a new checkout, and leaves out the tracked files that had been deleted. */
async function checkOut(
  places: Places,
  { snapshot, contents, remake, toRestore }: Remake,
  folder: string,
): Promise<void> {
  const { checkout: { root, commonDir }, head, copy, id } = snapshot;
  const { branch, isNewBranch, gitDir, project } = remake;
  if (project) await cloneProject(project, folder);
  const repository = project ? folder : commonDir;
  await returnHistory(places, copy, contents.packs, repository);
  const start = branch && !isNewBranch ? `refs/heads/${branch}` : head;
  if (gitDir) {
    // Git's folder for it still has its index, its HEAD and any operation that was under way.
    Deno.mkdirSync(folder);
    Deno.writeTextFileSync(join(folder, ".git"), `gitdir: ${gitDir}\n`, { createNew: true });
    await writeGit(folder, "checkout-index", {
      flags: ["--all", "--index"],
      config: NO_HOOKS,
      env: { GIT_WORK_TREE: folder },
    });
  } else if (start) {
    if (!await isWhole(repository, start)) {
      throw new StewardError(`Cannot make "${root}" again: ${NO_BASE}`, {
        fix: `For the saved files alone: steward recover ${id} --to DIR`,
      });
    }
    const options = {
      flags: ["--quiet", "--detach"],
      config: { ...NO_HOOKS, "worktree.useRelativePaths": "false" },
    };
    if (project) await writeGit(folder, "checkout", { ...options, names: [start] });
    else await writeGit(commonDir, "worktree add", { ...options, names: [folder, start] });
  }
  if (await resolveCommit(folder, "HEAD") !== head) return;
  const deleted = contents.removals.filter(({ inFolder }) => inFolder).map(({ path }) => path);
  // What came out of an old index, or through a filter, would pass for newer work.
  for (const path of [...deleted, ...toRestore]) removeFile(folder, path);
}

/** Removes the file or link at a path, if there is one and no link leads to it. */
export function removeFile(root: string, path: string): void {
  if (!hasFoldersOnly(root, parentPath(path))) return;
  if (lstat(pathIn(root, path))?.isDirectory !== false) return;
  Deno.removeSync(pathIn(root, path));
  removeEmptyFolders(root, parentPath(path));
}

/** As git does, since a saved file may have taken a folder's place. */
function removeEmptyFolders(root: string, folder: string): void {
  for (let step = folder; step !== ""; step = parentPath(step)) {
    if (listNames(pathIn(root, step)).length > 0) return;
    Deno.removeSync(pathIn(root, step));
  }
}

/** Creates a branch. Fails if there is one of that name, unless the repository `isOurs`, just made. */
export async function createBranch(
  folder: string,
  name: string,
  commit: string,
  { upstream, isOurs }: { upstream?: Snapshot["upstream"]; isOurs: boolean },
): Promise<void> {
  // The settings come first, so that a run that dies here leaves the next one both to do.
  for (const [index, key] of upstream ? ["remote", "merge"].entries() : []) {
    await writeGit(folder, "config", { names: [`branch.${name}.${key}`, upstream?.[index] ?? ""] });
  }
  const flags = ["--no-track", ...isOurs ? ["--force"] : []];
  await writeGit(folder, "branch", { flags, names: [name, commit], config: NO_HOOKS });
}

/** Stages again what was staged, in a worktree that was just made at the snapshot's commit. */
export async function restage(
  root: string,
  store: BlobSource,
  { files, removals }: Pick<SnapshotContents, "files" | "removals">,
  restored: readonly string[],
): Promise<void> {
  const update = async (flags: string[], fields: readonly string[]): Promise<void> => {
    if (fields.length === 0) return;
    const input = fields.map((field) => `${field}\0`).join("");
    await writeGit(root, "update-index", { flags: ["-z", ...flags], input, config: NO_HOOKS });
  };
  const isBack = new Set(restored);
  const removed = removals.filter(({ inIndex }) => inIndex);
  await update(["--force-remove", "--stdin"], removed.map(({ path }) => path));
  const asInFolder = files.filter(({ isStaged, path }) => isStaged && isBack.has(path));
  await update(["--add", "--replace", "--stdin"], asInFolder.map(({ path }) => path));
  const entries: string[] = [];
  for (const file of files.filter(({ status }) => status === "staged")) {
    entries.push(await writeBlob(root, store, file));
  }
  await update(["--index-info"], entries);
}

/** Gives the index entry for it. */
async function writeBlob(root: string, store: BlobSource, file: SnapshotFile): Promise<string> {
  const input = await readBlob(store, file);
  const { stdout } = await writeGit(root, "hash-object", { flags: ["-w", "--stdin"], input });
  const mode = file.isLink ? "120000" : file.mode & 0o100 ? "100755" : "100644";
  return `${mode} ${stdout.trim()}\t${file.path}`;
}
