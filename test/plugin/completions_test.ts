import assert from "node:assert/strict";
import { join } from "node:path";
import { COMMANDS } from "../../lib/base/grants/table.ts";
import { lacks, WINDOWS, World, write } from "../support/world.ts";

/** What each shell offers for the last word of `$1`, given the script at `$2`. */
const ASK = {
  bash: [
    "-c",
    `. "$2"; read -a COMP_WORDS <<<"$1"; [[ $1 == *" " ]] && COMP_WORDS+=("")
     COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _steward; printf '%s\\n' "\${COMPREPLY[@]}"`,
    "bash",
  ],
  // zsh completes only in a terminal, so this presses Tab in one, and logs what is offered.
  zsh: [
    "-fc",
    `zmodload zsh/zpty; zpty z zsh -f
     zpty -w z "autoload compinit; compinit -uD; . '$2'; comppostfuncs=(exit)"
     zpty -w z 'compadd() { local -a r; [[ $* == *-[ADO]\\ * ]] || { builtin compadd -O r "$@"; print -l -- $r >>offered }; builtin compadd "$@" }'
     : >offered; zpty -w -n z "$1"$'\\t'; while zpty -r z line; do :; done; cat offered`,
    "zsh",
  ],
  fish: ["--no-config", "-c", "source $argv[2]; complete -C $argv[1] | string split -f1 \\t"],
};

const EXPECTED = [
  ["steward ", Object.keys(COMMANDS)],
  ["steward sweep --arch", ["--archive-orphaned"]],
  ["steward sds ", ["exit", "plan", "run"]],
  ["steward mailbox s", ["show"]],
  ["steward sds --json run --no-", ["--no-exit", "--no-push"]],
  ["steward sds run --tasks ", ["kill", "leave", "wait"]],
  ["steward completions ", ["bash", "fish", "zsh"]],
];

for (const [shell, args] of Object.entries(ASK)) {
  Deno.test({
    name: `${shell} completes commands, subcommands, flags and choices`,
    ignore: WINDOWS || lacks(shell),
    async fn() {
      using world = new World({ homeName: "Doe, J" });
      const { stdout } = await world.steward(["completions", shell]);
      const script = write(join(world.root, "script"), stdout);
      for (const [line, expected] of EXPECTED) {
        const { stdout, stderr } = await world.spawn(shell, [...args, line, script]).finished;
        const offered = new Set(stdout.split("\n").filter(Boolean));
        assert.deepEqual([offered, stderr], [new Set(expected), ""], line);
      }
    },
  });
}
