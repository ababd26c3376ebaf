import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { Conversation } from "../rewind/support.ts";
import { World } from "../support/world.ts";
import { emptyScript, race, reportRatio } from "./measure.ts";
import { checkoutOf } from "./snapshots.ts";

const ROUNDS = 15;

/** Twenty turns in 5,000 files, each of which edits three and adds `bytes` to the transcript. */
async function sessionIn(world, bytes) {
  const { cwd, edit } = checkoutOf(world, 5000);
  // Git reads again the files that are as new as its index.
  await sleep(1100);
  world.git(cwd, "status");
  const session = new Conversation(world, cwd);
  const output = "A line of a file that the model has read.\n".repeat(500);
  for (let turn = 1; turn <= 20; turn++) {
    await session.turn(`Step ${turn}`, () => {
      for (let size = 0; size < bytes; size += output.length) {
        session.transcript.bash("cat", output);
      }
      edit(`Edit ${turn}.\n`);
    });
  }
  return { cwd, edit, id: session.id };
}

export async function benchShow() {
  using world = new World();
  const { cwd, id } = await sessionIn(world, 2.4e6);
  assert.equal((await world.json(["show", id])).prompts[19].files.length, 3);
  const [byId, byPath, empty, diff] = await race(
    ROUNDS,
    () => world.steward(["show", id]),
    () => world.steward(["show", cwd]),
    emptyScript(world),
    () => world.spawn("git", ["diff"], { cwd }).finished,
  );
  reportRatio("show, a transcript of 50 MB", [byId, empty + diff], 3);
  reportRatio("  named by its checkout", [byPath, empty + diff], 3);
}

export async function benchRewind() {
  using world = new World();
  const { cwd, edit, id } = await sessionIn(world, 0);
  let edits = 0;
  const before = () => edit(`Later edit ${++edits}.\n`);
  const times = await race(
    ROUNDS,
    { before, run: () => world.steward(["rewind", id, "--before", "10", "--yes"]) },
    { before, run: () => world.steward(["snapshot", cwd]) },
  );
  reportRatio("rewind, three files in 5,000", times, 2);
}
