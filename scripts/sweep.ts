#!/usr/bin/env -S deno run -q --no-prompt --allow-read --allow-env=HOME,CLAUDE_*,CODEX_H*,CODEX_TH*,STEW*,SESSION_SW*,XDG_*,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISA* --ignore-env --allow-run=git,gh,ps,lsof,lslocks
/** `steward sweep`: which sessions can go, which hold work that exists nowhere else, and why. */

import {
  type Actions,
  afterStubs,
  planActions,
  stubSteps,
  workspacesOf,
} from "../lib/commands/archive/actions.ts";
import { applyArchiving, previewArchiving } from "../lib/commands/archive/archive.ts";
import { renderOutcome, renderRecords, renderStubs } from "../lib/commands/archive/report.ts";
import type { StubResult } from "../lib/model/handoff/stub.ts";
import { withJournal } from "../lib/store/journal/journal.ts";
import { renderExplanation } from "../lib/commands/sweep/explain.ts";
import { explainSelf, explainSession } from "../lib/commands/sweep/lookup.ts";
import { renderIds, renderReport, type Report } from "../lib/commands/sweep/report.ts";
import { addSizes } from "../lib/commands/sweep/sizes.ts";
import { type Sweep, sweep, type SweepOptions } from "../lib/safety/sweep.ts";
import { thresholdsOf } from "../lib/safety/verdict.ts";
import { findPlaces } from "../lib/base/places.ts";
import { readSettings, type SettingKey, SETTINGS, type Settings } from "../lib/base/settings.ts";
import { plural } from "../lib/base/text/format.ts";
import {
  type BulkFlags,
  collect,
  type Command,
  defineCommand,
  type JsonFlag,
  main,
  Option,
  parseAmount,
  show,
  withBulkFlags,
} from "../lib/base/terminal/command.ts";
import { inform, screenOf, warn } from "../lib/base/terminal/output.ts";
import { planThenApply } from "../lib/base/terminal/plan.ts";
import { startProgress } from "../lib/base/terminal/progress.ts";
import { requireConsent } from "../lib/base/terminal/prompts.ts";

interface Flags extends JsonFlag, BulkFlags, Partial<Settings> {
  repo?: string[];
  mergedMinHours?: number;
  offline?: boolean;
  listExcluded?: boolean;
  listUnfinished?: boolean;
  listArchivable?: boolean;
  sizes?: boolean;
  explain?: string;
  self?: boolean;
  writeResume?: boolean;
  archiveOrphaned?: boolean;
}

/** The command's flags and action. */
export function program(): Command {
  const changing = ["writeResume", "archiveOrphaned"];
  const command = defineCommand("sweep", [
    "steward sweep",
    "steward sweep --repo ~/code/app --sizes",
    "steward sweep --explain 1a2b3c4d",
    "steward sweep --write-resume --archive-orphaned",
  ])
    .option("--repo <path>", "also sweep this repository's worktrees (repeatable)", collect)
    .option("--merged-min-minutes <n>", helpOf("mergedMinMinutes"), parseAmount)
    .addOption(
      new Option("--merged-min-hours <n>", "the same in hours")
        .argParser(parseAmount).conflicts("mergedMinMinutes"),
    )
    .option("--stale-days <n>", helpOf("staleDays"), parseAmount)
    .option("--ephemeral-days <n>", helpOf("ephemeralDays"), parseAmount)
    .option("--live-minutes <n>", helpOf("liveMinutes"), parseAmount)
    .option("--offline", "ask neither the remotes nor GitHub")
    .option(
      "--list-excluded",
      "name the sessions in other people's repositories, or marked to keep",
    )
    .option("--list-unfinished", "name the sessions that are recently active or in review")
    .addOption(
      new Option(
        "--list-archivable",
        "print only the ids of the safe sessions that the desktop app can archive",
      )
        .conflicts(["explain", "self", ...changing]),
    )
    .option("--sizes", "add the disk to be won")
    .addOption(
      new Option("--explain <name>", "show every check of a session or a worktree")
        .conflicts(["self", ...changing]),
    )
    .addOption(
      new Option("--self", "check the current session, ignoring the clocks").conflicts(changing),
    )
    .option("--write-resume", "write a note on how to get each safe session's work back")
    .option(
      "--archive-orphaned",
      "archive the safe desktop sessions of accounts that you no longer use",
    );
  return withBulkFlags(command).action(async (flags: Flags) => {
    if (flags.self || flags.explain !== undefined) await explain(flags);
    else if (flags.writeResume || flags.archiveOrphaned) await act(flags);
    else if (flags.listArchivable) showArchivable(flags, await look(flags));
    else showReport(flags, await look(flags));
  });
}

function helpOf(key: SettingKey): string {
  return `${SETTINGS[key].description} (default: ${SETTINGS[key].default})`;
}

function optionsOf(flags: Flags): SweepOptions {
  // A flag has the name of the setting that it overrides.
  const settings = { ...readSettings(findPlaces()), ...flags };
  if (flags.mergedMinHours !== undefined) settings.mergedMinMinutes = flags.mergedMinHours * 60;
  return {
    cwd: Deno.cwd(),
    repositories: flags.repo,
    offline: flags.offline,
    thresholds: thresholdsOf(settings),
  };
}

async function look(flags: Flags): Promise<Sweep> {
  using progress = startProgress();
  const counting = (what: string) => (done: number, total: number) =>
    progress.update(`${what}: ${done} of ${total}`);
  progress.update("Reading sessions");
  const result = await sweep({ ...optionsOf(flags), onProgress: counting("Checking worktrees") });
  if (flags.sizes) addSizes(result.rows, counting("Measuring"));
  return result;
}

function showReport(flags: Flags, report: Report): void {
  if (flags.json) report.notes.forEach(warn);
  const { mergedMinMinutes, mergedMinHours, staleDays, ephemeralDays, liveMinutes } = flags;
  const hasOwnThresholds = [mergedMinMinutes, mergedMinHours, staleDays, ephemeralDays, liveMinutes]
    .some((value) => value !== undefined);
  show(
    flags,
    report.rows,
    (_, screen) => renderReport({ ...report, ...flags, hasOwnThresholds }, screen),
  );
}

function showArchivable(flags: Flags, { rows, notes }: Sweep): void {
  notes.forEach(warn);
  show(flags, rows.filter(({ safe, reachable }) => safe && reachable), renderIds);
}

async function explain(flags: Flags): Promise<void> {
  const options = optionsOf(flags);
  const { rows, notes } = flags.explain === undefined
    ? await explainSelf(options)
    : await explainSession(flags.explain, options);
  if (flags.sizes) addSizes(rows);
  notes.forEach(warn);
  show(
    flags,
    rows,
    (_, screen) => rows.map((row) => renderExplanation(row, row.checks, screen)).join("\n\n"),
  );
}

function act(flags: Flags): Promise<void> {
  const places = findPlaces();
  return planThenApply<Actions>("sweep", {
    async plan() {
      const actions = await planActions(await look(flags), places, flags, Date.now());
      if (flags.dryRun) return showRehearsal(flags, actions);
      const records = actions.archive?.records ?? [];
      if (records.length > 0) {
        inform(renderRecords(records, screenOf(Deno.stderr)));
        await requireConsent(`Archive ${plural(records.length, "session")}?`, flags.yes);
      }
      return actions;
    },
    first: stubSteps,
    paths: ({ archive }) => workspacesOf(archive?.records ?? []),
    async apply({ report, archive }, previous) {
      const stubs: StubResult[] | undefined = flags.writeResume ? JSON.parse(previous) : undefined;
      if (stubs?.some(({ outcome }) => outcome === "failed")) Deno.exitCode = 1;
      if (archive) {
        const outcome = await withJournal(
          places,
          () => applyArchiving(places, afterStubs(archive, stubs ?? []), () => look(flags)),
        );
        if (outcome.failed.length > 0) Deno.exitCode = 1;
        report.notes.forEach(warn);
        show(
          flags,
          { ...outcome, stubs },
          (_, screen) => renderOutcome("archive", outcome, screen),
        );
      } else {
        const paths = new Map(stubs?.map(({ sessionId, path }) => [sessionId, path]));
        for (const row of report.rows) row.resumeStub = paths.get(row.sessionId) ?? null;
        showReport(flags, report);
      }
      if (stubs) inform(renderStubs(stubs, screenOf(Deno.stderr)));
    },
  });
}

function showRehearsal(flags: Flags, { report, stubs, archive }: Actions): undefined {
  if (!archive) showReport(flags, report);
  else {show(flags, previewArchiving(archive), (outcome, screen) =>
      renderOutcome("archive", outcome, screen));}
  if (stubs) inform(`Would write ${plural(stubs.length, "note")} on how to get the work back.`);
}

if (import.meta.main) await main(program());
