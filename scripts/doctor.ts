#!/usr/bin/env -S deno run -q --no-prompt --allow-read --allow-env=HOME,CLAUDE_*,CODEX_H*,CODEX_TH*,STEW*,SESSION_SW*,XDG_*,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISA* --ignore-env --allow-run=git,gh,ps,lsof,lslocks
import { findStoreLocations } from "../lib/adapters/desktop/locations.ts";
import { runChecks } from "../lib/commands/doctor/checks.ts";
import { renderChecks } from "../lib/commands/doctor/report.ts";
import { findPlaces } from "../lib/base/places.ts";
import {
  type Command,
  defineCommand,
  type JsonFlag,
  main,
  show,
} from "../lib/base/terminal/command.ts";

/** Declares `steward doctor`. */
export function program(): Command {
  return defineCommand("doctor", ["steward doctor", "steward doctor --json"])
    .option("--thorough", "check all saved work for damage, however long that takes")
    .action(async (flags: JsonFlag & { thorough?: boolean }) => {
      const places = findPlaces();
      const checks = await runChecks(places, findStoreLocations(places.home), flags);
      show(flags, checks, renderChecks);
      if (checks.some(({ status }) => status === "fault")) Deno.exitCode = 1;
    });
}

if (import.meta.main) await main(program());
