/** What `steward siblings` reports. */

import { eventLogPath } from "../../model/handoff/event_log.ts";
import { shutdownFolder } from "../../model/handoff/shutdown_handoffs.ts";
import type { Places } from "../../base/places.ts";
import { agentOf } from "../../model/worktree/agent_name.ts";
import type { WorktreeFolders } from "../../model/worktree/location.ts";
import { readRepository, workspaceOf } from "../../model/worktree/repository.ts";
import { readSiblings, type Sibling } from "../../safety/siblings.ts";

/** What `steward siblings --json` prints. */
export interface SiblingsOverview {
  agent: string;
  repo: string;
  workspace: string | null;
  clone_path: string;
  siblings: Sibling[];
  event_path: string;
  handoff_dir: string;
}

/** This agent, its siblings, and where they leave word for each other. */
export async function readSiblingsOverview(
  places: Places,
  location: WorktreeFolders,
): Promise<SiblingsOverview> {
  const repository = await readRepository(location);
  return {
    agent: agentOf(location.root),
    repo: repository.repo,
    workspace: workspaceOf(repository) ?? null,
    clone_path: location.root,
    siblings: await readSiblings(places, repository),
    event_path: eventLogPath(places, repository),
    handoff_dir: shutdownFolder(places, repository),
  };
}
