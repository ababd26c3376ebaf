import assert from "node:assert/strict";
import { join } from "node:path";
import { findLocation } from "../../lib/model/worktree/location.ts";
import { consumeNote, listNotes, stageNote } from "../../lib/model/handoff/mailbox.ts";
import { parseNote } from "../../lib/model/handoff/note.ts";
import { reinit } from "../../lib/commands/mailbox/deliver.ts";
import { DAY } from "../../lib/base/clock.ts";
import { snapshot, WINDOWS, World, write } from "../support/world.ts";
import { noteDraft } from "./drafts.ts";

const NOW = Date.UTC(2026, 2, 1);

function stage(world, cwd, { owner, now = NOW, ...fields } = {}) {
  return stageNote(world.places, parseNote(noteDraft(fields)), { cwd, owner, now });
}

function start(world, cwd, source, client, more = {}) {
  return reinit(world.places, {
    source,
    cwd,
    client: { attended: true, ...client },
    budget: 9000,
    now: NOW,
    ...more,
  });
}

async function unread(world, cwd) {
  return (await listNotes(world.places, await findLocation(cwd))).handoffs.map(({ title }) =>
    title
  );
}

Deno.test("a note is written, listed, consumed once and still shown", async () => {
  using world = new World({ homeName: "집, my home" });
  const { path: cwd } = world.repo();
  const draft = `\ufeff${noteDraft({ goal: "Fix: close #12" })}`;
  const source = write(join(world.home, "note.md"), draft);
  const { token, path } = await world.json(["mailbox", "write", source], { cwd });
  assert.deepEqual(Deno.readFileSync(source), new TextEncoder().encode(draft));
  if (!WINDOWS) assert.equal(Deno.statSync(path).mode & 0o777, 0o600);

  const [listed] = await world.json(["mailbox", "list"], { cwd: join(cwd, "src") });
  assert.deepEqual([listed.token, listed.goal, listed.branch, listed.path], [
    token,
    "Fix: close #12",
    "main",
    path,
  ]);
  assert.match(listed.writtenAt, /^\d{4}-\d\d-\d\d \d\d:\d\d$/);

  const racers = await Promise.all(
    Array.from({ length: 6 }, () => world.steward(["mailbox", "consume", token], { cwd })),
  );
  assert.deepEqual(racers.map(({ code }) => code).sort(), [0, 1, 1, 1, 1, 1]);
  assert.equal(racers.filter(({ stdout }) => stdout.includes("Half done.")).length, 1);
  assert.deepEqual(await unread(world, cwd), []);
  assert.match((await world.steward(["mailbox", "show", token])).stdout, /Half done/);
});

Deno.test("a broken or oversized note stores nothing, and an empty one warns", async () => {
  using world = new World();
  const send = (input) => world.steward(["mailbox", "write", "-"], { input });
  const broken = await send(noteDraft().replace("## Pointers", "## Links"));
  assert.equal(broken.code, 1);
  assert.match(broken.stderr, /line 28: "## Links" is not a section/);
  assert.match((await send(noteDraft({ state: "x".repeat(1_000_000) }))).stderr, /limit of 1.0 MB/);
  assert.deepEqual(snapshot(world.places.config), {});
  const empty = await send(noteDraft().replace(/^(## .*\n\n).*/gm, "$1None."));
  assert.equal(empty.code, 0);
  assert.match(empty.stderr, /Nearly every section/);
});

Deno.test("two repositories with one name do not mix, and this worktree's note comes first", async () => {
  using world = new World();
  const repo = world.repo();
  const namesake = world.repo("app", { owner: "other", folder: "elsewhere/app" });
  const worktree = world.worktree(repo, "one");
  await stage(world, worktree, { title: "Older, here" });
  await stage(world, repo.path, { title: "Newer, on main", now: NOW + DAY });
  assert.deepEqual(await unread(world, worktree), ["Older, here", "Newer, on main"]);
  assert.deepEqual(await unread(world, namesake.path), []);
  world.git(worktree, "switch", "-q", "--detach");
  assert.match((await stage(world, worktree)).text, /^branch: none$/m);
});

Deno.test(
  "a link leads to the same mailbox, and never out of it",
  { ignore: WINDOWS },
  async () => {
    using world = new World();
    const { path } = world.repo();
    const [link, outside] = [join(world.home, "link"), join(world.home, "outside")];
    Deno.symlinkSync(path, link);
    Deno.mkdirSync(outside);
    const note = await stage(world, link);
    assert.deepEqual(await unread(world, path), ["Retry logins"]);

    Deno.symlinkSync(outside, join(note.path, "..", "consumed"));
    await assert.rejects(consumeNote(world.places, note, NOW), /symbolic link/);
    Deno.removeSync(world.places.handoffs, { recursive: true });
    Deno.symlinkSync(outside, world.places.handoffs);
    await assert.rejects(stage(world, path), /symbolic link/);
    assert.deepEqual(snapshot(outside), {});
  },
);

Deno.test("only the client that staged a note is given it, and only after a clear or compact", async () => {
  using world = new World();
  const cwd = world.home;
  const { token } = await stage(world, cwd, { owner: { pid: 41, sessionId: "before" } });
  await stage(world, cwd, {
    owner: { pid: 43, sessionId: "parallel" },
    state: "Not yours.",
    now: NOW + 1000,
  });
  for (
    const [source, client] of [["startup", { pid: 41 }], ["resume", { sessionId: "before" }], [
      "clear",
      { pid: 42 },
    ], ["compact", {}]]
  ) {
    const { outcome, text } = await start(world, cwd, source, client);
    assert.equal(outcome, "menu");
    assert.ok(
      text.includes(`${token}: Retry logins | goal: Make logins retry | branch: none | 0s old`),
    );
    assert.doesNotMatch(text, /Half done/);
  }
  const unattended = await start(world, cwd, "compact", { sessionId: "before", attended: false });
  assert.match(unattended.text, /Half done/);
  assert.equal((await unread(world, cwd)).length, 2);

  const racers = await Promise.all(
    [1, 2, 3].map(() => start(world, cwd, "clear", { pid: 41, sessionId: "after" })),
  );
  assert.deepEqual(racers.map(({ outcome }) => outcome).sort(), ["loaded", "menu", "menu"]);
  assert.ok(racers.every(({ text }) => !text.includes("Not yours")));
  assert.equal((await unread(world, cwd)).length, 1);
});

Deno.test("a background session loads its note once, though it calls itself unattended", async () => {
  using world = new World();
  const { path: cwd } = world.repo();
  write(join(world.places.sessions, "41.json"), JSON.stringify({ kind: "bg", jobId: "1a2b3c4d" }));
  await stage(world, cwd, { owner: { pid: 41, sessionId: "before" } });
  const clear = async (sessionId) =>
    (await start(world, cwd, "clear", { pid: 41, sessionId, attended: false })).outcome;
  assert.deepEqual([await clear("second"), await clear("third")], ["loaded", "empty"]);
});

Deno.test("a later client with the same pid is another client", async () => {
  using world = new World();
  const register = (startedAt) =>
    write(join(world.places.sessions, "41.json"), JSON.stringify({ pid: 41, startedAt }));
  const outcome = async (pid) =>
    (await start(world, world.home, "clear", { pid }, { now: NOW + 2 * DAY })).outcome;
  register(1);
  await stage(world, world.home, { owner: { pid: 41 } });
  await stage(world, world.home, { owner: { pid: 42 } });
  register(2);
  assert.deepEqual([await outcome(41), await outcome(42)], ["menu", "menu"]);
  register(1);
  assert.equal(await outcome(41), "loaded");
});

Deno.test("a client that staged twice gets both notes, unless there is no room", async () => {
  using world = new World();
  const owner = { pid: 41 };
  await stage(world, world.home, { owner, state: "First." });
  await stage(world, world.home, { owner, state: "Second.", now: NOW + 1 });
  assert.equal((await start(world, world.home, "clear", owner, { budget: 100 })).text, "");
  assert.match((await start(world, world.home, "clear", owner)).text, /Second\.[^]*First\./);
  assert.equal((await start(world, world.home, "clear", owner)).outcome, "empty");
});

Deno.test("a handoff of 15 KB gives under 10,000 characters, with the path of the whole", async () => {
  using world = new World();
  await stage(world, world.home, {
    owner: { pid: 41 },
    state: `${"A line.\n".repeat(2000)}The end.`,
    now: Date.now(),
  });
  const { stdout } = await world.steward(["mailbox", "reinit"], { env: { CLAUDE_PID: "41" } });
  assert.ok(stdout.length < 10_000 && stdout.length > 9000);
  assert.match(Deno.readTextFileSync(/All of it is in (.*)/.exec(stdout)[1]), /The end\./);
});

Deno.test("prune drops what was consumed over 30 days ago, and unread notes only if asked", async () => {
  using world = new World();
  const ago = (days) => Date.now() - days * DAY;
  const old = (title) => stage(world, world.home, { title, now: ago(100) });
  await old("Unread");
  await consumeNote(world.places, await old("Recent"), ago(29));
  await consumeNote(world.places, await old("Expired"), ago(31));
  const prune = async (...flags) =>
    (await world.json(["mailbox", "prune", ...flags])).notes.map(({ title }) => title);
  assert.match((await world.steward(["mailbox", "prune"])).stderr, /Add --yes/);
  assert.deepEqual(await prune("--dry-run"), ["Expired"]);
  assert.deepEqual(await prune("--yes"), ["Expired"]);
  assert.deepEqual(await prune("--unread", "90", "--yes"), ["Unread"]);
  assert.deepEqual(
    (await world.json(["mailbox", "list", "--consumed"])).map(({ title }) => title),
    ["Recent"],
  );
});

Deno.test("a note is staged even if git cannot name the branch", { ignore: WINDOWS }, async () => {
  using world = new World();
  const { path: cwd } = world.repo();
  world.shadow("git", "exit 128");
  const { path } = await world.json(["mailbox", "write", "-"], { cwd, input: noteDraft() });
  assert.match(Deno.readTextFileSync(path), /# Handoff:/);
});
