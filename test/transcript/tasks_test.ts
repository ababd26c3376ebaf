import assert from "node:assert/strict";
import { join } from "node:path";
import { claudeTranscript } from "../../lib/adapters/agents/claude/transcript/files.ts";
import { readHistory } from "../../lib/model/session/history.ts";
import { tasksOf } from "../../lib/model/session/open_work.ts";
import { FIXTURES, World, write } from "../support/world.ts";

Deno.test("tasks come from the stored list, or else from the transcript's calls", () => {
  using world = new World();
  const tasks = (name) =>
    tasksOf(
      world.places,
      "s",
      readHistory(claudeTranscript("s", join(FIXTURES, "transcripts", name))).tasks,
    ).map(({ subject, status }) => `${subject}: ${status}`);
  assert.deepEqual(tasks("tasks.jsonl"), ["Write parser: completed", "Write docs: pending"]);
  assert.deepEqual(tasks("todowrite.jsonl"), ["Write parser: in_progress"]);

  const folder = join(world.places.config, "tasks", "s");
  write(join(folder, "2.json"), Deno.readFileSync(join(FIXTURES, "state", "task.json")));
  write(join(folder, "10.json"), "\0");
  assert.deepEqual(tasks("todowrite.jsonl"), ["Write docs: pending", "(unreadable): pending"]);
});
