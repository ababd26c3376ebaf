import assert from "node:assert/strict";
import { join } from "node:path";
import * as fc from "fast-check";
import { claudeTranscript } from "../../lib/adapters/agents/claude/transcript/files.ts";
import { finderOf, MAX_LINE_BYTES } from "../../lib/base/files/lines.ts";
import { readContextSize } from "../../lib/model/transcript/context_size.ts";
import { readEntries, readEntriesBackwards } from "../../lib/model/transcript/read.ts";
import { Transcript } from "../support/transcript.ts";
import { FIXTURES, World, write } from "../support/world.ts";

const fileAt = (path) => claudeTranscript("s", path);
const SEEDED = { seed: 5, numRuns: 120 };

const padding = fc.oneof(fc.nat(50), fc.integer({ min: 65_500, max: 65_540 }), fc.nat(140_000));
const sound = fc.tuple(fc.string({ unit: "grapheme" }), padding).map(([text, length]) =>
  JSON.stringify({ type: "user", message: { content: text + "x".repeat(length) } })
);
const anyLine = fc.oneof(
  sound,
  sound.map((line) => `${line}\r`),
  sound.map((line) => line.slice(0, -3)),
  fc.tuple(padding, sound).map(([length, line]) => "\0".repeat(length + 1) + line),
  fc.constantFrom("", " ", "null", "[]", "{}", "\0"),
  fc.json(),
);
const anyFile = fc.tuple(fc.array(anyLine, { maxLength: 8 }), fc.constantFrom("", "\n"))
  .map(([lines, ending]) => lines.join("\n") + ending);

Deno.test("the tail and the forward reader agree on entries, offsets and damage", async () => {
  using world = new World();
  await fc.assert(
    fc.property(anyFile, fc.nat(300_000), (content, maxBytes) => {
      const path = write(join(world.root, "any.jsonl"), content);
      const [ahead, behind] = [{ lines: 0 }, { lines: 0 }];
      const forwards = [...readEntries(fileAt(path), { damage: ahead })];
      assert.deepEqual(
        [...readEntriesBackwards(fileAt(path), { damage: behind })].reverse(),
        forwards,
      );
      assert.deepEqual(ahead, behind);

      const floor = Deno.statSync(path).size - maxBytes;
      const last = forwards.filter(({ offset }) => floor <= 0 || offset > floor);

      assert.deepEqual([...readEntriesBackwards(fileAt(path), { maxBytes })].reverse(), last);
    }),
    SEEDED,
  );
});

Deno.test("every sound line is read back as it was written", async () => {
  using world = new World();
  await fc.assert(
    fc.property(fc.array(sound, { maxLength: 6 }), (lines) => {
      const path = write(join(world.root, "sound.jsonl"), lines.join("\r\n"));
      assert.deepEqual(
        [...readEntries(fileAt(path))].map(({ text }) => text),
        lines.map((line) => JSON.parse(line).message.content),
      );
    }),
    SEEDED,
  );
});

Deno.test("the search in bytes finds what a search in text finds", async () => {
  const text = (minLength) => fc.string({ unit: fc.constantFrom("a", "b", '"', "한"), minLength });
  await fc.assert(
    fc.property(text(0), text(1).map((all) => all.slice(0, 3)), (hay, needle) => {
      assert.equal(finderOf(needle)(new TextEncoder().encode(hay)), hay.includes(needle));
    }),
    { seed: 5, numRuns: 1000 },
  );
});

Deno.test("skimming keeps every result's call and every error's words", () => {
  using world = new World();
  const long = 'said "is_error":true '.repeat(200);
  const path = new Transcript().prompt("Go").read("a", long).failing("make", long).say(long).save(
    world,
  );
  write(
    path,
    Deno.readTextFileSync(path).replaceAll(
      /"type":"tool_result",("tool_use_id":"\w+")/g,
      '$1,"type":"tool_result"',
    ),
  );
  const results = (skim) =>
    [...readEntries(fileAt(path), { skim })].flatMap((entry) => entry.results ?? []);
  const [read, failed] = results(false);
  assert.equal(read.text, long);
  assert.deepEqual(results(true), [{ ...read, text: "" }, failed]);
});

Deno.test("a line past the limit, a run of NULs and a torn last line are counted and stop nothing", () => {
  using world = new World();
  const [prompt, reply] = new Transcript().prompt("Go").at(1234).say("Done").toString().split("\n");
  const huge = JSON.stringify({ type: "user", filler: "x".repeat(MAX_LINE_BYTES) });
  const path = write(
    join(world.root, "t.jsonl"),
    `\ufeff${prompt}\n${"\0".repeat(5000)}${reply}\n${huge}\n${reply.slice(0, -9)}`,
  );
  const damage = { lines: 0 };
  assert.deepEqual([...readEntries(fileAt(path), { damage })].map(({ kind }) => kind), [
    "prompt",
    "reply",
  ]);
  assert.equal(damage.lines, 3);
  assert.equal(readContextSize(fileAt(path), Infinity).tokens, 1234);
  assert.equal(readContextSize(fileAt(path), 1_000_000), undefined);
});

Deno.test("the context's size passes over subagents, errors and a fork's zeroed copy", () => {
  using world = new World();
  const session = new Transcript().prompt("Go").at(90_000).say("Done");
  const size = () => readContextSize(fileAt(session.save(world)), Infinity).tokens;
  const reply = (input_tokens, fields) =>
    session.line({
      type: "assistant",
      message: { model: "m", usage: { input_tokens } },
      ...fields,
    });
  reply(7000, { isSidechain: true }).apiError();
  assert.equal(size(), 90_000);
  session.compact({ after: 2600 });
  reply(0);
  assert.equal(size(), 2600);
});

Deno.test("no line that the real client wrote counts as damage", () => {
  const folder = join(FIXTURES, "transcripts");
  const files = [...Deno.readDirSync(folder)].filter(({ isFile }) => isFile);
  assert.ok(files.length > 10);
  for (const { name } of files) {
    const lines = Deno.readTextFileSync(join(folder, name)).trimEnd().split("\n");
    const damage = { lines: 0 };
    const entries = [...readEntries(fileAt(join(folder, name)), { damage })];
    assert.deepEqual([entries.length, damage.lines], [lines.length, 0], name);
  }
});
