import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { DAY } from "../../lib/base/clock.ts";
import {
  collectGarbage,
  isStored,
  lossesOf,
  read,
  recover,
  take,
  tidy,
} from "../snapshot/support.ts";
import { addRows, inspectDatabase, openDatabase } from "../support/database.ts";
import { snapshot, World, write } from "../support/world.ts";
import { Conversation, filesOf, rewind } from "./support.ts";

function start(world, options) {
  const repo = world.repo("app", options);
  const cwd = world.worktree(repo, "cart");
  return { repo, cwd, session: new Conversation(world, cwd), at: (path) => join(cwd, path) };
}

Deno.test("rewind asks, puts back files of every kind, touches nothing of git's, and is undone", async () => {
  using world = new World();
  const { repo, cwd, session, at } = start(world);
  Deno.chmodSync(write(at(".env"), "KEY=mine\n"), 0o600);
  write(at("draft.md"), "Untracked\n");
  await session.turn("Run the codemod", () => {
    world.commit(cwd, { "src/app.js": "changed();\n", "new/deep/file.js": "new\n" });
    Deno.chmodSync(write(at(".env"), "KEY=example\n"), 0o644);
    Deno.removeSync(at("README.md"));
    Deno.symlinkSync("draft.md", at("link"));
    write(at("node_modules/left/index.js"), "installed\n");
  });
  const [latest, git] = [filesOf(cwd), snapshot(join(repo.path, ".git"))];

  const unasked = await world.steward(["rewind", "cart", "--before", "1"]);
  assert.match(unasked.stderr, /Would rewind[^]*remove +link[^]*1 commit made since[^]*--yes/);
  const preview = await world.json(["rewind", "--before", "1", "--dry-run"], { cwd });
  assert.deepEqual(filesOf(cwd), latest);

  const done = await world.json(["rewind", "cart", "--before", "1", "--yes"]);
  assert.deepEqual(done, { ...preview, dryRun: false, undo: done.undo });
  assert.deepEqual(done.written, [".env", "README.md", "src/app.js"]);
  assert.deepEqual(filesOf(cwd), session.sent[0]);
  assert.deepEqual([existsSync(at("new")), existsSync(at("node_modules/left"))], [false, true]);
  assert.deepEqual(snapshot(join(repo.path, ".git")), git);
  assert.deepEqual(await lossesOf(world), []);

  const { stdout } = await world.steward(["rewind", done.undo, "--yes"]);
  assert.match(stdout, /To undo this: steward rewind \w{8}\n$/);
  assert.deepEqual(filesOf(cwd), latest);
  assert.deepEqual((await world.json(["rewind", done.id, "--file", ".env", "--yes"])).written, [
    ".env",
  ]);

  for (
    const [args, message] of [
      [["cart"], /Add --before N/],
      [["cart", "--before", "2"], /has 1 prompt/],
      [["cart", "--before", "0"], /1 or more/],
      [[done.id, "--before", "1"], /is a snapshot/],
      [[done.id, "--file", "nope"], /no snapshot has such a file/],
    ]
  ) assert.match((await world.steward(["rewind", ...args, "--yes"])).stderr, message);
});

Deno.test("a prompt can be gone back to for 14 days, though its commit was amended and pruned", async () => {
  using world = new World();
  const { cwd, session } = start(world);
  await session.turn("Commit", () => {
    Deno.chmodSync(write(join(cwd, "run.sh"), "first\n"), 0o755);
    world.commit(cwd, {});
  });
  await session.turn("Push", () => world.git(cwd, "push", "-q", "-u", "origin", "HEAD"));
  await session.turn("Amend", () => {
    write(join(cwd, "run.sh"), "second\n");
    world.git(cwd, "commit", "-qa", "--amend", "-m", "Amended");
    world.git(cwd, "push", "-qf");
  });
  const pruned = world.git(cwd, "rev-parse", "HEAD@{1}");
  collectGarbage(world, cwd);
  await tidy(world, { now: Date.now() + 13 * DAY });
  for (const number of [2, 1, 3]) {
    const args = ["rewind", session.id, "--before", `${number}`];
    const { written } = await world.json([...args, "--dry-run"]);
    assert.deepEqual((await world.json([...args, "--yes"])).written, written);
    assert.deepEqual(filesOf(cwd), session.sent[number - 1]);
  }
  assert.notEqual(world.tryGit(cwd, "cat-file", "-e", pruned).code, 0);
});

Deno.test("committed files come back with the line endings that they had on disk", async () => {
  using world = new World();
  const { cwd, session } = start(world, { files: { ".gitattributes": "*.js text eol=crlf\n" } });
  assert.match(read(join(cwd, "src/app.js")), /\r\n/);
  await session.turn("Go", () => world.commit(cwd, { "src/app.js": "other();\r\n" }));
  const latest = filesOf(cwd);
  const { undo } = await rewind(world, session.id, 1);
  assert.deepEqual(filesOf(cwd), session.sent[0]);
  await rewind(world, undo);
  assert.deepEqual(filesOf(cwd), latest);
});

Deno.test("what no snapshot holds, then or now, is neither overwritten nor removed", async () => {
  using world = new World();
  const { cwd, session, at } = start(world);
  write(join(world.places.steward, "settings.json"), '{"snapshotFileMegabytes": 1}');
  const large = "x".repeat(1_100_000);
  write(at("grows.txt"), "small");
  write(at("shrinks.txt"), large);
  write(at(".env"), "forgotten\n");
  write(at("plain.txt"), "before");
  const work = {
    "grows.txt": large,
    "shrinks.txt": "small",
    "made.txt": large,
    "plain.txt": "after",
  };
  await session.turn("Go", work);
  await world.json(["snapshot", "--forget", ".env", "--yes"], { cwd });
  const { written, removed, skipped } = await rewind(world, session.id, 1);
  assert.deepEqual([written, removed], [["plain.txt"], []]);
  assert.deepEqual(skipped.map(({ path }) => path).sort(), [
    ".env",
    "grows.txt",
    "made.txt",
    "shrinks.txt",
  ]);
  assert.deepEqual([read(at("grows.txt")), read(at("shrinks.txt"))], [large, "small"]);

  write(join(world.places.steward, "settings.json"), '{"snapshots": false}');
  await assert.rejects(rewind(world, session.id, 1), /cannot be saved first/);
});

Deno.test("another session's files are named and left, unless they are asked for", async () => {
  using world = new World();
  const { cwd, session } = start(world);
  const other = new Conversation(world, cwd);
  await other.begin("Killed in mid-turn, earlier");
  await session.turn("Mine", { "mine.js": "1", "both.js": "1" });
  const later = new Conversation(world, cwd);
  await later.turn("Theirs", { "theirs.js": "2", "both.js": "2" });
  await session.turn("More", { "more.js": "3" });
  const { removed, skipped } = await rewind(world, session.id, 1);
  assert.deepEqual(removed, ["mine.js", "more.js"]);
  const reason = `changed by the session ${later.id.slice(0, 8)}`;
  assert.deepEqual(skipped, [{ path: "both.js", reason }, { path: "theirs.js", reason }]);
  await world.json(["rewind", session.id, "--before", "1", "--include-others", "--yes"]);
  assert.deepEqual(filesOf(cwd), session.sent[0]);
});

Deno.test("under a session in mid-turn, only that session may rewind", async () => {
  await using world = new World();
  const { cwd, session } = start(world);
  await session.turn("Go", { "new.js": "1" });
  world.liveClient({ sessionId: session.id, cwd, status: "busy" });
  const args = ["rewind", "--before", "1", "--yes"];
  assert.match((await world.steward(args, { cwd })).stderr, /is in mid-turn/);
  assert.ok(existsSync(join(cwd, "new.js")));
  const env = { CLAUDE_CODE_SESSION_ID: session.id };
  assert.deepEqual((await world.json(args, { cwd, env })).removed, ["new.js"]);
});

Deno.test("a database goes back with its log, and never while it is open", async () => {
  using world = new World();
  const { cwd, session, at } = start(world);
  const path = at("data.sqlite");
  openDatabase(path, { rows: 3 }).close();
  const before = inspectDatabase(path);
  const database = openDatabase(path);
  const { id } = await take(world, cwd);
  await session.turn("Migrate", () => addRows(database, 5));
  const refused = await rewind(world, id);
  assert.deepEqual([refused.written, refused.removed], [[], []]);
  assert.match(refused.skipped[0].reason, /a database that .* has open/);

  // As a server that was killed leaves it.
  const files = ["", "-wal", "-shm"].map((end) => [path + end, Deno.readFileSync(path + end)]);
  database.close();
  for (const [name, bytes] of files) write(name, bytes);
  const { undo } = await rewind(world, id, undefined, { files: ["data.sqlite"] });
  assert.deepEqual(inspectDatabase(path), before);
  await rewind(world, undo);
  assert.deepEqual(inspectDatabase(path), { ...before, rows: before.rows + 5 });
});

Deno.test("dependencies stay when the rule that ignores them goes and comes back", async () => {
  using world = new World();
  const { session, at } = start(world, { files: { ".gitignore": ".claude/\n" } });
  const installed = "node_modules/left/index.js";
  await session.turn("Install", { ".gitignore": "node_modules/\n", [installed]: "1" });
  const { undo } = await rewind(world, session.id, 1);
  const { written, removed } = await rewind(world, undo);
  assert.deepEqual([written, removed, read(at(installed))], [[".gitignore"], [], "1"]);
});

Deno.test("a file that was only taken out of the index is not taken for a new one", async () => {
  using world = new World();
  const { cwd, session } = start(world);
  await session.turn("Untrack", () => world.git(cwd, "rm", "-q", "--cached", "README.md"));
  assert.deepEqual((await rewind(world, session.id, 1)).removed, []);
});

Deno.test("a rename that changes only letter case is rewound, undone and recovered, on any disk", async () => {
  using world = new World();
  const { repo, cwd, session } = start(world);
  await session.turn("Rename them", () => {
    for (const [from, to] of [["README.md", "Readme.md"], ["src", "moved"], ["moved", "Src"]]) {
      world.git(cwd, "mv", from, to);
    }
  });
  const renamed = filesOf(cwd);
  const { undo } = await rewind(world, session.id, 1);
  assert.deepEqual(filesOf(cwd), session.sent[0]);
  await rewind(world, undo);
  assert.deepEqual(filesOf(cwd), renamed);
  world.git(repo.path, "worktree", "remove", "--force", cwd);
  await recover(world, cwd);
  assert.deepEqual(filesOf(cwd), renamed);
});

Deno.test("--file takes a path as it is spelt, and not where a link now leads", async () => {
  using world = new World();
  const { cwd, session, at } = start(world, { files: { "lib/app.js": "lib\n" } });
  await session.turn("Merge the folders", () => {
    Deno.removeSync(at("lib"), { recursive: true });
    Deno.symlinkSync("src", at("lib"));
    write(at("src/app.js"), "merged\n");
    write(at("README.md"), "edited\n");
  });
  const written = async (name, flag) => {
    const args = ["rewind", "--before", "1", "--file", name, flag];
    return (await world.json(args, { cwd: join(cwd, "src") })).written;
  };
  assert.deepEqual(await written(".", "--dry-run"), ["src/app.js"]);
  assert.deepEqual(await written("../lib/app.js", "--yes"), ["lib/app.js"]);
  assert.deepEqual([read(at("lib/app.js")), read(at("src/app.js"))], ["lib\n", "merged\n"]);
});

Deno.test("a name that fits a changed file in this folder and at the root rewinds neither", async () => {
  using world = new World();
  const { cwd, session, at } = start(world, { files: { "src/README.md": "inner\n" } });
  await session.turn("Reword", () => {
    for (const path of ["README.md", "src/README.md"]) write(at(path), "edited\n");
  });
  const args = (name) => ["rewind", "--before", "1", "--file", name, "--yes"];
  const inSrc = { cwd: join(cwd, "src") };
  const { code, stderr } = await world.steward(args("README.md"), inSrc);
  assert.equal(code, 2);
  assert.match(stderr, /Cannot tell which "README.md" is meant/);
  assert.deepEqual((await world.json(args("./README.md"), inSrc)).written, ["src/README.md"]);
  assert.deepEqual((await world.json(args("README.md"), inSrc)).written, ["README.md"]);
});

Deno.test("nothing is copied through a link that has taken a folder's place", async () => {
  using world = new World();
  const { cwd, session, at } = start(world);
  const outside = write(join(world.home, "shared", "app.js"), "private();\n");
  await session.turn("Use the shared sources", () => {
    Deno.removeSync(at("src"), { recursive: true });
    Deno.symlinkSync(join(world.home, "shared"), at("src"));
  });
  assert.ok(!isStored(world, "private()"));
  assert.doesNotMatch((await world.json(["show", "cart", "--diff"])).diff, /private\(\)/);
  await rewind(world, "cart", 1);
  assert.deepEqual([filesOf(cwd), read(outside)], [session.sent[0], "private();\n"]);
});
