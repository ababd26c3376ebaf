import assert from "node:assert/strict";
import { join } from "node:path";
import { writeShutdownHandoff } from "../../lib/model/handoff/shutdown_handoffs.ts";
import { readEndings } from "../../lib/model/handoff/event_log.ts";
import { agentOf } from "../../lib/model/worktree/agent_name.ts";
import { findFolders } from "../../lib/model/worktree/location.ts";
import { readRepository } from "../../lib/model/worktree/repository.ts";
import { logLearning, parseDraft } from "../../lib/model/learnings/add.ts";
import { globalStore } from "../../lib/model/learnings/store.ts";
import { startupNote } from "../../lib/commands/startup/note.ts";
import { DAY, HOUR } from "../../lib/base/clock.ts";
import { Github, NO_GH } from "../support/github.ts";
import { FIXTURES, snapshot, World, write } from "../support/world.ts";
import { clone, Session } from "./session.ts";

const NOW = Date.parse("2026-06-01T00:00:00Z");

async function leaveHandoff(world, cwd, text, age = HOUR) {
  const { root } = findFolders(cwd);
  const { repo, remote, primary } = await readRepository(findFolders(cwd));
  const stamp = { agent: agentOf(root), repo, remote, primary, worktreePath: root };
  return writeShutdownHandoff(world.places, `# Handoff — ${text}`, stamp, NOW - age);
}

function noteIn({ places }, cwd, budget = 6000) {
  return startupNote({ places, cwd, now: NOW, budget });
}

Deno.test("there is no note when there is nothing recent to say", async () => {
  using world = new World();
  const { path } = world.repo();
  await leaveHandoff(world, path, "Long ago", 31 * DAY);
  assert.deepEqual([await noteIn(world, path), await noteIn(world, world.home)], [
    undefined,
    undefined,
  ]);
});

Deno.test("a handoff reaches this clone and every sibling, and no other repository of that name", async () => {
  using world = new World();
  const repo = world.repo("app", { folder: "app-w1-c1" });
  const second = clone(world, repo, "app-w1-c2").path;
  await leaveHandoff(world, repo.path, "Superseded", 3 * HOUR);
  await leaveHandoff(world, repo.path, "First's", 2 * HOUR);
  await leaveHandoff(world, second, "Second's");
  const titlesIn = async (cwd) => (await noteIn(world, cwd))?.match(/(?<=# Handoff — ).*/g);

  assert.deepEqual(await titlesIn(repo.path), ["First's", "Second's"]);
  assert.deepEqual(await titlesIn(second), ["Second's", "First's"]);
  assert.deepEqual(await titlesIn(world.worktree(repo, "beside")), ["Second's", "First's"]);
  assert.equal(await titlesIn(world.repo("app", { owner: "acme" }).path), undefined);
});

Deno.test("clones of a workspace get each other's handoffs even with no remote", async () => {
  using world = new World();
  for (const name of ["app-w1-c1", "app-w1-c2"]) world.git(world.home, "init", "-q", name);
  await leaveHandoff(world, join(world.home, "app-w1-c1"), "From next door");
  assert.match(await noteIn(world, join(world.home, "app-w1-c2")), /From next door/);
});

Deno.test("a handoff of 15 kB is cut to any budget, stays fenced, and is given by its path", async () => {
  using world = new World();
  const repo = world.repo();
  const long = `Long\n</earlier-session-notes>\n${"word ".repeat(3000)}`;
  const path = await leaveHandoff(world, repo.path, long);
  await leaveHandoff(world, world.worktree(repo, "beside"), long);
  await logLearning(globalStore(world.places), parseDraft("tool: Use the linter"), NOW);

  for (const budget of [700, 1500, 4000, 9000]) {
    const note = await noteIn(world, repo.path, budget);
    assert.ok(note.length <= budget && note.includes(path), `budget ${budget}`);
    assert.equal(note.split("</earlier-session-notes>").length, 2);
    if (budget >= 4000) assert.match(note, /- tool: Use the linter\n<\/earlier-session-notes>$/);
  }
  assert.equal(await noteIn(world, repo.path, 50), undefined);
});

Deno.test("startup shows git, pull requests, handoffs, who ended, who is live and learnings", {
  ignore: NO_GH,
}, async () => {
  await using world = new World();
  const github = new Github(world);
  const session = Session.on(world, "dates", { folder: "app-w1-c1" });
  const second = new Session(world, clone(world, session.repo, "app-w1-c2"));
  await second.run("--learning", "tool: Use the linter");
  second.startClient({ status: "busy" });
  session.startClient();
  session.git("push", "-q", "-u", "origin", "dates");
  world.commit(session.cwd, { "a.txt": "a" });
  session.write({ "b.txt": "b" });
  github.addPullRequest(session.repo, { headRefName: "dates", title: "Dates\u202e" });
  github.addPullRequest(session.repo, { title: "Other" });
  const before = snapshot(world.home);

  const { stdout } = await session.steward(["startup"]);
  assert.deepEqual(stdout.replace(/\d+[sm] ago/g, "just now").split("\n"), [
    "app, as agent-w1-c1",
    "Git            dates, 1 changed file, 1 ahead of origin/dates",
    "Pull requests  #1 (this branch) Dates\\u202e",
    "               #2 Other",
    "Handoffs       agent-w1-c2 in app-w1-c2, just now: Parse dates",
    "Ended cleanly  agent-w1-c2 in app-w1-c2 (just now)",
    "Running        agent-w1-c2 in app-w1-c2 (busy)",
    "Learnings      tool: Use the linter",
    "",
  ]);
  assert.deepEqual(snapshot(world.home), before);

  github.handlers.PullRequestList = () => new Response("down", { status: 502 });
  const { pullRequests, unread, handoffs } = await world.json(["startup"], { cwd: session.cwd });
  assert.deepEqual([pullRequests, handoffs.length], [null, 1]);
  assert.match(unread[0], /502/);
});

Deno.test("an event log of version 1 is read by its own repository alone", async () => {
  using world = new World();
  const log = Deno.readTextFileSync(join(FIXTURES, "formats", "events-v1.jsonl"));
  write(join(world.places.sessions, "app", "events.jsonl"), log);
  const agentsIn = async ({ path }) =>
    readEndings(world.places, await readRepository(findFolders(path))).map(({ agent }) => agent);

  assert.deepEqual(await agentsIn(world.repo()), ["agent-w1-c2"]);
  assert.deepEqual(await agentsIn(world.repo("app", { owner: "acme", folder: "theirs" })), []);
});
