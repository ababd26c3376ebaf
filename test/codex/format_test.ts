import assert from "node:assert/strict";
import { join } from "node:path";
import { measureBudget } from "../../lib/commands/budget/budget.ts";
import { codexTranscript } from "../../lib/adapters/agents/codex/rollouts.ts";
import { searchSessions } from "../../lib/commands/find/find.ts";
import { checkHealth } from "../../lib/commands/health/health.ts";
import { readActivity } from "../../lib/model/session/activity.ts";
import { readHistory } from "../../lib/model/session/history.ts";
import { listSessions } from "../../lib/model/session/list.ts";
import { shortId } from "../../lib/model/session/names.ts";
import { resolveTranscript, resolveTranscriptOrFile } from "../../lib/model/session/resolve.ts";
import { placeRollout, SAMPLE, sampleName, SAMPLES } from "../support/rollout.ts";
import { World, write } from "../support/world.ts";

const EXPECTED = JSON.parse(Deno.readTextFileSync(join(SAMPLES, "expected.json")));
const sample = (id) => codexTranscript(id, join(SAMPLES, sampleName(id)));

Deno.test("health and budget give each sample's id, folder, tokens and window", async () => {
  using world = new World();
  for (const [name, expected] of Object.entries(EXPECTED)) {
    const copy = write(join(world.home, "copy.jsonl"), Deno.readFileSync(join(SAMPLES, name)));
    const file = await resolveTranscriptOrFile(world.places, copy);
    const { reports: [health] } = await checkHealth(world.places, [file], Date.now());
    for (const report of [health, await measureBudget(world.places, file)]) {
      const { sessionId, cwd, contextTokens, window, agent, windowAssumed } = report;
      assert.deepEqual({ sessionId, cwd, contextTokens, window }, expected, name);
      assert.deepEqual([agent, windowAssumed], ["codex", false], name);
    }
    assert.equal(readActivity(file).cwd, expected.cwd, name);
  }
});

Deno.test("a history has what was typed, run and edited once, and nothing that Codex injected", () => {
  const { lastPrompts, runs, edits, summary } = readHistory(sample(SAMPLE.compacted));
  assert.equal(lastPrompts.length, 3);
  assert.equal(lastPrompts[0], "Why does the login retry?");
  assert.deepEqual(runs.map(({ command, outcome }) => [command, outcome]), [
    ["git log --oneline", "passed"],
  ]);
  assert.deepEqual([...edits.keys()], ["/home/dev/code/shop-login/plan.md"]);
  assert.equal(summary.branch, "login");

  const older = readHistory(sample(SAMPLE.older));
  assert.deepEqual(
    [older.lastPrompts.length, older.runs.map(({ command }) => command), older.lastReply],
    [1, ["git status --short --branch"], "The command has finished."],
  );
  // Only the first folder's branch is logged.
  assert.equal(readHistory(sample(SAMPLE.moved)).summary.branch, undefined);
});

Deno.test("a command that ends after its turn, or a long turn, hides neither the answer nor the folder", async () => {
  using world = new World();
  const item = { type: "CommandExecution", command: ["sh", "-c", "serve"], status: "failed" };
  const late = Array.from({ length: 60 }, () => ({ type: "item_completed", item }));
  const settings = { type: "thread_settings_applied", thread_settings: { cwd: "/moved" } };
  const usage = { type: "token_count", info: { last_token_usage: { total_tokens: 5000 } } };
  const events = [settings, ...late, usage];
  const path = placeRollout(world, SAMPLE.plain, { cwd: "/first", events });
  const file = codexTranscript(SAMPLE.plain, path);
  const { answered, cwd, lastWord } = readActivity(file);
  assert.deepEqual([answered, cwd], [true, "/moved"]);
  assert.match(lastWord.text, /^The checkout retries once/);
  assert.equal((await checkHealth(world.places, [file], Date.now())).reports[0].cwd, "/moved");
  assert.equal(readActivity(sample(SAMPLE.killed)).answered, false);
});

Deno.test("sessions are listed with their titles, a subagent under its parent, and found by their words", async () => {
  using world = new World();
  const { places, home: cwd } = world;
  for (const id of [SAMPLE.compacted, SAMPLE.parent, SAMPLE.subagent, SAMPLE.older]) {
    placeRollout(world, id, { cwd });
  }
  const index = "session_index.jsonl";
  Deno.copyFileSync(join(SAMPLES, index), join(places.codex, index));
  const archived = join(places.codex, "archived_sessions", sampleName(SAMPLE.plain));
  write(archived, Deno.readFileSync(sample(SAMPLE.plain).path));

  const { sessions, unreadable } = await listSessions(places);
  assert.deepEqual(sessions.map(({ id, agent, title }) => [id, agent, title]), [
    [SAMPLE.compacted, "codex", "Fix the login"],
    [SAMPLE.older, "codex", undefined],
    [SAMPLE.parent, "codex", undefined],
  ]);
  assert.deepEqual(unreadable, []);
  const idOf = async (name) => (await resolveTranscript(places, name)).sessionId;
  assert.equal(await idOf(SAMPLE.subagent), SAMPLE.parent);
  assert.equal(await idOf("fix the LOGIN"), SAMPLE.compacted);
  assert.equal(await idOf(SAMPLE.plain), SAMPLE.plain);
  assert.notEqual(shortId(SAMPLE.killed), shortId(SAMPLE.moved));

  const find = async (options) =>
    (await searchSessions(places, { words: [], cwd, ...options })).hits
      .map(({ sessionId, agent, matches }) => [sessionId, agent, matches.map(({ role }) => role)]);
  const hit = (id, ...roles) => [[id, "codex", roles]];
  assert.deepEqual(await find({ words: ["login retry"] }), hit(SAMPLE.compacted, "user"));
  assert.deepEqual(await find({ words: ["failed payment"] }), hit(SAMPLE.plain, "user"));
  assert.deepEqual(
    await find({ words: ["has finished", "what changed"] }),
    hit(SAMPLE.older, "user", "assistant"),
  );
  assert.deepEqual(await find({ file: "plan.md" }), hit(SAMPLE.compacted, "edit"));
  assert.deepEqual(await find({ words: ["6d76430"], tools: true }), hit(SAMPLE.compacted, "tool"));
  assert.deepEqual(await find({ words: ["environment_context"], tools: true }), []);
});
