/** What is uncommitted in a checkout, for the cost of one `git status`. */

import type { Checkout } from "../../git/checkout.ts";
import type { GitConfig } from "../../git/config.ts";
import type { ChangedPath } from "../../git/status.ts";
import { isSessionFile } from "./conventions.ts";
import { gitPathOf, listDifferences } from "./differences.ts";

/** What a checkout is on, and what differs from that. */
export interface Changes {
  /** Undefined on an unborn branch. */
  head: string | undefined;
  /** Undefined on a detached HEAD. */
  branch: string | undefined;
  /** Modified, staged or untracked. An untracked file has the code `??`. */
  files: ChangedPath[];
}

export async function readChanges(
  { root }: Pick<Checkout, "root">,
  config?: GitConfig,
): Promise<Changes> {
  const { head, branch, changed, untracked } = await listDifferences(root, { config });
  const added = untracked.filter(({ kind }) => kind === "file" || kind === "repository")
    .map(gitPathOf).filter((path) => !isSessionFile(path));
  return { head, branch, files: [...changed, ...added.map((path) => ({ path, code: "??" }))] };
}
