import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import {
  addRows,
  inspectDatabase,
  openDatabase,
  startDatabaseServer,
} from "../support/database.ts";
import { WINDOWS, World, write } from "../support/world.ts";
import { lossesOf, read, recover, take } from "./support.ts";

const withDatabases = (world) => world.repo("app", { files: { ".gitignore": "dev.*\n" } });
const namesIn = (path) => [...Deno.readDirSync(path)].map(({ name }) => name).sort();

Deno.test("the log of a database that has since been closed is no loss, and is not written back", async () => {
  using world = new World();
  const { path } = withDatabases(world);
  const file = join(path, "dev.sqlite");
  const database = openDatabase(file, { rows: 1 });
  const { id } = await take(world, path);
  addRows(database, 499);
  database.close();

  assert.equal(await recover(world, path), undefined);
  const { restored, skipped } = await recover(world, id);
  assert.deepEqual([restored, skipped], [[], [
    { path: "dev.sqlite", reason: "changed since" },
    { path: "dev.sqlite-wal", reason: "its database has changed since" },
  ]]);
  assert.deepEqual((await recover(world, id, { files: ["dev.sqlite-wal"] })).restored, []);
  assert.deepEqual(inspectDatabase(file), { check: "ok", rows: 500 });
  await take(world, path);
  assert.deepEqual(await lossesOf(world), []);
});

Deno.test("a database comes back with its log, and never beside a log from another moment", {
  ignore: WINDOWS,
}, async () => {
  using world = new World();
  const { path } = withDatabases(world);
  const file = join(path, "dev.data");
  using database = openDatabase(file, { rows: 7 });
  const { id } = await take(world, path);
  const to = join(world.root, "copy");
  const copy = await recover(world, id, { to, files: ["dev.data"] });
  assert.deepEqual(copy.restored, ["dev.data", "dev.data-wal"]);
  assert.deepEqual(inspectDatabase(join(to, "dev.data")), { check: "ok", rows: 7 });

  addRows(database, 1);
  Deno.removeSync(file);
  assert.deepEqual((await recover(world, id)).restored, []);
  world.git(path, "clean", "-fdx");
  assert.deepEqual((await recover(world, id)).restored, ["dev.data", "dev.data-wal"]);
  assert.deepEqual(inspectDatabase(file), { check: "ok", rows: 7 });
});

Deno.test("a database that git calls unchanged is saved with its log, or neither is", async () => {
  using world = new World();
  const { path } = world.repo("app", { files: { ".gitignore": "*-wal\n*-shm\n" } });
  openDatabase(join(path, "seed.db"), { rows: 1 }).close();
  world.commit(path, {}, "Seed");
  using _open = openDatabase(join(path, "seed.db"), { rows: 2 });
  const tight = await take(world, path, { settings: { snapshotFiles: 1 } });
  assert.deepEqual([tight.files, tight.skipped.map(({ path }) => path)], [0, [
    "seed.db",
    "seed.db-wal",
  ]]);
  const to = join(world.root, "copy");
  await recover(world, (await take(world, path)).id, { to });
  assert.deepEqual(inspectDatabase(join(to, "seed.db")), { check: "ok", rows: 3 });
});

for (const mode of ["WAL", "DELETE", "PERSIST", "MEMORY"]) {
  Deno.test(`while a server writes with journal_mode ${mode}, each copy is sound`, {
    ignore: WINDOWS,
  }, async () => {
    await using world = new World();
    const { path } = withDatabases(world);
    const file = join(path, "dev.sqlite");
    openDatabase(file, { mode, rows: 10 }).close();
    await take(world, path);
    const server = await startDatabaseServer(world, file, mode);
    const snapshots = [];
    for (let turn = 0; turn < 4; turn++) snapshots.push(await take(world, path));
    assert.ok(await server.stop(), "the server met a lock");
    for (const [turn, { id, skipped }] of snapshots.entries()) {
      const to = join(world.root, `copy-${turn}`);
      await recover(world, id, { to });
      const { check, rows } = inspectDatabase(join(to, "dev.sqlite"));
      assert.deepEqual([check, rows % 10], ["ok", 0]);
      if (rows === 10) assert.match(skipped[0].reason, /being written to/);
    }
  });
}

Deno.test("a database in mid-transaction with no journal on disk keeps its last good copy", async () => {
  using world = new World();
  const { path } = withDatabases(world);
  using database = openDatabase(join(path, "dev.sqlite"), { mode: "MEMORY", rows: 50 });
  await take(world, path);
  // With so small a cache, SQLite writes pages to the file before the commit.
  database.exec("PRAGMA cache_size = 2; BEGIN");
  addRows(database, 200);
  write(join(path, "note.md"), "also saved\n");
  const { id, skipped } = await take(world, path);
  assert.deepEqual(skipped, [
    { path: "dev.sqlite", reason: "it was being written to, so an earlier copy is kept" },
  ]);
  await recover(world, id, { to: join(world.root, "then") });
  assert.deepEqual(namesIn(join(world.root, "then")), ["dev.sqlite", "note.md"]);
  assert.deepEqual(inspectDatabase(join(world.root, "then/dev.sqlite")), { check: "ok", rows: 50 });

  database.exec("COMMIT");
  await recover(world, (await take(world, path)).id, { to: join(world.root, "now") });
  assert.deepEqual(inspectDatabase(join(world.root, "now/dev.sqlite")), { check: "ok", rows: 250 });
});

const FILTERS = {
  "strips its outputs": { clean: "sed /output/d", smudge: "cat" },
  "has no way back": { clean: "sed /output/d" },
  "rewrites it both ways": { clean: "cut -c1-2", smudge: "sort -r" },
};
for (const [what, commands] of Object.entries(FILTERS)) {
  Deno.test(`a committed file whose filter ${what} comes back as it was on disk`, {
    ignore: WINDOWS,
  }, async () => {
    using world = new World();
    const repo = world.repo("app", { files: { ".gitattributes": "*.ipynb filter=strip\n" } });
    for (const [key, command] of Object.entries(commands)) {
      world.git(repo.path, "config", `filter.strip.${key}`, command);
    }
    const path = world.worktree(repo, "plots");
    const notebook = write(join(path, "plot.ipynb"), "cell\noutput 42\n");
    // Git compares by content only a file that is as new as its index.
    Deno.utimeSync(notebook, 1e9, 1e9);
    world.commit(path, {}, "Plot");
    world.git(path, "push", "-q", "origin", "HEAD");
    await take(world, path);
    world.git(repo.path, "worktree", "remove", "--force", path);
    assert.deepEqual((await recover(world, "plots")).skipped, []);
    assert.equal(read(notebook), "cell\noutput 42\n");
  });
}

Deno.test("a recovery that runs out of room leaves nothing behind, and the next finishes", {
  ignore: WINDOWS,
}, async () => {
  using world = new World();
  const { path } = world.repo();
  write(join(path, "small.txt"), "fits\n");
  write(join(path, "src/large.txt"), "x".repeat(900_000));
  await take(world, path);
  world.git(path, "clean", "-fd");
  const before = namesIn(path);
  const limited = 'trap "" XFSZ; ulimit -f 800; exec "$@"';
  const launcher = new URL("../../scripts/steward.ts", import.meta.url).pathname;
  const args = ["-c", limited, "sh", launcher, "recover", "--yes"];
  const { code, stdout } = await world.spawn("sh", args, { cwd: path }).finished;
  assert.deepEqual([code, /src\/large\.txt: File too large/.test(stdout)], [1, true]);
  assert.deepEqual(namesIn(path), [...before, "small.txt"].sort());
  assert.deepEqual(namesIn(join(path, "src")), ["app.js"]);

  // What a kill leaves is ignored by git, and cleared by the next run.
  write(join(path, ".steward-partial/.gitignore"), "*\n");
  write(join(path, ".steward-partial/0"), "xx");
  assert.deepEqual((await recover(world, path)).restored, ["src/large.txt"]);
  assert.ok(!existsSync(join(path, ".steward-partial")));
});
