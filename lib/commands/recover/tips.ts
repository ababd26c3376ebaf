/** Planning to bring back lost branches and stashes. Read-only. */

import { findUnreachable } from "../../store/losses/holders.ts";
import { commitsOf, type LocalRef, type SnapshotContents } from "../../store/snapshots/contents.ts";

/** Lost commits, and the branch to be created for them. A stash has none, and is a stash again. */
export interface TipRecovery {
  tip: LocalRef;
  branch?: string;
  commits: number;
}

export async function planTips(
  folder: string,
  wanted: readonly LocalRef[],
  { commits }: SnapshotContents,
  refs: readonly LocalRef[],
): Promise<TipRecovery[]> {
  const ids = wanted.flatMap(({ id }) => commitsOf(id, commits)).map(({ id }) => id);
  const unreachable = await findUnreachable({ folder, refs }, ids);
  const names = branchNames(refs);
  const lost = wanted.filter(({ id }, at) =>
    unreachable.has(id) && wanted.findIndex((tip) => tip.id === id) === at
  );
  return lost.map((tip) => ({
    tip,
    branch: tip.kind === "stash"
      ? undefined
      : claimName(tip.kind === "head" ? undefined : tip.name, names),
    commits: commitsOf(tip.id, commits).filter(({ id }) => unreachable.has(id)).length,
  }));
}

function branchNames(refs: readonly LocalRef[]): string[] {
  return refs.filter(({ kind }) => kind === "branch").map(({ name }) => name);
}

/** A deleted branch gets its name back if that is free. The name is added to `taken`. */
export function claimName(old: string | undefined, taken: string[]): string {
  // Git cannot have both `a` and `a/b`, nor on most disks both `a` and `A`.
  const isFree = (name: string): boolean =>
    taken.every((other) => {
      const [a, b] = [`${name.toLowerCase()}/`, `${other.toLowerCase()}/`];
      return !a.startsWith(b) && !b.startsWith(a);
    });
  const stem = `recovered-${(old ?? "detached").replaceAll("/", "-")}`;
  let name = old ?? stem;
  for (let count = 1; !isFree(name); count++) name = count === 1 ? stem : `${stem}-${count}`;
  taken.push(name);
  return name;
}
