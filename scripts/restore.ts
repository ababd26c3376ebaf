#!/usr/bin/env -S deno run -q --no-prompt --allow-read --allow-env=HOME,CLAUDE_*,CODEX_H*,CODEX_TH*,STEWARD_*,SESSION_SW*,XDG_*,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISABLE_* --ignore-env --allow-run=git,gh,ps,lsof,lslocks
/** `steward restore`: brings a parked worktree back. */

import {
  applyRestore,
  planRestore,
  previewRestore,
  restoreGrants,
  type RestoreOutcome,
  type RestorePlan,
} from "../lib/park/actions.ts";
import { grantsForInterrupted } from "../lib/park/interrupted.ts";
import { renderRestored } from "../lib/park/report.ts";
import { messageOf, StewardError } from "../lib/system/errors.ts";
import { findPlaces } from "../lib/system/places.ts";
import {
  type BulkFlags,
  type Command,
  defineCommand,
  type JsonFlag,
  main,
  show,
  withBulkFlags,
} from "../lib/ui/command.ts";
import { planThenApply } from "../lib/ui/plan.ts";
import { startProgress } from "../lib/ui/progress.ts";

interface Flags extends JsonFlag, BulkFlags {
  to?: string;
}

/** The command's flags and action. */
export function program(): Command {
  const command = defineCommand("restore", [
    "steward restore .claude/worktrees/fix-login",
    "steward restore fix-login-3fa9c1 --to ../second-look",
  ])
    .argument("<path-or-id>", "a park's id, or the path that its worktree had")
    .option("--to <path>", "restore at another path");
  return withBulkFlags(command).action(restore);
}

async function restore(name: string, flags: Flags): Promise<void> {
  const places = findPlaces();
  const showOutcome = (outcome: RestoreOutcome): undefined => {
    show(flags, outcome, (_, screen) => renderRestored(outcome, places.home, screen));
  };
  try {
    await planThenApply<RestorePlan>("restore", {
      plan() {
        const plan = planRestore(places, name, flags.to);
        return flags.dryRun ? showOutcome(previewRestore(plan)) : plan;
      },
      paths: (plan) => [...new Set([...grantsForInterrupted(places), ...restoreGrants(plan)])],
      apply: async (plan) => {
        const progress = startProgress();
        showOutcome(
          await applyRestore(places, plan, progress.update).finally(() =>
            progress[Symbol.dispose]()
          ),
        );
      },
    });
  } catch (error) {
    const fix = error instanceof StewardError ? error.fix : undefined;
    throw new StewardError(`Cannot restore "${name}": ${messageOf(error)}`, { fix, cause: error });
  }
}

if (import.meta.main) await main(program());
