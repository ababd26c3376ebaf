import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { DAY } from "../../lib/base/clock.ts";
import { listLosses } from "../../lib/store/losses/losses.ts";
import { park, pruneEverything } from "../park/support.ts";
import { lossesOf, read, recover, take, tidy } from "../snapshot/support.ts";
import { Desk } from "../support/sessions.ts";
import { WINDOWS, World, write } from "../support/world.ts";
import { copyFiles, doWork, stateOf } from "./support.ts";

const remove = (path) => Deno.removeSync(path, { recursive: true });

function cloneAt(world, repo, path) {
  world.git(world.home, "config", "--global", `url.${repo.bare}.insteadOf`, repo.url);
  world.git(world.home, "clone", "-q", repo.url, path);
  return path;
}

const MOVES = {
  "renamed": (path) => `${path}-2`,
  "moved into a folder beside it": (path) => join(path, "..", "archive", "app"),
};
for (const [how, placeOf] of Object.entries(MOVES)) {
  Deno.test(`a project that is ${how} keeps its snapshots, and has lost nothing`, async () => {
    using world = new World();
    const repo = world.repo();
    const worktree = world.worktree(repo, "one");
    for (const path of [repo.path, worktree]) {
      write(join(path, "README.md"), "edited\n");
      await take(world, path);
    }
    const moved = placeOf(repo.path);
    Deno.mkdirSync(join(moved, ".."), { recursive: true });
    Deno.renameSync(repo.path, moved);
    assert.deepEqual(await lossesOf(world), []);

    const inner = join(moved, ".claude", "worktrees", "one");
    world.git(moved, "worktree", "repair", inner);
    for (const path of [moved, inner]) {
      world.git(path, "reset", "-q", "--hard");
      assert.deepEqual((await recover(world, path)).restored, ["README.md"]);
    }
    assert.equal((await recover(world, repo.path))?.id, undefined);
  });
}

Deno.test("a worktree that git has moved keeps its snapshots, under either name", async () => {
  using world = new World();
  const repo = world.repo();
  const [from, to] = [world.worktree(repo, "one"), join(world.home, "far", "two")];
  write(join(from, "README.md"), "edited\n");
  await take(world, from);
  Deno.mkdirSync(join(to, ".."));
  world.git(repo.path, "worktree", "move", from, to);
  assert.deepEqual(await lossesOf(world), []);
  for (const name of ["one", "two"]) {
    world.git(to, "reset", "-q", "--hard");
    await take(world, to);
    assert.equal((await recover(world, name)).path, to);
    assert.equal(read(join(to, "README.md")), "edited\n");
  }
});

Deno.test("two clones that both exist are never confused, even when one takes the other's path", async () => {
  using world = new World();
  const repo = world.repo();
  write(join(repo.path, "mine.md"), "first clone\n");
  await take(world, repo.path);
  const second = cloneAt(world, repo, join(world.home, "code", "second"));
  assert.equal(await recover(world, second), undefined);

  const old = `${repo.path}.old`;
  Deno.renameSync(repo.path, old);
  Deno.renameSync(second, repo.path);
  write(join(repo.path, "other.md"), "second clone\n");
  await take(world, repo.path);
  assert.deepEqual(await lossesOf(world), []);
  for (const [path, name] of [[old, "mine.md"], [repo.path, "other.md"]]) {
    world.git(path, "clean", "-fq");
    assert.deepEqual((await recover(world, path)).restored, [name]);
  }
});

Deno.test("another project at a deleted one's path gets none of its work", async () => {
  using world = new World();
  const { path } = world.repo();
  write(join(path, ".env"), "KEY=1\n");
  const { id } = await take(world, path);
  remove(path);
  world.repo("other", { folder: "app" });
  await assert.rejects(recover(world, id), /something else is there/);
  await take(world, path);
  assert.deepEqual((await lossesOf(world)).map(({ what }) => what), [".env"]);
  await assert.rejects(recover(world, id), /something else is there/);
  assert.ok(!existsSync(join(path, ".env")));
});

for (const hasRemote of [true, false]) {
  Deno.test(`a deleted project ${hasRemote ? "is cloned again" : "with no remote is rebuilt"}, with its worktree`, async () => {
    using world = new World();
    const repo = world.repo();
    world.git(world.home, "config", "--global", `url.${repo.bare}.insteadOf`, repo.url);
    const worktree = world.worktree(repo, "one");
    if (!hasRemote) world.git(repo.path, "remote", "remove", "origin");
    world.git(repo.path, "switch", "-qc", "side");
    const side = world.commit(repo.path, { "side.js": "" });
    world.git(repo.path, "switch", "-q", "main");
    write(join(repo.path, "README.md"), "stashed\n");
    world.git(repo.path, "stash", "-q");
    const paths = [repo.path, worktree];
    for (const path of paths) doWork(world, path);
    for (const path of paths) await take(world, path);
    const before = paths.map((path) => stateOf(world, path));
    remove(repo.path);

    assert.deepEqual((await lossesOf(world)).map(({ path }) => path).sort(), paths);
    const unasked = await world.steward(["recover", "one"]);
    assert.match(
      unasked.stderr,
      hasRemote ? /repository, cloned again from git@/ : /repository, rebuilt/,
    );
    assert.ok(!existsSync(repo.path));
    assert.deepEqual((await world.json(["recover", "one", "--yes"])).skipped, []);
    assert.deepEqual(paths.map((path) => stateOf(world, path)), before);
    assert.equal(world.git(repo.path, "rev-parse", "side"), side);
    assert.match(world.git(repo.path, "stash", "show", "-p"), /\+stashed/);
    assert.deepEqual(await lossesOf(world), []);
    world.git(repo.path, "fsck", "--strict");
  });
}

Deno.test("a store that was copied to another machine gives its work to a clone there", async () => {
  using there = new World({ homeName: "other user" });
  let repo, state;
  {
    using here = new World();
    repo = here.repo();
    const worktree = here.worktree(repo, "one");
    doWork(here, worktree);
    write(join(repo.path, ".env"), "KEY=primary\n");
    for (const path of [repo.path, worktree]) await take(here, path);
    state = stateOf(here, worktree);
    copyFiles(here.places.store, there.places.store);
    there.git(
      there.root,
      "clone",
      "-q",
      "--bare",
      repo.bare,
      repo.bare = join(there.root, "app.git"),
    );
  }
  const cwd = cloneAt(there, repo, join(there.home, "src", "shop"));
  for (const _ of ["the worktree", "the primary checkout"]) {
    await there.json(["recover", "--yes"], { cwd });
  }
  assert.equal(read(join(cwd, ".env")), "KEY=primary\n");
  assert.deepEqual(stateOf(there, join(cwd, ".claude", "worktrees", "one")), state);
  assert.deepEqual(await lossesOf(there), []);
});

/** Each does its worst, and gives the clone in which to restore. */
const DISASTERS = {
  "the client's folder": (desk, repo) => (remove(desk.places.config), repo.path),
  "the store and the client's folder": (desk, repo) => {
    [desk.places.config, desk.places.store].forEach(remove);
    return repo.path;
  },
  "its clone, which is made again elsewhere": (desk, repo) => {
    remove(repo.path);
    return cloneAt(desk, repo, join(desk.home, "elsewhere", "deep", "app"));
  },
  "its clone, of which another is known": async (desk, repo) => {
    remove(repo.path);
    remove(desk.places.config);
    const path = cloneAt(desk, repo, join(desk.home, "second"));
    await take(desk, path);
    return { path, cwd: desk.home };
  },
  "its clone": (_desk, repo) => (remove(repo.path), undefined),
  "its clone's name": (
    _desk,
    repo,
  ) => (Deno.renameSync(repo.path, `${repo.path}-2`), `${repo.path}-2`),
};
for (const [what, strike] of Object.entries(DISASTERS)) {
  Deno.test(`a park survives the loss of ${what}`, async () => {
    using desk = new Desk();
    const { path, repo, branch } = desk.session(desk.repo(), { name: "one" });
    desk.git(desk.home, "config", "--global", `url.${repo.bare}.insteadOf`, repo.url);
    // A branch that was pushed is no safe place: it is deleted once it is merged.
    desk.commit(path, { "pushed.js": "" });
    desk.git(path, "push", "-q", "origin", branch);
    doWork(desk, path);
    const before = stateOf(desk, path);
    const id = await park(desk, path);
    desk.git(repo.path, "push", "-q", "origin", `:${branch}`);
    pruneEverything(desk, repo);

    const struck = await strike(desk, repo);
    const clone = struck?.path ?? struck;
    const cwd = struck?.cwd ?? clone ?? desk.home;
    assert.deepEqual(
      (await desk.json(["park", "--list"], { cwd })).map(({ id, problem }) => [id, problem]),
      [[id, null]],
    );
    const restored = await desk.json(["restore", "one"], { cwd });
    assert.equal(restored.path, join(clone ?? repo.path, ".claude", "worktrees", "one"));
    assert.deepEqual(stateOf(desk, restored.path), before);
    desk.git(restored.path, "fsck", "--strict");
  });
}

Deno.test("a park of a project with no remote survives its clone, or else the store", async () => {
  for (const lost of ["clone", "store"]) {
    using desk = new Desk();
    const { path, repo } = desk.session(desk.repo());
    desk.git(repo.path, "remote", "remove", "origin");
    doWork(desk, path);
    const before = stateOf(desk, path);
    const id = await park(desk, path);
    pruneEverything(desk, repo);
    remove(lost === "clone" ? repo.path : desk.places.store);
    await desk.json(["restore", id], { cwd: lost === "clone" ? desk.home : repo.path });
    assert.deepEqual(stateOf(desk, path), before, lost);
    assert.equal(desk.git(repo.path, "status", "-sb"), "## main");
  }
});

Deno.test("a project that cannot be read is named, is not lost, and stops no other's work", {
  ignore: WINDOWS,
}, async () => {
  using world = new Desk();
  const shut = world.repo("shut", { folder: "guarded/shut" });
  await park(world, world.worktree(shut, "parked"));
  for (const path of [shut.path, world.worktree(shut, "one")]) {
    write(join(path, "draft.md"), "only here\n");
    await take(world, path);
  }
  // A loop of links fails as a folder does that the system guards, and it does so for root too.
  const folder = join(shut.path, "..");
  Deno.renameSync(folder, join(world.root, "aside"));
  Deno.symlinkSync(folder, folder);

  const repo = world.repo();
  const { path } = repo;
  await world.json(["restore", await park(world, world.worktree(repo, "two"))]);
  const { stdout, stderr } = await world.steward(["status", "--offline"]);
  assert.match(`${stdout}${stderr}`, /guarded.shut/);
  assert.doesNotMatch(stderr, /^error/m);
  write(join(path, "README.md"), "edited\n");
  await take(world, path);
  world.git(path, "reset", "-q", "--hard");
  assert.deepEqual((await world.json(["recover", "--yes"], { cwd: path })).restored, ["README.md"]);
  assert.equal((await world.steward(["snapshot", "--list", "--all"])).code, 0);
  await tidy(world, { now: Date.now() + 400 * DAY });
  const { losses, unreadable } = await listLosses(world.places, Date.now());
  assert.deepEqual([losses, unreadable.map((why) => why.includes(shut.path))], [[], [true, true]]);

  Deno.removeSync(folder);
  Deno.renameSync(join(world.root, "aside"), folder);
  world.git(shut.path, "clean", "-fq");
  assert.deepEqual((await recover(world, shut.path)).restored, ["draft.md"]);
});
