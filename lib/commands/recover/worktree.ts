/** Making a removed worktree again. Its index is new, so here alone recovery writes to one. */

import { join } from "node:path";
import { resolveCommit } from "../../git/refs.ts";
import { writeGit } from "../../git/write.ts";
import {
  readWhole,
  type SnapshotContents,
  type SnapshotFile,
} from "../../store/snapshots/contents.ts";
import type { Snapshot } from "../../store/snapshots/records.ts";
import type { ContentStore } from "../../store/content/store.ts";
import { parentPath, pathIn } from "../../store/files/manifest.ts";
import { listNames, lstat } from "../../base/files/read.ts";
import { hasFoldersOnly } from "./files.ts";
import type { Remaking } from "./plan.ts";

/** A hook such as post-checkout might write over what is about to be recovered. */
export const NO_HOOKS = { "core.hooksPath": "/dev/null" };

/** Checks the worktree out, less the tracked files that had been deleted in it. */
export async function remakeWorktree(
  { checkout: { root, commonDir }, head = "", upstream }: Snapshot,
  { removals }: SnapshotContents,
  { branch, isNewBranch, gitDir }: Remaking,
  toRestore: readonly string[],
): Promise<void> {
  if (gitDir) {
    // Git's folder for it still has its index, its HEAD and any operation that was under way.
    Deno.mkdirSync(root, { recursive: true });
    Deno.writeTextFileSync(join(root, ".git"), `gitdir: ${gitDir}\n`, { createNew: true });
    await writeGit(root, "checkout-index", { flags: ["--all", "--index"], config: NO_HOOKS });
  } else {
    if (branch && isNewBranch) await createBranch(commonDir, branch, head, upstream);
    await writeGit(commonDir, "worktree add", {
      flags: branch ? ["--quiet"] : ["--quiet", "--detach"],
      names: [root, branch ?? head],
      config: NO_HOOKS,
    });
  }
  if (await resolveCommit(root, "HEAD") !== head) return;
  const deleted = removals.filter(({ inFolder }) => inFolder).map(({ path }) => path);
  // What came out of an old index, or through a filter, would pass for newer work.
  for (const path of [...deleted, ...toRestore]) {
    if (!hasFoldersOnly(root, parentPath(path))) continue;
    if (lstat(pathIn(root, path))?.isDirectory !== false) continue;
    Deno.removeSync(pathIn(root, path));
    removeEmptyFolders(root, parentPath(path));
  }
}

/** As git does, since a saved file may have taken a folder's place. */
function removeEmptyFolders(root: string, folder: string): void {
  for (let step = folder; step !== ""; step = parentPath(step)) {
    if (listNames(pathIn(root, step)).length > 0) return;
    Deno.removeSync(pathIn(root, step));
  }
}

/** Creates a branch. Fails if there is one of that name. */
export async function createBranch(
  folder: string,
  name: string,
  commit: string,
  upstream?: Snapshot["upstream"],
): Promise<void> {
  await writeGit(folder, "branch", {
    flags: ["--no-track"],
    names: [name, commit],
    config: NO_HOOKS,
  });
  if (!upstream) return;
  await writeGit(folder, "config", { names: [`branch.${name}.remote`, upstream[0]] });
  await writeGit(folder, "config", { names: [`branch.${name}.merge`, upstream[1]] });
}

/** Stages again what was staged, in a worktree that was just made at the snapshot's commit. */
export async function restage(
  root: string,
  store: ContentStore,
  { files, removals }: SnapshotContents,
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
async function writeBlob(root: string, store: ContentStore, file: SnapshotFile): Promise<string> {
  const input = readWhole(store, file.sha256 ?? "", `"${file.path}"`);
  const { stdout } = await writeGit(root, "hash-object", { flags: ["-w", "--stdin"], input });
  const mode = file.isLink ? "120000" : file.mode & 0o100 ? "100755" : "100644";
  return `${mode} ${stdout.trim()}\t${file.path}`;
}
