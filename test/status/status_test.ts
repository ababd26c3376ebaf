import assert from "node:assert/strict";
import { join } from "node:path";
import { resolveTranscript } from "../../lib/model/session/resolve.ts";
import { renderStatus } from "../../lib/commands/status/report.ts";
import { readWorkStatus } from "../../lib/commands/status/status.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../../lib/base/clock.ts";
import { widthOf } from "../../lib/base/terminal/table.ts";
import { recover, take } from "../snapshot/support.ts";
import { Github, NO_GH } from "../support/github.ts";
import { Desk } from "../support/sessions.ts";
import { session } from "./support.ts";
import { Transcript } from "../support/transcript.ts";
import { snapshot, World, write } from "../support/world.ts";

const outline = (rows) =>
  rows.map(({ group, name, why }) =>
    `${group} ${name} ${why.replace(/\b\d+[smhd]\b|pid \d+/g, "_")}`
  );

Deno.test(
  "each piece of work has one row, in the group that says what it needs",
  { ignore: NO_GH },
  async () => {
    await using desk = new Desk();
    const github = new Github(desk);
    const [shop, etl] = [desk.repo("shop"), desk.repo("etl")];
    const at = (repo, name) => desk.worktree(repo, name);
    const live = (cwd, fields, options) =>
      desk.liveClient({
        cwd,
        sessionId: session(desk, cwd, { idle: MINUTE, ...options }),
        ...fields,
      });

    live(at(shop, "refunds"), {
      status: "waiting",
      waitingFor: "permission prompt",
      tmux: "c:@3.%7",
    }, { idle: HOUR });
    live(at(shop, "asks"), {}, { say: "I see two ways. **Keep the old API?**" });
    live(at(etl, "schema"), { status: "busy" }, { tokens: 301_000 });
    await live(at(etl, "killed"), { status: "waiting" }).kill();

    const webhooks = at(shop, "webhooks");
    desk.commit(webhooks, { "a.js": "" });
    for (const name of ["b.js", "c.js"]) write(join(webhooks, name), "");
    session(desk, webhooks, { idle: 5 * DAY });
    const latest = session(desk, webhooks, {
      cleared: true,
      say: "Queue added. Redis or Postgres?",
    });

    const login = desk.pushed(shop, { name: "login", idle: DAY });
    github.addPullRequest(shop, { number: 102, headRefName: login.branch, headRefOid: login.head });
    desk.pushed(shop, { name: "search" });
    const old = at(etl, "old");
    session(desk, old, { idle: 30 * DAY });
    await desk.json(["park", old]);

    const rows = await desk.json(["status"]);
    assert.deepEqual(outline(rows), [
      "needs-you shop/refunds waiting _ on a permission prompt (tmux c:@3)",
      'needs-you shop/asks asked you _ ago (_)  "Keep the old API?"',
      "running etl/schema working, context ~82%",
      'unsaved shop/webhooks 2 files, 1 unpushed commit, _  "Redis or Postgres?"',
      "in-review shop/login PR #102",
      "idle etl/killed idle _",
      "done shop/search idle _",
      "parked etl/old parked _ ago",
    ]);
    const { sessionId, agent, repository, cwd, branch, next, contextTokens, risks } = rows[3];
    assert.deepEqual(
      [sessionId, agent, repository, cwd, branch, next, contextTokens > 20_000, risks[0].label],
      [
        latest,
        "claude",
        shop.path,
        webhooks,
        "claude/webhooks",
        "steward resume webhooks",
        true,
        "dirty(2)",
      ],
    );

    assert.match(
      (await desk.steward(["status"])).stdout,
      /^DONE +1 worktree, \d+ B: steward clean$/m,
    );

    const before = snapshot(desk.home);
    const offline = await readWorkStatus(desk.places, { offline: true, repositories: ["ETL"] });
    assert.deepEqual(offline.rows.map(({ name }) => name), ["etl/schema", "etl/killed", "etl/old"]);
    const { stdout } = await desk.steward(["status", "--offline"]);
    // What was pushed is not unsaved just because the remote was not asked, nor is it safe to remove.
    assert.doesNotMatch(stdout, /^DONE/m);
    assert.doesNotMatch(stdout, /UNSAVED +shop\/(login|search)/);
    assert.deepEqual(snapshot(desk.home), before);
  },
);

Deno.test("in a primary checkout, a run of /clears is one row, and other sessions are their own", async () => {
  using world = new World();
  const { path } = world.repo("shop");
  session(world, path, { idle: 5 * HOUR, title: "Apart" });
  session(world, path, { idle: 2 * HOUR, title: "First" });
  session(world, path, { idle: 2 * HOUR - 5 * SECOND, cleared: true });
  const last = session(world, path, { idle: 2 * HOUR - 12 * SECOND, cleared: true });
  new Transcript({ cwd: path }).prompt("<command-name>/exit</command-name>", {}).save(world);
  write(join(path, "new.js"), "");

  const { rows } = await readWorkStatus(world.places, { offline: true });
  assert.deepEqual(rows.map(({ group, title }) => `${group} ${title}`), [
    "unsaved Mend it",
    "idle Apart",
  ]);
  assert.deepEqual([rows[0].sessionId, rows[0].name], [last, `shop/${last.slice(0, 8)}`]);
  assert.equal((await resolveTranscript(world.places, rows[0].name)).sessionId, last);
  await assert.rejects(readWorkStatus(world.places, { repositories: ["shpo"] }), {
    fix: /one of: shop/,
  });
});

Deno.test("at 80 columns nothing is wider than the screen, and no name or command is cut", () => {
  const row = (group, name) => ({
    group,
    name,
    why: "why ".repeat(40),
    title: "\x1b[2J지금",
    worktreePath: null,
    conflicts: [],
    servers: [],
    next: `steward recover ${name}`,
  });
  const names = ["shop/a", "결제/환불", `shop/${"long-".repeat(10)}name`];
  const rows = [row("needs-you", names[0]), row("lost", names[1]), row("unsaved", names[2])];
  const text = renderStatus({ rows, notes: [], doneSize: {} }, { width: 80, colour: false });
  assert.deepEqual(text.split("\n").filter((line) => widthOf(line) > 80), []);
  for (const whole of [...names, rows[1].next]) assert.ok(text.includes(whole), whole);
  assert.ok(!text.includes("\x1b"));
});

Deno.test("with no sessions it says what to do, and off a terminal plain steward is help", async () => {
  using world = new World();
  const { code, stdout } = await world.steward(["status"]);
  assert.deepEqual([code, await world.json(["status"])], [0, []]);
  assert.match(stdout, /No sessions yet.*claude -w/);
  assert.match((await world.steward([])).stdout, /^Usage/);
});

Deno.test("the status line has the context's fill, unsaved work, and who else waits", async () => {
  await using world = new World();
  const cwd = world.worktree(world.repo(), "w");
  const input = JSON.stringify({
    session_id: "me",
    workspace: { current_dir: cwd },
    context_window: { used_percentage: 38 },
  });
  const line = async (input) => (await world.steward(["status", "--line"], { input })).stdout;
  assert.equal(await line(input), "context 38% · nothing unsaved\n");

  world.commit(cwd, { "a.js": "" });
  write(join(cwd, "b.js"), "");
  for (const sessionId of ["me", "other"]) world.liveClient({ sessionId, status: "waiting" });
  await world.liveClient({ sessionId: "dead", status: "waiting" }).kill();
  assert.equal(
    await line(input),
    "context 38% · 1 uncommitted file, 1 unpushed commit · 1 other session waits for you\n",
  );
  assert.equal((await world.steward(["status", "--line"], { input: "nonsense" })).code, 2);
});

Deno.test("lost work is shown with the command that brings it back, until that has been run", async () => {
  using world = new World();
  const repo = world.repo("shop");
  const [coupons, handMade] = ["coupons", "by-hand"].map((name) => world.worktree(repo, name));
  session(world, coupons);
  for (const path of [coupons, handMade]) {
    write(join(path, ".env"), "A=1");
    await take(world, path);
    world.git(repo.path, "worktree", "remove", "--force", path);
  }
  const status = async () => (await readWorkStatus(world.places, { offline: true })).rows;
  const rows = await status();
  assert.deepEqual(rows.map(({ group, name, why, next }) => [group, name, why, next]), [
    ["lost", "shop/coupons", "worktree removed with .env", "steward recover coupons"],
    ["lost", "shop/by-hand", "worktree removed with .env", "steward recover by-hand"],
  ]);
  for (const name of ["coupons", "by-hand"]) await recover(world, name);
  assert.deepEqual((await status()).map(({ group }) => group), ["unsaved", "unsaved"]);
});

Deno.test("a /clear does not join a session that had ended days before it", async () => {
  using world = new World();
  const { path } = world.repo("shop");
  session(world, path, { idle: 4 * DAY, title: "Earlier" });
  session(world, path, { idle: HOUR, title: "Later", cleared: true });
  const { rows } = await readWorkStatus(world.places, { offline: true });
  assert.deepEqual(rows.map(({ title }) => title), ["Later", "Earlier"]);
});

Deno.test("a session that begins with an approved plan is called by the plan's heading", async () => {
  using world = new World();
  const prompt = "Implement the following plan:\r\n\r\n## Refund coupons\r\n\r\n# Steps";
  new Transcript({ cwd: world.repo().path, start: Date.now() - HOUR }).prompt(prompt).say("Done.")
    .save(world);
  const { rows } = await readWorkStatus(world.places, { offline: true });
  assert.deepEqual(rows.map(({ title }) => title), ["Refund coupons"]);
});
