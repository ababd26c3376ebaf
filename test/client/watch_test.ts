// The live view, beside the real client in one tmux server.

import assert from "node:assert/strict";
import { join } from "node:path";
import { shellCommand } from "../../lib/base/text/escape.ts";
import { STEWARD, Tmux } from "../support/tmux.ts";
import { World } from "../support/world.ts";
import { call } from "./api.ts";
import { Client } from "./client.ts";

Deno.test("a permission prompt appears with its file, the bell rings, and Enter lands in that pane", async () => {
  await using world = new World();
  const client = await Client.withSteward(world);
  const cwd = world.worktree(world.repo("shop"), "refunds");
  client.trust(cwd);
  const tmux = new Tmux(world, "default", client.env);
  const agent = await tmux.open(shellCommand(client.program, "--permission-mode", "manual"), {
    cwd,
  });
  const view = await tmux.open(`${STEWARD} status --watch --offline`);
  const terminal = await tmux.attach(view);
  const heard = await terminal.record();
  await view.shows(/RUNNING +shop\/refunds[^]*at its prompt/);

  client.api.script = [
    call("Write", { file_path: join(cwd, "refund.js"), content: "refund();\n" }),
  ];
  await agent.press("-l", "Add refunds");
  await agent.shows(/Add refunds/);
  await agent.press("Enter");
  await view.shows(/NEEDS YOU +shop\/refunds[^]*permission prompt[^]*"Write: refund.js"/);
  await view.until("the bell", () => heard().includes("\x07"));
  await view.press("Enter");
  await terminal.shows(/Do you want to create refund.js/);
  assert.equal(await tmux.shownPane(), agent.id);

  // The question ignores keys just after it appears.
  await view.until("the reply", async () => {
    await terminal.press("Enter");
    return /READY +shop\/refunds[^]*1 file/.test(await view.screen());
  });
  await agent.press("-l", "/exit");
  await agent.shows(/\/exit/);
  await agent.press("Enter");
  await view.shows(/UNSAVED +shop\/refunds/);
});
