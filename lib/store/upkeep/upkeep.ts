/** Tidying the store: migrating, expiring, repacking and making room. Nobody waits for it. */

import { DAY } from "../../base/clock.ts";
import { listNames, modifiedAt } from "../../base/files/read.ts";
import { join } from "../../base/files/quick_path.ts";
import { makePrivateFolder, removeTemporaries, removeTree } from "../../base/files/write.ts";
import type { Places } from "../../base/places.ts";
import { probe } from "../../base/probe.ts";
import type { Settings } from "../../base/settings.ts";
import { listSeries, type Series, withSeriesLock } from "../checkouts/series.ts";
import { migrateAll } from "../legacy/migrate.ts";
import { closeLossesSavedElsewhere } from "../losses/open_losses.ts";
import { noteRemoval } from "../losses/removal.ts";
import { spoolFolder } from "../objects/history.ts";
import { listRepositories, repositoryPath } from "../objects/repository.ts";
import { expireMarks } from "../prompts/log.ts";
import { expireNotices } from "../prompts/notices.ts";
import { readLastScan } from "../snapshots/records.ts";
import { expireConversations } from "../transcripts/retention.ts";
import { dropParcels } from "../transfers/records.ts";
import { deleteSnapshots, rebuildRecords, repackRepository } from "./change.ts";
import { finishForgetting } from "./forget.ts";
import { listRetention } from "./retention.ts";
import { makeRoom } from "./room.ts";
import { isRepackDue, mayShrink, noteUpkeep } from "./schedule.ts";

/** What upkeep goes by. */
export interface UpkeepPolicy {
  places: Places;
  settings: Settings;
  now: number;
}

/** A checkout with no snapshot is remembered for this long, so that its sessions can follow a move. */
const REMEMBERED_FOR = 90 * DAY;

/**
 * Runs `work` while no other process tidies the store. Unless `wait` is set, it gives undefined at
 * once if one does.
 */
export async function withUpkeepLock<T>(
  { store }: Places,
  { wait }: { wait: boolean },
  work: () => Promise<T>,
): Promise<T | undefined> {
  makePrivateFolder(store);
  using lock = Deno.openSync(join(store, "upkeep.lock"), {
    write: true,
    create: true,
    mode: 0o600,
  });
  if (wait) await lock.lock(true);
  else if (!lock.tryLockSync(true)) return undefined;
  return await work();
}

/**
 * Gives what went wrong, each as a sentence: a step that fails stops no other. With `isAsked`, it
 * waits its turn and repacks whatever could be smaller.
 */
export async function tidyStore(policy: UpkeepPolicy, { isAsked = false } = {}): Promise<string[]> {
  const { places, now } = policy;
  const problems: string[] = [];
  const attempt = async (step: () => Promise<unknown>): Promise<void> => {
    const done = await probe(step);
    if (!done.ok) problems.push(done.reason);
  };
  await withUpkeepLock(places, { wait: isAsked }, async () => {
    noteUpkeep(places, now);
    await attempt(async () => problems.push(...await migrateAll(places)));
    await attempt(async () => problems.push(...await finishForgetting(places, now)));
    for (const name of listRepositories(places)) await attempt(() => rebuildRecords(places, name));
    for (const series of listSeries(places)) {
      if (series.record) await attempt(() => expire(series, policy));
    }
    await attempt(() => expireConversations(policy));
    for (const name of listRepositories(places)) {
      const folder = repositoryPath(places, name);
      if (isAsked ? mayShrink(folder) : isRepackDue(folder, now)) {
        await attempt(() => repackRepository(places, name, now));
      }
    }
    await attempt(() => dropParcels(places, now, policy.settings.snapshotDays));
    await attempt(() => makeRoom(policy));
    expireNotices(places, now - policy.settings.snapshotDays * DAY);
    clearLeftovers(spoolFolder(places));
    clearLeftovers(repositoryPath(places, ""));
  });
  return problems;
}

async function expire(series: Series, { places, settings, now }: UpkeepPolicy): Promise<void> {
  await noteRemoval(places, series, now);
  await withSeriesLock(series, async () => {
    await closeLossesSavedElsewhere(places, series, now - settings.snapshotDays * DAY);
    const judged = listRetention(series, settings);
    const expired = judged.filter(([, { until = Infinity }]) => until <= now).map(([snapshot]) =>
      snapshot
    );
    await deleteSnapshots(places, expired);
    expireMarks(series, now - settings.snapshotDays * DAY);
    removeTemporaries(series.folder);
  });
  const isUnused = series.presence === "gone" &&
    now - (readLastScan(series)?.at ?? now) > REMEMBERED_FOR;
  if (isUnused && !listNames(series.folder).some((name) => /^\d/.test(name))) {
    removeTree(series.folder);
  }
}

/** Deletes the temporary files that killed runs left in a folder. No run takes a day. */
function clearLeftovers(folder: string): void {
  for (const name of listNames(folder).filter((name) => name.endsWith(".partial"))) {
    const path = join(folder, name);
    if (Date.now() - (modifiedAt(path) ?? Infinity) > DAY) removeTree(path);
  }
}
