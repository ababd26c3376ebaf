#!/usr/bin/env -S deno run -q --no-prompt --allow-read --allow-env=HOME,CLAUDE_*,CODEX_H*,CODEX_TH*,STEW*,SESSION_SW*,XDG_*,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISA* --ignore-env --allow-run=git,ps,lsof,lslocks
/**
 * `steward find`: the session in which something was said, or a file was changed.
 *
 * @module
 */

import { type FindOptions, searchSessions } from "../lib/commands/find/find.ts";
import { renderFind } from "../lib/commands/find/report.ts";
import { DAY, HOUR, MINUTE, parseTime } from "../lib/base/clock.ts";
import { findPlaces } from "../lib/base/places.ts";
import {
  collect,
  type Command,
  defineCommand,
  InvalidArgumentError,
  type JsonFlag,
  main,
  parseCount,
  show,
} from "../lib/base/terminal/command.ts";
import { warn } from "../lib/base/terminal/output.ts";

interface Flags extends JsonFlag, Pick<FindOptions, "file" | "tools" | "since" | "limit"> {
  repo?: string[];
}

const UNITS: Readonly<Record<string, number>> = { m: MINUTE, h: HOUR, d: DAY, w: 7 * DAY };

/** The command's flags and action. */
export function program(): Command {
  return defineCommand("find", [
    "steward find redis webhook",
    'steward find "connection reset" --tools --since 2w',
    "steward find --file src/cart.ts",
  ])
    .argument("[words...]", "all must occur, in any letter case; a quoted phrase is matched whole")
    .option("--tools", "also search commands, their output, and subagents")
    .option("--file <path>", "only sessions that changed this file, in any worktree")
    .option("--repo <name-or-path>", "only this repository (repeatable)", collect)
    .option("--since <time>", "only since then: 12h, 3d, 2w or a date", parseSince)
    .option("--limit <count>", "show at most this many sessions", parseCount, 10)
    .action(find);
}

function parseSince(given: string): number {
  const text = given.trim();
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?) ?([a-z])$/.exec(text.toLowerCase()) ?? [];
  if (UNITS[unit]) return Date.now() - Number(amount) * UNITS[unit];
  // A date alone would be read as midnight in UTC, and not the user's.
  const time = /^\d{4}-\d\d-\d\d/.test(text) && parseTime(text.replace(/^.{10}$/, "$&T00:00"));
  if (time) return time;
  throw new InvalidArgumentError(
    "Give an age such as 30m, 12h, 3d or 2w, or a date as YYYY-MM-DD.",
  );
}

async function find(words: string[], flags: Flags): Promise<void> {
  const places = findPlaces();
  const options = { ...flags, words, cwd: Deno.cwd(), repositories: flags.repo };
  const result = await searchSessions(places, options);
  result.problems.forEach(warn);
  const view = { ...result, options, home: places.home, now: Date.now() };
  show(flags, result.hits, (_, screen) => renderFind(view, screen));
}

if (import.meta.main) await main(program());
