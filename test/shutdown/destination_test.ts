import assert from "node:assert/strict";
import { join } from "node:path";
import { Github, NO_GH } from "../support/github.ts";
import { Issues } from "../support/issues.ts";
import { snapshot, World } from "../support/world.ts";
import { clone, Session, TOKEN } from "./session.ts";

/** A bare copy of the session's origin. */
function fork({ world, repo }, name) {
  const bare = join(world.root, "forge", `${name}.git`);
  world.git(world.root, "clone", "-q", "--bare", "--template=", repo.bare, bare);
  return bare;
}

/** Sets the branch up as `gh pr checkout` does for a fork, here with a token in the URL. */
function checkOutFork(session, branch, theirs) {
  const bare = fork(session, "stranger");
  const url = "https://me:s3cr3t@github.com/stranger/app.git";
  session.git("config", `url.${bare}.insteadOf`, url);
  session.git("config", `branch.${branch}.remote`, url);
  session.git("config", `branch.${branch}.pushRemote`, url);
  session.git("config", `branch.${branch}.merge`, `refs/heads/${theirs}`);
  session.git("push", "-q", url, `HEAD:${theirs}`);
  return bare;
}

function withPrivateSecret(world) {
  const session = Session.on(world);
  const bare = fork(session, "private");
  session.git("remote", "add", "private", bare);
  world.commit(session.cwd, { "key.js": TOKEN });
  session.git("push", "-q", "private", "dates");
  return { session, bare };
}

Deno.test("what only a private remote has stays there, and a push elsewhere asks about its secret", async () => {
  using world = new World();
  const { session } = withPrivateSecret(world);
  assert.equal((await session.run()).tree.status, "nothing");

  const { questions } = await session.write({ "a.txt": "a" }).run();
  assert.match(questions[0].question, /publish key\.js/);
  assert.equal(session.pushed(), "");
});

for (const key of ["pushurl", "url"]) {
  Deno.test(`a secret that the fetched repository has is asked about for a further ${key}`, async () => {
    using world = new World();
    const { session } = withPrivateSecret(world);
    session.git("config", "branch.dates.pushRemote", "private");
    session.git("config", "--add", `remote.private.${key}`, session.repo.bare);

    assert.match((await session.write({ "a.txt": "a" }).run()).questions[0].question, /key\.js/);
  });
}

Deno.test("a secret that was taken off the remote is not put back unasked", async () => {
  using world = new World();
  const session = Session.on(world);
  world.commit(session.cwd, { "key.js": TOKEN });
  session.git("push", "-q", "-u", "origin", "dates");
  world.git(session.repo.bare, "branch", "-q", "-D", "dates");

  assert.match((await session.run()).questions[0].question, /publish key\.js/);
});

Deno.test("a remote that has moved on since the last fetch still has its history", async () => {
  using world = new World();
  const session = Session.on(world, "dates", { files: { "fixture.js": TOKEN } });
  const other = clone(world, session.repo, "other").path;
  world.commit(other, { "b.txt": "b" });
  world.git(other, "push", "-q");

  assert.equal((await session.run()).tree.status, "nothing");
  assert.equal((await session.write({ "a.txt": "a" }).run()).tree.status, "done");
});

for (
  const [fate, change] of [["deleted", ["branch", "-D", "dates"]], ["rewound", [
    "branch",
    "-f",
    "dates",
    "main",
  ]]]
) {
  Deno.test(`a branch that was ${fate} on the remote is pushed again`, async () => {
    using world = new World();
    const session = Session.on(world);
    const head = world.commit(session.cwd, { "a.txt": "a" });
    session.git("push", "-q", "-u", "origin", "dates");
    world.git(session.repo.bare, ...change);

    assert.equal((await session.run()).tree.summary, "pushed to origin/dates");
    assert.equal(session.pushed(), head);
  });
}

Deno.test("a deleted branch is not pushed again unasked if it was merged, or may have been", {
  ignore: NO_GH,
}, async () => {
  await using world = new World();
  const github = new Github(world);
  const session = Session.on(world);
  const headRefOid = world.commit(session.cwd, { "a.txt": "a" });
  github.addPullRequest(session.repo, {
    number: 40,
    headRefName: "dates",
    state: "MERGED",
    headRefOid,
  });
  session.git("push", "-q", "origin", "dates");
  world.git(session.repo.bare, "branch", "-q", "-D", "dates");
  assert.equal((await session.run()).tree.status, "nothing");

  world.commit(session.cwd, { "b.txt": "b" });
  assert.match((await session.run()).questions[0].question, /#40 is merged/);
  github.handlers.PullRequestList = () => new Response("down", { status: 502 });
  assert.match((await session.run()).questions[0].question, /may be merged/);
  assert.equal(session.pushed(), "");
});

Deno.test("a remote that cannot be asked is said to be as last fetched", async () => {
  using world = new World();
  const session = Session.on(world);
  Deno.renameSync(session.repo.bare, `${session.repo.bare}.away`);

  const { ok, tree } = await session.run();
  assert.equal(ok, true);
  assert.match(tree.details[0], /^only as last fetched: git ls-remote failed/);
});

Deno.test("a fork's URL is asked about, then pushed to under its branch's name, and shows no token", async () => {
  using world = new World();
  const session = Session.on(world);
  const bare = checkOutFork(session, "dates", "theirs");
  const config = session.read(".git/config");

  const asked = await session.write({ "a.txt": "a" }).run();
  assert.match(asked.questions[0].question, /^github\.com\/stranger\/app may be somebody else's/);
  const sent = await session.resume("--on-third-party", "send");
  assert.match(sent.tree.summary, /pushed to theirs of github\.com\/stranger\/app$/);
  assert.deepEqual(
    [world.git(bare, "rev-parse", "theirs"), session.pushed(), session.read(".git/config")],
    [session.head(), "", config],
  );
  const stored = Object.values(snapshot(world.places.config)).map((file) =>
    atob(file.split(" ")[2])
  );
  assert.doesNotMatch(JSON.stringify([asked, sent, stored]), /s3cr3t/);
  assert.equal((await new Session(world, session.repo).run()).tree.status, "nothing");
});

Deno.test("the pull request of a fork's URL is found, and its issue hears of the push", {
  ignore: NO_GH,
}, async () => {
  await using world = new World();
  const github = new Github(world);
  const session = Session.on(world, "12-dates");
  checkOutFork(session, "12-dates", "theirs");
  const issue = new Issues(github).add(session.repo, 12);
  github.addPullRequest(session.repo, {
    number: 40,
    headRefName: "theirs",
    headRepositoryOwner: { login: "stranger" },
  });

  await session.write({ "a.txt": "a" }).run("--on-third-party", "send");
  assert.match(issue.comments[0], /Commits:\n[^]*Pull request: #40 \(open\)/);
});

Deno.test("a fork's default branch is not pushed to under another name", async () => {
  using world = new World();
  const session = Session.on(world, "stranger/main");
  checkOutFork(session, "stranger/main", "main");

  const { questions } = await session.write({ "a.txt": "a" }).run("--on-third-party", "send");
  assert.match(questions[0].question, /^main is the default branch/);
});

Deno.test("a pull request that cannot be pushed to is not copied to origin unasked", async () => {
  using world = new World();
  const session = Session.on(world).write({ "a.txt": "a" });
  session.git("config", "branch.dates.remote", "origin");
  session.git("config", "branch.dates.merge", "refs/pull/7/head");

  assert.match((await session.run()).questions[0].question, /follows pull request #7/);
});

Deno.test("an upstream that was chosen stays", async () => {
  using world = new World();
  const session = Session.on(world).write({ "a.txt": "a" });
  const bare = fork(session, "mine");
  session.git("remote", "add", "mine", bare);
  session.git("branch", "-q", "--set-upstream-to=origin/main");
  session.git("config", "remote.pushDefault", "mine");

  assert.match((await session.run()).tree.summary, /pushed to mine\/dates$/);
  assert.ok(session.filesIn(bare).includes("a.txt"));
  assert.equal(session.git("rev-parse", "--abbrev-ref", "@{upstream}"), "origin/main");
});

Deno.test("a submodule's commits, which nobody has searched, are not pushed along", async () => {
  using world = new World();
  const session = Session.on(world);
  const library = world.repo("library");
  session.git("submodule", "add", "-q", library.bare, "library");
  const inner = join(session.cwd, "library");
  world.git(inner, "switch", "-q", "-c", "dates");
  world.commit(inner, { "key.js": TOKEN });
  session.git("commit", "-q", "-am", "Add the library");
  for (const setting of [["submodule.recurse", "true"], ["push.recurseSubmodules", "on-demand"]]) {
    session.git("config", ...setting);
    const { tree } = await session.run();
    assert.equal(world.git(library.bare, "branch", "--list", "dates"), "");
    assert.match([tree.summary, ...tree.details].join("\n"), /submodule[^]*library/);
    assert.equal(session.pushed(), "");
    session.git("config", "--unset", setting[0]);
  }
});
