// Sessions as real clients, gateways and editors leave them.

import assert from "node:assert/strict";
import { join } from "node:path";
import { measureBudget } from "../../lib/commands/budget/budget.ts";
import { claudeTranscript } from "../../lib/adapters/agents/claude/transcript/files.ts";
import { draftFromTranscript } from "../../lib/model/handoff/from_transcript.ts";
import { checkHealth } from "../../lib/commands/health/health.ts";
import { readHistory } from "../../lib/model/session/history.ts";
import { DAY, HOUR } from "../../lib/base/clock.ts";
import { readRecentLive } from "../../lib/model/transcript/live_chain.ts";
import { Desk } from "../support/sessions.ts";
import { Transcript } from "../support/transcript.ts";
import { World, write } from "../support/world.ts";

const fileOf = (world, session) => claudeTranscript(session.sessionId, session.save(world));

async function healthOf(world, session) {
  const file = fileOf(world, session);
  const { reports } = await checkHealth(world.places, [file], Date.now(), {
    closely: [file],
    window: 367_000,
  });
  return reports[0];
}

function withUsage(usage) {
  const session = new Transcript().prompt("Go").say("Done.");
  session.lines.at(-1).message.usage = usage;
  return session;
}

Deno.test("a reply that took several requests has the context of its last", async () => {
  using world = new World();
  const iterations = [["message", 180_000], ["advisor_message", 181_000], ["message", 182_000]]
    .map(([type, input_tokens]) => ({ type, input_tokens }));
  const { contextTokens, states } = await healthOf(
    world,
    withUsage({ input_tokens: 362_000, iterations }),
  );
  assert.deepEqual([contextTokens, states], [182_000, ["healthy"]]);
});

Deno.test("a size that nothing tells is unknown, and has no band", async () => {
  using world = new World();
  const sessions = [
    withUsage({ input_tokens: 0, output_tokens: 12 }),
    withUsage({ input_tokens: 0, output_tokens: 0 }),
    new Transcript().prompt("Go").say("Done.").state({
      type: "user",
      filler: "x".repeat(70_000_000),
    }),
  ];
  for (const session of sessions) {
    const file = fileOf(world, session);
    const { reports: [health] } = await checkHealth(world.places, [file], Date.now());
    for (const { contextTokens, band } of [health, await measureBudget(world.places, file)]) {
      assert.deepEqual([contextTokens, band], [null, null]);
    }
  }
});

Deno.test("turns that a rewind dropped count for nothing", async () => {
  using world = new World();
  for (const isFirst of [false, true]) {
    const session = new Transcript({ cwd: `/${isFirst}` }).prompt("Begin").read(
      "big.txt",
      "x".repeat(5000),
    );
    const kept = isFirst ? null : session.lines.at(-1).uuid;
    for (let turn = 0; turn < 6; turn++) {
      session.prompt("Again").failing("npm test").say("It fails as before.");
    }
    session.title("Named meanwhile");
    assert.deepEqual((await healthOf(world, session)).states, ["early_warning"]);

    session.prompt("Try another way").lines.at(-1).parentUuid = kept;
    const file = fileOf(world, session.say("That works."));
    const { states, title } = await healthOf(world, session);
    assert.deepEqual([states, title], [["healthy"], "Named meanwhile"]);
    assert.deepEqual((await measureBudget(world.places, file)).looseEnds, []);
    const { runs, summary } = readHistory(file);
    assert.deepEqual([runs, summary.firstPrompt], [[], isFirst ? "Try another way" : "Begin"]);
  }
});

Deno.test("a prompt whose parent line was lost drops nothing", () => {
  using world = new World();
  const session = new Transcript().prompt("Begin").bash("make").prompt("More");
  session.lines.at(-1).parentUuid = "torn";
  assert.equal(readRecentLive(fileOf(world, session)).length, session.lines.length);
});

Deno.test("a session is orphaned only while git shows its work as uncommitted", async () => {
  using world = new World();
  const { path: cwd } = world.repo();
  const start = Date.now() - 4 * DAY;
  const summedUp = new Transcript({ cwd, start }).prompt("Mend it").edit("src/app.js").say(
    "Mended.",
  );
  const cutOff = new Transcript({ cwd, start }).prompt("Other work").bash("./generate", null);
  const states = async () =>
    [(await healthOf(world, summedUp)).states, (await healthOf(world, cutOff)).states].flat();
  write(join(cwd, "src/app.js"), "mended\n");
  assert.deepEqual(await states(), ["orphaned", "orphaned"]);
  world.commit(cwd, {}, "By hand");
  assert.deepEqual(await states(), ["healthy", "healthy"]);
});

Deno.test("the title and the goal are what the user typed, whatever an editor put around it", async () => {
  using world = new World();
  const blocks = [
    "<ide_opened_file>The user opened a.ts.</ide_opened_file>",
    "Mend the parser",
    "<system-reminder>Hi</system-reminder>",
  ];
  const session = new Transcript().prompt("<ide_selection>x</ide_selection>")
    .prompt(blocks.map((text) => ({ type: "text", text }))).say("Done.");
  assert.equal((await healthOf(world, session)).title, "Mend the parser");
  assert.equal((await draftFromTranscript(fileOf(world, session))).note.goal, "Mend the parser");
});

Deno.test("an older client's summary is the title only of the session that it names", async () => {
  using world = new World();
  const session = new Transcript().state({
    type: "summary",
    summary: "Another session",
    leafUuid: "elsewhere",
  })
    .prompt("Mend the parser").say("Done.");
  assert.equal((await healthOf(world, session)).title, "Mend the parser");
  session.lines.unshift({
    type: "summary",
    summary: "Parser mended",
    leafUuid: session.lines.at(-1).uuid,
  });
  assert.equal((await healthOf(world, session)).title, "Parser mended");
});

Deno.test("a file that was written before /clear, and is still uncommitted, is a loose end", async () => {
  using world = new World();
  const { path: cwd } = world.repo();
  const earlier = new Date(Date.now() - 3 * HOUR);
  for (const name of ["src/app.js", "new.js"]) {
    Deno.utimeSync(write(join(cwd, name), "x"), earlier, earlier);
  }
  const { looseEnds } = await measureBudget(
    world.places,
    fileOf(world, new Transcript({ cwd }).prompt("Go").say("Done.")),
  );
  assert.deepEqual(looseEnds.map(({ text }) => text), ["2 uncommitted files: src/app.js, new.js"]);
});

Deno.test("a desktop session's transcript expires only if the user has said so", async () => {
  using desk = new Desk();
  const { transcriptId: sessionId } = desk.record();
  new Transcript({ sessionId, start: Date.now() - 28 * DAY }).prompt("Go").bash("make", null).save(
    desk,
  );
  const warnings = async () => (await desk.json(["health", sessionId]))[0].warnings;
  assert.deepEqual(await warnings(), []);
  write(join(desk.places.config, "settings.json"), '{"desktopSessionCleanupPeriodDays":30}');
  assert.match((await warnings())[0], /will expire/);
});
