#!/usr/bin/env -S deno run -q --no-prompt --allow-read --allow-env=HOME,CLAUDE_*,CODEX_H*,CODEX_TH*,STEW*,SESSION_SW*,XDG_*,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISA* --ignore-env --allow-run=git,gh,ps,lsof,lslocks,kill
/**
 * `steward clean`: clears away finished work with one approval, and undoes that.
 *
 * @module
 */

import { basename, parse } from "node:path";
import { applyClean } from "../lib/commands/clean/apply.ts";
import { applyDeps, type DepsPlan, planDeps, previewDeps } from "../lib/commands/clean/deps.ts";
import { offerDeps, offerItems } from "../lib/commands/clean/offers.ts";
import type { CleanOutcome } from "../lib/commands/clean/outcome.ts";
import {
  cleanGrants,
  type CleanPlan,
  hasWork,
  notChosen,
  planClean,
  previewClean,
  withoutItems,
} from "../lib/commands/clean/plan.ts";
import {
  renderCleaned,
  renderPlan,
  renderTerms,
  renderUndone,
} from "../lib/commands/clean/report.ts";
import type { CleanRequest } from "../lib/commands/clean/survey.ts";
import {
  applyUndo,
  planUndo,
  previewUndo,
  undoGrants,
  type UndoPlan,
} from "../lib/commands/clean/undo.ts";
import {
  describeServer,
  type IdentifiedServer,
  isSameServer,
} from "../lib/model/worktree/servers.ts";
import { UsageError } from "../lib/base/errors.ts";
import { findPlaces, type Places } from "../lib/base/places.ts";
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
import { inform, screenOf } from "../lib/base/terminal/output.ts";
import { planThenApply } from "../lib/base/terminal/plan.ts";
import { withProgress } from "../lib/base/terminal/progress.ts";
import {
  askWhether,
  canAsk,
  type Choice,
  pickMany,
  requireConsent,
} from "../lib/base/terminal/prompts.ts";

interface Flags extends JsonFlag, BulkFlags {
  merged?: boolean;
  olderThan?: number;
  repo?: string[];
  offline?: boolean;
  deps?: boolean;
  undo?: boolean;
  stopServers?: boolean;
}

/** The command's flags and action. */
export function program(): Command {
  const command = defineCommand("clean", [
    "steward clean",
    "steward clean --merged --repo shop",
    "steward clean refunds invoices",
    "steward clean --deps --older-than 3d",
    "steward clean --undo",
  ])
    .argument("[name...]", "only these: a worktree, branch, title or session id")
    .option("--merged", "only what has a merged pull request")
    .option("--older-than <age>", "take what has been idle for this long, such as 7d", parseAge)
    .option("--repo <name-or-path>", "only this repository (repeatable)", collect)
    .option("--offline", "ask neither the remotes nor GitHub")
    .addOption(
      new Option("--stop-servers", "stop what listens on a port in those worktrees")
        .conflicts(["deps", "undo"]),
    )
    .addOption(
      new Option("--deps", "only delete dependencies and build output, from worktrees idle for 7d")
        .conflicts("merged"),
    )
    .addOption(
      new Option("--undo", "bring back all that the last run cleared away")
        .conflicts(["merged", "olderThan", "repo", "deps"]),
    );
  return withBulkFlags(command).action(run);
}

function run(names: string[], flags: Flags): Promise<void> {
  if (flags.undo && names.length > 0) {
    throw new UsageError(
      "Cannot undo a part of a clean-up",
      "Leave out the names. To bring back one worktree: steward restore NAME",
    );
  }
  if (names.some((name) => name.trim() === "")) {
    throw new UsageError("Cannot clean: a name is empty", "Give a name, or none at all.");
  }
  const places = findPlaces();
  if (flags.undo) return undo(places, flags);
  const { merged = false, olderThan, repo: repositories = [], offline = false } = flags;
  const request = { cwd: Deno.cwd(), names, repositories, merged, olderThan, offline };
  return (flags.deps ? deleteDeps : clean)(places, request, flags);
}

function clean(places: Places, request: CleanRequest, flags: Flags): Promise<void> {
  return planThenApply<CleanPlan>("clean", {
    async plan() {
      const found = await planWithServers(places, request, flags);
      const leftOut = await choose(flags, {
        offers: offerItems(found, screenOf(Deno.stderr)),
        preview: (leftOut) => previewClean(withoutItems(found, leftOut), true),
      });
      const plan = withoutItems(found, leftOut);
      if (hasWork(places, plan) && !flags.dryRun) return plan;
      return showOutcome(places, flags, previewClean(plan, flags.dryRun === true));
    },
    paths: (plan) => cleanGrants(places, plan),
    apply: (plan) =>
      carryOut(
        places,
        flags,
        (onProgress) => applyClean(places, plan, { now: Date.now, onProgress }),
      ),
  });
}

/** Stopping a server cannot be undone, so it has a question of its own, which `--yes` does not answer. */
async function planWithServers(
  places: Places,
  request: CleanRequest,
  { stopServers = false, yes, dryRun }: Flags,
): Promise<CleanPlan> {
  const plan = (mayStop: (server: IdentifiedServer) => boolean): Promise<CleanPlan> =>
    withProgress((onStep) => planClean(places, request, Date.now(), onStep, mayStop));
  const first = await plan(() => stopServers);
  if (first.servers.staying.length === 0 || yes || dryRun || !canAsk()) return first;
  const agreed: IdentifiedServer[] = [];
  for (const server of first.servers.staying) {
    const question = `Stop ${describeServer(server)}, to clean ${basename(server.worktree)}?`;
    if (await askWhether(question, false)) agreed.push(server);
  }
  if (agreed.length === 0) return first;
  return await plan((server) => agreed.some((one) => isSameServer(one, server)));
}

function deleteDeps(places: Places, request: CleanRequest, flags: Flags): Promise<void> {
  return planThenApply<DepsPlan>("clean", {
    async plan() {
      const found = await withProgress((onStep) => planDeps(places, request, onStep));
      const without = (leftOut: DepsPlan["worktrees"]): DepsPlan => ({
        ...found,
        worktrees: found.worktrees.filter((one) => !leftOut.includes(one)),
        skipped: [...found.skipped, ...leftOut.map((one) => notChosen(one, ["--deps"]))],
      });
      const plan = without(
        await choose(flags, {
          offers: offerDeps(found, screenOf(Deno.stderr)),
          preview: (leftOut) => previewDeps(without(leftOut), true),
        }),
      );
      if (plan.worktrees.length > 0 && !flags.dryRun) return plan;
      return showOutcome(places, flags, previewDeps(plan, flags.dryRun === true));
    },
    paths: ({ worktrees }) => worktrees.map(({ path }) => path),
    apply: (plan) => carryOut(places, flags, (onProgress) => applyDeps(places, plan, onProgress)),
  });
}

/** Undo overwrites nothing, so it does not ask. */
function undo(places: Places, flags: Flags): Promise<void> {
  return planThenApply<UndoPlan>("clean", {
    async plan() {
      const plan = await planUndo(places);
      return flags.dryRun ? showOutcome(places, flags, previewUndo(plan)) : plan;
    },
    paths: (plan) => undoGrants(places, plan),
    apply: (plan) => carryOut(places, flags, (onProgress) => applyUndo(places, plan, onProgress)),
  });
}

/** Asks once, and gives what is to be left out. */
async function choose<Item>(
  { dryRun, yes }: Flags,
  { offers, preview }: {
    offers: Choice<Item>[];
    preview(leftOut: Item[]): CleanOutcome;
  },
): Promise<Item[]> {
  const unticked = offers.filter(({ picked }) => !picked).map(({ value }) => value);
  if (dryRun || yes || offers.length === 0) return unticked;
  const screen = screenOf(Deno.stderr);
  if (canAsk()) {
    inform(renderTerms(preview([]), screen));
    const ticked = await pickMany(
      "Clean which? Space ticks, Enter goes ahead, Esc cancels.",
      offers,
    );
    return offers.map(({ value }) => value).filter((value) => !ticked.includes(value));
  }
  if (unticked.length < offers.length) {
    inform(`${renderPlan(preview(unticked), screen)}\n`);
    await requireConsent("Go ahead?", false);
  }
  return unticked;
}

async function carryOut(
  places: Places,
  flags: Flags,
  apply: (onProgress: (path: string, step: string) => void) => Promise<CleanOutcome>,
): Promise<void> {
  // Windows cannot rename a folder that a process is in, and git cannot start in a deleted one.
  Deno.chdir(parse(Deno.cwd()).root);
  const outcome = await withProgress((onStep) =>
    apply((path, step) => onStep(`${step}: ${basename(path)}`))
  );
  showOutcome(places, flags, outcome);
}

function showOutcome({ home }: Places, flags: Flags, outcome: CleanOutcome): undefined {
  const render = flags.undo ? renderUndone : renderCleaned;
  show(flags, outcome, (_, screen) => render(outcome, home, screen));
  const isStuck = outcome.recovered.some(({ outcome }) => outcome === "stuck");
  if (isStuck || outcome.skipped.some(({ refused }) => refused)) Deno.exitCode = 1;
}

if (import.meta.main) await main(program());
