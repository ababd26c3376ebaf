import assert from "node:assert/strict";
import { join } from "node:path";
import { askGuard } from "../support/hooks.ts";
import { Desk } from "../support/sessions.ts";
import { WINDOWS, write } from "../support/world.ts";

const test = (name, fn) => Deno.test({ name, ignore: WINDOWS, fn });

function setUp(desk) {
  const repo = desk.repo();
  const path = desk.worktree(repo, "one");
  const bash = (command = "git worktree remove --force one", options = {}) =>
    askGuard(desk, "Bash", { command }, { cwd: repo.path, ...options });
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
  using desk = new Desk();
  const { repo, path, bash } = setUp(desk);
  const session = desk.record({ cwd: path, worktreePath: path, originCwd: repo.path, idle: 0 });
  desk.transcript({ id: session.transcriptId, cwd: path, idle: 0 });
  desk.commit(path, { "a.js": "1" });
  write(join(path, "a.js"), "2");
  desk.git(path, "stash");
  write(join(path, "node_modules", "x", "index.js"), "");
  assertPasses(await bash());
});

test("files that exist only there are named, and the user is asked", async () => {
  using desk = new Desk();
  const { path, bash } = setUp(desk);
  write(join(path, ".env"), "KEY=1");
  assertAsks(await bash("git worktree remove one"), /local-only\(1\).*\.env\. Fix: steward park/);
  write(join(path, "draft.md"), "unsaved");
  assertAsks(await bash("rm -rf .claude/worktrees/o*"), /dirty\(1\).*draft\.md/);
});

test("commits count only if nothing that stays has them", async () => {
  using desk = new Desk();
  const { repo, path, bash } = setUp(desk);
  const withBranch = "git worktree remove one && git branch -D claude/one";
  desk.commit(path, { "a.js": "1" }, "Add a");
  assertAsks(await bash(withBranch), /unpushed\(1\).*Add a/);

  desk.git(path, "switch", "-q", "--detach");
  assertPasses(await bash());
  desk.commit(path, { "b.js": "1" }, "Add b");
  assertAsks(await bash(), /unpushed\(2\).*on HEAD/);
  desk.git(path, "push", "-q", "origin", "HEAD:refs/heads/elsewhere");
  assertPasses(await bash());

  desk.git(path, "switch", "-q", "claude/one");
  desk.commit(path, { "c.js": "1" });
  desk.git(repo.path, "merge", "-q", "claude/one");
  assertPasses(await bash(withBranch));
});

test("a branch that the same command deletes keeps nothing", async () => {
  using desk = new Desk();
  const { repo, path, bash } = setUp(desk);
  const remove = (rest) => bash(`git worktree remove one && git branch ${rest}`);
  desk.commit(path, { "a.js": "1" }, "Add a");
  desk.git(path, "push", "-q", "-u", "origin", "claude/one");
  assertPasses(await remove("-D claude/one && git push origin main:main"));
  for (const push of ["origin --delete claude/one", "-d origin claude/one", "origin :claude/one"]) {
    assertAsks(await remove(`-D claude/one && git push ${push}`), /unpushed\(1\).*Add a/);
  }
  const push = "git push origin --delete claude/one";
  assertAsks(await remove(`-d claude/one && ${push}`), /deletes a remote branch/);
  assertPasses(await bash(`git worktree remove one && ${push}`));

  desk.git(path, "branch", "copy");
  assertPasses(await remove(`-D claude/one && ${push}`));
  assertAsks(await remove(`-D claude/one copy && ${push}`), /unpushed\(1\)/);
  desk.git(repo.path, "push", "-q", "origin", "claude/one:main");
  assertPasses(await remove(`-D claude/one copy && ${push}`));
});

test("another session in the worktree is in the way, and the caller is not", async () => {
  await using desk = new Desk();
  const { repo, path, bash } = setUp(desk);
  const { pid } = desk.liveClient({ sessionId: "there", cwd: path });
  desk.git(repo.path, "worktree", "lock", "--reason", `claude session one (pid ${pid})`, path);
  assertAsks(await bash(), new RegExp(`locked: [^]*running with pid ${pid}`));
  assertPasses(await bash(undefined, { session_id: "there", env: { CLAUDE_PID: String(pid) } }));
});

test("the client's own tool takes the branch along, unless it keeps the worktree", async () => {
  using desk = new Desk();
  const { repo, path } = setUp(desk);
  const exit = (action, cwd) => askGuard(desk, "ExitWorktree", { action }, { cwd });
  assertPasses(await exit("remove", join(path, "src")));
  desk.commit(path, { "a.js": "1" }, "Add a");
  assertAsks(await exit("remove", join(path, "src")), /unpushed\(1\)/);
  assertPasses(await exit("keep", path));
  desk.transcript({ id: "caller", cwd: path, idle: 0 });
  assertAsks(await exit("remove", repo.path), /unpushed\(1\)/);
});

test("what cannot be told is asked about", async () => {
  using desk = new Desk();
  const { repo, bash } = setUp(desk);
  assertAsks(await bash('git worktree remove "$w"'), /which worktree \$w is/);
  write(join(repo.path, ".claude", "worktrees", "left", "note.md"), "unsaved");
  assertAsks(await bash("rm -rf .claude/worktrees/left"), /leftover.*note\.md/);
  desk.shadow("git", "exit 128");
  assertAsks(await bash(), /unreadable/);
});

test("removing a repository is asked about, by any path, and tidying in it is not", async () => {
  using desk = new Desk();
  const repo = desk.repo("app", { folder: "my app" });
  const ask = (command, cwd = repo.path, tool = "Bash") =>
    askGuard(desk, tool, { command }, { cwd });
  assertPasses(await ask('rm -rf "code/my app"', desk.home));
  desk.git(repo.path, "switch", "-q", "-c", "idea");
  desk.commit(repo.path, { "a.js": "1" }, "Add a");
  desk.git(repo.path, "switch", "-q", "main");
  write(join(repo.path, "draft.md"), "unsaved");
  write(join(desk.worktree(repo, "one"), "note.md"), "unsaved");
  const everything = /draft\.md[^]*Add a[^]*note\.md/;
  for (
    const [command, cwd, tool] of [
      [`rm -rf '${repo.path}'`],
      ["cd .. && rm -rf my\\ app/"],
      ['rm -rf "$(git rev-parse --show-toplevel)"', join(repo.path, "src")],
      ['d="$HOME/code"; rm -r "$d"', desk.root],
      ["rm -rf ~"],
      ['n="my app"; rm -rf "../$n"'],
      ["rm -rf ~/{code,old}"],
      ["rm -rf {old,code}", desk.home],
      ["rm -rf code/m*", desk.home],
      ["if (Test-Path code) { Remove-Item -Recurse code }", desk.home, "PowerShell"],
    ]
  ) assert.match((await ask(command, cwd, tool)).reason ?? command, everything);
  const { reason } = await ask("rm -rf .git");
  assert.match(reason, /Add a/);
  assert.doesNotMatch(reason, /draft\.md/);

  const trial = join(desk.root, "trial");
  desk.git(desk.root, "init", "-q", trial);
  desk.commit(trial, { "a.js": "1" });
  for (
    const command of [
      `rm -rf ${trial}`,
      `cd '${repo.path}' && rm -rf dist/* node_modules .git/index.lock`,
      "find . -type d -empty | xargs rm -rf",
      "cd src && rm -rf *",
    ]
  ) assertPasses(await ask(command));
});

test("a removal in a command that does not parse is asked about", async () => {
  using desk = new Desk();
  const { bash } = setUp(desk);
  assertAsks(await bash("echo 'a\nrm -rf .claude/worktrees/one"), /Cannot read the command/);
  assertPasses(await bash("echo 'a"));
});
