// Sessions whose history is in several files.

import assert from "node:assert/strict";
import { findTranscript } from "../../lib/model/session/transcripts.ts";
import { readPrompts } from "../../lib/model/transcript/prompts.ts";
import { writeRollout } from "../support/rollout.ts";
import { Machines, read, refusal } from "./support.ts";

const [ID, REVERT, FORK] = [1, 2, 3].map((n) => `01a2ae14-000${n}-7000-8000-000000000000`);

const said = ({ places }, id) => readPrompts(findTranscript(places, id)).map(({ text }) => text);

async function carry(machines, id, ...flags) {
  await machines.pack(machines.laptop, [], id);
  return await machines.devbox.json([...machines.receiveArgs(), "--yes", ...flags]);
}

Deno.test("a session that was reverted since it was last sent arrives beside the earlier one", async () => {
  await using machines = new Machines();
  const { laptop, devbox, here: cwd } = machines;
  const first = writeRollout(laptop, { id: ID, cwd, prompts: ["zeppelin"] });
  const second = { id: ID, cwd, rolloutId: REVERT, base: first.after[0] };
  writeRollout(laptop, { ...second, prompts: [] });
  await carry(machines, ID);
  const { after } = writeRollout(laptop, { ...second, prompts: ["ibis", "walrus"] });
  writeRollout(laptop, { id: ID, cwd, rolloutId: FORK, base: after[0], prompts: ["ocelot"] });
  const { sessionId } = await carry(machines, ID, "--beside");
  assert.deepEqual(said(devbox, sessionId), ["zeppelin", "ibis", "ocelot"]);
  assert.deepEqual(said(devbox, ID), ["zeppelin"]);
  assert.match(
    await refusal(devbox, [...machines.receiveArgs(), "--yes"]),
    /earlier prompt.*--beside/,
  );
});

Deno.test("a fork brings its history, and leaves its origin as that has gone on here", async () => {
  await using machines = new Machines();
  const { laptop, devbox, here: cwd } = machines;
  const origin = writeRollout(laptop, { id: ID, cwd, prompts: ["zeppelin"] });
  const fork = writeRollout(laptop, { id: FORK, cwd, base: origin.after[0], prompts: ["quokka"] });
  await carry(machines, FORK);
  assert.deepEqual(said(devbox, FORK), ["zeppelin", "quokka"]);

  const goOn = (path, text) => {
    const item = { type: "UserMessage", content: [{ text }] };
    const line = { type: "event_msg", payload: { type: "item_completed", item } };
    Deno.writeTextFileSync(path, `${JSON.stringify(line)}\n`, { append: true });
  };
  const { path } = findTranscript(devbox.places, ID);
  goOn(path, "on the devbox");
  goOn(origin.path, "on the laptop");
  goOn(fork.path, "ibis");
  const before = read(path);
  await carry(machines, FORK);
  assert.deepEqual(said(devbox, FORK), ["zeppelin", "quokka", "ibis"]);
  assert.equal(read(path), before);
});
