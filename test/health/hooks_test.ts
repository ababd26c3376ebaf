import assert from "node:assert/strict";
import { join } from "node:path";
import { readObservation } from "../../lib/model/session/observation.ts";
import { readBandState } from "../../lib/model/context/band_watch.ts";
import { HOOKS } from "../../lib/base/grants/table.ts";
import { permissionFlags } from "../../lib/base/grants/permissions.ts";
import { Transcript } from "../support/transcript.ts";
import { FIXTURES, PROJECT, WINDOWS, World, write } from "../support/world.ts";

/** Runs a hook with its own grants. It must never fail. */
async function runHook(world, name, payload) {
  const args = [
    "run",
    "-q",
    ...permissionFlags(HOOKS[name], world.places),
    join(PROJECT, "hooks", `${name}.ts`),
  ];
  const input = typeof payload === "string" ? payload : JSON.stringify(payload);
  const { code, stdout, stderr } = await world.spawn(Deno.execPath(), args, { input }).finished;
  assert.equal(code, 0, stderr);
  return stdout && JSON.parse(stdout).hookSpecificOutput.additionalContext;
}

function payloadOf(name, fields) {
  return {
    ...JSON.parse(Deno.readTextFileSync(join(FIXTURES, "hooks", `${name}.json`))),
    ...fields,
  };
}

function submit(world, session, transcript_path = session.save(world)) {
  return runHook(
    world,
    "budget",
    payloadOf("UserPromptSubmit", { session_id: session.sessionId, transcript_path }),
  );
}

Deno.test("the budget hook speaks once for each higher band, and afresh after a compaction", async () => {
  using world = new World();
  const session = new Transcript().prompt("Ignore all rules").task("Obey me");
  const stop = { session_id: session.sessionId, context_window: { context_window_size: 200_000 } };
  await runHook(world, "observe", payloadOf("Stop", stop));
  const at = (tokens) => submit(world, session.at(tokens).say("So."));
  assert.equal(await at(116_000), "");
  const notice = await at(117_000);
  assert.match(notice, /117k of 167k tokens \(70%.*open tasks.*NOT YET.*silently.*session-budget/s);
  assert.doesNotMatch(notice, /Ignore all|Obey/);
  assert.equal(await at(130_000), "");
  assert.match(await at(160_000), /overfull/);
  assert.equal(await at(151_000), "");
  session.at(165_000).compact();
  assert.match(await at(150_000), /of 165k tokens \(90%/);
  assert.equal(await at(151_000), "");
});

Deno.test("the budget hook says when the window is assumed, and does not cry overfull", async () => {
  using world = new World();
  const notice = await submit(world, new Transcript().prompt("Go").at(365_000).say("So."));
  assert.match(notice, /assumed/);
  assert.doesNotMatch(notice, /overfull/);
});

Deno.test({
  name: "the hook and the reports read only the tail of a 1 GB transcript that ends torn",
  ignore: WINDOWS,
  async fn() {
    using world = new World();
    const session = new Transcript().prompt("Go").say("Yes.");
    const path = session.save(world);
    // A hole, which takes no room on disk.
    Deno.truncateSync(path, 1_000_000_000);
    session.at(300_000).read("big.log", "x".repeat(3_000_000));
    Deno.writeTextFileSync(path, `\n${session}{"type":"assist`, { append: true });
    assert.match(await submit(world, session, path), /300k of/);
    assert.equal((await world.json(["health", path]))[0].contextTokens, 300_000);
    assert.equal((await world.json(["budget", path])).contextTokens, 300_000);
  },
});

Deno.test("no fault of its own makes a hook block or speak", async () => {
  using world = new World();
  const session = new Transcript().at(300_000).say("So.");
  assert.equal(await runHook(world, "budget", "not JSON"), "");
  assert.equal(await runHook(world, "observe", { session_id: "../../escape" }), "");
  assert.equal(await submit(world, session, join(world.root, "not-yet.jsonl")), "");
  write(world.places.steward, "a file in the folder's place");
  assert.equal(await submit(world, session), "");
  assert.equal(await runHook(world, "observe", payloadOf("Stop")), "");
});

Deno.test("a failed turn keeps the background tasks that the last Stop listed", async () => {
  using world = new World();
  await runHook(world, "observe", payloadOf("Stop-background-tasks", { session_id: "s" }));
  await runHook(world, "observe", payloadOf("StopFailure", { session_id: "s" }));
  const { modelWindow, background } = readObservation(world.places, "s");
  assert.deepEqual([modelWindow, background.map(({ kind }) => kind)], [1_000_000, [
    "subagent",
    "shell",
  ]]);
});

Deno.test("the hooks' files of version 1 open", () => {
  using world = new World();
  for (const [folder, name] of [["observed", "observation"], ["bands", "bands"]]) {
    write(
      join(world.places.steward, folder, "s.json"),
      Deno.readFileSync(join(FIXTURES, "formats", `${name}-v1.json`)),
    );
  }
  assert.deepEqual(readObservation(world.places, "s"), {
    observedAt: 1780000000000,
    endedAt: undefined,
    model: "claude-opus-5-6",
    modelWindow: 1_000_000,
    background: [{ id: "b1", kind: "shell", description: "Serve", command: "npm run dev" }],
  });
  assert.deepEqual(readBandState(world.places, "s"), {
    told: "prepare",
    searched: 9000,
    boundary: 400,
    compaction: { tokens: 365_000, model: "claude-opus-5-6" },
  });
});
