import assert from "node:assert/strict";
import * as fc from "fast-check";
import { listCalls } from "../../lib/guard/calls.ts";
import { parseShell, spell } from "../../lib/guard/shell.ts";
import { WINDOWS, World } from "../support/world.ts";

const calls = (source, escape) =>
  listCalls(source, { cwd: undefined, home: "/h", escape })
    .map(({ program, args }) => [program, ...args.map(({ text }) => text)].join("|"));

Deno.test("a command line is split into calls, whatever joins or wraps them", () => {
  for (
    const [source, expected] of [
      ["a 1; b 2 && c || d | e & f\ng", ["a|1", "b|2", "c", "d", "e", "f", "g"]],
      [`a 'x; y' "z && w" q\\ r`, ["a|x; y|z && w|q r"]],
      ["a >out 2>&1 b <in &>/dev/null # c; d", ["a|b"]],
      ["a \\\n  b", ["a|b"]],
      ["cat <<'EOF' && b\nrm -r x\nEOF\nc", ["cat", "b", "c"]],
      ['a "$(b "c)")" `d`', ["b|c)", "d", 'a|$(b "c)")|`d`']],
      ["if true; then X=1 sudo -u me /usr/bin/git log; fi", ["true", "git|log", "fi"]],
      ["bash -lc 'a; b' && eval c", ["a", "b", "c"]],
      ['d=~/x; a "$d/y" ${d} $e', ["a|/h/x/y|/h/x|$e"]],
      ["for n in 1 2; do a p$n; done", ["for|n|in|1|2", "a|p1|p2", "done"]],
    ]
  ) assert.deepEqual(calls(source), expected, source);
});

Deno.test("a backslash is part of a path in PowerShell", () => {
  assert.deepEqual(calls("git.exe log C:\\a\\b` c", "`"), ["git|log|C:\\a\\b c"]);
});

Deno.test("any text parses, however it is nested or cut short", async () => {
  const piece = fc.constantFrom(..."'\"\\`$(){}<>|&;#~= \na", "$(", "<<", "eval ", "sh -c ", "$a");
  await fc.assert(
    fc.property(fc.array(piece, { maxLength: 40 }), (pieces) => {
      assert.ok(Array.isArray(calls(pieces.join(""))));
    }),
    { seed: 7, numRuns: 3000 },
  );
});

Deno.test({
  name: "quoted words come out as a real shell gives them",
  ignore: WINDOWS,
  async fn() {
    using world = new World();
    const text = fc.array(fc.constantFrom(..."a한 ;&|<>()#*$`\\\"'~\t"), { minLength: 1 });
    const piece = fc.tuple(text, fc.nat(2)).map(([characters, way]) =>
      [
        `'${characters.filter((one) => one !== "'").join("")}'`,
        `"${characters.join("").replace(/["$`]|\\(?![a한])/g, "\\$&")}"`,
        characters.map((one) => `\\${one}`).join(""),
      ][way]
    );
    const word = fc.array(piece, { minLength: 1, maxLength: 4 }).map((all) => all.join(""));
    const line = (await fc.sample(word, { seed: 7, numRuns: 500 })).join(" ");
    const { stdout } = await world.spawn("sh", ["-c", `printf '%s\\n' ${line}`]).finished;
    assert.deepEqual(parseShell(line)[0].words.map(spell), stdout.split("\n").slice(0, -1));
  },
});
