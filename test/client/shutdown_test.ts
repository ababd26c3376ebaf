import assert from "node:assert/strict";
import { join } from "node:path";
import { World, write } from "../support/world.ts";
import { bash } from "./api.ts";
import { Client } from "./client.ts";
import { Terminal } from "./terminal.ts";

Deno.test("sds exit ends the client once the work is pushed, and SessionEnd runs", async () => {
  await using world = new World();
  const client = await Client.withSteward(world);
  const repo = world.repo();
  const cwd = world.worktree(repo, "one");
  write(join(cwd, "dates.js"), "parse();\n");
  const ended = join(world.root, "ended.json");
  const hooks = { SessionEnd: [{ hooks: [{ type: "command", command: `cat > '${ended}'` }] }] };
  const handoff = "# Handoff — Dates\n## What I did\nParsed dates.\n## What's next\nTime zones.\n";
  client.api.script = [
    bash("steward sds exit"),
    bash(`steward sds run --message 'Parse dates' --handoff - <<'HANDOFF'\n${handoff}HANDOFF`),
    bash("steward sds exit"),
    { text: "This reply is never asked for." },
  ];
  const { code } = await client.tryRun([
    ...["-p", "/steward:sds", "--settings", JSON.stringify({ hooks })],
    ...["--permission-mode", "manual", "--allowedTools", "Bash(steward sds *)"],
  ], { cwd });

  const [early, run] = client.api.toolResults;
  assert.deepEqual([early.failed, run.failed], [true, false], run.text);
  assert.match(early.text, /\/exit/);
  assert.equal(code, 143);
  assert.equal(JSON.parse(Deno.readTextFileSync(ended)).hook_event_name, "SessionEnd");
  assert.equal(world.git(repo.bare, "log", "-1", "--format=%s", "claude/one"), "WIP: Parse dates");

  await client.prompt(cwd, "good morning");
  assert.match(client.api.heard, /<earlier-session-notes>[^]*Time zones\./);
});

Deno.test("the summary is on the terminal after the client has cleared it and gone", async () => {
  await using world = new World();
  const client = await Client.withSteward(world);
  const cwd = world.worktree(world.repo(), "one");
  write(join(cwd, "dates.js"), "parse();\n");
  const handoff = "# Handoff — Dates\n## What I did\nParsed dates.\n## What's next\nTime zones.\n";
  client.api.script = [
    bash(`steward sds run --message 'Parse dates' --handoff - <<'HANDOFF'\n${handoff}HANDOFF`),
    bash("steward sds exit"),
  ];
  client.trust(cwd);
  const terminal = new Terminal(client);
  await terminal.start(cwd, [
    ...[
      "sh",
      "-c",
      '"$@"; echo Back in the shell; read line',
      "sh",
      client.program,
      "/steward:sds",
    ],
    ...["--permission-mode", "manual", "--allowedTools", "Bash(steward sds *)"],
  ]);
  await terminal.untilShown(/Back in the shell/);
  assert.match(await terminal.screen(), /Wrapped up app on claude\/one[^]*Next +Time zones\./);
});
