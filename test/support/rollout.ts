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

/**
 * Writes a rollout with one turn for each prompt, in the shape that Codex gives a fork or a revert.
 * Gives its `path`, and for each turn the `history_base` that ends with it.
 */
export function writeRollout(world, { id, rolloutId = id, base, cwd = world.home, prompts }) {
  const name = `rollout-2026-12-25T12-00-00-${id}${rolloutId === id ? "" : `_${rolloutId}`}.jsonl`;
  let [text, ordinal] = ["", base?.end_ordinal_exclusive ?? 0];
  const add = (type, payload) => {
    const timestamp = new Date(world.clock++ * 1000).toISOString();
    text += `${JSON.stringify({ timestamp, ordinal: ordinal++, type, payload })}\n`;
  };
  add("session_meta", { id, cwd, history_base: base });
  const after = prompts.map((prompt) => {
    for (const [type, said] of [["UserMessage", prompt], ["AgentMessage", "Done."]]) {
      const item = { type, content: [{ text: said }] };
      add("event_msg", { type: "item_completed", turn_id: `turn-${prompt.length}`, item });
    }
    const end_byte_offset = new TextEncoder().encode(text).length;
    return { thread_id: rolloutId, end_ordinal_exclusive: ordinal, end_byte_offset };
  });
  return {
    path: write(join(world.places.codex, "sessions", "2026", "12", "25", name), text),
    after,
  };
}
