import assert from "node:assert/strict";
import { join } from "node:path";
import { observe } from "../../lib/model/session/observation.ts";
import { claudeTranscript } from "../../lib/adapters/agents/claude/transcript/files.ts";
import { readBackgroundTasks } from "../../lib/model/session/open_work.ts";
import { Transcript } from "../support/transcript.ts";
import { FIXTURES, World, write } from "../support/world.ts";

Deno.test("a real session's background tasks run until their notifications come", () => {
  using world = new World();
  const path = join(FIXTURES, "transcripts", "subagent-background.jsonl");
  assert.deepEqual(readBackgroundTasks(world.places, "s", claudeTranscript("s", path)), []);
  const text = Deno.readTextFileSync(path);
  const early = write(
    join(world.root, "t.jsonl"),
    text.slice(0, text.indexOf("<task-notification>")),
  );
  const [agent, shell] = readBackgroundTasks(world.places, "s", claudeTranscript("s", early));
  assert.deepEqual([agent.kind, agent.description, shell.kind, shell.command], [
    "subagent",
    "Look around",
    "shell",
    "sleep 2",
  ]);
  assert.match(shell.outputFile, /tasks\/bxr0iwvr6\.output$/);
});

Deno.test("the client's list overrules what came before it, and not what came after", () => {
  using world = new World();
  const session = new Transcript().background("lost", "a").background("kept", "b");
  const { sessionId } = session;
  const running = () =>
    readBackgroundTasks(world.places, sessionId, claudeTranscript(sessionId, session.save(world)))
      .map(({ id }) => id);
  const background_tasks = ["kept", "unseen"].map((id) => ({
    id,
    type: "shell",
    status: "running",
  }));
  observe(world.places, { sessionId, raw: { background_tasks } }, session.time);
  assert.deepEqual(running(), ["kept", "unseen"]);
  session.notify("unseen").background("new", "c").call("TaskStop", { task_id: "kept" });
  assert.deepEqual(running(), ["new"]);
});

Deno.test("older clients' tasks end when the model has asked after them, or stopped them", () => {
  using world = new World();
  const running = (version) => {
    const path = join(FIXTURES, "transcripts", `background-${version}.jsonl`);
    return readBackgroundTasks(world.places, "s", claudeTranscript("s", path)).map(({ command }) =>
      command
    );
  };
  // This client records no end that the model did not ask about.
  assert.deepEqual(running("1.0.128"), ["sleep 1; echo hi", "sleep 21"]);
  assert.deepEqual(running("2.0.77"), []);
});
