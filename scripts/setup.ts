#!/usr/bin/env -S deno run -q --no-prompt --allow-read --allow-env=HOME,CLAUDE_*,CODEX_H*,CODEX_TH*,STEW*,SESSION_SW*,XDG_*,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISA* --ignore-env --allow-sys=statfs --allow-run=git,gh,ps,lsof,lslocks,claude,codex
/**
 * `steward setup`: adds the plugin to each agent that it finds, or takes it out again.
 *
 * @module
 */

import { agentNamed } from "../lib/adapters/agents/list.ts";
import { findStoreLocations } from "../lib/adapters/desktop/locations.ts";
import { runChecks } from "../lib/commands/doctor/checks.ts";
import { applySetup } from "../lib/commands/setup/apply.ts";
import {
  findAgents,
  parseOwners,
  pathsOfSetup,
  planRemoval,
  planSetup,
  type SetupPlan,
} from "../lib/commands/setup/plan.ts";
import {
  describeKept,
  describeSnapshots,
  renderParagraph,
  renderSetup,
} from "../lib/commands/setup/report.ts";
import { findPlaces } from "../lib/base/places.ts";
import { readSettings } from "../lib/base/settings.ts";
import {
  type BulkFlags,
  type Command,
  defineCommand,
  InvalidArgumentError,
  type JsonFlag,
  main,
  Option,
  show,
  withBulkFlags,
} from "../lib/base/terminal/command.ts";
import { inform, screenOf } from "../lib/base/terminal/output.ts";
import { planThenApply } from "../lib/base/terminal/plan.ts";
import { askText, askWhether, requireConsent } from "../lib/base/terminal/prompts.ts";

interface Flags extends JsonFlag, BulkFlags {
  remove?: boolean;
  owner?: string[];
  statusLine?: boolean;
  keepDays?: number;
  snapshot?: boolean;
}

/** The command's flags and action. */
export function program(): Command {
  const command = defineCommand("setup", [
    "steward setup",
    "steward setup --yes --owner me,my-company",
    "steward setup --remove",
  ])
    .option("--owner <names>", "your accounts and organisations, with commas", addNames)
    .option("--status-line", "use Steward's status line, even in place of your own")
    .option("--no-status-line", "leave the status line alone")
    .option("--keep-days <days>", "how long Claude Code is to keep conversations", parseDays)
    .option("--no-snapshot", "take no snapshot of the work that is unsaved now")
    .addOption(
      new Option("--remove", "undo the setup, and keep your data")
        .conflicts(["owner", "statusLine", "keepDays"]),
    );
  return withBulkFlags(command).action(setup);
}

function addNames(text: string, earlier: readonly string[] = []): string[] {
  const names = parseOwners(text);
  if (names?.length) return [...earlier, ...names];
  throw new InvalidArgumentError("Give names such as me,my-company.");
}

function parseDays(text: string): number {
  if (/^[1-9]\d{0,4}$/.test(text.trim())) return Number(text);
  throw new InvalidArgumentError("Give a whole number of days, such as 365.");
}

function setup(flags: Flags): Promise<void> {
  const places = findPlaces();
  const { remove = false, dryRun = false } = flags;
  const notice = remove ? describeKept(places) : describeSnapshots(places, readSettings(places));
  const asks = !flags.yes && !dryRun;

  async function carryOut(plan: SetupPlan): Promise<undefined> {
    const steps = await applySetup(places, plan, { dryRun });
    const checks = remove || dryRun ? [] : await runChecks(places, findStoreLocations(places.home));
    const report = { dryRun, remove, notice, steps, checks };
    show(flags, report, (_, screen) => renderSetup(report, screen, asks));
    const statuses = [...steps, ...checks].map(({ status }) => status);
    if (statuses.includes("failed") || statuses.includes("fault")) Deno.exitCode = 1;
  }

  return planThenApply<SetupPlan>("setup", {
    async plan() {
      const agents = await findAgents(flags);
      if (asks) {
        inform(`${renderParagraph(notice, screenOf(Deno.stderr))}\n`);
        const titles = agents.map((agent) => agentNamed(agent).title).join(" and ");
        const adding = titles ? `Add the plugin to ${titles}?` : "No agent is on PATH. Go on?";
        await requireConsent(remove ? "Remove the plugin and its status line?" : adding, false);
      }
      const questions = asks ? { whether: askWhether, text: askText } : undefined;
      const plan = remove
        ? await planRemoval(places, agents)
        : await planSetup(places, agents, { ...flags, owners: flags.owner }, questions);
      return dryRun ? await carryOut(plan) : plan;
    },
    paths: (plan) => pathsOfSetup(places, plan),
    apply: carryOut,
  });
}

if (import.meta.main) await main(program());
