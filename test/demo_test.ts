import assert from "node:assert/strict";
import { join } from "node:path";
import { PROJECT, WINDOWS, World } from "./support/world.ts";

Deno.test("the demo shows what the README says that it shows, and leaves nothing behind", {
  ignore: WINDOWS,
}, async () => {
  using world = new World();
  const temp = join(world.root, "temp");
  Deno.mkdirSync(temp);
  const { code, stdout, stderr } = await world.spawn(Deno.execPath(), ["task", "-q", "demo"], {
    cwd: PROJECT,
    env: { TMPDIR: temp },
  }).finished;
  assert.equal(code, 0, stderr);
  const [, shown] = /```text\n(\$ steward status.*?)```/s.exec(
    Deno.readTextFileSync(join(PROJECT, "README.md")),
  );
  // A snapshot's id is random, and a slow machine takes a while.
  const steady = (text) => text.replace(/\b[0-9a-f]{8}\b/g, "ID").replace(/\b\d+[sm]\b/g, "1m");
  assert.equal(steady(stdout), steady(shown));
  assert.deepEqual([...Deno.readDirSync(temp)], []);
});
