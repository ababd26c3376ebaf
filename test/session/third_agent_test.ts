// An agent that is added to the list, and nowhere else, works in the commands.

import assert from "node:assert/strict";
import { join } from "node:path";
import { DAY } from "../../lib/base/clock.ts";
import { assertBlocked, assertSafe, Desk, rowOf } from "../support/sessions.ts";
import { PROJECT, write } from "../support/world.ts";

const ID = "7c1d2e90-5b3a-4f68-9d21-0e4a6b8c1f35";

/** Runs a command with the grants of its shebang, and the third agent in the list. */
function run(world, command, ...args) {
  const preload = `--preload=${join(PROJECT, "test", "support", "third_agent.ts")}`;
  return world.script(`scripts/${command}.ts`, args, { denoFlags: [preload] }).finished;
}

async function json(world, ...args) {
  const { code, stdout, stderr } = await run(world, ...args, "--json");
  assert.equal(code, 0, stderr);
  return JSON.parse(stdout);
}

/** An old session of the third agent, in a worktree whose work is all pushed. */
function quillSession(desk) {
  const session = desk.pushed();
  const line = (words) =>
    JSON.stringify({ ...words, when: Date.now() - 30 * DAY, where: session.path }) + "\n";
  write(
    join(desk.home, ".quill", `${ID}.log`),
    line({ user: "Round the invoice totals" }) + line({ model: "They round to even now." }),
  );
  return { ...session, open: () => write(join(desk.home, ".quill", `${ID}.open`), session.path) };
}

Deno.test("status shows a third agent's running session", async () => {
  using desk = new Desk();
  const { path, open } = quillSession(desk);
  open();
  const [row] = await json(desk, "status", "--offline");
  assert.deepEqual(
    [row.sessionId, row.agent, row.group, row.worktreePath],
    [ID, "quill", "running", path],
  );
  assert.match((await run(desk, "status", "--offline")).stdout, /^RUNNING .* quill: working/);
});

Deno.test("find searches a third agent's transcripts", async () => {
  using desk = new Desk();
  quillSession(desk);
  const hits = await json(desk, "find", "invoice");
  assert.deepEqual(hits.map(({ sessionId, agent }) => [sessionId, agent]), [[ID, "quill"]]);
});

Deno.test("resume uses a third agent's own command, unless the session is running", async () => {
  using desk = new Desk();
  const { path, open } = quillSession(desk);
  const { cwd, command } = await json(desk, "resume", ID, "--dry-run");
  assert.deepEqual({ cwd, command }, { cwd: path, command: ["quill", "--reopen", ID] });
  open();
  assert.match((await run(desk, "resume", ID, "--dry-run")).stderr, /already running in Quill/);
});

Deno.test("the sweep keeps a worktree while a third agent runs in it", async () => {
  using desk = new Desk();
  const { id, open } = quillSession(desk);
  assertSafe(rowOf(await json(desk, "sweep"), id));
  open();
  const row = rowOf(await json(desk, "sweep"), id);
  assertBlocked(row, "in-use");
  assert.equal(row.risks[0].detail, "a Quill session is running");
});
