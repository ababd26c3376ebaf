import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { listSnapshots, snapshotsPath } from "../../lib/store/snapshots/records.ts";
import { backgroundDone, fireHooks } from "../support/hooks.ts";
import { walk, World, write } from "../support/world.ts";
import { emptyScript, race, report, reportRatio } from "./measure.ts";

const ROUNDS = 41;

/** A pushed repository of this many files, with a few edits and a `.env`. */
function checkoutOf(world, count) {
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

const storedBytes = ({ places }) =>
  [...walk(snapshotsPath(places))].map((path) => Deno.statSync(path))
    .reduce((sum, { isFile, size }) => sum + (isFile ? size : 0), 0);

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
