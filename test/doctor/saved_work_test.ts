// What doctor says of saved work and of conversations, and what setup does about it.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { copyTree, removeTree } from "../../lib/base/files/write.ts";
import { checkExpiry } from "../../lib/commands/doctor/expiry.ts";
import { checkStore } from "../../lib/commands/doctor/store.ts";
import { planSetup } from "../../lib/commands/setup/plan.ts";
import { listSnapshots, recordPath } from "../../lib/store/snapshots/records.ts";
import { keptIds, talked } from "../kept/support.ts";
import { read, take } from "../snapshot/support.ts";
import { FIXTURES, walk, WINDOWS, World, write } from "../support/world.ts";
import { isUpkeepDue } from "../../lib/store/upkeep/schedule.ts";

const test = (name, fn) => Deno.test({ name, ignore: WINDOWS, fn });
const expiry = ({ places }) => checkExpiry(places, { paths: [], named: false }, Date.now());

async function setup(world, ...args) {
  for (const agent of ["claude", "codex"]) world.shadow(agent, "exit 1");
  const { stdout, stderr } = await world.steward(["setup", "--yes", "--json", ...args]);
  assert.ok(stdout, stderr);
  return Object.fromEntries(JSON.parse(stdout).steps.map((step) => [step.subject, step]));
}

test("doctor names unfinished work that is about to be deleted, and setup saves it", async () => {
  using world = new World();
  const [repo, clean] = [world.repo(), world.repo("clean")];
  const session = talked(world, world.worktree(repo, "refunds"), "zeppelin", { days: 29 });
  talked(world, clean.path, "finished", { days: 29 });
  const sessionless = world.worktree(repo, "sessionless");
  for (const root of [session.cwd, sessionless]) write(join(root, "plan.md"), "draft");
  const before = await expiry(world);
  assert.equal(before.status, "limited");
  assert.match(before.found, /2 will go within a week\n.*no copy: app\/refunds \(in \w+\)$/);
  assert.match(before.fix, /cleanupPeriodDays: steward setup --keep-days 365/);

  await setup(world, "--no-snapshot");
  assert.deepEqual([listSnapshots(world.places), keptIds(world)], [[], []]);
  assert.match((await setup(world)).snapshots.detail, /2 of 4 checkouts, and 1 unfinished/);
  assert.deepEqual(listSnapshots(world.places).map(({ checkout }) => checkout.root).sort(), [
    session.cwd,
    sessionless,
  ]);
  assert.deepEqual(keptIds(world), [session.id]);
  assert.match((await expiry(world)).found, /Steward has a copy: app\/refunds/);

  const settings = write(join(world.places.config, "settings.json"), '{"model": "opus"}');
  await setup(world, "--keep-days", "365", "--no-status-line");
  assert.deepEqual(JSON.parse(read(settings)), { model: "opus", cleanupPeriodDays: 365 });
  assert.match((await expiry(world)).found, /365 idle days, and none is due/);
});

test("setup offers to keep conversations longer, but not to somebody who chose a time", async () => {
  using world = new World();
  for (const [cleanupPeriodDays, expected] of [[undefined, 365], [7], [90]]) {
    write(join(world.places.config, "settings.json"), JSON.stringify({ cleanupPeriodDays }));
    const choices = { owners: ["me"], snapshot: false };
    const plan = await planSetup(world.places, ["claude"], choices, { whether: () => true });
    assert.equal(plan.keepDays?.days, expected);
  }
});

test("doctor tells what is not migrated and which park lacks a copy, and setup mends both", async () => {
  using world = new World();
  const repo = world.repo();
  const cwd = world.worktree(repo, "refunds");
  write(join(cwd, "plan.md"), "draft");
  await world.json(["park", cwd, "--yes"]);
  assert.equal((await checkStore(world.places, false)).status, "ok");
  removeTree(join(repo.path, ".git", "steward"));
  const journal = join(world.places.steward, "cleans", "000001-abcdef.json");
  copyTree(join(FIXTURES, "formats", "clean-v1.json"), journal);
  assert.ok(isUpkeepDue(world.places, Date.now()));

  const before = await checkStore(world.places, false);
  assert.equal(before.status, "limited");
  assert.match(before.found, /1 park.*\nParks with no second copy: refunds.*\n.*: 1 undo record$/);
  assert.equal((await setup(world)).store.status, "done");
  assert.ok(!existsSync(journal));
  assert.equal((await checkStore(world.places, false)).status, "ok");
});

test("doctor reports a damaged record, a damaged pack and a missing repository", async () => {
  using world = new World();
  const { path } = world.repo();
  write(join(path, "plan.md"), "draft");
  const record = recordPath(await take(world, path), "json");
  const faultIn = async () => {
    const { status, found, fix } = await checkStore(world.places, true);
    assert.equal(status, "fault");
    assert.match(fix, /steward snapshot --tidy/);
    return found;
  };
  const text = read(record);
  write(record, "{");
  assert.match(await faultIn(), /Damaged records/);
  write(record, text);
  const pack = walk(world.places.store).find((path) => path.endsWith(".pack"));
  Deno.chmodSync(pack, 0o600);
  write(pack, Deno.readFileSync(pack).fill(0, 14, 20));
  assert.match(await faultIn(), /\.git is damaged/);
  removeTree(join(world.places.store, "projects"));
  assert.match(await faultIn(), /copy is missing/);
});
