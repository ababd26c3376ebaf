import assert from "node:assert/strict";
import { join } from "node:path";
import { LIST_LIMIT } from "../../lib/safety/commits/pull_request_cache.ts";
import { judge } from "../../lib/safety/verdict.ts";
import { DAY, MINUTE } from "../../lib/base/clock.ts";
import { Github, NO_GH } from "../support/github.ts";
import { assertBlocked, assertSafe, Desk, rowOf } from "../support/sessions.ts";
import { write } from "../support/world.ts";

const withGh = { ignore: NO_GH };

function pullRequestOf(github, { repo, branch, head }, fields) {
  return github.addPullRequest(repo, { headRefName: branch, headRefOid: head, ...fields });
}

function cached(repo, prNumber, state) {
  return { prs: [{ prNumber, repo: repo.name, state }] };
}

const THRESHOLDS = { merged: 30 * MINUTE, stale: 14 * DAY, ephemeral: 2 * DAY };

Deno.test("the verdict goes by pull requests first, and then by the clock", () => {
  const cases = [
    [30 * MINUTE, false, ["MERGED", "CLOSED"], "MERGED"],
    [29 * MINUTE, false, ["MERGED"], "ACTIVE"],
    [400 * DAY, true, ["MERGED", "OPEN"], "PR-OPEN"],
    [400 * DAY, false, ["QUEUED"], "PR-OPEN"],
    [DAY, false, ["MERGED", null], "ACTIVE"],
    [14 * DAY, false, [], "STALE"],
    [13.9 * DAY, false, [], "ACTIVE"],
    [2 * DAY, true, [], "STALE"],
    [1.9 * DAY, true, [], "ACTIVE"],
    [undefined, false, ["MERGED"], "ACTIVE"],
  ];
  for (const [idle, scheduled, states, expected] of cases) {
    const pullRequests = states.map((state, number) => ({ number, state, checked: true }));
    assert.equal(judge({ idle, scheduled, pullRequests }, THRESHOLDS).state, expected);
  }
});

Deno.test(
  "GitHub's state replaces the record's, with one call for the repository",
  withGh,
  async () => {
    await using desk = new Desk();
    const github = new Github(desk);
    const repo = desk.repo();
    const open = desk.pushed(repo, cached(repo, 1, "MERGED"));
    const older = { prNumber: 2, prRepository: repo.name, prState: "OPEN", idle: 31 * MINUTE };
    const merged = desk.pushed(repo, older);
    desk.transcript({ id: merged.transcriptId, cwd: merged.path, idle: 31 * MINUTE });
    const unbound = desk.pushed(repo);
    pullRequestOf(github, open);
    pullRequestOf(github, merged, { state: "MERGED" });
    pullRequestOf(github, unbound);

    const rows = await desk.json(["sweep"]);
    assert.deepEqual(rows.map(({ state }) => state), ["PR-OPEN", "MERGED", "PR-OPEN"]);
    assertSafe(rowOf(rows, merged.id));
    assert.deepEqual(github.requests.map(({ operation }) => operation), ["PullRequestList"]);
    const patient = await desk.json(["sweep", "--merged-min-hours", "1"]);
    assert.equal(rowOf(patient, merged.id).state, "ACTIVE");
  },
);

Deno.test("a merged pull request keeps its commits, a closed one does not", withGh, async () => {
  await using desk = new Desk();
  const github = new Github(desk);
  const repo = desk.repo();
  const [merged, closed, stacked, landed] = [1, 2, 3, 4].map(() => desk.pushed(repo));
  pullRequestOf(github, merged, { state: "MERGED" });
  pullRequestOf(github, closed, { state: "CLOSED" });
  pullRequestOf(github, stacked, { state: "MERGED", baseRefName: "abandoned" });
  pullRequestOf(github, landed, { state: "MERGED", baseRefName: "feature" });
  github.addPullRequest(repo, { state: "MERGED", headRefName: "feature" });
  for (const { branch } of [merged, closed, stacked, landed]) {
    desk.git(repo.bare, "update-ref", "-d", `refs/heads/${branch}`);
  }
  const rows = await desk.json(["sweep"]);
  assert.deepEqual(rows.map(({ risk }) => risk), [null, "unpushed(1)", "unpushed(1)", null]);
});

Deno.test(
  "a pull request that merely shares the branch's name settles nothing",
  withGh,
  async () => {
    await using desk = new Desk();
    const github = new Github(desk);
    const repo = desk.repo();
    const [reused, untouched] = [
      desk.pushed(repo, { idle: DAY }),
      desk.session(repo, { idle: DAY }),
    ];
    const main = desk.git(repo.path, "rev-parse", "main");
    pullRequestOf(github, { ...reused, head: main }, { state: "MERGED" });
    const closedAt = new Date(desk.now - 90 * DAY).toISOString();
    pullRequestOf(github, { ...untouched, head: main }, { state: "MERGED", closedAt });
    const stranger = { headRepositoryOwner: { login: "stranger" } };
    pullRequestOf(github, { ...reused, head: "1".repeat(40) }, stranger);
    const rows = await desk.json(["sweep"]);
    assert.deepEqual(rows.map(({ state, pullRequests }) => [state, pullRequests]), [
      ["ACTIVE", []],
      ["ACTIVE", []],
    ]);
  },
);

Deno.test("a pull request beyond gh's row limit is still found", withGh, async () => {
  await using desk = new Desk();
  const github = new Github(desk);
  const repo = desk.repo();
  const byBranch = desk.pushed(repo);
  desk.record({ cwd: repo.path, ...cached(repo, 2, "MERGED") });
  pullRequestOf(github, byBranch);
  github.addPullRequest(repo, {});
  for (let count = 0; count < LIST_LIMIT; count++) github.addPullRequest(repo, { state: "CLOSED" });
  assert.deepEqual((await desk.json(["sweep"])).map(({ why }) => why), ["#1 open", "#2 open"]);
});

Deno.test("without gh, a cached state alone never makes a row safe, and the report says so", async () => {
  using desk = new Desk();
  const repo = desk.repo();
  const recent = desk.session(repo, { idle: 3 * DAY, ...cached(repo, 1, "MERGED") });
  const stillPushed = desk.pushed(repo, cached(repo, 2, "MERGED"));
  const open = desk.pushed(repo, cached(repo, 3, "OPEN"));
  const provenByGit = desk.pushed(repo, cached(repo, 4, "MERGED"));
  desk.land(provenByGit, "squash");
  desk.fetch(repo);
  const { rows, notes } = await desk.sweep();
  assertBlocked(rowOf(rows, recent.id), "pr-unchecked");
  assertBlocked(rowOf(rows, stillPushed.id), "pr-unchecked");
  assert.equal(rowOf(rows, open.id).why, "#3 open (cached)");
  assertSafe(rowOf(rows, provenByGit.id));
  assert.match(notes.join(), /pull requests of github.com\/me\/app went unchecked/);
});

Deno.test(
  "the pull request of a branch that a session only tracks settles and holds nothing",
  withGh,
  async () => {
    await using desk = new Desk();
    const github = new Github(desk);
    const repo = desk.repo();
    const develop = desk.pushed(repo, { branch: "develop", isArchived: true });
    const [fresh, stale] = [DAY, 20 * DAY].map((idle) => desk.session(repo, { idle }));
    for (const { path } of [fresh, stale]) {
      desk.git(path, "reset", "-q", "--hard", "develop");
      desk.git(path, "branch", "-q", "--set-upstream-to", "origin/develop");
    }
    pullRequestOf(github, develop, { state: "MERGED" });
    pullRequestOf(github, { ...develop, head: desk.commit(develop.path, { "later.js": "" }) });
    const rows = await desk.json(["sweep"]);
    assert.deepEqual([fresh, stale].map(({ id }) => rowOf(rows, id).state), ["ACTIVE", "STALE"]);
  },
);

Deno.test("an open pull request counts after its local branch is gone", withGh, async () => {
  await using desk = new Desk();
  const session = desk.pushed();
  pullRequestOf(new Github(desk), session);
  desk.git(session.repo.path, "worktree", "remove", session.path);
  desk.git(session.repo.path, "branch", "-D", session.branch);
  assert.equal((await desk.json(["sweep"]))[0].state, "PR-OPEN");
});

Deno.test(
  "a merged pull request keeps its commits though its last was made on GitHub",
  withGh,
  async () => {
    await using desk = new Desk();
    const github = new Github(desk);
    const session = desk.pushed(desk.repo(), { idle: DAY });
    const suggestion = "1".repeat(40);
    const commits = { nodes: [session.head, suggestion].map((oid) => ({ commit: { oid } })) };
    const pullRequest = pullRequestOf(github, { ...session, head: suggestion }, {
      state: "MERGED",
    });
    const view = github.handlers.PullRequestByNumber;
    github.handlers.PullRequestByNumber = (call) => {
      const answer = view(call);
      answer.data.repository.pullRequest.commits = commits;
      return answer;
    };
    desk.git(session.repo.bare, "update-ref", "-d", `refs/heads/${session.branch}`);
    const [row] = await desk.json(["sweep"]);
    assertSafe(row);
    assert.equal(row.why, `#${pullRequest.number} merged, idle 1d`);
    desk.commit(session.path, { "later.js": "" });
    assert.equal((await desk.json(["sweep", "--stale-days", "0"]))[0].safe, false);
  },
);

Deno.test("an open pull request is found through an ssh alias", withGh, async () => {
  await using desk = new Desk();
  const github = new Github(desk);
  write(join(desk.home, ".ssh", "config"), "Host gh-work\n  HostName github.com\n");
  const sessions = ["gh-work", "github.com.work", "unknown"].map((host) => {
    const session = desk.pushed(desk.repo(host));
    const url = `git@${host}:me/${host}`;
    desk.git(session.path, "remote", "set-url", "origin", url);
    desk.git(session.path, "config", "--add", `url.${session.repo.bare}.insteadOf`, url);
    pullRequestOf(github, session);
    return session;
  });
  const rows = await desk.json(["sweep"]);
  assert.deepEqual(
    sessions.map(({ id }) => rowOf(rows, id)).map((row) => [row.state, row.forgeUnasked]),
    [["PR-OPEN", null], ["PR-OPEN", null], ["STALE", "unknown is not known to be GitHub"]],
  );
});
