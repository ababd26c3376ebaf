import assert from "node:assert/strict";
import { join } from "node:path";
import { exists } from "../../lib/base/files/read.ts";
import { Desk } from "../support/sessions.ts";
import { snapshot, WINDOWS, write } from "../support/world.ts";
import { assertTidy, beforeGit, sessionWith } from "./support.ts";

const gitDirOf = (desk, path) => desk.git(path, "rev-parse", "--absolute-git-dir");

/** Each arranges something, and may give another path to park. */
const REFUSALS = [
  [/primary checkout/, (_, { repo }) => repo.path],
  [/only a part of a worktree/, (_, { path }) => join(path, "src")],
  [/no such folder/, (_, { path }) => `${path}-typo`],
  [/is in use: a client is running/, (desk, { path }) => void desk.liveClient({ cwd: path })],
  [/is locked/, (desk, { path }) => void desk.git(path, "worktree", "lock", path)],
  [/is excluded/, (_, { path }) => void write(join(path, ".worktree-keep"), "")],
  [/git is at work/, (desk, { path }) => void write(join(gitDirOf(desk, path), "index.lock"), "")],
  [/index/, (desk, { path }) => void write(join(gitDirOf(desk, path), "index"), "\0".repeat(64))],
  [/it has no \.git/, (_, { path }) => Deno.removeSync(join(path, ".git"))],
  [/on record at another path/, (desk, { path }) => {
    write(join(desk.home, "copy", ".git"), Deno.readTextFileSync(join(path, ".git")));
    return join(desk.home, "copy");
  }],
  [/within it is locked/, (desk, { path }) => {
    desk.git(path, "worktree", "add", "-q", "--lock", "--detach", "notes/inner");
  }],
  [/has a worktree outside it/, (desk, { path, repo }) => {
    desk.git(path, "clone", "-q", repo.bare, "notes/clone");
    desk.git(join(path, "notes/clone"), "worktree", "add", "-q", join(desk.home, "outside"));
  }],
  ...WINDOWS ? [] : [[/is a pipe/, async (desk, { path }) => {
    await desk.spawn("mkfifo", [join(path, "pipe")]).finished;
  }]],
];

Deno.test("park refuses what it must, names the cause, and changes nothing", async () => {
  await using desk = new Desk();
  const repo = desk.repo();
  const paths = [];
  for (const [, arrange] of REFUSALS) {
    const session = desk.session(repo);
    paths.push(await arrange(desk, session) ?? session.path);
  }
  // Reading a pipe would wait for ever, and the snapshot reads only files.
  const before = snapshot(desk.root);
  const { code, stdout } = await desk.steward(["park", "--yes", "--json", ...paths]);
  const { parked, skipped } = JSON.parse(stdout);
  assert.deepEqual([code, parked], [1, []]);
  for (const [index, [cause]] of REFUSALS.entries()) {
    assert.match(skipped.find(({ path }) => path === paths[index]).reason, cause);
  }
  assert.deepEqual(snapshot(desk.root), before);
});

/** Each runs once the copy has been made, and before the worktree is moved. */
const LATE = {
  "a new file": [/changed while it was being saved: late/, (path) => `echo late >"${path}/late"`],
  "an edit that keeps the size and the time": [
    /changed while it was being saved: same/,
    (path) => `echo after >"${path}/same"; touch -r "${path}/../time" "${path}/same"`,
  ],
  "a client": [/is in use/, (_, desk) => `mv "${desk.root}/sessions" "${desk.places.sessions}"`],
  "a damaged copy": [
    /is missing or damaged/,
    (_, desk) =>
      `for f in "${desk.places.store}"/projects/*/objects/pack/*.pack; do chmod u+w "$f"; echo rot >"$f"; done`,
  ],
};

for (const [what, [cause, script]] of Object.entries(LATE)) {
  Deno.test(`${what} during a park leaves the worktree in place`, { ignore: WINDOWS }, async () => {
    await using desk = new Desk();
    const session = sessionWith(desk, ["edit"]);
    for (const name of ["same", "../time"]) {
      Deno.utimeSync(write(join(session.path, name), "first\n"), 1e9, 1e9);
    }
    desk.liveClient({ cwd: session.path });
    Deno.renameSync(desk.places.sessions, join(desk.root, "sessions"));
    beforeGit(desk, "--batch", `{ ${script(session.path, desk)}; } 2>/dev/null`);
    const { code, stdout } = await desk.steward(["park", session.path]);
    assert.equal(code, 1);
    assert.match(stdout, cause);
    assert.match(desk.git(session.path, "diff"), /^\+work_/m);
    assert.deepEqual(await desk.json(["park", "--list"]), []);
    assertTidy(desk, session);
  });
}

Deno.test(
  "a git that fails or hangs leaves the worktree in place",
  { ignore: WINDOWS },
  async () => {
    using desk = new Desk();
    const session = sessionWith(desk, ["stage"]);
    const faults = [["echo broken >&2; exit 128", /fast-import failed: broken/], [
      "exec sleep 60",
      /no answer/,
    ]];
    for (const [script, cause] of faults) {
      beforeGit(desk, "fast-import", script);
      const env = { STEWARD_TIMEOUT_SECONDS: "3" };
      assert.match((await desk.steward(["park", session.path], { env })).stdout, cause);
      assert.ok(exists(session.path));
      assertTidy(desk, session);
    }
  },
);

Deno.test("the sessions that /clear left in a worktree are not in each other's way, unless active", async () => {
  using desk = new Desk();
  const path = desk.worktree(desk.repo(), "feature");
  const day = 86_400_000;
  desk.transcript({ cwd: path, idle: 2 * day });
  const { id } = desk.transcript({ cwd: path, idle: 0 });
  assert.match((await desk.steward(["park", path])).stdout, /is in use: a transcript was active/);
  desk.transcript({ id, cwd: path, idle: day });
  assert.equal((await desk.json(["park", path])).parked.length, 1);
});
