import assert from "node:assert/strict";
import { join } from "node:path";
import { Desk } from "../support/sessions.ts";
import { PROJECT, write } from "../support/world.ts";
import { peakMemory, race, report, reportRatio } from "./measure.ts";

/** Parks small files that exist nowhere else and all differ, which is the most to save. */
export async function benchPark(files) {
  await using desk = new Desk();
  const session = desk.pushed();
  const { path } = session;
  for (let n = 0; n < files; n++) {
    write(join(path, "notes", `${Math.floor(n / 100)}`, `${n}.txt`), `line ${n}\n`.repeat(50));
  }
  const sweep = () => desk.steward(["sweep", "--json"]);
  const [before] = await race(3, sweep);

  const copy = ["-c", 'cp -a "$0" "$1" && rm -r "$1"', path, join(desk.root, "copy")];
  const [plain] = await race(1, () => desk.spawn("sh", copy).finished);
  const started = performance.now();
  const memory = await peakMemory(desk, [join(PROJECT, "scripts", "steward.ts"), "park", path]);
  const parking = (performance.now() - started) / 1000;
  await desk.json(["restore", path]);
  assert.ok((await desk.row(session)).safe);
  const [after] = await race(3, sweep);

  reportRatio(`park, ${files} small files`, [parking, plain], 3);
  report("  its peak memory", [], memory, "MB", 250);
  reportRatio("  the sweep after restoring them", [after, before], 2);
}
