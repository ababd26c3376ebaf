/** What reflogs remember. A repository that keeps none has nothing to tell. */

import { basename } from "node:path";
import { inputLines, outputLines, readGit } from "../read.ts";

/** One move of a ref: the commit that it moved to, and git's words for why. */
export interface ReflogEntry {
  id: string;
  message: string;
}

/** A ref's moves, oldest first. */
export type Reflog = readonly ReflogEntry[];

/** The name by which any checkout of the repository can ask for the HEAD in `gitDir`. */
export function headRefOf(gitDir: string, commonDir: string): string {
  return gitDir === commonDir ? "main-worktree/HEAD" : `worktrees/${basename(gitDir)}/HEAD`;
}

/** The reflogs of some refs, by full name, from one process. A ref with no commit gives none. */
export async function readReflogs(
  root: string,
  refs: Iterable<string>,
): Promise<Map<string, Reflog>> {
  const reflogs = new Map([...refs].map((ref): [string, ReflogEntry[]] => [ref, []]));
  if (reflogs.size === 0) return reflogs;
  const { stdout } = await readGit(root, "log", {
    flags: [
      "--walk-reflogs",
      "--format=%H %gD %gs",
      "--encoding=UTF-8",
      "--ignore-missing",
      "--stdin",
    ],
    input: inputLines([...reflogs.keys()]),
  });
  for (const line of outputLines(stdout).reverse()) {
    const [, id = "", ref = "", message = ""] = /^(\w+) (\S+)@\{.*?\} (.*)$/s.exec(line) ?? [];
    reflogs.get(ref)?.push({ id, message });
  }
  return reflogs;
}

/** The commits that only the reflog of an unborn HEAD names. Git cannot walk that reflog. */
export async function listOnlyInHeadReflog(gitDir: string): Promise<string[]> {
  const list = async (...flags: string[]): Promise<Set<string>> =>
    new Set(outputLines((await readGit(gitDir, "rev-list", { flags, input: "" })).stdout));
  const [all, ofRefs] = await Promise.all([
    // Without `--stdin`, having no reflog at all is an error of usage.
    list("--no-walk", "--single-worktree", "--reflog", "--stdin"),
    list("--walk-reflogs", "--glob=refs/*"),
  ]);
  return [...all.difference(ofRefs)];
}

/**
 * Commits that were made on a detached HEAD and then switched away from. Unless a branch was put
 * on them, HEAD's reflog is all that has them. What was amended or reset away is not among them.
 */
export function listLeftBehind(reflog: Reflog): string[] {
  const left = reflog.filter(({ id, message }, index) => {
    const next = reflog[index + 1]?.message ?? "";
    // A switch to an orphan branch is not logged, so its first commit is the next entry.
    return /^(commit|cherry-pick|revert)\b/.test(message) &&
      (next.startsWith(`checkout: moving from ${id} to `) || next.startsWith("commit (initial)"));
  });
  return [...new Set(left.map(({ id }) => id))];
}

/** The names that a branch had before it was renamed. */
export function listFormerNames(reflog: Reflog): string[] {
  return reflog
    .flatMap(({ message }) => /^Branch: renamed refs\/heads\/(\S+) to /.exec(message)?.[1] ?? []);
}

/** Whether the move made a commit here, and did not just go to one that there was already. */
export function madeCommit({ message }: ReflogEntry): boolean {
  return /^(commit|cherry-pick|revert|am)\b|^[^:]*\((pick|reword|squash|fixup|continue)\):|: Merge made /
    .test(message);
}
