import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { read } from "../snapshot/support.ts";
import { backgroundDone, noteSaying } from "../support/hooks.ts";
import { World, write } from "../support/world.ts";
import { Machines } from "../transfer/support.ts";
import { bash } from "./api.ts";
import { Client } from "./client.ts";
import { Codex } from "./codex.ts";
import { addFile, shell } from "./responses.ts";

function forgetSessions({ places }) {
  for (const { name } of Deno.readDirSync(places.codex)) {
    if (/^sessions$|sqlite/.test(name)) {
      Deno.removeSync(join(places.codex, name), { recursive: true });
    }
  }
}

Deno.test("a running Codex keeps its worktree, and a killed one lets it be parked", async () => {
  await using world = new World();
  const codex = new Codex(world);
  const repo = world.repo();
  const asked = Promise.withResolvers();
  const { child, finished } = codex.start(["exec", "--worktree", "Mend the refunds"], repo.path);
  codex.api.script = [addFile("plan.md", "Refund once.")];
  codex.api.thinking = async () => {
    if (codex.api.script.length > 0) return;
    asked.resolve();
    await finished;
  };
  let row;
  try {
    await Promise.race([asked.promise, finished]);
    [row] = await world.json(["status", "--offline"]);
    assert.deepEqual([row.agent, row.group, row.contextTokens], ["codex", "running", 20_000]);
    assert.match(row.why, /^working, context 7%, 1 file/);
    const park = await world.steward(["park", row.worktreePath, "--yes"]);
    assert.match(park.stdout, /a Codex session is running/);
    assert.ok(park.code !== 0 && existsSync(row.worktreePath));
  } finally {
    child.kill("SIGKILL");
    await finished;
  }

  const [killed] = await world.json(["status", "--offline"]);
  assert.equal(killed.group, "unsaved");
  assert.ok(killed.risks.some(({ detail }) => /a transcript was active/.test(detail)));
  write(join(world.places.steward, "settings.json"), '{"liveMinutes": 0}');
  await world.json(["park", row.worktreePath, "--yes"]);
  assert.ok(!existsSync(row.worktreePath));
  await world.json(["restore", row.worktreePath, "--yes"]);
  assert.equal(read(join(row.worktreePath, "plan.md")), "Refund once.\n");
});

Deno.test("under Codex a reset is told of and undone, a removal is stopped, and a note is offered", async () => {
  await using world = new World();
  // As on a machine that has never had Claude Code.
  Deno.removeSync(world.places.config);
  delete world.env.CLAUDE_CONFIG_DIR;
  const codex = await Codex.withSteward(world);
  const repo = world.repo();
  const [cwd, other] = ["one", "two"].map((name) => world.worktree(repo, name));
  write(join(other, "draft.md"), "Only here\n");
  const replies = [
    shell("echo leap > README.md"),
    shell("git reset --hard"),
    shell(`git worktree remove --force ${other}`),
    addFile("later.md", "Written last."),
  ];
  await codex.prompt(cwd, "Tidy up", { replies });
  assert.equal(codex.api.heard.match(/discarded \(README.md\). To get it back/g).length, 1);
  assert.match(codex.api.heard, /may lose work[^]*draft\.md[^]*To go ahead/);
  assert.ok(existsSync(join(other, "draft.md")));
  await backgroundDone(world);
  assert.equal(read(join(cwd, "README.md")), "# app\n");
  await world.json(["recover", "--yes"], { cwd });
  assert.equal(read(join(cwd, "README.md")), "leap\n");

  await codex.prompt(cwd, "Write more", { replies: [addFile("last.md", "In the background.")] });
  await backgroundDone(world);
  world.git(repo.path, "worktree", "remove", "--force", cwd);
  await world.json(["recover", "one", "--yes"]);
  assert.equal(read(join(cwd, "last.md")), "In the background.\n");

  const input = noteSaying("Refund the coupons.");
  const { token } = await world.json(["mailbox", "write", "-"], { cwd, input });
  await codex.prompt(cwd, "Go on");
  assert.ok(codex.api.heard.includes(`${token}: Carry on`));
});

Deno.test("work is handed from Claude Code to Codex, and back when its limit runs out", async () => {
  await using world = new World();
  const claude = new Client(world);
  const codex = new Codex(world);
  const cwd = world.worktree(world.repo(), "refunds");
  // With no terminal, each runs the prompt that it is given in its headless mode.
  world.shadow("codex", `exec ${codex.program} exec "$@"`);
  world.shadow("claude", `exec ${claude.program} "$@" -p`);
  const resumeIn = (agent) =>
    world.steward(["resume", "refunds", "--in", agent], { env: { ...claude.env, ...codex.env } });

  const replies = [bash("echo once > refund.txt"), { text: "Shall I round half up?" }];
  await claude.prompt(cwd, "Mend the refunds", { replies, args: ["--allowedTools", "Bash"] });
  const requests = claude.api.requests.length;
  codex.api.script = [addFile("rounding.md", "Half up."), {
    refusal: { type: "usage_limit_reached" },
  }];
  await resumeIn("codex");
  assert.match(codex.api.heard, /Mend the refunds[^]*refund\.txt[^]*round half up\?/);
  assert.equal(read(join(cwd, "rounding.md")), "Half up.\n");
  assert.equal(claude.api.requests.length, requests);

  const { code, stderr } = await resumeIn("claude");
  assert.equal(code, 0, stderr);
  assert.match(claude.api.heard, /Files touched[^]*rounding\.md[^]*usage limit/);
  assert.equal(codex.api.requests.length, 2);
  const titles = (await world.json(["find", "refunds"])).map(({ title }) => title);
  assert.deepEqual(titles, Array(3).fill("Mend the refunds"));
});

Deno.test("a Codex session is resumed with its history after its own files are gone", async () => {
  await using world = new World();
  const codex = await Codex.withSteward(world);
  const cwd = world.worktree(world.repo(), "refunds");
  const id = await codex.prompt(cwd, "Remember the word zeppelin", {
    replies: [shell("touch a.js")],
  });
  await backgroundDone(world);
  forgetSessions(world);
  assert.deepEqual((await world.json(["find", "zeppelin"])).map(({ sessionId }) => sessionId), [
    id,
  ]);

  const requests = codex.api.requests.length;
  world.shadow("codex", `exec '${codex.program}' exec resume ${id} 'Go on'`);
  const { code, stderr } = await world.steward(["resume", "refunds"], { env: codex.env });
  assert.equal(code, 0, stderr);
  assert.match(JSON.stringify(codex.api.requests.slice(requests)), /zeppelin/);
});

Deno.test("a fork and a revert keep their history, even once Codex has lost its own files", async () => {
  await using world = new World();
  const codex = await Codex.withSteward(world);
  const repo = world.repo();
  const [cwd, other] = ["refunds", "coupons"].map((name) => world.worktree(repo, name));
  const id = await codex.prompt(cwd, "Remember zeppelin", { replies: [addFile("a.md", "One.")] });
  await codex.prompt(cwd, "Remember walrus", { args: ["resume", id] });
  await codex.revert(id);
  await codex.prompt(cwd, "Remember ocelot", { args: ["resume", id] });
  const fork = await codex.prompt(other, "Remember quokka", { args: ["-C", other, "fork", id] });
  await backgroundDone(world);

  const check = async () => {
    const found = async (...words) =>
      (await world.json(["find", ...words])).map((hit) => [hit.sessionId, hit.matchCount]);
    assert.deepEqual(await found("zeppelin"), [[id, 1]]);
    assert.deepEqual(await found("walrus"), [[id, 1]]);
    assert.deepEqual(await found("zeppelin", "quokka"), [[fork, 2]]);
    const words = (text) => [...new Set(text.match(/(?<=Remember )\w+/g))];
    const shown = async (name) => words((await world.steward(["show", name])).stdout);
    assert.deepEqual(await shown(id), ["zeppelin", "ocelot"]);
    assert.deepEqual(await shown(fork), ["zeppelin", "ocelot", "quokka"]);
    const { command, cwd } = await world.json(["resume", fork, "--in", "claude", "--dry-run"]);
    assert.deepEqual([words(command[1]), cwd], [["zeppelin", "ocelot", "quokka"], other]);
    assert.match(command[1], /Files touched[^]*a\.md/);
  };
  await check();
  forgetSessions(world);
  await check();

  for (const [session, expected] of [[id, /zeppelin[^]*ocelot/], [fork, /ocelot[^]*quokka/]]) {
    forgetSessions(world);
    world.shadow("codex", `exec '${codex.program}' exec resume ${session} 'Go on'`);
    const { code, stderr } = await world.steward(["resume", session], { env: codex.env });
    assert.equal(code, 0, stderr);
    assert.match(codex.api.heard, expected);
    assert.doesNotMatch(codex.api.heard, /walrus/);
  }
});

Deno.test("Codex has no warning about the plugin's hooks", async () => {
  await using world = new World();
  const codex = await Codex.withSteward(world);
  await codex.serve(async (call) => {
    const { data: [{ hooks, warnings, errors }] } = await call("hooks/list", {
      cwds: [world.home],
    });
    assert.deepEqual([warnings, errors], [[], []]);
    assert.ok(hooks.some(({ eventName }) => eventName === "sessionEnd"));
  });
});

Deno.test("a Codex session whose every request is refused is told to start afresh", async () => {
  await using world = new World();
  const codex = new Codex(world);
  const cwd = world.worktree(world.repo(), "refunds");
  const id = await codex.prompt(cwd, "Mend the refunds");
  const refusal = { type: "invalid_request_error", message: "No tool output found for call_1." };
  for (const state of ["external_error", "bloated"]) {
    codex.api.script = [{ refusal, status: 400 }];
    await codex.start(["exec", "resume", id, "Go on"], cwd).finished;
    assert.match((await world.steward(["health", id, "--json"])).stdout, RegExp(`"${state}"`));
  }
});

Deno.test("a fork, reverted between two sends, goes on with its history on the other machine", async () => {
  await using machines = new Machines();
  const { laptop, devbox, here, there } = machines;
  const [codex, other] = [laptop, devbox].map((world) => new Codex(world));
  const carry = async (id, ...flags) => {
    await machines.pack(laptop, [], id);
    return await devbox.json([...machines.receiveArgs(), "--yes", ...flags]);
  };
  const origin = await codex.prompt(here, "Remember zeppelin");
  const id = await codex.prompt(here, "Remember quokka", { args: ["fork", origin] });
  await codex.prompt(here, "Remember walrus", { args: ["resume", id] });
  await carry(id);
  // From here on, the other Codex knows the session by its first file.
  await other.serve((call) => call("thread/list", {}));
  await codex.revert(id);
  await codex.prompt(here, "Remember ocelot", { args: ["resume", id] });
  const { sessionId } = await carry(id, "--beside");

  await other.prompt(there, "Go on", { args: ["-C", there, "resume", sessionId] });
  assert.deepEqual(other.api.heard.match(/(?<=Remember )\w+/g), ["zeppelin", "quokka", "ocelot"]);
});
