import assert from "node:assert/strict";
import { join } from "node:path";
import { sideFolder } from "../../lib/adapters/agents/claude/transcript/files.ts";
import { listBackups } from "../../lib/commands/reset/backup.ts";
import { exists } from "../../lib/base/files/read.ts";
import { makePrivateFolder } from "../../lib/base/files/write.ts";
import { Transcript } from "../support/transcript.ts";
import { FIXTURES, snapshot, WINDOWS, World, write } from "../support/world.ts";

/** A session with a side file, and a record in both an old workspace and the live one. */
function prepare(world) {
  const { path: cwd } = world.repo();
  const session = new Transcript({ cwd }).prompt("Port the parser").read(
    "a.ts",
    "bulk ".repeat(50_000),
  ).say("Read.");
  const path = session.save(world);
  makePrivateFolder(join(sideFolder(path), "subagents"));
  write(join(sideFolder(path), "subagents", "agent-1.jsonl"), "{}\n");
  const store = world.env.SESSION_SWEEP_STORE = join(world.root, "app", "store");
  const [old, live] = ["old", "live"].map((account, index) =>
    write(
      join(store, account, "org", "local_1.json"),
      JSON.stringify({
        sessionId: "local_1",
        cliSessionId: session.sessionId,
        lastActivityAt: 1.7e12 + index,
      }),
    )
  );
  const state = () =>
    [world.places.projects, store].map((folder) => snapshot(folder, { times: false }));
  return { id: session.sessionId, path, cwd, old, live, state };
}

Deno.test("a reset preserves, hands over and removes, and --undo puts all back", async () => {
  using world = new World({ homeName: "집, my home" });
  const { id, path, cwd, old, live, state } = prepare(world);
  const before = state();
  await world.json(["health", "reset", "local_1", "--dry-run"]);
  assert.deepEqual([state(), exists(world.places.steward)], [before, false]);

  const { handoff, leftToApp } = await world.json(["health", "reset", id]);
  assert.deepEqual([path, sideFolder(path), old, live].map(exists), [false, false, false, true]);
  assert.deepEqual(leftToApp, [{ sessionId: "local_1", path: live }]);
  const note = Deno.readTextFileSync(handoff.path);
  assert.ok(note.includes("Port the parser") && note.length < 3000);

  await world.json(["health", "reset", id.slice(0, 8), "--undo"]);
  assert.deepEqual(state(), before);
  assert.deepEqual(await world.json(["mailbox", "list"], { cwd }), []);
  assert.match((await world.steward(["health", "reset", id, "--undo"])).stderr, /none to undo/);
});

const REFUSALS = {
  "it is live": [(world, id) => world.liveClient({ sessionId: id }), /is live in process/],
  "its record's client is live": [
    (world) => world.liveClient({ hostSessionId: "local_1" }),
    /is live/,
  ],
  "ps fails": [
    (world, id) => (world.liveClient({ sessionId: id }), world.shadow("ps", "exit 1")),
    /may be live/,
  ],
  "it is the one asking": [
    (world, id) => world.env.CLAUDE_CODE_SESSION_ID = id,
    /this very session/,
  ],
  "the copies cannot be made": [
    (world) => write(join(world.places.steward, "resets"), ""),
    /error: /,
  ],
  "the handoff cannot be staged": [(world) => write(world.places.handoffs, ""), /error: /],
};

for (const [name, [arrange, message]] of Object.entries(REFUSALS)) {
  Deno.test(`a reset removes nothing if ${name}`, { ignore: WINDOWS }, async () => {
    await using world = new World();
    const { id, state } = prepare(world);
    arrange(world, id);
    const before = state();
    const { code, stderr } = await world.steward(["health", "reset", id]);
    assert.deepEqual([code, state()], [1, before]);
    assert.match(stderr, message);
  });
}

Deno.test("a transcript that grows during a reset stays", { ignore: WINDOWS }, async () => {
  await using world = new World();
  const { id, path } = prepare(world);
  // Each look at the live sessions runs ps, and the last comes after the copying.
  world.liveClient({ sessionId: "another" });
  world.shadow("ps", `echo '{}' >> '${path}'; PATH=\${PATH#*:} exec ps "$@"`);
  assert.match(
    (await world.steward(["health", "reset", id])).stderr,
    /not the same as when it was saved/,
  );
  assert.ok(exists(path) && exists(sideFolder(path)));
});

Deno.test(
  "a link among the side files is neither followed nor removed",
  { ignore: WINDOWS },
  async () => {
    using world = new World();
    const { id, path } = prepare(world);
    write(join(world.root, "outside", "keep.txt"), "mine");
    Deno.symlinkSync(join(world.root, "outside"), join(sideFolder(path), "link"));
    await world.json(["health", "reset", id]);
    assert.equal(Deno.readTextFileSync(join(sideFolder(path), "link", "keep.txt")), "mine");
  },
);

Deno.test("--undo overwrites no newer transcript, and puts back no damaged copy", async () => {
  using world = new World();
  const { id, path } = prepare(world);
  const { backup } = await world.json(["health", "reset", id]);
  const undo = async () => (await world.steward(["health", "reset", id, "--undo"])).stderr;
  write(path, "newer\n");
  assert.match(await undo(), /has been written since/);
  assert.equal(Deno.readTextFileSync(path), "newer\n");
  Deno.removeSync(path);
  write(join(backup, `0-${id}.jsonl`), "rotten");
  assert.match(await undo(), /not the same as when it was saved/);
  assert.equal(exists(path), false);
});

Deno.test("a manifest of version 1 opens", () => {
  using world = new World();
  const folder = join(world.places.steward, "resets", "s", "20260528T202640Z-ab12");
  write(
    join(folder, "manifest.json"),
    Deno.readFileSync(join(FIXTURES, "formats", "reset-v1.json")),
  );
  const file = {
    path: "/home/dev/.claude/projects/p/s.jsonl",
    copy: "0-s.jsonl",
    sha256: "ab".repeat(32),
    mode: 0o600,
    modifiedAt: 1779000000000,
  };
  assert.deepEqual(listBackups(world.places, "s"), [{
    folder,
    sessionId: "s",
    resetAt: 1780000000000,
    files: [file],
    note: "0a1b2c3d",
    undoneAt: undefined,
  }]);
});

/** Resets a session whose worktree has been removed. `tell` may leave word of its repository. */
async function resetInRemoved(world, place, tell = () => {}) {
  const { path: repo } = world.repo();
  const worktree = join(repo, place);
  world.git(repo, "worktree", "add", "-q", "-b", "port", worktree);
  const session = new Transcript({ cwd: join(worktree, "src"), branch: "port" });
  tell({ world, session, repo, worktree });
  session.prompt("Port the parser").say("Ported.").save(world);
  world.git(repo, "worktree", "remove", worktree);
  const { stdout } = await world.steward(["health", "reset", session.sessionId]);
  return { repo, stdout, notes: await world.json(["mailbox", "list"], { cwd: repo }) };
}

const CLUES = {
  "the client's place for worktrees": [".claude/worktrees/port"],
  "the checkout around it": ["trees/port"],
  "the transcript's worktree line": [
    "../port",
    ({ session, repo, worktree }) =>
      session.state({
        type: "worktree-state",
        worktreeSession: { worktreePath: worktree, originalCwd: repo },
      }),
  ],
  "where the session began": [
    "../port",
    ({ session, repo }) => session.state({ type: "system", cwd: repo }),
  ],
  "the desktop record": ["../port", ({ world, session, repo }) => {
    const store = world.env.SESSION_SWEEP_STORE = join(world.root, "app", "store");
    const record = { sessionId: "local_1", cliSessionId: session.sessionId, originCwd: repo };
    write(
      join(store, "me", "org", "local_1.json"),
      JSON.stringify({ ...record, lastActivityAt: 1.7e12 }),
    );
  }],
};

for (const [name, [place, tell]] of Object.entries(CLUES)) {
  Deno.test(`a removed worktree's handoff finds its repository by ${name}`, async () => {
    using world = new World();
    const { repo, stdout, notes } = await resetInRemoved(world, place, tell);
    assert.deepEqual(notes.map(({ branch }) => branch), ["port"]);
    assert.ok(stdout.includes(`for the next session in ${repo}\n`), stdout);
  });
}

Deno.test("with no repository to be found, a reset says where its handoff is", async () => {
  using world = new World();
  const { stdout } = await resetInRemoved(world, "../port");
  const [{ path }] = await world.json(["mailbox", "list", "--all"]);
  assert.match(stdout, /its repository is not known/);
  assert.ok(stdout.includes(path));
});

Deno.test("a reset's handoff points to the pull requests as well as the copies", async () => {
  using world = new World();
  const prUrl = "https://github.com/me/app/pull/7";
  const session = new Transcript({ cwd: world.repo().path }).prompt("Port the parser")
    .state({ type: "pr-link", prNumber: 7, prUrl }).say("Opened.");
  session.save(world);
  const { handoff, backup } = await world.json(["health", "reset", session.sessionId]);
  const pointers = Deno.readTextFileSync(handoff.path).split("## Pointers")[1];
  assert.deepEqual([prUrl, backup].map((text) => pointers.includes(text)), [true, true]);
});
