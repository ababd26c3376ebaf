/** The state of the other checkouts. Steward only ever reads them. */

import { basename } from "node:path";
import { type Checkout, locateAt } from "../../git/checkout.ts";
import { listLinkedWorktrees } from "../../git/worktrees.ts";
import { messageOf } from "../../base/errors.ts";
import { pathKey } from "../../base/files/paths.ts";
import { agentOf } from "./agent_name.ts";
import { readChanges } from "./changes.ts";
import { hasFiles, listOtherClones, type LocalRepository } from "./repository.ts";

/** Another clone of the workspace, or another worktree of the repository. */
export interface Sibling {
  agent: string;
  path: string;
  /** Null on a detached HEAD. */
  branch: string | null;
  /** True also if it could not be read. */
  dirty: boolean;
  /** Why it could not be read. */
  error?: string;
}

/** The other clones, then the repository's other worktrees. */
export function listSiblingCheckouts(repository: LocalRepository): Checkout[] {
  const own = repository.git?.checkout;
  if (!own) return [];
  const linked = listLinkedWorktrees(own.commonDir).map(({ root }) => root);
  return [...new Set([...listOtherClones(repository), own.primary, ...linked])]
    .filter((root) => pathKey(root) !== pathKey(own.root))
    .map(locateAt)
    .flatMap((found) => found.kind === "checkout" ? found.checkout : [])
    .filter(hasFiles);
}

export function readSiblings(repository: LocalRepository): Promise<Sibling[]> {
  return Promise.all(listSiblingCheckouts(repository).map(readSibling));
}

async function readSibling({ root }: Checkout): Promise<Sibling> {
  try {
    const { branch = null, files } = await readChanges({ root });
    return { agent: agentOf(root), path: root, branch, dirty: files.length > 0 };
  } catch (error) {
    return {
      agent: basename(root),
      path: root,
      branch: null,
      dirty: true,
      error: messageOf(error),
    };
  }
}
