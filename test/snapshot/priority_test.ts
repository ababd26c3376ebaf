import assert from "node:assert/strict";
import { join } from "node:path";
import { prioritize } from "../../lib/store/snapshots/priority.ts";
import { World, write } from "../support/world.ts";
import { read, recover, take } from "./support.ts";

const file = (path, status = "untracked", size = 900) => ({ path, kind: "file", status, size });
const many = (make) => Array.from({ length: 10_001 }, (_, at) => make(at));

const BULK = {
  "empty files in a folder": many((at) => file(`data/${at}`, "untracked", 0)),
  "files beside the sources": many((at) => file(`${at}.csv`, "untracked", 0)),
  "a folder for each": many((at) => file(`run-${at}/out.json`, "untracked", 2)),
  "generated sources": many((at) => file(`src/generated/${at}.py`, "untracked", 10)),
  "uploads": many((at) => file(`uploads/${at}.png`, "ignored", 10)),
  "staged data": many((at) => file(`data/${at}.csv`, "changed", 10)),
  "a few large files": [1, 2, 3].map((at) => file(`${at}.bin`, "changed", 49_000_000)),
};
for (const [kind, bulk] of Object.entries(BULK)) {
  Deno.test(`edits and new sources go in before ${kind}`, () => {
    const work = [
      file("README.md", "changed"),
      file(".env", "ignored"),
      file("feature.py"),
      file("src/api/v2/refunds.py"),
      file("local.config.js", "ignored"),
    ];
    const order = prioritize([...bulk, ...work.toReversed(), file("debug.log", "litter", 1)]);
    assert.deepEqual(new Set(order.work.flat()), new Set(work));
    assert.deepEqual(order.work[0], [work[0]]);
    assert.equal(order.bulk.flat().at(-1).path, "debug.log");
  });
}

Deno.test("a new source file is saved though empty files outnumber the limit", async () => {
  using world = new World();
  const { path } = world.repo();
  for (let at = 0; at <= 50; at++) write(join(path, `data/${at}`), "");
  write(join(path, "feature.py"), "print(1)\n");
  const { skipped } = await take(world, path, { settings: { snapshotFiles: 50 } });
  assert.deepEqual(skipped.map(({ path }) => path.split("/")[0]), ["data", "data"]);
  world.git(path, "clean", "-fd");
  await recover(world, path);
  assert.equal(read(join(path, "feature.py")), "print(1)\n");
});
