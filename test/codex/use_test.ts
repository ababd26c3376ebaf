import assert from "node:assert/strict";
import { join } from "node:path";
import { readRunningThreads } from "../../lib/adapters/agents/codex/locks.ts";
import { reinit } from "../../lib/commands/mailbox/deliver.ts";
import { stageNote } from "../../lib/model/handoff/mailbox.ts";
import { DAY, MINUTE } from "../../lib/base/clock.ts";
import { exists } from "../../lib/base/files/read.ts";
import { Session } from "../shutdown/session.ts";
import { askGuard, fireHook } from "../support/hooks.ts";
import { holdLock, leaveLock, placeRollout, SAMPLE } from "../support/rollout.ts";
import { assertBlocked, assertSafe, Desk, rowOf } from "../support/sessions.ts";
import { findProgram, lacks, WINDOWS, World, write } from "../support/world.ts";

const idle = 30 * DAY;
const NEEDS_LSOF = { ignore: WINDOWS || lacks("lsof") };

/** A detached worktree where Codex makes its own. */
function codexWorktree(world, repo, id) {
  const path = join(world.places.codex, "worktrees", id, "app");
  world.git(repo.path, "worktree", "add", "-q", "--detach", path);
  return path;
}

Deno.test(
  "a held lock or recent work keeps a worktree, and a lock that was left does not",
  NEEDS_LSOF,
  async () => {
    using desk = new Desk();
    const session = desk.pushed();
    const other = desk.pushed(session.repo);
    const cwd = session.path;
    placeRollout(desk, SAMPLE.parent, { cwd, idle });
    placeRollout(desk, SAMPLE.subagent, { cwd, idle });
    leaveLock(desk, SAMPLE.parent);
    assertSafe(await desk.row(session));

    for (const id of [SAMPLE.parent, SAMPLE.subagent]) {
      using _lock = holdLock(desk, id);
      const { rows } = await desk.sweep();
      assertBlocked(rowOf(rows, session.id), "in-use");
      assert.equal(rowOf(rows, session.id).risks[0].detail, "a Codex session is running");
      assert.equal(rowOf(rows, SAMPLE.parent).agent, "codex");
      assertSafe(rowOf(rows, other.id));
    }
    const archivable = await desk.steward(["sweep", "--list-archivable"]);
    assert.deepEqual(archivable.stdout.match(/^\S+/gm).sort(), [session.id, other.id]);

    placeRollout(desk, SAMPLE.subagent, { cwd, idle: MINUTE });
    assert.equal((await desk.row(session)).risk, "in-use");

    // A session in the primary checkout runs a command in a worktree.
    const ran = (command) => ({
      type: "item_completed",
      item: {
        type: "CommandExecution",
        command: ["sh", "-c", command],
        cwd: `file://${other.path}`,
      },
    });
    placeRollout(desk, SAMPLE.plain, { cwd: other.repo.path, events: [ran("git log")] });
    assertSafe(await desk.row(other));
    placeRollout(desk, SAMPLE.plain, { cwd: other.repo.path, events: [ran("git commit -am x")] });
    assertBlocked(await desk.row(other), "in-use");
  },
);

Deno.test("where locks cannot be asked after, only a session with a lock file is in doubt", {
  ignore: WINDOWS,
}, async () => {
  using desk = new Desk();
  const repo = desk.repo();
  const [locked, ended] = [SAMPLE.plain, SAMPLE.shell].map((id) => {
    placeRollout(desk, id, { cwd: desk.worktree(repo, id.slice(-4)), idle });
    return id;
  });
  Deno.removeSync(leaveLock(desk, ended));
  const calls = join(desk.root, "calls");
  for (const name of ["lsof", "lslocks"]) {
    desk.shadow(name, `echo ${name} >>${calls}; echo '${name}: denied' >&2; exit 1`);
  }
  const rowsOf = async (options) => {
    const rows = await desk.json(["sweep", "--offline"], options);
    return [rowOf(rows, locked), rowOf(rows, ended)];
  };
  (await rowsOf()).forEach(assertSafe);
  assert.ok(!exists(calls));

  leaveLock(desk, locked);
  const [doubted, free] = await rowsOf();
  assertBlocked(doubted, "in-use");
  assert.match(doubted.risks[0].detail, /may be running \(lsof failed: lsof: denied\)/);
  assertSafe(free);

  // In its sandbox, a session sees no process but its own shell.
  desk.shadow("lsof", "exit 1");
  assertSafe((await rowsOf())[0]);
  const hidden = { pid: 2 ** 30, sessionId: "hidden", cwd: free.worktreePath };
  write(join(desk.places.sessions, `${hidden.pid}.json`), JSON.stringify(hidden));
  for (const row of await rowsOf({ env: { CODEX_THREAD_ID: locked } })) {
    assert.match(row.risks[0].detail, /may be running \(a sandbox hides/);
  }
  if (Deno.build.os !== "linux") return;
  desk.shadow("lsof", "exit 127");
  Deno.removeSync(join(desk.bin, "lslocks"));
  assertSafe((await rowsOf())[0]);
  using _lock = holdLock(desk, locked);
  assert.equal((await rowsOf())[0].risks[0].detail, "a Codex session is running");
});

Deno.test(
  "on Windows a lock file counts only while some Codex is running",
  { ignore: WINDOWS },
  async () => {
    using world = new World();
    leaveLock(world, SAMPLE.plain);
    const script = `import { readRunningThreads } from "${
      import.meta.resolve("../../lib/adapters/agents/codex/locks.ts")
    }";
    const threads = await readRunningThreads(${JSON.stringify(world.places)}, { os: "windows" });
    console.log(threads.filter(({ doubt }) => doubt).length, threads.length);`;
    const answers = [
      [`echo '"codex.exe","4242","Console","1","9,000 K"'`, "1 1"],
      ["echo 'INFO: No tasks are running which match the specified criteria.'", "0 0"],
      ["exit 1", "1 1"],
    ];
    for (const [tasklist, expected] of answers) {
      world.shadow("tasklist", tasklist);
      const { stdout } = await world.spawn(Deno.execPath(), ["eval", script], {
        env: { NO_COLOR: "1" },
      }).finished;
      assert.equal(stdout.trim(), expected);
    }
  },
);

Deno.test(
  "a running session whose folder cannot be read makes every worktree unsafe",
  NEEDS_LSOF,
  async () => {
    using desk = new Desk();
    const session = desk.pushed();
    using _lock = holdLock(desk, SAMPLE.plain);
    assert.deepEqual(await readRunningThreads(desk.places), [{ id: SAMPLE.plain }]);
    assertSafe(await desk.row(session));
    write(placeRollout(desk, SAMPLE.plain, { cwd: desk.home }), "\0\0\0\n");
    assertBlocked(await desk.row(session), "unreadable");
  },
);

Deno.test(
  "Codex's own worktrees are shown, parked, and restored for either agent",
  NEEDS_LSOF,
  async () => {
    using world = new World();
    const repo = world.repo();
    const [cwd] = ["604d", "a1b2"].map((id) => codexWorktree(world, repo, id));
    write(join(cwd, "notes.txt"), "retry\n");
    placeRollout(world, SAMPLE.shell, { cwd, idle });
    for (const agent of ["claude", "codex"]) {
      world.shadow(
        agent,
        `pwd; echo ${agent} "$@"; cat notes.txt`,
      );
    }
    const status = async () =>
      (await world.json(["status", "--offline"])).map((
        { name, agent, group },
      ) => [name, agent, group]);
    const resume = (...args) => world.steward(["resume", "codex-604d", "--yes", ...args]);
    const unclaimed = ["app/codex-a1b2", null, "idle"];

    assert.deepEqual(await status(), [["app/codex-604d", "codex", "unsaved"], unclaimed]);
    {
      using _lock = holdLock(world, SAMPLE.shell);
      assert.deepEqual(await status(), [["app/codex-604d", "codex", "ready"], unclaimed]);
      assert.match(
        (await world.steward(["park", cwd, "--yes"])).stdout,
        /Codex session is running/,
      );
      assert.match((await resume("--in", "claude")).stderr, /already running in Codex/);
    }
    await world.json(["park", cwd, "--yes"]);
    assert.ok(!exists(cwd));
    assert.deepEqual(await status(), [unclaimed, ["app/codex-604d", "codex", "parked"]]);
    assert.equal(
      (await resume()).stdout,
      `${cwd}\ncodex resume ${SAMPLE.shell} -C ${cwd}\nretry\n`,
    );
    assert.match(
      (await resume("--in", "Claude")).stdout,
      /^claude Go on with[^]*echo retry > notes/m,
    );
    assert.match((await resume("--in", "vim")).stderr, /Give one of: claude, codex/);

    const events = [{ type: "task_complete", error: { message: "You’ve hit your usage limit." } }];
    placeRollout(world, SAMPLE.shell, { cwd, events });
    using _lock = holdLock(world, SAMPLE.shell);
    assert.deepEqual((await status())[0], ["app/codex-604d", "codex", "needs-you"]);
    assert.match((await resume()).stderr, /already running/);
    assert.match((await resume("--in", "claude")).stdout, /^claude Go on with[^]*usage limit/m);
  },
);

Deno.test("health reset and sds exit refuse a Codex session, even under Claude Code's variables", async () => {
  await using world = new World();
  const path = placeRollout(world, SAMPLE.plain, { cwd: world.home });
  const reset = await world.steward(["health", "reset", SAMPLE.plain, "--yes"]);
  assert.match(reset.stderr, /it is a Codex session[^]*codex archive/);
  assert.ok(reset.code !== 0 && exists(path));

  const { pid } = world.liveClient({ sessionId: "outer" });
  const env = {
    CODEX_THREAD_ID: SAMPLE.plain,
    CLAUDE_CODE_SESSION_ID: "outer",
    CLAUDE_PID: `${pid}`,
  };
  const exit = await world.steward(["sds", "exit"], { env });
  assert.match(exit.stderr, /it is a Codex session/);
  assert.notEqual(exit.code, 0);
  assert.equal((await world.json(["budget"], { env })).sessionId, SAMPLE.plain);
});

Deno.test("under Codex the guard denies where it would ask, even if it cannot look", {
  ignore: WINDOWS,
}, async () => {
  using world = new World();
  const repo = world.repo();
  const path = codexWorktree(world, repo, "604d");
  write(join(path, "draft.md"), "Only here\n");
  const rollout = placeRollout(world, SAMPLE.plain, { cwd: repo.path, idle });
  const callers = [
    [{ transcript_path: rollout, turn_id: "1" }, "deny"],
    [{ transcript_path: null, turn_id: "1" }, "deny"],
    [{ transcript_path: "/home/rollout-plans/1.jsonl" }, "ask"],
  ];
  const ask = (command, fields) =>
    askGuard(world, "Bash", { command }, { cwd: repo.path, ...fields });
  assert.match((await ask("rm -rf ~/.codex/worktrees", callers[0][0])).reason, /draft\.md/);
  for (const works of [true, false]) {
    if (!works) world.shadow("deno", "exit 1");
    for (const [fields, expected] of callers) {
      const { decision, reason } = await ask(`git worktree remove --force ${path}`, fields);
      assert.equal(decision, expected);
      assert.equal(/To go ahead/.test(reason), expected === "deny", reason);
    }
  }
});

Deno.test("the budget hook reads Codex's own figures, on a machine with no Claude Code", {
  ignore: WINDOWS,
}, async () => {
  using world = new World();
  Deno.removeSync(world.places.config);
  const info = { last_token_usage: { total_tokens: 225_000 }, model_context_window: 258_400 };
  const path = placeRollout(world, SAMPLE.plain, {
    cwd: world.home,
    events: [{ type: "token_count", info }],
  });
  const fields = { session_id: SAMPLE.plain, transcript_path: path };
  const { answer } = await fireHook(world, "UserPromptSubmit", fields, {
    env: { CLAUDE_CONFIG_DIR: "" },
  });
  assert.match(
    answer.hookSpecificOutput.additionalContext,
    /225k of 258k tokens \(87% of this model's/,
  );
});

Deno.test(
  "a Codex that has had no prompt, or is too old for locks, keeps the folder that it stands in",
  NEEDS_LSOF,
  async () => {
    await using desk = new Desk();
    const session = desk.pushed(desk.repo(), { name: "café" });
    const other = desk.pushed(session.repo);
    placeRollout(desk, SAMPLE.older, { cwd: desk.home, idle });
    const program = join(desk.root, "codex");
    Deno.copyFileSync(findProgram("sleep"), program);
    const { child, finished } = desk.spawn(program, ["600"], { cwd: session.path });
    desk.defer(() => (child.kill(), finished));

    const rows = await desk.json(["sweep"], { env: { LANG: "C" } });
    assertBlocked(rowOf(rows, session.id), "in-use");
    assertSafe(rowOf(rows, other.id));
    // With no session open, it is the daemon.
    leaveLock(desk, SAMPLE.plain);
    assertSafe(await desk.row(session));
    using _lock = holdLock(desk, SAMPLE.plain);
    assertBlocked(await desk.row(session), "in-use");
  },
);

Deno.test("after Codex's /clear a note is loaded, unless two sessions there have staged one", async () => {
  using world = new World();
  const repo = world.repo();
  const [cwd, elsewhere] = ["604d", "a1b2"].map((id) => codexWorktree(world, repo, id));
  const now = Date.now();
  const stage = (sessionId, cwd, age = 0) =>
    stageNote(world.places, { title: sessionId, goal: "Go on", sections: {} }, {
      cwd,
      owner: { sessionId },
      now: now - age,
    });
  const clear = async () => {
    const client = { agent: "codex", sessionId: "new", attended: true };
    const { outcome, notes } = await reinit(world.places, {
      source: "clear",
      client,
      cwd,
      budget: 9000,
      now,
    });
    return outcome === "loaded" ? notes.map(({ sessionId }) => sessionId) : outcome;
  };
  await stage("far", elsewhere);
  await stage("old", cwd, DAY);
  await stage("first", cwd);
  assert.deepEqual(await clear(), ["first"]);
  await stage("first", cwd);
  await stage("second", cwd);
  assert.equal(await clear(), "menu");
});

Deno.test("clean parks Codex's finished worktrees, and skips one in use", NEEDS_LSOF, async () => {
  using world = new World();
  const repo = world.repo();
  const [finished, used] = [["604d", SAMPLE.plain], ["a1b2", SAMPLE.shell]].map(([name, id]) => {
    const cwd = codexWorktree(world, repo, name);
    placeRollout(world, id, { cwd, idle });
    return cwd;
  });
  using _lock = holdLock(world, SAMPLE.shell);
  await world.json(["clean", "--yes"]);
  assert.deepEqual([exists(finished), exists(used)], [false, true]);
  await world.json(["clean", "--undo", "--yes"]);
  assert.ok(exists(join(finished, "README.md")));
});

Deno.test(
  "sds and the guard mind a running Codex, unless it is the one that asks",
  NEEDS_LSOF,
  async () => {
    using world = new World();
    const repo = world.repo();
    const cwd = world.worktree(repo, "dates");
    const rollout = placeRollout(world, SAMPLE.plain, { cwd, idle });
    using _lock = holdLock(world, SAMPLE.plain);
    const remove = (fields) =>
      askGuard(world, "Bash", { command: `git worktree remove ${cwd}` }, {
        cwd: repo.path,
        ...fields,
      });
    assert.match((await remove()).reason, /a Codex session is running/);
    const own = await remove({ session_id: SAMPLE.plain, transcript_path: rollout });
    assert.equal(own.decision, "pass", own.reason);

    const session = new Session(world, repo, cwd).write({ "a.txt": "a" });
    const { questions: [{ question }] } = await session.run();
    assert.match(question, /Another session works in this tree \(in Codex\)/);
    session.env = { CODEX_THREAD_ID: SAMPLE.plain };
    const { ok, mayExit } = await session.run();
    assert.deepEqual([ok, mayExit], [true, false]);
  },
);
