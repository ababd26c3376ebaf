import assert from "node:assert/strict";
import { join } from "node:path";
import { readTasks } from "../../lib/claude/tasks.ts";
import { FIXTURES, World, write } from "../support/world.ts";

Deno.test("tasks come from the stored list, or else from the transcript's calls", () => {
  using world = new World();
  const tasks = (name) =>
    readTasks(world.places, "s", join(FIXTURES, "transcripts", name)).map(({ subject, status }) =>
      `${subject}: ${status}`
    );
  assert.deepEqual(tasks("tasks.jsonl"), ["Write parser: completed", "Write docs: pending"]);
  assert.deepEqual(tasks("todowrite.jsonl"), ["Write parser: in_progress"]);

  const folder = join(world.places.config, "tasks", "s");
  write(join(folder, "2.json"), Deno.readFileSync(join(FIXTURES, "state", "task.json")));
  write(join(folder, "10.json"), "\0");
  assert.deepEqual(tasks("todowrite.jsonl"), ["Write docs: pending", "(unreadable): pending"]);
});
