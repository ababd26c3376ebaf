/** The one rule for what is uncommitted in a checkout. */

import { isSessionFile } from "../../adapters/agents/claude/worktrees.ts";
import type { Checkout } from "../../git/checkout.ts";
import { type GitConfig, readConfig } from "../../git/config.ts";
import { type ChangedPath, readStatus } from "../../git/status.ts";
import { isLinkToPackages, isSandboxPlaceholder } from "./placeholders.ts";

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
  const status = await readStatus(root, config ?? await readConfig(root));
  const untracked = status.untracked
    .filter((path) =>
      !isSessionFile(path) && !isSandboxPlaceholder(root, path) && !isLinkToPackages(root, path)
    )
    .map((path) => ({ path, code: "??" }));
  return { head: status.head, branch: status.branch, files: [...status.changed, ...untracked] };
}
