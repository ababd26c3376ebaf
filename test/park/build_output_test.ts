// A folder's name is only a guess at what can be rebuilt.

import assert from "node:assert/strict";
import { join } from "node:path";
import { DAY, SECOND } from "../../lib/base/clock.ts";
import { exists } from "../../lib/base/files/read.ts";
import { OUTPUT_BUDGET, splitByBudget } from "../../lib/model/worktree/ignored/output_budget.ts";
import { assertSafe, Desk } from "../support/sessions.ts";
import { write } from "../support/world.ts";
import { park } from "./support.ts";

const BY_HAND = [
  "build/entitlements.mac.plist",
  "build/google-services.json",
  "build/a/b/c/d/whatever",
  "build/cache/mine.txt",
  ".next/server/patch.js",
  "dist/listed-one-by-one.txt",
];
const GOING = [
  "node_modules/pad/index.js",
  "build/node_modules/pad/index.js",
  "build/Main.class",
  ".turbo/run.json",
  "declared/x.js",
  "build/declared/x.js",
];
const LARGE = "build/app.bin";

function builtSession(desk) {
  const files = {
    ".gitignore": ".claude/\nnode_modules/\nbuild/\n.next/\n.turbo/\ndeclared/\ndist/*\n",
  };
  const session = desk.pushed(desk.repo("app", { files }));
  write(join(desk.places.config, "session-sweep-rebuildable.txt"), "declared/\n");
  for (const name of [...BY_HAND, ...GOING]) write(join(session.path, name), name);
  write(join(session.path, LARGE), new Uint8Array(OUTPUT_BUDGET.fileBytes + 1));
  return session;
}

function assertKept({ path }) {
  assert.deepEqual(BY_HAND.map((name) => Deno.readTextFileSync(join(path, name))), BY_HAND);
  assert.deepEqual([...GOING, LARGE].filter((name) => exists(join(path, name))), []);
}

async function assertNamesLarge(desk, args) {
  const { code, stdout } = await desk.steward(args);
  assert.equal(code, 0, stdout);
  assert.match(stdout.replace(/\s+/g, " "), /over the limit \(2.0 MB a file.*\): build\/app\.bin/);
  assert.doesNotMatch(stdout, /can be rebuilt:.*app\.bin/);
}

Deno.test("small files in build output block nothing, and come back from a park", async () => {
  using desk = new Desk();
  const session = builtSession(desk);
  assertSafe(await desk.row(session));
  await assertNamesLarge(desk, ["clean", "--dry-run"]);
  await assertNamesLarge(desk, ["park", session.path, "--dry-run"]);
  await assertNamesLarge(desk, ["park", session.path]);
  await assertNamesLarge(desk, ["restore", session.path]);
  assertKept(session);
});

Deno.test("clean --deps leaves what a park would save", async () => {
  using desk = new Desk();
  const session = builtSession(desk);
  await assertNamesLarge(desk, ["clean", "--deps", "--yes"]);
  assertKept(session);
  assert.deepEqual((await desk.json(["clean", "--deps", "--yes"])).emptied, []);
});

Deno.test("a park is still a copy after another build, but not after an edit", async () => {
  using desk = new Desk();
  const session = builtSession(desk);
  write(join(session.path, "draft.md"), "unsaved\n");
  await park(desk, session.path, "--keep");
  Deno.removeSync(join(session.path, ".next"), { recursive: true });
  for (const name of ["build/new.js", BY_HAND[0]]) write(join(session.path, name), "again\n");
  assertSafe(await desk.row(session));
  write(join(session.path, "build/.env"), "KEY=1\n");
  assert.equal((await desk.row(session)).safe, false);
});

Deno.test("thousands of generated files do not crowd out one that differs in any way", () => {
  const builtAt = 100 * DAY;
  const file = (path, mtime = builtAt, size = 3000) => ({ path, mtime, size });
  const many = (make) => Array.from({ length: 12_000 }, (_, index) => make(index));
  const letters = (index) => `${index}`.replace(/\d/g, (digit) => "abcdefghij"[digit]);
  const flat = many((index) => file(`build/${letters(index)}.js`, builtAt + index * 10, 10));
  const cases = {
    type: [flat, file("build/z.plist")],
    folder: [flat, file("build/z/y/z.js")],
    age: [flat, file("build/z.js", builtAt - DAY)],
    "later edit": [flat, file("build/z.js", builtAt + DAY)],
    name: [many((index) => file(`build/chunk-${index}f.json`)), file("build/services.json")],
    "a folder each": [many((index) => file(`build/${index}/index.html`)), file("build/z/z.html")],
    "slow build": [
      many((index) => file(`build/${letters(index)}.o`, builtAt + index * SECOND)),
      file("build/z.sh", builtAt, 200_000),
    ],
    size: [many((index) => file(`build/${letters(index)}.js`, builtAt, 1e6)), file("build/z.js")],
  };
  for (const [difference, [generated, mine]] of Object.entries(cases)) {
    const { kept, overBudget } = splitByBudget([...generated, mine]);
    assert.ok(kept.includes(mine), difference);
    assert.equal(kept.length + overBudget.length, generated.length + 1);
    assert.ok(kept.length <= OUTPUT_BUDGET.files);
    assert.ok(kept.reduce((sum, { size }) => sum + size, 0) <= OUTPUT_BUDGET.bytes);
  }
});
