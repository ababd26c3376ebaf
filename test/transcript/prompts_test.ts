import assert from "node:assert/strict";
import { join } from "node:path";
import { transcriptAt } from "../../lib/model/session/transcripts.ts";
import { readAllLive } from "../../lib/model/transcript/live_chain.ts";
import { readPrompts } from "../../lib/model/transcript/prompts.ts";
import { Transcript } from "../support/transcript.ts";
import { FIXTURES, World, write } from "../support/world.ts";

function promptsOf(transcript) {
  using world = new World();
  const path = write(join(world.root, "session.jsonl"), `${transcript}`);
  return readPrompts(transcriptAt("id", path)).map(({ text, reply }) => [text, reply]);
}

Deno.test("in every real transcript, the search finds the prompts that a full reading does", () => {
  let count = 0;
  for (const folder of ["transcripts", "codex"].map((name) => join(FIXTURES, name))) {
    for (const { name } of Deno.readDirSync(folder)) {
      if (!name.endsWith(".jsonl") || name === "session_index.jsonl") continue;
      const file = transcriptAt("id", join(folder, name));
      const typed = [...readAllLive(file)].filter((one) => one.from === "person" && !one.sidechain);
      assert.deepEqual(
        readPrompts(file).map(({ text }) => text),
        typed.map(({ text }) => text),
        name,
      );
      count += typed.length;
    }
  }
  assert.ok(count > 40);
});

Deno.test("a skill is a prompt, while a local command, a notification and a summary are not", () => {
  const command = (name, args = "") =>
    `<command-name>/${name}</command-name>\n<command-args>${args}</command-args>`;
  const transcript = new Transcript().prompt(command("clear"))
    .prompt("One").say("Started.").notify("task").say("It has ended.")
    .prompt(command("context")).compact()
    .prompt(command("review", "the cart")).bash("ls").say("Looks fine.")
    .prompt([{ type: "image" }, { type: "text", text: "Three" }]).bash("ls");
  assert.deepEqual(promptsOf(transcript), [
    ["One", "It has ended."],
    ["/review the cart", "Looks fine."],
    ["Three", undefined],
  ]);
});

Deno.test("the turns that the client's own rewind dropped have no number, and lend no reply", () => {
  const transcript = new Transcript().prompt("One").say("First.");
  const parentUuid = transcript.lines.at(-1).uuid;
  transcript.prompt("Two").say("Second.").prompt("Three").say("Third.")
    .prompt("Two again", { parentUuid }).say("Better.");
  assert.deepEqual(promptsOf(transcript), [["One", "First."], ["Two again", "Better."]]);
  transcript.prompt("Afresh", { parentUuid: null });
  assert.deepEqual(promptsOf(transcript), [["Afresh", undefined]]);
});
