// Each test stops a shutdown after an answer, changes what the answer was about, and resumes.

import assert from "node:assert/strict";
import { join } from "node:path";
import { Github, NO_GH } from "../support/github.ts";
import { Issues } from "../support/issues.ts";
import { Transcript } from "../support/transcript.ts";
import { WINDOWS, World, write } from "../support/world.ts";
import { Session } from "./session.ts";

const POSIX = { ignore: WINDOWS };
const UNIGNORED = { files: { ".gitignore": "" } };

/** Runs with some flags, up to a push that fails. Later pushes succeed. */
async function failPush(session, ...flags) {
  session.hook("pre-push", "exit 1");
  assert.match((await session.run(...flags)).tree.summary, /git push failed$/);
  session.hook("pre-push", "exit 0");
}

function withSecret(world) {
  const session = Session.on(world, "dates", UNIGNORED);
  world.commit(session.cwd, { ".env": "A=1" });
  return session;
}

Deno.test("consent to push a secret holds through a failure and other work", POSIX, async () => {
  using world = new World();
  const session = withSecret(world);
  await failPush(session, "--on-risky", "push");

  assert.equal((await session.write({ "a.txt": "a" }).resume()).ok, true);
  assert.equal(session.pushed(), session.head());
});

for (const [what, files] of [["file", { id_rsa: "key" }], ["version", { ".env": "A=2" }]]) {
  Deno.test(`consent to push a secret does not hold for another ${what}`, POSIX, async () => {
    using world = new World();
    const session = withSecret(world);
    await failPush(session, "--on-risky", "push");
    world.commit(session.cwd, files);

    assert.deepEqual([(await session.resume()).flags[0], session.pushed()], [
      "--on-risky push",
      "",
    ]);
    await session.resume("--on-risky", "push");
    assert.equal(session.pushed(), session.head());
  });
}

Deno.test("an answer is for the question that was put, not for what has come since", async () => {
  using world = new World();
  const session = withSecret(world);
  await session.run();
  world.commit(session.cwd, { id_rsa: "key" });

  assert.match((await session.resume("--on-risky", "push")).questions[0].question, /id_rsa/);
  assert.equal(session.pushed(), "");
});

Deno.test("consent to push a secret does not hold for another remote", POSIX, async () => {
  using world = new World();
  const session = withSecret(world);
  await failPush(session, "--on-risky", "push");
  session.git("remote", "set-url", "origin", world.repo("public").bare);

  assert.equal((await session.resume()).flags[0], "--on-risky push");
});

Deno.test("consent can be taken back", POSIX, async () => {
  using world = new World();
  const session = withSecret(world);
  await failPush(session, "--on-risky", "push");

  assert.deepEqual([(await session.resume("--on-risky", "hold")).ok, session.pushed()], [true, ""]);
});

Deno.test(
  "an answer with no question covers neither a hook's secret nor a later one",
  POSIX,
  async () => {
    using world = new World();
    const session = Session.on(world, "dates", UNIGNORED).write({ "a.txt": "a" });
    await failPush(session, "--on-risky", "push", "--on-third-party", "send");
    session.env.SESSION_SWEEP_OWNER = "another";
    assert.equal((await session.resume()).flags[0], "--on-third-party send");

    session.write({ ".env": "A=1", "b.txt": "b" }).hook("pre-commit", "git add -A");
    const { questions } = await session.resume("--on-third-party", "send", "--on-risky", "push");
    assert.match(questions[0].question, /publish \.env/);
    assert.equal(session.pushed(), "");
  },
);

Deno.test("--include holds for the file as it was", POSIX, async () => {
  using world = new World();
  const session = Session.on(world, "main").write({ "a.key": "slides", "b.key": "slides" });
  await session.run("--include", "a.key", "--include", "b.key");

  const { tree } = await session.write({ "b.key": "a real key" }).resume("--branch", "dates");
  assert.deepEqual([session.committed(), session.pushed()], [["a.key"], session.head()]);
  assert.match(tree.details[0], /^left out b\.key/);
});

Deno.test("consent to commit beside one session does not hold for the next", POSIX, async () => {
  await using world = new World();
  const session = Session.on(world).write({ "a.txt": "a" });
  world.liveClient({ sessionId: "first", cwd: session.cwd });
  await failPush(session, "--on-shared", "commit");
  world.liveClient({ sessionId: "second", cwd: session.cwd });

  assert.equal((await session.write({ "b.txt": "b" }).resume()).flags[0], "--on-shared commit");
});

Deno.test("leaving one task does not leave the next", POSIX, async () => {
  using world = new World();
  const session = Session.on(world).write({ "a.txt": "a" });
  const transcript = new Transcript({ sessionId: session.id, cwd: session.cwd });
  transcript.background("serve", "npm run dev").save(world);
  await failPush(session, "--tasks", "leave");
  transcript.background("migrate", "npm run migrate").save(world);

  assert.equal((await session.resume()).background.status, "asks");
});

Deno.test(
  "consent for a pull request that will merge does not hold once it has",
  { ignore: NO_GH },
  async () => {
    await using world = new World();
    const session = Session.on(world).write({ "a.txt": "a" });
    const pullRequest = new Github(world).addPullRequest(session.repo, {
      number: 40,
      headRefName: "dates",
      autoMergeRequest: { mergeMethod: "SQUASH" },
    });
    await failPush(session, "--on-merged", "push");
    pullRequest.state = "MERGED";

    assert.match((await session.resume()).questions[0].question, /#40 is merged/);
  },
);

Deno.test("each third party is answered for by itself", { ignore: NO_GH }, async () => {
  await using world = new World();
  const session = Session.on(world, "12-dates", { owner: "friend" }).write({ "a.txt": "a" });
  const issue = new Issues(new Github(world)).add({ name: "acme/app" }, 12);
  session.git("remote", "add", "upstream", "git@github.com:acme/app.git");
  write(join(world.places.config, "session-sweep-denylist.txt"), "friend\nacme\n");

  await session.run();
  const { questions } = await session.resume("--on-third-party", "hold");
  assert.match(questions[0].question, /acme\/app is somebody else's/);
  assert.equal((await session.resume("--on-third-party", "send")).ok, true);
  assert.deepEqual([issue.comments.length, session.pushed("12-dates")], [1, ""]);
});
