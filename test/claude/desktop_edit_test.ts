import assert from "node:assert/strict";
import * as fc from "fast-check";
import { withArchivedFlag } from "../../lib/adapters/desktop/archived_flag.ts";

const edit = (text, archived = true) =>
  new TextDecoder("utf-8", { ignoreBOM: true })
    .decode(withArchivedFlag(new TextEncoder().encode(text), archived));

Deno.test("whatever surrounds the flag, only its value changes", async () => {
  const decoy = fc.constantFrom("isArchived", '"isArchived":false', '\\"}', "세션", {
    isArchived: false,
  });
  const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), decoy, fc.array(decoy));
  const space = fc.constantFrom("", " ", "\r\n\t ");
  const key = fc.oneof(fc.string(), fc.constantFrom('"isArchived', "isArchived "));
  const members = fc.array(
    fc.tuple(key.filter((name) => name !== "isArchived"), space, value)
      .map(([name, gap, held]) => `${JSON.stringify(name)}${gap}:${JSON.stringify(held)}`),
    { maxLength: 4 },
  );
  const flag = fc.constantFrom("true", "false", "null");
  await fc.assert(
    fc.property(
      members,
      members,
      space,
      flag,
      fc.boolean(),
      (before, after, gap, old, archived) => {
        const record = (held) =>
          `${gap}{${[...before, `"isArchived"${gap}:${gap}${held}`, ...after].join(`${gap},`)}}`;
        assert.equal(edit(record(old), archived), record(archived));
        const without = `{${before.join(",")}}`;
        assert.equal(edit(without).replace(/"isArchived":true,?/, ""), without);
      },
    ),
    { seed: 1, numRuns: 500 },
  );
});

Deno.test("an escaped key, a repeated key and a BOM are read as the app reads them", () => {
  assert.equal(edit('{"is\\u0041rchived":false}'), '{"is\\u0041rchived":true}');
  assert.equal(
    edit('{"isArchived":true,"isArchived":false}'),
    '{"isArchived":true,"isArchived":true}',
  );
  assert.equal(edit('\ufeff{"a":"é"}'), '\ufeff{"isArchived":true,"a":"é"}');
});

Deno.test("what cannot be edited safely is refused", () => {
  for (const text of ["", "[]", '{"isArchived":fal', '{"isArchived":"no"}']) {
    assert.throws(() => edit(text), { name: "StewardError" }, text);
  }
});
