import assert from "node:assert/strict";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Desk } from "./support/sessions.ts";
import { FIXTURES, PROJECT, write } from "./support/world.ts";

Deno.test("the library gives what the commands print", async () => {
  using desk = new Desk();
  const { path: cwd } = desk.pushed();
  const transcript = join(FIXTURES, "transcripts", "tool-use.jsonl");
  const program = write(
    join(desk.root, "program.ts"),
    `import * as steward from "${pathToFileURL(join(PROJECT, "mod.ts"))}";
    console.log(JSON.stringify([
      Object.keys(steward),
      (await steward.sweep()).rows,
      [await steward.health(Deno.args[0])],
      await steward.budget(Deno.args[0]),
      await steward.pickup("."),
    ]));`,
  );
  const flags = [
    "--allow-read",
    "--allow-env",
    "--allow-run=git,gh,ps",
    "-c",
    join(PROJECT, "deno.json"),
  ];
  const { stdout, stderr } = await desk.spawn(Deno.execPath(), [
    "run",
    "-q",
    ...flags,
    program,
    transcript,
  ], { cwd }).finished;
  assert.equal(stderr, "");

  const [exported, ...results] = JSON.parse(stdout);
  assert.deepEqual(exported, ["StewardError", "budget", "health", "pickup", "sweep"]);
  const commands = [["sweep"], ["health", transcript], ["budget", transcript], ["pickup"]];
  // How long ago things were moves on between the two runs.
  const timeless = (value) => JSON.stringify(value).replace(/"idleSeconds":\d+|\b\d+[smhd]\b/g, "");
  for (const [index, args] of commands.entries()) {
    assert.equal(timeless(results[index]), timeless(await desk.json(args, { cwd })));
  }
});
