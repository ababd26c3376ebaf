import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { DAY, HOUR } from "../../lib/base/clock.ts";
import { Github, NO_GH } from "../support/github.ts";
import { placeRollout, SAMPLE } from "../support/rollout.ts";
import { Desk, rowOf } from "../support/sessions.ts";
import { snapshot, WINDOWS, write } from "../support/world.ts";

const WRITE = ["sweep", "--write-resume"];

const stubOf = (rows, { id }) => Deno.readTextFileSync(rowOf(rows, id).resumeStub);

/** Archives at its worst, and leaves git no memory of the branch. */
function destroy(desk, { repo, path, branch }) {
  desk.git(repo.path, "worktree", "remove", "--force", path);
  desk.git(repo.path, "branch", "-D", branch);
  desk.git(repo.path, "update-ref", "-d", `refs/remotes/origin/${branch}`);
  desk.git(repo.path, "reflog", "expire", "--expire=now", "--all");
  desk.git(repo.path, "gc", "-q", "--prune=now");
}

Deno.test(
  "a stub's commands bring pushed, squashed and merged work back",
  { ignore: NO_GH },
  async () => {
    await using desk = new Desk({ homeName: "it's a home" });
    const github = new Github(desk);
    const repo = desk.repo();
    const sessions = [desk.pushed(repo), desk.pushed(repo), desk.pushed(repo)];
    const [, squashed, merged] = sessions;
    desk.land(squashed, "squash");
    desk.fetch(repo);
    github.addPullRequest(repo, {
      state: "MERGED",
      headRefName: merged.branch,
      headRefOid: merged.head,
    });
    desk.git(repo.bare, "update-ref", "refs/pull/1/head", merged.head);
    desk.git(repo.bare, "update-ref", "-d", `refs/heads/${merged.branch}`);

    const rows = await desk.json(WRITE);
    assert.ok(stubOf(rows, merged).includes("<https://github.com/me/app/pull/1> (merged)"));
    for (const session of sessions) destroy(desk, session);
    for (const session of sessions) {
      const stub = stubOf(rows, session);
      for (const fact of [session.id, session.branch, session.head, session.path]) {
        assert.ok(
          stub.includes(fact),
        );
      }
      const { code, stderr } = await desk.spawn("sh", ["-ec", stub.match(/```sh\n(.*?)```/s)[1]])
        .finished;
      assert.equal(code, 0, stderr);
      const restored = join(repo.path, ".claude", "worktrees", stub.match(/-b (\S+)/)[1]);
      assert.equal(Deno.readTextFileSync(join(restored, "src", `${session.id}.js`)), "pushed();\n");
    }
  },
);

Deno.test("each SAFE row gets one stub, in its repository or else the config folder", async () => {
  using desk = new Desk();
  const repo = desk.repo();
  const [first, second, blocked] = [1, 2, 3].map(() =>
    desk.session(repo, { title: "../Same title" })
  );
  write(join(blocked.path, "mine.js"), "");
  const homeless = desk.record({ cwd: desk.home });
  const rows = await desk.json(WRITE);
  const paths = [first, second, homeless].map(({ id }) => rowOf(rows, id).resumeStub);
  const inRepo = join(repo.path, ".claude", "handoffs");
  assert.deepEqual(paths.map((path) => dirname(path)), [inRepo, inRepo, desk.places.handoffs]);
  assert.equal(rowOf(rows, blocked.id).resumeStub, null);

  Deno.writeTextFileSync(paths[0], "\nMy own note.\n", { append: true });
  const before = snapshot(inRepo);
  const { stderr } = await desk.steward(WRITE);
  assert.match(stderr, /1 left as someone edited them, 2 already there/);
  assert.deepEqual(snapshot(inRepo), before);
  assert.equal(Object.keys(before).length, 2);
});

Deno.test("a stub promises no transcript that is gone, and warns of one that is 28 days old", async () => {
  using desk = new Desk();
  const [gone, old, recent] = [1, 2, 3].map(() => desk.record({ idle: 28 * DAY }));
  for (const [{ transcriptId: id }, idle] of [[old, 28 * DAY], [recent, 15 * DAY]]) {
    const time = new Date(desk.now - idle);
    Deno.utimeSync(desk.transcript({ id, cwd: desk.home, idle }).path, time, time);
  }
  assert.doesNotMatch(stubOf(await desk.json(WRITE), old), /expire|delete/);
  write(join(desk.places.config, "settings.json"), '{"desktopSessionCleanupPeriodDays":30}');
  const rows = await desk.json(WRITE);
  assert.match(stubOf(rows, gone), /no transcript/);
  const expiry = new Date(desk.now + 2 * DAY).toISOString().slice(0, 10);
  assert.match(stubOf(rows, old), new RegExp(`will expire soon.*${expiry}`));
  assert.doesNotMatch(stubOf(rows, recent), /will expire soon|no transcript/);
});

Deno.test("a stub does not say that Codex will delete a transcript", async () => {
  using desk = new Desk();
  placeRollout(desk, SAMPLE.plain, { cwd: desk.worktree(desk.repo(), "old"), idle: 28 * DAY });
  const stub = stubOf(await desk.json(WRITE), { id: SAMPLE.plain });
  assert.match(stub, /It is at .*rollout-/);
  assert.doesNotMatch(stub, /expire|delete/);
});

Deno.test("stubs come first: a session whose stub cannot be written is not archived", {
  ignore: WINDOWS,
}, async () => {
  using desk = new Desk();
  desk.record({ idle: HOUR });
  const [sound, linked] = [desk.repo("a"), desk.repo("b")].map((repo) =>
    desk.session(repo, { workspace: "old" })
  );
  Deno.symlinkSync(desk.root, join(linked.repo.path, ".claude", "handoffs"));
  const { code, stdout } = await desk.steward([...WRITE, "--archive-orphaned", "--yes", "--json"]);
  const { changed, skipped, stubs } = JSON.parse(stdout);
  assert.equal(code, 1);
  assert.deepEqual(stubs.map(({ outcome }) => outcome), ["written", "failed"]);
  assert.deepEqual([changed[0].sessionId, skipped[0].sessionId], [sound.id, linked.id]);
});
