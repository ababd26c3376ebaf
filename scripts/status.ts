#!/usr/bin/env -S deno run -q --no-prompt --allow-read --allow-env=HOME,CLAUDE_*,CODEX_H*,CODEX_TH*,STEW*,SESSION_SW*,XDG_*,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISA* --ignore-env --allow-run=git,gh,ps,lsof,lslocks
/**
 * `steward status`: what needs you, in every repository.
 *
 * @module
 */

import { readStatusLine, renderStatusLine } from "../lib/commands/status/line.ts";
import { renderStatus } from "../lib/commands/status/report.ts";
import {
  newCaches,
  readWorkStatus,
  type StatusOptions,
  type WorkStatus,
} from "../lib/commands/status/status.ts";
import { MINUTE, SECOND } from "../lib/base/clock.ts";
import { UsageError } from "../lib/base/errors.ts";
import { exists } from "../lib/base/files/read.ts";
import { findPlaces } from "../lib/base/places.ts";
import { probeSync } from "../lib/base/probe.ts";
import {
  collect,
  type Command,
  defineCommand,
  type JsonFlag,
  main,
  Option,
  show,
} from "../lib/base/terminal/command.ts";
import { redraw, screenOf, warn } from "../lib/base/terminal/output.ts";
import { startProgress } from "../lib/base/terminal/progress.ts";
import type { Screen } from "../lib/base/terminal/screen.ts";
import { measureFolders } from "../lib/model/worktree/size.ts";

interface Flags extends JsonFlag {
  repo?: string[];
  all?: boolean;
  offline?: boolean;
  watch?: boolean;
  line?: boolean;
}

/** Counting more than this many files for a size would make the screen slow. */
const MOST_FILES_MEASURED = 10_000;
const WATCH = { pause: 2 * SECOND, askNetworkEvery: MINUTE };

/** The command's flags and action. */
export function program(): Command {
  return defineCommand("status", [
    "steward status",
    "steward status --repo shop --all",
    "steward status --watch",
  ])
    .option("--repo <name-or-path>", "only this repository (repeatable)", collect)
    .option("--all", "list the quiet groups too")
    .option("--offline", "ask neither the remotes nor GitHub")
    .addOption(new Option("--watch", "keep the screen up to date, until Ctrl-C").conflicts("json"))
    .addOption(
      new Option("--line", "be Claude Code's status line").conflicts(["repo", "all", "watch"]),
    )
    .action((flags: Flags) => flags.line ? line(flags) : flags.watch ? watch(flags) : once(flags));
}

function read({ repo, offline }: Flags, caches?: StatusOptions["caches"]): Promise<WorkStatus> {
  return readWorkStatus(findPlaces(), { cwd: Deno.cwd(), repositories: repo, offline, caches });
}

function draw(status: WorkStatus, { all }: Flags, screen: Screen): string {
  const done = status.rows.flatMap(({ group, worktreePath: path }) =>
    group === "done" && path && exists(path) ? path : []
  );
  const size = probeSync(() => measureFolders(done, all ? 0 : MOST_FILES_MEASURED));
  const doneSize = size.ok ? size.value : { folders: done.length, bytes: 0, whole: false };
  return renderStatus({ ...status, all, doneSize }, screen);
}

async function once(flags: Flags): Promise<void> {
  const progress = startProgress();
  progress.update("Looking at your sessions");
  const status = await read(flags).finally(() => progress[Symbol.dispose]());
  if (flags.json) status.notes.forEach(warn);
  show(flags, status.rows, (_, screen) => draw(status, flags, screen));
}

async function watch(flags: Flags): Promise<never> {
  if (!Deno.stdout.isTerminal()) {
    throw new UsageError("Cannot watch: the output is not a terminal", "Leave out --watch.");
  }
  for (;;) {
    const caches = newCaches(flags.offline === true);
    for (const end = performance.now() + WATCH.askNetworkEvery; performance.now() < end;) {
      const began = performance.now();
      redraw(draw(await read(flags, caches), flags, screenOf()));
      // With many worktrees reading is slow, so the pause is several times as long.
      const rest = Math.max(WATCH.pause, 4 * (performance.now() - began));
      await new Promise((resolve) => setTimeout(resolve, rest));
    }
  }
}

async function line(flags: Flags): Promise<void> {
  show(flags, await readStatusLine(findPlaces()), renderStatusLine);
}

if (import.meta.main) await main(program());
