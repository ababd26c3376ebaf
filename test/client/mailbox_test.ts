import assert from "node:assert/strict";
import { noteSaying } from "../support/hooks.ts";
import { World } from "../support/world.ts";
import { bash } from "./api.ts";
import { Client } from "./client.ts";
import { Terminal } from "./terminal.ts";

const ALLOWED = ["--allowedTools", "Bash(steward mailbox write -)", "Bash(steward --version)"];
const staging = (text) => bash(`steward mailbox write - <<'NOTE'\n${noteSaying(text)}NOTE`);

Deno.test("a staged note reaches the model after /clear, and not a parallel session", async () => {
  await using world = new World({ homeName: "Kim, 민수" });
  const client = await Client.withSteward(world);
  const { path } = world.repo();
  const writer = await Terminal.open(client, path, ALLOWED);
  const parallel = await Terminal.open(client, path);
  await writer.say("hand off", [staging("Rename the walrus.")]);

  await parallel.clear();
  await parallel.say("something else");
  assert.match(client.api.heard, /1 unread note/);
  assert.doesNotMatch(client.api.heard, /walrus/);

  await writer.clear();
  await writer.say("go on");
  assert.match(client.api.heard, /<earlier-session-notes>[^]*Rename the walrus\./);

  await writer.clear();
  await writer.say("and again", [bash("steward --version")]);
  assert.doesNotMatch(client.api.heard, /walrus|unread note/);
  assert.match(client.api.toolResults[0].text, /^\d+\.\d+\.\d+$/);
});

Deno.test("a staged note reaches the model after a compaction, manual or automatic", async () => {
  await using world = new World();
  const client = await Client.withSteward(world);
  const terminal = await Terminal.open(client, world.repo().path, ALLOWED);
  const afterSummary = (note) =>
    new RegExp(`The work so far[^]*<earlier-session-notes>[^<]*${note}`);

  await terminal.say("hand off", [staging("Rename the walrus.")]);
  await terminal.compact();
  await terminal.say("go on");
  assert.match(client.api.heard, afterSummary("Rename the walrus"));

  await terminal.say("hand off again", [{ ...staging("Feed the heron."), tokens: 390_000 }]);
  assert.match(client.api.heard, afterSummary("Feed the heron"));
});
