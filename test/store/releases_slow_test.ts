// Stores that the released commits make themselves. A clone without that history skips these.

import assert from "node:assert/strict";
import { join } from "node:path";
import { listNames } from "../../lib/base/files/read.ts";
import { assertTidy, pruneEverything } from "../park/support.ts";
import { assertSound, collectGarbage, read, recover } from "../snapshot/support.ts";
import { fireHooks } from "../support/hooks.ts";
import { Desk } from "../support/sessions.ts";
import { PROJECT, WINDOWS, write } from "../support/world.ts";
import { doWork, stateOf } from "./support.ts";

const unless = (commit) => ({
  ignore: WINDOWS ||
    !new Deno.Command("git", { args: ["cat-file", "-e", commit], cwd: PROJECT }).outputSync()
      .success,
});

/** Gives a function that runs a command of that release, which must succeed. */
async function release(world, commit) {
  const root = join(world.root, "release");
  const unpack =
    'mkdir "$1" && git -c safe.directory="*" -C "$2" archive "$0" deno.json deno.lock lib scripts hooks | tar -x -C "$1"';
  assert.equal(
    (await world.spawn("sh", ["-c", unpack, commit, root, PROJECT]).finished).stderr,
    "",
  );
  return async (args, options) => {
    const { code, stdout, stderr } = await world.spawn(join(root, "scripts", "steward.ts"), [
      ...args,
      "--json",
    ], options).finished;
    assert.equal(code, 0, stdout + stderr);
    return JSON.parse(stdout);
  };
}

for (const commit of ["44ad884", "e659e4f"]) {
  Deno.test(
    `a park that ${commit} made is listed, comes over by itself, and is whole`,
    unless(commit),
    async () => {
      using desk = new Desk();
      const old = await release(desk, commit);
      const session = desk.session(desk.repo());
      const { path, repo } = session;
      doWork(desk, path);
      const before = stateOf(desk, path);
      const { parked: [{ id }] } = await old(["park", path]);
      assert.deepEqual(
        (await desk.json(["park", "--list"])).map(({ id, state, problem }) => [id, state, problem]),
        [[id, "parked", null]],
      );

      await fireHooks(desk, "Stop", { cwd: repo.path }, { only: / snapshot / });
      assert.deepEqual(listNames(join(desk.places.steward, "parks")), ["lock"]);
      await desk.json(["park", "--finish"]);
      assertTidy(desk, session);
      pruneEverything(desk, repo);
      Deno.removeSync(desk.places.config, { recursive: true });
      await desk.json(["restore", id]);
      assert.deepEqual(stateOf(desk, path), before);
    },
  );
}

Deno.test(
  "snapshots that e659e4f goes on taking come over, with their commits",
  unless("e659e4f"),
  async () => {
    using desk = new Desk();
    const old = await release(desk, "e659e4f");
    const { path, repo, branch } = desk.session(desk.repo());
    doWork(desk, path);
    const ids = [];
    for (let turn = 0; turn < 3; turn++) {
      write(join(path, `turn-${turn}.md`), `${turn}\n`);
      const [{ id }] = await Promise.all([
        old(["snapshot", path]),
        desk.json(["snapshot", "--tidy"]),
      ]);
      ids.unshift(id);
    }
    // The latest is still in the old place, and the others are in the store.
    write(join(path, "last.md"), "last\n");
    ids.unshift((await old(["snapshot", path])).id);
    const before = stateOf(desk, path);
    desk.git(repo.path, "worktree", "remove", "--force", path);
    desk.git(repo.path, "branch", "-D", branch);
    collectGarbage(desk, repo.path);
    await recover(desk, path);
    assert.deepEqual(stateOf(desk, path), before);
    await desk.json(["snapshot", "--tidy"]);
    assert.deepEqual(
      (await assertSound(desk)).map(({ id }) => id).filter((id) => ids.includes(id)),
      ids,
    );
  },
);

Deno.test("a clean-up by e659e4f is undone", unless("e659e4f"), async () => {
  using desk = new Desk();
  const old = await release(desk, "e659e4f");
  const session = desk.pushed();
  write(join(session.path, ".env"), "KEY=1\n");
  await old(["clean", "--yes", "--offline"]);
  await desk.json(["clean", "--undo", "--yes"]);
  assert.equal(read(join(session.path, ".env")), "KEY=1\n");
  assert.equal(desk.git(session.path, "rev-parse", session.branch), session.head);
  assertTidy(desk, session);
});
