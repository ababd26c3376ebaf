import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { listSnapshots } from "../../lib/store/snapshots/records.ts";
import { DAY } from "../../lib/base/clock.ts";
import { storeSize } from "../../lib/store/objects/repository.ts";
import { isUpkeepDue } from "../../lib/store/upkeep/schedule.ts";
import { tidyStore } from "../../lib/store/upkeep/upkeep.ts";
import { occasionIn, take } from "../snapshot/support.ts";
import { addRows, openDatabase } from "../support/database.ts";
import { backgroundDone, fireHooks } from "../support/hooks.ts";
import { World, write } from "../support/world.ts";
import { emptyScript, race, report, reportRatio } from "./measure.ts";

const ROUNDS = 41;

/** A pushed repository of this many files, with a few edits and a `.env`. */
export function checkoutOf(world, count) {
  const files = Object.fromEntries(
    Array.from({ length: count }, (_, at) => [`src/part-${at % 200}/file-${at}.js`, `// ${at}\n`]),
  );
  const { path } = world.repo("app", { files });
  const edit = (text) =>
    [0, 1, 2].map((at) => write(join(path, `src/part-${at}/file-${at}.js`), text.repeat(50)));
  edit("An edit.\n");
  write(join(path, ".env"), "KEY=1\n");
  return { cwd: path, edit };
}

const storedBytes = ({ places }) => storeSize(places);

export async function benchSnapshots() {
  using world = new World();
  const { cwd, edit } = checkoutOf(world, 5000);
  // Git reads again the files that are as new as its index.
  await sleep(1100);
  world.git(cwd, "status");
  const fire = (event, fields) => async () => {
    await fireHooks(world, event, { cwd, ...fields }, { detached: true });
    return { code: 0 };
  };
  const call = (command) => fire("PreToolUse", { tool_name: "Bash", tool_input: { command } });
  const status = () => world.spawn("git", ["status", "--ignored"], { cwd }).finished;
  const [harmless, reset, empty, plain] = await race(
    ROUNDS,
    call("ls -la"),
    call("git reset --hard"),
    emptyScript(world),
    status,
  );
  reportRatio("Before a harmless command, both hooks", [harmless, empty], 0.5);
  reportRatio("Before a reset, nothing new", [reset, 2 * empty + plain], 1);

  const prompt = {
    before: () => backgroundDone(world),
    run: fire("UserPromptSubmit", { prompt: "Go on." }),
  };
  const quietEmpty = { before: prompt.before, run: emptyScript(world) };
  reportRatio("All that a prompt waits for", await race(ROUNDS, prompt, quietEmpty), 2);

  const before = storedBytes(world);
  edit("Another edit.\n");
  assert.ok((await world.json(["snapshot", cwd])).isNew);
  report("A snapshot of three edits adds", [], (storedBytes(world) - before) / 1000, "kB", 10);
}

/** A batch of tools ends every three seconds, for a minute and a half. */
export async function benchLargeCheckout() {
  using world = new World();
  const { cwd, edit } = checkoutOf(world, 100_000);
  await sleep(1100);
  world.git(cwd, "status");
  const log = join(world.root, "times");
  world.shadow("deno", `exec /usr/bin/time -p -a -o "${log}" "${Deno.execPath()}" "$@"`);
  const started = performance.now();
  const runs = [];
  let [running, most] = [0, 0];
  for (let batch = 0; batch < 30; batch++) {
    edit(`Edit ${batch}.\n`);
    most = Math.max(most, ++running);
    const fields = { cwd, tool_calls: [{ tool_name: "Edit", tool_input: {} }] };
    runs.push(fireHooks(world, "PostToolBatch", fields).finally(() => running--));
    await sleep(3000);
  }
  await Promise.all(runs);
  const seconds = [...Deno.readTextFileSync(log).matchAll(/^(?:user|sys) +([\d.]+)/gm)]
    .reduce((sum, [, time]) => sum + Number(time), 0);
  const share = seconds / (performance.now() - started) * 1000;
  report(
    `100,000 files, ${listSnapshots(world.places).length} snapshots`,
    [],
    share,
    "of a core",
    0.1,
  );
  report("  most processes at once", [], most, "", 3);
}

/** A database of 20 MB gains a row, and is saved, four times a day for a month. */
export async function benchMonth() {
  using world = new World();
  const { path } = world.repo();
  const file = write(join(path, "notes", "dev.sqlite"), "");
  using database = openDatabase(file, { mode: "MEMORY" });
  database.exec("BEGIN");
  while (Deno.statSync(file).size < 19_000_000) addRows(database, 500);
  database.exec("COMMIT");
  let most = 0;
  for (let turn = 0; turn < 120; turn++) {
    const occasion = { now: Date.UTC(2030, 0, 7) + turn * DAY / 4, reason: "prompt" };
    addRows(database, 1);
    await take(world, path, occasion);
    most = Math.max(most, storedBytes(world));
    if (isUpkeepDue(world.places, occasion.now)) await tidyStore(occasionIn(world, occasion));
  }
  report("A month with a 20 MB database", [], storedBytes(world) / 1e6, "MB", 100);
  report("  at the most", [], most / 1e6, "MB", 100);
}

/** Listing and taking, with 100 snapshots and with 1,000. */
export async function benchManySnapshots() {
  const times = [];
  for (const count of [100, 1000]) {
    using world = new World();
    const { path } = world.repo();
    let turn = 0;
    const edit = () =>
      Deno.writeTextFileSync(join(path, "draft.md"), `${turn++}\n`, { append: true });
    while (turn < count) {
      edit();
      await take(world, path);
      if (isUpkeepDue(world.places, Date.now())) await tidyStore(occasionIn(world));
    }
    await tidyStore(occasionIn(world), { isAsked: true });
    const run = (...args) => () => world.steward(["snapshot", ...args, path]);
    times.push(await race(9, run("--list"), { before: edit, run: run() }));
  }
  reportRatio("Listing ten times the snapshots", [times[1][0], times[0][0]], 10);
  reportRatio("Taking one more", [times[1][1], times[0][1]], 10);
}
