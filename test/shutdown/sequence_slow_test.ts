import assert from "node:assert/strict";
import { join } from "node:path";
import { findFolders } from "../../lib/model/worktree/location.ts";
import { readRepository } from "../../lib/model/worktree/repository.ts";
import { projectStore, readLearnings } from "../../lib/model/learnings/store.ts";
import { HOUR } from "../../lib/base/clock.ts";
import { readText } from "../../lib/base/files/read.ts";
import { withLock } from "../../lib/base/files/write.ts";
import { Github, NO_GH } from "../support/github.ts";
import { Issues } from "../support/issues.ts";
import { Transcript } from "../support/transcript.ts";
import { findProgram, snapshot, WINDOWS, World, write } from "../support/world.ts";
import { clone, HANDOFF, Session, TOKEN, waitFor } from "./session.ts";

const LEARNING = ["--learning", "pitfall 8 #dates: February is short"];

/** A session with something for every phase to do. */
function busySession(world) {
  const session = Session.on(world, "12-dates").write({ "a.txt": "a" });
  write(join(world.worktree(session.repo, "beside"), "theirs.txt"), "theirs");
  return { session, issue: new Issues(new Github(world)).add(session.repo, 12) };
}

Deno.test(
  "a plan and a dry run tell every step, and change nothing anywhere",
  { ignore: NO_GH },
  async () => {
    await using world = new World();
    const { session, issue } = busySession(world);
    const before = snapshot(world.root, { skip: (path) => path === "gh.sock" });

    const plan = await session.steward(["sds", "plan"]);
    const dry = await session.run("--dry-run", ...LEARNING);

    assert.match(
      plan.stdout,
      /Working tree +would commit 1 file, push to origin\/12-dates\n.*a\.txt/,
    );
    assert.match(plan.stdout, /Issues +would comment on #12/);
    assert.deepEqual(dry.phases.map(({ status }) => status), [
      "nothing",
      ...Array(5).fill("planned"),
    ]);
    assert.deepEqual([dry.mayExit, issue.comments], [false, []]);
    assert.deepEqual(snapshot(world.root, { skip: (path) => path === "gh.sock" }), before);
  },
);

Deno.test(
  "the summary has a line for each phase, the siblings and what is next",
  { ignore: NO_GH },
  async () => {
    await using world = new World();
    const { session } = busySession(world);
    const sibling = join(session.cwd, ".claude/worktrees/beside");
    const before = snapshot(sibling);

    const { stdout } = await session.runText(...LEARNING);

    const [name] = session.handoffs();
    const path = join(world.places.handoffs, "app", name);
    assert.deepEqual(stdout.split("\n"), [
      "Wrapped up app on 12-dates",
      "Background     no tasks running",
      `Working tree   committed 1 file as ${session.head().slice(0, 7)}, pushed to origin/12-dates`,
      "Issues         commented on #12",
      "Learnings      logged 1 learning",
      `Handoff        ${path}`,
      "Sign-off       noted that this session ended cleanly; 1 other checkout has uncommitted work",
      "Other folders  uncommitted work in beside (claude/beside)",
      "Next           Handle leap years.",
      "",
    ]);
    assert.match(name, /^\d{8}T\d{6}Z-agent-0\.md$/);
    const facts = "Repo: `app` · Branch: `12-dates` · Pull request: none · Issue: #12";
    assert.ok(readText(path).startsWith(HANDOFF.replace("\n\n", `\n\n${facts}\n\n`)));
    const [{ ts, agent, repo, branch, event }] = session.events();
    assert.deepEqual([agent, repo, branch, event], ["agent-0", "app", "12-dates", "session-ended"]);
    assert.equal(new Date(ts).toISOString(), ts);
    assert.deepEqual(snapshot(sibling), before);
    assert.equal((await session.runText(...LEARNING)).stdout, stdout, "a rerun tells the same");
  },
);

Deno.test("with nothing to wrap up, no words are needed and the summary is one line", async () => {
  using world = new World();
  const session = Session.on(world, "main");
  assert.equal((await session.steward(["sds", "run"])).stdout, "Nothing to wrap up.\n");
  assert.equal(session.events().length, 1);
});

Deno.test("missing or bad words are refused before anything is changed", async () => {
  using world = new World();
  const session = Session.on(world).write({ "a.txt": "a" });
  const before = snapshot(session.cwd);
  for (
    const [flags, input, reason] of [
      [[], undefined, /no --message or --handoff/],
      [
        ["-m", `Use ${TOKEN}`],
        undefined,
        /commit message: its line 1 seems to hold a GitHub token/,
      ],
      [["-m", "Dates", "--handoff", "-"], "Notes", /first line is not its title/],
      [["-m", "Dates", "--handoff", "-"], "x".repeat(200_000), /larger than the limit of 100 kB/],
    ]
  ) {
    const { code, stderr } = await session.steward(["sds", "run", ...flags], input);
    assert.equal(code, 2);
    assert.match(stderr, reason);
  }
  assert.deepEqual([snapshot(session.cwd), session.events()], [before, []]);
});

Deno.test("a handoff that cannot be written stops the sequence before the broadcast", async () => {
  using world = new World();
  const session = Session.on(world, "main");
  const obstacle = write(join(world.places.handoffs, "app"), "a file");

  const { handoff, broadcast } = await session.run();
  assert.deepEqual([handoff.status, broadcast.status, session.events()], ["failed", "not-run", []]);
  Deno.removeSync(obstacle);
  assert.equal((await session.resume()).ok, true);
  assert.equal(session.handoffs().length, 1);
});

Deno.test(
  "after a kill at each step in turn, reruns do everything just once",
  { ignore: NO_GH },
  async () => {
    await using world = new World();
    const { session, issue } = busySession(world);
    const start = session.head();
    const journal = join(world.places.steward, "shutdown", `${session.id}.json`);
    const store = await projectStore(world.places, await readRepository(findFolders(session.cwd)));
    const phasesRun = () => JSON.parse(readText(journal) ?? "{}").phases?.length;
    const pidFile = join(world.root, "pid");
    const kill = () => Deno.kill(Number(readText(pidFile)), "SIGKILL");
    const reached = (phase) =>
      `grep -qs '"name": "${phase}"' '${journal}' && kill -9 $PPID && exit`;
    // Git's parent is the sds that this test has started.
    const runKilled = async (script, phases) => {
      const git = findProgram("git");
      world.shadow(
        "git",
        `echo $PPID > '${pidFile}'\n${script.replace("GIT", git)}\nexec '${git}' "$@"`,
      );
      const { code } = await session.runText(...LEARNING);
      assert.deepEqual([code, phasesRun()], [137, phases], script);
    };
    const after = (call) => `case "$*" in *" ${call} "*) 'GIT' "$@"; kill -9 $PPID; exit;; esac`;

    await runKilled(reached("background"), 1);
    await runKilled(after("commit"), 1);
    await runKilled(after("push"), 1);
    await runKilled(reached("tree"), 2);
    issue.onComment = kill;
    await runKilled("", 2);
    // Reflecting starts no program, so it is held up at the store's lock.
    await withLock(
      store.path,
      () => Promise.all([runKilled("", 3), waitFor(() => phasesRun() === 3).then(kill)]),
    );
    await runKilled(reached("reflect"), 4);
    await runKilled(reached("handoff"), 5);
    await runKilled(reached("broadcast"), 6);
    world.shadow("git", `exec '${findProgram("git")}' "$@"`);

    assert.equal((await session.resume()).ok, true);
    assert.equal(session.git("log", "--format=%s", `${start}..`), "WIP: Parse dates");
    assert.deepEqual([session.pushed("12-dates"), session.git("status", "--porcelain")], [
      session.head(),
      "",
    ]);
    const [learning] = readLearnings([store], Date.now());
    assert.deepEqual(
      [
        issue.comments.length,
        learning.timesLogged,
        session.handoffs().length,
        session.events().length,
      ],
      [1, 1, 1, 1],
    );
  },
);

Deno.test("two clones shut down at once, one of them twice over, and each leaves one of everything", async () => {
  using world = new World();
  const repo = world.repo("app", { folder: "app-w1-c1" });
  const sessions = [repo, clone(world, repo, "app-w1-c2")].map((each, index) => {
    const session = new Session(world, each).write({ "a.txt": `${index}` });
    session.git("switch", "-q", "-c", `part-${index}`);
    return session;
  });

  const results = await Promise.all([...sessions, sessions[0]].map((one) => one.run(...LEARNING)));

  assert.deepEqual(results.map(({ ok }) => ok), [true, true, true]);
  for (const [index, session] of sessions.entries()) {
    assert.equal(session.pushed(`part-${index}`), session.head());
    assert.equal(session.git("rev-list", "--count", "main.."), "1");
  }
  assert.deepEqual(sessions[0].events().map(({ agent }) => agent).sort(), [
    "agent-w1-c1",
    "agent-w1-c2",
  ]);
  assert.equal(sessions[0].handoffs().length, 2);
  assert.equal((await world.json(["learn", "list"], { cwd: repo.path }))[0].timesLogged, 2);
});

Deno.test("more work after a shutdown makes a new one, whose handoff overwrites nothing", async () => {
  using world = new World();
  const session = Session.on(world);
  await session.write({ "a.txt": "a" }).run("--no-exit");
  const { mayExit } = await session.write({ "b.txt": "b" }).run();
  assert.deepEqual([mayExit, session.handoffs().length, session.events().length], [!WINDOWS, 2, 2]);
});

Deno.test("a stalled task is asked about: kill must really have stopped it, and leave goes on", async () => {
  using world = new World();
  const session = Session.on(world).write({ "a.txt": "a" });
  const transcript = new Transcript({ sessionId: session.id, cwd: session.cwd })
    .background("serve", "npm run dev").background("watch", "tsc --watch");
  transcript.save(world);

  const asked = await session.run();
  assert.deepEqual(asked.flags, ["--tasks wait", "--tasks kill", "--tasks leave"]);
  assert.deepEqual([asked.background.details.length, asked.tree.status], [2, "not-run"]);
  transcript.call("TaskStop", { task_id: "watch" }).save(world);
  const { ok, background } = await session.resume("--tasks", "kill");
  assert.deepEqual([ok, background.details], [false, ["serve (shell): npm run dev"]]);
  assert.equal((await session.resume("--tasks", "leave")).tree.status, "done");
});

Deno.test("a progressing task is waited for, and one from an earlier client is not", {
  ignore: WINDOWS,
}, async () => {
  await using world = new World();
  const session = Session.on(world, "main");
  session.startClient();
  const [fresh, old] = ["fresh", "old"].map((name) => write(join(world.root, name), "output"));
  Deno.utimeSync(fresh, new Date(), new Date(Date.now() + HOUR));
  Deno.utimeSync(old, new Date(), new Date(Date.now() - HOUR));
  const transcript = new Transcript({ sessionId: session.id, cwd: session.cwd })
    .background("old", "npm run dev", old).background("build", "make", fresh);
  transcript.save(world);
  const plan = await world.json(["sds", "plan"], { cwd: session.cwd, env: session.env });
  assert.deepEqual([plan.phases[0].status, plan.phases[0].details], ["planned", [
    "build (shell): make",
  ]]);

  const running = session.run();
  await waitFor(() => readText(join(world.places.steward, "shutdown", `${session.id}.json`)));
  // The tasks are listed straight after the journal is first written.
  await new Promise((resolve) => setTimeout(resolve, 1000));
  transcript.notify("build").save(world);
  assert.equal((await running).background.summary, "waited for 1 task to end");
});
