import assert from "node:assert/strict";
import { join } from "node:path";
import { renderReport } from "../../lib/commands/sweep/report.ts";
import { DAY, HOUR } from "../../lib/base/clock.ts";
import { settingsPath } from "../../lib/base/settings.ts";
import { widthOf } from "../../lib/base/terminal/table.ts";
import { Desk } from "../support/sessions.ts";
import { WINDOWS, write } from "../support/world.ts";

Deno.test("the report has the population, BLOCKED, SAFE with runs by task, then the counts", async () => {
  using desk = new Desk();
  const repo = desk.repo();
  write(join(desk.session(repo, { title: "Unsaved" }).path, "mine.js"), "");
  desk.session(repo, { title: "Daily digest", idle: 3 * DAY });
  desk.session(repo, { title: "Done" });
  desk.record({ title: "Starred", isStarred: true });
  for (const days of [3, 4, 9]) {
    desk.record({ scheduledTaskId: "digest", idle: days * DAY, workspace: "old" });
  }
  desk.record({ idle: HOUR });
  const { stdout } = await desk.steward(["sweep", "--offline"]);
  const order =
    /^Swept 8 desktop.*BLOCKED \(1\).*Unsaved.*mine\.js.*fix: .*SAFE \(4\).*Done.*\n {2}digest +3 +3d to 9d\n.*2 UNFINISHED.*1 EXCLUDED/s;
  assert.match(stdout, order);
  assert.doesNotMatch(stdout, /Starred|Daily digest/);
  const all = await desk.steward(["sweep", "--offline", "--list-excluded", "--list-unfinished"]);
  assert.match(all.stdout, /Starred.*it is starred.*Daily digest +idle 3d/s);
});

Deno.test("the report fits the screen, with wide characters too, and only a fix may run over", async () => {
  using desk = new Desk();
  const repo = desk.repo();
  const title = "세션 정리 👨‍👩‍👧 日本語のとても長いタイトル ".repeat(4);
  desk.session(repo, { title });
  write(join(desk.session(repo, { title }).path, `${"아주긴이름".repeat(12)}.js`), "");
  const report = await desk.sweep();
  for (const width of [50, 80, 120]) {
    const lines = renderReport(report, { width, colour: false }).split("\n");
    assert.deepEqual(lines.filter((line) => widthOf(line) > width && !line.includes("fix: ")), []);
  }
});

Deno.test("control characters in titles, branches and paths are shown harmless", {
  ignore: WINDOWS,
}, async () => {
  using desk = new Desk();
  const fields = { title: "\x1b]0;owned\x07\nSAFE", name: "a\x1b[2J\nb", branch: "c\u009b\u202ed" };
  const session = desk.session(desk.repo(), fields);
  desk.commit(session.path, { "a": "" }, "subject \x1b[31m");
  write(join(session.path, "file\r\x1b[K"), "");
  for (const args of [[], ["--explain", session.id], ["--json"]]) {
    const { stdout } = await desk.steward(["sweep", "--offline", ...args]);
    assert.doesNotMatch(stdout.replaceAll("\n", ""), /[\p{Cc}\u202e]/u);
    assert.match(stdout, /owned/);
  }
  const [row] = await desk.json(["sweep", "--offline"]);
  assert.deepEqual([row.title, row.branch, row.worktreePath], [
    fields.title,
    fields.branch,
    session.path,
  ]);
});

Deno.test("--explain takes an id, its start or a path, and shows every check", async () => {
  using desk = new Desk();
  const session = desk.pushed();
  write(join(session.path, "node_modules", "a.js"), "12345");
  for (
    const name of [
      session.id,
      session.id.slice(6, 14),
      session.transcriptId,
      join(session.path, "src"),
    ]
  ) {
    const { stdout } = await desk.steward(["sweep", "--explain", name]);
    assert.match(
      stdout,
      /^SAFE .*ok files.*node_modules.*ok commits.*a remote has it.*ok not in use/s,
    );
  }
  const unknown = await desk.steward(["sweep", "--explain", "nobody"]);
  assert.equal(unknown.code, 2);
});

Deno.test("--sizes counts the disk to be won, a shared worktree once", async () => {
  using desk = new Desk();
  const session = desk.pushed();
  desk.record({ cwd: session.path, worktreePath: session.path });
  write(join(session.path, "node_modules", "big.js"), new Uint8Array(2_000_000));
  assert.match((await desk.steward(["sweep", "--sizes"])).stdout, /2\.0 MB to be won/);
});

Deno.test("--list-archivable gives the whole ids of SAFE rows in the app's reach", async () => {
  using desk = new Desk();
  const { id } = desk.record({ title: "Done" });
  desk.record({ idle: HOUR });
  desk.record({ workspace: "old" });
  assert.equal((await desk.steward(["sweep", "--list-archivable"])).stdout, `${id}  Done\n`);
});

Deno.test("--json has the keys of the contract", async () => {
  using desk = new Desk();
  desk.record();
  const [row] = await desk.json(["sweep"]);
  const keys =
    "sessionId title cwd branch state why ageDays thirdParty ephemeral exempt risk safe source worktreePath reachable risks";
  assert.deepEqual(keys.split(" ").filter((key) => !(key in row)), []);
});

Deno.test("a threshold that is no number, or negative, is a usage error", async () => {
  using desk = new Desk();
  const wrong = [["--stale-days", "soon"], ["--live-minutes=-1"], ["--ephemeral-days", ""], [
    "--merged-min-hours",
    "1e999",
  ]];
  for (const args of wrong) {
    const { code, stdout, stderr } = await desk.steward(["sweep", ...args]);
    assert.deepEqual([code, stdout], [2, ""]);
    assert.match(stderr, /Give a number, zero or more/);
  }
});

Deno.test("clean is advised only where it would find the same worktrees finished", async () => {
  using desk = new Desk();
  desk.session(desk.repo(), { idle: 5 * DAY });
  const advice = async (...flags) =>
    (await desk.steward(["sweep", "--offline", ...flags])).stdout.match(/To save and .*/)?.[0];
  assert.equal(await advice(), undefined);
  assert.match(await advice("--stale-days", "3"), /: steward park NAME$/);
  write(settingsPath(desk.places), '{"staleDays": 3}');
  assert.match(await advice(), /1 finished worktree: steward clean$/);
});

Deno.test("worktrees with no session get no column for ids, and a quiet report still says what next", async () => {
  using desk = new Desk();
  const repo = desk.repo();
  desk.worktree(repo, "one");
  const { stdout } = await desk.steward(["sweep", "--list-unfinished"], { cwd: repo.path });
  assert.match(stdout, /^ {2}name +title +why +branch$/m);
  assert.match(stdout, /To see what needs you: steward status\n$/);
});
