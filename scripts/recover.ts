#!/usr/bin/env -S deno run -q --no-prompt --allow-read --allow-env=HOME,CLAUDE_*,CODEX_H*,CODEX_TH*,STEW*,SESSION_SW*,XDG_*,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISA* --ignore-env --allow-sys=statfs --allow-run=git,gh,ps,lsof,lslocks
/** `steward recover`: brings lost work back from a snapshot or a park. */

import {
  applyAction,
  grantsOf,
  planAction,
  previewOf,
  type RecoverAction,
  requireSnapshot,
} from "../lib/commands/recover/action.ts";
import { diffSnapshot } from "../lib/commands/recover/diff.ts";
import { dismissLosses } from "../lib/commands/recover/dismiss.ts";
import { UsageError } from "../lib/base/errors.ts";
import { inspectSettings } from "../lib/base/settings.ts";
import { emptyOutcome, type RecoveryOutcome } from "../lib/commands/recover/outcome.ts";
import { hasWork } from "../lib/commands/recover/plan.ts";
import { renderDismissed, renderNoLoss, renderRecovery } from "../lib/commands/recover/report.ts";
import { describeOpenLosses, findSource } from "../lib/commands/recover/source.ts";
import { listSnapshots } from "../lib/store/snapshots/records.ts";
import { findPlaces, type Places } from "../lib/base/places.ts";
import { harmlessLines } from "../lib/base/text/escape.ts";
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
} from "../lib/base/terminal/command.ts";
import { inform, screenOf, warn } from "../lib/base/terminal/output.ts";
import { planThenApply } from "../lib/base/terminal/plan.ts";
import { requireConsent } from "../lib/base/terminal/prompts.ts";

interface Flags extends JsonFlag, BulkFlags {
  to?: string;
  file?: string[];
  diff?: boolean;
  dismiss?: boolean;
}

/** The command's flags and action. */
export function program(): Command {
  const command = defineCommand("recover", [
    "steward recover",
    "steward recover fix-login",
    "steward recover --file .env --diff",
    "steward recover 3fa9c1d2 --to ../old-files",
  ])
    .argument("[name]", "a worktree, a session, or the id of a snapshot or park (default: here)")
    .option("--to <dir>", "write the snapshot's files into this empty folder instead")
    .option("--file <path>", "only this file or folder; may be repeated", collect)
    .addOption(
      new Option("--diff", "show how the saved files differ from today's").conflicts("to"),
    )
    .addOption(
      new Option("--dismiss", "the loss was meant: stop showing it").conflicts([
        "to",
        "file",
        "diff",
      ]),
    );
  return withBulkFlags(command).action((name: string | undefined, flags: Flags) =>
    (flags.diff ? diff : flags.dismiss ? dismiss : recover)(findPlaces(), name, flags)
  );
}

async function diff(places: Places, name: string | undefined, flags: Flags): Promise<void> {
  const { file: files = [] } = flags;
  const snapshot = await requireSnapshot(places, await findSource(places, name), files, Date.now());
  const diffs = await diffSnapshot(places, snapshot, files);
  show(
    flags,
    { id: snapshot.id, path: snapshot.checkout.root, files: diffs },
    () =>
      harmlessLines(diffs.map(({ diff }) => diff).join("").trimEnd()) ||
      `The files of snapshot ${snapshot.id} are the same as today's.`,
  );
}

async function dismiss(places: Places, name: string | undefined, flags: Flags): Promise<void> {
  const source = await findSource(places, name);
  if (source.kind === "park") {
    const { id } = source.park;
    throw new UsageError(
      `Cannot dismiss ${id}: it is a park, and no loss`,
      `To delete it: steward park --drop ${id}`,
    );
  }
  const { dryRun = false } = flags;
  const dismissed = await dismissLosses(places, source, { now: Date.now(), dryRun });
  show(flags, { dryRun, dismissed }, () => renderDismissed(dismissed, dryRun));
}

async function recover(places: Places, name: string | undefined, flags: Flags): Promise<void> {
  const now = Date.now();
  const view = { home: places.home, now };
  const showOutcome = (outcome: RecoveryOutcome): undefined => {
    show(flags, outcome, (_, screen) => renderRecovery(outcome, { ...view, screen }));
    if (!outcome.isComplete) Deno.exitCode = 1;
  };
  const showNoLoss = async (root: string): Promise<undefined> => {
    const hasSnapshots = listSnapshots(places, root).length > 0;
    const elsewhere = await describeOpenLosses(places);
    const outcome = { ...emptyOutcome(root), dryRun: flags.dryRun ?? false };
    show(
      flags,
      outcome,
      (_, screen) => renderNoLoss(outcome, { hasSnapshots, elsewhere }, { ...view, screen }),
    );
  };
  await planThenApply<RecoverAction>("recover", {
    async plan() {
      const source = await findSource(places, name);
      const action = await planAction(places, source, { to: flags.to, files: flags.file, now });
      if (action.kind === "nothing") return showNoLoss(action.root);
      const preview = previewOf(action);
      if (action.kind === "in-place" && !hasWork(action.plan)) {
        return showOutcome({ ...preview, dryRun: flags.dryRun ?? false });
      }
      if (flags.dryRun) {
        showOutcome(preview);
        if (!flags.json) inform("Nothing was changed. To go ahead, leave out --dry-run.");
        return;
      }
      for (const { message, fix, stopsSnapshots } of inspectSettings(places).problems) {
        if (stopsSnapshots) warn(`${message}. ${fix}`);
      }
      // A copy into an empty folder can harm nothing.
      if (!flags.yes && action.kind !== "copy") {
        inform(renderRecovery(preview, { ...view, screen: screenOf(Deno.stderr) }));
        await requireConsent("Bring this back?", false);
      }
      return action;
    },
    paths: (action) => grantsOf(places, action),
    apply: async (action) => showOutcome(await applyAction(places, action)),
  });
}

if (import.meta.main) await main(program());
