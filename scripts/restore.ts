#!/usr/bin/env -S deno run -q --no-prompt --allow-read --allow-env=HOME,CLAUDE_*,CODEX_H*,CODEX_TH*,STEW*,SESSION_SW*,XDG_*,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISA* --ignore-env --allow-run=git,gh,ps,lsof,lslocks
/** `steward restore`: brings parked worktrees back. */

import { basename } from "node:path";
import {
  applyRestore,
  applyRestores,
  planRestore,
  previewRestore,
  restoreGrants,
  type RestoreOutcome,
  type RestorePlan,
  type Restores,
} from "../lib/commands/park/actions.ts";
import { grantsForInterrupted } from "../lib/commands/park/interrupted.ts";
import { resolveParks } from "../lib/commands/park/names.ts";
import { refusal, type SkippedWorktree } from "../lib/commands/park/plan.ts";
import { renderRestored, renderRestores } from "../lib/commands/park/report.ts";
import { messageOf, StewardError, UsageError } from "../lib/base/errors.ts";
import { findPlaces, type Places } from "../lib/base/places.ts";
import {
  type BulkFlags,
  type Command,
  defineCommand,
  type JsonFlag,
  main,
  show,
  withBulkFlags,
} from "../lib/base/terminal/command.ts";
import { planThenApply } from "../lib/base/terminal/plan.ts";
import { withProgress } from "../lib/base/terminal/progress.ts";

interface Flags extends JsonFlag, BulkFlags {
  to?: string;
}

/** The command's flags and action. */
export function program(): Command {
  const command = defineCommand("restore", [
    "steward restore fix-login refunds",
    "steward restore fix-login-3fa9c1 --to ../second-look",
  ])
    .argument("<name...>", "a park's id, or its worktree's name, path, branch or session")
    .option("--to <path>", "restore at another path");
  return withBulkFlags(command).action(run);
}

function run(names: [string, ...string[]], flags: Flags): Promise<void> {
  if (names.length === 1) return restoreOne(findPlaces(), names[0], flags);
  if (flags.to === undefined) return restoreSeveral(findPlaces(), names, flags);
  throw new UsageError("Cannot restore several worktrees at one path", "Give --to one name.");
}

async function restoreOne(places: Places, name: string, flags: Flags): Promise<void> {
  const showOutcome = (outcome: RestoreOutcome): undefined => {
    show(flags, outcome, (_, screen) => renderRestored(outcome, places.home, screen));
  };
  try {
    await planThenApply<RestorePlan>("restore", {
      async plan() {
        const [park = name] = await resolveParks(places, [name], Deno.cwd());
        const plan = await planRestore(places, park, flags.to);
        return flags.dryRun ? showOutcome(previewRestore(plan)) : plan;
      },
      paths: (plan) => grantsOf(places, [plan]),
      apply: async (plan) =>
        showOutcome(await withProgress((onStep) => applyRestore(places, plan, onStep))),
    });
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const fix = error instanceof StewardError ? error.fix : undefined;
    throw new StewardError(`Cannot restore "${name}": ${messageOf(error)}`, { fix, cause: error });
  }
}

/** One that cannot be restored stops no other. */
function restoreSeveral(places: Places, names: string[], flags: Flags): Promise<void> {
  const showOutcome = (outcome: Restores): undefined => {
    show(flags, outcome, (_, screen) => renderRestores(outcome, places.home, screen));
    if (outcome.skipped.length > 0) Deno.exitCode = 1;
  };
  return planThenApply<{ plans: RestorePlan[]; skipped: SkippedWorktree[] }>("restore", {
    async plan() {
      const byId = new Map<string, RestorePlan>();
      const skipped: SkippedWorktree[] = [];
      for (const name of await resolveParks(places, names, Deno.cwd())) {
        try {
          const plan = await planRestore(places, name, undefined);
          byId.set(plan.park.id, plan);
        } catch (error) {
          skipped.push(refusal(name, error));
        }
      }
      const plans = [...byId.values()];
      if (plans.length > 0 && !flags.dryRun) return { plans, skipped };
      return showOutcome({ restored: plans.map(previewRestore), skipped, recovered: [] });
    },
    paths: ({ plans }) => grantsOf(places, plans),
    async apply({ plans, skipped }) {
      const done = await withProgress((onStep) =>
        applyRestores(places, plans, (path, step) => onStep(`${step}: ${basename(path)}`))
      );
      showOutcome({ ...done, skipped: [...skipped, ...done.skipped] });
    },
  });
}

function grantsOf(places: Places, plans: readonly RestorePlan[]): string[] {
  return [...new Set([...grantsForInterrupted(places), ...plans.flatMap(restoreGrants)])];
}

if (import.meta.main) await main(program());
