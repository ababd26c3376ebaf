import assert from "node:assert/strict";
import { join } from "node:path";
import { claudeTranscript } from "../../lib/adapters/agents/claude/transcript/files.ts";
import { candidatesFor, listResumable } from "../../lib/commands/resume/choose.ts";
import { planResume, prepareResume } from "../../lib/commands/resume/resume.ts";
import { wrongFolderNotice } from "../../lib/model/session/wrong_folder.ts";
import { DAY, MINUTE } from "../../lib/base/clock.ts";
import { exists } from "../../lib/base/files/read.ts";
import { Transcript } from "../support/transcript.ts";
import { WINDOWS, World, write } from "../support/world.ts";

function worked(world, repo, name, { idle = 20 * DAY, ...options } = {}) {
  const cwd = world.worktree(repo, name);
  const session = new Transcript({
    cwd,
    branch: `claude/${name}`,
    start: Date.now() - idle,
    ...options,
  });
  const path = session.prompt(`Mend ${name}`).say("Done.").save(world);
  return { cwd, path, id: session.sessionId };
}

const PRINTS_ITS_START =
  `pwd; printf '%s\\n' "$@"; cat; env | grep -E '^(MINE|LD_|GIT_DIR|STEWARD_S)' | sort; exit 7`;

Deno.test("the client starts in the worktree, with the user's input, environment and arguments", {
  ignore: WINDOWS,
}, async () => {
  await using world = new World();
  world.shadow("claude", PRINTS_ITS_START);
  const repo = world.repo();
  const { cwd } = worked(world, repo, "refunds");
  const later = new Transcript({ cwd }).prompt("<command-name>/clear</command-name>", {}).prompt(
    "More",
  ).say("Done.");
  later.save(world);
  new Transcript({ cwd, start: Date.now() }).prompt("<command-name>/clear</command-name>", {}).save(
    world,
  );

  const env = { MINE: "1", LD_LIBRARY_PATH: "/opt/lib", GIT_DIR: "/elsewhere" };
  const { code, stdout, stderr } = await world.steward([
    "resume",
    "refunds",
    "--",
    "--model",
    "a b",
    "--dry-run",
  ], { env, input: "typed\n" });
  assert.deepEqual(stdout.trim().split("\n"), [
    cwd,
    "--resume",
    later.sessionId,
    "--model",
    "a b",
    "--dry-run",
    "typed",
    "GIT_DIR=/elsewhere",
    "LD_LIBRARY_PATH=/opt/lib",
    "MINE=1",
  ], stderr);
  assert.equal(code, 7);

  world.liveClient({ cwd, sessionId: later.sessionId, tmux: "c:@3.%7" });
  const second = await world.steward(["resume", "refunds"]);
  assert.deepEqual([second.code, second.stdout], [1, ""]);
  assert.match(second.stderr, /already running in tmux c:@3/);
});

Deno.test("with consent a parked worktree is restored, and an expired transcript put back", {
  ignore: WINDOWS,
}, async () => {
  using world = new World();
  world.shadow("claude", "pwd");
  const { cwd, path, id } = worked(world, world.repo(), "coupons");
  write(join(cwd, ".env"), "A=1");
  const transcript = Deno.readTextFileSync(path);
  await world.json(["park", cwd]);
  Deno.removeSync(join(path, ".."), { recursive: true });

  const plan = await world.json(["resume", "coupons", "--dry-run"]);
  assert.deepEqual([plan.sessionId, plan.cwd, plan.command, plan.steps.length], [id, cwd, [
    "claude",
    "--resume",
    id,
  ], 2]);
  assert.deepEqual([(await world.steward(["resume", "coupons"])).code, exists(cwd)], [1, false]);
  const { stdout, stderr } = await world.steward(["resume", "coupons", "--yes"]);
  assert.equal(stdout.trim(), cwd, stderr);
  assert.deepEqual([join(cwd, ".env"), path].map((file) => Deno.readTextFileSync(file)), [
    "A=1",
    transcript,
  ]);
});

Deno.test("a removed worktree is made again from its branch, the remote's copy, or the default branch", async () => {
  using world = new World();
  const repo = world.repo();
  for (const kept of ["here", "remote", "nowhere"]) {
    const { cwd } = worked(world, repo, kept);
    const made = world.commit(cwd, { "a.js": kept });
    if (kept === "remote") world.git(cwd, "push", "-q", "origin", "HEAD");
    world.git(repo.path, "worktree", "remove", cwd);
    if (kept !== "here") world.git(repo.path, "branch", "-D", `claude/${kept}`);

    await prepareResume(world.places, await planFor(world, kept));
    assert.equal(world.git(cwd, "branch", "--show-current"), `claude/${kept}`);
    assert.equal(
      world.git(cwd, "rev-parse", "HEAD"),
      kept === "nowhere" ? world.git(repo.path, "rev-parse", "main") : made,
    );
  }
});

Deno.test("a large, cold context gets a word on its cost, and a handoff on request", async () => {
  using world = new World();
  const repo = world.repo();
  worked(world, repo, "cold", { tokens: 300_000 });
  worked(world, repo, "warm", { tokens: 300_000, idle: MINUTE });
  const plan = (...args) => world.json(["resume", ...args, "--dry-run"]);
  assert.match((await plan("cold")).notes[0], /reads all 300k tokens again/);
  assert.deepEqual((await plan("warm")).notes, []);
  const { command } = await plan("cold", "--fresh");
  assert.equal(command.length, 2);
  assert.match(command[1], /<earlier-session-notes>.*Mend cold/s);
});

Deno.test("off a terminal, an ambiguous name lists the candidates, and none is an error", async () => {
  using world = new World();
  for (const name of ["shop", "etl"]) worked(world, world.repo(name), "login");
  const [ambiguous, none] = await Promise.all(
    [["resume", "login"], ["resume"]].map((args) => world.steward(args)),
  );
  assert.deepEqual([ambiguous.code, none.code], [2, 2]);
  assert.match(ambiguous.stderr, /shop\/login/);
  assert.match(ambiguous.stderr, /etl\/login/);
});

Deno.test("a session that is resumed by hand outside its worktree is told so", () => {
  using world = new World();
  const repo = world.repo();
  const { cwd, path, id } = worked(world, repo, "refunds");
  const notice = (folder) => wrongFolderNotice(world.places, claudeTranscript(id, path), folder);
  assert.equal(notice(join(cwd, "src")), undefined);
  assert.match(
    notice(repo.path),
    new RegExp(`resumed outside it.*steward resume ${id.slice(0, 8)}`),
  );
  world.git(repo.path, "worktree", "remove", cwd);
  assert.match(notice(repo.path), /which is gone/);
});

async function planFor({ places, home }, name) {
  const [session] = await candidatesFor(places, await listResumable(places, home), name);
  return await planResume(places, session, { args: [], now: Date.now() });
}

Deno.test("a running client that cannot be told from this session's stops the resume", async () => {
  await using world = new World();
  worked(world, world.repo(), "refunds");
  const { pid } = world.liveClient({});
  write(join(world.places.sessions, `${pid}.json`), '{"pid":');
  await assert.rejects(
    prepareResume(world.places, await planFor(world, "refunds")),
    new RegExp(`may be running .* in pid ${pid}`),
  );
});
