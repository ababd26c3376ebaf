import assert from "node:assert/strict";
import { join } from "node:path";
import { markPath, readMark, referenceNotice } from "../../lib/model/session/marks.ts";
import { writeFleet } from "../support/fleet.ts";
import { Transcript } from "../support/transcript.ts";
import { FIXTURES, snapshot, World, write } from "../support/world.ts";

Deno.test("every transcript of the real client has its exact context size", async () => {
  using world = new World();
  const folder = join(FIXTURES, "transcripts");
  const names = [...Deno.readDirSync(folder)].filter(({ isFile }) => isFile).map(({ name }) =>
    name
  );
  const unusual = {
    "after-clear.jsonl": 150_210,
    "tool-use.jsonl": 150_210,
    "api-errors.jsonl": 2614,
    "background-1.0.128.jsonl": 20_000,
    "background-2.0.77.jsonl": 20_000,
  };
  const reports = await world.json(["health", ...names.map((name) => join(folder, name))]);
  assert.deepEqual(
    reports.map(({ contextTokens }) => contextTokens),
    names.map((name) => unusual[name] ?? 3210),
  );
});

Deno.test("--all measures a fleet exactly, puts the worst first, and writes nothing", async () => {
  using world = new World({ homeName: "집, my home" });
  const fleet = writeFleet(world.places, { sessions: 8, bytes: 8_000_000 });
  const stopped = new Transcript().title("\x1b[2J지금").prompt("Go").say("Yes").prompt("On")
    .apiError();
  stopped.save(world);
  const before = snapshot(world.home);
  const reports = await world.json(["health", "--all"]);
  assert.equal(reports[0].sessionId, stopped.sessionId);
  for (const { sessionId, contextTokens } of fleet) {
    assert.equal(
      reports.find((report) => report.sessionId === sessionId).contextTokens,
      contextTokens,
    );
  }
  const { stdout } = await world.steward(["health", "--all"]);
  assert.match(stdout, /outside failure .*\\x1b\[2J지금\n.*[▁-█]{8}/);
  assert.deepEqual(snapshot(world.home), before);
});

Deno.test("with no name it reports on this session, or else on this project's", async () => {
  using world = new World();
  const repo = world.repo();
  const [here, inWorktree] = [repo.path, world.worktree(repo, "w"), "/elsewhere"].map((cwd) => {
    const session = new Transcript({ cwd }).prompt("Go").say("Done.");
    session.save(world);
    return session.sessionId;
  });
  const ids = async (options) =>
    (await world.json(["health"], options)).map(({ sessionId }) => sessionId).sort();
  assert.deepEqual(await ids({ cwd: join(repo.path, "src") }), [here, inWorktree].sort());
  assert.deepEqual(await ids({ env: { CLAUDE_CODE_SESSION_ID: here } }), [here]);
});

Deno.test("a report has its sections in order, and leaves out what it does not know", async () => {
  using world = new World();
  const session = new Transcript().prompt("Port the parser").todos({
    Lexer: "completed",
    Printer: "pending",
  }).at(180_000).say("So far.");
  const { stdout } = await world.steward(["health", session.save(world), "--window", "200k"]);
  const parts = [
    '"Port the parser"',
    "State: nearly full",
    "What was seen",
    "Where the work stands",
    "Done: Lexer",
    "Remaining: Printer",
    "What to do",
  ];
  assert.doesNotMatch(stdout, /Owner|Blocked by|Best to go on in/);
  assert.match(stdout, new RegExp(parts.join(".*"), "s"));
});

Deno.test("bad input is named, with exit code 2", async () => {
  using world = new World();
  const prose = write(join(world.root, "notes.txt"), "Dear diary\n");
  for (const sessionId of ["abcd1", "abcd2"]) new Transcript({ sessionId }).say("Hi").save(world);
  const refusals = [
    [["health", "nosuch"], /no such session/],
    [["health", "abcd"], /fits these:\n {2}abcd\d .*\n {2}abcd\d /],
    [["health", prose], /not a transcript/],
    [["budget", world.root], /no such session/],
    [["budget", "gone.jsonl"], /no such file/],
    [["budget", "abcd1", "--window", "big"], /"big" as a window/],
    [["health", "mark", "abcd1", "best"], /canonical, reference, orphan/],
  ];
  await Promise.all(refusals.map(async ([args, message]) => {
    const { code, stderr } = await world.steward(args);
    assert.equal(code, 2, stderr);
    assert.match(stderr, message);
  }));
});

Deno.test("marks settle which fork is the one, and a reference names it on being resumed", async () => {
  using world = new World();
  const first = new Transcript().prompt("Port the parser").say("Yes.");
  const second = first.fork().prompt("One way").say("Tried.");
  first.wait(60_000).prompt("Another way").say("Also tried.").save(world);
  second.save(world);
  const [a, b] = [first.sessionId, second.sessionId];
  await world.json(["health", "mark", a.slice(0, 8), "reference"]);
  await world.json(["health", "mark", b, "canonical", "--owner", "release team"]);
  const [reference, canonical] = await world.json(["health", a, b]);
  assert.deepEqual([reference.states, reference.switchTo, canonical.states], [
    ["stale_reference"],
    b,
    ["healthy"],
  ]);
  assert.equal(reference.handoff.owner, "release team");
  assert.ok(referenceNotice(world.places, a).includes(b));
  assert.equal(referenceNotice(world.places, b), undefined);

  await world.json(["health", "mark", a, "canonical"]);
  assert.ok(referenceNotice(world.places, b).includes(a));
  await world.json(["health", "mark", b, "none"]);
  assert.equal(readMark(world.places, b), undefined);
});

Deno.test("a mark of version 1 opens, and a newer one is neither read nor overwritten", async () => {
  using world = new World();
  new Transcript({ sessionId: "old" }).say("Hi").save(world);
  const path = write(
    markPath(world.places, "old"),
    Deno.readFileSync(join(FIXTURES, "formats", "mark-v1.json")),
  );
  assert.deepEqual(readMark(world.places, "old"), {
    sessionId: "old",
    role: "reference",
    owner: "release team",
    canonical: "new",
    markedAt: 1780000000000,
  });
  write(path, '{"version":2}');
  assert.match((await world.steward(["health", "mark", "old", "orphan"])).stderr, /newer Steward/);
  assert.equal(Deno.readTextFileSync(path), '{"version":2}');
});
