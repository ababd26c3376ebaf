/** The state of the other checkouts. Steward only ever reads them. */

import { basename } from "node:path";
import type { Checkout } from "../git/checkout.ts";
import { messageOf } from "../system/errors.ts";
import { readChanges } from "./changes.ts";
import { agentOf, type Identity, listSiblingCheckouts } from "./identity.ts";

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

export function readSiblings(identity: Identity): Promise<Sibling[]> {
  return Promise.all(listSiblingCheckouts(identity).map(readSibling));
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
