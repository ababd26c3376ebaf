import assert from "node:assert/strict";
import { join } from "node:path";
import { findStoreLocations } from "../../lib/adapters/desktop/locations.ts";
import { readDesktopRecord } from "../../lib/adapters/desktop/record.ts";
import { readDesktopStores } from "../../lib/adapters/desktop/store.ts";
import { DAY, HOUR } from "../../lib/base/clock.ts";
import { assertBlocked, assertSafe, Desk, rowOf } from "../support/sessions.ts";
import { FIXTURES, WINDOWS, World, write } from "../support/world.ts";

Deno.test("the three sources give one row each, and nothing is counted twice", async () => {
  using desk = new Desk();
  const repo = desk.repo();
  const desktop = desk.session(repo);
  desk.transcript({ id: desktop.transcriptId, cwd: desktop.path });
  desk.record({ ...desktop.record, workspace: "copied" });
  const terminal = desk.transcript({ cwd: join(desk.worktree(repo, "terminal"), "src") });
  desk.transcript({ cwd: repo.path });
  const archived = desk.session(repo, { isArchived: true });
  desk.transcript({ id: archived.transcriptId, cwd: archived.path });

  const { rows, withoutWorktree } = await desk.sweep();
  assert.deepEqual(rows.map(({ sessionId, source }) => [sessionId, source]), [
    [desktop.id, "desktop"],
    [terminal.id, "terminal"],
    [`worktree:${archived.path}`, "worktree"],
  ]);
  assert.equal(withoutWorktree, 1);
});

Deno.test("a terminal session takes its title and branch from a real transcript", async () => {
  using desk = new Desk();
  const repo = desk.repo();
  const path = desk.worktree(repo, "feat", "worktree-feat");
  const text = Deno.readTextFileSync(join(FIXTURES, "transcripts", "worktree.jsonl"))
    .replaceAll("/home/dev/proj", repo.path.replaceAll("\\", "/"));
  const id = "11111111-1111-4111-8111-111111111111";
  write(
    join(desk.places.projects, "any", `${id}.jsonl`),
    `${text}{"type":"ai-title","aiTitle":"Feat"}\n`,
  );
  const now = Date.parse("2027-03-01");
  desk.commit(path, { "mine.js": "" });
  desk.git(repo.path, "worktree", "remove", path);
  const row = await desk.row({ id }, { now });
  assertBlocked(row, "unpushed(1)", "branch-not-on-remote");
  assert.equal(row.title, "Feat");
  desk.git(repo.path, "branch", "-D", "worktree-feat");
  const { rows, withoutWorktree } = await desk.sweep({ now });
  assert.deepEqual([rows, withoutWorktree], [[], 1]);
});

Deno.test("a worktree with no session is idle since the newest of reflog, index and folder", async () => {
  using desk = new Desk({ git3: false });
  const repo = desk.repo();
  const path = join(desk.home, "by-hand");
  desk.git(repo.path, "worktree", "add", "-q", "--detach", path);
  const gitDir = desk.git(path, "rev-parse", "--absolute-git-dir");
  const touched = [path, join(gitDir, "index"), join(gitDir, "logs", "HEAD")];
  for (const fresh of [...touched, undefined]) {
    for (const one of touched) {
      const time = new Date(desk.now - (one === fresh ? DAY : 30 * DAY));
      Deno.utimeSync(one, time, time);
    }
    const row = await desk.row({ id: `worktree:${path}` }, { repositories: [repo.path] });
    assert.deepEqual(
      [row.ageDays, row.safe, row.handMade],
      fresh ? [1, false, true] : [30, true, true],
    );
  }
  assert.equal((await desk.sweep({ cwd: join(repo.path, "src") })).rows.length, 1);
  assert.equal((await desk.sweep()).rows.length, 0);
});

const DAMAGE = {
  "NUL bytes": (text) => "\0".repeat(text.length),
  "nothing": () => "",
  "its end missing": (text) => text.slice(0, -5),
  "null times": (text) => text.replace(/"lastActivityAt":\d+/, '"lastActivityAt":null'),
  "times in seconds": (text) => text.replace(/("lastActivityAt":\d+)\d{3}/, "$1"),
  "a time to come": (text) => text.replace(/("lastActivityAt":\d+)/, (time) => `${time}0`),
  "a number for a path": (text) => text.replace(/"worktreePath":"[^"]+"/, '"worktreePath":7'),
};

for (const [what, damage] of Object.entries(DAMAGE)) {
  Deno.test(`a record with ${what} gets a row, is not safe, and stops nothing else`, async () => {
    using desk = new Desk();
    const repo = desk.repo();
    const [damaged, sound] = [desk.session(repo), desk.session(repo)];
    write(damaged.file, damage(Deno.readTextFileSync(damaged.file)));
    const { rows } = await desk.sweep();
    assertBlocked(rowOf(rows, damaged.id), "damaged");
    assertSafe(rowOf(rows, sound.id));
  });
}

Deno.test("a record that is cut short still claims its worktree", async () => {
  using desk = new Desk();
  const session = desk.session(desk.repo());
  write(session.file, Deno.readTextFileSync(session.file).slice(0, -5));
  const { rows } = await desk.sweep({ cwd: session.repo.path });
  assert.deepEqual(rows.map(({ worktreePath }) => worktreePath), [session.path]);
});

Deno.test("a BOM, pretty-printing, CRLF and unknown fields make no difference", async () => {
  using desk = new Desk();
  const session = desk.pushed();
  const plain = await desk.row(session);
  const pretty = JSON.stringify({ later: { isArchived: true }, ...session.record }, null, 2);
  write(session.file, `\ufeff${pretty.replaceAll("\n", "\r\n")}\r\n`);
  assert.deepEqual(await desk.row(session), plain);
});

Deno.test("a record whose paths are another machine's, or whose repository is gone, is never safe", async () => {
  using desk = new Desk();
  for (const field of ["sshConfig", "wslConfig", "movedToCloud"]) {
    assertBlocked(await desk.row(desk.record({ cwd: "/srv/app", [field]: {} })), "other-machine");
  }
  const gone = join(desk.root, "unmounted");
  const worktreePath = join(gone, ".claude", "worktrees", "a");
  assertBlocked(await desk.row(desk.record({ worktreePath, originCwd: gone })), "unreadable");
  if (!WINDOWS) assertBlocked(await desk.row(desk.record({ cwd: "C:\\code\\app" })), "unreadable");
});

Deno.test("only the rows of the workspace with the newest activity are reachable", async () => {
  using desk = new Desk();
  const [near, far] = [
    desk.record({ workspace: "b" }),
    desk.record({ workspace: "a", idle: 15 * DAY }),
  ];
  desk.record({ workspace: "b", idle: HOUR, isArchived: true });
  const { rows } = await desk.sweep();
  assert.deepEqual([near, far].map(({ id }) => rowOf(rows, id).reachable), [true, false]);
});

Deno.test("an owner is matched whole and in any case", async () => {
  using desk = new Desk();
  desk.env.SESSION_SWEEP_OWNER = " Other , ME";
  const [ours, theirs] = [desk.repo("a"), desk.repo("b", { owner: "me-corp" })].map((repo) =>
    desk.session(repo)
  );
  const { rows, notes } = await desk.sweep();
  assertSafe(rowOf(rows, ours.id));
  const { disposition, thirdParty, safe } = rowOf(rows, theirs.id);
  assert.deepEqual([disposition, thirdParty, safe], ["EXCLUDED", true, false]);
  assert.doesNotMatch(notes.join(), /SESSION_SWEEP_OWNER/);
});

Deno.test("with no owner set only the denylist applies, and no note nags about it", async () => {
  using desk = new Desk();
  delete desk.env.SESSION_SWEEP_OWNER;
  const repos = [
    desk.repo("a", { owner: "acme" }),
    desk.repo("b", { folder: "client-x" }),
    desk.repo("c", { owner: "x" }),
  ];
  const sessions = repos.map((repo) => desk.session(repo));
  const denylist = "\ufeff# github.com\r\n\r\n  GitHub.com/Acme/  # work\rclient-x\n";
  write(join(desk.places.config, "session-sweep-denylist.txt"), denylist);
  const { rows, notes } = await desk.sweep();
  assert.deepEqual(sessions.map(({ id }) => rowOf(rows, id).thirdParty), [true, true, false]);
  assert.doesNotMatch(notes.join(), /OWNER/);
});

Deno.test("an exempt or starred session, or one with .worktree-keep, is EXCLUDED", async () => {
  using desk = new Desk();
  const repo = desk.repo();
  desk.session(repo, { autoArchiveExempt: true });
  desk.session(repo, { isStarred: true });
  write(join(desk.session(repo).path, ".worktree-keep"), "");
  const { rows } = await desk.sweep();
  assert.deepEqual(
    rows.map(({ disposition, exempt }) => [disposition, exempt]),
    Array(3).fill(["EXCLUDED", true]),
  );
});

Deno.test("the store is looked for wherever each system's app keeps it", () => {
  using world = new World();
  const at = (...parts) => join(world.home, ...parts, "claude-code-sessions");
  const find = (os, env = {}) => findStoreLocations(world.home, (name) => env[name], os).paths;
  const both = (...parts) => [at(...parts, "Claude"), at(...parts, "Claude-3p")];
  const packaged = ["AppData", "Local", "Packages", "Claude_pzs8sxrjxfjjc"];
  Deno.mkdirSync(join(world.home, ...packaged), { recursive: true });
  assert.deepEqual(find("darwin"), both("Library", "Application Support"));
  assert.deepEqual(find("linux", { XDG_CONFIG_HOME: join(world.home, "x") }), [
    ...both("x"),
    ...both(".config"),
  ]);
  assert.deepEqual(find("windows"), [
    ...both("AppData", "Roaming"),
    ...both(...packaged, "LocalCache", "Roaming"),
    ...both("AppData", "Local"),
  ]);
});

Deno.test("with no source at all, it says where it looked and exits 2", async () => {
  using world = new World();
  const { code, stdout, stderr } = await world.steward(["sweep", "--json"], {
    cwd: world.repo().path,
  });
  assert.deepEqual([code, stdout], [2, ""]);
  assert.ok(stderr.includes("claude-code-sessions") && stderr.includes(world.places.projects));
});

Deno.test("a named store that is missing, a file, or named at the wrong depth exits 2", async () => {
  using desk = new Desk();
  const { file } = desk.record();
  for (const store of [join(desk.root, "missing"), file, join(desk.store, "live")]) {
    const { code, stdout, stderr } = await desk.steward(["sweep"], {
      env: { SESSION_SWEEP_STORE: store },
    });
    assert.deepEqual([code, stdout], [2, ""]);
    assert.match(stderr, /Cannot read the desktop store .*\nSet SESSION_SWEEP_STORE/);
  }
});

Deno.test("hundreds of records, read on two threads, come out whole and in order", async () => {
  using desk = new Desk();
  // Enough to parse that the second thread has started before the first is done.
  const tools = Array.from({ length: 5000 }, (_, index) => ({ index }));
  const records = Array.from({ length: 300 }, () => desk.record({ tools }));
  write(records[290].file, "{cut short");
  const [{ workspaces: [read] }] = await readDesktopStores({ paths: [desk.store], named: true });
  assert.deepEqual(
    read.records,
    records.map(({ file }) => readDesktopRecord(file, read.path)),
  );
  assert.match(read.records[290].damage, /cut short/);
});
