import assert from "node:assert/strict";
import { join } from "node:path";
import { HOUR } from "../../lib/base/clock.ts";
import { exists } from "../../lib/base/files/read.ts";
import { assertTidy, beforeGit } from "../park/support.ts";
import { Desk } from "../support/sessions.ts";
import { lacks, PROJECT, snapshot, write } from "../support/world.ts";
import { branchesOf, collectGarbage, everything } from "./support.ts";

const NO_STRACE = Deno.build.os !== "linux" || lacks("strace");
/** With it, every step is tried. Without, a few are: park and restore have their own such tests. */
const THOROUGH = Deno.env.has("STEWARD_TEST_EVERY_CALL");
/** One process plans and applies, so that there is one to kill. */
const COMMAND = ["run", "-A", join(PROJECT, "scripts", "clean.ts"), "--yes", "--json"];

function setUp(desk) {
  desk.record({ idle: HOUR });
  const session = desk.pushed(desk.repo(), { workspace: "old" });
  const { repo, path } = session;
  desk.land(session, "squash");
  desk.fetch(repo);
  write(join(path, "draft.md"), "half an idea\n");
  const state = () => ({
    ...everything(desk, [repo], [path]),
    store: snapshot(desk.store, { times: false }),
  });
  const run = async (...flags) => {
    const { code, stdout, stderr } = await desk.spawn(Deno.execPath(), [...COMMAND, ...flags])
      .finished;
    assert.ok(code === 0 || /no clean-up left/.test(stderr), stdout + stderr);
  };
  const before = state();
  return {
    async assertCleaned(step) {
      await run();
      const isArchived = JSON.parse(Deno.readTextFileSync(session.file)).isArchived;
      assert.deepEqual(
        [exists(path), branchesOf(desk, repo), isArchived],
        [false, ["main"], true],
        step,
      );
      assert.doesNotMatch(desk.git(repo.path, "config", "--list"), /branch\.claude/, step);
    },
    async assertUndone(step) {
      collectGarbage(desk, repo);
      await run("--undo");
      assert.deepEqual(state(), before, step);
      assertTidy(desk, session);
    },
  };
}

/** Each way runs the command, kills it just before its `nth` step, and tells if it got that far. */
const KILLS = {
  async rename(desk, nth, flags) {
    const calls = "/^rename(at2?)?$";
    const trace = ["-qq", "-o", join(desk.root, "trace"), "-e", `trace=${calls}`];
    const inject = ["-e", `inject=${calls}:signal=KILL:when=${nth}`];
    await desk.spawn("strace", [...trace, ...inject, Deno.execPath(), ...COMMAND, ...flags])
      .finished;
    return Deno.readTextFileSync(join(desk.root, "trace")).includes("killed by SIGKILL");
  },
  async git(desk, nth, flags) {
    const count = JSON.stringify(write(join(desk.root, "count"), ""));
    const script =
      `printf x >> ${count}; [ $(wc -c < ${count}) = ${nth} ] && kill -9 $PPID && exit`;
    beforeGit(desk, 'update-ref "*|*" --local', script);
    const { signal } = await desk.spawn(Deno.execPath(), [...COMMAND, ...flags]).finished;
    Deno.removeSync(join(desk.bin, "git"));
    return signal === "SIGKILL";
  },
};

/** Where sampling begins: with the worktree aside, and between pinning a branch and deleting it. */
const SAMPLED = { rename: 8, git: 3 };

Deno.test("clean, killed at each step, is finished or undone by the next run", {
  ignore: NO_STRACE,
}, async () => {
  using desk = new Desk();
  const { assertCleaned, assertUndone } = setUp(desk);
  for (const [way, kill] of Object.entries(KILLS)) {
    let kills = 0;
    for (
      let nth = THOROUGH ? 1 : SAMPLED[way];
      await kill(desk, nth, []);
      nth += THOROUGH ? 1 : 6
    ) {
      kills++;
      if (THOROUGH) {
        await assertUndone(`${way} ${nth}`);
        await kill(desk, nth, []);
      }
      if (THOROUGH || kills === 1) await assertCleaned(`${way} ${nth}`);
      await assertUndone(`${way} ${nth}`);
    }
    assert.ok(kills > 0, way);
    await assertUndone(way);
  }
});

Deno.test("undo, killed at each step, is finished by the next", {
  ignore: NO_STRACE,
}, async () => {
  using desk = new Desk();
  const { assertCleaned, assertUndone } = setUp(desk);
  for (const [way, kill] of Object.entries(KILLS)) {
    for (let nth = THOROUGH ? 1 : 3;; nth++) {
      await assertCleaned(`${way} ${nth}`);
      const wasKilled = await kill(desk, nth, ["--undo"]);
      await assertUndone(`${way} ${nth}`);
      assert.ok(wasKilled || nth > 3, way);
      if (!wasKilled || !THOROUGH) break;
    }
  }
});
