import assert from "node:assert/strict";
import { join } from "node:path";
import { storeSize } from "../../lib/store/objects/repository.ts";
import { assertSound, collectGarbage, isStored, read, recover, take } from "../snapshot/support.ts";
import { lacks, PROJECT, snapshot as tree, walk, WINDOWS, World, write } from "../support/world.ts";
import { noise } from "./support.ts";

const NO_STRACE = Deno.build.os !== "linux" || lacks("strace");

Deno.test(
  "a snapshot opens nothing outside the store for writing, and runs no hook or filter",
  {
    ignore: NO_STRACE,
  },
  async () => {
    using world = new World();
    const repo = world.repo();
    const path = world.worktree(repo, "one");
    world.commit(path, { "a.js": "unpushed\n" });
    write(join(path, "a.js"), "stashed\n");
    world.git(path, "stash");
    write(join(path, "a.js"), "staged\n");
    world.git(path, "add", "a.js");
    write(join(path, "a.js"), "edited\n");
    await take(world, path);
    world.git(path, "reset", "-q", "--hard", "HEAD~");
    world.commit(path, { "b.js": "unpushed\n" });
    write(join(path, ".env"), "KEY=1\n");
    Deno.utimeSync(join(path, "README.md"), 1, 1);
    write(join(repo.path, ".git/info/attributes"), "* filter=trap diff=trap\n");
    const trap = `touch ${JSON.stringify(join(world.root, "ran"))}; cat`;
    for (
      const key of [
        "core.fsmonitor",
        "filter.trap.clean",
        "filter.trap.smudge",
        "diff.trap.textconv",
      ]
    ) {
      world.git(path, "config", key, trap);
    }
    const log = join(world.places.config, "trace");
    const outside = () =>
      tree(world.root, { skip: (name) => /^home\/\.(claude|local)/.test(name) });
    const before = outside();
    const traced = ["-f", "-qq", "-y", "-s", "4096", "-e", "trace=%file", "-o", log];
    const launcher = join(PROJECT, "scripts", "steward.ts");
    const { code, stdout, stderr } = await world.spawn("strace", [
      ...traced,
      launcher,
      "snapshot",
      path,
    ]).finished;
    assert.deepEqual(
      [code, /^Saved snapshot \w+: 1 file, \d commits/.test(stdout)],
      [0, true],
      stdout + stderr,
    );

    const changing =
      /O_WRONLY|O_RDWR|O_CREAT|O_TRUNC|\b(creat|mkdir|rename|unlink|rmdir|link|symlink|f?chmod|utime|truncate)\w*\(/;
    const calls = read(log).split("\n").filter((call) =>
      changing.test(call.replace(/execve\(.*/, ""))
    );
    const allowed = [world.places.store, world.env.DENO_DIR, '"/dev/null"'];
    assert.deepEqual(calls.filter((call) => !allowed.some((place) => call.includes(place))), []);
    assert.ok(calls.some((call) => call.includes(".pack")));
    await world.json(["recover", path, "--diff"]);
    assert.deepEqual(outside(), before);
    const modes = [...walk(world.places.store)].map((one) => Deno.statSync(one).mode & 0o077);
    assert.deepEqual(new Set(modes), new Set([0]));
  },
);

Deno.test("limits keep out the least likely work, by name, and no change makes no snapshot", async () => {
  using world = new World();
  const { path } = world.repo();
  assert.equal(await take(world, path), undefined);
  write(join(path, "README.md"), "edited\n");
  write(join(path, ".env"), "KEY=1\n");
  Deno.truncateSync(write(join(path, "film.mov"), ""), 11e9);
  for (let at = 0; at < 300; at++) write(join(path, `data/${at}.csv`), `${at}\n`);
  world.git(path, "init", "-q", "inner");
  const limited = await take(world, path, { settings: { snapshotFiles: 100 } });
  assert.deepEqual([limited.files, limited.skipped], [100, [
    { path: "data/", reason: "202 files: more files than one snapshot may hold" },
    { path: "film.mov", reason: "larger than 50 MB" },
    { path: "inner/", reason: "a repository of its own" },
  ]]);
  assert.ok(isStored(world, "KEY=1") && isStored(world, "edited"));

  // A higher limit applies at once, though no file has changed.
  const whole = await take(world, path);
  assert.equal(whole.files, 302);
  Deno.utimeSync(join(path, ".env"), 1, 1);
  assert.equal((await take(world, path)).id, whole.id);
  const before = storeSize(world.places);
  write(join(path, "README.md"), "EDITED\n");
  assert.notEqual((await take(world, path)).id, whole.id);
  assert.ok(storeSize(world.places) - before < 40_000);

  write(join(path, "late.txt"), noise(1_500_000));
  const tight = await take(world, path, { settings: { snapshotDiskReserveMegabytes: 1e12 } });
  assert.match(tight.skipped.find(({ path }) => path === "late.txt").reason, /no room/);
  assert.equal((await take(world, path)).files, 303);

  // With no remote, all history is unpushed, and the newest commits go in.
  const local = join(world.home, "local");
  world.git(world.home, "init", "-q", local);
  world.commit(local, { "big.bin": noise(2e6) });
  world.commit(local, { "small.txt": "small\n" });
  const partial = await take(world, local, { settings: { snapshotMegabytes: 1 } });
  assert.deepEqual([partial.commits, partial.skipped[0].reason], [
    1,
    "all but the newest 1: more bytes than one snapshot may hold",
  ]);
  await assertSound(world);
});

Deno.test("a folder that cannot be read is named, keeps nothing else out, and is no loss", {
  ignore: WINDOWS || (Deno.uid() === 0 && lacks("setpriv")),
}, async () => {
  await using world = new World();
  const { path } = world.repo();
  const closed = ["notes/volume", "src", "untracked"];
  for (const folder of [...closed, "notes"]) write(join(path, folder, "app.js"), folder);
  await take(world, path);
  write(join(path, "README.md"), "edited\n");
  for (const folder of closed) {
    Deno.chmodSync(join(path, folder), 0);
    world.defer(() => Deno.chmodSync(join(path, folder), 0o700));
  }
  const prefix = Deno.uid() === 0
    ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
    : [];
  const json = async (command) => {
    const [program, ...args] = [...prefix, "sh", join(PROJECT, "hooks/bin/steward"), command, path];
    return JSON.parse((await world.spawn(program, [...args, "--json"]).finished).stdout);
  };
  const { files, skipped } = await json("snapshot");
  const named = skipped.map(({ path }) => path).sort();
  assert.deepEqual([files, named], [2, ["notes/volume", "src", "src/app.js", "untracked"]]);
  assert.equal((await json("recover")).id, null);
});

Deno.test(
  "the store heeds none of the user's git settings, hooks or keys",
  { ignore: WINDOWS },
  async () => {
    using world = new World();
    const { path } = world.repo();
    const ran = join(world.root, "ran");
    const hooks = join(world.root, "template", "hooks");
    Deno.chmodSync(
      write(join(hooks, "reference-transaction"), `#!/bin/sh\ntouch "${ran}"\n`),
      0o755,
    );
    const settings = {
      "core.hooksPath": hooks,
      "init.templateDir": join(hooks, ".."),
      "commit.gpgSign": "true",
      "core.autocrlf": "true",
      "core.sharedRepository": "all",
      "pack.packSizeLimit": "1",
      "user.useConfigOnly": "true",
    };
    for (const [key, value] of Object.entries(settings)) {
      world.git(
        path,
        "config",
        "--global",
        key,
        value,
      );
    }
    write(join(path, "mixed.txt"), "one\r\ntwo\n");
    const { id } = await world.json(["snapshot", path]);
    await world.json(["snapshot", "--tidy"]);
    await world.json(["recover", id, "--to", "out"]);
    assert.equal(read(join(world.home, "out/mixed.txt")), "one\r\ntwo\n");
    assert.throws(() => Deno.statSync(ran), Deno.errors.NotFound);
    assert.deepEqual(
      [...walk(world.places.store)].filter((one) => Deno.statSync(one).mode & 0o077),
      [],
    );
  },
);

Deno.test(
  "any name is saved, and plain git gets a file out",
  { ignore: Deno.build.os !== "linux" },
  async () => {
    using world = new World();
    const { path } = world.repo();
    const names = [
      "notes/A",
      "notes/a",
      'notes/q"u\\o\nte',
      "notes/x/.GIT",
      "notes/x/_.git",
      "notes/git~1",
      "notes/한 글",
    ];
    for (const name of [...names, ".env"]) write(join(path, name), `in ${name}`);
    const { id } = await take(world, path);
    assert.deepEqual((await recover(world, id, { to: join(world.root, "out") })).skipped, []);
    for (const name of names) assert.equal(read(join(world.root, "out", name)), `in ${name}`);
    const [{ repository, commit }] = await world.json(["snapshot", "--list", path]);
    assert.equal(world.git(repository, "show", `${commit}:files/.env`), "in .env");
  },
);

Deno.test("a new commit costs only itself, and every unpushed one comes back after a prune", async () => {
  using world = new World();
  const repo = world.repo();
  const path = world.worktree(repo, "one");
  world.commit(path, { "large.bin": noise(500_000) });
  await take(world, path);
  const before = storeSize(world.places);
  world.commit(path, { "a.txt": "a\n" });
  await take(world, path);
  world.git(path, "commit", "-q", "--amend", "-m", "Reworded");
  const head = world.commit(path, { "b.txt": "b\n" });
  await take(world, path);
  assert.ok(storeSize(world.places) - before < 20_000);

  world.git(repo.path, "worktree", "remove", path);
  world.git(repo.path, "branch", "-D", "claude/one");
  collectGarbage(world, repo.path);
  await recover(world, "one");
  assert.equal(world.git(path, "rev-parse", "claude/one"), head);
  world.git(path, "fsck", "--strict");
});

Deno.test(
  "an edit to a file in git-lfs comes back after a reset",
  { ignore: lacks("git-lfs") },
  async () => {
    using world = new World();
    const { path } = world.repo();
    world.git(path, "lfs", "install", "--local", "--skip-repo");
    world.commit(path, { ".gitattributes": "*.bin filter=lfs -text\n", "model.bin": "first\n" });
    write(join(path, "model.bin"), "edited\n");
    await take(world, path);
    world.git(path, "reset", "-q", "--hard");
    assert.deepEqual((await recover(world, path)).restored, ["model.bin"]);
    assert.equal(read(join(path, "model.bin")), "edited\n");
  },
);
