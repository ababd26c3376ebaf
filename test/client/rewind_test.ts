import assert from "node:assert/strict";
import { join } from "node:path";
import { filesOf } from "../rewind/support.ts";
import { backgroundDone } from "../support/hooks.ts";
import { World, write } from "../support/world.ts";
import { bash, call } from "./api.ts";
import { Client } from "./client.ts";
import { Codex } from "./codex.ts";
import { addFile, shell } from "./responses.ts";
import { Terminal } from "./terminal.ts";

const ALLOWED = ["--allowedTools", "Bash", "Write"];

/** `say` runs one turn of one session. The scripted model answers at once. */
async function rewindEachPrompt(world, cwd, { say, run, create, api, steward }) {
  write(join(cwd, ".env"), "KEY=mine\n");
  const turns = [
    [create("plan.md", "A plan."), run("chmod +x package.json")],
    [run("sed -i.bak s/step/leap/ src/app.js"), run("git add -A && git commit -qm Leap")],
    [run("echo KEY=example > .env"), run("rm README.md plan.md")],
  ];
  const sent = [];
  for (const [index, replies] of turns.entries()) {
    sent.push(filesOf(cwd));
    await say(`Step ${index + 1}`, replies);
  }
  await backgroundDone(world);
  const { prompts } = await world.json(["show"], { cwd });
  assert.deepEqual(prompts.map(({ text, files }) => [text, ...files]), [
    ["Step 1", "package.json", "plan.md"],
    ["Step 2", "src/app.js", "src/app.js.bak"],
    ["Step 3", ".env", "README.md", "plan.md"],
  ]);
  const latest = filesOf(cwd);
  for (const [index, files] of sent.entries()) {
    const { undo } = await world.json(["rewind", "--before", `${index + 1}`, "--yes"], { cwd });
    assert.deepEqual(filesOf(cwd), files);
    await world.json(["rewind", undo, "--yes"]);
    assert.deepEqual(filesOf(cwd), latest);
  }

  const notices = () => api.heard.match(/were rewound on purpose/g).length;
  await say("Go on", []);
  const told = notices();
  await say("Undo steps 2 and 3", [run(`${steward} rewind --before 2 --yes`)]);
  assert.equal(notices(), told);
  assert.deepEqual(filesOf(cwd), sent[1]);
  return sent;
}

Deno.test("a session of Claude Code is rewound to each prompt, forward again, and by its own model", async () => {
  await using world = new World();
  const client = await Client.withSteward(world);
  const cwd = world.worktree(world.repo(), "one");
  const terminal = await Terminal.open(client, cwd, ALLOWED);
  const sent = await rewindEachPrompt(world, cwd, {
    api: client.api,
    run: bash,
    steward: "steward",
    create: (name, content) => call("Write", { file_path: join(cwd, name), content }),
    say: (text, replies) => terminal.say(text, replies),
  });

  // A skill is a prompt, and compaction is none.
  await terminal.compact();
  await terminal.say("/steward:rewind everything", [bash("steward rewind --before 1 --yes")]);
  await backgroundDone(world);
  const { prompts } = await world.json(["show"], { cwd });
  assert.deepEqual(prompts.slice(5).map(({ text, files }) => [text, ...files]), [
    ["/steward:rewind everything", "package.json", "plan.md"],
  ]);

  // A person chooses from a list.
  const shell = new Terminal(client);
  await shell.start(cwd, [join(client.plugin, "hooks", "bin", "steward"), "rewind"]);
  await shell.untilShown(/3 {2}Step 3 {2}\(\.env, README/);
  await shell.press("Step 3 (.env, README.md, plan.md)");
  await shell.untilShown(/1 match/);
  await shell.press("Enter");
  await shell.untilShown(/Would rewind[^]*before prompt 3[^]*Rewind these files/);
  await shell.press("y");
  await shell.until("the end", async () => !await shell.isRunning());
  assert.deepEqual(filesOf(cwd), sent[2]);
});

Deno.test("a session of Codex is rewound to each prompt, forward again, and by its own model", async () => {
  await using world = new World();
  const codex = await Codex.withSteward(world);
  const cwd = world.worktree(world.repo(), "one");
  let id;
  await rewindEachPrompt(world, cwd, {
    api: codex.api,
    run: (command) => shell(command, { yield_time_ms: 60_000 }),
    steward: join(world.home, "plugin", "hooks", "bin", "steward"),
    create: addFile,
    async say(text, replies) {
      id = await codex.prompt(cwd, text, { replies, args: id ? ["resume", id] : [] });
    },
  });
});
