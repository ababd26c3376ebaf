#!/usr/bin/env -S deno run -q --no-prompt --allow-read --allow-env=HOME,CLAUDE_*,CODEX_H*,CODEX_TH*,STEW*,SESSION_SW*,XDG_*,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISA* --ignore-env --allow-run=git,ps,lsof,lslocks
/**
 * `steward health`: how healthy sessions are, and what to do about those that are not.
 *
 * @module
 */

import { currentClient } from "../lib/model/session/client.ts";
import { parseWindow } from "../lib/model/context/fill.ts";
import { checkHealth, worstFirst } from "../lib/commands/health/health.ts";
import { renderFleet, renderHealth } from "../lib/commands/health/report.ts";
import { renderReset, renderResetPlan, renderUndo } from "../lib/commands/reset/report.ts";
import { ROLES } from "../lib/model/session/marks.ts";
import {
  defaultTranscripts,
  resolveTranscript,
  resolveTranscriptOrFile,
} from "../lib/model/session/resolve.ts";
import { listAllTranscripts } from "../lib/model/session/transcripts.ts";
import { UsageError } from "../lib/base/errors.ts";
import { findPlaces } from "../lib/base/places.ts";
import {
  type BulkFlags,
  type Command,
  defineCommand,
  defineSubcommand,
  type JsonFlag,
  main,
  show,
} from "../lib/base/terminal/command.ts";
import { inform, warn } from "../lib/base/terminal/output.ts";
import { planThenApply } from "../lib/base/terminal/plan.ts";
import { canAsk, requireConsent } from "../lib/base/terminal/prompts.ts";

const RECENT_SESSIONS = 10;

async function report(
  names: string[],
  flags: JsonFlag & { all?: boolean; window?: number },
): Promise<void> {
  if (flags.all && names.length > 0) {
    throw new UsageError("Cannot use --all with a session's name", "Give one or the other.");
  }
  const places = findPlaces();
  const now = Date.now();
  const { sessionId } = currentClient();
  const listing = flags.all ? listAllTranscripts(places) : undefined;
  const named = await Promise.all(names.map((name) => resolveTranscriptOrFile(places, name)));
  const files = listing?.files ??
    (named.length > 0
      ? named
      : await defaultTranscripts(places, { sessionId, cwd: Deno.cwd() }, RECENT_SESSIONS));
  const options = { window: flags.window, currentId: sessionId, closely: listing ? [] : files };
  const { reports, unreadable } = await checkHealth(places, files, now, options);

  const faults = [
    ...listing?.unreadable ?? [],
    ...unreadable,
  ]
    .map(({ path, reason }) => `Cannot read "${path}": ${reason}`);
  if (reports.length === 0 && faults.length > 0) throw new UsageError(faults.join("\n"));
  faults.forEach(warn);
  if (flags.all || (named.length === 0 && files.length > 1)) {
    show(flags, worstFirst(reports), (all, screen) => renderFleet(all, screen, now));
  } else {show(flags, reports, (all, screen) =>
      all.map((one) =>
        renderHealth(one, screen)
      ).join("\n\n"));}
}

// What only `mark` and `reset` need is loaded by them, which keeps a report quick.

async function mark(
  id: string,
  word: string,
  flags: JsonFlag & { owner?: string; canonical?: string },
): Promise<void> {
  const roles = [...ROLES, "none" as const];
  const role = roles.find((known) => known === word.toLowerCase());
  if (!role) {
    throw new UsageError(`Cannot mark a session as "${word}"`, `Give one of: ${roles.join(", ")}.`);
  }
  const { markSession, renderMarks } = await import("../lib/commands/health/mark_session.ts");
  const places = findPlaces();
  const file = await resolveTranscript(places, id);
  const canonical = flags.canonical && (await resolveTranscript(places, flags.canonical)).sessionId;
  if (canonical && (role !== "reference" || canonical === file.sessionId)) {
    throw new UsageError(
      "Cannot use --canonical here",
      "It names another session, for a reference to point to.",
    );
  }
  const marks = await markSession(
    places,
    file,
    { role, owner: flags.owner, canonical },
    Date.now(),
  );
  show(flags, marks, () => renderMarks(file.sessionId, marks));
}

async function reset(id: string, flags: JsonFlag & BulkFlags): Promise<void> {
  const { applyReset, planReset, resetPaths } = await import("../lib/commands/reset/reset.ts");
  const places = findPlaces();
  await planThenApply("health", {
    async plan() {
      const plan = await planReset(places, id, {
        currentId: currentClient().sessionId,
        cwd: Deno.cwd(),
      });
      const preview = {
        dryRun: true,
        sessionId: plan.sessionId,
        removed: resetPaths(plan),
        leftToApp: plan.leftToApp,
      };
      if (flags.dryRun) return void show(flags, preview, renderResetPlan);
      if (canAsk() && !flags.yes) {
        inform(renderResetPlan(preview));
        await requireConsent("Reset it?", false);
      }
      return plan;
    },
    paths: resetPaths,
    apply: async (plan) => show(flags, await applyReset(places, plan, Date.now()), renderReset),
  });
}

async function undoReset(id: string, flags: JsonFlag & BulkFlags): Promise<void> {
  const { applyUndo, planUndo, undoPaths } = await import("../lib/commands/reset/undo.ts");
  const places = findPlaces();
  await planThenApply("health", {
    async plan() {
      const undo = await planUndo(places, id);
      if (!flags.dryRun) return undo;
      return void show(flags, { dryRun: true, ...undo }, () => renderUndo(undo, "Would put back"));
    },
    paths: undoPaths,
    apply: async (undo) =>
      show(
        flags,
        await applyUndo(places, undo, Date.now()),
        (done) => renderUndo(done, "Put back"),
      ),
  });
}

export function program(): Command {
  const health = defineCommand("health", [
    "steward health",
    "steward health --all",
    "steward health 0e8a9acf --window 200k",
  ])
    .argument(
      "[name-or-file...]",
      "sessions, by id, worktree, branch or title (default: this one, or else this project's recent ones)",
    )
    .option("--all", "one table of every session, worst first")
    .option("--window <tokens>", "the size of context that counts as 100%", parseWindow)
    .action(report);

  defineSubcommand(
    health,
    "mark <name> <role>",
    "Mark a session: canonical (the one to go on in), reference (only to look things up in), orphan (left unfinished) or none",
    [
      "steward health mark 0e8a9acf canonical --owner me",
      "steward health mark 2d347c84 reference",
    ],
  )
    .option("--owner <name>", "who answers for the work")
    .option("--canonical <name>", "for a reference: the session in which the work goes on")
    .action(mark);

  defineSubcommand(health, "reset <name>", "Preserve a session, then stop it from being resumed", [
    "steward health reset 0e8a9acf --dry-run",
    "steward health reset 0e8a9acf --undo",
  ])
    .option("--undo", "put back what the last reset took")
    .option("--dry-run", "show what would change, and change nothing")
    .option("-y, --yes", "do not ask on a terminal")
    .action((id: string, flags: JsonFlag & BulkFlags & { undo?: boolean }) =>
      (flags.undo ? undoReset : reset)(id, flags)
    );
  return health;
}

if (import.meta.main) await main(program());
