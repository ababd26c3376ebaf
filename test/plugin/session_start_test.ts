import assert from "node:assert/strict";
import { join } from "node:path";
import { readObservation } from "../../lib/model/session/observation.ts";
import { markPath } from "../../lib/model/session/marks.ts";
import { writeShutdownHandoff } from "../../lib/model/handoff/shutdown_handoffs.ts";
import { askGuard, fireHook, noteSaying } from "../support/hooks.ts";
import { snapshot, WINDOWS, World, write } from "../support/world.ts";

const test = (name, fn) => Deno.test({ name, ignore: WINDOWS, fn });
const CLIENT = { CLAUDE_PID: "4242" };

async function start(world, cwd, source, env) {
  const { code, stderr, answer } = await fireHook(world, "SessionStart", { cwd, source }, {
    env: { ...CLIENT, ...env },
  });
  assert.deepEqual([code, stderr], [0, ""]);
  return { context: answer.hookSpecificOutput.additionalContext, notice: answer.systemMessage };
}

async function stage(world, cwd, text) {
  await world.json(["mailbox", "write", "-"], { cwd, env: CLIENT, input: noteSaying(text) });
}

function leaveHandoff(world, { path }, text) {
  const stamp = { repo: "app", primary: path, agent: "agent-0", worktreePath: path };
  writeShutdownHandoff(world.places, `# Handoff — Last time\n\n${text}\n`, stamp, Date.now());
}

test("with nothing to say it gives one line, and puts the command on the Bash tool's PATH", async () => {
  using world = new World();
  const exports = join(world.root, "exports.sh");
  const { context, notice } = await start(world, world.home, "startup", {
    CLAUDE_ENV_FILE: exports,
  });
  assert.match(context, /^[^\n]*`steward`[^\n]*$/);
  assert.equal(notice, undefined);
  const { stdout } = await world.spawn("sh", ["-c", '. "$0" && steward --help', exports]).finished;
  assert.match(stdout, /^Usage: steward/);
});

test("a long note and a long handoff both arrive, within the client's limit", async () => {
  using world = new World();
  const repo = world.repo();
  leaveHandoff(world, repo, "From the shutdown. ".repeat(800));
  await stage(world, repo.path, "From the mailbox. ".repeat(900));
  const { context } = await start(world, repo.path, "clear");
  assert.ok(context.length > 9000 && context.length < 10_000, String(context.length));
  assert.match(context, /From the shutdown[^]*From the mailbox[^]*All of it is in /);
});

test("the startup note is not repeated in a context that has had it", async () => {
  using world = new World();
  const repo = world.repo();
  leaveHandoff(world, repo, "From the shutdown.");
  assert.match((await start(world, repo.path, "startup")).context, /From the shutdown/);
  for (const source of ["resume", "fork", "compact"]) {
    assert.doesNotMatch((await start(world, repo.path, source)).context, /From the shutdown/);
  }
});

test("resuming a reference-only session names the canonical one", async () => {
  using world = new World();
  const mark = { version: 1, role: "reference", canonical: "the-one" };
  write(markPath(world.places, "caller"), JSON.stringify(mark));
  const { context, notice } = await start(world, world.home, "resume");
  for (const text of [context, notice]) assert.match(text, /steward resume the-one/);
});

test("a part that fails is shown to the user, and the others still arrive", async () => {
  using world = new World();
  await stage(world, world.home, "Staged.");
  write(markPath(world.places, "caller"), "{");
  const { context, notice } = await start(world, world.home, "resume");
  assert.match(notice, /^Steward: Cannot read .*caller\.json/);
  assert.match(context, /1 unread note/);
});

for (const homeName of ["home", "my 홈", "Doe, J's $HOME"]) {
  test(`hooks ignore the project and leave nothing in it, in the home "${homeName}"`, async () => {
    using world = new World({ homeName });
    const { path: cwd } = world.repo();
    // The usual place, reached through a link, as people who keep their dotfiles in git have it.
    Deno.renameSync(world.places.config, join(world.home, "dotfiles"));
    Deno.symlinkSync("dotfiles", world.places.config);
    delete world.env.CLAUDE_CONFIG_DIR;
    world.env.LD_LIBRARY_PATH = "/opt/lib";
    for (const name of ["deno.json", "deno.lock", "package.json"]) {
      write(join(cwd, name), "{broken");
    }
    await stage(world, cwd, "Staged.");
    const before = snapshot(cwd);

    const { context, notice } = await start(world, cwd, "compact");
    assert.deepEqual([notice, /Staged\./.test(context)], [
      `Steward loaded the note "Carry on".`,
      true,
    ]);
    const turn = { cwd, model: "m", context_window: { context_window_size: 200_000 } };
    for (const event of ["UserPromptSubmit", "Stop"]) {
      const { code, stdout, stderr } = await fireHook(world, event, turn);
      assert.deepEqual([code, stdout, stderr], [0, "", ""], event);
    }
    assert.equal(readObservation(world.places, "caller").modelWindow, 200_000);
    const removal = { command: "git worktree remove -f ../nonesuch" };
    assert.equal((await askGuard(world, "Bash", removal, { cwd })).decision, "pass");
    assert.deepEqual(snapshot(cwd), before);
  });
}
