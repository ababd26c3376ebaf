import assert from "node:assert/strict";
import { join } from "node:path";
import { projectSlug } from "../../lib/adapters/agents/claude/transcript/files.ts";
import { DAY, HOUR, MINUTE } from "../../lib/base/clock.ts";
import { renderStatus } from "../../lib/commands/status/report.ts";
import { readWorkStatus } from "../../lib/commands/status/status.ts";
import { Desk } from "../support/sessions.ts";
import { Transcript } from "../support/transcript.ts";
import { WINDOWS, World, write } from "../support/world.ts";
import { liveSession, session } from "./support.ts";

const read = async (world) => (await readWorkStatus(world.places, { offline: true })).rows;
const byName = (rows, pick) => Object.fromEntries(rows.map((row) => [row.name, pick(row)]));
const calls = (...list) => (made) =>
  made.reply(
    ...list.map(([name, input], index) => ({ type: "tool_use", id: `t${index}`, name, input })),
  );

Deno.test("a row says what is asked, or how the reply began", async () => {
  await using world = new World();
  const shop = world.repo("shop");
  const live = (name, status, options) => {
    const cwd = world.worktree(shop, name);
    liveSession(world, cwd, { status, waitingFor: "permission prompt" }, options(cwd));
  };
  live("file", "waiting", (cwd) => ({
    then: calls(["Write", { file_path: join(cwd, "a.js") }], ["Bash", { command: "later" }]),
  }));
  live("command", "waiting", () => ({
    then: calls(["Bash", { command: "git push https://me:hunter2secret@host.invalid/x" }]),
  }));
  live("question", "waiting", () => ({
    then: calls(["AskUserQuestion", { questions: [{ question: "Which queue?" }] }]),
  }));
  live("ready", "idle", () => ({ say: `\n## **All** tests pass\n${"More. ".repeat(300)}` }));
  live("stopped", "idle", () => ({ then: calls(["Bash", { command: "sleep 9" }]) }));

  const rows = await read(world);
  const { "shop/command": command, ...others } = byName(
    rows,
    ({ group, says }) => `${group} ${says}`,
  );
  assert.match(command, /^needs-you Bash: git push https:/);
  assert.doesNotMatch(command, /hunter2/);
  assert.deepEqual(others, {
    "shop/file": "needs-you Write: a.js",
    "shop/question": "needs-you Which queue?",
    "shop/ready": "ready All tests pass",
    "shop/stopped": "running null",
  });
  assert.match(renderStatus({ rows, notes: [], doneSize: {} }, { width: 80 }), /"Write: a.js"/);
});

Deno.test("while a subagent asks, the row has the subagent's command", async () => {
  await using world = new World();
  const { path: cwd } = world.repo("shop");
  const { sessionId } = liveSession(world, cwd, { status: "waiting" }, {
    then: calls(["Agent", { description: "Tidy up" }]),
  });
  const subagent = new Transcript({ cwd, sessionId, start: Date.now() }).prompt("Tidy up");
  calls(["Bash", { command: "rm old.js" }])(subagent);
  const folder = join(world.places.projects, projectSlug(cwd), sessionId, "subagents");
  write(
    join(folder, "agent-a1.jsonl"),
    subagent.toString().replaceAll('"isSidechain":false', '"isSidechain":true'),
  );
  assert.equal((await read(world))[0].says, "Bash: rm old.js");
});

Deno.test("a job's record that cannot be read keeps every worktree, and is named", async () => {
  using world = new World();
  session(world, world.worktree(world.repo("shop"), "old"), { idle: 30 * DAY });
  write(join(world.places.config, "jobs", "1a2b3c4d", "state.json"), '{"tempo": "blo');
  const [{ safe, risks }] = await world.json(["sweep", "--offline"]);
  assert.equal(safe, false);
  assert.match(risks[0].detail, /1a2b3c4d.state.json" cannot be read/);
});

function writeJob(world, id, fields) {
  const job = { state: "blocked", tempo: "blocked", needs: "Redis or Postgres?", ...fields };
  write(join(world.places.config, "jobs", id, "state.json"), JSON.stringify(job));
}

Deno.test("a job that waits with no process needs you, keeps its worktree, and is attached to", {
  ignore: WINDOWS,
}, async () => {
  using world = new World();
  const shop = world.repo("shop");
  const jobs = {
    waits: {},
    answered: { tempo: "idle" },
    unprompted: { needs: "send a prompt to start" },
    stopped: { state: "stopped" },
  };
  for (const [name, fields] of Object.entries(jobs)) {
    const cwd = world.worktree(shop, name);
    writeJob(world, `job${name}`, {
      cwd,
      sessionId: session(world, cwd, { idle: 30 * DAY }),
      ...fields,
    });
  }
  const [first, ...others] = await read(world);
  assert.deepEqual([first.name, first.group, first.says], [
    "shop/waits",
    "needs-you",
    "Redis or Postgres?",
  ]);
  assert.deepEqual(others.map(({ group }) => group), ["done", "done", "done"]);
  const { parked } = await world.json(["clean", "--offline", "--dry-run"]);
  assert.deepEqual(parked.map(({ name }) => name), [
    "shop/answered",
    "shop/stopped",
    "shop/unprompted",
  ]);
  assert.match(
    (await world.steward(["status", "--line"], { input: "{}" })).stdout,
    /1 other session waits/,
  );

  world.shadow("claude", 'echo "$@"');
  assert.equal((await world.steward(first.next.split(" ").slice(1))).stdout, "attach jobwaits\n");
});

Deno.test("a session that was sent to the background is one row", async () => {
  await using world = new World();
  const { path: cwd } = world.repo("shop");
  liveSession(world, cwd, { status: "idle", parkedJobId: "1a2b3c4d", tmux: "c:@1.%1" });
  const worker = liveSession(world, cwd, { status: "busy", kind: "bg", jobId: "1a2b3c4d" });
  world.liveClient({ cwd, sessionId: "unused", kind: "bg", jobId: "99999999", spare: true });
  assert.deepEqual((await read(world)).map(({ group }) => group), ["running"]);

  writeJob(world, "1a2b3c4d", { cwd, sessionId: worker.sessionId });
  const [row, ...others] = await read(world);
  assert.deepEqual([row.group, others], ["needs-you", []]);
  assert.deepEqual((await world.json(["resume", row.name, "--dry-run"])).command, [
    "claude",
    "attach",
    "1a2b3c4d",
  ]);
});

Deno.test("a branch that was merged with no pull request is finished, and no other is", async () => {
  using desk = new Desk();
  const shop = desk.repo("shop");
  const begin = (name, idle = 2 * DAY) => desk.pushed(shop, { name, idle });
  for (const style of ["merge", "squash", "rebase"]) desk.land(begin(style), style);
  desk.land(begin("recent", MINUTE), "merge");
  begin("pushed");
  desk.session(shop, { name: "untouched", idle: 2 * DAY });
  desk.git(begin("reset").path, "reset", "-q", "--hard", "origin/main");
  const goesOn = begin("more");
  desk.land(goesOn, "merge");
  desk.commit(goesOn.path, { "more.js": "" });
  desk.fetch(shop);

  const rows = await desk.json(["status", "--offline"]);
  const done = rows.filter(({ group }) => group === "done");
  assert.deepEqual(byName(done, ({ why }) => why), {
    "shop/merge": "merged, idle 2d",
    "shop/squash": "merged, idle 2d",
    "shop/rebase": "merged, idle 2d",
  });
  assert.equal(rows.filter(({ finished }) => finished).length, 3);
});

Deno.test("offline, status and the sweep give the same risks, and what was pushed is neither done nor unsaved", async () => {
  using desk = new Desk();
  const shop = desk.repo("shop");
  desk.pushed(shop, { name: "pushed" });
  desk.commit(desk.pushed(shop, { name: "ahead" }).path, { "more.js": "" });
  desk.session(shop, { name: "untouched" });
  const [status, swept] = [
    await desk.json(["status", "--offline"]),
    await desk.json(["sweep", "--offline"]),
  ];
  assert.deepEqual(
    byName(status, ({ group, risks }) => [group === "done", risks]),
    byName(swept, ({ safe, risks }) => [safe, risks]),
  );
  assert.deepEqual(byName(status, ({ group, why }) => `${group} ${why}`), {
    "shop/ahead": "unsaved 1 unpushed commit, 20d",
    "shop/pushed": "idle idle 20d, pushed as of the last fetch",
    "shop/untouched": "done idle 20d",
  });
});

Deno.test("after clean --undo, unsaved work is unsaved again", async () => {
  using world = new World();
  const cwd = world.worktree(world.repo("shop"), "old");
  session(world, cwd, { idle: 30 * DAY });
  world.commit(cwd, { "a.js": "" });
  write(join(cwd, "b.js"), "new");
  const outline = async () => (await read(world)).map(({ group, why }) => `${group} ${why}`);
  const before = await outline();
  assert.deepEqual(before, ["unsaved 1 file, 1 unpushed commit, 29d"]);
  assert.equal((await world.json(["clean", "--offline", "--yes"])).parked.length, 1);
  await world.json(["clean", "--undo"]);
  assert.deepEqual(await outline(), before);
});

Deno.test("unfinished work that would conflict is marked, and work that would merge is not", async () => {
  using world = new World();
  const shop = world.repo("shop");
  const app = Deno.readTextFileSync(join(shop.path, "src/app.js"));
  const begin = (name) => {
    const cwd = world.worktree(shop, name);
    session(world, cwd, { idle: HOUR });
    return cwd;
  };
  const committed = begin("committed");
  world.commit(committed, { "src/app.js": app.replace("step(1)", "one()") });
  world.commit(committed, { "later.js": "" });
  write(join(begin("dirty"), "src/app.js"), app.replace("step(1)", "uno()"));
  world.commit(begin("apart"), { "src/app.js": app.replace("step(18)", "last()") });
  const rows = await read(world);
  assert.deepEqual(byName(rows, ({ conflicts }) => conflicts), {
    "shop/committed": [{ name: "shop/dirty", paths: ["src/app.js"] }],
    "shop/dirty": [{ name: "shop/committed", paths: ["src/app.js"] }],
    "shop/apart": [],
  });
  assert.match(
    renderStatus({ rows, notes: [], doneSize: {} }, { width: 80 }),
    /conflicts with shop\/dirty in src\/app.js/,
  );
});
