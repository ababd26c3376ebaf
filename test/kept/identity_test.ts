// Sessions follow their checkouts.

import assert from "node:assert/strict";
import { join } from "node:path";
import { removeTree } from "../../lib/base/files/write.ts";
import { read, take } from "../snapshot/support.ts";
import { WINDOWS, World, write } from "../support/world.ts";
import { statusOf, talked } from "./support.ts";

const test = (name, fn) => Deno.test({ name, ignore: WINDOWS, fn });

async function worked(world, cwd) {
  write(join(cwd, "plan.md"), "draft");
  const session = talked(world, cwd, "zeppelin", { days: 20 });
  await take(world, cwd, { sessionId: session.id });
  return session;
}

/** Resumes a session, and asserts that the client starts in a folder with its unsaved file. */
async function assertResumes(world, { id }, folder) {
  world.shadow("claude", 'echo "$PWD $*"; git status --short');
  const { stdout, stderr } = await world.steward(["resume", id, "--yes"]);
  assert.equal(stdout, `${folder} --resume ${id}\n?? plan.md\n`, stderr);
  assert.equal(read(join(folder, "plan.md")), "draft");
}

test("a session follows git worktree move, before and after a hook has run there", async () => {
  using world = new World();
  const repo = world.repo();
  const session = await worked(world, world.worktree(repo, "refunds"));
  const moved = join(world.home, "moved");
  world.git(repo.path, "worktree", "move", session.cwd, moved);
  for (const _ of ["before", "after"]) {
    assert.deepEqual(await statusOf(world), [["app/moved", "unsaved", session.id]]);
    await assertResumes(world, session, moved);
    await take(world, moved);
  }
  const later = talked(world, world.worktree(repo, "refunds", "again"), "blimp", { days: -1 });
  const rows = await world.json(["status", "--offline"]);
  assert.deepEqual(
    [session, later].map(({ id }) => rows.find(({ sessionId }) => sessionId === id).worktreePath),
    [moved, later.cwd],
  );
});

test("sessions follow a renamed project, and resume repairs or restores their worktrees", async () => {
  using world = new World();
  const repo = world.repo();
  const outside = join(world.home, "outside");
  world.git(repo.path, "worktree", "add", "-q", outside);
  const sessions = [];
  for (
    const cwd of [
      repo.path,
      world.worktree(repo, "inside"),
      outside,
      world.worktree(repo, "parked"),
    ]
  ) {
    sessions.push(await worked(world, cwd));
  }
  await world.json(["park", sessions[3].cwd, "--yes"]);
  const renamed = join(world.home, "code", "shop");
  Deno.renameSync(repo.path, renamed);
  const folders = sessions.map(({ cwd }) => cwd.replace(repo.path, renamed));

  const rows = await world.json(["status", "--offline"]);
  assert.deepEqual(
    rows.map(({ cwd, sessionId, group, repository }) => [cwd, sessionId, group, repository]).sort(),
    sessions.map(({ id }, index) => [folders[index], id, index < 3 ? "unsaved" : "parked", renamed])
      .sort(),
  );
  assert.equal(rows.filter(({ why }) => why.includes("git worktree repair")).length, 2);
  for (const [index, session] of sessions.entries()) {
    await assertResumes(world, session, folders[index]);
  }
  assert.deepEqual((await statusOf(world)).map(([, group]) => group), Array(4).fill("unsaved"));
});

for (const hasRemote of [true, false]) {
  test(`a deleted clone ${hasRemote ? "with a" : "with no"} remote is lost, and resume makes it again`, async () => {
    using world = new World();
    const { path, bare } = world.repo();
    world.git(path, "remote", ...hasRemote ? ["set-url", "origin", bare] : ["remove", "origin"]);
    const session = await worked(world, path);
    removeTree(path);
    const [row, ...others] = await world.json(["status", "--offline"]);
    assert.deepEqual([row.group, row.sessionId, others], ["lost", session.id, []]);
    assert.match(row.why, /^clone deleted with .*plan\.md/);
    const [, ...next] = row.next.split(" ");
    assert.equal((await world.json([...next, "--dry-run"])).path, path);
    await assertResumes(world, session, path);
    assert.deepEqual((await statusOf(world)).map(([, group]) => group), ["unsaved"]);
  });
}
