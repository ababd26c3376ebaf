// Forks and reverts. test/client/codex_test.ts has the same in the real Codex.

import assert from "node:assert/strict";
import { basename, join } from "node:path";
import { searchSessions } from "../../lib/commands/find/find.ts";
import { composeHandoff } from "../../lib/commands/resume/handoff.ts";
import { handoffFromTranscript } from "../../lib/model/handoff/from_transcript.ts";
import { findTranscript, transcriptAt } from "../../lib/model/session/transcripts.ts";
import { readPrompts } from "../../lib/model/transcript/prompts.ts";
import { readEntries, readEntriesBackwards } from "../../lib/model/transcript/read.ts";
import { readSummary } from "../../lib/model/transcript/summary.ts";
import { listSessionFiles } from "../../lib/store/transcripts/session_files.ts";
import { writeRollout } from "../support/rollout.ts";
import { World, write } from "../support/world.ts";

const [ID, REVERT, FORK] = [1, 2, 3].map((n) => `01a2ae14-000${n}-7000-8000-000000000000`);

/** A session that took back a turn and went on, and a fork of it from before its last turn. */
function family(world) {
  const first = writeRollout(world, { id: ID, prompts: ["zéppelin", "walrus"] });
  const prompts = ["ocelot", "ibis"];
  const revert = writeRollout(world, { id: ID, rolloutId: REVERT, base: first.after[0], prompts });
  const fork = writeRollout(world, { id: FORK, base: revert.after[0], prompts: ["quokka"] });
  return { first, revert, fork };
}

const said = (file) => readPrompts(file).map(({ text }) => text);
const search = ({ places, home }, ...words) => searchSessions(places, { words, cwd: home });

Deno.test("a transcript starts with the history that it points at, archived or not", () => {
  using world = new World();
  const { first, revert, fork } = family(world);
  assert.deepEqual(said(findTranscript(world.places, ID)), ["zéppelin", "ocelot", "ibis"]);
  const { files } = listSessionFiles(world.places, findTranscript(world.places, FORK));
  assert.deepEqual(files.map(({ path }) => path), [fork.path, first.path, revert.path]);

  for (const { path } of [first, revert]) {
    Deno.renameSync(path, write(join(world.places.codex, "archived_sessions", basename(path)), ""));
  }
  const file = transcriptAt(FORK, fork.path);
  assert.deepEqual(said(file), ["zéppelin", "ocelot", "quokka"]);
  const all = [...readEntries(file)];
  assert.deepEqual(all.map(({ copiedFrom }) => copiedFrom === ID).lastIndexOf(true), 5);
  for (const [index, { offset }] of all.entries()) {
    assert.deepEqual([...readEntries(file, { from: offset })], all.slice(index));
    const before = [...readEntriesBackwards(file, { before: offset })];
    assert.deepEqual(before.reverse(), all.slice(0, index));
    const maxBytes = Deno.statSync(fork.path).size - offset + 1;
    assert.deepEqual([...readEntriesBackwards(file, { maxBytes })].reverse(), all.slice(index));
  }
});

Deno.test("a revert of the first turn leaves no history", () => {
  using world = new World();
  writeRollout(world, { id: ID, prompts: ["walrus"] });
  writeRollout(world, { id: ID, rolloutId: REVERT, prompts: [] });
  assert.deepEqual(said(findTranscript(world.places, ID)), []);
});

Deno.test("find counts a shared line once, and finds a turn that was taken back", async () => {
  using world = new World();
  family(world);
  const found = async (...words) =>
    (await search(world, ...words)).hits.map((hit) => [hit.sessionId, hit.matchCount]);
  assert.deepEqual(await found("zéppelin"), [[ID, 1]]);
  assert.deepEqual(await found("walrus"), [[ID, 1]]);
  assert.deepEqual(await found("zéppelin", "quokka"), [[FORK, 2]]);
  assert.deepEqual(await found("ibis", "quokka"), []);
});

Deno.test("history that is gone, or that points at itself, is said to be missing", async () => {
  using world = new World();
  const { first, fork } = family(world);
  Deno.removeSync(first.path);
  assert.match((await search(world, "zéppelin")).problems.join(), /The start of .* not searched/);
  const { text } = await handoffFromTranscript(findTranscript(world.places, FORK));
  assert.match(text, /ocelot[^]*Its start is missing/);

  writeRollout(world, { id: FORK, base: fork.after[0], prompts: ["quokka"] });
  assert.equal(findTranscript(world.places, FORK).lacksStart, true);
});

Deno.test("work that is handed on keeps its title until the user gives it another", async () => {
  using world = new World();
  const { path } = writeRollout(world, { id: ID, prompts: ["walrus"] });
  const title = 'Mend the "refund" page';
  for (const os of ["linux", "windows"]) {
    const { prompt } = await composeHandoff(world.places, transcriptAt(ID, path), title, os);
    writeRollout(world, { id: FORK, prompts: [prompt] });
    const titleAfter = (...names) => {
      const lines = names.map((thread_name) => JSON.stringify({ id: FORK, thread_name }));
      write(join(world.places.codex, "session_index.jsonl"), lines.join("\n"));
      return readSummary(findTranscript(world.places, FORK)).title;
    };
    assert.deepEqual(
      [titleAfter(), titleAfter("Check notes"), titleAfter("Check notes", "Mine")],
      [title, title, "Mine"],
    );
  }
});
