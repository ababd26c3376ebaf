// The config folder, or the home, is a repository of dotfiles.

import assert from "node:assert/strict";
import { join, relative } from "node:path";
import { openTransit } from "../../lib/commands/park/transit.ts";
import { fireHook, noteSaying } from "../support/hooks.ts";
import { WINDOWS, World, write } from "../support/world.ts";
import { Session } from "./session.ts";

const test = (name, fn) => Deno.test(name, { ignore: WINDOWS }, fn);

/** A session on a branch of a new repository at `path`, which has a remote. */
function dotfilesAt(world, path) {
  const bare = join(world.root, "dotfiles.git");
  world.git(world.root, "init", "-q", "--bare", bare);
  world.git(path, "init", "-q");
  world.commit(path, { ".gitignore": "/code\n", "notes.md": "one\n" });
  world.git(path, "remote", "add", "origin", bare);
  world.git(path, "push", "-q", "-u", "origin", "main");
  world.git(path, "switch", "-q", "-c", "dates");
  return new Session(world, { path, bare });
}

/** What a release that hid nothing from git has left. */
const EARLIER = {
  "steward/snapshots/content/abc": "a copy\n",
  "handoffs/app/one.md": "# Handoff\n",
  "sessions/app/events.jsonl": "{}\n",
  "steward-plugin/hooks/run.sh": "exit\n",
};

async function privacy(world) {
  const { stdout } = await world.steward(["doctor", "--json"]);
  return JSON.parse(stdout).find(({ subject }) => subject === "privacy");
}

for (const place of ["config", "home"]) {
  test(`nothing that Steward stores shows in the status of a repository at the ${place} folder`, async () => {
    using world = new World();
    const dotfiles = dotfilesAt(world, world.places[place]);
    const app = Session.on(world).write({ ".env": "KEY=1\n", "a.txt": "a" });
    assert.equal((await app.steward(["snapshot"])).code, 0);
    assert.equal(dotfiles.git("status", "--porcelain"), "");
    assert.equal((await app.steward(["mailbox", "write", "-"], noteSaying("Go on"))).code, 0);
    assert.equal((await app.run()).ok, true);
    assert.equal(app.events().length, 1);
    const transit = join(dotfiles.cwd, ".steward-transit", "id.out");
    openTransit(transit);
    write(join(transit, ".env"), "KEY=1\n");
    assert.equal(dotfiles.git("status", "--porcelain"), "");

    const clients = write(join(world.places.sessions, "1.json"), "{}");
    assert.equal(
      dotfiles.git("status", "--porcelain", "-uall"),
      `?? ${relative(dotfiles.cwd, clients)}`,
    );
  });
}

test("the start of a session hides what an earlier release left, and keeps the user's rules", async () => {
  using world = new World();
  const dotfiles = dotfilesAt(world, world.places.config).write(EARLIER);
  dotfiles.write({ "steward/.gitignore": "*\n!settings.json\n", "steward/settings.json": "{}" });
  const before = await privacy(world);
  assert.deepEqual([before.status, before.found.split("\n").length], ["limited", 3]);
  await fireHook(world, "SessionStart", { source: "resume" });
  assert.equal(dotfiles.git("status", "--porcelain", "-uall"), "?? steward/settings.json");
  assert.equal((await privacy(world)).status, "ok");
});

test("sds commits none of Steward's data, be it untracked, staged, tracked or named", async () => {
  using world = new World();
  const dotfiles = dotfilesAt(world, world.places.config);
  world.commit(dotfiles.cwd, { "steward/marks/old.json": "1", "steward/settings.json": "{}" });
  dotfiles.git("push", "-q", "origin", "dates");
  dotfiles.write({ ...EARLIER, "steward/marks/old.json": "2", "notes.md": "two\n" });
  dotfiles.write({ "steward/settings.json": "{ }", "a/.steward-transit/id.out/b.txt": "b" });
  dotfiles.git("add", "steward/snapshots");
  const { tree } = await dotfiles.run("--include", "handoffs/app/one.md");
  assert.deepEqual(dotfiles.committed(), ["notes.md", "steward/settings.json"]);
  assert.equal(dotfiles.pushed(), dotfiles.head());
  assert.match(tree.details.join("\n"), /left out steward\/: Steward's own data/);

  const { status, found, fix } = await privacy(world);
  assert.deepEqual([status, /tracks 2 files/.test(found), /rotate/.test(fix)], [
    "fault",
    true,
    true,
  ]);
  const untrack = fix.split("\n").find((line) => line.startsWith("git "));
  assert.equal((await world.spawn("sh", ["-c", untrack]).finished).code, 0);
  assert.notEqual((await privacy(world)).status, "fault");
  await dotfiles.run();
  const pushed = dotfiles.filesIn(dotfiles.repo.bare);
  assert.deepEqual(pushed, [".gitignore", "notes.md", "steward/settings.json"]);
  assert.equal(dotfiles.read("steward/marks/old.json"), "2");
});

test("sds pushes no commit that holds Steward's data, whatever the answer", async () => {
  using world = new World();
  const dotfiles = dotfilesAt(world, world.places.config);
  world.commit(dotfiles.cwd, EARLIER);
  dotfiles.git("rm", "-rq", "--cached", "steward", "handoffs", "sessions", "steward-plugin");
  const { tree } = await dotfiles.run("--on-risky", "push");
  assert.match(tree.details.join("\n"), /Unpushed commits hold Steward's own data/);
  assert.equal(dotfiles.pushed(), "");
});
