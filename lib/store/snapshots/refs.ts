/** The refs that a checkout's snapshots watch. */

import type { Checkout } from "../../git/checkout.ts";
import { outputLines, readGit } from "../../git/read.ts";
import { stashBranchIn } from "../../git/stash.ts";
import { quickHash } from "../../base/files/hash.ts";
import type { LocalRef } from "./contents.ts";

/** A repository's branches and stashes. */
export interface WatchedRefs {
  local: LocalRef[];
  /** Changes whenever a remote-tracking branch moves. */
  remotesDigest: string;
}

/** Lists branches and stashes. `folder` is a checkout, or a git directory. */
export async function readWatchedRefs(folder: Checkout["root"]): Promise<WatchedRefs> {
  const { stdout } = await readGit(folder, "for-each-ref", {
    flags: ["--format=%(objectname) %(refname) %(HEAD)%(if)%(worktreepath)%(then)+%(end)"],
    names: ["refs/heads", "refs/remotes", "refs/stash"],
  });
  const local: LocalRef[] = [];
  let remotes = "";
  for (const line of outputLines(stdout)) {
    const [id = "", ref = ""] = line.split(" ");
    if (ref === "refs/stash") local.push(...await readStashes(folder));
    else if (ref.startsWith("refs/remotes/")) remotes += id;
    else {
      const name = ref.slice("refs/heads/".length);
      local.push({ kind: "branch", name, id, isElsewhere: line.endsWith(" +") || undefined });
    }
  }
  return { local, remotesDigest: quickHash(remotes) };
}

async function readStashes(folder: string): Promise<LocalRef[]> {
  const { stdout } = await readGit(folder, "log", {
    flags: ["--walk-reflogs", "--ignore-missing", "--format=%H %gs"],
    names: ["refs/stash"],
  });
  return outputLines(stdout).map((line) => {
    const [id = "", ...words] = line.split(" ");
    return { kind: "stash", name: words.join(" "), id };
  });
}

/** The branch that a ref is or, by its message, that a stash was made on. */
export function branchOf({ kind, name }: LocalRef): string | undefined {
  if (kind === "stash") return stashBranchIn(name);
  return kind === "branch" ? name : undefined;
}
