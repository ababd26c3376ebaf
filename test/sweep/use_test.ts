import assert from "node:assert/strict";
import { join } from "node:path";
import { DAY, HOUR, MINUTE } from "../../lib/base/clock.ts";
import { assertBlocked, assertSafe, Desk, rowOf } from "../support/sessions.ts";
import { WINDOWS, write } from "../support/world.ts";

Deno.test("a live process in the worktree blocks a stale record, and a dead one does not", async () => {
  await using desk = new Desk();
  const session = desk.pushed();
  const client = desk.liveClient({ cwd: join(session.path, "src") });
  assertBlocked(await desk.row(session), "in-use");
  await client.kill();
  assertSafe(await desk.row(session));
});

Deno.test("a pid that another process has reused blocks nothing", { ignore: WINDOWS }, async () => {
  await using desk = new Desk();
  const session = desk.pushed();
  desk.liveClient({
    cwd: session.path,
    sessionId: session.transcriptId,
    startedAt: desk.now - DAY,
  });
  assertSafe(await desk.row(session));
});

Deno.test("a session's own process blocks it, even with no worktree", async () => {
  await using desk = new Desk();
  const { path } = desk.repo();
  const [running, other] = [desk.record({ cwd: path }), desk.record({ cwd: path })];
  desk.liveClient({ cwd: path, hostSessionId: running.id });
  assertBlocked(await desk.row(running), "in-use");
  assertSafe(await desk.row(other));
});

Deno.test("a scheduled run's long-idle process does not count, unless it is busy", async () => {
  await using desk = new Desk();
  const repo = desk.repo();
  for (const status of ["idle", "busy"]) {
    const session = desk.session(repo, { idle: 3 * DAY, scheduledTaskId: "digest" });
    desk.liveClient({ cwd: session.path, sessionId: session.transcriptId, status });
    assert.equal((await desk.row(session)).safe, status === "idle");
  }
});

Deno.test("a running client whose registry entry cannot be read blocks everything", async () => {
  await using desk = new Desk();
  const session = desk.pushed();
  write(join(desk.places.sessions, `${desk.liveClient({}).pid}.json`), '{"pid":');
  assertBlocked(await desk.row(session), "unreadable");
});

Deno.test("a fresh transcript blocks a stale record: its own, a subagent's or a stranger's", async () => {
  using desk = new Desk();
  const repo = desk.repo();
  const [own, helped, visited] = [desk.session(repo), desk.session(repo), desk.session(repo)];
  desk.transcript({ id: own.transcriptId, cwd: own.path, idle: 3 * MINUTE });
  const { path } = desk.transcript({ id: helped.transcriptId, cwd: helped.path });
  const line = { type: "user", timestamp: new Date(desk.now).toISOString(), isSidechain: true };
  write(join(path.replace(/\.jsonl$/, ""), "subagents", "agent-1.jsonl"), JSON.stringify(line));
  desk.transcript({ cwd: join(visited.path, "src"), idle: 3 * MINUTE });
  const { rows } = await desk.sweep();
  for (const { id } of [own, helped, visited]) assertBlocked(rowOf(rows, id), "in-use");
});

Deno.test("the client's bookkeeping in a transcript is not activity", async () => {
  using desk = new Desk();
  const session = desk.pushed();
  const timestamp = new Date(desk.now).toISOString();
  const lines = [
    { type: "assistant", timestamp, message: { model: "<synthetic>" } },
    { type: "queue-operation", timestamp },
  ];
  desk.transcript({ id: session.transcriptId, cwd: session.path, lines });
  assertSafe(await desk.row(session));
});

Deno.test("a transcript active yesterday keeps a stale record ACTIVE", async () => {
  using desk = new Desk();
  const session = desk.pushed();
  desk.transcript({ id: session.transcriptId, cwd: session.path, idle: DAY });
  const { state, disposition, ageDays } = await desk.row(session);
  assert.deepEqual([state, disposition, ageDays], ["ACTIVE", "UNFINISHED", 1]);
});

Deno.test("of a finished and an active session that share a worktree by a link, neither is SAFE", {
  ignore: WINDOWS,
}, async () => {
  using desk = new Desk();
  const finished = desk.pushed();
  const link = join(desk.home, "link");
  Deno.symlinkSync(finished.path, link);
  const active = desk.record({ cwd: link, worktreePath: link, idle: DAY });
  const { rows } = await desk.sweep();
  assertBlocked(rowOf(rows, finished.id), "in-use");
  assert.equal(rowOf(rows, active.id).safe, false);
  assertBlocked(await desk.row(finished, { only: { ids: [finished.id] } }), "in-use");
});

Deno.test("two finished sessions may share a worktree, and any may share a primary checkout", async () => {
  using desk = new Desk();
  const first = desk.pushed();
  const second = desk.record({ cwd: first.path, worktreePath: first.path });
  const inPrimary = desk.record({ cwd: first.repo.path, branch: "main" });
  desk.record({ cwd: first.repo.path, idle: MINUTE });
  desk.commit(first.repo.path, { "unpushed.js": "" });
  const { rows } = await desk.sweep();
  for (const { id } of [first, second, inPrimary]) assertSafe(rowOf(rows, id));
});

Deno.test("a lease blocks unless its holder is this session, finished or archived", async () => {
  using desk = new Desk();
  const session = desk.pushed();
  const holders = [
    [session.id, true],
    [null, true],
    [desk.record().id, true],
    [desk.record({ idle: HOUR, isArchived: true }).id, true],
    [desk.record({ idle: HOUR }).id, false],
    ["local_unknown", false],
  ];
  const file = join(desk.store, "..", "git-worktrees.json");
  for (const [leasedBy, safe] of holders) {
    write(
      file,
      JSON.stringify({ schemaVersion: 2, worktrees: { a: { path: session.path, leasedBy } } }),
    );
    assert.equal((await desk.row(session)).safe, safe, leasedBy);
  }
  write(file, "{");
  assertBlocked(await desk.row(session), "unreadable");
});

Deno.test("a side session that is not SAFE blocks those that would take it along", async () => {
  using desk = new Desk();
  const repo = desk.repo();
  const parent = desk.session(repo);
  const child = desk.session(repo, { spawnedFrom: { sessionId: parent.id } });
  const grandchild = desk.session(repo, { spawnedFrom: { sessionId: child.id } });
  assertSafe(await desk.row(parent));
  write(join(grandchild.path, "mine.js"), "");
  assertBlocked(await desk.row(parent), "side-session");
  assertBlocked(await desk.row(parent, { only: { ids: [parent.id] } }), "side-session");
  Deno.removeSync(join(grandchild.path, "mine.js"));
  desk.record({ idle: HOUR, spawnedFrom: { sessionId: parent.id } });
  assertBlocked(await desk.row(parent), "side-session");
});

Deno.test("a lock blocks, unless it is Claude Code's own and its process is dead", async () => {
  await using desk = new Desk();
  const repo = desk.repo();
  const [byHand, byClient] = [desk.session(repo), desk.session(repo)];
  const client = desk.liveClient({});
  desk.git(repo.path, "worktree", "lock", byHand.path);
  const reason = `claude session feat (pid ${client.pid} start 74089)`;
  desk.git(repo.path, "worktree", "lock", "--reason", reason, byClient.path);
  assertBlocked(await desk.row(byClient), "locked");
  await client.kill();
  assertSafe(await desk.row(byClient));
  assertBlocked(await desk.row(byHand), "locked");
});

Deno.test("--self ignores the clocks and the session's own process, and nothing else", async () => {
  await using desk = new Desk();
  const session = desk.pushed(desk.repo(), { idle: 0 });
  desk.transcript({ id: session.transcriptId, cwd: session.path, idle: 0 });
  desk.liveClient({ cwd: session.path, sessionId: session.transcriptId, status: "busy" });
  const env = { CLAUDE_CODE_SESSION_ID: session.transcriptId };
  assertSafe(rowOf(await desk.json(["sweep", "--self"], { env }), session.id));
  write(join(session.path, "mine.js"), "");
  assertBlocked(rowOf(await desk.json(["sweep", "--self"], { env }), session.id), "dirty(1)");
  const outside = await desk.steward(["sweep", "--self"]);
  assert.equal(outside.code, 2);
  assert.match(outside.stderr, /CLAUDE_CODE_SESSION_ID is not set/);
});

Deno.test("a worktree that a starred session also has cannot go through another", async () => {
  using desk = new Desk();
  const session = desk.pushed();
  desk.record({ cwd: session.path, worktreePath: session.path, isStarred: true });
  assertBlocked(await desk.row(session), "in-use");
});
