// What git 3.0 makes the default, in every run that has a git new enough. CI also runs the other
// tests of refs and object ids that way: see the task `test:reftable`.

import assert from "node:assert/strict";
import { join } from "node:path";
import { DAY } from "../../lib/base/clock.ts";
import { assertBlocked, assertSafe, Desk, rowOf } from "../support/sessions.ts";
import { hasGit, write } from "../support/world.ts";

/** What is done in a session's worktree, and the risks that follow. */
const STATES = {
  "nothing": [() => {}],
  "an unborn branch": [({ git }) => git("switch", "--orphan", "fresh")],
  "a commit left on a detached HEAD": [({ git, commit, branch }) => {
    git("switch", "--detach");
    commit();
    git("switch", branch);
  }, "unpushed(1)"],
  "a commit left for an unborn branch": [({ git, commit }) => {
    git("switch", "--detach");
    commit();
    git("switch", "--orphan", "unborn");
  }, "unpushed(1)"],
  "a commit left for an orphan branch": [({ git, commit }) => {
    git("switch", "--detach");
    commit();
    git("switch", "--orphan", "pages");
    commit();
    git("push", "origin", "pages");
  }, "unpushed(1)"],
  "a stash made before a rename": [({ git, path }) => {
    git("switch", "-c", "first");
    write(join(path, "README.md"), "edited\n");
    git("stash");
    git("branch", "-m", "second");
  }, "stashed(1)"],
  "a new repository inside": [({ git }) => git("init", "notes/new")],
  "a commit left in a clone inside": [({ git, repo }) => {
    git("clone", repo.bare, "notes/clone");
    git("-C", "notes/clone", "switch", "--detach");
    git("-C", "notes/clone", "commit", "--allow-empty", "-m", "Left");
    git("-C", "notes/clone", "switch", "main");
  }, "nested"],
  "a cherry-pick": [({ git }) => git("cherry-pick", "HEAD"), "operation(cherry-pick)"],
  "a revert": [({ git }) => {
    git("revert", "--no-commit", "HEAD");
    git("restore", "--source=HEAD", "--staged", "--worktree", ".");
  }, "operation(revert)"],
};

for (const git3 of [false, true]) {
  Deno.test(`reflogs, HEAD and operations are read from ${git3 ? "a reftable" : "files"}`, {
    ignore: git3 && !hasGit(2, 47),
  }, async () => {
    using desk = new Desk({ git3 });
    const repo = desk.repo();
    const sessions = Object.entries(STATES).map(([name, [make, ...labels]]) => {
      const session = desk.session(repo);
      const git = (...args) => desk.tryGit(session.path, ...args);
      make({ ...session, git, commit: () => desk.commit(session.path, { [session.id]: name }) });
      return { ...session, name, labels };
    });
    const { rows } = await desk.sweep();
    assert.deepEqual(
      sessions.map(({ id, name }) => [name, rowOf(rows, id).risks.map(({ label }) => label)]),
      sessions.map(({ name, labels }) => [name, labels]),
    );
  });
}

Deno.test("safe.bareRepository=explicit hides only a repository among a checkout's files", {
  ignore: !hasGit(2, 38),
}, async () => {
  using desk = new Desk();
  const { bare } = desk.repo();
  const clone = join(desk.home, "app.git");
  desk.git(desk.home, "clone", "-q", "--bare", bare, clone);
  const [clean, ahead, planted] = ["clean", "ahead", "planted"].map((branch) => {
    const path = join(desk.home, branch);
    desk.git(clone, "worktree", "add", "-q", "-b", branch, path);
    return { path, ...desk.record({ cwd: path, worktreePath: path, branch, idle: 30 * DAY }) };
  });
  desk.commit(ahead.path, { "mine.js": "" });
  desk.git(planted.path, "clone", "-q", "--bare", bare, "notes/inner.git");
  desk.git(desk.home, "config", "--global", "safe.bareRepository", "explicit");

  const rows = await desk.json(["sweep"]);
  assertSafe(rowOf(rows, clean.id));
  assertBlocked(rowOf(rows, ahead.id), "unpushed(1)", "branch-not-on-remote");
  assertBlocked(rowOf(rows, planted.id), "nested");
  await desk.json(["park", clean.path, "--yes"]);
  assert.throws(() => Deno.statSync(clean.path), Deno.errors.NotFound);
  await desk.json(["restore", clean.path]);
  assert.equal(desk.git(clean.path, "branch", "--show-current"), "clean");
});
