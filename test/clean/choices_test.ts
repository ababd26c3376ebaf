// What clean takes, what it leaves, and what it does when things change under it.

import assert from "node:assert/strict";
import { join } from "node:path";
import { DAY, HOUR, parseDuration } from "../../lib/base/clock.ts";
import { exists } from "../../lib/base/files/read.ts";
import { beforeGit } from "../park/support.ts";
import { Github, NO_GH } from "../support/github.ts";
import { listRepositories, repositoryPath } from "../../lib/store/objects/repository.ts";
import { Desk } from "../support/sessions.ts";
import { FIXTURES, lacks, snapshot, WINDOWS, write } from "../support/world.ts";
import { age, branchesOf, CLEAN, collectGarbage, journalsOf, namesOf, UNDO } from "./support.ts";

const reasonsOf = ({ skipped }) =>
  Object.fromEntries(skipped.map(({ name, reason }) => [name, reason]));

/** A branch with one commit and no worktree or session. */
function leftOver(desk, repo, branch, land) {
  const path = desk.worktree(repo, "passing", branch);
  const head = desk.commit(path, { [`${branch}.txt`]: "work\n" });
  if (land === "push") desk.git(path, "push", "-q", "-u", "origin", "HEAD");
  else if (land) desk.land({ repo, path, branch }, land);
  desk.git(repo.path, "worktree", "remove", path);
  return head;
}

Deno.test("a left-over branch goes only if a remote has its work, and its pin survives gc", {
  ignore: NO_GH,
}, async () => {
  await using desk = new Desk();
  const repo = desk.repo();
  const squashed = leftOver(desk, repo, "claude/squashed", "squash");
  leftOver(desk, repo, "claude/unpushed");
  leftOver(desk, repo, "claude/withdrawn", "push");
  leftOver(desk, repo, "feature/mine", "push");
  leftOver(desk, repo, "fix/archived", "push");
  const worktreePath = join(repo.path, ".claude", "worktrees", "old");
  desk.record({ isArchived: true, branch: "fix/archived", originCwd: repo.path, worktreePath });
  const headRefOid = leftOver(desk, repo, "claude/review", "push");
  new Github(desk).addPullRequest(repo, { headRefName: "claude/review", headRefOid });
  desk.git(repo.path, "branch", "claude/busy");
  desk.record({ idle: HOUR, cwd: repo.path, branch: "claude/busy" });
  desk.git(repo.path, "switch", "-qc", "claude/bisected");
  desk.git(repo.path, "bisect", "start");
  desk.git(repo.path, "switch", "-qc", "claude/checked-out");
  desk.git(repo.path, "symbolic-ref", "refs/heads/claude/alias", "refs/heads/main");
  desk.fetch(repo);
  desk.git(repo.bare, "update-ref", "-d", "refs/heads/claude/withdrawn");
  await desk.spawn("git", ["branch", "claude/made-today"], { cwd: repo.path }).finished;
  const before = desk.git(repo.path, "for-each-ref");

  const outcome = await desk.json(CLEAN);
  assert.deepEqual(namesOf(outcome.branches), ["claude/squashed", "fix/archived"]);
  assert.deepEqual(reasonsOf(outcome), {
    "claude/unpushed": "it has 1 commit that no remote has",
    "claude/withdrawn": "it has 1 commit that no remote has",
  });
  desk.git(repo.path, "reflog", "expire", "--expire=now", "--all");
  collectGarbage(desk, repo);
  await desk.json(UNDO);
  assert.equal(desk.git(repo.path, "for-each-ref"), before);
  assert.equal(desk.git(repo.path, "show", `${squashed}:claude/squashed.txt`), "work");
});

Deno.test("a default branch, a branch with no remote and another's repository are left alone", async () => {
  using desk = new Desk();
  const [own, local] = [desk.repo(), desk.repo("local")];
  desk.git(own.path, "switch", "-qc", "other");
  desk.git(desk.session(own).path, "switch", "-q", "main");
  desk.session(local, { name: "alone" });
  desk.git(local.path, "remote", "remove", "origin");
  const theirs = desk.repo("theirs", { owner: "somebody" });
  desk.git(theirs.path, "branch", "claude/old");
  desk.session(theirs, { name: "guest" });

  const outcome = await desk.json(CLEAN);
  assert.deepEqual(namesOf(outcome.parked), ["app/s0", "local/alone"]);
  assert.deepEqual([own, local, theirs].map((repo) => branchesOf(desk, repo)), [
    ["main", "other"],
    ["claude/alone", "main"],
    ["claude/guest", "claude/old", "main"],
  ]);
});

Deno.test(
  "names, --merged, --older-than and --repo narrow the plan",
  { ignore: NO_GH },
  async () => {
    await using desk = new Desk();
    const [app, api] = [desk.repo(), desk.repo("api")];
    const { branch: headRefName, head: headRefOid } = desk.pushed(app, {
      name: "merged",
      idle: DAY,
    });
    new Github(desk).addPullRequest(app, { state: "MERGED", headRefName, headRefOid });
    desk.session(app, { name: "week", idle: 8 * DAY });
    desk.session(api, { name: "stale", title: "Fix the login" });
    const byHand = join(desk.home, "by-hand");
    desk.git(app.path, "worktree", "add", "-q", "-b", "mine", byHand);
    age(desk, byHand);
    const cases = [
      [["--merged"], ["app/merged"]],
      [["--older-than", "1 Week"], ["api/stale", "app/week"]],
      [["--repo", "API"], ["api/stale"]],
      [["fix the login", "by-hand"], ["api/stale", "app/by-hand"]],
    ];
    for (const [args, expected] of cases) {
      const { parked, branches } = await desk.json(["clean", "--dry-run", ...args]);
      assert.deepEqual(
        [namesOf(parked), branches.length],
        [expected, expected.length],
        args.join(),
      );
    }
    const unfinished = await desk.steward([...CLEAN, "week"]);
    assert.equal(unfinished.code, 1);
    assert.match(unfinished.stdout, /not finished: idle 8d\n.*steward park app\/week/);
    for (const args of [["stale", "typo"], [""], ["--older-than", "7"], ["--undo", "week"]]) {
      assert.equal((await desk.steward([...CLEAN, ...args])).code, 2, args.join());
    }
    assert.deepEqual([desk.places.steward, desk.places.store].filter(exists), []);
  },
);

Deno.test("an age needs a unit that cannot be mistaken", () => {
  assert.deepEqual(
    ["36h", " 1.5D", "2 weeks", "0d", "7", "3m", "-1d", "d"].map(parseDuration),
    [36 * HOUR, 36 * HOUR, 14 * DAY, 0, undefined, undefined, undefined, undefined],
  );
});

Deno.test("a worktree that a process stands in stays, and the process is named", {
  ignore: WINDOWS || lacks("lsof"),
}, async () => {
  await using desk = new Desk({ homeName: "José \\ home" });
  const repo = desk.repo();
  const [served, own] = ["served", "own"].map((name) => desk.session(repo, { name }));
  const { child, finished } = desk.spawn("sleep", ["600"], { cwd: join(served.path, "src") });
  desk.defer(() => (child.kill(), finished));
  const outcome = await desk.json(CLEAN, { cwd: own.path });
  assert.deepEqual(reasonsOf(outcome), {
    "app/served": `sleep (pid ${child.pid}) is running in it`,
  });
  assert.deepEqual(namesOf(outcome.parked), ["app/own"]);
});

Deno.test("what changes after the plan is made stays", { ignore: WINDOWS }, async () => {
  using desk = new Desk();
  const repo = desk.repo();
  const [first, woken] = ["a", "b"].map((name) => desk.pushed(repo, { name }));
  for (const name of ["claude/checked-out", "claude/moved"]) desk.git(repo.path, "branch", name);
  const awake = write(
    join(desk.root, "awake.json"),
    JSON.stringify({ ...woken.record, lastActivityAt: desk.now - DAY }),
  );
  // One comes during the first park, and the other as the first branch is deleted.
  const steps = [
    `cp "${awake}" "${woken.file}"; git -C "${repo.path}" switch -q claude/checked-out`,
    `git -C "${repo.path}" branch -f claude/moved ${woken.head}`,
  ];
  const once = (name, step) =>
    `mkdir "${desk.root}/${name}" 2>/dev/null && (unset GIT_DIR; ${step})`;
  const cases = `case " $* " in *" fast-import "*) ${once("first", steps[0])};; ` +
    `*" update-ref "*) ${once("second", steps[1])};; esac`;
  beforeGit(desk, "--no-pager", cases);
  const { code, stdout } = await desk.steward([...CLEAN, "--json"]);
  const outcome = JSON.parse(stdout);
  assert.deepEqual([code, namesOf(outcome.parked), namesOf(outcome.branches)], [1, ["app/a"], [
    first.branch,
  ]]);
  const reasons = reasonsOf(outcome);
  assert.match(reasons["app/b"], /no longer finished: idle 1d/);
  assert.match(reasons["claude/checked-out"], /is checked out in/);
  assert.match(reasons["claude/moved"], /but expected/);
  assert.deepEqual(branchesOf(desk, repo), [
    "claude/b",
    "claude/checked-out",
    "claude/moved",
    "main",
  ]);
  Deno.removeSync(join(desk.bin, "git"));
  assert.deepEqual((await desk.json(UNDO)).skipped, []);
  const [stored] = listRepositories(desk.places).map((name) => repositoryPath(desk.places, name));
  assert.equal(desk.git(stored, "for-each-ref", "refs/branches"), "");
});

Deno.test("undo overwrites nothing, and can be run again once the way is clear", async () => {
  using desk = new Desk();
  const repo = desk.repo();
  const [taken, reused] = ["taken", "reused"].map((name) => desk.pushed(repo, { name }));
  await desk.json(CLEAN);
  write(join(taken.path, "new.txt"), "new work\n");
  desk.git(repo.path, "branch", reused.branch);
  const { code, stdout } = await desk.steward(UNDO);
  assert.equal(code, 1);
  assert.match(stdout, new RegExp(`git branch NAME ${reused.head}[^]*taken" exists already`));
  assert.deepEqual(Object.keys(snapshot(taken.path)), ["new.txt"]);
  assert.equal(
    desk.git(repo.path, "rev-parse", reused.branch),
    desk.git(repo.path, "rev-parse", "main"),
  );
  assert.equal(desk.git(reused.path, "rev-parse", "HEAD"), reused.head);

  Deno.removeSync(taken.path, { recursive: true });
  await desk.steward(UNDO);
  assert.equal(desk.git(taken.path, "branch", "--show-current"), taken.branch);
});

Deno.test("a journal of version 1 is undone, and expires at a run 30 days later", async () => {
  using desk = new Desk();
  const repo = desk.repo();
  const journal = JSON.parse(Deno.readTextFileSync(join(FIXTURES, "formats", "clean-v1.json")));
  const id = desk.git(repo.path, "rev-parse", "HEAD");
  Object.assign(journal.branches[0], { primary: repo.path, id });
  const path = join(desk.places.steward, "cleans", `${journal.id}.json`);
  write(path, JSON.stringify({ ...journal, version: 2 }));
  assert.match((await desk.steward(UNDO)).stderr, /from a newer Steward/);
  write(path, JSON.stringify(journal));
  await desk.json(UNDO);
  assert.equal(
    desk.git(repo.path, "rev-parse", "--abbrev-ref", "claude/refunds@{u}"),
    "origin/main",
  );

  const pin = `refs/steward/cleaned/${journal.id}/branches/old`;
  desk.git(repo.path, "update-ref", pin, id);
  await desk.json([...CLEAN, "--older-than", "0d"], { cwd: repo.path });
  assert.match(journalsOf(desk).join(), /^000002-\w+\.json$/);
  assert.equal(desk.git(repo.path, "for-each-ref", pin), "");
});

Deno.test("--deps deletes only what can be rebuilt, and only where nobody has been for a week", async () => {
  using desk = new Desk();
  const repo = desk.repo();
  const paths = {
    idle: desk.session(repo, { name: "idle", idle: 8 * DAY }).path,
    unclaimed: desk.worktree(repo, "unclaimed"),
    recent: desk.session(repo, { name: "recent", idle: 2 * DAY }).path,
    starred: desk.session(repo, { name: "starred", isStarred: true }).path,
    locked: desk.session(repo, { name: "locked" }).path,
  };
  desk.git(repo.path, "worktree", "lock", paths.locked);
  const own = [
    ".env",
    "draft.md",
    "notes/a.md",
    "dist/data/app.sqlite",
    "node_modules/.env",
    "dist/app.js",
  ];
  for (const root of [repo.path, ...Object.values(paths)]) {
    for (const name of [...own, "node_modules/pad/index.js", "dist/App.class"]) {
      write(join(root, name), "x".repeat(1000));
    }
  }
  if (!WINDOWS) {
    Deno.symlinkSync(join(repo.path, "src"), join(paths.idle, "node_modules", "linked"));
  }
  age(desk, paths.unclaimed);
  const files = () => Object.keys(snapshot(repo.path, { skip: (name) => /^\.git\b/.test(name) }));
  const before = files();

  const asked = await desk.steward(["clean", "--deps"]);
  assert.match(asked.stderr, /An install or a build brings those back\. Undo does not\./);
  const { bytesWon, skipped } = await desk.json([...CLEAN, "--deps"]);
  assert.deepEqual([bytesWon, namesOf(skipped)], [4000, ["app/locked"]]);
  const deleted = /worktrees\/(idle|unclaimed)\/(node_modules\/(pad|linked)|dist\/App\.class)/;
  assert.deepEqual(files().sort(), before.filter((name) => !deleted.test(name)).sort());
  assert.equal((await desk.row({ id: `worktree:${paths.unclaimed}` })).state, "STALE");
});
