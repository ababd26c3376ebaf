import assert from "node:assert/strict";
import { basename, join } from "node:path";
import { findRemovals, readCalls } from "../../lib/commands/guard/removals.ts";
import { WINDOWS, World } from "../support/world.ts";
import { LOOK_ALIKES, REMOVING, REMOVING_FROM, UNCLEAR, UNRELATED } from "./commands.ts";

function twoWorktrees(world) {
  const repo = world.repo();
  for (const name of ["one", "two"]) world.worktree(repo, name);
  return {
    repo,
    read(command, folder = ".") {
      const shell = { cwd: join(repo.path, folder), home: world.home };
      return findRemovals(readCalls(command, shell), shell);
    },
  };
}

Deno.test("a removal is found however the command spells it", () => {
  using world = new World();
  const { read } = twoWorktrees(world);
  for (
    const [folder, command, names] of [...REMOVING.map((row) => [".", ...row]), ...REMOVING_FROM]
  ) {
    const { removals, unclear } = read(command, folder);
    const found = [...new Set(removals.map(({ path }) => basename(path)))].sort();
    assert.deepEqual({ found, unclear }, { found: names, unclear: [] }, command);
  }
});

Deno.test("a removal whose target only a run could tell is unclear", () => {
  using world = new World();
  const { read } = twoWorktrees(world);
  for (const command of UNCLEAR) assert.notDeepEqual(read(command).unclear, [], command);
});

Deno.test("other commands remove nothing", () => {
  using world = new World();
  const { read } = twoWorktrees(world);
  for (const command of [...LOOK_ALIKES, ...UNRELATED]) {
    const { removals, unclear } = read(command);
    assert.deepEqual([...removals, ...unclear], [], command);
  }
});

Deno.test("the loss of the branch is read from the command", () => {
  using world = new World();
  const { read } = twoWorktrees(world);
  for (
    const [rest, deletesBranch] of [
      ["", false],
      ["-ff && git branch -d claude/one", false],
      ["&& git branch -D claude/one", true],
      ["; git branch --delete --force claude/one", true],
    ]
  ) {
    const [removal] = read(`git worktree remove one ${rest}`).removals;
    assert.equal(removal.deletesBranch, deletesBranch, rest);
  }
});

Deno.test({
  name: "removing a link to a worktree removes no worktree, unless a slash follows it",
  ignore: WINDOWS,
  fn() {
    using world = new World();
    const { repo, read } = twoWorktrees(world);
    Deno.symlinkSync(".claude/worktrees/one", join(repo.path, "worktree"));
    assert.equal(read("rm -rf worktree").removals.length, 0);
    assert.equal(read("rm -rf worktree/").removals.length, 1);
  },
});

Deno.test({
  name: "a folder that cannot be entered raises no doubt about its neighbours",
  ignore: WINDOWS,
  fn() {
    using world = new World();
    const { read } = twoWorktrees(world);
    Deno.mkdirSync(join(world.home, "private"), { mode: 0o600 });
    assert.deepEqual(read('rm -rf ~/"$name"').unclear, []);
  },
});
