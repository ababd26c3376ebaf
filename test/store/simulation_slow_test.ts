// Sixty days of seeded work in a store that is too small, checked against what the rules promise.

import assert from "node:assert/strict";
import { join } from "node:path";
import * as fc from "fast-check";
import { DAY, HOUR } from "../../lib/base/clock.ts";
import { inStore, readBlob } from "../../lib/store/objects/read.ts";
import { storeSize } from "../../lib/store/objects/repository.ts";
import { readContents } from "../../lib/store/snapshots/read.ts";
import { findSnapshot, listSnapshots, readOpenLoss } from "../../lib/store/snapshots/records.ts";
import { tidyStore } from "../../lib/store/upkeep/upkeep.ts";
import { assertSound, occasionIn, take } from "../snapshot/support.ts";
import { World, write } from "../support/world.ts";
import { noise } from "./support.ts";

const START = Date.UTC(2030, 0, 7);
const settings = { snapshotStoreMegabytes: 5 };

const TURN = fc.record({
  checkout: fc.nat(2),
  file: fc.constantFrom("a.md", "b.md", "notes/c.md"),
  action: fc.constantFrom("edit", "edit", "edit", "delete", "database", "database"),
});

Deno.test("sixty days under a tight cap lose nothing that the rules promise", async () => {
  using world = new World();
  const repo = world.repo();
  const checkouts = [
    repo.path,
    world.worktree(repo, "one"),
    world.repo("other").path,
    world.worktree(repo, "idle"),
  ]
    .map((path) => ({ path, files: new Map() }));
  /** For each snapshot: its small files, and the time until which they must be had. */
  const promises = new Map();
  const snapshotOf = async (checkout, now, reason) => {
    const snapshot = await take(world, checkout.path, { now, reason, settings });
    if (!snapshot) return;
    const before = promises.get(checkout.latest);
    if (before && checkout.latest !== snapshot.id) {
      const isTold = readOpenLoss(findSnapshot(world.places, checkout.latest))?.summary;
      before.until = isTold ? Infinity : before.wasAtPrompt ? now + 14 * DAY : now;
    }
    const wasAtPrompt = reason === "prompt" || promises.get(snapshot.id)?.wasAtPrompt;
    promises.set(snapshot.id, { files: new Map(checkout.files), until: Infinity, wasAtPrompt });
    checkout.latest = snapshot.id;
  };
  const edit = (checkout, name, text) => {
    checkout.files.set(name, (checkout.files.get(name) ?? "") + text);
    write(join(checkout.path, name), checkout.files.get(name));
  };
  const check = async (now) => {
    for (const [id, { files, until }] of promises) {
      if (until <= now) continue;
      const snapshot = findSnapshot(world.places, id);
      assert.ok(snapshot, `${id} is gone on day ${(now - START) / DAY}`);
      const saved = (await readContents(world.places, snapshot)).files;
      for (const [name, text] of files) {
        const bytes = await readBlob(
          inStore(world.places, snapshot.copy),
          saved.find(({ path }) => path === name),
        );
        assert.equal(new TextDecoder().decode(bytes), text);
      }
    }
  };

  let daysFull = 0;
  edit(checkouts[3], "a.md", "Left on the first day.\n");
  await snapshotOf(checkouts[3], START, "tools");
  for (const [day, turn] of (await fc.sample(TURN, { seed: 23, numRuns: 60 })).entries()) {
    const [now, checkout] = [START + day * DAY + HOUR, checkouts[turn.checkout]];
    await snapshotOf(checkout, now, "prompt");
    if (turn.action === "database") {
      write(join(checkout.path, "notes/dev.db"), noise(1_100_000, day));
    } else if (turn.action === "delete" && checkout.files.delete(turn.file)) {
      Deno.removeSync(join(checkout.path, turn.file));
    } else edit(checkout, turn.file, `Written on day ${day}.\n`);
    await snapshotOf(checkout, now + HOUR, "tools");
    if (day === 30) world.git(repo.path, "worktree", "remove", "--force", checkouts[3].path);
    assert.deepEqual(await tidyStore(occasionIn(world, { now: now + 2 * HOUR, settings })), []);
    assert.ok(storeSize(world.places) < 5_200_000, `day ${day}`);
    const skipped = listSnapshots(world.places).flatMap(({ skipped }) => skipped);
    if (skipped.some(({ reason }) => /given up/.test(reason))) daysFull++;
    if (day % 20 === 19) await check(now + 2 * HOUR);
  }
  const kept = await assertSound(world);
  assert.ok(kept.length < promises.size, "nothing has expired");
  assert.ok(daysFull > 0, "the cap was never met");
});
