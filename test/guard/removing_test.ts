import assert from "node:assert/strict";
import { join } from "node:path";
import { askGuard } from "../support/hooks.ts";
import { Transcript } from "../support/transcript.ts";
import { WINDOWS, World, write } from "../support/world.ts";
import { desktopSession } from "./desktop.ts";

const test = (name, fn) => Deno.test({ name, ignore: WINDOWS, fn });

function setUp(world) {
  const repo = world.repo();
  const path = world.worktree(repo, "one");
  const bash = (command = "git worktree remove --force one", options = {}) =>
    askGuard(world, "Bash", { command }, { cwd: repo.path, ...options });
  return { repo, path, bash };
}

function assertAsks({ decision, reason }, why) {
  assert.equal(decision, "ask");
  assert.match(reason, why);
}

function assertPasses({ decision, reason }) {
  assert.equal(decision, "pass", reason);
}

test("what survives the removal is not mentioned, and neither is any clock", async () => {
  using world = new World();
  const { repo, path, bash } = setUp(world);
  desktopSession(world, repo, "one", { worktreePath: path, lastActivityAt: Date.now() });
  new Transcript({ sessionId: "cli-one", cwd: path }).prompt("Go").say("Done.").save(world);
  world.commit(path, { "a.js": "1" });
  write(join(path, "a.js"), "2");
  world.git(path, "stash");
  write(join(path, "node_modules", "x", "index.js"), "");
  assertPasses(await bash());
});

test("files that exist only there are named, and the user is asked", async () => {
  using world = new World();
  const { path, bash } = setUp(world);
  write(join(path, ".env"), "KEY=1");
  assertAsks(await bash("git worktree remove one"), /local-only\(1\).*\.env\. Fix: steward park/);
  write(join(path, "draft.md"), "unsaved");
  assertAsks(await bash("rm -rf .claude/worktrees/o*"), /dirty\(1\).*draft\.md/);
});

test("commits count only if nothing that stays has them", async () => {
  using world = new World();
  const { repo, path, bash } = setUp(world);
  const withBranch = "git worktree remove one && git branch -D claude/one";
  world.commit(path, { "a.js": "1" }, "Add a");
  assertAsks(await bash(withBranch), /unpushed\(1\).*Add a/);

  world.git(path, "switch", "-q", "--detach");
  assertPasses(await bash());
  world.commit(path, { "b.js": "1" }, "Add b");
  assertAsks(await bash(), /unpushed\(2\).*on HEAD/);
  world.git(path, "push", "-q", "origin", "HEAD:refs/heads/elsewhere");
  assertPasses(await bash());

  world.git(path, "switch", "-q", "claude/one");
  world.commit(path, { "c.js": "1" });
  world.git(repo.path, "merge", "-q", "claude/one");
  assertPasses(await bash(withBranch));
});

test("another session in the worktree is in the way, and the caller is not", async () => {
  await using world = new World();
  const { repo, path, bash } = setUp(world);
  const { pid } = world.liveClient({ sessionId: "there", cwd: path });
  world.git(repo.path, "worktree", "lock", "--reason", `claude session one (pid ${pid})`, path);
  assertAsks(await bash(), new RegExp(`locked: claude session[^]*running with pid ${pid}`));
  assertPasses(await bash(undefined, { session_id: "there", env: { CLAUDE_PID: String(pid) } }));
});

test("the client's own tool takes the branch along, unless it keeps the worktree", async () => {
  using world = new World();
  const { repo, path } = setUp(world);
  const exit = (action, cwd) => askGuard(world, "ExitWorktree", { action }, { cwd });
  assertPasses(await exit("remove", join(path, "src")));
  world.commit(path, { "a.js": "1" }, "Add a");
  assertAsks(await exit("remove", join(path, "src")), /unpushed\(1\)/);
  assertPasses(await exit("keep", path));
  new Transcript({ sessionId: "caller", cwd: path }).prompt("Go").say("Done.").save(world);
  assertAsks(await exit("remove", repo.path), /unpushed\(1\)/);
});

test("what cannot be told is asked about", async () => {
  using world = new World();
  const { repo, bash } = setUp(world);
  assertAsks(await bash('git worktree remove "$w"'), /which worktree \$w is/);
  write(join(repo.path, ".claude", "worktrees", "left", "note.md"), "unsaved");
  assertAsks(await bash("rm -rf .claude/worktrees/left"), /leftover.*note\.md/);
  world.shadow("git", "exit 128");
  assertAsks(await bash(), /unreadable/);
});
