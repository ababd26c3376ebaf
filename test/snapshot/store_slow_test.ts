import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { listLosses } from "../../lib/store/losses/losses.ts";
import { listSnapshots, snapshotsPath } from "../../lib/store/snapshots/records.ts";
import { thinIfDue, thinSnapshots } from "../../lib/store/snapshots/thin.ts";
import { DAY, HOUR } from "../../lib/base/clock.ts";
import { fireHooks } from "../support/hooks.ts";
import {
  FIXTURES,
  lacks,
  PROJECT,
  snapshot as tree,
  walk,
  WINDOWS,
  World,
  write,
} from "../support/world.ts";
import { assertSound, occasionIn, read, recover, take } from "./support.ts";

const NO_STRACE = Deno.build.os !== "linux" || lacks("strace");
const storedFiles = ({ places }) =>
  [...walk(snapshotsPath(places))].filter((path) => Deno.statSync(path).isFile);
const storedBytes = (world) =>
  storedFiles(world).reduce((sum, path) => sum + Deno.statSync(path).size, 0);
const isStored = (world, text) => storedFiles(world).some((path) => read(path).includes(text));

Deno.test(
  "a snapshot opens nothing outside Steward's folder for writing, and runs no hook or filter",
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
    const outside = () => tree(world.root, { skip: (name) => name.startsWith("home/.claude") });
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
    const allowed = [world.places.steward, world.env.DENO_DIR, '"/dev/null"'];
    assert.deepEqual(calls.filter((call) => !allowed.some((place) => call.includes(place))), []);
    assert.ok(calls.some((call) => call.includes(".pack")));
    await world.json(["recover", path, "--diff"]);
    assert.deepEqual(outside(), before);
    const modes = [...walk(world.places.steward)].map((one) => Deno.statSync(one).mode & 0o077);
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
  const before = storedBytes(world);
  write(join(path, "README.md"), "EDITED\n");
  assert.notEqual((await take(world, path)).id, whole.id);
  assert.ok(storedBytes(world) - before < 40_000);

  write(join(path, "late.txt"), "x".repeat(5000));
  const tight = await take(world, path, { settings: { snapshotDiskReserveMegabytes: 1e12 } });
  assert.match(tight.skipped.find(({ path }) => path === "late.txt").reason, /no room/);
  assert.equal((await take(world, path)).files, 303);

  // With no remote, all history is unpushed, and the newest commits go in.
  const local = join(world.home, "local");
  world.git(world.home, "init", "-q", local);
  world.commit(local, { "big.bin": "x".repeat(2e6) });
  world.commit(local, { "small.txt": "small\n" });
  const partial = await take(world, local, { settings: { snapshotFileMegabytes: 1 } });
  assert.deepEqual([partial.commits, partial.skipped[0].reason], [
    1,
    "all but the newest 1: larger than 1.0 MB",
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

Deno.test("forgetting a path leaves no byte of it, and other snapshots whole", async () => {
  using world = new World();
  const repo = world.repo();
  const other = world.worktree(repo, "other");
  write(join(other, ".env"), "OTHER=1\n");
  write(join(repo.path, "draft.md"), "draft\n");
  const kept = [await take(world, other), await take(world, repo.path)].map(({ id }) => id);
  write(join(repo.path, ".env"), "KEY=hunter2\n");
  const { id } = await take(world, repo.path);
  const forget = ["snapshot", "--forget", join(repo.path, ".env")];
  Deno.removeSync(join(repo.path, "draft.md"));
  const after = await take(world, repo.path, { commands: ["git clean -f"] });
  const { code, stderr } = await world.steward(forget);
  assert.deepEqual([code, stderr.includes(`${id} (draft.md)`)], [1, true]);
  // As from a variable that is not set.
  const empty = await world.steward(["snapshot", "--forget", "", "--yes"], { cwd: repo.path });
  assert.equal(empty.code, 2);
  assert.ok(isStored(world, "hunter2"));
  assert.deepEqual((await world.json([...forget, "--yes"])).forgotten, [after.id, id]);
  assert.ok(!isStored(world, "hunter2"));
  assert.deepEqual((await assertSound(world)).map(({ id }) => id).sort(), kept.sort());
  assert.notEqual((await take(world, repo.path)).id, kept[1]);
});

Deno.test("a week of work stays under the cap, and a loss outlives all else, for 30 days", async () => {
  using world = new World();
  const { path } = world.repo();
  const settings = { snapshotStoreMegabytes: 3 };
  const start = Date.UTC(2030, 0, 7);
  const at = (now) => occasionIn(world, { settings, now });
  write(join(path, "README.md"), "lost on Monday\n");
  await take(world, path, at(start));
  world.git(path, "restore", ".");
  let now;
  for (let step = 0; step < 7 * 9; step++) {
    now = start + Math.floor(step / 9) * DAY + (9 + step % 9 / 3) * HOUR;
    write(join(path, "draft.md"), `${step}\n`);
    write(join(path, "notes/dev.db"), `${step} `.repeat(100_000));
    assert.deepEqual((await take(world, path, at(now))).skipped, []);
    await thinIfDue(at(now));
    assert.ok(storedBytes(world) < 3e6, `step ${step}`);
  }
  assert.ok((await assertSound(world)).length > 3);

  const countAfter = async (days) => {
    await thinSnapshots(at(start + days * DAY));
    return assertSound(world).length;
  };
  assert.deepEqual(
    [await countAfter(9), await countAfter(22), await countAfter(30)].map((n) => Math.min(n, 2)),
    [2, 1, 1],
  );
  await recover(world, listSnapshots(world.places)[0].id, { to: join(world.root, "out") });
  assert.equal(read(join(world.root, "out/README.md")), "lost on Monday\n");
  assert.equal(await countAfter(31), 0);
  assert.ok(storedBytes(world) < 2000);
});

Deno.test("a file that stood for weeks outlasts its overwriting, and later ones do not hide it", async () => {
  using world = new World();
  const { path } = world.repo();
  const at = (days) => occasionIn(world, { now: Date.UTC(2030, 0, 7) + days * DAY });
  write(join(path, ".env"), "KEY=real\n");
  write(join(path, "notes/tool.json"), "1\n");
  const { id } = await take(world, path, at(0));
  write(join(path, ".env"), "KEY=example\n");
  await take(world, path, at(20));
  write(join(path, "notes/tool.json"), "2\n");
  await take(world, path, at(21));
  await thinSnapshots(at(33));
  assert.equal((await world.json(["recover", path])).overwritten?.id, id);
  await thinSnapshots(at(34));
  assert.ok(!listSnapshots(world.places).some((one) => one.id === id));
});

Deno.test("a kill or a full disk at any step, thinning included, leaves the store sound", {
  ignore: NO_STRACE,
}, async () => {
  using world = new World();
  const { path } = world.repo();
  const script = join(PROJECT, "scripts", "snapshot.ts");
  const log = join(world.root, "trace");
  const faults = [["rename", "signal=KILL", 1], ["unlink", "signal=KILL", 3], [
    "fsync",
    "error=ENOSPC",
    1,
  ]];
  for (const [call, fault, stride] of faults) {
    for (let nth = 1;; nth += stride) {
      // An expired snapshot, a loss and new work, so that the run has every step to take.
      if (existsSync(world.places.steward)) {
        Deno.removeSync(world.places.steward, { recursive: true });
      }
      write(join(path, "old.txt"), "expired\n");
      await take(world, path, { now: Date.now() - 20 * DAY });
      write(join(path, "old.txt"), "replaced the expired one\n");
      await take(world, path, { now: Date.now() - 19 * DAY });
      write(join(path, "old.txt"), "kept\n");
      write(join(path, "README.md"), "lost\n");
      await take(world, path);
      write(join(path, "README.md"), "# app\n");
      write(join(path, "new.txt"), `${call} ${nth}\n`);
      const calls = `/^${call}(at2?)?$`;
      const flags = [
        "-qq",
        "-o",
        log,
        "-e",
        `trace=${calls}`,
        "-e",
        `inject=${calls}:${fault}:when=${nth}`,
      ];
      const { code, stderr } = await world.spawn("strace", [
        ...flags,
        Deno.execPath(),
        "run",
        "-A",
        script,
        path,
      ]).finished;
      if (!/SIGKILL|INJECTED/.test(read(log))) {
        assert.ok(code === 0 && nth > 4, `${call} ${nth}: ${stderr}`);
        break;
      }
      if (stderr) assert.match(stderr, /No space left/);
      await assertSound(world);
      assert.deepEqual((await recover(world, path)).restored, ["README.md"], `${call} ${nth}`);
    }
  }
});

Deno.test("sessions that work at once, while the store is thinned, each lose nothing", {
  ignore: WINDOWS,
}, async () => {
  using world = new World();
  const repo = world.repo();
  const paths = [repo.path, repo.path, world.worktree(repo, "one")];
  let isWorking = true;
  const thinning = (async () => {
    while (isWorking) {
      await thinSnapshots(occasionIn(world, { now: Date.now() + 2 * HOUR }));
      await new Promise((resolve) => setTimeout(resolve, 40));
    }
  })();
  await Promise.all(paths.map(async (cwd, at) => {
    for (let turn = 0; turn < 3; turn++) {
      write(join(cwd, `${at}.txt`), `turn ${turn}\n`);
      write(join(cwd, "shared.txt"), `turn ${turn}\n`);
      const call = {
        cwd,
        session_id: `s${at}`,
        tool_name: "Bash",
        tool_input: { command: "git stash" },
      };
      assert.deepEqual(
        await fireHooks(world, turn === 1 ? "Stop" : "PreToolUse", call, { only: / snapshot / }),
        [],
      );
    }
  })).finally(() => isWorking = false);
  await thinning;
  await assertSound(world);
  for (const [at, path] of paths.entries()) Deno.removeSync(join(path, `${at}.txt`));
  for (const path of new Set(paths)) await recover(world, path);
  assert.deepEqual(
    paths.map((path, at) => read(join(path, `${at}.txt`))),
    Array(3).fill("turn 2\n"),
  );
});

Deno.test("version 1 opens whole, and a later version is refused and left alone", async () => {
  using world = new World();
  const fixture = join(FIXTURES, "formats", "snapshots-1");
  for (const source of walk(fixture)) {
    if (!Deno.statSync(source).isFile) continue;
    write(snapshotsPath(world.places) + source.slice(fixture.length), Deno.readFileSync(source));
  }
  const [, { id, files, commits, branch }] = await assertSound(world);
  assert.deepEqual([files, commits, branch], [2, 1, "main"]);
  const to = join(world.root, "out");
  await recover(world, id, { to });
  assert.deepEqual([".env", "a.txt", "a.txt.staged"].map((name) => read(join(to, name))), [
    "KEY=1\n",
    "edited\n",
    "staged\n",
  ]);
  const { losses: [loss] } = await listLosses(world.places, 0);
  assert.deepEqual([loss.snapshot.id, loss.what], [id, "a.txt, 1 commit"]);

  const record = storedFiles(world).find((path) => path.endsWith(`${id}.json`));
  write(record, read(record).replace('"version": 1', '"version": 2'));
  const before = storedFiles(world).length;
  await assert.rejects(
    thinSnapshots(occasionIn(world, { now: Date.now() + 99 * DAY })),
    /newer Steward/,
  );
  assert.ok(storedFiles(world).length >= before);
});
