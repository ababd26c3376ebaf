import assert from "node:assert/strict";
import * as fc from "fast-check";
import { listCalls } from "../../lib/commands/guard/calls.ts";
import { powerShellAsBash } from "../../lib/commands/guard/powershell.ts";
import { parseShell, spell } from "../../lib/commands/guard/shell.ts";
import { WINDOWS, World } from "../support/world.ts";

const calls = (source) =>
  listCalls(source, { cwd: undefined, home: "/h" })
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
      ["if true; then X=1 sudo -u me /usr/bin/git log; fi", ["true", "git|log"]],
      ["bash -lc 'a; b' && eval c", ["a", "b", "c"]],
      ['d=~/x; a "$d/y" ${d} $e', ["a|/h/x/y|/h/x|$e"]],
      ["for n in 1 2; do a p$n; done", ["for|n|1|2", "a|p1|p2"]],
      ["n=$((1<<20))\n((n <<= 1))\na", ["a"]],
      ["case $1 in x) a;; *) b;; esac; [[ $(c) < d ]]", ["a", "b", "c"]],
      ["cat <<EOF\n$(a)\nEOF\ncat <<'EOF'\n$(b)\nEOF", ["a", "cat", "cat"]],
      ["bash script.sh <<EOF\nit's data\nEOF", []],
    ]
  ) assert.deepEqual(calls(source), expected, source);
});

Deno.test("PowerShell's calls are found, with its own quoting and in its own blocks", () => {
  for (
    const [source, expected] of [
      ["git.exe log C:\\a\\b` c", "git|log|C:\\a\\b c"],
      ['& "C:\\Program Files\\git.exe" log "a\\" 2>&1 | Out-Null', "git|log|a\\"],
      ["if (!(Test-Path a)) { b } else { Remove-Item -Recurse a\\b }", "remove-item|-Recurse|a\\b"],
      ["foreach ($w in @('a', 'b')) { git log $w }", "git|log|$w"],
      ["ls | ? { $_.Name.Trim() -eq 'a' } | % { rm -r $_ } | select -First 1", "rm|-r|$_"],
      ["try { rm `\r\n -r a;; } catch {} # it's gone\r\n", "rm|-r|a"],
      ["<# it's #> $t = @'\nit's\n'@\nfor ($i = 0; $i -lt 2; $i++) { rm a }", "rm|a"],
      ["function Tidy($a) { do { rm a } while ($a) }; $h = @{ a = 1 }", "rm|a"],
    ]
  ) assert.ok(calls(powerShellAsBash(source)).includes(expected), source);
});

Deno.test("a command that does not parse is refused, at any depth", () => {
  for (
    const source of [
      "a 'b",
      "if a; then b",
      "a $(b; fi)",
      `sh -c 'a "b'`,
      "a='eval $a'; eval \"$a\"",
    ]
  ) {
    assert.throws(() => calls(source), /Cannot read the command/, source);
  }
});

Deno.test("any text is read or refused, however it is nested or cut short", async () => {
  const piece = fc.constantFrom(..."'\"\\`$(){}<>|&;#~= \na", "$(", "<<", "eval ", "sh -c ", "$a");
  await fc.assert(
    fc.property(fc.array(piece, { maxLength: 40 }), (pieces) => {
      try {
        calls(pieces.join(""));
      } catch (error) {
        assert.match(error.message, /^Cannot read the command/);
      }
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
