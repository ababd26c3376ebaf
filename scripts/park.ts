#!/usr/bin/env -S deno run -q --no-prompt --allow-read --allow-env=HOME,CLAUDE_*,CODEX_H*,CODEX_TH*,STEWARD_*,SESSION_SW*,XDG_*,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISABLE_* --ignore-env --allow-run=git,gh,ps,lsof,lslocks
/** `steward park`: saves worktrees whole and removes them, lists the copies, and drops one. */

import { basename, parse } from "node:path";
import { applyPlan, dropPark, type ParkOutcome, previewParking } from "../lib/park/actions.ts";
import { findInterrupted, grantsForInterrupted, type SettledRun } from "../lib/park/interrupted.ts";
import { describeParks, findOnlyThere, type OnlyThere } from "../lib/park/listing.ts";
import { narrowPlan, type ParkPlan, planNamed, planSafe } from "../lib/park/plan.ts";
import {
  renderList,
  renderOnlyThere,
  renderParked,
  renderSettled,
  renderTargets,
} from "../lib/park/report.ts";
import { UsageError } from "../lib/system/errors.ts";
import { abbreviateHome, isWithin, realPath } from "../lib/system/paths.ts";
import { findPlaces, type Places } from "../lib/system/places.ts";
import { harmless } from "../lib/text/escape.ts";
import { formatBytes, plural } from "../lib/text/format.ts";
import {
  type BulkFlags,
  collect,
  type Command,
  defineCommand,
  type JsonFlag,
  main,
  Option,
  show,
  withBulkFlags,
} from "../lib/ui/command.ts";
import { inform, screenOf, warn } from "../lib/ui/output.ts";
import { planThenApply } from "../lib/ui/plan.ts";
import { startProgress } from "../lib/ui/progress.ts";
import { canAsk, pickMany, requireConsent } from "../lib/ui/prompts.ts";

interface Flags extends JsonFlag, BulkFlags {
  safe?: boolean;
  keep?: boolean;
  repo?: string[];
  offline?: boolean;
  list?: boolean;
  drop?: string;
  finish?: boolean;
}

/** The command's flags and action. */
export function program(): Command {
  const alone = (flags: string, help: string, ...others: string[]): Option =>
    new Option(flags, help).conflicts(["safe", "keep", ...others]);
  const command = defineCommand("park", [
    "steward park .claude/worktrees/fix-login",
    "steward park --safe",
    "steward park --list",
    "steward park --drop fix-login-3fa9c1",
  ])
    .argument("[path...]", "linked worktrees")
    .option("--safe", "every worktree that the sweep calls SAFE")
    .option("--keep", "save, and leave the worktree where it is")
    .option("--repo <path>", "with --safe: search this repository too", collect)
    .option("--offline", "with --safe: ask neither the remotes nor GitHub")
    .addOption(alone("--list", "show the saved copies, with age and size", "drop", "finish"))
    .addOption(alone("--drop <id>", "delete a saved copy for good", "finish"))
    .addOption(alone("--finish", "only finish or undo what was interrupted"));
  return withBulkFlags(command).action(run);
}

async function run(paths: string[], flags: Flags): Promise<void> {
  const isOther = flags.list || flags.finish || flags.drop !== undefined;
  if (isOther ? paths.length > 0 : paths.length === 0 && !flags.safe || paths.includes("")) {
    throw new UsageError(
      "Cannot tell what to do",
      "Name worktrees or give --safe; or give one of --list, --drop ID and --finish alone.",
    );
  }
  const places = findPlaces();
  if (flags.drop !== undefined) return drop(places, flags.drop, flags);
  if (!flags.list) return park(places, paths, flags);
  const parks = await describeParks(places, Date.now());
  show(flags, parks, (_, screen) => renderList(parks, places.home, screen));
}

function park(places: Places, paths: string[], flags: Flags): Promise<void> {
  const { keep = false, offline = false, repo: repositories = [] } = flags;
  const showOutcome = (outcome: ParkOutcome): undefined => {
    show(flags, outcome, (_, screen) => renderParked(outcome, places.home, screen));
    const isStuck = outcome.recovered.some(({ outcome }) => outcome === "stuck");
    if (isStuck || outcome.skipped.some(({ refused }) => refused)) Deno.exitCode = 1;
  };
  return planThenApply<ParkPlan>("park", {
    async plan() {
      const found = flags.safe
        ? await planSafe(places, { cwd: Deno.cwd(), repositories, offline, named: paths })
        : await planNamed(places, paths);
      const plan = await choose(places, found, flags);
      const hasWork = plan.targets.length > 0 || findInterrupted(places).length > 0;
      return hasWork && !flags.dryRun
        ? plan
        : showOutcome(previewParking(plan, flags.dryRun === true));
    },
    paths: ({ targets }) => [
      ...new Set([
        ...grantsForInterrupted(places),
        ...keep ? [] : targets.flatMap(({ grants }) => grants),
      ]),
    ],
    async apply(plan) {
      const cwd = realPath(Deno.cwd());
      // Windows cannot rename a folder that a process is in, and git cannot start in a deleted one.
      Deno.chdir(parse(cwd).root);
      const progress = startProgress();
      const onProgress = (path: string, step: string): void =>
        progress.update(`${step}: ${harmless(basename(path))}`);
      const outcome = await applyPlan(places, plan, { keep, now: Date.now, onProgress })
        .finally(() => progress[Symbol.dispose]());
      showOutcome(outcome);
      if (outcome.parked.some(({ path, removed }) => removed && isWithin(path, cwd))) {
        warn("your shell was in a worktree that is gone now: cd out of it");
      }
    },
  });
}

/** Narrows a plan to what the user agrees to. Naming one worktree is consent enough. */
async function choose(places: Places, plan: ParkPlan, flags: Flags): Promise<ParkPlan> {
  const usual = plan.targets.filter(({ handMade }) => !handMade);
  const isBulk = flags.safe || (usual.length > 1 && !flags.keep);
  if (!isBulk || flags.dryRun || plan.targets.length === 0) return narrowPlan(plan, usual);
  if (flags.safe && !flags.yes && canAsk()) {
    const choices = plan.targets.map((target) => ({
      value: target,
      label: `${abbreviateHome(target.path, places.home)}  ${formatBytes(target.bytes)}`,
      hint: target.handMade ? "made by hand" : undefined,
      picked: !target.handMade,
    }));
    return narrowPlan(plan, await pickMany("Park which worktrees?", choices));
  }
  if (usual.length > 0) {
    inform(renderTargets(usual, places.home, screenOf(Deno.stderr)));
    await requireConsent(`Park ${plural(usual.length, "worktree")}?`, flags.yes);
  }
  return narrowPlan(plan, usual);
}

function drop(places: Places, id: string, flags: Flags): Promise<void> {
  const showOutcome = (only: OnlyThere, dropped: boolean, recovered: SettledRun[]): undefined => {
    show(flags, { ...only, dropped, recovered }, (_, screen) =>
      [
        ...recovered.flatMap((work) => renderSettled(work, places.home, screen)),
        dropped ? `Dropped ${harmless(id)}` : renderOnlyThere(only, screen),
      ].join("\n"));
  };
  return planThenApply<OnlyThere>("park", {
    async plan() {
      const only = await findOnlyThere(places, id);
      if (flags.dryRun) return showOutcome(only, false, []);
      inform(renderOnlyThere(only, screenOf(Deno.stderr)));
      await requireConsent(`Delete ${id} for good?`, flags.yes);
      return only;
    },
    paths: () => grantsForInterrupted(places),
    apply: async (only) => showOutcome(only, true, await dropPark(places, id)),
  });
}

if (import.meta.main) await main(program());
