import assert from "node:assert/strict";
import { join } from "node:path";
import { listChecks } from "../../lib/commands/sweep/explain.ts";
import { assertBlocked, assertSafe, Desk, rowOf } from "../support/sessions.ts";
import { WINDOWS, write } from "../support/world.ts";

const NEVER_PUSHED = "branch-not-on-remote";

function withTwoCommits(desk, repo = desk.repo()) {
  const session = desk.session(repo);
  desk.commit(session.path, { "feature.js": "one();\n" });
  desk.commit(session.path, { "feature.js": "one();\ntwo();\n", "logo.bin": Uint8Array.of(0, 1) });
  return session;
}

Deno.test("two commits on no remote block, with the count, on a branch or detached", async () => {
  using desk = new Desk();
  const repo = desk.repo();
  const onBranch = withTwoCommits(desk, repo);
  const detached = desk.session(repo);
  desk.git(detached.path, "switch", "-q", "--detach");
  desk.commit(detached.path, { "a": "a" });
  desk.commit(detached.path, { "b": "b" }, "The second");
  assertBlocked(await desk.row(onBranch), "unpushed(2)", NEVER_PUSHED);
  const row = await desk.row(detached);
  assertBlocked(row, "unpushed(2)");
  assert.match(row.risks[0].items[0], /^[0-9a-f]{8} The second$/);
});

Deno.test(
  "pasting the fix makes the row SAFE, whatever the branch is called",
  { ignore: WINDOWS },
  async () => {
    using desk = new Desk({ homeName: "it's a $HOME" });
    const session = desk.session(desk.repo(), { branch: "fix/$(touch${IFS}owned);'`x`" });
    desk.commit(session.path, { "a": "a" });
    desk.git(session.path, "switch", "-q", "--detach");
    desk.commit(session.path, { "b": "b" });
    const { risks } = await desk.row(session);
    assert.match(risks.map(({ fix }) => fix).join("\n"), /touch\$\{IFS\}owned/);
    for (const { fix } of risks) {
      const { code, stderr } = await desk.spawn("sh", ["-c", fix]).finished;
      assert.equal(code, 0, stderr);
    }
    assertSafe(await desk.row(session));
    assert.throws(() => Deno.statSync(join(desk.home, "owned")), Deno.errors.NotFound);
  },
);

Deno.test("a squash is SAFE, with the proof, after main has changed the same lines", async () => {
  using desk = new Desk();
  const session = withTwoCommits(desk);
  desk.elsewhere(session.repo, (clone) => desk.commit(clone, { "earlier.js": "" }));
  desk.land(session, "squash");
  const squash = desk.git(session.repo.bare, "rev-parse", "--short=8", "main");
  desk.elsewhere(session.repo, (clone) => desk.commit(clone, { "feature.js": "three();\n" }));
  desk.fetch(session.repo);
  const { rows, facts } = await desk.sweep();
  const row = rowOf(rows, session.id);
  assertSafe(row);
  const { evidence } = listChecks(row, facts.get(row)).find(({ name }) => name === "commits");
  assert.match(evidence[0], new RegExp(`squashed into ${squash}`));
});

for (const style of ["merge", "rebase", "squash"]) {
  Deno.test(`work landed by ${style} is kept, and a commit after it is not`, async () => {
    using desk = new Desk();
    const session = withTwoCommits(desk);
    desk.elsewhere(session.repo, (clone) => desk.commit(clone, { "earlier.js": "" }));
    desk.land(session, style);
    desk.fetch(session.repo);
    assertSafe(await desk.row(session));
    desk.commit(session.path, { "later.js": "mine\n" });
    assertBlocked(await desk.row(session), "unpushed(1)", NEVER_PUSHED);
  });
}

Deno.test("a branch that merged main in before it was squashed is kept", async () => {
  using desk = new Desk();
  const session = withTwoCommits(desk);
  desk.elsewhere(session.repo, (clone) => desk.commit(clone, { "earlier.js": "" }));
  desk.fetch(session.repo);
  desk.git(session.path, "merge", "-q", "-m", "Catch up", "origin/main");
  desk.elsewhere(session.repo, (clone) => desk.commit(clone, { "meanwhile.js": "" }));
  desk.land(session, "squash");
  desk.fetch(session.repo);
  assertSafe(await desk.row(session));
});

for (
  const [what, files] of Object.entries({
    "white space": { "feature.js": "one();\n  two();\n" },
    "a binary file": { "logo.bin": Uint8Array.of(0, 2) },
  })
) {
  Deno.test(`a squash that differs only in ${what} keeps nothing`, async () => {
    using desk = new Desk();
    const session = withTwoCommits(desk);
    desk.land(session, "squash");
    desk.fetch(session.repo);
    for (const [path, content] of Object.entries(files)) write(join(session.path, path), content);
    desk.git(session.path, "commit", "-q", "-a", "--amend", "--no-edit");
    assertBlocked(await desk.row(session), "unpushed(2)", NEVER_PUSHED);
  });
}

Deno.test("a commit and its revert are not kept by main having the same tree", async () => {
  using desk = new Desk();
  const session = desk.session(desk.repo());
  desk.commit(session.path, { "attempt.js": "mine\n" });
  desk.git(session.path, "revert", "--no-edit", "HEAD");
  desk.elsewhere(
    session.repo,
    (clone) => desk.git(clone, "commit", "--allow-empty", "-m", "Nothing"),
  );
  desk.fetch(session.repo);
  assertBlocked(await desk.row(session), "unpushed(2)", NEVER_PUSHED);
});

Deno.test("a tracking ref keeps nothing once the remote branch is deleted or overwritten", async () => {
  using desk = new Desk();
  const repo = desk.repo();
  const [deleted, overwritten] = [desk.pushed(repo), desk.pushed(repo)];
  desk.git(repo.bare, "update-ref", "-d", `refs/heads/${deleted.branch}`);
  desk.elsewhere(repo, (clone) => {
    desk.git(clone, "switch", "-q", "-C", overwritten.branch, "main");
    desk.commit(clone, { "theirs.js": "" });
  });
  assertBlocked(await desk.row(deleted), "unpushed(1)", NEVER_PUSHED);
  const row = await desk.row(overwritten);
  assertBlocked(row, "unpushed(1)");
  assert.match(row.risks[0].fix, / fetch -- origin && /);
});

Deno.test("work pushed under another name, as a tag, or to another remote is kept", async () => {
  using desk = new Desk();
  const repo = desk.repo();
  desk.git(repo.path, "remote", "add", "backup", desk.repo("backup").bare);
  for (
    const target of [["origin", "HEAD:refs/heads/other"], ["origin", "v1"], ["backup", "HEAD"]]
  ) {
    const session = desk.session(repo);
    desk.commit(session.path, { [session.id]: "mine\n" });
    desk.git(session.path, "tag", "--force", "-m", "Release", `v${target[1] === "v1" ? 1 : 0}`);
    assert.equal((await desk.row(session)).safe, false);
    desk.git(session.path, "push", "-q", ...target);
    assertSafe(await desk.row(session));
  }
});

Deno.test("a remote that is the repository itself keeps nothing", async () => {
  using desk = new Desk();
  const session = withTwoCommits(desk);
  desk.git(session.path, "remote", "add", "self", session.repo.path);
  desk.git(session.path, "remote", "add", "dot", ".");
  assertBlocked(await desk.row(session), "unpushed(2)", NEVER_PUSHED);
});

Deno.test("offline or with the remote out of reach, only the default branch is trusted", async () => {
  using desk = new Desk();
  const repo = desk.repo();
  const [pushed, merged] = [desk.pushed(repo), withTwoCommits(desk, repo)];
  desk.land(merged, "squash");
  desk.fetch(repo);
  const offline = await desk.sweep({ offline: true });
  Deno.renameSync(repo.bare, `${repo.bare}.away`);
  for (const { rows, notes } of [offline, await desk.sweep()]) {
    assertBlocked(rowOf(rows, pushed.id), "unpushed(1)");
    assertSafe(rowOf(rows, merged.id));
    assert.match(notes.join("\n"), /nly the default branch/);
  }
});

Deno.test("an untouched branch is SAFE though main has moved on unfetched", async () => {
  using desk = new Desk();
  const session = desk.session(desk.repo());
  desk.elsewhere(session.repo, (clone) => desk.commit(clone, { "theirs.js": "" }));
  assertSafe(await desk.row(session));
});

Deno.test("the recorded branch counts when another is checked out, or the worktree is gone", async () => {
  using desk = new Desk();
  const session = withTwoCommits(desk);
  desk.git(session.path, "switch", "-q", "--detach", "origin/main");
  assertBlocked(await desk.row(session), "unpushed(2)", NEVER_PUSHED);
  desk.git(session.repo.path, "worktree", "remove", session.path);
  assertBlocked(await desk.row(session), "unpushed(2)", NEVER_PUSHED);
  desk.git(session.repo.path, "branch", "-D", session.branch);
  assertSafe(await desk.row(session));
});

Deno.test("a detached HEAD blocks after its folder is deleted, and so does a worktree's own ref", async () => {
  using desk = new Desk();
  const repo = desk.repo();
  const [deleted, referred] = [desk.session(repo), desk.session(repo)];
  for (const { path, id } of [deleted, referred]) {
    desk.git(path, "switch", "-q", "--detach");
    desk.commit(path, { [id]: "mine\n" });
  }
  Deno.removeSync(deleted.path, { recursive: true });
  desk.git(referred.path, "update-ref", "refs/worktree/saved", "HEAD");
  desk.git(referred.path, "switch", "-q", referred.branch);
  assertBlocked(await desk.row(deleted), "unpushed(1)");
  assertBlocked(await desk.row(referred), "unpushed(1)");
});

Deno.test("a branch that git cannot read blocks", async () => {
  using desk = new Desk({ git3: false });
  const session = withTwoCommits(desk);
  desk.git(session.repo.path, "worktree", "remove", session.path);
  write(join(session.repo.path, ".git", "refs", "heads", session.branch), new Uint8Array(41));
  assertBlocked(await desk.row(session), "unreadable");
});

Deno.test("with no remote, only what the default branch has is kept", async () => {
  using desk = new Desk();
  const session = withTwoCommits(desk);
  desk.git(session.path, "remote", "remove", "origin");
  assertBlocked(await desk.row(session), "unpushed(2)", NEVER_PUSHED);
  desk.git(session.repo.path, "merge", "-q", session.branch);
  assertSafe(await desk.row(session));
});

Deno.test("only the stashes made on this branch block", async () => {
  using desk = new Desk();
  const repo = desk.repo();
  const [stashed, other] = [desk.pushed(repo, { name: "a-b" }), desk.pushed(repo, { name: "a" })];
  for (const [path, flags] of [[stashed.path, []], [stashed.path, ["-m", "x"]], [repo.path, []]]) {
    write(join(path, "README.md"), "edited\n");
    desk.git(path, "stash", "push", ...flags);
  }
  assertBlocked(await desk.row(stashed), "stashed(2)");
  assertSafe(await desk.row(other));
});

for (
  const [operation, args] of Object.entries({
    "merge": ["--no-commit", "--no-ff", "-s", "ours", "side"],
    "rebase": ["--exec", "false", "origin/main"],
    "cherry-pick": ["HEAD"],
    "revert": ["--no-commit", "HEAD"],
    "bisect": ["start"],
  })
) {
  Deno.test(`a ${operation} under way blocks`, async () => {
    using desk = new Desk();
    const session = desk.pushed();
    desk.git(session.repo.path, "switch", "-q", "-c", "side");
    desk.commit(session.repo.path, { "side.js": "" });
    desk.tryGit(session.path, operation, ...args);
    const row = await desk.row(session);
    assert.ok(row.risks.some(({ label }) => label === `operation(${operation})`), row.risk);
    assert.equal(row.safe, false);
  });
}

Deno.test("shallow, partial and bare clones are swept without a fetch", async () => {
  using desk = new Desk();
  const { bare, path } = desk.repo();
  desk.commit(path, { "second.js": "" });
  desk.git(path, "push", "-q");
  desk.git(bare, "config", "uploadpack.allowFilter", "true");
  const url = new URL(`file:///${bare.replace(/^\//, "")}`).href;
  for (const flag of ["--depth=1", "--filter=blob:none", "--bare"]) {
    const clone = join(desk.home, `clone${flag.slice(1, 6)}`);
    desk.git(desk.home, "clone", "-q", flag, url, clone);
    const worktree = `${clone}-work`;
    desk.git(clone, "worktree", "add", "-q", "-b", "work", worktree);
    const session = desk.record({ cwd: worktree, worktreePath: worktree, branch: "work" });
    assertSafe(await desk.row(session));
    desk.commit(worktree, { "mine.js": "" });
    assertBlocked(await desk.row(session), "unpushed(1)", NEVER_PUSHED);
  }
});

Deno.test("the same lines added to another function are not a rebase", async () => {
  using desk = new Desk();
  const body = (extra) => `  a();\n  b();\n  c();\n${extra}  d();\n  e();\n  f();\n}\n`;
  const source = (one, two) => ({
    "two.js": `function one() {\n${body(one)}function two() {\n${body(two)}`,
  });
  const session = desk.session(desk.repo("app", { files: source("", "") }));
  desk.commit(session.path, source("  lock();\n", ""));
  desk.elsewhere(session.repo, (clone) => desk.commit(clone, source("", "  lock();\n")));
  desk.fetch(session.repo);
  assertBlocked(await desk.row(session), "unpushed(1)", NEVER_PUSHED);
});

Deno.test("with no remote, the default branch does not vouch for itself", async () => {
  using desk = new Desk();
  const session = desk.session(desk.repo());
  desk.git(session.path, "remote", "remove", "origin");
  desk.git(session.repo.path, "switch", "-q", "-c", "other");
  desk.git(session.path, "switch", "-q", "main");
  desk.commit(session.path, { "mine.js": "" });
  assert.equal((await desk.row(session)).safe, false);
});

Deno.test("a commit left behind on a detached HEAD blocks, and one that was amended does not", async () => {
  using desk = new Desk();
  const session = desk.session(desk.repo());
  desk.commit(session.path, { "draft.js": "" });
  desk.git(session.path, "commit", "-q", "--amend", "-m", "Reworded");
  desk.git(session.path, "push", "-q", "origin", "HEAD");
  assertSafe(await desk.row(session));
  desk.git(session.path, "switch", "-q", "--detach");
  const left = desk.commit(session.path, { "experiment.js": "" });
  desk.git(session.path, "switch", "-q", session.branch);
  assertBlocked(await desk.row(session), "unpushed(1)");
  desk.git(session.path, "branch", "experiment", left);
  assertSafe(await desk.row(session));
});

Deno.test("a stash follows its branch through a rename", async () => {
  using desk = new Desk();
  const session = desk.session(desk.repo(), { branch: "first" });
  write(session.file, JSON.stringify({ ...session.record, branch: "second" }));
  write(join(session.path, "README.md"), "edited\n");
  desk.git(session.path, "stash");
  desk.git(session.path, "branch", "-m", "second");
  assertBlocked(await desk.row(session), "stashed(1)");
});

Deno.test("work is kept by the repository that a remote pushes to", async () => {
  using desk = new Desk();
  const session = withTwoCommits(desk);
  desk.git(session.path, "remote", "set-url", "--push", "origin", desk.repo("fork").bare);
  desk.git(session.path, "push", "-q", "origin", "HEAD");
  assertSafe(await desk.row(session));
});
