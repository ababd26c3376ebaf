// Seeded runs of edits and destructive commands, with a snapshot before each command, as the hooks
// take one. Give a number of runs after `--` for more than the usual few.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { World, write } from "../support/world.ts";
import { assertSound, collectGarbage, read, recover, take } from "./support.ts";

const RUNS = Number(Deno.args.find((arg) => /^\d+$/.test(arg)) ?? 2);
const FILES = ["README.md", "src/app.js", "new.txt", "deep/er/new.txt", ".env", "notes/plan.md"];

const KEEPING = [
  "add -A",
  "add -A; commit -qm Work",
  "commit -qam Work",
  "stash -qu",
  "stash -q",
  "switch -qc BRANCH",
  "switch -q --detach",
];

const DESTROYING = [
  "reset -q --hard",
  "reset -q --hard origin/main",
  "clean -qfdx",
  "restore .",
  "stash -qu; stash drop -q",
  "stash clear",
  "checkout -qf --detach origin/main; branch -D CURRENT",
  "worktree remove --force .; branch -D CURRENT",
];

function generator(seed) {
  let state = seed * 7919 + 1;
  return (items) => items[(state = state * 48271 % 2147483647) % items.length];
}

/** Every version that the checkout's files, or any commit or stash, has. Each is written only once. */
function versionsIn(world, repo, path) {
  const stashes = world.git(repo.path, "stash", "list", "--format=%H").split("\n").filter(Boolean);
  const history = world.git(repo.path, "log", "--all", ...stashes, "-p", "-m", "--format=");
  const files = FILES.map((name) => join(path, name)).filter(existsSync).map(read);
  return new Set([history, ...files].join("\n").match(/version \d+/g));
}

/** These found faults: a stash with an empty tree, and a file put back to its staged form. */
const KEPT_SEEDS = [34, 50];

for (const seed of new Set([...Array.from({ length: RUNS }, (_, at) => at + 1), ...KEPT_SEEDS])) {
  Deno.test(`random work loses nothing that a snapshot saw, seed ${seed}`, async () => {
    using world = new World();
    const repo = world.repo();
    const path = world.worktree(repo, "one");
    const pick = generator(seed);
    const done = [];
    const run = (commands) => {
      done.push(commands);
      const current = world.git(path, "branch", "--show-current") || "none";
      for (const command of commands.split("; ")) {
        const words = command.replace("BRANCH", `b${done.length}`).replace("CURRENT", current);
        world.tryGit(existsSync(path) ? path : repo.path, ...words.split(" "));
      }
    };
    let version = 0;
    for (let round = 0; round < 5; round++) {
      for (let step = 0; step < 4; step++) {
        const name = pick(FILES);
        done.push(`write ${name}`);
        write(join(path, name), `version ${++version}\n`);
        if (pick([true, false])) run(pick(KEEPING));
      }
      const seen = versionsIn(world, repo, path);
      await take(world, path);
      run(pick(DESTROYING));
      if (existsSync(path) && pick([true, false])) await take(world, path);
      collectGarbage(world, repo.path);

      const outcome = await recover(world, path);
      const back = versionsIn(world, repo, path);
      if (outcome?.skipped.length) {
        const to = Deno.makeTempDirSync({ dir: world.root });
        await recover(world, outcome.id, { to });
        for (const { path } of outcome.skipped) back.add(read(join(to, path)).trim());
        // Only a staged version is left, or an ignored file that a later version has overwritten.
        assert.ok(
          outcome.skipped.every(({ path, reason }) =>
            /staged/.test(reason) || /^(\.env|notes)/.test(path)
          ),
          JSON.stringify([outcome, done]),
        );
      }
      assert.deepEqual([...seen.difference(back)], [], done.join("\n"));
    }
    const { code, stdout } = world.tryGit(repo.path, "fsck", "--no-dangling");
    assert.equal(code, 0, stdout + done.join("\n"));
    assert.ok((await assertSound(world)).length >= 5);
  });
}
