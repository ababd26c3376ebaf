// What it costs merely to have Steward: starting a command, the status line, and a whole turn.

import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { bash, call } from "../client/api.ts";
import { Client } from "../client/client.ts";
import { backgroundDone } from "../support/hooks.ts";
import { World, write } from "../support/world.ts";
import { emptyScript, race, reportRatio } from "./measure.ts";

const ROUNDS = 41;

export async function benchLauncher() {
  using world = new World();
  const { path: cwd } = world.repo();
  write(join(cwd, "notes.md"), "Unsaved.\n");
  const input = JSON.stringify({ cwd, context_window: { used_percentage: 38 } });
  const [reader, writer, line, empty] = await race(
    ROUNDS,
    () => world.steward(["mailbox", "list", "--all"]),
    () => world.steward(["mailbox", "prune", "--yes"]),
    () => world.steward(["status", "--line"], { input }),
    emptyScript(world),
  );
  reportRatio("Starting a command that reads", [reader, empty], 4);
  reportRatio("Starting a command that writes", [writer, empty], 4);
  reportRatio("status --line", [line, empty], 3);
}

/** Four rounds of looking, reading, editing, checking and writing. One command in five can discard. */
function twentyCalls(cwd, turn) {
  return [0, 1, 2, 3].flatMap((round) => {
    const file_path = join(cwd, `turn-${turn}-${round}.js`);
    return [
      call("Write", { file_path, content: "step(1);\n" }),
      call("Read", { file_path }),
      call("Edit", { file_path, old_string: "step(1)", new_string: "step(2)" }),
      bash("git status --short"),
      bash(`echo ${round} > round.txt`),
    ];
  });
}

export async function benchTurn() {
  await using withPlugin = new World();
  await using without = new World();
  const contender = (world, client) => {
    const cwd = world.worktree(world.repo(), "work");
    client.api.thinking = () => sleep(1000);
    let turn = 0;
    return {
      before: () => backgroundDone(withPlugin),
      async run() {
        const args = ["--allowedTools", "Bash,Write,Read,Edit"];
        await client.prompt(cwd, "Go on.", { replies: twentyCalls(cwd, turn++), args });
        assert.deepEqual(client.api.toolResults.filter(({ failed }) => failed), []);
        return { code: 0 };
      },
    };
  };
  const times = await race(
    3,
    contender(withPlugin, await Client.withSteward(withPlugin)),
    contender(without, new Client(without)),
  );
  reportRatio("A turn of 20 tool calls in the real client", times, 1.03);
}
