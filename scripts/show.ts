#!/usr/bin/env -S deno run -q --no-prompt --allow-read --allow-env=HOME,CLAUDE_*,CODEX_H*,CODEX_TH*,STEW*,SESSION_SW*,XDG_*,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISA* --ignore-env --allow-run=git,ps,lsof,lslocks
/**
 * `steward show`: what a session did, prompt by prompt, without entering it.
 *
 * @module
 */

import { findPlaces } from "../lib/base/places.ts";
import {
  collect,
  type Command,
  defineCommand,
  type JsonFlag,
  main,
  parseCount,
} from "../lib/base/terminal/command.ts";
import { print, printJson, screenOf, warn } from "../lib/base/terminal/output.ts";
import { redactUrls } from "../lib/base/text/escape.ts";
import { describeSession } from "../lib/commands/show/show.ts";
import { readSubject } from "../lib/commands/show/subject.ts";
import { page } from "../lib/git/pager.ts";

interface Flags extends JsonFlag {
  diff?: number | true;
  file?: string[];
  pager: boolean;
}

/** The command's flags and action. */
export function program(): Command {
  return defineCommand("show", [
    "steward show fix-login",
    "steward show fix-login --diff",
    "steward show fix-login --diff 3 --file .env",
  ])
    .argument("[name]", "a session's id, worktree, branch or title (default: the one here)")
    .option("--diff [number]", "the branch's whole change, or one prompt's", parseCount)
    .option("--file <path>", "only this file's diff, even if it is ignored (repeatable)", collect)
    .option("--no-pager", "do not use a pager")
    .action(showSession);
}

async function showSession(name: string | undefined, flags: Flags): Promise<void> {
  const places = findPlaces();
  const subject = await readSubject(places, name);
  const patch = flags.diff || flags.file
    ? await (await import("../lib/commands/show/diff.ts")).diffSession(places, subject, {
      number: flags.diff === true ? undefined : flags.diff,
      files: flags.file ?? [],
    })
    : undefined;
  if (flags.json) return printJson({ ...await describeSession(places, subject), diff: patch });

  const [{ renderPatch, renderSession }, report] = await Promise.all([
    import("../lib/commands/show/report.ts"),
    patch === undefined ? describeSession(places, subject) : undefined,
  ]);
  report?.problems.forEach(warn);
  const screen = screenOf();
  const text = report
    ? renderSession(report, { screen, home: places.home, now: Date.now() })
    : renderPatch(patch || "No file changed.", screen);
  if (flags.pager && Deno.stdout.isTerminal()) await page(redactUrls(text));
  else print(text);
}

if (import.meta.main) await main(program());
