// Which changes count as a loss, which of those are told, and which one `recover` takes first.

import assert from "node:assert/strict";
import { join } from "node:path";
import { DAY } from "../../lib/base/clock.ts";
import { listSnapshots, recordPath } from "../../lib/store/snapshots/records.ts";
import { WINDOWS, World, write } from "../support/world.ts";
import { lossesOf, read, recover, take, tidy } from "./support.ts";

const LINES = "1\n2\n3\n4\n5\n6\n7\n8\n";

const toldIn = async (world) => (await lossesOf(world)).map(({ what }) => what);

Deno.test("a commit or stash of another version of a file does not hide its loss", async () => {
  using world = new World();
  const repo = world.repo();
  const [one, two] = ["one", "two"].map((name) => world.worktree(repo, name));
  const readme = join(one, "README.md");

  world.git(one, "add", write(readme, "staged\n"));
  write(readme, "not staged\n");
  await take(world, one);
  world.git(one, "commit", "-qm", "Only what was staged");
  world.git(one, "reset", "-q", "--hard");
  assert.deepEqual((await recover(world, one))?.restored, ["README.md"]);

  write(join(two, "README.md"), "another worktree's\n");
  world.git(two, "stash", "-q");
  world.git(one, "restore", ".");
  assert.deepEqual((await recover(world, one))?.restored, ["README.md"]);

  world.commit(repo.path, { "README.md": "the primary checkout's\n" });
  world.git(repo.path, "worktree", "remove", "--force", one);
  assert.deepEqual(await toldIn(world), ["README.md"]);
});

Deno.test("ordinary work between two prompts is no loss, here or in another worktree", async () => {
  using world = new World();
  const repo = world.repo("app", { files: { "a.txt": LINES, "b.txt": LINES } });
  const [one, two] = ["one", "two"].map((name) => world.worktree(repo, name));
  const git = (...args) => world.git(one, ...args);
  const edit = (name, from, to, root = one) =>
    write(join(root, name), read(join(root, name)).replace(from, to));
  const steps = {
    "stash": () => [edit("a.txt", "1", "one"), git("stash", "-q")],
    "pop": () => git("stash", "pop", "-q"),
    "stash again": () => git("stash", "-q"),
    "pop and edit": () => [git("stash", "pop", "-q"), edit("a.txt", "2", "two")],
    "commit": () => git("commit", "-qam", "First"),
    "undo the commit and edit": () => [git("reset", "-q", "HEAD~"), edit("a.txt", "3", "three")],
    "commit on both sides": () => {
      edit("b.txt", "1", "one");
      git("commit", "-qam", "Second");
      edit("a.txt", "1", "uno", two);
      edit("b.txt", "8", "eight", two);
      world.git(two, "commit", "-qam", "Theirs");
    },
    "conflict": () => assert.equal(world.tryGit(one, "merge", "claude/two").code, 1),
    "abort": () => git("merge", "--abort"),
    "squash, and go on": () => {
      world.git(repo.path, "merge", "-q", "--squash", "claude/one");
      world.git(repo.path, "commit", "-qm", "Squashed");
      world.commit(repo.path, { "a.txt": "later\n" });
      world.git(repo.path, "push", "-q");
      git("switch", "-qc", "next", "main");
    },
    "delete the merged branch": () => git("branch", "-D", "claude/one"),
    "try an old version": () => git("checkout", "HEAD~2", "--", "a.txt"),
    "put it back": () => git("checkout", "HEAD", "--", "a.txt"),
  };
  for (const [name, step] of Object.entries(steps)) {
    step();
    for (const root of [two, one]) await take(world, root, { reason: "prompt" });
    assert.deepEqual(await toldIn(world), [], name);
  }
});

Deno.test("a session's own tidying says nothing, and a folder deleted with its edits does", {
  ignore: WINDOWS,
}, async () => {
  using world = new World();
  const { path: cwd } = world.repo();
  for (const name of ["mine.md", "b.md"]) write(join(cwd, name), `the user's ${name}\n`);
  await take(world, cwd);
  const run = async (command) => {
    assert.equal((await world.spawn("sh", ["-c", command], { cwd }).finished).code, 0, command);
    await take(world, cwd, { reason: "after-command", sessionId: "one" });
    return await toldIn(world);
  };
  for (
    const command of [
      ...["echo a >try.js; echo b >other.js; git add *.js", "rm try.js", "git add -u"],
      ...["git rm -qf other.js", "mv mine.md ours.md && echo more >>ours.md"],
      ...["echo debug >>README.md", "git show HEAD:README.md >README.md && git diff"],
      "echo work >>src/app.js",
    ]
  ) assert.deepEqual(await run(command), [], command);
  assert.deepEqual(await run("rm -r src"), ["src/app.js"]);
  assert.equal((await run("mv b.md c.md && git clean -qf c.md"))[0], "b.md");
});

Deno.test("a deleted branch is one loss, however many worktrees see it go", async () => {
  using world = new World();
  const repo = world.repo();
  const roots = [repo.path, world.worktree(repo, "one")];
  world.git(repo.path, "switch", "-qc", "side");
  world.commit(repo.path, { "side.js": "side\n" });
  world.git(repo.path, "switch", "-q", "main");
  for (const root of roots) await take(world, root);
  world.git(repo.path, "branch", "-D", "side");
  for (const root of roots) await take(world, root, { reason: "prompt" });
  assert.deepEqual(await toldIn(world), ["1 commit"]);
  assert.deepEqual((await recover(world, repo.path)).branches, ["side"]);
  assert.deepEqual(await toldIn(world), []);
});

Deno.test("work that has come back by other means is no longer lost", async () => {
  using world = new World();
  const { path } = world.repo();
  const tip = world.commit(path, { "a.txt": "committed\n" });
  write(join(path, "README.md"), "edited\n");
  await take(world, path);
  world.git(path, "reset", "-q", "--hard", "HEAD~");
  await take(world, path);
  world.git(path, "reset", "-q", "--hard", tip);
  await take(world, path);
  assert.deepEqual(await toldIn(world), ["README.md, 1 commit"]);
  write(join(path, "README.md"), "edited\n");
  await take(world, path);
  assert.deepEqual(await toldIn(world), []);
});

Deno.test("the latest loss comes back first, told or not, and a session's scratch file last", async () => {
  using world = new World();
  const { path } = world.repo();
  write(join(path, "README.md"), "meant to go\n");
  await take(world, path);
  world.git(path, "restore", ".");
  await take(world, path);
  const session = { reason: "tools", sessionId: "one" };
  write(join(path, "mine.md"), "cleaned away by the user\n");
  await take(world, path, session);
  world.git(path, "clean", "-qf");
  await take(world, path, { ...session, reason: "prompt" });
  write(join(path, "try.js"), "scratch\n");
  await take(world, path, session);
  Deno.removeSync(join(path, "try.js"));
  await take(world, path, session);
  for (const name of ["mine.md", "README.md", "try.js"]) {
    assert.deepEqual((await recover(world, path)).restored, [name]);
  }
});

Deno.test("recover in the wrong folder, or with a mistyped name, says what was lost", async () => {
  using world = new World();
  const repo = world.repo();
  const path = world.worktree(repo, "coupons");
  write(join(path, "README.md"), "edited\n");
  await take(world, path);
  world.git(path, "reset", "-q", "--hard");
  await take(world, path);
  const said = async (cwd, ...args) => {
    const { stdout, stderr } = await world.steward(["recover", ...args], { cwd });
    return stdout + stderr;
  };
  for (const cwd of [repo.path, world.home]) {
    assert.match(await said(cwd), /^coupons has lost README.md: steward recover \w{8}$/m);
  }
  assert.match(await said(repo.path, "cupons"), /Did you mean "coupons"\?/);
});

Deno.test("a file that was saved again unchanged is not where a copy moved or a stash went on", async () => {
  using world = new World();
  const { path } = world.repo();
  const saveAgain = (name) => Deno.utimeSync(join(path, name), 1_000_000, 1_000_000);

  for (const name of ["kept.txt", "copy.txt"]) write(join(path, name), "the same\n");
  await take(world, path);
  saveAgain("kept.txt");
  Deno.removeSync(join(path, "copy.txt"));
  assert.deepEqual((await recover(world, path))?.restored, ["copy.txt"]);

  write(join(path, "README.md"), "stashed\n");
  world.git(path, "stash", "-q");
  write(join(path, "README.md"), "other work\n");
  await take(world, path);
  saveAgain("README.md");
  world.git(path, "stash", "drop", "-q");
  await take(world, path);
  assert.deepEqual(await toldIn(world), ["1 stash"]);
});

Deno.test("a dismissed loss is no longer shown, and its bytes stay for the usual time", async () => {
  using world = new World();
  const repo = world.repo();
  const [{ path }, gone] = [repo, world.worktree(repo, "gone")];
  const ids = [];
  for (const root of [path, gone]) {
    write(join(root, "README.md"), `edited in ${root}\n`);
    ids.push((await take(world, root)).id);
  }
  world.git(path, "restore", ".");
  await take(world, path);
  world.git(path, "worktree", "remove", "--force", gone);
  const dismiss = async (...args) =>
    (await world.json(["recover", "--dismiss", ...args], { cwd: path })).dismissed.map(({ id }) =>
      id
    ).sort();
  const keptAfter = async (days) => {
    await tidy(world, { now: Date.now() + days * DAY });
    return ids.filter((id) => listSnapshots(world.places).some((one) => one.id === id));
  };

  assert.deepEqual(await dismiss("--dry-run"), ids.toSorted());
  assert.deepEqual(await dismiss(ids[0]), [ids[0]]);
  assert.deepEqual((await lossesOf(world)).map(({ path }) => path), [gone]);
  assert.deepEqual(await dismiss(), [ids[1]]);
  assert.deepEqual([await toldIn(world), await dismiss(), await recover(world, path)], [
    [],
    [],
    undefined,
  ]);
  assert.deepEqual(await keptAfter(13), ids);
  const to = join(world.root, "copy");
  await recover(world, ids[0], { to });
  assert.equal(read(join(to, "README.md")), `edited in ${path}\n`);
  assert.deepEqual(await keptAfter(31), []);
});

Deno.test("a record of the last release, which lists an overwritten file apart, is read", async () => {
  using world = new World();
  const { path } = world.repo();
  for (const name of [".env", "a.txt"]) write(join(path, name), `old ${name}\n`);
  const snapshot = await take(world, path);
  Deno.removeSync(join(path, "a.txt"));
  write(join(path, ".env"), "new\n");
  const lists = { files: ["a.txt"], tips: [], overwritten: [".env"] };
  const record = { version: 1, noticedAt: Date.now(), removed: false, ...lists, summary: "a.txt" };
  write(recordPath(snapshot, "loss"), JSON.stringify(record));
  assert.deepEqual((await lossesOf(world)).map(({ next }) => next), [
    `steward recover ${snapshot.id}`,
  ]);
  const { restored, overwritten } = await recover(world, path);
  assert.deepEqual([restored, overwritten.paths, await toldIn(world)], [["a.txt"], [".env"], []]);
});
