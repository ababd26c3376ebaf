/** The unsaved work in a primary checkout, which the sweep passes over since nothing removes it. */

import { isGitDirectory } from "../../git/checkout.ts";
import { listCommits } from "../../git/history/commits.ts";
import { readRefs } from "../../git/refs.ts";
import { counted, type Risk, risk } from "../../safety/risk.ts";
import { probe } from "../../base/probe.ts";
import { shellCommand } from "../../base/text/escape.ts";
import { readChanges } from "../../model/worktree/changes.ts";

/** Uncommitted files, and commits that no remote had when it was last fetched. */
export async function readPrimaryRisks(primary: string): Promise<Risk[]> {
  const fix = shellCommand("git", "-C", primary, "status");
  if (isGitDirectory(primary)) return [];
  const found = await probe(async () => {
    const [{ head, branch, files }, fetched] = await Promise.all([
      readChanges({ root: primary }),
      readRefs(primary, ["refs/remotes"]),
    ]);
    const pushed = [...fetched.values()].map(({ id }) => id);
    const commits = head && pushed.length > 0 && !pushed.includes(head)
      ? await listCommits(primary, [head], pushed)
      : [];
    return [
      ...counted("dirty", "modified, staged or untracked", fix, files.map(({ path }) => path)),
      ...counted(
        "unpushed",
        `on ${branch ?? "HEAD"}, and on no remote`,
        fix,
        commits.map(({ id, subject }) => `${id.slice(0, 8)} ${subject}`),
      ),
    ];
  });
  return found.ok ? found.value : [risk("unreadable", found.reason, fix)];
}
