import assert from "node:assert/strict";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { snapshot as tree, World, write } from "../support/world.ts";
import { lossesOf, read, recover, take } from "./support.ts";

const CLONES = [["--filter=blob:none"], ["--filter=tree:0"], ["--depth=1"], [
  "--filter=blob:none",
  "--sparse",
]];

for (const flags of CLONES) {
  Deno.test(`snapshots go on, and fetch nothing, in a clone made with ${flags.join(" ")}`, async () => {
    using world = new World();
    const origin = world.repo();
    world.git(origin.bare, "config", "uploadpack.allowFilter", "true");
    world.git(origin.bare, "config", "uploadpack.allowAnySHA1InWant", "true");
    const publish = (branch, text) => {
      world.commit(origin.path, { "README.md": text, [`docs/${text.length}`]: text });
      world.git(origin.path, "push", "-q", "origin", `HEAD:refs/heads/${branch}`);
    };
    publish("main", "second\n");
    const path = join(world.home, "clone");
    world.git(world.home, "clone", "-q", ...flags, pathToFileURL(origin.bare).href, path);
    if (flags.includes("--sparse")) world.git(path, "sparse-checkout", "init", "--sparse-index");

    // An edit back to a version that was never fetched, and a branch that was never checked out.
    write(join(path, "README.md"), "# app\n");
    write(join(path, "package.json"), "edited\n");
    world.git(path, "add", "package.json");
    await take(world, path);
    publish("main", "the third\n");
    publish("review", "and the fourth\n");
    world.git(path, "fetch", "-q", "origin", "main", "review:review", "--refmap=");
    world.git(path, "reset", "-q", "--hard");
    const before = tree(join(path, ".git"), { times: false });
    await take(world, path);
    assert.deepEqual(tree(join(path, ".git"), { times: false }), before);

    assert.match((await lossesOf(world))[0].what, /package\.json/);
    await recover(world, path);
    assert.equal(read(join(path, "package.json")), "edited\n");
  });
}
