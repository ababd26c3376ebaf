import assert from "node:assert/strict";
import { join } from "node:path";
import { expireMarks, readTurnMarks } from "../../lib/store/prompts/log.ts";
import { findEnd } from "../../lib/store/prompts/turns.ts";
import { read } from "../snapshot/support.ts";
import { FIXTURES, World, write } from "../support/world.ts";

Deno.test("a log of version 1 is read past a torn line, and its old marks expire", () => {
  using world = new World();
  const series = { folder: world.root };
  write(
    join(world.root, "turns.jsonl"),
    `${read(join(FIXTURES, "formats", "turns-v1.jsonl"))}{"ki`,
  );
  const marks = readTurnMarks(series);
  assert.deepEqual(marks.map(({ kind }) => kind), ["prompt", "stop", "rewind"]);
  assert.equal(findEnd(marks, marks[0]).snapshotId, "77b0e4a1");
  expireMarks(series, marks[1].at);
  assert.deepEqual(readTurnMarks(series), marks.slice(1));
});

Deno.test("a turn ends at its last stop, and not at the late stop of the turn before", () => {
  const marks = [["prompt", 1], ["prompt", 2], ["stop", 1], ["stop", 2], ["stop", "notified"]]
    .map(([kind, turnId]) => ({ kind, turnId, sessionId: "one" }));
  assert.equal(findEnd(marks, marks[0]), marks[1]);
  assert.equal(findEnd(marks.slice(0, 3), marks[1]), undefined);
  assert.equal(findEnd(marks, marks[1]), marks[4]);
});
