import assert from "node:assert/strict";
import { join } from "node:path";
import * as fc from "fast-check";
import { mergesCleanly } from "../../lib/base/text/diff.ts";
import { World, write } from "../support/world.ts";

Deno.test("the merge in memory stops where git merge-file does", () => {
  using world = new World();
  const base = Array.from({ length: 12 }, (_, line) => `line ${line}\n`);
  const change = fc.tuple(fc.nat(11), fc.constantFrom("", "new\n", "other\n", "$&more\n"));
  const side = fc.uniqueArray(change, { maxLength: 3, selector: ([line]) => line }).map((changes) =>
    base.map((text, line) => text.replace(/.+\n/, new Map(changes).get(line) ?? "$&")).join("")
  );
  const outcomes = new Set();
  fc.assert(
    fc.property(side, side, (ours, theirs) => {
      const paths = [ours, base.join(""), theirs].map((text, at) =>
        write(join(world.root, `${at}`), text)
      );
      const isClean = world.tryGit(world.root, "merge-file", "-p", ...paths).code === 0;
      assert.equal(mergesCleanly(base.join(""), ours, theirs), isClean);
      outcomes.add(isClean);
    }),
    { seed: 1, numRuns: 300 },
  );
  assert.equal(outcomes.size, 2);
});
