#!/usr/bin/env -S deno run -q --no-prompt --allow-read --allow-env=HOME,CLAUDE_*,CODEX_H*,CODEX_TH*,STEW*,SESSION_SW*,XDG_*,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISA* --ignore-env --allow-run=git
/**
 * `steward siblings`: lists the other clones and worktrees of this repository.
 *
 * @module
 */

import { readSiblingsOverview } from "../lib/commands/siblings/overview.ts";
import { renderSiblingsOverview } from "../lib/commands/siblings/report.ts";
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
  return defineCommand("siblings", ["steward siblings", "steward siblings --json"]).action(list);
}

async function list(flags: JsonFlag): Promise<void> {
  const location = findFolders(Deno.cwd());
  show(flags, await readSiblingsOverview(findPlaces(), location), renderSiblingsOverview);
}

if (import.meta.main) await main(program());
