import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { listRepositories, repositoryPath } from "../../lib/store/objects/repository.ts";
import { parkedCommits } from "../../lib/store/parks/lookup.ts";
import { readBranchCopies, saveBranch } from "../../lib/store/parks/branches.ts";
import { park, pruneEverything } from "../park/support.ts";
import { assertSound, collectGarbage, isStored, read, recover, take } from "../snapshot/support.ts";
import { Desk } from "../support/sessions.ts";
import { World, write } from "../support/world.ts";
import { damageBlob } from "./support.ts";

const SECRET = "KEY=hunter2\n";

/** Whether a pack of history in the store has a text, once it is unpacked. */
async function isInHistory(world, text) {
  const scratch = join(world.root, `unpacked-${crypto.randomUUID()}.git`);
  world.git(world.root, "init", "-q", "--bare", scratch);
  let packs = 0;
  for (
    const folder of listRepositories(world.places).map((name) => repositoryPath(world.places, name))
  ) {
    for (
      const [, id] of world.git(folder, "rev-list", "--objects", "--all").matchAll(
        /^(\w+) history\/.+/gm,
      )
    ) {
      const script = 'git --git-dir="$0" cat-file blob "$1" | git --git-dir="$2" unpack-objects';
      assert.equal((await world.spawn("sh", ["-c", script, folder, id, scratch]).finished).code, 0);
      packs++;
    }
  }
  assert.ok(packs > 0);
  return world.git(scratch, "cat-file", "--batch-all-objects", "--batch").includes(text);
}

Deno.test("forgetting takes a content under every name, from parks too, and leaves all else", async () => {
  using desk = new Desk();
  const repo = desk.repo();
  const parked = desk.session(repo).path;
  const head = desk.commit(parked, { "feature.js": "unpushed\n" });
  desk.git(parked, "add", write(join(parked, "staged.txt"), SECRET));
  write(join(parked, "draft.md"), "stays in the park\n");
  const id = await park(desk, parked);
  write(join(repo.path, "keys.txt"), SECRET);
  write(join(repo.path, "empty"), "");
  write(join(repo.path, "draft.md"), "stays in the snapshot\n");
  const first = await take(desk, repo.path);
  Deno.renameSync(join(repo.path, "keys.txt"), join(repo.path, ".env"));
  const second = await take(desk, repo.path);
  write(join(repo.path, ".env"), "");
  const third = await take(desk, repo.path);

  const forget = ["snapshot", "--forget", join(repo.path, ".env")];
  const { code, stderr } = await desk.steward(forget);
  assert.deepEqual([code, /saved as: .env, keys.txt, staged.txt/.test(stderr)], [1, true], stderr);
  // As from a variable that is not set.
  assert.equal(
    (await desk.steward(["snapshot", "--forget", "", "--yes"], { cwd: repo.path })).code,
    2,
  );
  assert.deepEqual([isStored(desk, "hunter2"), await isInHistory(desk, "hunter2")], [true, true]);
  assert.deepEqual((await desk.json([...forget, "--yes"])).forgotten, [
    third.id,
    second.id,
    first.id,
    id,
  ]);
  assert.deepEqual([isStored(desk, "hunter2"), await isInHistory(desk, "hunter2")], [false, false]);
  assert.equal((await assertSound(desk)).length, 3);
  assert.deepEqual((await recover(desk, first.id, { to: join(desk.root, "out") })).restored, [
    "draft.md",
    "empty",
  ]);

  // The second copy has forgotten it too.
  Deno.removeSync(desk.places.store, { recursive: true });
  pruneEverything(desk, repo);
  await desk.json(["restore", id], { cwd: repo.path });
  assert.deepEqual([isStored(desk, "hunter2"), await isInHistory(desk, "hunter2")], [false, false]);
  assert.equal(desk.git(parked, "status", "--short"), "?? draft.md");
  assert.equal(desk.git(parked, "rev-parse", "HEAD"), head);
});

Deno.test("forgetting a file takes it out of the unpushed commits that were copied", async () => {
  using world = new World();
  const { path } = world.repo();
  world.commit(path, { "token.txt": SECRET });
  await take(world, path);
  world.git(path, "reset", "-q", "--hard", "HEAD~");
  const head = world.commit(path, { "feature.js": "" });
  await take(world, path);
  await world.json(["snapshot", "--forget", join(path, "token.txt"), "--yes"]);
  assert.equal(await isInHistory(world, "hunter2"), false);
  world.git(path, "reset", "-q", "--hard", "HEAD~");
  collectGarbage(world, path);
  const { branches } = await recover(world, path);
  assert.equal(world.git(path, "rev-parse", branches[0]), head);
});

Deno.test("forgetting a checkout takes its snapshots whole, and no other's", async () => {
  using world = new World();
  const repo = world.repo();
  const [gone, kept] = ["gone", "kept"].map((name) => world.worktree(repo, name));
  for (const path of [gone, kept]) {
    write(join(path, ".env"), "KEY=shared\n");
    write(join(path, "own.md"), `only in ${path}`);
    await take(world, path);
  }
  await world.json(["snapshot", "--forget", "--yes"], { cwd: gone });
  assert.ok(!isStored(world, `only in ${gone}`));
  world.git(kept, "clean", "-fxq");
  await recover(world, kept);
  assert.equal(read(join(kept, ".env")), "KEY=shared\n");
  assert.ok(!existsSync(join(world.places.store, "forgetting.json")));
});

Deno.test("forgetting a file takes it out of the branches that clean has deleted", async () => {
  using world = new World();
  const { path } = world.repo();
  const id = world.commit(path, { "token.txt": SECRET });
  const branch = { primary: path, name: "old", id, settings: [] };
  await saveBranch(world.places, "000001-run", branch);
  const { forgotten } = await world.json([
    "snapshot",
    "--forget",
    join(path, "token.txt"),
    "--yes",
  ]);
  assert.deepEqual([await isInHistory(world, "hunter2"), forgotten], [false, ["old"]]);
});

Deno.test("forgetting a file that began as a copy of a tracked one harms no park", async () => {
  using desk = new Desk();
  const repo = desk.repo("app", { files: { ".env.example": "KEY=\n" } });
  const parked = desk.session(repo).path;
  const id = await park(desk, parked);
  for (const text of ["KEY=\n", SECRET]) {
    write(join(repo.path, ".env"), text);
    await take(desk, repo.path);
  }
  await desk.json(["snapshot", "--forget", join(repo.path, ".env"), "--yes"]);
  await desk.json(["restore", id]);
  assert.equal(desk.git(parked, "status", "--short"), "");
});

Deno.test("a park that has the content only in its commits is named before it is changed", async () => {
  using desk = new Desk();
  const repo = desk.repo();
  const parked = desk.session(repo).path;
  desk.commit(parked, { "token.txt": SECRET });
  const head = desk.commit(parked, { "token.txt": "" });
  const id = await park(desk, parked);
  const forget = ["snapshot", "--forget", write(join(repo.path, ".env"), SECRET)];
  assert.equal((await desk.steward(forget)).code, 1);
  assert.deepEqual((await desk.json([...forget, "--yes"])).forgotten, [id]);
  // The branch is now the only whole copy of its commits.
  const kept = await parkedCommits(desk.places, join(repo.path, ".git"), new Map());
  assert.ok(!kept.includes(head));
});

Deno.test("a damaged copy of a cleaned branch is named, and the others still forget", async () => {
  for (const part of ["contents", "history"]) {
    using world = new World();
    const { path } = world.repo();
    const id = world.commit(path, { "feature.js": "unpushed\n" });
    await saveBranch(world.places, "000001-run", { primary: path, name: "old", id, settings: [] });
    const [{ copy, packs }] = await Array.fromAsync(readBranchCopies(world.places));
    const store = repositoryPath(world.places, copy.repository);
    const contents = world.git(store, "rev-parse", `${copy.commit}:contents.json`);
    damageBlob(world, copy, part === "contents" ? contents : packs[0].blob);
    world.git(path, "reset", "-q", "--hard", "HEAD~");
    const secret = write(join(path, ".env"), SECRET);
    write(join(path, "draft.md"), "stays\n");
    const saved = await take(world, path);

    const { code, stderr } = await world.steward(["snapshot", "--forget", secret, "--yes"]);
    assert.deepEqual(
      [code, /cleaned branch old, which is damaged/.test(stderr)],
      [1, true],
      stderr,
    );
    const { restored } = await recover(world, saved.id, { to: join(world.root, "out") });
    assert.deepEqual(restored, ["draft.md"]);
    assert.ok(!existsSync(join(world.places.store, "forgetting.json")));
  }
});
