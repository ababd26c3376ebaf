#!/usr/bin/env -S deno run -q --no-prompt --allow-read --allow-env=HOME,CLAUDE_*,CODEX_H*,CODEX_TH*,STEW*,SESSION_SW*,XDG_*,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISA* --ignore-env --allow-run=git,gh,ps,lsof,lslocks
/**
 * `steward status`: what needs you, in every repository.
 *
 * @module
 */

import { readStatusLine, renderStatusLine } from "../lib/commands/status/line.ts";
import { renderStatus } from "../lib/commands/status/report.ts";
import {
  readWorkStatus,
  type StatusOptions,
  type WorkStatus,
} from "../lib/commands/status/status.ts";
import type { WatchMemory } from "../lib/commands/status/watch/watch.ts";
import { exitWithChildren } from "../lib/base/process/children.ts";
import { redactUrls } from "../lib/base/text/escape.ts";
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
import { emit, isInteractive, warn } from "../lib/base/terminal/output.ts";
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
    .addOption(
      new Option("--watch", "stay open, ring when a session needs you, and take keys").conflicts(
        "json",
      ),
    )
    .addOption(
      new Option("--line", "be Claude Code's status line").conflicts(["repo", "all", "watch"]),
    )
    .action((flags: Flags) => flags.line ? line(flags) : flags.watch ? watch(flags) : once(flags));
}

function optionsOf({ repo, offline }: Flags): StatusOptions {
  return { cwd: Deno.cwd(), repositories: repo, offline };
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
  const status = await readWorkStatus(findPlaces(), optionsOf(flags)).finally(() =>
    progress[Symbol.dispose]()
  );
  if (flags.json) status.notes.forEach(warn);
  show(flags, status.rows, (_, screen) => draw(status, flags, screen));
}

async function watch(flags: Flags): Promise<void> {
  const [{ Feed }, { Watch, watchAsLines }, { FullScreen }, loop] = await Promise.all([
    import("../lib/commands/status/watch/feed.ts"),
    import("../lib/commands/status/watch/watch.ts"),
    import("../lib/base/terminal/full_screen.ts"),
    import("../lib/base/terminal/view_loop.ts"),
  ]);
  const places = findPlaces();
  const feed = new Feed(places, optionsOf(flags));
  if (!isInteractive()) {
    return await watchAsLines(feed, flags.all === true, (line) => {
      if (!emit(Deno.stdout, `${redactUrls(line)}\n`)) exitWithChildren(0);
    });
  }
  using terminal = new FullScreen();
  const parts = { places, feed, terminal, canStart: loop.isLaunchedView() };
  const view = new Watch(parts, loop.recallView<WatchMemory>());
  const request = await view.run();
  if (!request) exitWithChildren(0);
  if (flags.offline && request.command === "clean") request.args.push("--offline");
  loop.requestStart(request, view.memory);
}

async function line(flags: Flags): Promise<void> {
  show(flags, await readStatusLine(findPlaces()), renderStatusLine);
}

if (import.meta.main) await main(program());
