import assert from "node:assert/strict";
import { join } from "node:path";
import { DAY } from "../../lib/base/clock.ts";
import { assertSound, read, take, tidy } from "../snapshot/support.ts";
import { Transcript } from "../support/transcript.ts";
import { walk, World, write } from "../support/world.ts";

Deno.test("the files that Finder and Explorer leave in the store's folders disturb nothing", async () => {
  using world = new World();
  const repo = world.repo();
  const [cwd, parked] = ["one", "two"].map((name) => world.worktree(repo, name));
  for (const root of [cwd, parked]) write(join(root, "draft.md"), "Only here\n");
  new Transcript({ cwd: parked, start: Date.now() - DAY }).prompt("Mend it").say("Done.").save(
    world,
  );
  await take(world, cwd);
  await world.json(["park", parked, "--yes"]);
  const { store } = world.places;
  const folders = [store, ...walk(store)].filter((path) => Deno.statSync(path).isDirectory);
  const look = () =>
    Promise.all([["status", "--offline"], ["park", "--list"], ["doctor"]].map(async (args) => {
      const { code, stdout, stderr } = await world.steward(args);
      return `${code} ${stdout}${stderr}`.replace(/[\d.]+ ?([smhd]|k?B)\b/g, "_");
    }));
  const before = await look();
  for (const folder of folders) {
    write(join(folder, ".DS_Store"), "\0\0\0\x01Bud1");
    write(join(folder, "desktop.ini"), "[ViewState]\r\n");
  }
  assert.deepEqual(await look(), before);

  write(join(cwd, "draft.md"), "Changed\n");
  await take(world, cwd);
  await tidy(world);
  assert.equal((await assertSound(world)).length >= 2, true);
  await world.json(["restore", parked, "--yes"]);
  assert.equal(read(join(parked, "draft.md")), "Only here\n");
});
