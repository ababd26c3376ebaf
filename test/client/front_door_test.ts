// Seeing who waits, finding a word, and going on with a session, on sessions that the real client made.

import assert from "node:assert/strict";
import { join } from "node:path";
import { findTranscript } from "../../lib/adapters/agents/claude/transcript/files.ts";
import { exists } from "../../lib/base/files/read.ts";
import { backgroundDone } from "../support/hooks.ts";
import { World, write } from "../support/world.ts";
import { bash, call } from "./api.ts";
import { Client } from "./client.ts";
import { Terminal } from "./terminal.ts";

Deno.test("status shows a session that waits on a permission prompt, once however often it was cleared", async () => {
  await using world = new World();
  const client = await Client.withSteward(world);
  const terminal = await Terminal.open(client, world.repo("shop").path);
  await terminal.say("Begin");
  await terminal.clear();
  client.api.script = [bash("touch new.js")];
  await terminal.type("Make a file");
  const status = () => world.json(["status", "--offline"]);
  await terminal.until("the wait", async () => (await status())[0].group === "needs-you");

  const [row, ...others] = await status();
  assert.deepEqual(others, []);
  assert.match(row.why, /^waiting \w+ on a permission prompt \(tmux /);
  assert.match((await world.steward(["resume", row.name])).stderr, /already running in tmux/);
});

Deno.test("a kept, a parked and a lost worktree are each resumed with their history", async () => {
  await using world = new World();
  const client = await Client.withSteward(world);
  const repo = world.repo("shop");
  world.shadow("claude", `exec '${client.program}' "$@"`);
  const ways = {
    kept: () => {},
    parked: (cwd) => world.json(["park", cwd]),
    lost: async (cwd) => {
      await world.json(["snapshot", cwd]);
      world.git(repo.path, "worktree", "remove", "--force", "--force", cwd);
    },
  };
  for (const [name, leave] of Object.entries(ways)) {
    const cwd = join(repo.path, ".claude", "worktrees", name);
    const replies = [bash(`echo ${name} > .env`)];
    await client.prompt(repo.path, `Remember the word ${name}-word`, {
      replies,
      args: ["-w", name, "--allowedTools", "Bash"],
    });
    await leave(cwd);

    client.api.script = [bash("pwd; cat .env")];
    const args = ["resume", name, "--yes", "--", "-p", "Go on", "--allowedTools", "Bash"];
    const { code, stderr } = await world.steward(args, { env: client.env });
    assert.equal(code, 0, stderr);
    assert.ok(client.api.heard.includes(`${name}-word`));
    const { text } = client.api.toolResults.at(-1);
    assert.ok(text.includes(`${cwd}\n${name}`), text);
  }
});

Deno.test("find gives what was said and changed, once, under a name that resumes that session", async () => {
  await using world = new World();
  const client = await Client.withSteward(world);
  const repo = world.repo("shop");
  const file_path = join(repo.path, ".claude", "worktrees", "refunds", "src", "refund.js");
  const { session_id: id } = await client.prompt(
    repo.path,
    'Is "환불정책" in the\nZeppelin plan?',
    {
      replies: [bash("echo air$(echo ship)"), call("Write", { file_path, content: "" })],
      args: ["-w", "refunds", "--allowedTools", "Bash", "Write"],
    },
  );
  const { session_id: fork } = await client.prompt(repo.path, "And a blimp?", {
    args: ["-r", id, "--fork-session"],
  });
  const found = async (...args) =>
    (await world.json(["find", ...args], { cwd: repo.path })).map(({ sessionId }) => sessionId);

  assert.deepEqual(await found('정책" in the zeppelin'), [id]);
  assert.deepEqual(await found("zeppelin", "blimp"), [fork]);
  assert.deepEqual(await found("airship"), []);
  assert.deepEqual(await found("airship", "--tools"), [id]);
  assert.deepEqual(await found("--file", "./src/refund.js"), [id]);
  // From the list of skills, which the client has put in the transcript.
  const listed = "which session touched a file";
  assert.ok(Deno.readTextFileSync(findTranscript(world.places, id).path).includes(listed));
  assert.deepEqual(await found(listed, "--tools"), []);

  const [{ name }] = await world.json(["find", "zeppelin"]);
  assert.equal((await world.json(["resume", name, "--dry-run"])).sessionId, id);
});

Deno.test("find has what the user typed while the model was at work", async () => {
  await using world = new World();
  const client = await Client.withSteward(world);
  const cwd = world.repo("shop").path;
  write(join(cwd, "wait.sh"), "touch begun; until [ -e go ]; do sleep 0.1; done");
  write(
    join(cwd, ".claude", "settings.local.json"),
    JSON.stringify({ permissions: { allow: ["Bash(sh wait.sh)"] } }),
  );
  const terminal = await Terminal.open(client, cwd);
  client.api.script = [bash("sh wait.sh")];
  await terminal.type("Begin");
  await terminal.until("the command", () => exists(join(cwd, "begun")));
  await terminal.type("Mind the dirigible");
  write(join(cwd, "go"), "");
  const find = () => world.json(["find", "dirigible"]);
  await terminal.until("the message", async () => (await find()).length > 0);

  const [{ sessionId, matches }] = await find();
  assert.match(
    Deno.readTextFileSync(findTranscript(world.places, sessionId).path),
    /queued_command/,
  );
  assert.deepEqual(matches.map(({ role, text }) => [role, text]), [["user", "Mind the dirigible"]]);
});

Deno.test("a conversation that the client has deleted is found, and resumed in its renamed project", async () => {
  await using world = new World();
  const client = await Client.withSteward(world);
  const repo = world.repo("shop");
  world.shadow("claude", `exec '${client.program}' "$@"`);
  const { session_id: id } = await client.prompt(repo.path, "Remember the word zeppelin", {
    replies: [bash("echo draft > plan.md")],
    args: ["-w", "refunds", "--allowedTools", "Bash"],
  });
  await backgroundDone(world);
  Deno.removeSync(world.places.projects, { recursive: true });
  const renamed = join(world.home, "code", "store");
  Deno.renameSync(repo.path, renamed);
  assert.deepEqual((await world.json(["find", "zeppelin"])).map(({ sessionId }) => sessionId), [
    id,
  ]);

  const requests = client.api.requests.length;
  client.api.script = [bash("pwd; git status --short")];
  const args = ["resume", "refunds", "--yes", "--", "-p", "Go on", "--allowedTools", "Bash"];
  const { code, stderr } = await world.steward(args, { env: client.env });
  assert.equal(code, 0, stderr);
  assert.match(JSON.stringify(client.api.requests.slice(requests)), /zeppelin/);
  const { text } = client.api.toolResults.at(-1);
  assert.ok(text.includes(`${join(renamed, ".claude", "worktrees", "refunds")}\n?? plan.md`), text);
});
