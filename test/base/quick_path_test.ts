import assert from "node:assert/strict";
import * as node from "node:path";
import * as fc from "fast-check";
import * as quick from "../../lib/base/files/quick_path.ts";

Deno.test("the quick functions agree with node:path on any path", async () => {
  const path = fc.array(fc.constantFrom("/", "/", "/a", "/a", "b", ".", "..", "\\", "\n", "세"), {
    maxLength: 5,
  })
    .map((pieces) => pieces.join(""));
  await fc.assert(
    fc.property(fc.array(path, { minLength: 1, maxLength: 3 }), (parts) => {
      for (const name of ["join", "resolve"]) {
        assert.equal(quick[name](...parts), node[name](...parts));
      }
      for (const name of ["dirname", "basename"]) {
        assert.equal(quick[name](parts[0]), node[name](parts[0]));
      }
    }),
    { seed: 1, numRuns: 5000 },
  );
  assert.equal(quick.sep, node.sep);
});
