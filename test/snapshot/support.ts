// Taking snapshots and recovering in this process, for tests in which the command is not the point.

import assert from "node:assert/strict";
import { applyAction, planAction } from "../../lib/commands/recover/action.ts";
import { findSource } from "../../lib/commands/recover/source.ts";
import { readContents } from "../../lib/store/snapshots/read.ts";
import { listLosses } from "../../lib/store/losses/losses.ts";
import { listSnapshots } from "../../lib/store/snapshots/records.ts";
import { takeSnapshot } from "../../lib/store/snapshots/take.ts";
import { listBlobs } from "../../lib/store/objects/contents.ts";
import { inStore, readBlobs } from "../../lib/store/objects/read.ts";
import { listRepositories, repositoryPath } from "../../lib/store/objects/repository.ts";
import { tidyStore } from "../../lib/store/upkeep/upkeep.ts";
import { readSettings } from "../../lib/base/settings.ts";
import { requireCheckout } from "../../lib/model/worktree/find_checkout.ts";

export const read = (path) => Deno.readTextFileSync(path);

export const lossesOf = async ({ places }) => (await listLosses(places, Date.now())).losses;

export function occasionIn({ places }, { settings, ...rest } = {}) {
  const all = { ...readSettings(places), snapshotDiskReserveMegabytes: 0, ...settings };
  return { places, settings: all, now: Date.now(), reason: "manual", ...rest };
}

/** Gives the snapshot that matches the checkout now, if there is one. */
export async function take(world, path, options) {
  return (await takeSnapshot(requireCheckout(path, "Cannot"), occasionIn(world, options))).snapshot;
}

/** Gives the outcome, or undefined if nothing was lost. */
export async function recover({ places }, name, options = {}) {
  const source = await findSource(places, name);
  const action = await planAction(places, source, { now: Date.now(), ...options });
  if (action.kind === "nothing") return undefined;
  return await applyAction(places, JSON.parse(JSON.stringify(action)));
}

/** Has git forget all that no ref leads to. */
export function collectGarbage(world, path) {
  const stashes = world.git(path, "stash", "list") !== "";
  world.git(path, "reflog", "expire", "--expire-unreachable=now", stashes ? "HEAD" : "--all");
  world.git(path, "gc", "-q", "--prune=now");
}

/** Tidies the store as a hook would at some time, and asserts that no step failed. */
export async function tidy(world, options) {
  assert.deepEqual(await tidyStore(occasionIn(world, options), { isAsked: true }), []);
}

/** Asserts that every snapshot reads back whole, and gives them. */
export async function assertSound({ places }) {
  const snapshots = listSnapshots(places, undefined, (path) => assert.fail(`${path} is damaged`));
  const blobs = [];
  for (const snapshot of snapshots) {
    const { repository } = snapshot.copy;
    const entries = listBlobs(await readContents(places, snapshot));
    blobs.push(...entries.map(([, entry]) => ({ ...entry, repository })));
  }
  for (const [repository, own] of Map.groupBy(blobs, ({ repository }) => repository)) {
    const distinct = [...new Map(own.map((entry) => [entry.blob, entry])).values()];
    assert.deepEqual(await readBlobs(inStore(places, { repository }), distinct), []);
  }
  return snapshots;
}

/** Whether any object of the store has some text, whether or not a copy still names that object. */
export function isStored(world, text) {
  return listRepositories(world.places).some((name) =>
    world.git(repositoryPath(world.places, name), "cat-file", "--batch-all-objects", "--batch")
      .includes(text)
  );
}
