import assert from "node:assert/strict";
import { join } from "node:path";
import { DAY } from "../../lib/base/clock.ts";
import { Conversation } from "../rewind/support.ts";
import { collectGarbage, read, tidy } from "../snapshot/support.ts";
import { Transcript } from "../support/transcript.ts";
import { lacks, PROJECT, snapshot, World, write } from "../support/world.ts";

const TOKEN = ["ghp", "Zx8Qm2Lw7Rt4Yb1Nc6Vd3Hs9Kf5Jg0PaEuTi"].join("_");
const edit = (cwd, from, to) =>
  write(join(cwd, "src/app.js"), read(join(cwd, "src/app.js")).replace(from, to));
const filesByPrompt = ({ prompts }) => prompts.map(({ files }) => files);

async function threeTurns(world) {
  const repo = world.repo();
  const cwd = world.worktree(repo, "cart");
  const session = new Conversation(world, cwd);
  await session.turn(`Mend the cart with ${TOKEN}`, {
    "cart.js": `token = "${TOKEN}"\n`,
    ".env": "A=private\n",
  });
  write(join(cwd, "mine.md"), "By hand, between two turns.\n");
  await session.turn("Commit", () => world.commit(cwd, { "src/app.js": "rewritten();\n" }));
  await session.turn("Tidy", { "README.md": null, ".env": "A=other\n" }, "All \x1b[31mtidy.");
  return { repo, cwd, session };
}

Deno.test("show lists each prompt's files and the branch's change, masks secrets and writes nothing", async () => {
  using world = new World();
  const { cwd, session } = await threeTurns(world);
  const before = snapshot(world.root);
  const report = await world.json(["show", "cart"]);
  assert.deepEqual(filesByPrompt(report), [[".env", "cart.js"], ["src/app.js"], [
    ".env",
    "README.md",
  ]]);
  assert.deepEqual(report.changes.map(Object.values), [
    ["README.md", "deleted", true],
    ["cart.js", "added", false],
    ["mine.md", "added", false],
    ["src/app.js", "modified", false],
  ]);
  assert.deepEqual([report.name, report.cwd, report.branch], ["app/cart", cwd, "claude/cart"]);
  assert.deepEqual(await world.json(["show", session.id.slice(0, 8)]), report);

  const show = async (...args) => (await world.steward(["show", ...args], { cwd })).stdout;
  const [screen, whole, first] = [await show(), await show("--diff"), await show("--diff", "1")];
  assert.match(screen, /3 {2}Tidy\n.*\.env, README\.md[^]*All \\x1b\[31mtidy[^]*steward resume/);
  assert.match(whole, /^-# app$[^]*^\+rewritten\(\);$/m);
  assert.match(first, /a\/\.env[^]*An ignored file[^]*\+token = "\[redacted\]"/);
  assert.doesNotMatch(JSON.stringify(report) + screen + whole + first, /ghp_|private|A=other/);
  assert.doesNotMatch(await show("--diff", "3", "--file", "."), /private/);
  assert.match(await show("--diff", "3", "--file", ".env"), /^-A=private\n\+A=other$/m);
  const wrong = await world.steward(["show", "cart", "--diff", "4"]);
  assert.deepEqual([wrong.code, /the session has 3 prompts/.test(wrong.stderr)], [2, true]);
  assert.deepEqual(snapshot(world.root), before);
});

Deno.test("the patch is one that git applies", async () => {
  using world = new World();
  const repo = world.repo();
  const cwd = world.worktree(repo, "cart");
  await new Conversation(world, cwd).turn("Go", () => {
    edit(cwd, "step(3);\n", "");
    Deno.chmodSync(write(join(cwd, "a b/run.sh"), "no ending"), 0o755);
    Deno.removeSync(join(cwd, "README.md"));
  });
  const { diff } = await world.json(["show", "cart", "--diff"]);
  world.git(repo.path, "apply", write(join(world.root, "patch"), diff));
  const [own, applied] = [cwd, repo.path].map((path) => {
    world.git(path, "add", "-A");
    return world.git(path, "write-tree");
  });
  assert.equal(applied, own);
});

Deno.test("a session is shown after its commits were pruned, after a park, and after its log expired", async () => {
  using world = new World();
  const { repo, cwd, session } = await threeTurns(world);
  const files = filesByPrompt(await world.json(["show", "cart"]));
  world.git(cwd, "commit", "-q", "--amend", "-m", "Reworded");
  collectGarbage(world, cwd);
  const amended = await world.json(["show", "cart"]);
  assert.deepEqual(filesByPrompt(amended), files);

  write(join(world.places.steward, "settings.json"), '{"liveMinutes": 0}');
  await world.json(["park", cwd, "--yes"]);
  Deno.removeSync(world.places.projects, { recursive: true });
  const parked = await world.json(["show", "cart"], { cwd: repo.path });
  assert.deepEqual([filesByPrompt(parked), parked.changes, parked.problems], [
    files,
    amended.changes,
    [],
  ]);

  await tidy(world, { now: Date.now() + 15 * DAY });
  const { prompts } = await world.json(["show", session.id]);
  assert.deepEqual(prompts.map(({ snapshotId }) => snapshotId), [null, null, null]);
});

Deno.test("a fork has the prompts that it copied, and an open turn has its files so far", async () => {
  using world = new World();
  const { cwd, session } = await threeTurns(world);
  const fork = new Conversation(world, cwd, session.transcript.fork());
  await fork.begin("In the fork");
  write(join(cwd, "notes/plan.md"), "So far\n");
  assert.deepEqual(filesByPrompt(await world.json(["show", fork.id])).slice(2), [
    [".env", "README.md"],
    ["notes/plan.md"],
  ]);
});

Deno.test("a session outside git, and from before the plugin, is shown without files", async () => {
  using world = new World();
  const transcript = new Transcript({ cwd: world.home }).prompt("Hello").say("Hi.");
  transcript.save(world);
  const { stdout, stderr } = await world.steward(["show", transcript.sessionId]);
  assert.match(stdout, /1 {2}Hello\n.*no snapshot/);
  assert.equal(stderr, "");
});

Deno.test("only work that a merge would stop at is a conflict", async () => {
  using world = new World();
  const repo = world.repo();
  const cwd = world.worktree(repo, "mine");
  await new Conversation(world, cwd).turn("Go", () => {
    edit(cwd, "step(3)", "mine(3)");
    world.commit(cwd, { "new.js": "mine\n" });
    write(join(cwd, ".env"), "mine\n");
  });
  const others = {
    far: (path) => edit(path, "step(15)", "far(15)"),
    same: (path) => edit(path, "step(3)", "mine(3)"),
    ignored: (path) => write(join(path, ".env"), "theirs\n"),
    renamed: (path) => {
      edit(path, "step(15)", "far(15)");
      world.git(path, "mv", "src/app.js", "src/main.js");
    },
    stacked: (path) => {
      world.git(path, "merge", "-q", "claude/mine");
      edit(path, "mine(3)", "later(3)");
    },
    line: (path) => edit(path, "step(3)", "theirs(3)"),
    added: (path) => world.commit(path, { "new.js": "theirs\n" }),
    deleted: (path) => Deno.removeSync(join(path, "src/app.js")),
    folder: (path) => write(join(path, "new.js/inner.js"), "theirs\n"),
    parked: (path) => edit(path, "step(4)", "next(4)"),
  };
  for (const [name, work] of Object.entries(others)) work(world.worktree(repo, name));
  await world.json(["park", join(cwd, "../parked"), "--yes"]);
  const { conflicts } = await world.json(["show", "mine"]);
  assert.deepEqual(Object.fromEntries(conflicts.map(({ name, paths }) => [name, paths])), {
    "app/line": ["src/app.js"],
    "app/added": ["new.js"],
    "app/deleted": ["src/app.js"],
    "app/folder": ["new.js"],
    "app/parked": ["src/app.js"],
  });
});

Deno.test("a terminal gets colour and the user's pager", {
  ignore: Deno.build.os !== "linux" || lacks("script"),
}, async () => {
  using world = new World();
  await threeTurns(world);
  const paged = join(world.root, "paged");
  const env = { PAGER: `cat > ${paged}`, TERM: "xterm", NO_COLOR: "" };
  const command = `${join(PROJECT, "scripts/steward.ts")} show cart --diff`;
  await world.spawn("script", ["-qec", command, "/dev/null"], { env }).finished;
  assert.ok(read(paged).includes("\x1b[32m+rewritten();"));
});
