import assert from "node:assert/strict";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { PROJECT, World, write } from "../support/world.ts";

const LIBRARY = pathToFileURL(join(PROJECT, "lib", "base", "two_threads.ts")).href;

/** Runs a job in which the first thread waits until the second has taken an input. */
async function share(world, name, onSecondThread) {
  const file = write(
    join(world.root, `${name}.ts`),
    `import { onTwoThreads } from "${LIBRARY}";
    export const run = onTwoThreads(import.meta.url, 2, ([number, taken]) => {
      if (self.name !== import.meta.url) {
        Atomics.wait(taken, 0, 0);
        return "first " + number;
      }
      Atomics.store(taken, 0, 1);
      Atomics.notify(taken, 0);
      ${onSecondThread}
    });`,
  );
  const { run } = await import(pathToFileURL(file).href);
  const taken = new Int32Array(new SharedArrayBuffer(4));
  return await run([0, 1, 2].map((number) => [number, taken]));
}

Deno.test("two threads give their outputs in order, and the first makes up for a failed second", async () => {
  using world = new World();
  const shared = await share(world, "sound", 'return "second " + number;');
  assert.deepEqual(shared.map((output) => output.at(-1)), ["0", "1", "2"]);
  assert.ok(shared.some((output) => output.startsWith("second")));

  const alone = await share(world, "failing", 'throw new Error("broken");');
  assert.deepEqual(alone, ["first 0", "first 1", "first 2"]);
});
