#!/usr/bin/env -S deno run -q --no-prompt --allow-read --allow-env=HOME,CLAUDE_*,CODEX_H*,CODEX_TH*,STEW*,SESSION_SW*,XDG_*,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISA* --ignore-env --allow-sys=statfs --allow-run=git,ps,lsof,lslocks
/**
 * `steward rewind`: puts a checkout's files back as they were when a prompt was sent.
 *
 * @module
 */

import { UsageError } from "../lib/base/errors.ts";
import { findPlaces, type Places } from "../lib/base/places.ts";
import {
  type BulkFlags,
  collect,
  type Command,
  defineCommand,
  type JsonFlag,
  main,
  parseCount,
  show,
  withBulkFlags,
} from "../lib/base/terminal/command.ts";
import { inform, screenOf } from "../lib/base/terminal/output.ts";
import { planThenApply } from "../lib/base/terminal/plan.ts";
import { canAsk, pickOne, requireConsent } from "../lib/base/terminal/prompts.ts";
import { excerpt, listSome } from "../lib/base/text/format.ts";
import { applyRewind, type RewindPlan } from "../lib/commands/rewind/apply.ts";
import { previewRewind, type RewindOutcome } from "../lib/commands/rewind/outcome.ts";
import { renderRewind, undoCommand } from "../lib/commands/rewind/report.ts";
import {
  pointOfPrompt,
  pointOfSnapshot,
  promptNeeded,
  type RewindPoint,
} from "../lib/commands/rewind/request.ts";
import { describeSession } from "../lib/commands/show/show.ts";
import { readSubject, type SessionWithPrompts } from "../lib/commands/show/subject.ts";

interface Flags extends JsonFlag, BulkFlags {
  before?: number;
  file?: string[];
  includeOthers?: boolean;
}

/** The command's flags and action. */
export function program(): Command {
  const command = defineCommand("rewind", [
    "steward rewind",
    "steward rewind fix-login --before 3",
    "steward rewind 3fa9c1d2 --file .env",
  ])
    .argument("[name]", "a session, or the id of a snapshot (default: the session here)")
    .option("--before <number>", "the prompt to go back to, as steward show numbers it", parseCount)
    .option("--file <path>", "only this file or folder; may be repeated", collect)
    .option("--include-others", "also the files that other sessions have changed since");
  return withBulkFlags(command).action(rewind);
}

async function rewind(name: string | undefined, flags: Flags): Promise<void> {
  const places = findPlaces();
  const showOutcome = (outcome: RewindOutcome): undefined => {
    show(flags, outcome, (_, screen) => renderRewind(outcome, screen, places.home));
    if (!outcome.isComplete) Deno.exitCode = 1;
  };
  await planThenApply<RewindPlan>("rewind", {
    async plan() {
      const { file: files = [], includeOthers = false, dryRun = false } = flags;
      const request = { ...await choosePoint(places, name, flags), files, includeOthers };
      if (flags.yes && !dryRun) return request;
      const preview = await previewRewind(places, request);
      const agreed = [...preview.written, ...preview.removed];
      if (agreed.length === 0) return showOutcome({ ...preview, dryRun });
      if (dryRun) {
        showOutcome(preview);
        if (!flags.json) inform("Nothing was changed. To go ahead, leave out --dry-run.");
        return;
      }
      inform(renderRewind(preview, screenOf(Deno.stderr), places.home));
      await requireConsent("Rewind these files? They are saved first.", false);
      return { ...request, agreed };
    },
    paths: ({ snapshot }) => [snapshot.checkout.root],
    async apply(plan) {
      const onSaved = (undo: string): void =>
        inform(`Saved the files as they are. If this is cut short: ${undoCommand(undo)}`);
      showOutcome(await applyRewind(places, plan, onSaved));
    },
  });
}

async function choosePoint(
  places: Places,
  name: string | undefined,
  { before }: Flags,
): Promise<RewindPoint> {
  const point = name === undefined ? undefined : pointOfSnapshot(places, name);
  if (point && before !== undefined) {
    throw new UsageError(
      `Cannot rewind to prompt ${before}: ${name} is a snapshot, and not a session`,
      "Leave out --before, or name the session.",
    );
  }
  if (point) return point;
  const subject = await readSubject(places, name);
  return pointOfPrompt(places, subject, before ?? await askForPrompt(places, subject));
}

async function askForPrompt(places: Places, subject: SessionWithPrompts): Promise<number> {
  if (!canAsk() || subject.prompts.length === 0) throw promptNeeded(subject);
  const { prompts } = await describeSession(places, subject);
  return await pickOne(
    "Put the files back as they were before which prompt?",
    prompts.toReversed().map(({ number, text, files, snapshotId }) => {
      const changed = snapshotId ? listSome(files, 3) || "no file changed" : "no snapshot";
      return { value: number, label: `${number}  ${excerpt(text, 50)}  (${changed})` };
    }),
  );
}

if (import.meta.main) await main(program());
