// Seeing who waits, and going on with a session, on sessions that the real client made.

import assert from "node:assert/strict";
import { join } from "node:path";
import { World } from "../support/world.ts";
import { bash } from "./api.ts";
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
