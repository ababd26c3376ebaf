import assert from "node:assert/strict";
import { join } from "node:path";
import { ARCHIVE_TOOL, askGuard } from "../support/hooks.ts";
import { Desk } from "../support/sessions.ts";
import { snapshot, WINDOWS, write } from "../support/world.ts";

const test = (name, fn) => Deno.test({ name, ignore: WINDOWS, fn });
const archive = (desk, { id }, options) =>
  askGuard(desk, ARCHIVE_TOOL, { session_id: id }, options);

test("a safe session goes through, and is denied once it has work, with the fix", async () => {
  using desk = new Desk();
  const repo = desk.repo();
  const [one, two] = [desk.pushed(repo, { name: "one" }), desk.pushed(repo)];
  assert.equal((await archive(desk, one)).decision, "pass");

  write(join(one.path, "draft\n.md"), "unsaved");
  desk.commit(two.path, { "a.js": "1" }, "Add a");
  const before = snapshot(desk.root);
  const dirty = await archive(desk, one);
  assert.equal(dirty.decision, "deny");
  assert.match(dirty.reason, /dirty\(1\).*draft\\x0a\.md\. Fix: steward park \S+one$/m);
  const unpushed = await archive(desk, two);
  assert.equal(unpushed.decision, "deny");
  assert.match(unpushed.reason, /unpushed\(1\).*Add a\. Fix: git .* push/);
  assert.deepEqual(snapshot(desk.root), before);
});

test("a session that is merely unfinished or excluded is asked about, unless it has work", async () => {
  using desk = new Desk();
  const repo = desk.repo();
  const active = desk.session(repo, { idle: 0 });
  desk.transcript({ id: active.transcriptId, cwd: active.path, idle: 0 });
  const starred = desk.session(repo, { isStarred: true });
  for (const [session, why] of [[active, /is not finished: idle/], [starred, /is starred/]]) {
    const { decision, reason } = await archive(desk, session);
    assert.equal(decision, "ask");
    assert.match(reason, why);
    write(join(session.path, ".env"), "KEY=1");
    assert.equal((await archive(desk, session)).decision, "deny");
  }
});

test("what cannot be told is denied", async () => {
  using desk = new Desk();
  const repo = desk.repo();
  const sound = desk.session(repo);
  for (
    const [session, env, why] of [
      [{ id: "local_nonesuch" }, {}, /no unarchived record/],
      [{}, {}, /names none/],
      [desk.session(repo, { lastActivityAt: null }), {}, /damaged/],
      [sound, { SESSION_SWEEP_STORE: "/nonesuch" }, /no such folder/],
    ]
  ) {
    const { decision, reason } = await archive(desk, session, { env });
    assert.equal(decision, "deny");
    assert.match(reason, why);
  }
  desk.shadow("git", "exit 128");
  assert.equal((await archive(desk, sound)).decision, "deny");
});

test("a session may archive itself while it runs, but not another whose worktree it is in", async () => {
  await using desk = new Desk();
  const me = desk.session(desk.repo(), { idle: 0 });
  const cwd = me.path;
  const earlier = desk.record({ cwd, worktreePath: cwd, branch: me.branch });
  const { pid } = desk.liveClient({ sessionId: me.transcriptId, hostSessionId: me.id, cwd });
  const caller = { cwd, session_id: me.transcriptId, env: { CLAUDE_PID: String(pid) } };
  for (const session of [{ id: "self" }, me]) {
    assert.deepEqual(await archive(desk, session, caller), { decision: "pass", reason: undefined });
  }
  const other = await archive(desk, earlier, caller);
  assert.equal(other.decision, "deny");
  assert.match(other.reason, /in-use/);
  write(join(cwd, "draft.md"), "unsaved");
  assert.equal((await archive(desk, { id: "self" }, caller)).decision, "deny");
});

test("a caller that the app has no record of cannot be shown to be safe", async () => {
  using desk = new Desk();
  const { id } = desk.transcript({ cwd: desk.repo().path, idle: 0 });
  assert.equal((await archive(desk, { id: "self" }, { session_id: id })).decision, "deny");
});

test("side sessions, which are archived too, are judged too", async () => {
  using desk = new Desk();
  const repo = desk.repo();
  const parent = desk.session(repo);
  const side = desk.session(repo, {
    title: "side",
    spawnedFrom: { sessionId: parent.id },
    idle: 0,
  });
  assert.equal((await archive(desk, parent)).decision, "ask");
  write(join(side.path, "draft.md"), "unsaved");
  const { decision, reason } = await archive(desk, parent);
  assert.equal(decision, "deny");
  assert.match(reason, /In "side":\n- dirty\(1\)/);
});
