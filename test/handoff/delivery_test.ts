// A handoff reaches whoever needs it, with what is known against it.

import assert from "node:assert/strict";
import { join } from "node:path";
import { denylistPath, readOwnership } from "../../lib/git/remote/ownership.ts";
import { reinit } from "../../lib/commands/mailbox/deliver.ts";
import { parseNote } from "../../lib/model/handoff/note.ts";
import { stageNote } from "../../lib/model/handoff/mailbox.ts";
import { pickUp } from "../../lib/commands/pickup/pickup.ts";
import { noteSaying } from "../support/hooks.ts";
import { Transcript } from "../support/transcript.ts";
import { World, write } from "../support/world.ts";

Deno.test("pickup repeats the warning that a claim was not borne out", async () => {
  using world = new World();
  const { path: cwd } = world.repo();
  const session = new Transcript({ cwd }).prompt("Go").failing("npm test");
  session.save(world);
  const input = "# Coupons\n\n- [verified] All tests pass (ran `npm test`).\n";
  await world.json(["end", "write", "-", "--slug", "x", "--session", session.sessionId], {
    cwd,
    input,
  });
  const { findings, text } = await pickUp(world.places, cwd, "coupons");
  assert.equal(findings.length, 1);
  assert.match(findings[0].message, /not borne out: `npm test` failed/);
  assert.match(text.split("\n")[findings[0].line - 1], /All tests pass/);
});

Deno.test("a record that cannot be stored is printed, and the command fails", async () => {
  using world = new World();
  const { path: cwd } = world.repo();
  write(join(cwd, ".claude", "handoffs"), "not a folder");
  const { code, stdout } = await world.steward(["end", "write", "-", "--slug", "x"], {
    cwd,
    input: "# Kept words",
  });
  assert.deepEqual([code, stdout.includes("# Kept words")], [1, true]);
});

Deno.test("text saved as Windows-1252 is refused, with the encoding as the cause", async () => {
  using world = new World();
  const bytes = Uint8Array.from(noteSaying("Caf\xe9"), (character) => character.charCodeAt(0));
  const { code, stderr } = await world.steward([
    "mailbox",
    "write",
    write(join(world.root, "note.md"), bytes),
  ]);
  assert.equal(code, 2);
  assert.match(stderr, /encoding is not UTF-8/);
  write(denylistPath(world.places), bytes);
  assert.throws(() => readOwnership(world.places), /encoding is not UTF-8/);
});

Deno.test("a note reaches its own session after /clear, from whichever folder it was staged in", async () => {
  using world = new World();
  const repo = world.repo();
  const client = { sessionId: "s1", pid: undefined, attended: true };
  const places = [[join(world.home, "plain", "sub"), join(world.home, "plain")], [
    join(repo.path, ".claude", "worktrees", "old"),
    repo.path,
  ]];
  for (const [staged, cwd] of places) {
    Deno.mkdirSync(staged, { recursive: true });
    const now = Date.now();
    await stageNote(world.places, parseNote(noteSaying("Go on")), {
      cwd: staged,
      owner: client,
      now,
    });
    const start = (client) =>
      reinit(world.places, { source: "clear", client, cwd, budget: 9000, now });
    assert.notEqual((await start({ ...client, sessionId: "s2" })).outcome, "loaded");
    assert.equal((await start(client)).outcome, "loaded");
  }
});

Deno.test("pickup finds a mailbox note, and leaves it unread", async () => {
  using world = new World();
  const { path: cwd } = world.repo();
  const note = { ...parseNote(noteSaying("Go on")), title: "Coupons" };
  const { path } = await stageNote(world.places, note, { cwd, now: Date.now() });
  for (const name of [undefined, "coupons"]) {
    assert.equal((await pickUp(world.places, cwd, name)).path, path);
  }
});
