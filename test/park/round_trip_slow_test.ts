import assert from "node:assert/strict";
import { join } from "node:path";
import { exists } from "../../lib/base/files/read.ts";
import { Desk } from "../support/sessions.ts";
import { randomWorktreeState, STEPS } from "../support/worktree_states.ts";
import { lacks, snapshot, walk, WINDOWS, write } from "../support/world.ts";
import { assertTidy, park, pruneEverything, sessionWith, stateOf } from "./support.ts";

const STATES = Number(Deno.env.get("STEWARD_TEST_STATES") ?? 8);
const FIRST_SEED = Number(Deno.env.get("STEWARD_TEST_SEED") ?? 1);

async function assertRoundTrip(desk, session, { to, label } = {}) {
  const before = stateOf(desk, session.path);
  const id = await park(desk, session.path);
  pruneEverything(desk, session.repo);
  await desk.json(["restore", id, ...to ? ["--to", to] : []]);
  assert.deepEqual(stateOf(desk, to ?? session.path), before, label);
  const fsck = desk.tryGit(to ?? session.path, "fsck", "--no-dangling");
  assert.equal(fsck.code, 0, `${label}: ${fsck.stdout}${fsck.stderr}`);
  assertTidy(desk, session);
}

Deno.test("a worktree in a random state comes back the same after branch -D and gc", async () => {
  for (let seed = FIRST_SEED; seed < FIRST_SEED + STATES; seed++) {
    using desk = new Desk();
    const session = desk.session(desk.repo());
    const steps = randomWorktreeState(desk, session, seed);
    const to = seed % 2 === 0 ? join(desk.home, "some", "where else") : undefined;
    await assertRoundTrip(desk, session, { to, label: `seed ${seed}: ${steps}` });
  }
});

Deno.test("a worktree with every kind of content comes back at another path", async () => {
  using desk = new Desk({ homeName: "my home, 집" });
  const operations = ["conflict", "pausedRebase", "bisect", "orphan", "sparse"];
  const steps = Object.keys(STEPS).filter((step) => !operations.includes(step));
  const session = sessionWith(desk, steps.reverse());
  // A new worktree takes the name of its git folder, so every pointer has to be rewritten.
  const before = stateOf(desk, session.path);
  const id = await park(desk, session.path);
  pruneEverything(desk, session.repo);
  desk.git(session.repo.path, "worktree", "add", "-q", "--detach", session.path);
  const newcomer = stateOf(desk, session.path);
  const to = join(desk.home, "elsewhere");
  await desk.json(["restore", id, "--to", to]);
  assert.deepEqual(stateOf(desk, to), before);
  assert.deepEqual(stateOf(desk, session.path), newcomer);
  assert.doesNotMatch(desk.git(to, "worktree", "list", "--porcelain"), /prunable/);
});

Deno.test("a paused rebase goes on after a restore, and gives back its autostash", async () => {
  using desk = new Desk();
  const session = sessionWith(desk, ["pausedRebase"]);
  await assertRoundTrip(desk, session);
  desk.tryGit(session.path, "rebase", "--continue");
  desk.git(session.path, "rebase", "--continue");
  assert.equal(desk.git(session.path, "branch", "--show-current"), session.branch);
  assert.match(desk.git(session.path, "diff"), /^\+work_/m);
});

Deno.test("a recorded branch that is not checked out is kept and made again", async () => {
  using desk = new Desk();
  const session = sessionWith(desk, ["commit"]);
  const tip = desk.git(session.path, "rev-parse", "HEAD");
  desk.git(session.path, "switch", "-q", "--detach", "origin/main");
  await assertRoundTrip(desk, session);
  assert.equal(desk.git(session.path, "rev-parse", session.branch), tip);
});

Deno.test("secrets go to a private folder, and into no git object", async () => {
  using desk = new Desk();
  const { path, repo } = sessionWith(desk, ["stage"]);
  write(join(path, ".env"), "TOKEN=hunter2\n");
  write(join(path, "untracked"), "hunter2 again\n");
  if (!WINDOWS) Deno.symlinkSync("hunter2-link", join(path, "link"));
  await desk.json(["restore", await park(desk, path)]);
  assert.doesNotMatch(desk.git(repo.path, "cat-file", "--batch-all-objects", "--batch"), /hunter2/);
  assert.equal(Deno.readTextFileSync(join(path, ".env")), "TOKEN=hunter2\n");
  for (
    const stored of WINDOWS
      ? []
      : [...walk(desk.places.store), ...walk(join(repo.path, ".git", "steward"))]
  ) {
    assert.equal(Deno.lstatSync(stored).mode & 0o077, 0, stored);
  }
});

Deno.test("no link is followed out of the worktree", { ignore: WINDOWS }, async () => {
  using desk = new Desk();
  const { path } = sessionWith(desk, ["rebuildable"]);
  const outside = join(desk.root, "outside");
  write(join(outside, "big"), "x".repeat(500_000));
  for (const name of ["out", "dist", "node_modules/out"]) {
    Deno.symlinkSync(outside, join(path, name));
  }
  const before = snapshot(outside);
  const { parked } = await desk.json(["park", path]);
  assert.ok(parked[0].savedBytes < 100_000);
  const { rebuildable } = await desk.json(["restore", path]);
  assert.deepEqual(snapshot(outside), before);
  assert.deepEqual(rebuildable, ["node_modules"]);
  assert.equal(Deno.readLinkSync(join(path, "dist")), outside);
});

Deno.test(
  "a lossy filter has no say in the bytes that come back",
  { ignore: WINDOWS },
  async () => {
    using desk = new Desk();
    const session = desk.session(desk.repo());
    desk.git(session.path, "config", "filter.strip.clean", "grep -v output");
    desk.commit(session.path, {
      ".gitattributes": "*.nb filter=strip\n",
      "a.nb": "code\noutput\n",
    });
    await assertRoundTrip(desk, session);
  },
);

Deno.test("LFS content that was not pushed outlives its pruning", {
  ignore: lacks("git-lfs"),
}, async () => {
  using desk = new Desk();
  const { path, repo } = desk.session(desk.repo());
  desk.git(path, "lfs", "install", "--local", "--skip-repo");
  desk.git(path, "lfs", "track", "*.bin");
  desk.commit(path, { "model.bin": "first weights" });
  desk.commit(path, { "model.bin": "second weights" });
  const id = await park(desk, path);
  pruneEverything(desk, repo);
  Deno.removeSync(join(repo.path, ".git", "lfs"), { recursive: true });
  await desk.json(["restore", id]);
  assert.equal(desk.git(path, "status", "--porcelain"), "");
  desk.git(path, "checkout", "-q", "HEAD~");
  assert.equal(Deno.readTextFileSync(join(path, "model.bin")), "first weights");
});

for (
  const [kind, flags] of Object.entries({
    shallow: ["--depth=1"],
    partial: ["--filter=blob:none", "--sparse"],
    bare: ["--bare"],
  })
) {
  Deno.test(`a worktree of a ${kind} clone comes back the same`, async () => {
    using desk = new Desk();
    const origin = desk.repo();
    desk.commit(origin.path, { "src/later.js": "later();\n" });
    desk.git(origin.path, "config", "uploadpack.allowFilter", "true");
    const repo = { path: join(desk.home, "clone") };
    desk.git(desk.home, "clone", "-q", "--no-local", ...flags, origin.path, repo.path);
    const path = join(desk.home, "by hand, too");
    desk.git(repo.path, "worktree", "add", "-q", "-b", "topic", path);
    desk.commit(path, { "new.txt": "committed\n" }, `Follow up on ${"ab12".repeat(10)}`);
    write(join(path, "README.md"), "staged\n");
    desk.git(path, "add", "README.md");
    const before = stateOf(desk, path);
    const id = await park(desk, path);
    pruneEverything(desk, repo);
    await desk.json(["restore", id]);
    assert.deepEqual(stateOf(desk, path), before);
  });
}

Deno.test("a branch that has moved stays, and HEAD comes back detached", async () => {
  using desk = new Desk();
  const { path, repo, branch } = sessionWith(desk, ["commit", "stage", "edit"]);
  const facts = () => [desk.git(path, "rev-parse", "HEAD"), desk.git(path, "status", "-s")];
  const before = facts();
  await park(desk, path);
  desk.git(repo.path, "branch", "-f", branch, "main");
  const restored = await desk.json(["restore", path]);
  assert.deepEqual(facts(), before);
  assert.equal(restored.branch, null);
  assert.match(restored.notes[0], /has moved/);
  assert.equal(desk.git(path, "rev-parse", branch), desk.git(path, "rev-parse", "main"));
});

Deno.test("restore overwrites nothing, and never checks a branch out twice", async () => {
  using desk = new Desk();
  const { path } = sessionWith(desk, ["edit"]);
  const id = await park(desk, path, "--keep");
  write(join(path, "README.md"), "newer\n");
  const before = snapshot(desk.root);
  const { code, stderr } = await desk.steward(["restore", id]);
  assert.equal(code, 1);
  assert.match(stderr, /exists already[^]*--to PATH/);
  assert.deepEqual(snapshot(desk.root), before);
  const second = await desk.json(["restore", id, "--to", "second"]);
  assert.deepEqual([second.path, second.branch], [join(desk.home, "second"), null]);
});

Deno.test("a worktree can be parked from within", { ignore: WINDOWS }, async () => {
  using desk = new Desk();
  const { path } = sessionWith(desk, ["edit"]);
  const { code, stderr } = await desk.steward(["park", ".."], { cwd: join(path, "src") });
  assert.deepEqual([code, exists(path)], [0, false]);
  assert.match(stderr, /cd out of it/);
});

Deno.test("a park whose pushed base has gone says so, and gives back what it has", async () => {
  using desk = new Desk();
  const repo = desk.repo();
  const start = desk.git(repo.path, "rev-parse", "HEAD");
  desk.commit(repo.path, { "lost.txt": "only on the default branch\n" });
  desk.git(repo.path, "push", "-q");
  const { path } = desk.session(repo);
  write(join(path, ".env"), "KEY=1\n");
  const id = await park(desk, path);
  desk.git(repo.path, "reset", "-q", "--hard", start);
  desk.git(repo.path, "push", "-qf");
  pruneEverything(desk, repo);

  const { notes } = await desk.json(["restore", id]);
  assert.match(notes[0], /lost 1 file: lost\.txt/);
  assert.equal(Deno.readTextFileSync(join(path, ".env")), "KEY=1\n");
  assert.ok(exists(join(path, "README.md")));
  assert.doesNotMatch(desk.git(path, "status", "--short"), /lost/);
  desk.git(path, "gc", "-q");
});
