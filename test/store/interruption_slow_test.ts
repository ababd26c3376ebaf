import assert from "node:assert/strict";
import { join } from "node:path";
import { DAY } from "../../lib/base/clock.ts";
import { listNames } from "../../lib/base/files/read.ts";
import { oldSnapshotsPath } from "../../lib/store/legacy/series.ts";
import { listRepositories } from "../../lib/store/objects/repository.ts";
import { repackRepository } from "../../lib/store/upkeep/change.ts";
import {
  assertSound,
  collectGarbage,
  isStored,
  lossesOf,
  read,
  recover,
  take,
  tidy,
} from "../snapshot/support.ts";
import { fireHooks } from "../support/hooks.ts";
import { FIXTURES, lacks, PROJECT, WINDOWS, World, write } from "../support/world.ts";
import { copyFiles, doWork, killAt, noise, stateOf } from "./support.ts";

const NO_STRACE = { ignore: Deno.build.os !== "linux" || lacks("strace") };

/** Calls `attempt` with each step at which to kill, until it says that the command got through. */
async function atEachStep(strides, attempt) {
  for (const [call, stride] of Object.entries(strides)) {
    let kills = 0;
    while (await attempt(call, kills * stride + 1)) kills++;
    assert.ok(kills >= 2, `${call}: only ${kills} steps were reached`);
  }
}

/** An expired snapshot, a loss and new work, so that a run has every step to take. */
async function withHistory(world) {
  const { path } = world.repo();
  for (const [days, text] of [[20, "expired\n"], [19, "expired\nand more\n"]]) {
    write(join(path, "old.txt"), text);
    await take(world, path, { now: Date.now() - days * DAY });
  }
  write(join(path, "README.md"), "lost\n");
  await take(world, path);
  world.git(path, "restore", ".");
  write(join(path, "new.txt"), "new\n");
  return path;
}

for (const args of [["snapshot"], ["snapshot", "--tidy"]]) {
  Deno.test(
    `${args.join(" ")}, killed at each step, leaves the store sound`,
    NO_STRACE,
    async () => {
      await atEachStep({ rename: 1, unlink: 2 }, async (call, nth) => {
        using world = new World();
        const cwd = await withHistory(world);
        if (!await killAt(world, call, nth, args, { cwd })) return call === "unlink" && nth < 4;
        await assertSound(world);
        await tidy(world);
        await assertSound(world);
        assert.deepEqual((await recover(world, cwd)).restored, ["README.md"], `${call} ${nth}`);
        return true;
      });
    },
  );
}

const CAN_MOUNT = Deno.build.os === "linux" && !lacks("unshare") &&
  new Deno.Command("unshare", { args: ["-rm", "true"] }).outputSync().success;

Deno.test("a full disk fails a snapshot and a repack cleanly, and loses nothing", {
  ignore: !CAN_MOUNT,
}, async () => {
  using world = new World();
  const { path } = world.repo();
  write(join(path, "first.bin"), noise(700_000, 1));
  write(join(world.root, "second.bin"), noise(700_000, 2));
  // The mount is private to this shell, so it does all that needs it.
  const script = `
    mkdir -p "$1"; mount -t tmpfs -o size=1200k none "$1"
    "$0" snapshot; cp "$2" .; "$0" snapshot 2>&1; echo "full: $?"
    rm second.bin; echo small >small.txt; "$0" snapshot
    "$0" snapshot --tidy 2>&1; echo "tidy: $?"
    echo more >>small.txt; "$0" snapshot
    git clean -fq; "$0" recover --yes`;
  const args = [
    "-rm",
    "sh",
    "-c",
    script,
    join(PROJECT, "scripts", "steward.ts"),
    world.places.store,
    join(world.root, "second.bin"),
  ];
  const { stdout, stderr } = await world.spawn("unshare", args, { cwd: path }).finished;
  assert.match(
    stdout,
    /Saved[^]*No space left[^]*full: 1\nSaved[^]*tidy: 1\nSaved[^]*Brought back/,
    stderr,
  );
  assert.deepEqual(Deno.readFileSync(join(path, "first.bin")), noise(700_000, 1));
  assert.equal(read(join(path, "small.txt")), "small\nmore\n");
});

const REMOVALS = {
  "a worktree": (world, repo, path) => {
    world.git(repo.path, "worktree", "remove", "--force", path);
    world.git(repo.path, "branch", "-D", "claude/one");
    collectGarbage(world, repo.path);
  },
  "a worktree and its clone": (_world, repo) => Deno.removeSync(repo.path, { recursive: true }),
};
for (const [what, remove] of Object.entries(REMOVALS)) {
  Deno.test(
    `recover of ${what}, killed at each step, is finished by the next run`,
    NO_STRACE,
    async () => {
      await atEachStep({ rename: what === "a worktree" ? 1 : 2 }, async (call, nth) => {
        using world = new World();
        const repo = world.repo();
        world.git(world.home, "config", "--global", `url.${repo.bare}.insteadOf`, repo.url);
        const path = world.worktree(repo, "one");
        doWork(world, path);
        const before = stateOf(world, path);
        await take(world, path);
        remove(world, repo, path);
        if (!await killAt(world, call, nth, ["recover", "one", "--yes"])) return false;
        await world.json(["recover", "one", "--yes"]);
        assert.deepEqual(stateOf(world, path), before, `${call} ${nth}`);
        await take(world, path);
        assert.deepEqual(await lossesOf(world), []);
        assert.equal(world.git(repo.path, "worktree", "list").split("\n").length, 2);
        return true;
      });
    },
  );
}

Deno.test(
  "a migration, killed at each step, loses nothing and is finished by the next",
  NO_STRACE,
  async () => {
    await atEachStep({ rename: 2, unlink: 3 }, async (call, nth) => {
      using world = new World();
      copyFiles(join(FIXTURES, "formats", "snapshots-1"), oldSnapshotsPath(world.places));
      write(join(world.places.steward, "settings.json"), '{"snapshotDays": 1e6}');
      if (!await killAt(world, call, nth, ["snapshot", "--tidy"])) return false;
      const to = join(world.root, "out");
      assert.equal((await recover(world, "32a40f3a", { to })).restored.length, 3, `${call} ${nth}`);
      await tidy(world);
      assert.equal((await assertSound(world)).length, 2);
      assert.deepEqual(
        listNames(oldSnapshotsPath(world.places, "content")),
        ["lock"],
        `${call} ${nth}`,
      );
      return true;
    });
  },
);

Deno.test("forgetting, killed at each step, is finished by the next run", NO_STRACE, async () => {
  await atEachStep({ rename: 2 }, async (call, nth) => {
    using world = new World();
    const { path } = world.repo();
    write(join(path, "draft.md"), "stays\n");
    write(join(path, "keys.txt"), "hunter2\n");
    await take(world, path);
    Deno.renameSync(join(path, "keys.txt"), join(path, ".env"));
    await take(world, path);
    Deno.removeSync(join(path, ".env"));
    const args = ["snapshot", "--forget", join(path, ".env"), "--yes"];
    if (!await killAt(world, call, nth, args)) return false;
    await world.json(args);
    assert.deepEqual(
      [isStored(world, "hunter2"), (await assertSound(world)).length],
      [false, 2],
      `${nth}`,
    );
    return true;
  });
});

Deno.test("eight sessions at once, while the store is repacked, each lose nothing", {
  ignore: WINDOWS,
}, async () => {
  using world = new World();
  const repo = world.repo();
  const worktrees = ["a", "b", "c"].map((name) => world.worktree(repo, name));
  const paths = [repo.path, ...worktrees, repo.path, ...worktrees];
  let [isWorking, repacks] = [true, 0];
  const repacking = (async () => {
    while (isWorking) {
      for (const name of listRepositories(world.places)) {
        await repackRepository(world.places, name, Date.now());
        repacks++;
      }
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
  })();
  await Promise.all(paths.map(async (cwd, at) => {
    for (let turn = 0; turn < 3; turn++) {
      Deno.writeTextFileSync(join(cwd, `${at}.txt`), `${at} in turn ${turn}\n`, { append: true });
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
  await repacking;
  assert.ok(repacks > 1);
  await assertSound(world);
  for (const [at, path] of paths.entries()) Deno.removeSync(join(path, `${at}.txt`));
  for (const path of new Set(paths)) await recover(world, path);
  for (const [at, path] of paths.entries()) {
    assert.match(read(join(path, `${at}.txt`)), /turn 2\n$/);
  }
});
