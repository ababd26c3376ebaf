import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ARCHIVE_TOOL } from "../support/hooks.ts";
import { Desk } from "../support/sessions.ts";
import { PROJECT, World, write } from "../support/world.ts";
import { bash, call } from "./api.ts";
import { Client } from "./client.ts";
import { Terminal } from "./terminal.ts";

Deno.test("the guard stops the archiving of a dirty worktree, and lets a safe one through", async () => {
  await using world = new Desk();
  const client = await Client.withSteward(world);
  const repo = world.repo();
  world.pushed(repo, { sessionId: "local_safe" });
  write(join(world.pushed(repo, { sessionId: "local_dirty" }).path, "draft.md"), "unsaved");
  const archived = write(join(world.root, "archived"), "");
  const server = {
    command: Deno.execPath(),
    args: ["run", "--allow-write", join(PROJECT, "test/client/app_server.ts"), archived],
  };
  const archive = (id) => call(ARCHIVE_TOOL, { session_id: id });
  const turn = (...replies) =>
    client.prompt(repo.path, "archive them", {
      replies: [call("ToolSearch", { query: `select:${ARCHIVE_TOOL}` }), ...replies],
      args: [
        ...["--mcp-config", JSON.stringify({ mcpServers: { ccd_session_mgmt: server } })],
        ...["--allowedTools", ARCHIVE_TOOL],
      ],
    });

  await turn(archive("local_dirty"), archive("local_safe"));
  const [, dirty, safe] = client.api.toolResults;
  assert.deepEqual([dirty.failed, safe.failed], [true, false]);
  assert.match(dirty.text, /draft\.md\. Fix: steward park/);

  write(join(client.plugin, "hooks", "guard.ts"), "throw new Error('crash');");
  await turn(archive("local_safe"));
  assert.match(client.api.toolResults[1].text, /cannot tell/);
  assert.equal(Deno.readTextFileSync(archived), "local_safe\n");
});

Deno.test("a removal through Bash that would lose work waits for the user, who may discard", async () => {
  await using world = new World();
  const client = await Client.withSteward(world);
  const repo = world.repo();
  const [clean, dirty] = ["clean", "dirty"].map((name) => world.worktree(repo, name));
  write(join(dirty, ".env"), "KEY=1");
  const terminal = await Terminal.open(client, repo.path, ["--allowedTools", "Bash"]);
  await terminal.say("remove one", [bash("git worktree remove clean")]);
  assert.ok(!existsSync(clean));

  client.api.script = [bash("git worktree remove dirty")];
  await terminal.type("and the other");
  await terminal.untilShown(/local-only\(1\)[^]*\.env[^]*Yes/);
  assert.ok(existsSync(dirty));
  await terminal.agree(() => !existsSync(dirty));
});

Deno.test("the client's own tool cannot silently remove an ignored file that is only there", async () => {
  await using world = new World();
  const client = await Client.withSteward(world);
  const repo = world.repo();
  const exit = call("ExitWorktree", { action: "remove" });
  await client.prompt(repo.path, "work and leave", {
    replies: [
      call("ToolSearch", { query: "select:EnterWorktree,ExitWorktree" }),
      call("EnterWorktree", { name: "one" }),
      bash("echo KEY=1 > .env"),
      exit,
      bash("rm .env"),
      exit,
    ],
    args: ["--allowedTools", "Bash", "EnterWorktree", "ExitWorktree"],
  });
  const results = client.api.toolResults;
  assert.deepEqual(results.map(({ failed }) => failed), [false, false, false, true, false, false]);
  assert.match(results[3].text, /local-only\(1\)/);
  assert.ok(!existsSync(join(repo.path, ".claude", "worktrees", "one")));
});
