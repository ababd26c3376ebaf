#!/usr/bin/env -S deno run -q --no-prompt --allow-read --allow-env=HOME,CLAUDE_*,CODEX_H*,CODEX_TH*,STEW*,SESSION_SW*,XDG_*,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISA* --ignore-env --allow-run=git,gh,ps,lsof,lslocks
/**
 * `steward startup`: shows what a new session should know.
 *
 * @module
 */

import { currentClient } from "../lib/model/session/client.ts";
import { renderStartup } from "../lib/commands/startup/report.ts";
import { readStartup } from "../lib/commands/startup/startup.ts";
import { findPlaces } from "../lib/base/places.ts";
import {
  type Command,
  defineCommand,
  type JsonFlag,
  main,
  show,
} from "../lib/base/terminal/command.ts";
import { findFolders } from "../lib/model/worktree/location.ts";

export function program(): Command {
  return defineCommand("startup", ["steward startup", "steward startup --json"]).action(
    showStartup,
  );
}

async function showStartup(flags: JsonFlag): Promise<void> {
  const now = Date.now();
  const location = findFolders(Deno.cwd());
  const startup = await readStartup(findPlaces(), location, { now, client: currentClient() });
  show(flags, startup, (_, screen) => renderStartup(startup, screen, now));
}

if (import.meta.main) await main(program());
