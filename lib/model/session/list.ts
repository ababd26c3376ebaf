/** Listing every session, from the desktop store, the transcripts and the running clients. */

import { AGENTS } from "../../adapters/agents/list.ts";
import { findStoreLocations, type StoreLocations } from "../../adapters/desktop/locations.ts";
import { readDesktopStores } from "../../adapters/desktop/store.ts";
import { locateAt, type RepositoryPaths } from "../../git/checkout.ts";
import type { Places } from "../../base/places.ts";
import { probeSync, type Unreadable } from "../../base/probe.ts";
import type { TranscriptFile } from "../../interfaces/entry.ts";
import { readTranscriptsAndClients } from "./activity.ts";
import { type JoinOptions, joinSessions, type SessionSources } from "./join.ts";
import type { Session } from "./session.ts";

/** Options for {@linkcode listSessions}. */
export interface ListOptions extends JoinOptions {
  stores?: StoreLocations;
  /** Copies of transcripts, which stand in for any that the client has deleted. */
  kept?: { files: TranscriptFile[]; unreadable: Unreadable[] };
}

export interface SessionListing {
  sessions: Session[];
  sources: SessionSources;
  /** Project folders that could not be listed, and those with a transcript that could not be read. */
  unreadable: Unreadable[];
}

/** Needs to read anywhere. Without the grant to run `ps`, every registered client may be live. */
export async function listSessions(
  places: Places,
  options: ListOptions = {},
): Promise<SessionListing> {
  const stores = await readDesktopStores(options.stores ?? findStoreLocations(places.home));
  const { unreadable, ...traces } = await readTranscriptsAndClients(places, options);
  const sources = { stores, ...traces };
  const repositories = [
    ...options.repositories ?? [],
    ...repositoriesOfExternalWorktrees(places, unreadable),
  ];
  return { sessions: joinSessions(sources, { ...options, repositories }), sources, unreadable };
}

/** An agent may leave its worktrees behind, far from their repositories, even if their sessions go. */
function repositoriesOfExternalWorktrees(
  places: Places,
  unreadable: Unreadable[],
): RepositoryPaths[] {
  return AGENTS.flatMap((agent) => {
    const roots = probeSync(() => agent.worktrees?.listExternal?.(places) ?? []);
    if (!roots.ok) unreadable.push({ path: agent.home(places), reason: roots.reason });
    return roots.ok ? roots.value : [];
  }).flatMap((root) => {
    const found = probeSync(() => locateAt(root));
    return found.ok && found.value.kind === "checkout" ? found.value.checkout : [];
  });
}
