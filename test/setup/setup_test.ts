// What setup does to files. test/client/install_test.ts runs it with the real agents.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { planSetup } from "../../lib/commands/setup/plan.ts";
import { findProgram, FIXTURES, snapshot, WINDOWS, World, write } from "../support/world.ts";

const test = (name, fn) => Deno.test({ name, ignore: WINDOWS, fn });
const read = (path) => Deno.readTextFileSync(path);
const SAVED = join(FIXTURES, "formats", "replaced-status-line-v1.json");
const MINE = JSON.parse(read(SAVED)).statusLine;

/** A world with no agent on PATH but a `claude` that agrees to everything and lists nothing. */
function newWorld(options) {
  const world = new World(options);
  world.shadow("claude", "echo []");
  for (const name of ["deno", "git", "ps", "sh", "cat"]) {
    Deno.symlinkSync(findProgram(name), join(world.bin, name));
  }
  world.env.PATH = world.bin;
  world.settings = join(world.places.config, "settings.json");
  world.plugin = join(world.places.config, "steward-plugin");
  return world;
}

async function setup(world, ...args) {
  const { code, stdout, stderr } = await world.steward(["setup", "--yes", "--json", ...args]);
  assert.ok(stdout, stderr);
  const { steps, ...rest } = JSON.parse(stdout);
  return { code, ...rest, ...Object.fromEntries(steps.map((step) => [step.subject, step])) };
}

test("without consent, in a dry run or on bad input, nothing changes", async () => {
  using world = newWorld();
  const before = snapshot(world.home);
  const unasked = await world.steward(["setup"]);
  assert.equal(unasked.code, 1);
  assert.match(unasked.stderr, /\.env.*~\/\.local\/share\/steward[^]*--yes/);
  const dry = await setup(world, "--dry-run", "--owner", "me");
  assert.deepEqual([dry.claude.status, dry.owners.status], ["planned", "planned"]);
  for (const args of [["--owner", "https://github.com/me"], ["--remove", "--owner", "me"]]) {
    assert.equal((await world.steward(["setup", "--yes", ...args])).code, 2);
  }
  assert.deepEqual(snapshot(world.home), before);

  write(world.settings, '{"model": "opus",}');
  const broken = await world.steward(["setup", "--yes"]);
  assert.equal(broken.code, 1);
  assert.match(broken.stderr, /settings\.json.*not a JSON object/);
  assert.equal(read(world.settings), '{"model": "opus",}');
  assert.ok(!existsSync(world.plugin));
});

test("the status line and the hooks work with a bare PATH, whatever the home is called", async () => {
  using world = newWorld({ homeName: "it's 홈, $mine" });
  const report = await setup(world, "--owner", "@me, my-company");
  assert.deepEqual(
    [report.code, report.claude.status, report.codex.status, report.statusLine.status],
    [0, "done", "skipped", "done"],
  );
  assert.match(report.checks.find(({ subject }) => subject === "owner").found, /^me, my-company$/);

  const cwd = world.repo().path;
  write(join(cwd, "deno.json"), "{broken");
  Deno.removeSync(join(world.bin, "deno"));
  const sh = (command, input) =>
    world.spawn("sh", ["-c", command], { cwd, input: JSON.stringify({ cwd, ...input }) }).finished;
  const { command } = JSON.parse(read(world.settings)).statusLine;
  assert.doesNotMatch(command, /--allow-(write|net|all)|steward\.ts/);
  const line = await sh(command, { context_window: { used_percentage: 38 } });
  assert.match(line.stdout, /context 38% · 1 uncommitted file/, line.stderr);
  const start = { session_id: "one", hook_event_name: "SessionStart" };
  const hook = await sh('sh "$CLAUDE_CONFIG_DIR/steward-plugin/hooks/run.sh" session_start', start);
  assert.match(hook.stdout, /run the command `steward`/, hook.stderr);

  Deno.symlinkSync(Deno.execPath(), join(world.bin, "deno"));
  await setup(world, "--remove");
  assert.deepEqual(JSON.parse(read(world.settings)), {});
  assert.ok(!existsSync(world.plugin));
  assert.match(read(join(world.places.steward, "settings.json")), /my-company/);
});

test("a status line of the user's is replaced only when asked, and comes back", async () => {
  using world = newWorld();
  const original = `${JSON.stringify({ statusLine: MINE, model: "opus" }, null, 4)}\n`;
  const dotfile = write(join(world.home, "dotfiles", "claude.json"), `\ufeff${original}`);
  Deno.chmodSync(dotfile, 0o640);
  Deno.symlinkSync(dotfile, world.settings);
  assert.equal((await setup(world)).statusLine.status, "skipped");
  assert.equal(read(dotfile), `\ufeff${original}`);

  await setup(world, "--status-line");
  await setup(world);
  assert.match(JSON.parse(read(dotfile)).statusLine.command, /status_line\.ts$/);
  assert.equal(read(join(world.places.steward, "replaced-status-line.json")), read(SAVED));
  await setup(world, "--remove");
  assert.equal(read(dotfile), original);
  assert.ok(Deno.lstatSync(world.settings).isSymlink);
  assert.equal(Deno.statSync(dotfile).mode & 0o777, 0o640);
});

test("the user is asked only what is open, and a line that builds on Steward's is theirs", async () => {
  using world = newWorld();
  write(join(world.places.steward, "settings.json"), '{"Owners": "me"}');
  const ours = "DENO_NO_UPDATE_CHECK=1 '/a; b/deno' run '/a; b/hooks/status_line.js'";
  for (
    const [command, questions, changes] of [
      [undefined, [true], true],
      ["steward status --line", [], true],
      [ours, [], true],
      [`${ours} | my-line`, [false], false],
      [ours.replace(" '", " my-line; '"), [false], false],
    ]
  ) {
    write(world.settings, JSON.stringify({ statusLine: command && { type: "command", command } }));
    const asked = [];
    const whether = (_question, usual) => (asked.push(usual), usual);
    const choices = { keepDays: 30, snapshot: false };
    const plan = await planSetup(world.places, ["claude"], choices, { whether, text: assert.fail });
    assert.deepEqual([asked, Boolean(plan.statusLine.edit)], [questions, changes], command);
  }
});

test("an agent that fails stops no other step, and keeps the folder that it may use", async () => {
  using world = newWorld();
  await setup(world, "--no-status-line");
  assert.ok(!existsSync(world.settings));
  world.shadow("codex", "echo 'WARNING: noise' >&2; echo 'Error: no such command' >&2; exit 2");
  for (const args of [[], ["--remove"]]) {
    const report = await setup(world, ...args);
    assert.deepEqual([report.code, report.statusLine.status], [1, "done"]);
    assert.match(report.codex.detail, /failed: Error: no such command$/);
  }
  Deno.removeSync(join(world.bin, "codex"));
  write(join(world.places.codex, "config.toml"), '[plugins."steward@steward"]');
  assert.match((await setup(world, "--remove")).codex.detail, /not on PATH/);
  assert.ok(existsSync(world.plugin));
});

test("a plugin from another marketplace is not doubled", async () => {
  using world = newWorld();
  world.shadow("claude", `echo '[{"id": "steward@mine"}]'`);
  assert.match((await setup(world)).claude.detail, /steward@mine, which is left/);
  assert.ok(!existsSync(world.plugin));
});

test("a chain of links to settings that do not exist yet stays, and the plugin hides from git", async () => {
  using world = newWorld();
  const folder = join(world.home, "dotfiles");
  Deno.mkdirSync(folder);
  const links = {
    [world.settings]: "../dotfiles/current.json",
    [join(folder, "current.json")]: "work.json",
  };
  for (const [path, target] of Object.entries(links)) Deno.symlinkSync(target, path);
  for (const [flags, hasLine] of [[[], true], [["--remove"], false]]) {
    assert.equal((await setup(world, ...flags)).statusLine.status, "done");
    assert.deepEqual(
      Object.keys(links).map((path) => Deno.readLinkSync(path)),
      Object.values(links),
    );
    assert.equal("statusLine" in JSON.parse(read(join(folder, "work.json"))), hasLine);
    assert.equal(existsSync(join(world.plugin, ".gitignore")), hasLine);
  }

  Deno.removeSync(folder, { recursive: true });
  assert.match((await setup(world)).statusLine.detail, /its folder is missing.*mend the link/);
  assert.equal(Deno.readLinkSync(world.settings), links[world.settings]);
});

test("a link that the client writes over comes back, and its settings go to the chain's end", async () => {
  using world = newWorld();
  const end = write(join(world.home, "dotfiles", "work.json"), '{"model": "opus"}');
  const between = join(world.home, "dotfiles", "current.json");
  Deno.symlinkSync(between, world.settings);
  Deno.symlinkSync("work.json", between);
  const overwrite = `${
    findProgram("rm")
  } ${between}; echo '{"model":"opus","added":1}' >${between}`;
  world.shadow("claude", `[ "$2" != install ] || { ${overwrite}; }; echo []`);
  assert.equal((await setup(world)).code, 0);
  assert.equal(Deno.readLinkSync(between), "work.json");
  assert.deepEqual(Object.keys(JSON.parse(read(end))), ["model", "added", "statusLine"]);
  assert.equal([...Deno.readDirSync(join(world.home, "dotfiles"))].length, 2);
});
