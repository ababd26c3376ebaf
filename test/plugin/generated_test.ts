import assert from "node:assert/strict";
import { join } from "node:path";
import { COMMANDS } from "../../lib/base/grants/table.ts";
import { copyProject } from "../support/project.ts";
import { PROJECT, WINDOWS, World } from "../support/world.ts";

Deno.test("what derives from the table of grants is up to date, and follows a change", async () => {
  using world = new World();
  const cwd = copyProject(join(world.root, "steward"));
  const check = () => world.spawn("deno", ["task", "-q", "generate", "--check"], { cwd }).finished;
  assert.equal((await check()).stderr, "");

  const table = join(cwd, "lib", "base", "grants", "table.ts");
  Deno.writeTextFileSync(table, Deno.readTextFileSync(table).replace('"gh", "ps"]', '"gh"]'));
  const { code, stderr } = await check();
  assert.equal(code, 1);
  for (const name of ["scripts/sweep.ts", "hooks/grants.sh", "docs/reference.md"]) {
    assert.ok(stderr.includes(`${name} is out of date`), name);
  }
});

Deno.test("every script is executable, with a shebang that every kernel reads whole", () => {
  const names = [...Deno.readDirSync(join(PROJECT, "scripts"))].map(({ name }) => name).sort();
  assert.deepEqual(names, ["steward", ...Object.keys(COMMANDS)].map((name) => `${name}.ts`).sort());
  for (const path of names.map((name) => join(PROJECT, "scripts", name))) {
    assert.ok(Deno.readFileSync(path).indexOf(0x0a) < 255, path);
    assert.ok(WINDOWS || Deno.statSync(path).mode & 0o100, path);
  }
});
