import assert from "node:assert/strict";
import { join } from "node:path";
import { sideFolder } from "../../lib/adapters/agents/claude/transcript/files.ts";
import { searchSessions } from "../../lib/commands/find/find.ts";
import { renderFind } from "../../lib/commands/find/report.ts";
import { candidatesFor, listResumable } from "../../lib/commands/resume/choose.ts";
import { transcriptsFolder } from "../../lib/store/transcripts/records.ts";
import { DAY, HOUR } from "../../lib/base/clock.ts";
import { widthOf } from "../../lib/base/terminal/table.ts";
import { Desk } from "../support/sessions.ts";
import { newSessionId, Transcript } from "../support/transcript.ts";
import { FIXTURES, snapshot, World, write } from "../support/world.ts";

const search = (world, words, options) =>
  searchSessions(world.places, { words, cwd: world.home, ...options });
const found = async (...args) => (await search(...args)).hits.map(({ sessionId }) => sessionId);
const texts = async (...args) =>
  (await search(...args)).hits.flatMap(({ matches }) => matches)
    .map(({ role, text }) => `${role}: ${text}`);

/** Saves a session that began some days ago, and gives its id. */
function saved(world, build, { days = 1, ...options } = {}) {
  const made = build(new Transcript({ start: Date.now() - days * DAY, ...options }));
  made.save(world);
  return made.sessionId;
}

Deno.test("words match in any case and script, inside words, and through JSON's escapes", async () => {
  using world = new World();
  const text =
    'ÉCOLE Straße İstanbul ΟΔΟΣ Привет 환불정책을 我们的退款政策 say "no\\way" a.c\nC:\\Users\\me 😀';
  const plain = saved(world, (one) => one.prompt(text));
  const apart = saved(world, (one) => one.say(text.normalize("NFD")), { days: 2 });
  const escaped = new Transcript({ start: Date.now() - 3 * DAY }).prompt(text);
  const inAscii = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  write(
    escaped.save(world),
    `\ufeff${`${escaped}`.replace(/[^\n -~]/g, inAscii)}`.replace("\n", "\r\n"),
  );

  const present = [
    "école",
    "STRAẞE",
    "istanbul",
    "οδοσ",
    "ПРИВЕТ",
    "정책",
    "정책".normalize("NFD"),
    "退款",
    "款",
  ];
  for (const word of [...present, '"no\\way" A', "a.c c:\\users", '"say"', '"', "\\", "😀"]) {
    assert.deepEqual(await found(world, [word]), [plain, apart, escaped.sessionId], word);
  }
  for (const word of ["straße école", "s.y", "(", "u00c9", "nC:", "parentUuid", "환급"]) {
    assert.deepEqual(await found(world, [word]), [], word);
  }
});

Deno.test("all words must occur, and a session with them in one message comes first", async () => {
  using world = new World();
  const together = saved(world, (one) => one.prompt("Redis for webhooks?"), { days: 9 });
  const apart = saved(
    world,
    (one) => one.prompt("Redis?").prompt("Redis!").prompt("Redis.").say("Webhooks."),
  );
  const half = saved(world, (one) => one.prompt("Only Redis"), { days: 5 });

  assert.deepEqual(await found(world, ["webhook", "redis"]), [together, apart]);
  assert.deepEqual(await found(world, ["redis"]), [apart, half, together]);
  assert.deepEqual(await found(world, ["redis"], { limit: 1 }), [apart]);
  assert.ok((await texts(world, ["webhook", "redis"])).includes("assistant: Webhooks."));
});

Deno.test("--since looks at when a thing was said, and not only at the session's age", async () => {
  using world = new World();
  const id = saved(world, (one) => one.prompt("Early").wait(8 * DAY).prompt("Late"), { days: 9 });
  const since = Date.now() - 2 * DAY;
  assert.deepEqual(await found(world, ["late"], { since }), [id]);
  assert.deepEqual(await found(world, ["early"], { since }), []);
});

Deno.test("the client's own words never match, and tools' only when asked", async () => {
  using world = new World();
  const attach = (attachment) => ({ type: "attachment", attachment });
  const session = new Transcript()
    .prompt("Go on\n<system-reminder>kiwi</system-reminder>")
    .prompt("kiwi from a skill", { isMeta: true })
    .line({ ...attach({ type: "hook_success" }), rendered: [{ content: "kiwi" }] })
    .line(attach({ type: "queued_command", prompt: "<task-notification>kiwi" }))
    .prompt("<local-command-stdout>kiwi</local-command-stdout>", {})
    .bash("ls", "kiwi, says a hook", { error: true, denied: "hook" })
    .notify("kiwi").apiError({ text: "kiwi" }).compact({ summary: "kiwi" })
    .line(attach({ type: "queued_command", prompt: "lime, in mid-turn" }))
    .prompt("<command-name>/fix</command-name><command-args>the lime</command-args>", {})
    .bash("grep plum", `${"long ".repeat(900)}\nmango`)
    .call("Write", { file_path: "/a", content: "a pear" });
  const subagent = join(sideFolder(session.save(world)), "subagents", "agent-a.jsonl");
  write(subagent, `${new Transcript().prompt("Look for figs")}`);

  assert.deepEqual(await texts(world, ["kiwi"], { tools: true }), []);
  assert.deepEqual(await texts(world, ["lime"]), ["user: the lime", "user: lime, in mid-turn"]);
  for (const word of ["plum", "mango", "pear", "figs"]) {
    assert.deepEqual(await texts(world, [word]), [], word);
    assert.match((await texts(world, [word], { tools: true })).join(), RegExp(`^tool: .*${word}$`));
  }
});

Deno.test("what forks copied is shown once, where it was first said", async () => {
  using world = new World();
  const parent = new Transcript().prompt("alpha").say("Yes, alpha.");
  const fork = parent.fork().prompt("beta").say("Yes.");
  // Listed before the sessions that they come from.
  const second = fork.fork({ sessionId: newSessionId(0) }).prompt("gamma").say("Alpha again.");
  const branch = parent.fork({ branched: true }).prompt("delta");
  const [path] = [parent, fork, second, branch].map((one) => one.save(world));

  assert.deepEqual(await found(world, ["alpha"]), [second.sessionId, parent.sessionId]);
  assert.deepEqual(await found(world, ["beta"]), [fork.sessionId]);
  assert.deepEqual(await found(world, ["alpha", "delta"]), [branch.sessionId]);
  Deno.removeSync(path);
  assert.deepEqual((await texts(world, ["alpha"])).sort(), [
    "assistant: Alpha again.",
    "assistant: Yes, alpha.",
    "user: alpha",
  ]);
});

Deno.test("a fork that the real client made adds no second hit", async () => {
  using world = new World();
  const read = (name) => Deno.readTextFileSync(join(FIXTURES, "transcripts", `${name}.jsonl`));
  const [, prompt] = ["fork-child", "fork-parent"].map((name) => {
    const lines = read(name).trim().split("\n").map((line) => JSON.parse(line));
    const first = lines.find(({ type }) => type === "user");
    write(join(world.places.projects, "p", `${first.sessionId}.jsonl`), read(name));
    return first;
  });
  assert.deepEqual(await found(world, [prompt.message.content]), [prompt.sessionId]);
});

Deno.test("--file finds changes in any worktree of the file's repository, and no mere mention", async () => {
  using world = new World();
  const [shop, etl] = [world.repo("shop"), world.repo("etl")];
  const [refunds, gone] = ["refunds", "gone"].map((name) => world.worktree(shop, name));
  const beside = join(world.home, "beside");
  world.git(shop.path, "worktree", "add", "-q", beside);
  let days = 0;
  const at = (cwd, build) => saved(world, (one) => build(one.prompt("Go")), { cwd, days: ++days });
  const ids = [
    at(shop.path, (one) => one.edit("src/app.js").say("Rounding")),
    at(refunds, (one) => one.bash("echo 1 >> src/app.js")),
    at(gone, (one) => one.edit("src/app.js")),
    at(beside, (one) => one.edit("src/app.js")),
  ];
  const parent = new Transcript({ cwd: refunds, start: Date.now() - ++days * DAY }).prompt("Go");
  const subagent = join(sideFolder(parent.save(world)), "subagents", "agent-a.jsonl");
  write(subagent, `${new Transcript({ cwd: refunds, start: parent.time }).edit("src/app.js")}`);
  ids.push(parent.sessionId);
  const other = at(etl.path, (one) => one.edit("src/app.js"));
  at(
    refunds,
    (one) =>
      one.say("src/app.js").read("src/app.js").bash("cat src/app.js").edit("src/myapp.js")
        .edit("src/app.js", { error: true }),
  );
  const nested = at(refunds, (one) => one.edit("old/src/app.js"));
  world.git(shop.path, "worktree", "remove", gone);

  const changed = (file, cwd, more) => found(world, [], { file, cwd, ...more });
  assert.deepEqual(await changed("src/app.js", shop.path), ids);
  assert.deepEqual(await changed("app.js", join(refunds, "src")), ids);
  assert.deepEqual(await changed("~/beside/src/app.js", etl.path), ids);
  assert.deepEqual(await changed("src/app.js", world.home), [...ids, other, nested]);
  assert.deepEqual(await changed("src/app.js", shop.path, { repositories: ["ETL"] }), [other]);
  assert.deepEqual(await found(world, ["rounding"], { file: "app.js" }), [ids[0]]);
  await assert.rejects(changed("src", shop.path), /it is a folder/);
});

Deno.test("each name resumes the very session that was found, parked and archived ones too", async () => {
  await using desk = new Desk();
  const shop = desk.repo("shop");
  const [alone, shared, old] = ["alone", "shared", "old"].map((name) => desk.worktree(shop, name));
  const say = (cwd, days, sessionId) =>
    saved(desk, (one) => one.prompt("Zeppelin").say("Yes."), { cwd, days, sessionId });
  const twins = ["a", "b"].map((last) => `abcdabcd-0000-4000-8000-00000000000${last}`);
  const ids = [say(alone, 1), say(shared, 2), say(shared, 3), say(shop.path, 4, twins[0])];
  say(shop.path, 5, twins[1]);
  const archived = desk.record({ cwd: shop.path, isArchived: true });
  say(shop.path, 20, archived.transcriptId);
  const parked = new Transcript({ cwd: old, start: Date.now() - 40 * DAY }).prompt("Zeppelin");
  const path = parked.say("Yes.").save(desk);
  await desk.json(["park", old]);
  Deno.removeSync(path);

  const before = snapshot(desk.home);
  const hits = await desk.json(["find", "zeppelin"]);
  assert.deepEqual(snapshot(desk.home), before);
  assert.deepEqual(hits.map(({ name }) => name), [
    "shop/alone",
    ids[1].slice(0, 8),
    ids[2].slice(0, 8),
    ...twins,
    `shop/${archived.id.slice(6, 14)}`,
    "shop/old",
  ]);
  const { transcriptId } = archived;
  Deno.env.set("SESSION_SWEEP_STORE", desk.store);
  const sessions = await listResumable(desk.places, desk.home)
    .finally(() => Deno.env.delete("SESSION_SWEEP_STORE"));
  for (const { name, sessionId } of hits) {
    const candidates = await candidatesFor(desk.places, sessions, name);
    assert.deepEqual(candidates.map(({ id }) => id), [sessionId], name);
  }
  assert.equal((await desk.json(["resume", hits[5].name, "--dry-run"])).sessionId, transcriptId);

  if (Deno.build.os === "windows") return;
  // A link to itself cannot be listed, even by root.
  const kept = transcriptsFolder(desk.places);
  for (const folder of [join(kept, "claude"), kept]) {
    Deno.removeSync(kept, { recursive: true });
    Deno.mkdirSync(join(folder, ".."), { recursive: true });
    Deno.symlinkSync(folder, folder);
    for (const args of [["find", "zeppelin"], ["status", "--offline"]]) {
      const { stdout, stderr } = await desk.steward(args);
      assert.match(stdout + stderr, /Some sessions [^]*transcripts/, args[0]);
    }
  }
});

Deno.test("secrets are masked, even one that is searched for or that an excerpt would cut", async () => {
  using world = new World();
  const token = `ghp_${"aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xYz1Qw"}`;
  const filler = "word ".repeat(13);
  saved(world, (one) => one.prompt(`Use ${token} ${filler}for the zeppelin ${token}`));
  for (const word of ["zeppelin", token, token.slice(20)]) {
    const shown = JSON.stringify((await search(world, [word])).hits);
    assert.match(shown, /"text":"[^"]*\[redacted\]/);
    assert.doesNotMatch(shown, /aB3d|z1Qw/);
  }
});

Deno.test("what cannot be read is reported, and the rest is still searched", async () => {
  using world = new World();
  const torn = new Transcript().prompt("A zeppelin");
  const path = write(torn.save(world), `${torn}{"type":"user","message":{"content":"zeppelin`);
  write(join(path, "..", "garbled.jsonl"), new Uint8Array([40, 181, 47, 253, 0, 10, 200]));
  write(join(path, "..", "empty.jsonl"), "");
  Deno.mkdirSync(join(path, "..", "folder.jsonl"));

  const { code, stdout, stderr } = await world.steward(["find", "zeppelin", "--json"]);
  assert.equal(code, 0);
  assert.deepEqual(JSON.parse(stdout).map(({ sessionId }) => sessionId), [torn.sessionId]);
  const warnings = stderr.trim().split("\n");
  assert.equal(warnings.length, 3, stderr);
  assert.match(warnings[0], /folder\.jsonl.*not a regular file/);
  assert.match(warnings[1], /garbled\.jsonl" was not searched/);
  assert.match(warnings[2], /has a damaged or overlong line that may match/);
});

Deno.test("the screen fits, keeps the word in sight and highlights it, and passes on no escape", async () => {
  using world = new World();
  const wide = "환불정책을 ".repeat(60);
  saved(world, (one) => one.title(`\x1b[2J${wide}`).prompt(`${wide}\x1b[2J Zeppelin ${wide}`));
  const options = { words: ["zeppelin"], cwd: world.home };
  const result = await search(world, options.words);
  const view = { ...result, options, home: world.home, now: Date.now() + HOUR };
  for (const width of [40, 80, 120]) {
    const lines = renderFind(view, { width, colour: false }).split("\n");
    assert.deepEqual(lines.filter((line) => widthOf(line) > width || line.includes("\x1b")), []);
    assert.ok(renderFind(view, { width, colour: true }).includes("\x1b[33mZeppelin\x1b[0m"));
  }
});
