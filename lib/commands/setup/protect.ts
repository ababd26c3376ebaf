/** Saving the work that is there before any hook has run, and what an earlier release stored. */

import { dirname } from "node:path";
import type { Places } from "../../base/places.ts";
import { probe, probeSync } from "../../base/probe.ts";
import { readSettings } from "../../base/settings.ts";
import { locateAt } from "../../git/checkout.ts";
import { checkoutsAt } from "../../model/session/repositories.ts";
import { checkoutRootOf, repositoryOf, type Session } from "../../model/session/session.ts";
import { requireCheckout } from "../../model/worktree/find_checkout.ts";
import { listKnownSessions } from "../../store/known_sessions.ts";
import { migrateAll } from "../../store/legacy/migrate.ts";
import { hasOldData } from "../../store/legacy/series.ts";
import {
  adoptBackupsOf,
  lacksBackup,
  placeOfBackup,
  writeBackup,
} from "../../store/parks/backup.ts";
import { listParks, withParksLock } from "../../store/parks/records.ts";
import { whyNoSnapshots } from "../../store/snapshots/occasion.ts";
import { takeSnapshot } from "../../store/snapshots/take.ts";
import { keepConversation } from "../../store/transcripts/keep.ts";
import { createWorkStateReader, isLeftOpen } from "../../store/transcripts/retention.ts";
import { withUpkeepLock } from "../../store/upkeep/upkeep.ts";

/** What was saved, and why anything was not, each as a sentence. */
export interface Protected {
  snapshots: number;
  conversations: number;
  problems: string[];
}

async function listWork(places: Places): Promise<Session[]> {
  return (await listKnownSessions(places, { repositories: checkoutsAt(["."]) })).sessions;
}

/** The checkouts of every session's repository and of this one, less those that the settings exclude. */
export async function findCheckoutsToProtect(places: Places): Promise<string[]> {
  const settings = readSettings(places);
  const roots = new Set([
    ...checkoutsAt(["."]).map(({ primary }) => primary),
    ...(await listWork(places)).flatMap((one) => [checkoutRootOf(one), repositoryOf(one)?.primary]),
  ]);
  return [...roots].filter((root) => root !== undefined).filter((root) => {
    const found = probeSync(() => locateAt(root));
    return found.ok && found.value.kind === "checkout" &&
      !whyNoSnapshots({ places, settings }, found.value.checkout);
  });
}

/** Takes a snapshot of each checkout that has unsaved work, and keeps its unfinished conversations. */
export async function protect(places: Places, roots: readonly string[]): Promise<Protected> {
  const settings = readSettings(places);
  const result: Protected = { snapshots: 0, conversations: 0, problems: [] };
  for (const root of roots) {
    const occasion = { places, settings, now: Date.now(), reason: "manual" } as const;
    const taken = await probe(() => takeSnapshot(requireCheckout(root, "Cannot go on"), occasion));
    if (!taken.ok) result.problems.push(`No snapshot was taken of ${root}: ${taken.reason}.`);
    else if (taken.value.snapshot) result.snapshots++;
  }
  const [stateOf, now] = [createWorkStateReader(places, settings), Date.now()];
  for (const session of await listWork(places)) {
    const root = checkoutRootOf(session);
    if (!root || !roots.includes(root)) continue;
    for (const file of session.transcripts) {
      const kept = await probe(async () =>
        (await stateOf(root) !== "finished" || isLeftOpen(places, file, now)) &&
        await keepConversation(places, file, { root, now })
      );
      if (!kept.ok) result.problems.push(`No copy was kept of ${file.path}: ${kept.reason}.`);
      else if (kept.value) result.conversations++;
    }
  }
  return result;
}

/** The folders in which parks are to get their second copies. Undefined if the store needs nothing. */
export function planStoreUpdate(places: Places): string[] | undefined {
  const parks = listParks(places).filter((park) => !park.copy || lacksBackup(places, park));
  if (parks.length === 0 && !hasOldData(places, { since: 0 })) return undefined;
  return [...new Set(parks.flatMap((park) => placeOfBackup(places, park) ?? []).map(dirname))];
}

/** Migrates, and gives each park the copy that it lacks, which a hook may not. Gives what went wrong. */
export async function updateStore(places: Places): Promise<string[]> {
  const problems = await withUpkeepLock(places, { wait: true }, () => migrateAll(places)) ?? [];
  await adoptBackupsOf(places, ".");
  await withParksLock(places, async () => {
    for (const park of listParks(places).filter((park) => lacksBackup(places, park))) {
      const written = await probe(() => writeBackup(places, park));
      if (!written.ok) problems.push(`The park ${park.id} has no second copy: ${written.reason}`);
    }
  });
  return problems;
}
