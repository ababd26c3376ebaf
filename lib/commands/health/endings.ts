/** Evidence that sessions have ended: handoffs, and archiving in the desktop app. */

import { join } from "node:path";
import { findStoreLocations } from "../../adapters/desktop/locations.ts";
import type { Handoff } from "../../model/handoff/model.ts";
import { exists, listFolder } from "../../base/files/read.ts";
import { type Places, repositoryHandoffs } from "../../base/places.ts";
import { probe, probeSync } from "../../base/probe.ts";
import { managingCheckout } from "../../model/worktree/conventions.ts";
import { findCheckout } from "../../model/worktree/find_checkout.ts";

/** The records of sessions, by the transcript's id. */
export interface Endings {
  /** Each session's latest handoff. */
  handoffs: Map<string, Pick<Handoff, "kind" | "path" | "writtenAt">>;
  archived: Set<string>;
  /** The sessions that the desktop app has a record of. */
  inApp: Set<string>;
  /** What could not be read. A session may then have a record that is not here. */
  doubts: string[];
}

function markdownBelow(folder: string): string[] {
  return listFolder(folder).flatMap(({ name, isDirectory }) => {
    const path = join(folder, name);
    return isDirectory ? markdownBelow(path) : /\.md$/i.test(name) ? [path] : [];
  });
}

/** Reads the records of the sessions that ran in these folders. Readers load only when needed. */
export async function readRecordedEndings(
  places: Places,
  cwds: Iterable<string>,
): Promise<Endings> {
  const endings: Endings = {
    handoffs: new Map(),
    archived: new Set(),
    inApp: new Set(),
    doubts: [],
  };
  const primaries = [...new Set(cwds)].flatMap((cwd) => {
    // A worktree that has gone leaves its records in the repository around it.
    const found = probeSync(() => findCheckout(managingCheckout(cwd) ?? cwd));
    return found.ok && found.value ? [found.value.primary] : [];
  });
  const folders = new Set([places.handoffs, ...primaries.map(repositoryHandoffs)]);
  const results = [
    await probe(() => addHandoffs(endings, [...folders].flatMap(markdownBelow))),
    await probe(() => addArchived(endings, places)),
  ];
  endings.doubts.push(...results.flatMap((result) => result.ok ? [] : [result.reason]));
  return endings;
}

async function addHandoffs({ handoffs, doubts }: Endings, paths: readonly string[]): Promise<void> {
  if (paths.length === 0) return;
  const listing = (await import("../../model/handoff/read.ts")).readHandoffs(paths);
  for (
    const { sessionId, kind, path, writtenAt } of listing.handoffs.sort((a, b) =>
      a.writtenAt - b.writtenAt
    )
  ) {
    if (sessionId) handoffs.set(sessionId, { kind, path, writtenAt });
  }
  doubts.push(...listing.unreadable.map(({ reason }) => reason));
}

async function addArchived({ archived, inApp }: Endings, places: Places): Promise<void> {
  const locations = findStoreLocations(places.home);
  if (!locations.named && !locations.paths.some(exists)) return;
  const { allRecords, readDesktopStores } = await import("../../adapters/desktop/store.ts");
  const records = allRecords(await readDesktopStores(locations));
  for (const { transcriptIds, isArchived } of records) {
    for (const id of transcriptIds) {
      inApp.add(id);
      if (isArchived) archived.add(id);
    }
  }
}
