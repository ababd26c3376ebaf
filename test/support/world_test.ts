// The shortcuts that the tests take, checked against the real thing.

import assert from "node:assert/strict";
import { NO_GH } from "./github.ts";
import { findProgram, World } from "./world.ts";

Deno.test("a copied repository is as a built one, and pushes to its own remote", () => {
  const [built, copied] = [1, 2].map(() => {
    using world = new World();
    const { path, bare } = world.repo("copied");
    const stale = world.git(path, "diff-files");
    const head = world.commit(path, { "a.js": "" });
    world.git(path, "push", "-q");
    assert.equal(world.git(bare, "rev-parse", "main"), head);
    return [stale, world.git(path, "for-each-ref"), world.git(path, "reflog", "--all")];
  });
  assert.deepEqual(copied, built);
});

Deno.test("with no account, the stand-in for gh exits as gh does", { ignore: NO_GH }, async () => {
  using world = new World();
  const codeOf = async (program) =>
    (await world.spawn(program, ["pr", "list", "--repo=github.com/me/app"]).finished).code;
  assert.equal(await codeOf("gh"), await codeOf(findProgram("gh")));
});
