import assert from "node:assert/strict";
import { join } from "node:path";
import { observe } from "../../lib/model/session/observation.ts";
import { sideFolder } from "../../lib/adapters/agents/claude/transcript/files.ts";
import { guard } from "../../lib/commands/guard/guard.ts";
import { DAY, SECOND } from "../../lib/base/clock.ts";
import { exists } from "../../lib/base/files/read.ts";
import { leaveLock, placeRollout, SAMPLE } from "../support/rollout.ts";
import { Desk, rowOf } from "../support/sessions.ts";
import { Transcript } from "../support/transcript.ts";
import { write } from "../support/world.ts";

const justNow = () => Date.now() - 30 * SECOND;

/** Saves a transcript as a subagent's of `parent`. */
function asSubagent(desk, parent, subagent, ...folders) {
  const lines = subagent.lines.map((line) => JSON.stringify({ ...line, isSidechain: true }));
  write(
    join(sideFolder(parent.save(desk)), "subagents", ...folders, "agent-a1.jsonl"),
    lines.join("\n"),
  );
}

async function useOf(desk, path, options) {
  const { rows } = await desk.sweep({
    offline: true,
    now: Date.now(),
    only: { worktrees: [path] },
    ...options,
  });
  return rows.flatMap(({ risks }) => risks.filter(({ kind }) => kind === "in-use"))
    .map(({ detail }) => detail.replace(/ \w+ ago| with pid.*/, ""));
}

Deno.test("a running subagent's worktree is in use, for the sweep, park and the guard", async () => {
  await using desk = new Desk();
  const repo = desk.repo();
  const path = desk.worktree(repo, "agent-a1");
  const parent = new Transcript({ cwd: repo.path }).prompt("Delegate").call("Agent", {}, {
    output: null,
  });
  asSubagent(
    desk,
    parent,
    new Transcript({ cwd: path, start: justNow() }).prompt("Go").say("Looking."),
    "workflows",
    "w1",
  );
  const { sessionId } = parent;
  desk.liveClient({ cwd: repo.path, sessionId });
  assert.deepEqual(await useOf(desk, path), ["a subagent was at work here"]);

  const parked = await desk.steward(["park", path]);
  assert.deepEqual([parked.code, exists(path)], [1, true]);
  assert.match(parked.stdout, /is in use: a subagent/);

  // Its own parent is no exception.
  const raw = { tool_name: "Bash", tool_input: { command: `git worktree remove '${path}'` } };
  const occasion = { places: desk.places, asker: { sessionId }, now: Date.now() };
  assert.match((await guard({ raw, cwd: repo.path }, occasion)).reason, /a subagent was at work/);
});

Deno.test("a session is at work where its tool calls write, and not where they only look", async () => {
  using desk = new Desk();
  const repo = desk.repo();
  const calls = {
    edit: [(path, one) => one.edit(join(path, "a.js")), true],
    commit: [(path, one) => one.bash(`cd "${path}" && git commit -am x`), true],
    redirect: [(_, one) => one.bash("echo x > .claude/worktrees/redirect/a.js"), true],
    look: [
      (path, one) => one.read(join(path, "a.js")).bash(`git -C ${path} status 2>&1 >/dev/null`),
      false,
    ],
  };
  for (const [name, [call, writes]] of Object.entries(calls)) {
    const path = desk.worktree(repo, name);
    call(path, new Transcript({ cwd: repo.path, start: justNow() }).prompt("Go")).say("Done.").save(
      desk,
    );
    assert.deepEqual(
      await useOf(desk, path),
      writes ? ["a session in another folder wrote here"] : [],
      name,
    );
  }
});

Deno.test("a fresh transcript is in use until something shows that its session has ended", async () => {
  await using desk = new Desk();
  const repo = desk.repo();
  const dead = desk.liveClient({});
  await dead.kill();
  const endings = {
    hook: ({ sessionId }) =>
      observe(desk.places, { event: "SessionEnd", sessionId, raw: {} }, Date.now()),
    exit: (session) => session.prompt("<command-name>/exit</command-name>", {}).save(desk),
    moved: (session) =>
      session.state({ type: "relocated", relocatedCwd: repo.path })
        .state({ type: "worktree-state", worktreeSession: null }).save(desk),
    lock: ({ cwd }) =>
      desk.git(
        repo.path,
        "worktree",
        "lock",
        "--reason",
        `claude session x (pid ${dead.pid} start 1)`,
        cwd,
      ),
  };
  const sessions = {};
  for (const [name, end] of Object.entries(endings)) {
    const cwd = desk.worktree(repo, name);
    const session = sessions[name] = new Transcript({ cwd, start: justNow() }).prompt("Go").say(
      "Done.",
    );
    session.save(desk);
    assert.deepEqual(await useOf(desk, cwd), ["a transcript was active"], name);
    end(session);
    assert.deepEqual(await useOf(desk, cwd), [], name);
  }
  assert.equal((await desk.json(["park", sessions.hook.cwd])).parked[0].removed, true);

  // Resumed, it is in use again.
  const { cwd, sessionId } = sessions.exit;
  const client = desk.liveClient({ cwd, sessionId });
  assert.deepEqual(await useOf(desk, cwd), ["a client is running", "a transcript was active"]);
  await client.kill();
  sessions.exit.prompt("More").say("Done.").save(desk);
  assert.deepEqual(await useOf(desk, cwd), ["a transcript was active"]);
});

Deno.test("in a sandbox that hides its own client, no other session is taken to have ended", async () => {
  await using desk = new Desk();
  const repo = desk.repo();
  const [claude, codex] = ["claude", "codex"].map((name) => desk.worktree(repo, name));
  // To `ps`, a process outside the sandbox is one that does not exist.
  const [own, other] = [2 ** 30, 2 ** 30 + 1];
  const working = new Transcript({ cwd: claude, start: justNow() }).prompt("Go");
  working.save(desk);
  desk.git(repo.path, "worktree", "lock", "--reason", `claude session x (pid ${other})`, claude);
  for (
    const [pid, sessionId, cwd] of [[own, "own", repo.path], [other, working.sessionId, claude]]
  ) {
    write(join(desk.places.sessions, `${pid}.json`), JSON.stringify({ pid, sessionId, cwd }));
  }
  placeRollout(desk, SAMPLE.plain, { cwd: codex, idle: 30 * DAY });
  leaveLock(desk, SAMPLE.plain);

  const inDoubt = async (env) => {
    const rows = await desk.json(["sweep", "--offline"], { env });
    return [working.sessionId, SAMPLE.plain].map((id) =>
      rowOf(rows, id).risks.some(({ detail }) => detail.includes("a sandbox hides"))
    );
  };
  const env = { CLAUDE_PID: `${own}`, CLAUDE_CODE_SESSION_ID: "own" };
  assert.deepEqual(await inDoubt(env), [true, true]);
  assert.equal((await desk.steward(["park", claude], { env })).code, 1);
  // A shell may outlive the client that it was started under.
  Deno.removeSync(join(desk.places.sessions, `${own}.json`));
  assert.deepEqual(await inDoubt(env), [false, false]);
});

Deno.test("a dead client's lock says nothing of a Codex session in that worktree", async () => {
  using desk = new Desk();
  const repo = desk.repo();
  const cwd = desk.worktree(repo, "taken-over");
  desk.git(repo.path, "worktree", "lock", "--reason", `claude session x (pid ${2 ** 30})`, cwd);
  placeRollout(desk, SAMPLE.plain, { cwd, idle: 30 * SECOND });
  assert.deepEqual(await useOf(desk, cwd), ["a transcript was active"]);
});

Deno.test("a client in another container may be running, for a day after its last word", {
  ignore: Deno.build.os !== "linux",
}, async () => {
  using desk = new Desk();
  const cwd = desk.worktree(desk.repo(), "boxed");
  const own = (await desk.spawn("readlink", ["/proc/self/ns/pid"]).finished).stdout.trim();
  const cases = [["pid:[1]", 0, 1], ["pid:[1]", 2 * DAY, 0], [own, 0, 0]];
  for (const [namespace, age, expected] of cases) {
    const entry = { cwd, pidDomain: `linux:0:${namespace}`, updatedAt: Date.now() - age };
    write(join(desk.places.sessions, `${2 ** 30}.json`), JSON.stringify(entry));
    assert.equal((await useOf(desk, cwd)).length, expected, `${namespace} ${age}`);
  }
});
