/** The state of the other checkouts. Steward only ever reads them. */

import { basename } from "node:path";
import { type Checkout, findCheckout } from "../git/checkout.ts";
import { readConfig } from "../git/config.ts";
import { readStatus, type Status } from "../git/status.ts";
import { shutdownFolder } from "../handoff/shutdown.ts";
import type { LiveSession } from "../claude/registry.ts";
import { messageOf } from "../system/errors.ts";
import { pathKey } from "../system/paths.ts";
import type { Places } from "../system/places.ts";
import { probeSync } from "../system/probe.ts";
import { eventLogPath } from "./events.ts";
import { agentOf, type Identity, listSiblingCheckouts, workspaceOf } from "./identity.ts";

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

/** What `steward siblings --json` prints. */
export interface Neighbourhood {
  agent: string;
  repo: string;
  workspace: string | null;
  clone_path: string;
  siblings: Sibling[];
  event_path: string;
  handoff_dir: string;
}

/** This agent, its siblings, and where they leave word for each other. */
export async function readNeighbourhood(
  places: Places,
  identity: Identity,
): Promise<Neighbourhood> {
  return {
    agent: identity.agent,
    repo: identity.repo,
    workspace: workspaceOf(identity) ?? null,
    clone_path: identity.root,
    siblings: await readSiblings(identity),
    event_path: eventLogPath(places, identity),
    handoff_dir: shutdownFolder(places, identity),
  };
}

export function readSiblings(identity: Identity): Promise<Sibling[]> {
  return Promise.all(listSiblingCheckouts(identity).map(readSibling));
}

async function readSibling({ root }: Checkout): Promise<Sibling> {
  try {
    const status = await readStatus(root, await readConfig(root));
    const dirty = countChanges(status) > 0;
    return { agent: agentOf(root), path: root, branch: status.branch ?? null, dirty };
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

/** Whether an untracked path is one that sessions keep, which is no work of the checkout's own. */
export function isSessionFile(path: string): boolean {
  return /(^|\/)\.claude\/(handoffs|worktrees)\//i.test(path);
}

export function countChanges({ changed, untracked }: Status): number {
  return changed.length + untracked.filter((path) => !isSessionFile(path)).length;
}

/** Whether a session is in this very checkout, and not in a worktree below it. */
export function worksIn({ cwd }: LiveSession, root: string): boolean {
  const found = probeSync(() => cwd && findCheckout(cwd)?.root);
  return found.ok && pathKey(found.value ?? "") === pathKey(root);
}
