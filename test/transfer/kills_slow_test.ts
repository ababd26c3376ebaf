// Kills Steward, on either side, just after each git call that writes, and then sends again.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { removeTree } from "../../lib/base/files/write.ts";
import { NO_SSH } from "../support/sshd.ts";
import { findProgram, write } from "../support/world.ts";
import { conversationOf, Machines, read, say, stateOf } from "./support.ts";

const WRITING = [
  "init",
  "clone",
  "fetch",
  "fast-import",
  "pack-objects",
  "index-pack",
  "unpack-objects",
  "update-ref",
  "branch",
  "worktree add",
  "read-tree",
  "checkout-index",
  "apply",
  "update-index",
  "symbolic-ref",
];

/** Has git kill the Steward that started it, at the nth of those calls. The result ends that, and tells whether it came to it. */
function killAt(world, step) {
  const [count, mark] = ["count", "killed"].map((name) => join(world.root, name));
  [count, mark].forEach(removeTree);
  world.shadow(
    "git",
    `case " $* " in ${WRITING.map((call) => `*" ${call} "*`).join("|")}) ;; ` +
      `*) exec ${findProgram("git")} "$@" ;; esac\n` +
      `${findProgram("git")} "$@"; code=$?; echo >> ${count}\n` +
      `if [ "$(wc -l < ${count})" -eq ${step} ]; then : > ${mark}; kill -KILL $PPID; fi; exit $code`,
  );
  return () => {
    removeTree(join(world.bin, "git"));
    return existsSync(mark);
  };
}

/** Runs `attempt` with a kill at each step in turn, until there is no such step. */
async function atEachStep(least, attempt) {
  let step = 1;
  while (await attempt(step)) step++;
  assert.ok(step > least, `only ${step} steps`);
}

const SEND = ["send", "refunds", "devbox", "--yes"];

for (const [side, least] of [["laptop", 3], ["devbox", 10]]) {
  Deno.test(
    `a first send survives a kill on the ${side}`,
    { ignore: NO_SSH },
    () =>
      atEachStep(least, async (step) => {
        await using machines = new Machines({ hasClone: false }).addWork();
        const { laptop, devbox, here, there } = machines;
        await machines.connect();
        const before = [stateOf(laptop, here), conversationOf(laptop)];
        const stopKilling = killAt(machines[side], step);
        await laptop.steward(SEND);
        const wasKilled = stopKilling();
        assert.deepEqual([stateOf(laptop, here), conversationOf(laptop)], before);
        if (existsSync(there)) assert.deepEqual(stateOf(devbox, there), before[0]);
        const { received } = await machines.send();
        assert.deepEqual([received.cwd, received.branch], [there, "refunds"], `step ${step}`);
        machines.assertAlike();
        devbox.git(there, "fsck", "--no-dangling");
        return wasKilled;
      }),
  );
}

for (const [side, least] of [["laptop", 8], ["devbox", 2]]) {
  Deno.test(`taking it back survives a kill on the ${side}`, { ignore: NO_SSH }, async () => {
    await using machines = new Machines().addWork();
    const { laptop, devbox, here, there } = machines;
    await machines.connect();
    await machines.send();
    await atEachStep(least, async (step) => {
      const [env, name] = [read(here, ".env"), `step ${step}`];
      devbox.commit(there, { [`done/${step}.txt`]: name, "src/app.js": name });
      removeTree(join(there, "notes"));
      for (const path of [".env", "README.md", `notes/${step}.md`]) write(join(there, path), name);
      devbox.git(there, "add", "README.md");
      write(join(there, "README.md"), `${name}, edited`);
      say(devbox, there, name);
      const before = stateOf(devbox, there);

      const stopKilling = killAt(machines[side], step);
      await laptop.steward(["receive", "devbox:refunds"]);
      assert.ok([env, name].includes(read(here, ".env")));
      const wasKilled = stopKilling();
      await machines.takeBack();
      assert.deepEqual(stateOf(devbox, there), before);
      machines.assertAlike();
      return wasKilled;
    });
  });
}

Deno.test("an edit after a killed receive is not overwritten by the next", async () => {
  await using machines = new Machines();
  const { laptop, devbox, here, there } = machines;
  await machines.carry(laptop, devbox);
  laptop.commit(here, { "README.md": "laptop\n" });
  await machines.pack();
  const git = findProgram("git");
  devbox.shadow("git", `case " $* " in *" --reset "*) kill -KILL $PPID ;; esac; exec ${git} "$@"`);
  assert.notEqual((await devbox.steward(machines.receiveArgs())).code, 0);
  Deno.removeSync(join(devbox.bin, "git"));
  write(join(there, "README.md"), "devbox\n");
  assert.match((await devbox.steward(machines.receiveArgs())).stderr, /both sides have changed/);
  assert.equal(read(there, "README.md"), "devbox\n");
});
