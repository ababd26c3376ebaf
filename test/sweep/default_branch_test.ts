// The remote's default branch is on a commit that was never fetched: it moved on, or was rewritten.

import assert from "node:assert/strict";
import { Github, NO_GH } from "../support/github.ts";
import { assertBlocked, assertSafe, Desk, rowOf } from "../support/sessions.ts";
import { WINDOWS } from "../support/world.ts";

/** A session whose work was merged and fetched, and one that made no commit. */
function afterMerge(desk) {
  const repo = desk.repo();
  const [merged, untouched] = [desk.pushed(repo), desk.session(repo)];
  desk.land(merged, "merge");
  desk.fetch(repo);
  const push = (onto) =>
    desk.elsewhere(repo, (clone) => {
      desk.git(clone, "reset", "-q", "--hard", onto);
      desk.commit(clone, { "theirs.js": `${desk.clock}` });
    });
  const start = desk.git(untouched.path, "rev-parse", "HEAD");
  return { repo, merged, untouched, moveOn: () => push("HEAD"), overwrite: () => push(start) };
}

/** Has the remote reached through a stand-in for ssh, so that it is no folder of this machine. */
function serveOverSsh(desk, repo, host) {
  desk.shadow("serve", `exec git upload-pack "${repo.bare}"`);
  desk.git(repo.path, "remote", "set-url", "origin", `ssh://${host}/me/app`);
  desk.git(repo.path, "config", "core.sshCommand", `${desk.bin}/serve`);
  desk.git(repo.path, "config", "ssh.variant", "simple");
  desk.env.GIT_ALLOW_PROTOCOL = "file:ssh";
}

Deno.test("a remote on this machine says whether its default branch still has the work", async () => {
  using desk = new Desk();
  const { merged, untouched, moveOn, overwrite } = afterMerge(desk);
  moveOn();
  assertSafe(await desk.row(merged));
  overwrite();
  const { rows } = await desk.sweep();
  assertBlocked(rowOf(rows, merged.id), "unpushed(1)", "branch-not-on-remote");
  assertSafe(rowOf(rows, untouched.id));
});

Deno.test("GitHub says whether its default branch still has the work", {
  ignore: NO_GH,
}, async () => {
  await using desk = new Desk();
  const github = new Github(desk);
  const { repo, merged, untouched, moveOn, overwrite } = afterMerge(desk);
  serveOverSsh(desk, repo, "github.com");
  const sweep = () => {
    const ends = [desk.git(repo.path, "rev-parse", "origin/main")]
      .concat(desk.git(repo.bare, "rev-parse", "main"));
    github.handlers[`GET /repos/me/app/compare/${ends.join("...")}`] = () => (
      { merge_base_commit: { sha: desk.git(repo.bare, "merge-base", ...ends) } }
    );
    return desk.json(["sweep"]);
  };
  moveOn();
  assertSafe(rowOf(await sweep(), merged.id));
  overwrite();
  const rows = await sweep();
  assertBlocked(rowOf(rows, merged.id), "unpushed(1)", "branch-not-on-remote");
  assertSafe(rowOf(rows, untouched.id));
});

Deno.test("where nobody can say, work made here waits for a fetch, and nothing else does", {
  ignore: WINDOWS,
}, async () => {
  using desk = new Desk();
  const { repo, merged, untouched, moveOn } = afterMerge(desk);
  const [later, pushed] = [desk.session(repo), desk.pushed(repo)];
  desk.git(repo.path, "push", "-q", "origin", `:${pushed.branch}`);
  desk.git(pushed.path, "reset", "-q", "--hard", untouched.branch);
  serveOverSsh(desk, repo, "forge.invalid");
  moveOn();
  const rows = await desk.json(["sweep"]);
  for (const { id } of [untouched, later, pushed]) assertSafe(rowOf(rows, id));
  const row = rowOf(rows, merged.id);
  assertBlocked(row, "unpushed(1)");
  assert.equal(row.forgeUnasked, "forge.invalid is not known to be GitHub");
  assert.equal((await desk.spawn("sh", ["-c", row.risks[0].fix]).finished).code, 0);
  assertSafe(rowOf(await desk.json(["sweep"]), merged.id));
});
