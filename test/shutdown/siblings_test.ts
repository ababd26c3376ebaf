import assert from "node:assert/strict";
import { join } from "node:path";
import * as fc from "fast-check";
import { agentOf, parseAgentId } from "../../lib/model/worktree/agent_name.ts";
import { findFolders } from "../../lib/model/worktree/location.ts";
import { readRepository } from "../../lib/model/worktree/repository.ts";
import { snapshot, World, write } from "../support/world.ts";
import { clone } from "./session.ts";

Deno.test("the agent comes from .env.clone, else from the folder's name", () => {
  using world = new World();
  const agentIn = (folder) => agentOf(join(world.home, folder));
  assert.deepEqual(
    ["app-w2-c13", "w1-c0", "app-3", "app3", "app-w1-c2-old"].map(agentIn),
    ["agent-w2-c13", "agent-w1-c0", "agent-3", "agent-0", "agent-0"],
  );
  for (
    const [text, agent] of [
      ['\ufeff# Who\r\nexport AGENT_ID = "red one" # mine\r\n', "red-one"],
      ["AGENT_ID=../../up", "up"],
      ["#AGENT_ID=no\nMY_AGENT_ID=no\nAGENT_ID=\n", "agent-3"],
    ]
  ) {
    write(join(world.home, "app-3", ".env.clone"), text);
    assert.equal(agentIn("app-3"), agent);
  }
});

Deno.test("an agent id is read the same however its line is dressed", async () => {
  const dressed = fc.record({
    id: fc.stringMatching(/^[\w.-]{1,20}$/),
    before: fc.constantFrom("", "  ", "export ", "AGENT_ID=old\n", "PORT=1\r\n\r\n"),
    quote: fc.constantFrom("", '"', "'"),
    after: fc.constantFrom("", " ", " # note", "\r\nPORT=2\r\n"),
  });
  await fc.assert(
    fc.property(dressed, ({ id, before, quote, after }) => {
      assert.equal(parseAgentId(`${before}AGENT_ID=${quote}${id}${quote}${after}`), id);
    }),
    { seed: 6 },
  );
});

Deno.test("the repository is named after its remote, else its primary checkout", async () => {
  using world = new World();
  const repo = world.repo("app", { folder: "my, copy" });
  const worktree = world.worktree(repo, "beside");
  assert.equal((await readRepository(findFolders(worktree))).repo, "app");
  world.git(repo.path, "remote", "remove", "origin");
  assert.equal((await readRepository(findFolders(worktree))).repo, "my-copy");
});

Deno.test("siblings are the workspace's other clones and the other worktrees, and are only read", async () => {
  using world = new World();
  const repo = world.repo("app", { folder: "app-w1-c1" });
  const second = clone(world, repo, "app-w1-c2").path;
  write(join(second, "new.txt"), "new");
  clone(world, repo, "app-w2-c1");
  world.repo("api", { folder: "api-w1-c3" });
  Deno.mkdirSync(join(world.home, "code", "app-w1-c4"));
  const beside = world.worktree(repo, "beside");
  write(join(beside, ".claude/handoffs/record.md"), "no work of its own");
  Deno.removeSync(world.worktree(repo, "gone"), { recursive: true });
  const before = snapshot(world.home);

  assert.deepEqual(await world.json(["siblings"], { cwd: join(repo.path, "src") }), {
    agent: "agent-w1-c1",
    repo: "app",
    workspace: join(world.home, "code"),
    clone_path: repo.path,
    siblings: [
      { agent: "agent-w1-c2", path: second, branch: "main", dirty: true },
      { agent: "agent-0", path: beside, branch: "claude/beside", dirty: false },
    ],
    event_path: join(world.places.sessions, "app", "events.jsonl"),
    handoff_dir: join(world.places.handoffs, "app"),
  });
  const { stdout } = await world.steward(["siblings"], { cwd: beside });
  assert.match(
    stdout,
    /agent-w1-c2 in \S+ +uncommitted work +main .*\nagent-w1-c1 in \S+ +clean +main /,
  );
  assert.deepEqual(snapshot(world.home), before);
});

Deno.test("a sibling that cannot be read is not called clean", async () => {
  using world = new World();
  const repo = world.repo();
  world.worktree(repo, "broken");
  write(join(repo.path, ".git/worktrees/broken/index"), "garbage");

  const { siblings: [{ dirty, error }] } = await world.json(["siblings"], { cwd: repo.path });
  assert.equal(dirty, true);
  assert.match(error, /git status failed/);
});
