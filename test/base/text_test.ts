import assert from "node:assert/strict";
import * as fc from "fast-check";
import { parsePs, parseTasklist } from "../../lib/base/process/table.ts";
import {
  codeBlock,
  harmless,
  harmlessJson,
  redactUrls,
  shellWord,
} from "../../lib/base/text/escape.ts";
import { slugify } from "../../lib/base/text/format.ts";
import { lacks, WINDOWS, World } from "../support/world.ts";

const SEEDED = { seed: 1, numRuns: 300 };
const awkward = fc.array(fc.constantFrom(..."a1 =~$`'\"\\;*!{},#\n\r\x1b\u009b\u202e세😀"), {
  maxLength: 10,
})
  .map((characters) => characters.join(""));

Deno.test(
  "a shell reads any quoted word back as it was",
  { ignore: WINDOWS || lacks("bash") },
  async () => {
    using world = new World();
    const words = await fc.sample(awkward, SEEDED);
    const command = `printf '%s\\0' ${words.map((word) => shellWord(word)).join(" ")}`;
    assert.equal(harmless(command), command);
    const { stdout } = await world.spawn("bash", ["-c", command]).finished;
    assert.deepEqual(stdout.split("\0").slice(0, -1), words);
  },
);

Deno.test("PowerShell's words double every kind of single quote", () => {
  assert.equal(shellWord("C:\\it's \u2019$x", "windows"), "'C:\\it''s \u2019\u2019$x'");
});

Deno.test("harmless text and JSON hold no control character, and the JSON keeps its value", async () => {
  await fc.assert(
    fc.property(awkward, (text) => {
      assert.doesNotMatch(harmless(text) + harmlessJson({ text }), /[\p{Cc}\u202e]/u);
      assert.deepEqual(JSON.parse(harmlessJson({ text }, 2)), { text });
    }),
    SEEDED,
  );
});

Deno.test("credentials in a URL are hidden, and an ssh user is not", () => {
  assert.equal(
    redactUrls("at 'https://me:p@ss@host/a' https://token@host ssh://git@host/a me@host"),
    "at 'https://***@host/a' https://***@host ssh://git@host/a me@host",
  );
});

Deno.test("a fenced block cannot be closed from within", () => {
  assert.equal(codeBlock("````\nx"), "`````\n````\nx\n`````");
});

Deno.test("a slug keeps any script, and nothing that a path minds", () => {
  assert.equal(slugify("../세션 정리: A/B?"), "세션-정리-a-b");
});

Deno.test("the output of ps and of tasklist is understood", () => {
  const now = 1_000_000_000;
  assert.deepEqual(parsePs("  1 0 Ss 2-03:04:05\n 22 1 R+ 00:07\n 33 1 Z 00:01\n", now), [
    { pid: 1, parent: 0, startedAt: now - 183_845_000 },
    { pid: 22, parent: 1, startedAt: now - 7000 },
  ]);
  assert.deepEqual(parseTasklist('"a,""b.exe","404","Console","1","1,024 K"\r\n'), [{ pid: 404 }]);
});
