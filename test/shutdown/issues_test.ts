import assert from "node:assert/strict";
import { join } from "node:path";
import { Github, NO_GH } from "../support/github.ts";
import { commitsField, Issues } from "../support/issues.ts";
import { findProgram, World } from "../support/world.ts";
import { Session } from "./session.ts";

const WITH_GH = { ignore: NO_GH };

function setUp(world, branch = "12-dates") {
  const github = new Github(world);
  const session = Session.on(world, branch);
  const addPullRequest = (fields) =>
    github.addPullRequest(session.repo, { number: 40, headRefName: branch, ...fields });
  return { github, session, repo: session.repo, issues: new Issues(github), addPullRequest };
}

Deno.test(
  "each open issue of the branch, the commits and the pull request gets one comment",
  WITH_GH,
  async () => {
    await using world = new World();
    const { session, repo, issues, addPullRequest } = setUp(world);
    const [branch, commit, body, foreign] = [12, 13, 14, 15].map((number) =>
      issues.add(repo, number)
    );
    const closed = issues.add(repo, 16, { state: "CLOSED" });
    addPullRequest({ body: "Fixes #14" });
    world.commit(
      session.cwd,
      { "a.txt": "a" },
      "Thank @octocat, fixes #13\n\nacme/lib#15 #16 #40 #99",
    );
    session.write({ "b.txt": "b" });

    const result = await session.run("--issue-note", "13: Ask @team about it");
    assert.deepEqual(branch.comments, [
      "A session ended on `12-dates`.\n\n" +
      "Commits:\n- `WIP: Parse dates`\n- `Thank @octocat, fixes #13`\n\n" +
      "Pull request: #40 (open).\n\nNext: Handle leap years.",
    ]);
    assert.match(commit.comments[0], /Next: Ask `@team` about it$/);
    assert.deepEqual([body, foreign, closed].map(({ comments }) => comments.length), [1, 0, 0]);
    assert.deepEqual([commit.state, body.state], ["OPEN", "OPEN"]);
    assert.deepEqual(result.issues.details, [
      "#16: skipped, it is closed",
      "#40: skipped, it is a pull request",
      "#99: skipped, there is no such issue",
    ]);
    assert.match(
      Deno.readTextFileSync(result.handoff.summary),
      /Pull request: #40 · Issue: #12, #13, #14\n/,
    );

    await session.run("--issue-note", "13: In other words");
    assert.deepEqual([branch, commit, body].map(({ comments }) => comments.length), [1, 1, 1]);
  },
);

Deno.test(
  "one issue's failure stops neither the others nor the sequence, and a rerun tries it again",
  WITH_GH,
  async () => {
    await using world = new World();
    const { session, repo, issues } = setUp(world);
    const [locked, other] = [issues.add(repo, 12, { locked: true }), issues.add(repo, 13)];
    world.commit(session.cwd, { "a.txt": "a" }, "See #13");

    const result = await session.run();
    assert.deepEqual([result.ok, result.issues.summary], [true, "commented on #13"]);
    assert.match(result.issues.details[0], /^#12: gh issue comment failed: .*locked/);
    locked.locked = false;
    await session.run();
    assert.deepEqual([locked.comments.length, other.comments.length], [1, 1]);
  },
);

Deno.test(
  "an issue is closed only if a commit of this branch's merged pull request says so",
  WITH_GH,
  async () => {
    await using world = new World();
    const { session, repo, issues, addPullRequest } = setUp(world);
    const all = [12, 13, 14].map((number) => issues.add(repo, number));
    all.push(issues.add(repo, 15, { stateReason: "REOPENED" }));
    const message = "Parse dates\n\nResolves #12, see #13, fixes #15";
    const headRefOid = world.commit(session.cwd, { "a.txt": "a" }, message);
    const merged = addPullRequest({
      state: "MERGED",
      commits: commitsField(message),
      body: "Closes #13",
    });
    const states = async (...flags) => {
      assert.equal((await session.run(...flags)).ok, true);
      return all.map(({ state }) => state).join(" ");
    };

    assert.equal(await states("--on-merged", "hold"), "OPEN OPEN OPEN OPEN", "an older namesake");
    Object.assign(merged, { headRefOid, baseRefName: "stacked" });
    assert.equal(await states(), "OPEN OPEN OPEN OPEN", "merged into some other branch");
    assert.equal(session.pushed("12-dates"), "", "a merged and deleted branch is not pushed again");
    merged.baseRefName = "main";
    world.commit(session.cwd, { "b.txt": "b" }, "Fixes #14, after the merge");
    assert.equal(await states("--on-merged", "hold"), "CLOSED OPEN OPEN OPEN");
  },
);

for (
  const [state, fields] of [
    ["merged", { state: "MERGED" }],
    ["set to merge itself", { autoMergeRequest: { mergeMethod: "SQUASH" } }],
  ]
) {
  Deno.test(`it asks before pushing to a pull request that is ${state}`, WITH_GH, async () => {
    await using world = new World();
    const { session, addPullRequest } = setUp(world, "dates");
    addPullRequest(fields);
    addPullRequest({ number: 41, headRepositoryOwner: { login: "stranger" } });

    const { questions } = await session.write({ "a.txt": "a" }).run();
    assert.equal(questions[0].question, `Pull request #40 is ${state}. Push all the same?`);
    assert.equal(session.pushed(), "");
    await session.resume("--on-merged", "push");
    assert.equal(session.pushed(), session.head());
  });
}

Deno.test(
  "while GitHub fails, a published branch is asked about and the issues are skipped",
  WITH_GH,
  async () => {
    await using world = new World();
    const { github, session } = setUp(world);
    github.handlers.PullRequestList = () => new Response("down", { status: 502 });
    session.git("push", "-q", "origin", "12-dates");

    assert.match(
      (await session.write({ "a.txt": "a" }).run()).questions[0].question,
      /may be merged/,
    );
    const { ok, issues } = await session.resume("--on-merged", "push");
    assert.deepEqual([ok, issues.status], [true, "skipped"]);
    assert.match(issues.summary, /502/);
  },
);

Deno.test(
  "a fork's branch is pushed, and a comment in the repository upstream is asked about",
  WITH_GH,
  async () => {
    await using world = new World();
    const { session, issues } = setUp(world);
    const issue = issues.add({ name: "acme/app" }, 12);
    session.git("remote", "add", "upstream", "git@github.com:acme/app.git");

    const { questions } = await session.write({ "a.txt": "a" }).run();
    assert.match(questions[0].question, /acme\/app is somebody else's.*Comment on #12\?/);
    assert.deepEqual([session.pushed("12-dates"), issue.comments], [session.head(), []]);
    await session.resume("--on-third-party", "send");
    assert.equal(issue.comments.length, 1);
  },
);

Deno.test(
  "without gh, a login or GitHub, the issues are skipped with the reason",
  WITH_GH,
  async () => {
    using world = new World();
    const session = Session.on(world, "12-dates").write({ "a.txt": "a" });
    const reason = async () => {
      const { ok, issues } = await session.run();
      assert.deepEqual([ok, issues.status], [true, "skipped"]);
      return issues.summary;
    };
    // gh words it differently where CI is set.
    for (const CI of ["", "true"]) {
      world.env.CI = CI;
      assert.equal(await reason(), "gh is not logged in");
    }

    Deno.mkdirSync(world.bin);
    Deno.symlinkSync(findProgram("git"), join(world.bin, "git"));
    Deno.symlinkSync(Deno.execPath(), join(world.bin, "deno"));
    session.env.PATH = world.bin;
    assert.equal(await reason(), "gh is not installed");

    session.git("remote", "set-url", "origin", session.repo.bare);
    assert.equal(await reason(), "no remote is on GitHub");
  },
);
