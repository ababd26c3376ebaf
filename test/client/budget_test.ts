import assert from "node:assert/strict";
import { World } from "../support/world.ts";
import { call } from "./api.ts";
import { Client } from "./client.ts";

Deno.test("the budget hook speaks once per band, and afresh after a compaction", async () => {
  await using world = new World();
  const client = await Client.withSteward(world);
  const { path } = world.repo();
  const notices = () => client.api.heard.split("[steward budget]").length - 1;
  /** How many notices the model has had when it gives a reply of this size. */
  const turn = async (tokens, args = ["--continue"]) => {
    await client.prompt(path, "go on", { replies: [{ tokens }], args });
    return notices();
  };

  // This model compacts at 367,000 tokens, so the bands begin at 257,000 and 312,000.
  const counts = [await turn(100_000, [])];
  for (const tokens of [270_000, 280_000, 320_000, 321_000, 322_000]) {
    counts.push(await turn(tokens));
  }
  assert.deepEqual(counts, [0, 0, 1, 1, 2, 2]);

  await client.prompt(path, "/compact", { args: ["--continue"] });
  assert.deepEqual([await turn(270_000), await turn(271_000), await turn(272_000)], [0, 1, 1]);
});

Deno.test("the skill that the budget hook names needs no approval", async () => {
  await using world = new World();
  const client = await Client.withSteward(world);
  const replies = [call("Skill", { skill: "steward:session-budget" })];
  const { permission_denials } = await client.prompt(world.home, "go on", { replies });
  assert.deepEqual(permission_denials, []);
  assert.match(client.api.heard, /NOT YET/);
});
