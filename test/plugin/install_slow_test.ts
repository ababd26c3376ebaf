import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { launcherFlags } from "../../tools/project.ts";
import { copyProject, publishProject } from "../support/project.ts";
import { PROJECT, WINDOWS, World, write } from "../support/world.ts";

const test = (name, fn) => Deno.test({ name, ignore: WINDOWS, fn });

async function succeed(world, cwd, program, ...args) {
  const { code, stdout, stderr } = await world.spawn(program, args, { cwd }).finished;
  assert.equal(code, 0, `${program} ${args.join(" ")}: ${stderr}`);
  return stdout;
}

/** Sweeps with the installed command, from a project whose own configuration is broken. */
async function assertSweeps(world) {
  const repo = world.repo();
  write(join(world.worktree(repo, "one"), "draft.md"), "unsaved");
  for (const name of ["deno.json", "package.json"]) write(join(repo.path, name), "{broken");
  const steward = join(world.home, ".deno", "bin", "steward");
  const shim = Deno.readTextFileSync(steward).replaceAll("'", "");
  const grants = (flags) =>
    flags.filter((flag) => /^-(A|-allow|-ignore|-no-prompt)/.test(flag)).sort();
  assert.deepEqual(grants(shim.split(" ")), grants(launcherFlags("linux")));

  const log = join(world.root, "deno.log");
  world.shadow("deno", `echo "$@" >> '${log}'; exec '${Deno.execPath()}' "$@"`);
  const [row] = JSON.parse(
    await succeed(world, repo.path, steward, "sweep", "--offline", "--json"),
  );
  assert.equal(row.risk, "dirty(1)");
  await succeed(world, repo.path, steward, "mailbox", "reinit");
  const started = Deno.readTextFileSync(log).trim().split("\n").at(-1);
  assert.match(started, /--allow-write=[^,]*handoffs --allow-run=git .*mailbox\.[jt]s reinit/);
  assert.doesNotMatch(started, /--allow-(net|all)/);
  assert.ok(!started.includes(PROJECT));
  assert.match(
    await succeed(world, repo.path, steward, "completions", "bash"),
    /--archive-orphaned/,
  );
}

test("installed from a checkout that then goes, steward sweeps with its narrow grants", async () => {
  using world = new World({ homeName: "my 홈" });
  const checkout = copyProject(join(world.home, "steward"));
  await succeed(world, checkout, "deno", "task", "install");
  const stale = write(join(world.home, ".deno", "steward", "lib", "old.ts"), "");
  await succeed(world, checkout, "deno", "task", "install");
  assert.ok(!existsSync(stale));
  Deno.removeSync(checkout, { recursive: true });
  await assertSweeps(world);
  const steward = join(world.home, ".deno", "bin", "steward");
  assert.match(await succeed(world, world.home, steward, "setup", "--dry-run"), /planned +Claude/);
});

test("installing never replaces a folder of the user's", async () => {
  using world = new World();
  const mine = write(join(world.home, "my, tools", "steward", "notes.md"), "mine");
  const task = ["task", "-c", join(PROJECT, "deno.json"), "install", "--root", "my, tools"];
  const { code, stderr } = await world.spawn("deno", task).finished;
  assert.equal(code, 1);
  assert.match(stderr, /holds something else/);
  assert.equal(Deno.readTextFileSync(mine), "mine");
});

test("so it does installed from a git URL", async () => {
  using world = new World();
  world.git(world.home, "clone", "-q", pathToFileURL(publishProject(world)).href, "steward");
  await succeed(world, join(world.home, "steward"), "deno", "task", "install");
  assert.equal(world.git(join(world.home, "steward"), "status", "--porcelain"), "");
  Deno.removeSync(join(world.home, "steward"), { recursive: true });
  await assertSweeps(world);
});

test("so it does installed from what deno pack builds, with the source gone", async () => {
  using world = new World();
  const source = publishProject(world);
  await succeed(world, source, "deno", "pack", "--output", join(world.home, "steward.tgz"));
  Deno.removeSync(source, { recursive: true });
  await succeed(world, world.home, "tar", "-xzf", "steward.tgz");
  const grants = ["--allow-read", "--allow-env=LD_*,DYLD_*", "--ignore-env", "--allow-run=deno"];
  await succeed(world, world.home, "deno", "run", ...grants, "package/tools/install.js");
  await assertSweeps(world);
});

test("a command's task runs where it was called, and passes on its arguments", async () => {
  using world = new World();
  const repo = world.repo();
  const path = world.worktree(repo, "one");
  const task = ["task", "--config", join(PROJECT, "deno.json"), "sweep", "--offline", "--json"];
  assert.equal(JSON.parse(await succeed(world, repo.path, "deno", ...task))[0].worktreePath, path);
});

// Deno itself stands in for the runtime that `deno compile` would download. The result does not
// run, but it is built from the real module graph and holds the grants.
test("a compiled reader has no write grant, and a writer only this user's paths", async () => {
  using world = new World();
  world.env.DENORT_BIN = Deno.execPath();
  const compile = (...args) =>
    world.spawn("deno", ["task", "-c", join(PROJECT, "deno.json"), "compile", "--out=.", ...args])
      .finished;
  const baked = async (name, ...flags) => {
    const { code, stderr } = await compile(name, ...flags);
    assert.equal(code, 0, stderr);
    const program = new TextDecoder("latin1").decode(
      Deno.readFileSync(join(world.home, `steward-${name}`)),
    );
    const found = JSON.parse(/"permissions":(\{"allow_env".*?\})/.exec(program)[1]);
    assert.deepEqual([found.allow_net, found.prompt], [null, false]);
    return [found.allow_write, found.allow_run];
  };
  assert.deepEqual(await baked("sweep"), [null, ["git", "gh", "ps", "lsof", "lslocks"]]);
  const [write] = await baked("park", "--writers", "--grant", "code");
  assert.deepEqual(write, [world.places.store, world.places.steward, join(world.home, "code")]);

  for (const args of [["mailbox"], ["mailbox", "--writers", "--grant", "a,b"], ["--nonesuch"]]) {
    assert.equal((await compile(...args)).code, 2, args.join(" "));
  }
  assert.ok(!existsSync(join(world.home, "steward-mailbox")));
});
