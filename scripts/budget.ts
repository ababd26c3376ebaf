#!/usr/bin/env -S deno run -q --no-prompt --allow-read --allow-env=HOME,CLAUDE_*,CODEX_H*,CODEX_TH*,STEW*,SESSION_SW*,XDG_*,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISA* --ignore-env --allow-run=git
/**
 * `steward budget`: should this session be compacted or cleared?
 *
 * @module
 */

import { type BudgetOptions, measureBudget } from "../lib/commands/budget/budget.ts";
import { renderBudget } from "../lib/commands/budget/report.ts";
import { currentClient } from "../lib/model/session/client.ts";
import { parseWindow } from "../lib/model/context/fill.ts";
import { defaultTranscripts, resolveTranscriptOrFile } from "../lib/model/session/resolve.ts";
import { findPlaces } from "../lib/base/places.ts";
import {
  type Command,
  defineCommand,
  type JsonFlag,
  main,
  show,
} from "../lib/base/terminal/command.ts";

export function program(): Command {
  return defineCommand("budget", [
    "steward budget",
    "steward budget 0e8a9acf --window 200k",
    "steward budget --next 'Upgrade the billing service to Postgres 17'",
  ])
    .argument(
      "[name-or-file]",
      "a session's id, worktree, branch or title (default: this one, or else this project's latest)",
    )
    .option("--window <tokens>", "the size of context that counts as 100%", parseWindow)
    .option("--next <text>", "the work that comes next: CLEAR needs it to be unrelated")
    .action(async (name: string | undefined, flags: JsonFlag & BudgetOptions) => {
      const places = findPlaces();
      const file = name === undefined
        ? (await defaultTranscripts(places, { ...currentClient(), cwd: Deno.cwd() }, 1))[0]
        : await resolveTranscriptOrFile(places, name);
      show(flags, await measureBudget(places, file, flags), renderBudget);
    });
}

if (import.meta.main) await main(program());
