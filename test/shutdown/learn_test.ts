import assert from "node:assert/strict";
import { join } from "node:path";
import { logLearning, toDraft, verifyLearning } from "../../lib/model/learnings/add.ts";
import { globalStore, readLearnings } from "../../lib/model/learnings/store.ts";
import { DAY } from "../../lib/base/clock.ts";
import { FIXTURES, WINDOWS, World, write } from "../support/world.ts";
import { clone, TOKEN } from "./session.ts";

const FIXTURE = Deno.readTextFileSync(join(FIXTURES, "formats", "learnings-v1.jsonl"));

Deno.test("a project's learnings reach its clones and no namesake, and global ones reach all", async () => {
  using world = new World();
  const repo = world.repo();
  const learn = (cwd, ...args) => world.json(["learn", ...args], { cwd });
  const contents = async (...args) => (await learn(...args)).map(({ content }) => content);
  const { id } = await learn(
    repo.path,
    "log",
    "Tests need UTC",
    "--type",
    "pitfall",
    "--tag",
    "CI,time",
  );
  await learn(
    world.home,
    "log",
    "Prefer tabs",
    "--type",
    "preference",
    "--confidence",
    "9",
    "--global",
  );

  const other = clone(world, repo, "copy").path;
  assert.deepEqual(await contents(other, "list"), ["Prefer tabs", "Tests need UTC"]);
  assert.deepEqual(await contents(other, "search", "utc", "CI"), ["Tests need UTC"]);
  assert.deepEqual(await contents(other, "list", "--tag", "time", "--type", "tool"), []);
  assert.equal((await learn(other, "verify", id.slice(0, 4))).id, id);
  const namesake = world.repo("app", { owner: "acme", folder: "theirs" }).path;
  assert.deepEqual(await contents(namesake, "list"), ["Prefer tabs"]);
});

Deno.test("parallel writers lose nothing, and their duplicates reinforce one learning", async () => {
  using world = new World();
  const texts = ["Same thing", "same  thing.", "SAME THING", "One", "Two", "Three"];
  await Promise.all(
    texts.map((text) => world.json(["learn", "log", text, "--type", "tool", "--global"])),
  );

  const store = globalStore(world.places);
  assert.deepEqual(
    readLearnings([store], Date.now()).map((
      { timesLogged, confidence },
    ) => [timesLogged, confidence]),
    [[3, 7], [1, 5], [1, 5], [1, 5]],
  );
  if (!WINDOWS) assert.equal(Deno.statSync(store.path).mode & 0o777, 0o600);
});

Deno.test("a learning's rank halves every 90 days, until it is verified", async () => {
  using world = new World();
  const store = globalStore(world.places);
  const log = (content, confidence, day) =>
    logLearning(store, toDraft({ type: "tool", content, confidence }), day * DAY);
  const ranking = () =>
    readLearnings([store], 180 * DAY).map(({ content, score }) => [content, score]);
  const old = await log("old", "10", 0);
  await log("new", "6", 90);

  assert.deepEqual(ranking(), [["new", 3], ["old", 2.5]]);
  verifyLearning([store], old.id, 180 * DAY);
  assert.deepEqual(ranking(), [["old", 10], ["new", 3]]);
  assert.equal((await log("old", "1", 180)).confidence, 10);
  assert.throws(() => verifyLearning([store], "zz", 0), /no id begins so/);
});

Deno.test("a learning that is empty, too long, secret or wrongly rated is refused", () => {
  for (
    const [fields, reason] of [
      [{ content: " " }, /empty/],
      [{ content: "x".repeat(2001) }, /longer than 2000/],
      [{ content: `Log in with ${TOKEN}` }, /a GitHub token/],
      [{ type: "hunch" }, /no type/],
      ...["0", "11", "2.5", "high"].map((confidence) => [{ confidence }, /its confidence is/]),
    ]
  ) {
    assert.throws(() => toDraft({ type: "tool", content: "Fine", ...fields }), reason);
  }
});

Deno.test("a store of version 1 is read through a BOM, CRLF and a torn line, and a newer one is refused", () => {
  using world = new World();
  const store = globalStore(world.places);
  const verifiedAt = Date.parse("2026-03-01T00:00:00Z");
  write(store.path, `\ufeff${FIXTURE.replaceAll("\n", "\r\n\r\n")}{"id":"torn`);
  assert.deepEqual(readLearnings([store], verifiedAt), [{
    id: "3f9a1c07d2",
    scope: "global",
    type: "pitfall",
    content: "February is short",
    tags: ["dates", "ci"],
    confidence: 8,
    timesLogged: 2,
    loggedAt: Date.parse("2026-01-01T00:00:00Z"),
    verifiedAt,
    score: 8,
  }]);

  write(store.path, FIXTURE.replace('"version":1', '"version":2'));
  assert.throws(() => readLearnings([store], 0), /newer Steward/);
});
