/** Restoring what can be, when the repository has lost objects that a park had pinned. */

import { findMissingObjects } from "../../../git/objects.ts";
import { writeGit } from "../../../git/write.ts";
import type { FileEntry } from "../../../store/files/manifest.ts";
import type { Park, ParkContents, SavedWorktree } from "../../../store/parks/records.ts";
import { isStagedPin } from "../../../store/parks/verify.ts";
import { listSome, plural } from "../../../base/text/format.ts";
import { eraseAll } from "../erase.ts";

/** The park's files, less those that were left to git and are gone, with a note that names them. */
export async function withoutLostFiles(
  park: Park,
  contents: ParkContents,
): Promise<{ contents: ParkContents; notes: string[] }> {
  const lost = new Set<FileEntry>();
  for (const [index, { primary, pins }] of park.worktrees.entries()) {
    if ((await findMissingObjects(primary, Object.values(pins))).size === 0) continue;
    const inGit = contents.files.entries.filter(({ blob }) => blob?.worktree === index);
    const missing = await findMissingObjects(primary, inGit.flatMap(({ blob }) => blob?.id ?? []));
    for (const entry of inGit) if (missing.has(entry.blob?.id ?? "")) lost.add(entry);
  }
  if (lost.size === 0) return { contents, notes: [] };
  const entries = contents.files.entries.filter((entry) => !lost.has(entry));
  const names = listSome([...lost].map(({ path }) => path));
  return {
    contents: { ...contents, files: { ...contents.files, entries } },
    notes: [`Not restored, since git has lost ${plural(lost.size, "file")}: ${names}`],
  };
}

/**
 * Clears a git folder of what names `missing` objects, on which git would fail ever after. If HEAD's
 * own commit is among them, HEAD moves to the unborn branch `id`. Gives notes on what was done.
 */
export async function forgetLostObjects(
  id: string,
  { head, pins }: SavedWorktree,
  gitDir: string,
  missing: ReadonlySet<string>,
): Promise<string[]> {
  if (missing.size === 0) return [];
  const inGitDir = { env: { GIT_DIR: gitDir } };
  const isHeadLost = head !== undefined && missing.has(head);
  // Git cannot expire the reflog of a HEAD whose commit is gone. This copy of it is our own.
  eraseAll(`${gitDir}/logs/HEAD`);
  if (isHeadLost) {
    await writeGit(gitDir, "symbolic-ref", { names: ["HEAD", `refs/heads/${id}`], ...inGitDir });
  }
  const isStagedLost = Object.entries(pins).some(([name, id]) =>
    isStagedPin(name) && missing.has(id)
  );
  if (!isHeadLost && !isStagedLost) return [];
  const source = isHeadLost || head === undefined ? "--empty" : head;
  await writeGit(gitDir, "read-tree", { flags: [source], ...inGitDir });
  return [
    isHeadLost
      ? `Its commit ${
        head.slice(0, 12)
      } is gone, so the files are untracked, on the new branch ${id}.`
      : "What was staged is gone, so nothing is staged now.",
  ];
}
