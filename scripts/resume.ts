#!/usr/bin/env -S deno run -q --no-prompt --allow-read --allow-env=HOME,CLAUDE_*,CODEX_H*,CODEX_TH*,STEW*,SESSION_SW*,XDG_*,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISA* --ignore-env --allow-sys=statfs --allow-run=git,gh,ps,lsof,lslocks,tmux,claude,codex
/**
 * `steward resume`: goes on with a session, in the right folder.
 *
 * @module
 */

import { parse } from "node:path";
import { AGENTS } from "../lib/adapters/agents/list.ts";
import { candidatesFor, describeCandidate, listResumable } from "../lib/commands/resume/choose.ts";
import {
  planResume,
  prepareResume,
  resumeGrants,
  type ResumePlan,
} from "../lib/commands/resume/resume.ts";
import type { AgentName } from "../lib/interfaces/entry.ts";
import { ambiguousName, sessionName } from "../lib/model/session/names.ts";
import type { Session } from "../lib/model/session/session.ts";
import { messageOf, StewardError, UsageError } from "../lib/base/errors.ts";
import { abbreviateHome } from "../lib/base/files/paths.ts";
import { findPlaces, type Places } from "../lib/base/places.ts";
import { handOver } from "../lib/base/process/hand_over.ts";
import { shellCommand } from "../lib/base/text/escape.ts";
import { excerpt } from "../lib/base/text/format.ts";
import {
  type BulkFlags,
  type Command,
  defineCommand,
  type JsonFlag,
  main,
  show,
  withBulkFlags,
} from "../lib/base/terminal/command.ts";
import { inform, screenOf } from "../lib/base/terminal/output.ts";
import { planThenApply } from "../lib/base/terminal/plan.ts";
import { canAsk, pickOne, requireConsent } from "../lib/base/terminal/prompts.ts";
import { truncate, wrap } from "../lib/base/terminal/table.ts";

interface Flags extends JsonFlag, BulkFlags {
  fresh?: boolean;
  in?: AgentName;
}

/** The command's flags and action. */
export function program(): Command {
  const command = defineCommand("resume", [
    "steward resume refunds",
    "steward resume refunds --fresh",
    "steward resume refunds --in codex",
    "steward resume refunds -- --model opus",
  ])
    .usage("[options] [name] [-- arguments for the agent]")
    .argument("[name]", "a session's worktree, branch, title or id (default: choose from a list)")
    .argument("[arguments...]", "after --, for the agent")
    .option("--fresh", "start a new session there, from a short handoff of this one")
    .option(
      "--in <agent>",
      `go on in ${AGENTS.map(({ name }) => name).join(" or ")}: the other starts from a handoff`,
      parseAgent,
    );
  return withBulkFlags(command).action((name: string | undefined, rest: string[], flags: Flags) => {
    // The parser drops the `--`, so it alone cannot tell a name from the agent's first argument.
    const args = Deno.args.includes("--") ? Deno.args.slice(Deno.args.indexOf("--") + 1) : [];
    const names = [...name === undefined ? [] : [name], ...rest].slice(
      0,
      args.length > 0 ? -args.length : undefined,
    );
    if (names.length <= 1) return resume(names[0], args, flags);
    throw new UsageError(
      "Cannot resume: more than one name is given",
      "Put quotes around a title, and -- before the agent's arguments.",
    );
  });
}

function parseAgent(text: string): AgentName {
  const names = AGENTS.map(({ name }) => name);
  const agent = names.find((known) => known === text.trim().toLowerCase());
  if (agent) return agent;
  throw new UsageError(`Cannot resume in "${text}"`, `Give one of: ${names.join(", ")}.`);
}

function resume(name: string | undefined, args: string[], flags: Flags): Promise<void> {
  const places = findPlaces();
  return planThenApply<ResumePlan>("resume", {
    async plan() {
      const session = await choose(places, name);
      const planFor = (fresh?: boolean): Promise<ResumePlan> =>
        naming(
          sessionName(session),
          () =>
            planResume(places, session, {
              fresh,
              agent: flags.in,
              args,
              now: Date.now(),
              hasTerminal: canAsk(),
            }),
        );
      let plan = await planFor(flags.fresh);
      if (flags.dryRun) return showPlan(plan, flags);
      tell(plan.notes);
      if (plan.costly && canAsk() && !flags.yes && await wantsHandoff()) plan = await planFor(true);
      if (plan.revival) await requireConsent(`${plan.steps.join(". ")}?`, flags.yes);
      return plan;
    },
    paths: (plan) => [...new Set(resumeGrants(places, plan))],
    async apply(plan) {
      // The shell may stand in the very folder that is about to be made again.
      Deno.chdir(parse(plan.cwd).root);
      tell(await naming(plan.name, () => prepareResume(places, plan)));
      if (!plan.attaches) {
        tell([`Resuming ${plan.name} in ${abbreviateHome(plan.cwd, places.home)}`]);
      }
      Deno.exit(await handOver(plan.command, plan.cwd));
    },
  });
}

async function choose(places: Places, name: string | undefined): Promise<Session> {
  const candidates = await candidatesFor(places, await listResumable(places, Deno.cwd()), name);
  const [first, second] = candidates;
  if (!first) {
    throw new StewardError("Cannot resume: there are no sessions yet", {
      fix: "Start one with: claude -w NAME",
    });
  }
  if (name !== undefined && !second) return first;
  if (!canAsk()) {
    throw name === undefined
      ? new UsageError(
        "Cannot tell which session to resume",
        "Give its name, as steward status shows it.",
      )
      : ambiguousName(name, candidates);
  }
  const width = screenOf(Deno.stderr).width - 8;
  const choices = candidates.map((value) => ({
    value,
    label: truncate(describeCandidate(value, Date.now()), width),
  }));
  return await pickOne("Resume which session?", choices);
}

function wantsHandoff(): Promise<boolean> {
  return pickOne("How do you want to go on?", [
    { value: false, label: "With its whole history" },
    { value: true, label: "In a new session, from a short handoff" },
  ]);
}

function tell(sentences: readonly string[]): void {
  for (const line of sentences.flatMap((text) => wrap(screenOf(Deno.stderr), text))) inform(line);
}

function showPlan(
  { sessionId, name, cwd, command, steps, notes }: ResumePlan,
  flags: Flags,
): undefined {
  show(flags, { sessionId, name, cwd, command, steps, notes }, (_, screen) =>
    [
      ...notes.flatMap((note) => wrap(screen, note)),
      ...steps.flatMap((step) => wrap(screen, `First: ${step}.`, "", "  ")),
      `Would run: ${shellCommand("cd", cwd)} && ${
        shellCommand(...command.map((word) => excerpt(word, 200)))
      }`,
    ].join("\n"));
}

/** Has any failure say which session it is about. */
async function naming<T>(name: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const fix = error instanceof StewardError ? error.fix : undefined;
    throw new StewardError(`Cannot resume ${name}: ${messageOf(error)}`, { fix, cause: error });
  }
}

if (import.meta.main) await main(program());
