#!/usr/bin/env -S deno run -q --no-prompt --allow-read=${HOME}/.claude --allow-env=HOME,CLAUDE_*,CODEX_H*,CODEX_TH*,STEW*,SESSION_SW*,XDG_*,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISA* --ignore-env
/**
 * `steward completions`: teaches a shell every command's own flags.
 *
 * @module
 */

import type { CommandName } from "../lib/base/grants/table.ts";
import {
  type Command,
  defineCommand,
  type JsonFlag,
  main,
  show,
} from "../lib/base/terminal/command.ts";
import { renderCompletions, type Shell, SHELLS } from "../lib/base/terminal/completions.ts";
import { program as budget } from "./budget.ts";
import { program as clean } from "./clean.ts";
import { program as doctor } from "./doctor.ts";
import { program as end } from "./end.ts";
import { program as find } from "./find.ts";
import { program as health } from "./health.ts";
import { program as learn } from "./learn.ts";
import { program as mailbox } from "./mailbox.ts";
import { program as park } from "./park.ts";
import { program as pickup } from "./pickup.ts";
import { program as receive } from "./receive.ts";
import { program as recover } from "./recover.ts";
import { program as restore } from "./restore.ts";
import { program as resume } from "./resume.ts";
import { program as rewind } from "./rewind.ts";
import { program as status } from "./status.ts";
import { program as sds } from "./sds.ts";
import { program as send } from "./send.ts";
import { program as setup } from "./setup.ts";
import { program as showSession } from "./show.ts";
import { program as siblings } from "./siblings.ts";
import { program as snapshot } from "./snapshot.ts";
import { program as startup } from "./startup.ts";
import { program as sweep } from "./sweep.ts";
import { program as unarchive } from "./unarchive.ts";

const PROGRAMS: Record<CommandName, () => Command> = {
  budget,
  clean,
  completions: program,
  doctor,
  end,
  find,
  health,
  learn,
  mailbox,
  park,
  pickup,
  receive,
  recover,
  restore,
  resume,
  rewind,
  status,
  sds,
  send,
  setup,
  show: showSession,
  siblings,
  snapshot,
  startup,
  sweep,
  unarchive,
};

export function program(): Command {
  const command = defineCommand("completions", [
    'eval "$(steward completions bash)"',
    'eval "$(steward completions zsh)"',
    "steward completions fish | source",
  ]);
  return command
    .addArgument(command.createArgument("<shell>", "the shell to complete in").choices(SHELLS))
    .action((shell: Shell, flags: JsonFlag) => {
      const script = renderCompletions(shell, Object.values(PROGRAMS).map((declare) => declare()));
      show(flags, { shell, script }, () => script);
    });
}

if (import.meta.main) await main(program());
