import assert from "node:assert/strict";
import { join } from "node:path";
import { listNames } from "../../lib/base/files/read.ts";
import { lossesOf } from "../snapshot/support.ts";
import { backgroundDone, fireHooks } from "../support/hooks.ts";
import { Transcript } from "../support/transcript.ts";
import { findProgram, WINDOWS, World, write } from "../support/world.ts";
import { Conversation, filesOf, rewind } from "./support.ts";

const only = /snapshot/;

Deno.test("a prompt does not wait for its snapshot, and the first call that can write does", {
  ignore: WINDOWS,
}, async () => {
  await using world = new World();
  world.defer(() => backgroundDone(world));
  const cwd = world.repo().path;
  const transcript = new Transcript({ cwd });
  const gate = join(world.root, "gate");
  world.shadow(
    "git",
    `until [ -e "${gate}" ]; do sleep 0.05; done; exec ${findProgram("git")} "$@"`,
  );
  const fire = (event, fields) =>
    fireHooks(world, event, { cwd, session_id: transcript.sessionId, ...fields }, {
      only,
      detached: true,
    });
  const sent = [];
  for (const tool_name of ["Write", "Bash", "apply_patch"]) {
    Deno.removeSync(write(gate, ""));
    sent.push(filesOf(cwd));
    transcript.prompt("Go", { promptId: tool_name }).say("Done.").save(world);
    await fire("UserPromptSubmit", { prompt: "Go", prompt_id: tool_name });
    const call = fire("PreToolUse", { tool_name, tool_input: { command: "make" } })
      .then(() => write(join(cwd, "made.txt"), tool_name));
    // Another session is not held up.
    await fire("PreToolUse", { tool_name, tool_input: { command: "make" }, session_id: "other" });
    write(gate, "");
    await call;
    await backgroundDone(world);
  }
  for (const [index, files] of sent.entries()) {
    await rewind(world, transcript.sessionId, index + 1);
    assert.deepEqual(filesOf(cwd), files);
  }
});

Deno.test("a call does not wait for a snapshot whose taker has died", async () => {
  using world = new World();
  const { child, finished } = world.spawn("git", ["version"]);
  await finished;
  const pending = join(world.places.store, "pending");
  write(join(pending, "caller@1"), `${child.pid}\n`);
  await fireHooks(world, "PreToolUse", { tool_name: "Edit" }, { only });
  assert.deepEqual(listNames(pending), []);
});

Deno.test("the next prompt tells the model of a rewind, once, and of no loss", async () => {
  using world = new World();
  const cwd = world.repo().path;
  const session = new Conversation(world, cwd);
  await session.turn("Go", { "README.md": "Rewritten\n", "new.js": "made();\n" });
  await rewind(world, session.id, 1);
  const prompt = (session_id) =>
    fireHooks(world, "UserPromptSubmit", { cwd, session_id, prompt: "Again" }, { only });
  assert.deepEqual(await prompt("stranger"), []);
  const [{ hookSpecificOutput, systemMessage }] = await prompt(session.id);
  assert.match(hookSpecificOutput.additionalContext, /Put back: "README.md". Removed: "new.js"/);
  assert.equal(systemMessage, undefined);
  assert.deepEqual(await prompt(session.id), []);
});

Deno.test("a turn that enters a worktree is rewound there, and never in the primary checkout", async () => {
  using world = new World();
  const repo = world.repo();
  const session = new Conversation(world, repo.path);
  await session.begin("Work in a worktree");
  const cwd = session.cwd = session.transcript.cwd = world.worktree(repo, "one");
  const fields = { cwd, session_id: session.id, prompt_id: session.turnId };
  const tool_calls = [{ tool_name: "EnterWorktree", tool_input: {} }];
  await fireHooks(world, "PostToolBatch", { ...fields, tool_calls }, { only });
  write(join(cwd, "made.js"), "1");
  write(join(repo.path, "by-hand.md"), "1");
  await session.end();
  assert.deepEqual((await world.json(["show", session.id])).prompts[0].files, ["made.js"]);
  const { path, removed } = await rewind(world, session.id, 1);
  assert.deepEqual([path, removed], [cwd, ["made.js"]]);
});

Deno.test("the empty snapshot of a prompt makes no loss of a clean checkout that goes", async () => {
  using world = new World();
  const repo = world.repo();
  for (const cwd of [world.worktree(repo, "one"), repo.path]) {
    const session = new Conversation(world, cwd);
    await session.turn("Only a question");
    Deno.removeSync(cwd, { recursive: true });
    assert.deepEqual(await lossesOf(world), []);
    await assert.rejects(rewind(world, session.id, 1), /it is gone/);
  }
});
