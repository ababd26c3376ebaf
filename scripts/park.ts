#!/usr/bin/env -S deno run -q --no-prompt --allow-read --allow-env=HOME,CLAUDE_*,CODEX_H*,CODEX_TH*,STEW*,SESSION_SW*,XDG_*,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISA* --ignore-env --allow-run=git,gh,ps,lsof,lslocks
/** `steward park`: saves worktrees whole and removes them, lists the copies, and drops one. */

import { basename, parse } from "node:path";
import {
  applyPlan,
  dropParks,
  type ParkOutcome,
  previewParking,
} from "../lib/commands/park/actions.ts";
import {
  grantsForInterrupted,
  hasUnfinishedWork,
  type SettledRun,
} from "../lib/commands/park/interrupted.ts";
import { describeParks } from "../lib/commands/park/listing.ts";
import { resolveWorktrees } from "../lib/commands/park/names.ts";
import { findOnlyThere, type OnlyThere } from "../lib/commands/park/only_there.ts";
import { narrowPlan, type ParkPlan, planNamed, planSafe } from "../lib/commands/park/plan.ts";
import {
  renderList,
  renderOnlyThere,
  renderParked,
  renderSettled,
  renderTargets,
} from "../lib/commands/park/report.ts";
import { DAY } from "../lib/base/clock.ts";
import { UsageError } from "../lib/base/errors.ts";
import { abbreviateHome, isWithin, realPath } from "../lib/base/files/paths.ts";
import { findPlaces, type Places } from "../lib/base/places.ts";
import { harmless } from "../lib/base/text/escape.ts";
import { formatBytes, plural } from "../lib/base/text/format.ts";
import {
  type BulkFlags,
  collect,
  type Command,
  defineCommand,
  type JsonFlag,
  main,
  Option,
  parseAge,
  show,
  withBulkFlags,
} from "../lib/base/terminal/command.ts";
import { inform, screenOf, warn } from "../lib/base/terminal/output.ts";
import { planThenApply } from "../lib/base/terminal/plan.ts";
import { withProgress } from "../lib/base/terminal/progress.ts";
import { canAsk, pickMany, requireConsent } from "../lib/base/terminal/prompts.ts";
import type { Screen } from "../lib/base/terminal/screen.ts";

interface Flags extends JsonFlag, BulkFlags {
  safe?: boolean;
  keep?: boolean;
  repo?: string[];
  offline?: boolean;
  list?: boolean;
  drop?: string | true;
  olderThan?: number;
  finish?: boolean;
}

/** The command's flags and action. */
export function program(): Command {
  const alone = (flags: string, help: string, ...others: string[]): Option =>
    new Option(flags, help).conflicts(["safe", "keep", ...others]);
  const command = defineCommand("park", [
    "steward park fix-login refunds",
    "steward park --safe",
    "steward park --list",
    "steward park --drop fix-login-3fa9c1",
    "steward park --drop --older-than 30d",
  ])
    .argument("[name...]", "linked worktrees, each by its name, path, branch or session")
    .option("--safe", "every worktree that the sweep calls SAFE")
    .option("--keep", "save, and leave the worktree where it is")
    .option("--repo <path>", "with --safe: search this repository too", collect)
    .option("--offline", "with --safe: ask neither the remotes nor GitHub")
    .addOption(alone("--list", "show the saved copies, with age and size", "drop", "finish"))
    .addOption(alone("--drop [id]", "delete the saved copies with these ids for good", "finish"))
    .option("--older-than <age>", "with --drop: every copy that is this old, such as 30d", parseAge)
    .addOption(alone("--finish", "only finish or undo what was interrupted"));
  return withBulkFlags(command).action(run);
}

async function run(names: string[], flags: Flags): Promise<void> {
  if (!isUnderstood(names, flags)) {
    throw new UsageError(
      "Cannot tell what to do",
      "Name worktrees or give --safe; or give --drop with ids or with --older-than; " +
        "or give --list or --finish alone.",
    );
  }
  const places = findPlaces();
  if (flags.drop !== undefined) {
    return drop(places, [...flags.drop === true ? [] : [flags.drop], ...names], flags);
  }
  if (!flags.list) return park(places, names, flags);
  const parks = await describeParks(places, Date.now());
  show(flags, parks, (_, screen) => renderList(parks, places.home, screen));
}

function isUnderstood(names: string[], { list, finish, drop, safe, olderThan }: Flags): boolean {
  const hasNames = names.length > 0 || typeof drop === "string";
  if (drop !== undefined) return hasNames !== (olderThan !== undefined);
  if (olderThan !== undefined || names.includes("")) return false;
  return list || finish ? !hasNames : hasNames || safe === true;
}

function park(places: Places, names: string[], flags: Flags): Promise<void> {
  const { keep = false, offline = false, repo: repositories = [] } = flags;
  const showOutcome = (outcome: ParkOutcome): undefined => {
    show(flags, outcome, (_, screen) => renderParked(outcome, places.home, screen));
    const isStuck = outcome.recovered.some(({ outcome }) => outcome === "stuck");
    if (isStuck || outcome.skipped.some(({ refused }) => refused)) Deno.exitCode = 1;
  };
  return planThenApply<ParkPlan>("park", {
    async plan() {
      const paths = await resolveWorktrees(places, names, Deno.cwd());
      const found = flags.safe
        ? await planSafe(places, { cwd: Deno.cwd(), repositories, offline, keep, named: paths })
        : await planNamed(places, paths, { keep });
      const plan = await choose(places, found, flags);
      const hasWork = plan.targets.length > 0 || hasUnfinishedWork(places);
      return hasWork && !flags.dryRun
        ? plan
        : showOutcome(previewParking(plan, flags.dryRun === true));
    },
    paths: ({ targets }) => [
      ...new Set([
        ...grantsForInterrupted(places),
        ...targets.flatMap(({ grants, backupFolder = [] }) => keep ? backupFolder : grants),
      ]),
    ],
    async apply(plan) {
      const cwd = realPath(Deno.cwd());
      // Windows cannot rename a folder that a process is in, and git cannot start in a deleted one.
      Deno.chdir(parse(cwd).root);
      const outcome = await withProgress((onStep) =>
        applyPlan(places, plan, {
          keep,
          now: Date.now,
          onProgress: (path, step) => onStep(`${step}: ${basename(path)}`),
        })
      );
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

/** The parks that `--drop` is for. Only an id will do, since a name may stand for a newer park. */
async function chooseToDrop(
  places: Places,
  ids: string[],
  { olderThan }: Flags,
): Promise<string[]> {
  if (olderThan === undefined) return [...new Set(ids)];
  return (await describeParks(places, Date.now()))
    .filter(({ ageDays, state }) =>
      ageDays !== null && ageDays * DAY >= olderThan && state !== "unfinished"
    )
    .map(({ id }) => id);
}

function drop(places: Places, named: string[], flags: Flags): Promise<void> {
  const render = (parks: OnlyThere[], screen: Screen): string =>
    parks.map((only) => renderOnlyThere(only, screen)).join("\n") || "No park is that old.";
  const showOutcome = (
    parks: OnlyThere[],
    dropped: boolean,
    recovered: SettledRun[],
  ): undefined => {
    const result = { ...named.length === 1 ? parks[0] : { parks }, dropped, recovered };
    show(flags, result, (_, screen) =>
      [
        ...recovered.flatMap((work) => renderSettled(work, places.home, screen)),
        ...dropped ? parks.map(({ id }) => `Dropped ${harmless(id)}`) : [render(parks, screen)],
      ].join("\n"));
  };
  return planThenApply<OnlyThere[]>("park", {
    async plan() {
      const ids = await chooseToDrop(places, named, flags);
      const parks: OnlyThere[] = [];
      for (const id of ids) parks.push(await findOnlyThere(places, id, ids));
      if (flags.dryRun || ids.length === 0) return showOutcome(parks, false, []);
      inform(render(parks, screenOf(Deno.stderr)));
      const what = ids.length === 1 ? ids[0] : `these ${ids.length} parks`;
      await requireConsent(`Delete ${what} for good?`, flags.yes);
      return parks;
    },
    paths: (parks) => grantsForInterrupted(places, parks.map(({ id }) => id)),
    apply: async (parks) =>
      showOutcome(parks, true, await dropParks(places, parks.map(({ id }) => id))),
  });
}

if (import.meta.main) await main(program());
