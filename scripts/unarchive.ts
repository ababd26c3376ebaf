#!/usr/bin/env -S deno run -q --no-prompt --allow-read --allow-env=HOME,CLAUDE_*,CODEX_H*,CODEX_TH*,STEW*,SESSION_SW*,XDG_*,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISA* --ignore-env
/** `steward unarchive`: undoes `sweep --archive-orphaned`, from its journal. */

import { workspacesOf } from "../lib/commands/archive/actions.ts";
import { type ArchiveOutcome, previewArchiving } from "../lib/commands/archive/archive.ts";
import { renderOutcome, renderRecords } from "../lib/commands/archive/report.ts";
import { applyUnarchiving, planUnarchiving } from "../lib/commands/archive/unarchive.ts";
import { withJournal } from "../lib/store/journal/journal.ts";
import type { NamedRecord } from "../lib/store/journal/run.ts";
import { UsageError } from "../lib/base/errors.ts";
import { findPlaces } from "../lib/base/places.ts";
import { plural } from "../lib/base/text/format.ts";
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
import { requireConsent } from "../lib/base/terminal/prompts.ts";

interface Flags extends JsonFlag, BulkFlags {
  last?: boolean;
}

/** The command's flags and action. */
export function program(): Command {
  const command = defineCommand("unarchive", [
    "steward unarchive --last",
    "steward unarchive 1a2b3c4d",
  ])
    .argument("[name...]", "sessions that Steward archived")
    .option("--last", "every session of the last run");
  return withBulkFlags(command).action(unarchive);
}

function unarchive(ids: string[], flags: Flags): Promise<void> {
  if (ids.length > 0 === Boolean(flags.last)) {
    throw new UsageError("Cannot tell what to unarchive", "Give either ids or --last.");
  }
  const places = findPlaces();
  const showOutcome = (outcome: ArchiveOutcome): undefined => {
    show(flags, outcome, (_, screen) => renderOutcome("unarchive", outcome, screen));
    if (outcome.failed.length > 0) Deno.exitCode = 1;
  };
  return planThenApply<NamedRecord[]>("unarchive", {
    async plan() {
      const records = await planUnarchiving(places, flags.last ? "last" : ids);
      if (flags.dryRun) return showOutcome(previewArchiving({ records, skipped: [] }));
      // Naming the sessions is consent enough.
      if (flags.last) {
        inform(renderRecords(records, screenOf(Deno.stderr)));
        await requireConsent(`Unarchive ${plural(records.length, "session")}?`, flags.yes);
      }
      return records;
    },
    paths: workspacesOf,
    apply: async (records) =>
      showOutcome(await withJournal(places, () => applyUnarchiving(places, records))),
  });
}

if (import.meta.main) await main(program());
