import assert from "node:assert/strict";
import { join } from "node:path";
import { writeFleet } from "../support/fleet.ts";
import { Transcript } from "../support/transcript.ts";
import { PROJECT, World } from "../support/world.ts";
import { peakMemory, race, report, reportRatio } from "./measure.ts";

const WORD = "zeppelin";
const SHORT_WORD = "redis";

/** A fleet in which one session in fifty ends with the words. Gives a contender for each tool. */
async function fleetWithWords(world, scale) {
  const fleet = writeFleet(world.places, { sessions: 158 * scale, bytes: 500e6 * scale });
  const chosen = fleet.filter((_, index) => index % 50 === 7);
  for (const { sessionId, cwd, path } of chosen) {
    const ending = new Transcript({ sessionId, cwd }).prompt("Does the Zeppelin need Redis?");
    Deno.writeTextFileSync(path, `${ending}`, { append: true });
  }
  const ids = (list) => list.map(({ sessionId }) => sessionId).sort();
  assert.deepEqual(ids(await world.json(["find", WORD, "--limit", "99"])), ids(chosen));
  return {
    find: (word) => () => world.steward(["find", word]),
    rg: (word) => () => world.spawn("rg", ["-il", word, world.places.projects]).finished,
    memory: (word) => peakMemory(world, [join(PROJECT, "scripts", "steward.ts"), "find", word]),
  };
}

export async function benchFind() {
  using world = new World();
  const { find, rg, memory } = await fleetWithWords(world, 1);
  reportRatio("find, a rare word in 500 MB", await race(11, find(WORD), rg(WORD)), 5);
  reportRatio("  a word of five letters", await race(11, find(SHORT_WORD), rg(SHORT_WORD)), 5);
  report("  peak memory", [], await memory(WORD), "MB", 200);
  report("  peak memory, a word in most messages", [], await memory("static"), "MB", 200);

  using larger = new World();
  const tenfold = await fleetWithWords(larger, 10);
  reportRatio("  ten times the fleet", await race(3, tenfold.find(WORD), find(WORD)), 11);
  report("  peak memory there", [], await tenfold.memory(WORD), "MB", 200);
}
