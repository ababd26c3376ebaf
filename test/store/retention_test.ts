import assert from "node:assert/strict";
import { join } from "node:path";
import { DAY, HOUR } from "../../lib/base/clock.ts";
import { storeSize } from "../../lib/store/objects/repository.ts";
import { listSnapshots } from "../../lib/store/snapshots/records.ts";
import { isUpkeepDue } from "../../lib/store/upkeep/schedule.ts";
import { assertSound, isStored, lossesOf, read, recover, take, tidy } from "../snapshot/support.ts";
import { askGuard } from "../support/hooks.ts";
import { WINDOWS, World, write } from "../support/world.ts";
import { noise } from "./support.ts";

const START = Date.UTC(2030, 0, 7);
const day = (days, rest) => ({ now: START + days * DAY, ...rest });
const idsIn = ({ places }) => listSnapshots(places).map(({ id }) => id);

async function savedIn(world, id, name) {
  const to = join(world.root, `out-${crypto.randomUUID()}`);
  await recover(world, id, { to, files: [name] });
  return Deno.readFileSync(join(to, name));
}

Deno.test("what stood at a prompt stays for 14 days after it was last seen, and the rest for two", async () => {
  using world = new World();
  const { path } = world.repo();
  const grow = async (text, occasion) => {
    Deno.writeTextFileSync(join(path, "draft.md"), `${text}\n`, { append: true });
    return (await take(world, path, occasion)).id;
  };
  const atPrompt = await grow("one", day(0, { reason: "tools" }));
  assert.equal((await take(world, path, day(0, { reason: "prompt" }))).id, atPrompt);
  const between = await grow("two", day(20, { reason: "tools" }));
  const latest = await grow("three", day(20.1, { reason: "tools" }));
  const rows = await world.json(["snapshot", "--list", path]);
  assert.deepEqual(rows.map(({ keptBecause, keptUntil }) => [keptBecause, keptUntil]), [
    ["latest", null],
    ["recent", new Date(START + 22.1 * DAY).toISOString()],
    ["prompt", new Date(START + 34 * DAY).toISOString()],
  ]);
  for (const [days, ids] of [[22, [between, atPrompt]], [33.9, [atPrompt]], [400, []]]) {
    await tidy(world, day(days));
    assert.deepEqual(idsIn(world), [latest, ...ids], `day ${days}`);
  }
});

Deno.test("edits that a command overwrote are kept ten days later, whatever was made of it", async () => {
  using world = new World();
  const { path } = world.repo();
  write(join(path, "src/app.js"), "my edits\n");
  const { id } = await take(world, path, day(0, { reason: "before-command" }));
  for (let hour = 1; hour < 5; hour++) {
    write(join(path, "src/app.js"), `my edits, replaced ${hour} times\n`);
    await take(world, path, { now: START + hour * HOUR, reason: "tools" });
  }
  await tidy(world, day(10));
  assert.equal(new TextDecoder().decode(await savedIn(world, id, "src/app.js")), "my edits\n");
});

Deno.test("the only copy of an idle worktree's files outlasts it, until the loss is dismissed", async () => {
  using world = new World();
  const repo = world.repo();
  const paths = ["kept", "dismissed"].map((name) => world.worktree(repo, name));
  for (const path of paths) {
    write(join(path, "draft.md"), `only in ${path}\n`);
    await take(world, path, day(0));
  }
  await tidy(world, day(45));
  for (const path of paths) world.git(repo.path, "worktree", "remove", "--force", path);
  await tidy(world, day(46));
  await world.json(["recover", "dismissed", "--dismiss"]);
  await tidy(world, day(59));
  assert.ok(isStored(world, `only in ${paths[1]}`));
  await tidy(world, day(400));
  assert.ok(!isStored(world, `only in ${paths[1]}`));
  assert.deepEqual((await lossesOf(world)).map(({ path }) => path), [paths[0]]);
  await recover(world, "kept");
  assert.equal(read(join(paths[0], "draft.md")), `only in ${paths[0]}\n`);
});

Deno.test("a loss that was told stays until git has its very bytes", async () => {
  using world = new World();
  const { path } = world.repo();
  write(join(path, "README.md"), "lost\n");
  const { id } = await take(world, path, day(0));
  world.git(path, "restore", ".");
  await take(world, path, day(0.1, { reason: "prompt" }));
  world.commit(path, { "README.md": "something else\n" });
  await tidy(world, day(100));
  assert.ok(idsIn(world).includes(id));
  world.commit(path, { "README.md": "lost\n" });
  await tidy(world, day(101));
  assert.ok(!idsIn(world).includes(id));
});

Deno.test("versions of a large file that differ a little cost little by the next day", async () => {
  using world = new World();
  const { path } = world.repo();
  const bytes = noise(2_000_000);
  for (let version = 0; version < 16; version++) {
    bytes.set(noise(100, version), version * 100_000);
    write(join(path, "notes/dev.db"), bytes);
    await take(world, path, { now: START + version * 60_000, reason: "tools" });
  }
  assert.ok(!isUpkeepDue(world.places, START));
  assert.ok(isUpkeepDue(world.places, START + DAY));
  await tidy(world, day(1));
  assert.equal((await assertSound(world)).length, 16);
  assert.ok(storeSize(world.places) < 2_200_000, `${storeSize(world.places)}`);
});

const FULL = {
  "store": { snapshotStoreMegabytes: 4 },
  "disk": { snapshotDiskReserveMegabytes: 1e12 },
};
for (const [what, settings] of Object.entries(FULL)) {
  Deno.test(`a full ${what} gives up old versions of large files, and no only copy`, async () => {
    using world = new World();
    const [busy, other] = ["busy", "other"].map((name) => world.repo(name).path);
    write(join(other, "small.md"), "lost\n");
    write(join(other, "once.bin"), noise(1_100_000, "once"));
    await take(world, other, day(0));
    world.git(other, "clean", "-fq");
    await take(world, other, day(0.1));
    const ids = [];
    for (let version = 0; version < 4; version++) {
      write(join(busy, "notes/dev.db"), noise(1_100_000, version));
      write(join(busy, "draft.md"), `version ${version}\n`);
      ids.push((await take(world, busy, day(1 + version / 100))).id);
    }
    write(join(busy, "notes/dev.db"), noise(1_100_000, "next"));
    write(join(busy, "draft.md"), "small edits are still saved\n");
    const tight = await take(world, busy, day(2, { settings }));
    assert.deepEqual([tight.files, tight.skipped.map(({ path }) => path)], [1, ["notes/dev.db"]]);
    if (!WINDOWS) {
      const asked = await askGuard(world, "Bash", { command: "rm notes/dev.db" }, { cwd: busy });
      assert.match(asked.reason, /dev\.db.*no room/);
    }

    await tidy(world, day(2, { settings }));
    assert.ok(storeSize(world.places) < 2_900_000);
    assert.deepEqual(await savedIn(world, ids[3], "notes/dev.db"), noise(1_100_000, 3));
    assert.deepEqual(
      await savedIn(world, ids[0], "draft.md"),
      new TextEncoder().encode("version 0\n"),
    );
    assert.match(
      listSnapshots(world.places).find(({ id }) => id === ids[0]).skipped[0].reason,
      /given up/,
    );
    assert.deepEqual((await recover(world, other)).restored, ["once.bin", "small.md"]);
    await assertSound(world);
  });
}

Deno.test("an old loss stays while recover leaves a part of it out, and 30 days once dismissed", async () => {
  using world = new World();
  const { path } = world.repo();
  const inDays = (days, rest) => ({ now: Date.now() + days * DAY, ...rest });
  for (const name of ["README.md", "src/app.js"]) write(join(path, name), `lost ${name}\n`);
  const { id } = await take(world, path, inDays(-41));
  world.git(path, "restore", ".");
  await take(world, path, inDays(-40, { reason: "after-command" }));
  world.commit(path, { "README.md": "something else\n" });
  assert.deepEqual((await recover(world, id)).restored, ["src/app.js"]);
  await tidy(world, inDays(20));
  assert.ok(idsIn(world).includes(id), "gone after recover");
  await world.json(["recover", id, "--dismiss"]);
  await tidy(world, inDays(29));
  assert.ok(idsIn(world).includes(id), "gone after dismissing");
  await tidy(world, inDays(31));
  assert.ok(!idsIn(world).includes(id));
});
