import assert from "node:assert/strict";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { copyProject, publishProject } from "../support/project.ts";
import { snapshot, World, write } from "../support/world.ts";
import { bash } from "./api.ts";
import { Client } from "./client.ts";

Deno.test("plugin validate --strict passes", async () => {
  await using world = new World();
  const plugin = copyProject(join(world.root, "steward"));
  const client = new Client(world);
  for (const path of [plugin, join(plugin, ".claude-plugin", "plugin.json")]) {
    assert.match(await client.run(["plugin", "validate", "--strict", path]), /Validation passed/);
  }
});

Deno.test("installed from a git URL, it works with nothing configured and leaves no trace", async () => {
  await using world = new World();
  const client = new Client(world);
  const source = { source: "url", url: pathToFileURL(publishProject(world)).href };
  const listing = { name: "mine", owner: { name: "me" }, plugins: [{ name: "steward", source }] };
  write(join(world.root, "mine", ".claude-plugin", "marketplace.json"), JSON.stringify(listing));
  await client.run(["plugin", "marketplace", "add", join(world.root, "mine")]);
  await client.run(["plugin", "install", "steward@mine"]);
  Deno.removeSync(join(world.root, "published"), { recursive: true });

  const { path } = world.repo("app", { files: { "deno.json": "{broken" } });
  const files = () => snapshot(path, { skip: (name) => name.startsWith(".git") });
  const before = files();
  const args = ["--allowedTools", "Bash(steward doctor)"];
  await client.prompt(path, "is it there?", { replies: [bash("steward doctor")], args });
  assert.match(client.api.toolResults[0].text, /ok +plugin +steward@mine/);
  assert.match(client.api.heard, /run the command `steward`/);
  const offered = new Set(client.api.heard.match(/(?<=- steward:)[\w-]+/g));
  assert.deepEqual([offered.size, offered.has("sds")], [10, false]);
  assert.deepEqual(files(), before);
});

Deno.test("a skill approves its read-only commands, and nothing longer", async () => {
  await using world = new World();
  const client = await Client.withSteward(world);
  const repo = world.repo();
  world.worktree(repo, "one");
  const writing = "steward clean --yes";
  const replies = [bash("steward clean --dry-run"), bash(writing)];
  const { permission_denials } = await client.prompt(repo.path, "/steward:sessions", { replies });
  assert.match(client.api.toolResults[0].text, /1 unfinished worktree/);
  assert.deepEqual(permission_denials.map(({ tool_input }) => tool_input.command), [writing]);
});
