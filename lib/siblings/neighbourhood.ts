/** What `steward siblings` reports. */

import { eventLogPath } from "../handoff/event_log.ts";
import { shutdownFolder } from "../handoff/shutdown_handoffs.ts";
import type { Places } from "../system/places.ts";
import { type Identity, workspaceOf } from "../worktree/identity.ts";
import { readSiblings, type Sibling } from "../worktree/siblings.ts";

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
