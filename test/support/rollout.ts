// Codex sessions in a world: the real samples, moved to a folder and a time of the test's choice.

import { join } from "node:path";
import { FIXTURES, write } from "./world.ts";

export const SAMPLES = join(FIXTURES, "codex");

/** The ids of the samples. */
export const SAMPLE = {
  plain: "01a2ae14-eedf-7071-ae5b-143c0085658c",
  shell: "01a2ae15-b9b1-7e02-ae27-7ffa7e743f2a",
  compacted: "01a2ae16-4438-7db2-a133-00f47304b855",
  killed: "01a2ae17-540a-7f53-bb98-4fab89139e9f",
  moved: "01a2ae17-aaee-76b1-a7d5-14fbb5e24f42",
  older: "01a2ae1a-5f66-7a53-9e05-1005756747b1",
  parent: "01a2ae1b-7e80-7773-9852-8e759155f9a2",
  subagent: "01a2ae1b-7f0e-7681-98b1-0cafa3ac3203",
};

export function sampleName(id) {
  return [...Deno.readDirSync(SAMPLES)].find(({ name }) => name.includes(id)).name;
}

/** Puts a sample among a world's rollouts, with further `events` at its end. Gives its path. */
export function placeRollout(world, id, { cwd, idle = 0, events = [] }) {
  const name = sampleName(id);
  const time = new Date(Date.now() - idle);
  const lines = Deno.readTextFileSync(join(SAMPLES, name))
    .replace(/\/home\/dev\/code\/shop(-\w+)?/g, () => cwd.replaceAll("\\", "/"))
    .trim().split("\n").map((line) => JSON.parse(line));
  const path = write(
    join(world.places.codex, "sessions", "2026", "12", "25", name),
    [...lines, ...events.map((payload) => ({ ordinal: 99, type: "event_msg", payload }))]
      .map((line) => `${JSON.stringify({ ...line, timestamp: time.toISOString() })}\n`).join(""),
  );
  Deno.utimeSync(path, time, time);
  return path;
}

/** Leaves a session's lock file with no holder, as `kill -9` does. */
export function leaveLock(world, id) {
  return write(join(world.places.codex, "thread-writer-locks", `${id}.lock`), "");
}

/** Holds a session's lock as Codex does, until the result is disposed of. */
export function holdLock(world, id) {
  const file = Deno.openSync(leaveLock(world, id), { write: true });
  file.lockSync(true);
  return file;
}
