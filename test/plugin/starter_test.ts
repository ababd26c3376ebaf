// hooks/run.sh: what happens before, and without, Deno.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { DISCARDING, REMOVING, REMOVING_FROM, UNCLEAR, UNRELATED } from "../guard/commands.ts";
import { ARCHIVE_TOOL, askGuard, fireHook, noteSaying } from "../support/hooks.ts";
import { findProgram, PROJECT, WINDOWS, World, write } from "../support/world.ts";

const test = (name, fn) => Deno.test({ name, ignore: WINDOWS, fn });
const REMOVAL = { command: "git worktree remove one" };

function withoutDeno(world) {
  Deno.mkdirSync(world.bin, { recursive: true });
  for (const name of ["sh", "cat", "tr", "sed", "mkdir"]) {
    Deno.symlinkSync(findProgram(name), join(world.bin, name));
  }
  world.env.PATH = world.bin;
}

test("Deno starts for every command that may destroy files, and for no unrelated one", async () => {
  using world = new World();
  world.shadow("deno", `echo '{"hookSpecificOutput":{"permissionDecision":"ask"}}'`);
  // The words are all around the command, as they are in a session that works in a worktree.
  const transcript_path = "/p/-app--claude-worktrees-remove/caller.jsonl";
  const description = "See which worktree remove or rm -rf .claude would take";
  const starts = async (command, folder = ".") => {
    const cwd = join(world.home, folder);
    Deno.mkdirSync(cwd, { recursive: true });
    const answer = await askGuard(world, "Bash", { command, description }, {
      cwd,
      transcript_path,
    });
    return answer.decision !== "pass";
  };
  for (const command of [...REMOVING.map(([command]) => command), ...UNCLEAR, ...DISCARDING]) {
    assert.ok(await starts(command), command);
  }
  for (const command of UNRELATED) assert.ok(!await starts(command), command);
  for (const [folder, command] of REMOVING_FROM) assert.ok(await starts(command, folder), command);
  for (const command of UNRELATED) {
    assert.ok(!await starts(command, ".claude/worktrees/one"), command);
  }
});

test("the guard fails closed when Deno crashes, hangs or is missing", async () => {
  const faults = {
    crash: (world) => world.shadow("deno", "kill -9 $$"),
    hang(world) {
      world.shadow("deno", `trap '' TERM; exec ${findProgram("sleep")} 600`);
      world.shadow("sleep", "exit 0");
    },
    missing: withoutDeno,
  };
  for (const [name, cause] of Object.entries(faults)) {
    using world = new World();
    cause(world);
    const archive = await askGuard(world, ARCHIVE_TOOL, { session_id: "local_1" });
    assert.equal(archive.decision, "deny", name);
    assert.match(archive.reason, /cannot tell/);
    assert.equal((await askGuard(world, "Bash", REMOVAL)).decision, "ask", name);
  }
});

test("without Deno, only a command that may remove whole folders is asked about", async () => {
  using world = new World();
  withoutDeno(world);
  const decide = async (command) => (await askGuard(world, "Bash", { command })).decision;
  const folders = [...REMOVING.map(([command]) => command), "git clean -fdx", "ri x -Recurse"];
  for (const command of folders) assert.equal(await decide(command), "ask", command);
  for (const command of DISCARDING) assert.equal(await decide(command), "pass", command);
});

test("a plugin folder that has gone blocks archiving, and nothing else", async () => {
  using world = new World();
  const fire = async (event, tool_name) =>
    (await fireHook(world, event, { tool_name }, { root: join(world.root, "gone") })).code;
  assert.equal(await fire("PreToolUse", ARCHIVE_TOOL), 2);
  assert.equal(await fire("PreToolUse", "Bash"), 1);
  assert.equal(await fire("UserPromptSubmit"), 1);
  assert.equal(await fire("Stop"), 1);
});

test("with Deno missing, a user who is there is told once how to get it", async () => {
  using world = new World();
  withoutDeno(world);
  const start = (env) => fireHook(world, "SessionStart", { source: "startup" }, { env });
  assert.equal((await start({ CLAUDE_CODE_SESSION_ATTENDED: "0" })).stdout, "");
  assert.match((await start()).answer.systemMessage, /deno\.com/);
  for (const event of ["SessionStart", "UserPromptSubmit", "Stop"]) {
    const { code, stdout, stderr } = await fireHook(world, event, {});
    assert.deepEqual([code, stdout, stderr], [0, "", ""], event);
  }
  const command = await world.spawn(join(PROJECT, "hooks/bin/steward"), ["sweep"]).finished;
  assert.equal(command.code, 1);
  assert.match(command.stderr, /deno\.com/);
});

test("a Deno that is too old is named as the cause, and no other failure is", async () => {
  using world = new World();
  for (const [version, told] of [["2.1.4", true], ["2.10.0", false]]) {
    world.shadow("deno", `[ "$1" = --version ] && echo deno ${version}`);
    const { code, stdout } = await fireHook(world, "SessionStart", {});
    assert.deepEqual([code, stdout.includes("2.9 or newer")], [told ? 0 : 1, told], version);
  }
});

test("Deno is found where its installer puts it, though PATH lacks that folder", async () => {
  using world = new World();
  withoutDeno(world);
  Deno.mkdirSync(join(world.home, ".deno", "bin"), { recursive: true });
  Deno.symlinkSync(Deno.execPath(), join(world.home, ".deno", "bin", "deno"));
  const { stdout } = await world.spawn(join(PROJECT, "hooks/bin/steward"), ["-V"]).finished;
  assert.match(stdout, /^\d+\.\d+\.\d+/);
  assert.ok(!existsSync(world.places.steward));
});

test("Deno and gh are found in Homebrew's folder, whichever of them PATH lacks", async () => {
  using world = new World();
  withoutDeno(world);
  const env = { HOMEBREW_PREFIX: join(world.root, "brew") };
  const [deno, gh] = ["deno", "gh"].map((name) => join(env.HOMEBREW_PREFIX, "bin", name));
  for (const path of [deno, gh]) Deno.chmodSync(write(path, "#!/bin/sh\ncommand -v gh\n"), 0o755);
  const found = async () =>
    (await world.spawn(join(PROJECT, "hooks/bin/steward"), [], { env }).finished).stdout.trim();
  assert.equal(await found(), gh);
  Deno.renameSync(deno, join(world.bin, "deno"));
  assert.equal(await found(), gh);
});

test("where a shebang's HOME is not expanded, a script works or gives a command that does", async () => {
  using world = new World();
  const cwd = world.repo().path;
  const options = { cwd, input: noteSaying("Go on") };
  // As macOS does it: the kernel splits the line, and env gets the words as they stand.
  const run = (name, ...args) => {
    const file = join(PROJECT, "scripts", `${name}.ts`);
    const flags = Deno.readTextFileSync(file).split("\n", 1)[0].split(" ").slice(3);
    return world.spawn(Deno.execPath(), [...flags, file, ...args], options).finished;
  };
  assert.equal((await run("completions", "bash")).code, 0);
  const { code, stderr } = await run("mailbox", "write", "-");
  assert.equal(code, 1);
  const offered = await world.spawn("sh", ["-c", stderr.trim().split("\n").at(-1)], options)
    .finished;
  assert.equal(offered.code, 0, offered.stderr);
  assert.match((await run("mailbox", "list")).stdout, /Carry on/);
});
