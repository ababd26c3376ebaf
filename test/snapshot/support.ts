// Taking snapshots and recovering in this process, for tests in which the command is not the point.

import assert from "node:assert/strict";
import { applyAction, planAction } from "../../lib/commands/recover/action.ts";
import { findSource } from "../../lib/commands/recover/source.ts";
import { readContents } from "../../lib/store/snapshots/contents.ts";
import { listLosses } from "../../lib/store/losses/losses.ts";
import { listSnapshots, snapshotsPath } from "../../lib/store/snapshots/records.ts";
import { takeSnapshot } from "../../lib/store/snapshots/take.ts";
import { findDamaged, openStore } from "../../lib/store/content/store.ts";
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

/** Asserts that every snapshot reads back whole, and gives them. */
export function assertSound({ places }) {
  const store = openStore(snapshotsPath(places, "content"));
  const snapshots = listSnapshots(places, undefined, (path) => assert.fail(`${path} is damaged`));
  const sums = snapshots.flatMap((snapshot) => {
    const { files, objects } = readContents(store, snapshot);
    return [...files.filter(({ kind }) => kind === "file"), ...objects].map(({ sha256 }) => sha256);
  });
  assert.deepEqual([...findDamaged(store, sums)], []);
  return snapshots;
}
