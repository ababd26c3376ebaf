import assert from "node:assert/strict";
import { join } from "node:path";
import { snapshot, WINDOWS, World, write } from "../support/world.ts";
import { clone, Session } from "./session.ts";

Deno.test("dirty work on a feature branch is committed as WIP and pushed with its upstream", async () => {
  using world = new World({ homeName: "집, my home" });
  const session = Session.on(world).write({ "src/app.js": "edit\n", "-n 새.txt": "" });
  session.git("rm", "-q", "package.json");
  Deno.removeSync(join(session.cwd, "README.md"));
  session.git("tag", "-a", "-m", "Private", "private");
  session.git("config", "push.followTags", "true");

  const result = await new Session(world, session.repo, join(session.cwd, "src")).run();

  assert.equal(result.ok, true);
  assert.equal(session.git("log", "-1", "--format=%B"), "WIP: Parse dates");
  assert.deepEqual(session.committed(), ["-n 새.txt", "README.md", "package.json", "src/app.js"]);
  assert.equal(session.pushed(), session.head());
  assert.equal(session.git("status", "--porcelain", "--branch"), "## dates...origin/dates");
  assert.equal(world.git(session.repo.bare, "tag"), "");
});

Deno.test("a clean branch that is ahead is pushed to its own name, not to the one it tracks", async () => {
  using world = new World();
  const session = Session.on(world);
  const main = session.head();
  session.git("branch", "-q", "--set-upstream-to=origin/main");
  session.git("config", "push.default", "upstream");
  const head = world.commit(session.cwd, { "a.txt": "a" });

  assert.equal((await session.run()).tree.summary, "pushed to origin/dates");
  assert.deepEqual([session.head(), session.pushed(), session.pushed("main")], [head, head, main]);
});

Deno.test("on the default branch it asks, and each answer does just what it says", async () => {
  using world = new World();
  const session = Session.on(world, "main").write({ "a.txt": "a" });
  const start = session.head();
  const before = snapshot(session.cwd);

  const asked = await session.run();
  assert.deepEqual(asked.flags, [
    "--on-default commit",
    "--on-default branch",
    "--on-default leave",
  ]);
  assert.equal(asked.handoff.status, "not-run");
  assert.equal((await session.resume("--on-default", "leave")).ok, true);
  assert.deepEqual(snapshot(session.cwd), before);

  assert.equal((await session.run("--on-default", "commit")).ok, true);
  assert.deepEqual([session.committed(), session.pushed("main")], [["a.txt"], start]);

  session.write({ "b.txt": "b" });
  assert.equal((await session.run()).tree.status, "asks", "an answer ends with its shutdown");
  assert.match((await session.resume("--branch", "main")).tree.summary, /such a branch already/);
  assert.equal((await session.resume("--branch", "moved")).ok, true);
  assert.deepEqual([session.pushed("moved"), session.pushed("main")], [session.head(), start]);
});

Deno.test("the default branch is the remote's, whatever its name and whatever the clone last heard", async () => {
  using world = new World();
  const session = Session.on(world, "develop");
  session.git("push", "-q", "origin", "develop");
  world.git(session.repo.bare, "symbolic-ref", "HEAD", "refs/heads/develop");

  const { questions } = await session.write({ "a.txt": "a" }).run();
  assert.match(questions[0].question, /^develop is the default branch/);
});

Deno.test("commits on a detached HEAD are asked about, and can move to a branch", async () => {
  using world = new World();
  const session = Session.on(world, "main");
  session.git("switch", "-q", "--detach");
  const head = world.commit(session.cwd, { "a.txt": "a" });

  assert.match((await session.run()).questions[0].question, /^HEAD is detached/);
  const { branch } = await session.resume("--on-default", "branch");
  assert.match(branch, /^wip\/parse-dates-\w{4}$/);
  assert.equal(session.pushed(branch), head);
});

Deno.test("a repository with no commit and no remote gets its first commit, less the secret", async () => {
  using world = new World();
  const path = join(world.home, "app");
  world.git(world.home, "init", "-q", path);
  const session = new Session(world, { path }).write({ "a.txt": "a", ".env": "A=1" });
  session.git("add", ".env");

  assert.equal((await session.run("--on-default", "commit")).ok, true);
  assert.deepEqual(session.committed(), ["a.txt"]);
  assert.equal(session.git("status", "--porcelain"), "A  .env");
});

for (const begin of [["merge", "main"], ["rebase", "main"], ["stash", "pop"]]) {
  Deno.test(`conflicts from git ${begin[0]} are refused, and nothing is touched`, async () => {
    using world = new World();
    const session = Session.on(world, "main").write({ "README.md": "stashed\n" });
    session.git("stash", "-q");
    session.git("branch", "dates");
    world.commit(session.cwd, { "README.md": "theirs\n" });
    session.git("switch", "-q", "dates");
    world.commit(session.cwd, { "README.md": "ours\n" });
    assert.notEqual(world.tryGit(session.cwd, ...begin).code, 0);
    const before = snapshot(session.cwd);

    const { tree } = await session.run();
    assert.equal(tree.status, "failed");
    assert.match(tree.summary, /(merge|rebase) is under way|conflicts in README.md/);
    assert.deepEqual(snapshot(session.cwd), before);
  });
}

Deno.test(
  "a rejecting pre-commit hook stops the sequence, with its reason and the index as it was",
  {
    ignore: WINDOWS,
  },
  async () => {
    using world = new World();
    const session = Session.on(world).write({ "a.txt": "staged" });
    session.git("add", "a.txt");
    session.write({ "a.txt": "edited", "b.txt": "b" });
    session.hook("pre-commit", "seq 50; echo 'lint: b.txt is wrong'; exit 1");
    const state = () => [session.head(), session.git("ls-files", "--stage"), session.read("a.txt")];
    const before = state();

    const { tree, phases } = await session.run();
    assert.ok(tree.details.includes("lint: b.txt is wrong"));
    assert.deepEqual(phases.slice(1).map(({ status }) => status), [
      "failed",
      ...Array(4).fill("not-run"),
    ]);
    assert.deepEqual([state(), session.pushed(), session.events()], [before, "", []]);

    session.hook("pre-commit", "echo formatted > b.txt; git add b.txt");
    assert.equal((await session.resume()).ok, true);
    assert.equal(session.git("show", "HEAD:b.txt"), "formatted");
    assert.equal(session.git("status", "--porcelain"), "");
  },
);

Deno.test("a refused push keeps the commit, is never forced, and forbids the exit", async () => {
  await using world = new World();
  const session = Session.on(world).write({ "a.txt": "a" });
  session.startClient();
  session.git("config", "remote.origin.push", "+refs/heads/*:refs/heads/*");
  const other = clone(world, session.repo, "other").path;
  const theirs = world.commit(other, { "b.txt": "b" });
  world.git(other, "push", "-q", "origin", "HEAD:dates");

  const { tree, mayExit } = await session.run();
  assert.match(tree.summary, /^committed 1 file as \w{7}, then git push failed$/);
  assert.deepEqual([session.committed(), session.pushed(), mayExit], [["a.txt"], theirs, false]);
  const exit = await session.steward(["sds", "exit"]);
  assert.equal(exit.code, 1);
  assert.match(exit.stderr, /stopped at tree[^]*\/exit/);

  session.git("pull", "-q", "--rebase", "origin", "dates");
  const head = session.head();
  assert.equal((await session.resume()).ok, true);
  assert.deepEqual([session.head(), session.pushed()], [head, head]);
});

Deno.test("a remote that cannot be reached shows no token, and --no-push goes on without it", async () => {
  using world = new World();
  const session = Session.on(world).write({ "a.txt": "a" });
  // The world allows git no protocol but files, so this fails before any connection.
  session.git("remote", "set-url", "origin", "https://me:s3cr3t@forge.invalid/me/app.git");

  const failed = await session.runText();
  const resumed = await session.resume("--no-push");
  assert.deepEqual([failed.code, resumed.ok, session.handoffs().length], [1, true, 1]);
  const stored = Object.values(snapshot(world.places.config)).map((file) =>
    atob(file.split(" ")[2])
  );
  assert.doesNotMatch(JSON.stringify([failed, resumed, stored]), /s3cr3t/);
});

Deno.test("it asks if another live session works in this tree, and not for one in a worktree below", async () => {
  await using world = new World();
  const session = Session.on(world).write({ "a.txt": "a" });
  session.startClient();
  world.liveClient({ sessionId: "below", cwd: world.worktree(session.repo, "below") });
  const other = world.liveClient({
    sessionId: "other",
    name: "Other",
    cwd: join(session.cwd, "src"),
  });

  const { questions: [{ question }], flags } = await session.run();
  assert.equal(
    question,
    `Another session works in this tree ("Other", pid ${other.pid}). Commit, or leave?`,
  );
  assert.deepEqual(flags, ["--on-shared commit", "--on-shared leave"]);
  await other.kill();
  assert.equal((await session.resume()).tree.status, "done");
});

Deno.test("a push to a third-party repository is asked about, by its owner or the denylist", async () => {
  using world = new World();
  const session = Session.on(world, "dates", { owner: "acme" }).write({ "a.txt": "a" });
  session.env.SESSION_SWEEP_OWNER = "me";
  assert.deepEqual((await session.run()).flags, ["--on-third-party send", "--on-third-party hold"]);
  assert.equal((await session.resume("--on-third-party", "hold")).ok, true);
  assert.deepEqual([session.committed(), session.pushed()], [["a.txt"], ""]);

  delete session.env.SESSION_SWEEP_OWNER;
  write(join(world.places.config, "session-sweep-denylist.txt"), "github.com/acme\n");
  assert.equal((await session.run()).tree.status, "asks");
  await session.resume("--on-third-party", "send");
  assert.equal(session.pushed(), session.head());
});

Deno.test("in a leftover folder with no .git, nothing is committed to the repository around it", async () => {
  using world = new World();
  const outer = Session.on(world).write({ "a.txt": "a", ".claude/worktrees/old/note.md": "note" });
  const session = new Session(world, outer.repo, join(outer.cwd, ".claude/worktrees/old"));
  const before = snapshot(outer.cwd);

  const { ok, tree } = await session.run();
  assert.match(tree.summary, /^no longer a worktree/);
  assert.deepEqual([ok, snapshot(outer.cwd), outer.pushed()], [true, before, ""]);
  assert.equal(session.handoffs().length, 1);
});

Deno.test("a bare repository's own files are no work", async () => {
  using world = new World();
  const repo = world.repo();
  assert.equal((await new Session(world, repo, repo.bare).run()).tree.status, "skipped");
});

Deno.test("a mode that git is told to ignore is no work", { ignore: WINDOWS }, async () => {
  using world = new World();
  const session = Session.on(world).write({ "package.json": "[]\n" });
  session.git("config", "core.fileMode", "false");
  Deno.chmodSync(join(session.cwd, "README.md"), 0o755);

  assert.match((await session.run()).tree.summary, /^committed 1 file /);
  assert.equal((await new Session(world, session.repo).run()).tree.status, "nothing");
});
