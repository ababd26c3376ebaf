import assert from "node:assert/strict";
import { join } from "node:path";
import { measureBudget } from "../../lib/commands/budget/budget.ts";
import { claudeTranscript } from "../../lib/adapters/agents/claude/transcript/files.ts";
import { Transcript } from "../support/transcript.ts";
import { WINDOWS, World, write } from "../support/world.ts";

const dump = (name, lines = 4000) =>
  Array.from({ length: lines }, (_, line) => `${name}_${line} = load();\n`).join("");

function budgetOf(world, session, options) {
  return measureBudget(
    world.places,
    claudeTranscript(session.sessionId, session.save(world)),
    options,
  );
}

/** A large piece of work, done and committed. */
function finished(options) {
  return new Transcript(options).prompt("Speed up the invoice parser").read(
    "parser.ts",
    dump("parse"),
  )
    .read("invoice.ts", dump("invoice")).edit("parser.ts").bash("npm test", "ok").commit().say(
      "Committed.",
    );
}

Deno.test("the composition adds up to the real size, and names the largest item", async () => {
  using world = new World();
  const session = finished().compact().prompt("Look at logs").bash("cat log", dump("log")).read(
    "a.ts",
  ).at(77_777).say("Seen.");
  const { contextTokens, composition, tools, largest } = await budgetOf(world, session);
  assert.equal(contextTokens, 77_777);
  assert.equal(Object.values(composition).reduce((sum, tokens) => sum + tokens), 77_777);
  assert.ok(Math.abs(composition.prefix - 30_000) < 100);
  assert.deepEqual(tools.map(({ tool }) => tool), ["Bash", "Read"]);
  assert.equal(largest[0].name, "Bash cat log");
});

Deno.test("what a rewind has dropped is not in the composition", async () => {
  using world = new World();
  const session = new Transcript().prompt("Go").say("Ready.");
  const parentUuid = session.lines.at(-1).uuid;
  session.prompt("One way").bash("ls", dump("a")).prompt("Another way", { parentUuid }).say("So.");
  assert.equal((await budgetOf(world, session)).composition.toolResults, 0);
});

const idle = (session) =>
  Array.from({ length: 10 }).reduce((_, __, index) => session.bash(`step ${index}`), session);

const STALE = {
  "a read of a file since edited": [(s) => s.read("a.ts", dump("a")).edit("a.ts"), ["superseded"]],
  "a read since made again": [(s) => s.read("a.ts", dump("a")).read("a.ts", dump("a")), [
    "superseded",
  ]],
  "a read of other lines": [
    (s) => s.read("a.ts", dump("a")).call("Read", { file_path: join(s.cwd, "a.ts"), offset: 9 }),
    [],
  ],
  "the same output twice": [(s) => s.bash("ls", dump("a")).bash("ls .", dump("a")), ["repeated"]],
  "a failed call": [(s) => s.failing("ls", dump("a")), ["failed"]],
  "a dump never referred to": [(s) => idle(s.bash("ls", dump("row"))), ["unreferenced"]],
  "a dump that was referred to": [(s) => idle(s.bash("ls", dump("row")).say("See row_12.")), []],
  "work before a commit": [(s) => s.bash("ls", dump("a")).commit(), ["finished"]],
  "work before a finished task": [
    (s) => s.task("One").bash("ls", dump("a")).updateTask(1, "completed"),
    ["finished"],
  ],
};

for (const [name, [add, reasons]] of Object.entries(STALE)) {
  Deno.test(`${name} is ${reasons[0] ?? "not stale"}`, async () => {
    using world = new World();
    const { staleReasons, staleShare } = await budgetOf(
      world,
      add(new Transcript().prompt("Go")).say("Done."),
    );
    assert.deepEqual(staleReasons.map(({ reason }) => reason), reasons);
    assert.equal(staleShare > 0.25, reasons.length > 0);
  });
}

const LOOSE = {
  calls: (session) => session.bash("sleep 9", null),
  tests: (session) => session.bash("npm test | tail", "2 failed"),
  background: (session) => session.background("b1", "npm run dev"),
  tasks: (session) => session.task("Write docs"),
  edits: (session) => session.edit("b.ts"),
};

for (const [kind, add] of Object.entries(LOOSE)) {
  Deno.test(`a full, stale session with open ${kind} is NOT YET`, async () => {
    using world = new World();
    const budget = await budgetOf(world, add(finished()), {
      window: 70_000,
      next: "Upgrade Postgres cluster backups",
    });
    assert.deepEqual([budget.seam, budget.looseEnds.map((end) => end.kind), budget.suggestion], [
      false,
      [kind],
      "NOT YET",
    ]);
  });
}

Deno.test("size alone is never the reason", async () => {
  using world = new World();
  const session = new Transcript().prompt("Study this").read("a.ts", dump("a", 30_000)).say(
    "Read.",
  );
  const { band, seam, suggestion } = await budgetOf(world, session, { window: 160_000 });
  assert.deepEqual([band, seam, suggestion], ["overfull", true, "NOT YET"]);
});

Deno.test("at a seam stale work is COMPACT, and CLEAR only before unrelated work", async () => {
  using world = new World();
  const session = finished().bash("steward budget --json", null);
  const suggestion = async (next) => (await budgetOf(world, session, { next })).suggestion;
  assert.equal(await suggestion(undefined), "COMPACT");
  assert.equal(await suggestion("Add metrics for parsing invoices"), "COMPACT");
  assert.equal(await suggestion("Write release notes covering that change"), "COMPACT");
  assert.equal(await suggestion("Upgrade Postgres cluster backups"), "CLEAR");
  const { cost, contextTokens } = await budgetOf(world, session);
  assert.equal(cost.rereadPerTurn, 7 * contextTokens);
  assert.equal(cost.paysOffAfterTurns, 2);
});

Deno.test({
  name: "git has the last word on edits, and git failing leaves a loose end",
  ignore: WINDOWS,
  async fn() {
    using world = new World();
    const { path: cwd } = world.repo();
    const path = finished({ cwd }).edit("src/app.js").say("Done.").save(world);
    Deno.utimeSync(write(join(cwd, "lying-around.txt"), ""), 1e9, 1e9);
    assert.match(
      (await world.steward(["budget"], { cwd })).stdout,
      /Nothing is half done.*Suggestion: COMPACT/s,
    );
    write(join(cwd, "README.md"), "Changed by a shell command");
    assert.deepEqual((await world.json(["budget", path])).looseEnds, [{
      kind: "edits",
      text: "1 uncommitted file: README.md",
    }]);
    world.shadow("git", "exit 128");
    assert.equal((await world.json(["budget", path])).looseEnds[0].kind, "unknown");
  },
});
