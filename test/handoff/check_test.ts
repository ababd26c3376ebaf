import assert from "node:assert/strict";
import { join } from "node:path";
import * as fc from "fast-check";
import { findLocation } from "../../lib/model/worktree/location.ts";
import { checkRecord } from "../../lib/commands/end/check.ts";
import { certainSessionId, readSession } from "../../lib/commands/end/author.ts";
import { parseStatements } from "../../lib/model/handoff/record/statements.ts";
import { Transcript } from "../support/transcript.ts";
import { World, write } from "../support/world.ts";

async function check(world, cwd, draft, transcript) {
  transcript?.save(world);
  const session = readSession(world.places, transcript?.sessionId);
  return (await checkRecord(draft, { here: await findLocation(cwd), home: world.home, session }))
    .findings;
}

async function assertRules(world, cwd, cases) {
  for (const [draft, ...rules] of cases) {
    assert.deepEqual((await check(world, cwd, draft)).map(({ rule }) => rule), rules, draft);
  }
}

Deno.test("a diagnosis needs a tag or its evidence, and narration needs neither", async () => {
  using world = new World();
  await assertRules(world, world.repo().path, [
    ["The cache is the source of the flakiness.", "untagged"],
    ["The reason is a stale lock.", "untagged"],
    ["- The timeout should be\n  fixed now.", "untagged"],
    ["The build fails because the path is wrong.", "untagged"],
    ["[derived] The cache is the source of it (from the logs)\nThe reason is a lock.", "untagged"],
    ["- The cache is the culprit\n  [derived] from the timing of the logs"],
    ["The culprit is the retry at src/app.js:12."],
    ["The schema is the source of truth. We chose it because it is typed."],
    ["Is the cache the cause? Find out whether it is the culprit."],
    ["```\nThe reason is in this output\n```"],
    ["- [assumed] Nobody runs this on Windows", "no-basis"],
    ["- [assumed] Nobody runs this on Windows\n  - One report would disprove it"],
  ]);
});

Deno.test("a cited file or commit must be on disk or in git", async () => {
  using world = new World();
  const { path } = world.repo("app", { files: { "src/old.js": "old", "docs/my plan.md": "" } });
  Deno.removeSync(join(path, "src", "old.js"));
  const id = world.commit(path, {}, "Remove");
  write(join(path, "notes", "ignored.md"), "");
  await assertRules(world, path, [
    [`See \`app.js:3\`, src/old.js, [it](notes/ignored.md) and \`docs/my plan.md\` at ${
      id.slice(0, 7)
    }.`],
    ["On `origin/main`, `GET /api/v1.json`, Node.js, `res.json`, `src/*.ts`, and/or https://a.io/b.md."],
    ["Create `src/new.js` next. Session 0e8a9acf-6443-4643-9695-306d5a95d58d, run 12345678."],
    ["Added `src/ghost.js`.", "missing-file"],
    ["Changed src/ghost.js, and then `ghost.py`.", "missing-file", "missing-file"],
    ["Created `src/ghost.js` with no tests.", "missing-file"],
    ["Removed the retry from `src/ghost.js`.", "missing-file"],
    ["There is no retry in `src/ghost.js`.", "missing-file"],
    ["Landed in `abc1234`.", "missing-commit"],
    ["See `tmp/run/out.txt`.\n\n## Close-out\n\nDeleted `tmp/run`."],
  ]);
});

Deno.test("a verified claim that the tests pass must be borne out by the transcript", async () => {
  using world = new World();
  const { path: cwd } = world.repo();
  const session = () => new Transcript({ cwd }).prompt("Go");
  for (
    const [transcript, doubt] of [
      [undefined, /session is not known/],
      [session().bash("echo npm test"), /no test command/],
      [session().bash("npm test").failing("npm test"), /failed when it last ran/],
      [session().bash("npm test 2>&1 | tail -3", "3 passed, 1 failed"), /failed when/],
      [session().bash("npm test", null), /does not show how/],
      [session().bash("npm test", "", { denied: "user-rejected", error: true }), /no test command/],
      [session().bash("npm test").edit("src/app.js"), /app\.js changed after/],
      [session().failing("npm test").edit("src/app.js").bash("npm test").edit("README.md")],
      [session().bash("npm test | tail", "12 passed, 0 failed")],
    ]
  ) {
    const messages = (await check(world, cwd, "[verified] tests pass", transcript)).map((
      { message },
    ) => message);
    assert.match(messages.join(), doubt ?? /^$/);
  }
  write(join(cwd, "ci.sh"), "");
  assert.deepEqual(
    await check(world, cwd, "[verified] Tests pass (`./ci.sh`)", session().bash("./ci.sh")),
    [],
  );
});

Deno.test("a continuation prompt points to files first, and keeps the tags", async () => {
  using world = new World();
  const claim = "The retry loop swallows timeout errors";
  const record = (...lines) =>
    `[derived] ${claim} (from the log)\n\n## Continuation prompt\n\n\`\`\`\n${
      lines.join("\n")
    }\n\`\`\``;
  await assertRules(world, world.repo().path, [
    [record(
      "You are mending logins.",
      "Read src/app.js.",
      "Next action: add a backoff.",
      `[derived] ${claim}.`,
    )],
    [record("Fix the login.", "Read src/app.js.", `[derived] ${claim}.`), "prompt"],
    [record("Carry on.", `[derived] ${claim}.`), "prompt"],
    [record("Read src/app.js.", `${claim}.`), "prompt"],
    [record("Read src/app.js.", `[verified] ${claim}.`), "prompt"],
    [record("Read src/app.js."), "prompt"],
  ]);
});

Deno.test("a session's id is not certain if the registry names another", async () => {
  using world = new World();
  write(join(world.places.sessions, "41.json"), JSON.stringify({ pid: 41, sessionId: "new" }));
  assert.equal(await certainSessionId(world.places, { pid: 41, sessionId: "new" }), "new");
  assert.equal(await certainSessionId(world.places, { pid: 41, sessionId: "old" }), undefined);
});

Deno.test("every word of any prose is in one statement, which begins at or above its line", async () => {
  const starts = fc.array(
    fc.constantFrom("", "- ", "  - ", "1. ", "  ", "> ", "| ", "[derived] ", "\n", "So "),
    { maxLength: 20 },
  );
  await fc.assert(
    fc.property(starts, (prefixes) => {
      const text = prefixes.map((prefix, index) => `${prefix}w${index}x`).join("\n");
      const statements = parseStatements(text);
      for (const [index, line] of text.split("\n").entries()) {
        const word = /w\d+x/.exec(line)?.[0];
        const holders = statements.filter((statement) => word && statement.text.includes(word));
        assert.deepEqual(holders.map((holder) => holder.line <= index + 1), word ? [true] : []);
      }
    }),
    { seed: 4, numRuns: 300 },
  );
});
