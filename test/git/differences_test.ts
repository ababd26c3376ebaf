import assert from "node:assert/strict";
import { join } from "node:path";
import { listDifferences } from "../../lib/model/worktree/differences.ts";
import { WINDOWS, World, write } from "../support/world.ts";

const pathsOf = (list) => list.map(({ path }) => path);
const kindsOf = (list) => Object.fromEntries(list.map(({ path, kind }) => [path, kind]));

Deno.test("what git does not track is classed", { ignore: WINDOWS }, async () => {
  using world = new World();
  const { path } = world.repo();
  for (const name of ["new.js", "notes/plan.md"]) write(join(path, name), "Mine.\n");
  for (const name of [".bashrc", ".env"]) Deno.chmodSync(write(join(path, name), ""), 0o444);
  Deno.symlinkSync(world.home, join(path, "node_modules"));
  world.git(path, "init", "-q", "inner");

  const { untracked, ignored } = await listDifferences(path);
  assert.deepEqual(kindsOf(untracked), {
    ".bashrc": "placeholder",
    "inner": "repository",
    "new.js": "file",
    "node_modules": "link-to-packages",
  });
  assert.deepEqual(kindsOf([...ignored()]), { ".env": "placeholder", "notes/plan.md": "file" });
});

Deno.test("files that a flag hides are skipped, suspected or compared, as asked", async () => {
  using world = new World();
  const { path } = world.repo();
  world.git(path, "update-index", "--assume-unchanged", "README.md", "package.json");
  write(join(path, "README.md"), "Edited.\n");
  const listed = async (mode) => {
    const { changed, hidden } = await listDifferences(path, { hidden: mode });
    return [pathsOf(changed), hidden];
  };
  assert.deepEqual(await listed("skip"), [[], []]);
  assert.deepEqual(await listed("suspect"), [[], ["README.md", "package.json"]]);
  assert.deepEqual(await listed("compare"), [["README.md"], []]);
});
