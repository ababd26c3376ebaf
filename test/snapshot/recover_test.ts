import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { applyRecovery } from "../../lib/commands/recover/apply.ts";
import { planWorktreeRecovery } from "../../lib/commands/recover/choose.ts";
import { listLosses } from "../../lib/store/losses/losses.ts";
import { snapshot as tree, WINDOWS, World, write } from "../support/world.ts";
import { collectGarbage, lossesOf, read, recover, take } from "./support.ts";

const filesOf = (path) =>
  tree(path, { times: false, skip: (name) => /^(\.git|node_modules)\b/.test(name) });

/** Work of every kind that exists nowhere else. */
function work(world, path) {
  world.commit(path, { "feature.js": "one\n", "gone.js": "to be deleted\n" });
  write(join(path, "README.md"), "staged\n");
  write(join(path, "both.js"), "staged form\n");
  world.git(path, "add", "README.md", "both.js");
  write(join(path, "both.js"), "later form\n");
  write(join(path, "src/app.js"), "edited\n");
  write(join(path, "new/한글 name.txt"), "untracked\n");
  write(join(path, ".env"), "KEY=1\n");
  write(join(path, "node_modules/left/index.js"), "rebuildable\n");
  Deno.removeSync(join(path, "gone.js"));
  if (WINDOWS) return;
  Deno.chmodSync(write(join(path, "run.sh"), "#!/bin/sh\n"), 0o755);
  Deno.symlinkSync("src/app.js", join(path, "link"));
}

Deno.test("a worktree comes back as it was, after its branch was deleted and its commits pruned", async () => {
  using world = new World();
  const repo = world.repo();
  const path = world.worktree(repo, "coupons");
  work(world, path);
  const state = () => [
    filesOf(path),
    world.git(path, "status", "-sb"),
    world.git(path, "ls-files", "-s"),
    world.git(path, "log"),
  ];
  const before = state();
  const { id, files } = await world.json(["snapshot", path]);
  assert.equal(files, WINDOWS ? 5 : 7);
  await take(world, path, { sessionId: "a1b2c3d4-0000" });
  world.git(repo.path, "worktree", "remove", "--force", path);
  world.git(repo.path, "branch", "-D", "claude/coupons");
  collectGarbage(world, repo.path);

  const [{ snapshot: _, at: __, what, ...loss }] = await lossesOf(world);
  const next = `steward recover ${id}`;
  assert.deepEqual(loss, {
    path,
    branch: "claude/coupons",
    sessionIds: ["a1b2c3d4-0000"],
    removed: true,
    next,
    needsRewind: false,
  });
  assert.match(what, /and \d more, 1 commit$/);
  const [row] = await world.json(["snapshot", "--list"], { cwd: repo.path });
  assert.deepEqual([row.id, row.lost, row.branch], [id, true, "claude/coupons"]);

  const unasked = await world.steward(["recover", "coupons"]);
  assert.deepEqual([unasked.code, existsSync(path)], [1, false]);
  assert.match(unasked.stderr, /the worktree, on branch claude\/coupons[^]*\.env[^]*--yes/);
  const outcome = await world.json(["recover", "coupons", "--yes"]);
  assert.deepEqual([outcome.id, outcome.skipped, outcome.branches], [id, [], ["claude/coupons"]]);
  assert.deepEqual(state(), before);
  assert.ok(!existsSync(join(path, "node_modules")));
  assert.deepEqual(await lossesOf(world), []);
  world.git(repo.path, "fsck", "--strict");

  // Only its folder goes this time, and git still has it on record.
  world.git(repo.path, "worktree", "lock", path);
  Deno.removeSync(path, { recursive: true });
  await applyRecovery(world.places, await planWorktreeRecovery(world.places, path));
  assert.deepEqual(state(), before);

  for (const name of ["a1b2", "claude/coupons", "APP/coupons", repo.path]) {
    world.git(repo.path, "worktree", "remove", "--force", "--force", path);
    await recover(world, name);
    assert.deepEqual(filesOf(path), before[0], name);
  }
});

Deno.test("recovery in place moves no branch, leaves the index and newer work, and says what it left", async () => {
  using world = new World();
  const { path } = world.repo();
  work(world, path);
  write(join(path, "package.json"), '{"mine": 1}\n');
  const tip = world.git(path, "rev-parse", "HEAD");
  const { id } = await take(world, path);
  world.git(path, "reset", "-q", "--hard", "origin/main");
  world.git(path, "clean", "-qfdx");
  await take(world, path);
  collectGarbage(world, path);
  world.commit(path, { "package.json": '{"newer": 1}\n' });
  write(join(path, "src/app.js"), "newer work\n");
  const elsewhere = write(join(world.root, "elsewhere", "keep"), "");
  if (!WINDOWS) Deno.symlinkSync(join(elsewhere, ".."), join(path, "new"));
  const fixed = () => [world.git(path, "rev-parse", "main"), world.git(path, "ls-files", "-s")];
  const before = fixed();

  const { restored, skipped, branches } = await recover(world, path);
  assert.deepEqual(restored.slice(0, 3), [".env", "README.md", "both.js"]);
  assert.deepEqual(Object.fromEntries(skipped.map(({ path, reason }) => [path, reason])), {
    "both.js": "the staged version, which differed",
    "package.json": "a newer commit has changed it",
    "src/app.js": "changed since",
    ...WINDOWS ? {} : { "new/한글 name.txt": "a file or link is in its folder's place" },
  });
  assert.deepEqual([branches, world.git(path, "rev-parse", branches[0])], [
    ["recovered-main"],
    tip,
  ]);
  assert.deepEqual([fixed(), read(join(path, "src/app.js"))], [before, "newer work\n"]);
  const again = await recover(world, path);
  assert.deepEqual([again.restored, again.branches, again.skipped], [[], [], skipped]);

  const copy = join(world.root, "copy");
  const only = ["--file", "both.js", "--file", "src"];
  await world.json(["recover", id, "--to", copy, ...only]);
  assert.deepEqual(
    ["both.js", "both.js.staged", "src/app.js"].map((name) => read(join(copy, name))),
    ["later form\n", "staged form\n", "edited\n"],
  );
  await assert.rejects(recover(world, id, { to: copy }), /not an empty folder/);
  await assert.rejects(recover(world, id, { files: ["nope"] }), /has no such file/);
  await assert.rejects(recover(world, "nobody"), /no snapshot, park, worktree or session/);
  const { stdout } = await world.steward(["recover", id, "--diff", "--file", "app.js"], {
    cwd: join(path, "src"),
  });
  assert.equal(
    stdout,
    `--- src/app.js (now)\n+++ src/app.js (${id})\n@@ -1 +1 @@\n-newer work\n+edited\n`,
  );
});

Deno.test("dropped stashes, deleted branches, hidden edits, CRLF files and overwritten secrets come back", async () => {
  using world = new World();
  const { path } = world.repo("app", {
    files: { ".gitattributes": "*.bat eol=crlf\n", "a.bat": "a\n" },
  });
  world.git(path, "switch", "-qc", "side");
  const side = world.commit(path, { "side.js": "side\n" });
  world.git(path, "switch", "-q", "main");
  for (const name of ["older", "newer"]) {
    write(join(path, name), name);
    world.git(path, "stash", "-qum", name);
  }
  world.git(path, "update-index", "--assume-unchanged", "README.md");
  write(join(path, "README.md"), "hidden\n");
  write(join(path, "a.bat"), "b\r\n");
  write(join(path, ".env"), "KEY=real\n");
  world.git(path, "add", write(join(path, "b.txt"), "staged\n"));
  write(join(path, "b.txt"), "edited after staging\n");
  await take(world, path);
  world.git(path, "stash", "drop", "-q", "stash@{1}");
  world.git(path, "branch", "-D", "side");
  world.git(path, "update-index", "--no-assume-unchanged", "README.md");
  world.git(path, "checkout", "--", ".");
  write(join(path, ".env"), "KEY=example\n");
  collectGarbage(world, path);

  assert.deepEqual((await world.json(["recover", path, "--dry-run"])).overwritten.paths, [".env"]);
  const { restored, branches, stashes } = await recover(world, path);
  assert.deepEqual([restored, branches, stashes], [["README.md", "a.bat", "b.txt"], ["side"], [
    "On main: older",
  ]]);
  assert.deepEqual(
    [world.git(path, "rev-parse", "side"), world.git(path, "show", "stash^3:older")],
    [side, "older"],
  );
  const { stdout } = await world.steward(["recover"], { cwd: path });
  const [, id] = /steward rewind (\w+) --file \.env$/m.exec(stdout);
  for (const name of [id, path]) {
    const to = Deno.makeTempDirSync({ dir: world.root });
    await recover(world, name, { to, files: [".env"] });
    assert.deepEqual([read(join(to, ".env")), read(join(path, ".env"))], [
      "KEY=real\n",
      "KEY=example\n",
    ]);
  }
});

Deno.test("edits, moves, commits, stashes, switches and rewritten history are no loss", async () => {
  using world = new World();
  const repo = world.repo();
  const { path } = repo;
  const git = (...args) => world.git(path, ...args);
  const edit = (name, text) => write(join(path, name), text);
  const steps = {
    edit: () => [edit("README.md", "1\n"), edit("a.txt", "a\n")],
    "edit again": () => edit("README.md", "2\n"),
    move: () => Deno.renameSync(join(path, "a.txt"), join(path, "b.txt")),
    stage: () => [git("add", "-A"), edit("README.md", "3\n")],
    "edit and commit": () => [edit("README.md", "4\n"), git("commit", "-qam", "One")],
    "edit more": () => [edit("README.md", "5\n"), edit("c.txt", "c\n")],
    "edit and stash": () => [edit("README.md", "6\n"), git("stash", "-qu")],
    apply: () => git("stash", "apply", "-q"),
    "restore what the stash has": () => [git("restore", "."), git("clean", "-qf")],
    pop: () => git("stash", "pop", "-q"),
    amend: () => [git("add", "-A"), git("commit", "-q", "--amend", "-m", "Other words")],
    branch: () => [git("switch", "-qc", "side", "origin/main"), world.commit(path, { "s": "s" })],
    "commit again": () => world.commit(path, { "s": "s2" }),
    rebase: () => git("rebase", "-q", "main"),
    "soft reset": () => git("reset", "-q", "--soft", "HEAD~2"),
    "commit as one": () => git("commit", "-qm", "Both"),
    "squash and delete": () => {
      git("switch", "-q", "main");
      git("merge", "-q", "--squash", "side");
      git("commit", "-qm", "Squashed");
      git("branch", "-D", "side");
    },
    push: () => git("push", "-q"),
  };
  for (const [name, step] of Object.entries(steps)) {
    step();
    await take(world, path);
    assert.equal(await recover(world, path), undefined, name);
  }

  // Nor is a worktree that was moved or parked, or that had only a copy of the primary one's file.
  const [moved, parked, copied] = ["moved", "parked", "copied"].map((name) =>
    world.worktree(repo, name)
  );
  edit(".env", "copied");
  for (const one of [moved, parked, copied]) {
    write(join(one, ".env"), one === copied ? "copied" : one);
    await take(world, one);
  }
  git("worktree", "move", moved, `${moved}-on`);
  git("worktree", "remove", copied);
  await world.json(["park", parked, "--yes"]);
  assert.deepEqual(await listLosses(world.places, Date.now()), { losses: [], unreadable: [] });
  const outcome = await world.json(["recover", "parked", "--yes"]);
  assert.deepEqual([outcome.id.startsWith("parked-"), read(join(parked, ".env"))], [true, parked]);
});

Deno.test("a worktree comes back with a file in a folder's place, the reverse, and staged modes", async () => {
  using world = new World();
  const repo = world.repo();
  const path = world.worktree(repo, "one");
  for (const name of ["README.md", "src"]) Deno.removeSync(join(path, name), { recursive: true });
  write(join(path, "README.md/inner.md"), "in a folder\n");
  write(join(path, "src"), "a file\n");
  const blob = world.git(path, "rev-parse", "HEAD:README.md");
  for (const mode of ["120000", "100755"]) {
    world.git(path, "update-index", "--add", "--cacheinfo", `${mode},${blob},${mode}`);
    write(join(path, mode), "not as staged\n");
  }
  const state = () => [filesOf(path), world.git(path, "ls-files", "-s")];
  const before = state();
  await take(world, path);
  world.git(repo.path, "worktree", "remove", "--force", path);
  assert.deepEqual([(await recover(world, path)).skipped, state()], [[], before]);
});

Deno.test("a diff has the tracked files that were clean then, and differ now", async () => {
  using world = new World();
  const { path } = world.repo();
  write(join(path, "draft.md"), "draft\n");
  const { id } = await take(world, path);
  world.commit(path, { "package.json": "[]\n" });
  write(join(path, "README.md"), "edited\n");
  Deno.removeSync(join(path, "src/app.js"));
  const diff = async (...args) =>
    (await world.json(["recover", id, "--diff", ...args], { cwd: path })).files;
  assert.deepEqual((await diff()).map(({ path }) => path), [
    "README.md",
    "package.json",
    "src/app.js",
  ]);
  assert.deepEqual((await diff("--file", "README.md")).map(({ diff }) => diff), [
    `--- README.md (now)\n+++ README.md (${id})\n@@ -1 +1 @@\n-edited\n+# app\n`,
  ]);
  assert.deepEqual(await diff("--file", ".gitignore"), []);
});
