/** Restoring what can be, when a part of a park is damaged, or its repository has lost what it left there. */

import { listSome, plural } from "../../../base/text/format.ts";
import { readGit } from "../../../git/read.ts";
import { writeGit } from "../../../git/write.ts";
import type { FileEntry } from "../../../store/files/manifest.ts";
import type { SavedWorktree } from "../../../store/parks/park.ts";
import { eraseAll } from "../erase.ts";

/** A note that names the files that could not be restored, if there are any. */
export function describeLostFiles(lost: readonly FileEntry[]): string[] {
  const [inGit, inStore] = [
    lost.filter((one) => one.inWorktree !== undefined),
    lost.filter((one) => one.inWorktree === undefined),
  ];
  const note = (files: FileEntry[], cause: string): string[] =>
    files.length > 0
      ? [
        `Not restored, since ${cause} ${plural(files.length, "file")}: ${
          listSome(files.map(({ path }) => path))
        }`,
      ]
      : [];
  return [...note(inGit, "git has lost"), ...note(inStore, "the store has a damaged copy of")];
}

/**
 * Clears a git folder of what names objects that are gone, on which git would fail ever after. If
 * HEAD's own commit is among the `missing`, HEAD moves to the unborn branch `id`. Gives notes.
 */
export async function forgetLostObjects(
  id: string,
  { head, hasStaged }: SavedWorktree,
  gitDir: string,
  missing: ReadonlySet<string>,
): Promise<string[]> {
  const inGitDir = { env: { GIT_DIR: gitDir } };
  // Git cannot expire the reflog of a HEAD whose commit is gone. This copy of it is our own.
  if (missing.size > 0) eraseAll(`${gitDir}/logs/HEAD`);
  if (head !== undefined && missing.has(head)) {
    await writeGit(gitDir, "symbolic-ref", { names: ["HEAD", `refs/heads/${id}`], ...inGitDir });
    await writeGit(gitDir, "read-tree", { flags: ["--empty"], ...inGitDir });
    return [
      `Its commit ${
        head.slice(0, 12)
      } is gone, so the files are untracked, on the new branch ${id}.`,
    ];
  }
  if (!hasStaged) return [];
  const flags = [
    "--objects",
    "--quiet",
    "--missing=allow-promisor",
    "--single-worktree",
    "--indexed-objects",
  ];
  if ((await readGit(gitDir, "rev-list", { flags, accept: "any", ...inGitDir })).code === 0) {
    return [];
  }
  await writeGit(gitDir, "read-tree", { flags: [head ?? "--empty"], ...inGitDir });
  return ["What was staged is gone, so nothing is staged now."];
}
