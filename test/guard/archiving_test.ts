import assert from "node:assert/strict";
import { join } from "node:path";
import { ARCHIVE_TOOL, askGuard } from "../support/hooks.ts";
import { Transcript } from "../support/transcript.ts";
import { snapshot, WINDOWS, World, write } from "../support/world.ts";
import { desktopSession } from "./desktop.ts";

const test = (name, fn) => Deno.test({ name, ignore: WINDOWS, fn });
const archive = (world, id, options) => askGuard(world, ARCHIVE_TOOL, { session_id: id }, options);

test("a safe session goes through, and is denied once it has work, with the fix", async () => {
  using world = new World();
  const path = desktopSession(world, world.repo(), "one");
  assert.equal((await archive(world, "local_one")).decision, "pass");

  write(join(path, "draft\n.md"), "unsaved");
  world.commit(desktopSession(world, world.repo("other"), "two"), { "a.js": "1" }, "Add a");
  const before = snapshot(world.root);
  const dirty = await archive(world, "local_one");
  assert.equal(dirty.decision, "deny");
  assert.match(dirty.reason, /dirty\(1\).*draft\\x0a\.md\. Fix: steward park \S+one$/m);
  const unpushed = await archive(world, "local_two");
  assert.equal(unpushed.decision, "deny");
  assert.match(unpushed.reason, /unpushed\(1\).*Add a\. Fix: git .* push/);
  assert.deepEqual(snapshot(world.root), before);
});

test("a session that is merely unfinished or excluded is asked about, unless it has work", async () => {
  using world = new World();
  const repo = world.repo();
  const active = desktopSession(world, repo, "active", { lastActivityAt: Date.now() });
  new Transcript({ sessionId: "cli-active", cwd: active }).prompt("Go").say("Done.").save(world);
  const starred = desktopSession(world, repo, "starred", { isStarred: true });
  for (
    const [id, path, why] of [["active", active, /ACTIVE/], ["starred", starred, /is starred/]]
  ) {
    const { decision, reason } = await archive(world, `local_${id}`);
    assert.equal(decision, "ask");
    assert.match(reason, why);
    write(join(path, ".env"), "KEY=1");
    assert.equal((await archive(world, `local_${id}`)).decision, "deny");
  }
});

test("what cannot be told is denied", async () => {
  using world = new World();
  const repo = world.repo();
  desktopSession(world, repo, "damaged", { lastActivityAt: null });
  desktopSession(world, repo, "one");
  for (
    const [input, env, why] of [
      [{ session_id: "local_nonesuch" }, {}, /no unarchived record/],
      [{}, {}, /names none/],
      [{ session_id: "local_damaged" }, {}, /damaged/],
      [{ session_id: "local_one" }, { SESSION_SWEEP_STORE: "/nonesuch" }, /no such folder/],
    ]
  ) {
    const { decision, reason } = await askGuard(world, ARCHIVE_TOOL, input, { env });
    assert.equal(decision, "deny");
    assert.match(reason, why);
  }
  world.shadow("git", "exit 128");
  assert.equal((await archive(world, "local_one")).decision, "deny");
});

test("a session may archive itself while it runs, but not another whose worktree it is in", async () => {
  await using world = new World();
  const repo = world.repo();
  const cwd = desktopSession(world, repo, "me", { lastActivityAt: Date.now() });
  desktopSession(world, repo, "earlier", { worktreePath: cwd, branch: "claude/me" });
  const { pid } = world.liveClient({ sessionId: "cli-me", hostSessionId: "local_me", cwd });
  const caller = { cwd, session_id: "cli-me", env: { CLAUDE_PID: String(pid) } };
  for (const id of ["self", "local_me"]) {
    assert.deepEqual(await archive(world, id, caller), { decision: "pass", reason: undefined });
  }
  const other = await archive(world, "local_earlier", caller);
  assert.equal(other.decision, "deny");
  assert.match(other.reason, /in-use/);
  write(join(cwd, "draft.md"), "unsaved");
  assert.equal((await archive(world, "self", caller)).decision, "deny");
});

test("side sessions, which are archived too, are judged too", async () => {
  using world = new World();
  const repo = world.repo();
  desktopSession(world, repo, "parent");
  const side = desktopSession(world, repo, "side", {
    spawnedFrom: { sessionId: "local_parent" },
    lastActivityAt: Date.now(),
  });
  assert.equal((await archive(world, "local_parent")).decision, "ask");
  write(join(side, "draft.md"), "unsaved");
  const { decision, reason } = await archive(world, "local_parent");
  assert.equal(decision, "deny");
  assert.match(reason, /In "side":\n- dirty\(1\)/);
});
