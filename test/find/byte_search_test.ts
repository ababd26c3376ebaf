import assert from "node:assert/strict";
import { join } from "node:path";
import * as fc from "fast-check";
import { byteSearchFor } from "../../lib/commands/find/byte_search.ts";
import { patternOf } from "../../lib/commands/find/spelling.ts";
import { linesFound, MAX_LINE_BYTES } from "../../lib/base/files/lines.ts";
import { World, write } from "../support/world.ts";

const encode = (text) => new TextEncoder().encode(text);
const escape = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** As JavaScript, Python, .NET and PHP write a string, and a string of JSON within one. */
const WRITERS = [
  JSON.stringify,
  (text) => JSON.stringify(text).replace(/[^ -~]/g, escape),
  (text) =>
    JSON.stringify(text).replace(
      /[^ -~]|[<&+]/g,
      (one) => `\\u${escape(one).slice(2).toUpperCase()}`,
    ),
  (text) => JSON.stringify(text).replaceAll("/", "\\/"),
  (text) => JSON.stringify(JSON.stringify(text)),
];
const CHANGES = [
  (text) => text,
  (text) => text.toUpperCase(),
  (text) => text.toLowerCase(),
  (text) => text.normalize("NFD"),
  (text) => text.replaceAll(" ", "\r\n\t"),
];

Deno.test("a phrase is found in any case and form, however its JSON is written", () => {
  const unit = fc.constantFrom(...'abIzZ09_ -."\\/<&+([*\x1béÉßΣσςЖжİ환불退款😀𐐀');
  const text = (minLength) => fc.string({ unit, minLength, maxLength: 40, size: "medium" });
  fc.assert(
    fc.property(
      text(0),
      text(1).filter((one) => one.trim() !== ""),
      text(0),
      fc.constantFrom(...CHANGES),
      fc.constantFrom(...WRITERS),
      (before, phrase, after, change, toJson) => {
        const said = before + change(phrase) + after;
        assert.match(said, patternOf(phrase));
        assert.ok(byteSearchFor(phrase)(encode(toJson(said)), 0) >= 0);
      },
    ),
    { seed: 1, numRuns: 600 },
  );
});

Deno.test("only the lines with the word are given, wherever the blocks end", () => {
  using world = new World();
  for (const word of ["zep", "zeppelin"]) {
    const lines = Array.from({ length: 3000 }, (_, index) => {
      const filler = "zeBpelin ".repeat(index === 1500 ? 150_000 : index % 97);
      return `${index}${filler}${index % 3 === 0 || index === 2999 ? word : ""}`;
    });
    const path = write(join(world.root, "lines"), lines.join("\n"));
    const found = linesFound(path, byteSearchFor(word))
      .map(({ bytes }) => new TextDecoder().decode(bytes));
    assert.deepEqual([...found], lines.filter((line) => line.includes(word)));
  }
});

Deno.test("a short word is found across the end of a stretch", () => {
  const search = byteSearchFor("zep");
  for (let at = 8185; at < 8200; at++) assert.equal(search(encode(`${" ".repeat(at)}ZEP`), 0), at);
});

Deno.test("a line that is too long to search is given without its bytes", () => {
  using world = new World();
  const path = write(join(world.root, "lines"), `${"x".repeat(MAX_LINE_BYTES + 1)}\n\nword\n`);
  const lengths = (word) =>
    [...linesFound(path, byteSearchFor(word))].map((one) => one.bytes?.length);
  assert.deepEqual(lengths("word"), [undefined, 4]);
  assert.deepEqual(lengths('"'), [undefined, 4]);
});
