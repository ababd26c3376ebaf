// Timing whole processes, side by side.

import assert from "node:assert/strict";
import { join } from "node:path";
import { write } from "../support/world.ts";

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/**
 * Runs each contender in turn, round after round, so that a slow minute is slow for all of them.
 * Gives the median seconds of each. The first round only warms the caches.
 */
export async function race(rounds, ...contenders) {
  const times = contenders.map(() => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, contender] of contenders.entries()) {
      const { before = () => {}, run = contender } = contender;
      await before();
      const started = performance.now();
      const { code, stderr } = await run();
      if (round > 0) times[index].push((performance.now() - started) / 1000);
      assert.equal(code, 0, stderr);
    }
  }
  return times.map(median);
}

/** A contender that only starts Deno. */
export function emptyScript(world) {
  const script = write(join(world.root, "empty.ts"), "");
  return () => world.spawn(Deno.execPath(), ["run", "--no-config", script]).finished;
}

/** The peak memory of a command's largest process, in MB, where `time` can tell it. */
export async function peakMemory(world, command) {
  const linux = Deno.build.os === "linux";
  const { stderr } = await world.spawn("/usr/bin/time", [linux ? "-v" : "-l", ...command]).finished;
  const [, kilobytes, bytes] = stderr.match(
    /resident set size \(kbytes\): (\d+)|(\d+) +maximum resident/,
  );
  return (kilobytes ? kilobytes * 1024 : Number(bytes)) / 1e6;
}

/** Prints one row of the results. */
export function report(work, [own, other], figure, unit, target) {
  const seconds = own === undefined ? "" : `${own.toFixed(3)} s against ${other.toFixed(3)} s`;
  const verdict = `${figure <= target ? "within" : "MISSES"} ${target}`;
  console.log(
    `${work.padEnd(44)}${seconds.padEnd(28)}${`${figure.toFixed(2)} ${unit}`.padEnd(16)}${verdict}`,
  );
}

export function reportRatio(work, [own, other], target) {
  report(work, [own, other], own / other, "times", target);
}
