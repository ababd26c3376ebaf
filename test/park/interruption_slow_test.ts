import assert from "node:assert/strict";
import { join } from "node:path";
import { eraseSaved } from "../../lib/commands/park/erase.ts";
import { listEntries } from "../../lib/store/files/manifest.ts";
import { exists } from "../../lib/base/files/read.ts";
import { killAt, noise } from "../store/support.ts";
import { Desk } from "../support/sessions.ts";
import { lacks, PROJECT, snapshot, write } from "../support/world.ts";
import { assertTidy, park, sessionWith, stateOf } from "./support.ts";

const STEPS = ["commit", "stageOnly", "ignored", "untracked"];
const LAUNCHER = join(PROJECT, "scripts", "steward.ts");
const NO_STRACE = Deno.build.os !== "linux" || lacks("strace");
const THOROUGH = Deno.env.has("STEWARD_TEST_EVERY_CALL");

/** Every step that decides anything is a rename. The rest are sampled, unless asked for. */
const CALLS = THOROUGH
  ? [["rename", 1], ["unlink", 1], ["mkdir", 1], ["rmdir", 1], ["fsync", 1]]
  : [["rename", 1], ["unlink", 12]];

async function atEachStep(attempt) {
  for (const [call, stride] of CALLS) {
    let kills = 0;
    while (await attempt(call, (kills + 1) * stride)) kills++;
    if (call === "rename") assert.ok(kills >= 4, `only ${kills} steps were reached`);
  }
}

Deno.test(
  "park, killed at each step, is finished by the next run",
  { ignore: NO_STRACE },
  async () => {
    await atEachStep(async (call, nth) => {
      using desk = new Desk();
      const session = sessionWith(desk, STEPS);
      const before = stateOf(desk, session.path);
      if (!await killAt(desk, call, nth, ["park", session.path])) return false;
      desk.git(session.repo.path, "worktree", "prune");
      desk.git(session.repo.path, "prune", "--expire=now");
      await desk.json(["park", session.path]);
      assert.equal(exists(session.path), false);
      await desk.json(["restore", session.path]);
      assert.deepEqual(stateOf(desk, session.path), before, `${call} ${nth}`);
      assertTidy(desk, session);
      return true;
    });
  },
);

Deno.test(
  "restore, killed at each step, is finished by the next run",
  { ignore: NO_STRACE },
  async () => {
    await atEachStep(async (call, nth) => {
      using desk = new Desk();
      const session = sessionWith(desk, STEPS);
      const before = stateOf(desk, session.path);
      const id = await park(desk, session.path);
      if (!await killAt(desk, call, nth, ["restore", id])) return false;
      const [{ state }] = await desk.json(["park", "--list"]);
      if (state !== "restored") await desk.json(["restore", id]);
      assert.deepEqual(stateOf(desk, session.path), before, `${call} ${nth}`);
      assertTidy(desk, session);
      return true;
    });
  },
);

Deno.test("a worktree made where a killed park had moved one aside is left alone", {
  ignore: NO_STRACE,
}, async () => {
  using desk = new Desk();
  const session = sessionWith(desk, STEPS);
  const { path, repo } = session;
  const before = stateOf(desk, path);
  for (let nth = 5; exists(path); nth++) {
    await desk.json(["park", "--finish"]);
    await killAt(desk, "rename", nth, ["park", path]);
  }
  desk.git(repo.path, "worktree", "add", "-q", "--detach", path);
  write(join(path, "new.txt"), "new work\n");
  const newcomer = stateOf(desk, path);
  const { recovered: [{ id, outcome }] } = await desk.json(["park", "--finish"]);
  assert.equal(outcome, "finished");
  assert.deepEqual(stateOf(desk, path), newcomer);
  await desk.json(["restore", id, "--to", "old"]);
  assert.deepEqual(stateOf(desk, join(desk.home, "old")), before);
});

Deno.test("deleting spares whatever was written after the copy was made", () => {
  using desk = new Desk();
  const folder = join(desk.root, "aside");
  for (const name of ["a/saved", "a/edited", "b/saved"]) write(join(folder, name), "saved");
  const tree = { entries: listEntries(folder), rebuildable: ["cache"] };
  for (const name of ["a/edited", "a/new", "cache/x"]) write(join(folder, name), "written late");
  eraseSaved(folder, tree);
  assert.deepEqual(Object.keys(snapshot(folder)).sort(), ["a", "a/edited", "a/new"]);
});

Deno.test("runs at once park a worktree once, and restore it once", async () => {
  using desk = new Desk();
  const session = sessionWith(desk, STEPS);
  const before = stateOf(desk, session.path);
  const thrice = (args) => Promise.all([1, 2, 3].map(() => desk.steward([...args, "--json"])));
  const parks = await thrice(["park", session.path]);
  assert.equal(parks.flatMap(({ stdout }) => JSON.parse(stdout).parked).length, 1);
  const restores = await thrice(["restore", session.path]);
  assert.deepEqual(restores.map(({ code }) => code).sort(), [0, 1, 1]);
  assert.deepEqual(stateOf(desk, session.path), before);
  assertTidy(desk, session);
});

const CAN_MOUNT = Deno.build.os === "linux" && !lacks("unshare") &&
  new Deno.Command("unshare", { args: ["-rm", "true"] }).outputSync().success;

Deno.test("a full disk fails park and restore cleanly, and another device is no obstacle", {
  ignore: !CAN_MOUNT,
}, async () => {
  using desk = new Desk();
  const session = sessionWith(desk, STEPS);
  write(join(session.path, "large"), noise(600_000));
  const before = stateOf(desk, session.path);
  // The mounts are private to this shell, so it does all that needs them.
  const script = `
    mkdir -p "$2" small; mount -t tmpfs -o size=300k none "$2"; mount -t tmpfs -o size=300k none small
    "$0" park "$1"; echo "full: $? $(ls "$2/parks") $(ls "$1/large")"
    mount -t tmpfs -o size=2m none "$2"
    "$0" park "$1"; echo "roomy: $?"
    "$0" restore "$1" --to small/here 2>&1; echo "full: $? [$(ls -A small)]"
    "$0" restore "$1"`;
  const args = ["-rm", "sh", "-c", script, LAUNCHER, session.path, desk.places.store];
  const { code, stdout, stderr } = await desk.spawn("unshare", args).finished;
  assert.equal(code, 0, stdout + stderr);
  assert.match(
    stdout,
    /No space left[^]*full: 1 lock \S+large[^]*roomy: 0[^]*No space[^]*full: 1 \[\]/,
  );
  assert.deepEqual(stateOf(desk, session.path), before);
});
