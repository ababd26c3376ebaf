import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { listNames } from "../../lib/base/files/read.ts";
import { listLosses } from "../../lib/store/losses/losses.ts";
import { oldSnapshotsPath } from "../../lib/store/legacy/series.ts";
import { listSnapshots, recordPath } from "../../lib/store/snapshots/records.ts";
import { isUpkeepDue } from "../../lib/store/upkeep/schedule.ts";
import { assertSound, read, recover, take, tidy } from "../snapshot/support.ts";
import { FIXTURES, walk, World, write } from "../support/world.ts";
import { copyFiles } from "./support.ts";

const ID = "32a40f3a";
/** The day on which the fixture was made. */
const THEN = { now: 1798222259000 };

function withOldSnapshots(options) {
  const world = new World(options);
  copyFiles(join(FIXTURES, "formats", "snapshots-1"), oldSnapshotsPath(world.places));
  return world;
}

const describeLosses = async ({ places }) =>
  (await listLosses(places, 0)).losses.filter(({ removed }) => !removed).map((
    { snapshot, what },
  ) => [snapshot.id, what]);

Deno.test("snapshots of version 1 are shown before they are migrated, and open whole afterwards", async () => {
  using world = withOldSnapshots();
  const list = async () =>
    (await world.json(["snapshot", "--list", "--all"])).map((
      { id, files, commits, branch },
    ) => [id, files, commits, branch]);
  const before = await list();
  assert.deepEqual(before[1], [ID, 2, 1, "main"]);
  assert.match((await world.steward(["recover", ID, "--diff"])).stdout, /^\+KEY=1/m);
  assert.deepEqual(await describeLosses(world), [[ID, "a.txt, 1 commit"]]);
  assert.ok(!existsSync(world.places.store));

  assert.ok(isUpkeepDue(world.places, THEN.now));
  await tidy(world, THEN);
  assert.ok(!isUpkeepDue(world.places, THEN.now));
  assert.deepEqual(
    ["checkouts", "content"].map((name) => listNames(oldSnapshotsPath(world.places, name))),
    [[], ["lock"]],
  );
  Deno.removeSync(world.places.config, { recursive: true });
  assert.deepEqual(await list(), before);
  assert.deepEqual(await describeLosses(world), [[ID, "a.txt, 1 commit"]]);
  await assertSound(world);
  const to = join(world.root, "out");
  await recover(world, ID, { to });
  assert.deepEqual([".env", "a.txt", "a.txt.staged"].map((name) => read(join(to, name))), [
    "KEY=1\n",
    "edited\n",
    "staged\n",
  ]);
});

Deno.test("work that went between the last old snapshot and the first new one is noticed", async () => {
  using world = withOldSnapshots({ git3: false });
  const { path } = world.repo();
  for (const file of [...walk(oldSnapshotsPath(world.places, "checkouts"))].slice(1)) {
    if (!file.endsWith(`${ID}.json`)) Deno.removeSync(file);
    else write(file, read(file).replaceAll("/tmp/example/app", JSON.stringify(path).slice(1, -1)));
  }
  write(join(path, ".env"), "KEY=1\n");
  await take(world, path, { reason: "session-start" });
  await tidy(world);
  assert.deepEqual(await describeLosses(world), [[ID, "a.txt, 1 commit"]]);
  assert.deepEqual((await recover(world, path)).restored, ["a.txt"]);
});

Deno.test("an old snapshot with a damaged file gives the rest, and its old copy stays", async () => {
  using world = withOldSnapshots();
  const content = oldSnapshotsPath(world.places, "content");
  for (const path of listNames(content).map((name) => join(content, name))) {
    const text = Deno.readFileSync(path).toHex();
    write(path, Uint8Array.fromHex(text.replace("4b45593d31", "4b45593d32")));
  }
  const { restored, neverSaved } = await recover(world, ID, { to: join(world.root, "out") });
  assert.deepEqual(restored, ["a.txt", "a.txt.staged"], JSON.stringify(neverSaved));
  await tidy(world, THEN);
  assert.deepEqual(listSnapshots(world.places).at(-1).skipped.map(({ path }) => path), [".env"]);
  assert.equal(listNames(content).filter((name) => name.endsWith(".pack")).length, 2);
});

Deno.test("a record of a later version is refused, and nothing is deleted", async () => {
  using world = withOldSnapshots();
  await tidy(world, THEN);
  const record = recordPath(listSnapshots(world.places)[1], "json");
  const text = read(record);
  write(record, text.replace('"version": 2', '"version": 3'));
  const { code, stderr } = await world.steward(["snapshot", "--tidy"]);
  assert.deepEqual([code, /newer Steward/.test(stderr)], [1, true]);
  write(record, text);
  assert.equal((await assertSound(world)).length, 2);
});

Deno.test("a store of version 2 opens whole on another machine, and so does a park's second copy", async () => {
  for (const hasStore of [true, false]) {
    // The fixture's commits have SHA-1 ids.
    using world = new World({ git3: false });
    const fixture = join(FIXTURES, "formats", "store-2");
    const cwd = join(world.home, "app");
    world.git(world.home, "clone", "-q", join(fixture, "origin.bundle"), cwd);
    world.git(cwd, "remote", "set-url", "origin", "https://example.invalid/me/app.git");
    if (hasStore) copyFiles(join(fixture, "store"), world.places.store);
    else copyFiles(join(fixture, "second-copy"), join(cwd, ".git", "steward"));

    const [{ id }] = await world.json(["park", "--list"], { cwd });
    const { path } = await world.json(["restore", id], { cwd });
    assert.equal(world.git(path, "status", "-s", "--ignored"), " M a.txt\nA  b.txt\n!! .env");
    assert.equal(world.git(path, "log", "-1", "--format=%s"), "Unpushed");
    if (!hasStore) continue;
    assert.deepEqual((await world.json(["recover", "--yes"], { cwd })).restored, ["draft.md"]);
    assert.equal((await assertSound(world)).length, 2);
  }
});
