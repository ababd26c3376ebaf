#!/usr/bin/env -S deno run -q --no-prompt --allow-read --allow-env=HOME,CLAUDE_*,CODEX_H*,CODEX_TH*,STEW*,SESSION_SW*,XDG_*,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISA* --ignore-env --allow-write=${HOME}/.local/share/steward --allow-sys=statfs --allow-run=git
/** `steward snapshot`: takes, lists and forgets snapshots. */

import { listRows, toRow } from "../lib/commands/recover/listing.ts";
import { renderSnapshots, renderTaken } from "../lib/commands/recover/report.ts";
import { findRoot, requireName, rootsAround } from "../lib/commands/recover/source.ts";
import { whyNoSnapshots } from "../lib/store/snapshots/occasion.ts";
import { readOpenLoss } from "../lib/store/snapshots/records.ts";
import { takeSnapshot } from "../lib/store/snapshots/take.ts";
import { deleteSnapshots, snapshotsHolding, thinIfDue } from "../lib/store/snapshots/thin.ts";
import { messageOf, StewardError, UsageError } from "../lib/base/errors.ts";
import { exists } from "../lib/base/files/read.ts";
import { realPath } from "../lib/base/files/paths.ts";
import { findPlaces, type Places } from "../lib/base/places.ts";
import { readSettings } from "../lib/base/settings.ts";
import { harmless } from "../lib/base/text/escape.ts";
import { plural } from "../lib/base/text/format.ts";
import {
  type BulkFlags,
  type Command,
  defineCommand,
  type JsonFlag,
  main,
  Option,
  show,
  withBulkFlags,
} from "../lib/base/terminal/command.ts";
import { warn } from "../lib/base/terminal/output.ts";
import { requireConsent } from "../lib/base/terminal/prompts.ts";
import { findCheckout, requireCheckout } from "../lib/model/worktree/find_checkout.ts";

interface Flags extends JsonFlag, BulkFlags {
  list?: boolean;
  all?: boolean;
  forget?: boolean;
}

/** The command's flags and action. */
export function program(): Command {
  const command = defineCommand("snapshot", [
    "steward snapshot",
    "steward snapshot --list",
    "steward snapshot --forget .env",
  ])
    .argument("[path]", "a checkout (default: this one). To forget, any file or folder")
    .option("--list", "list the snapshots, newest first")
    .addOption(new Option("--all", "list those of every repository").implies({ list: true }))
    .addOption(
      new Option("--forget", "delete for good the snapshots that hold the path").conflicts("list"),
    );
  return withBulkFlags(command).action((path: string | undefined, flags: Flags) => {
    requireName(path);
    const places = findPlaces();
    if (flags.list) return list(places, path, flags);
    return flags.forget ? forget(places, path, flags) : take(places, path ?? ".", flags);
  });
}

async function take(places: Places, path: string, flags: Flags): Promise<void> {
  const action = "Cannot take a snapshot";
  if (flags.dryRun) {
    throw new UsageError(
      `${action}: --dry-run is for --forget`,
      "A snapshot changes no file of yours.",
    );
  }
  if (!exists(path)) throw new UsageError(`${action}: there is no "${path}"`, "Name a checkout.");
  const checkout = requireCheckout(path, action);
  const occasion = {
    places,
    settings: readSettings(places),
    now: Date.now(),
    reason: "manual" as const,
  };
  const refusal = whyNoSnapshots(occasion, checkout);
  if (refusal) {
    throw new StewardError(`${action} of "${checkout.root}": ${refusal}`, {
      fix: "Name another checkout, or see the settings with steward doctor.",
    });
  }
  const { snapshot, isNew } = await takeSnapshot(checkout, occasion).catch((cause) => {
    const fix = cause instanceof StewardError && cause.fix || "Earlier snapshots are unharmed.";
    throw new StewardError(`${action}: ${messageOf(cause)}`, { fix, cause });
  });
  const row = snapshot && toRow(snapshot);
  const none = { id: null, path: checkout.root, files: 0, commits: 0, bytes: 0, skipped: [] };
  show(flags, { ...row ?? none, isNew }, (_, screen) => renderTaken(row, isNew, screen));
  await thinIfDue(occasion);
}

async function list(places: Places, name: string | undefined, flags: Flags): Promise<void> {
  const now = Date.now();
  const isAll = flags.all || (name === undefined && !findCheckout("."));
  const roots = isAll ? undefined : rootsAround(places, await findRoot(places, name ?? "."));
  const rows = await listRows(places, roots, { now, warn });
  show(flags, rows, (_, screen) => renderSnapshots(rows, { screen, home: places.home, now }));
}

async function forget(places: Places, name: string | undefined, flags: Flags): Promise<void> {
  const path = name ? realPath(name) : requireCheckout(".", "Cannot forget").root;
  const { dryRun = false } = flags;
  let doomed = snapshotsHolding(places, path);
  for (const snapshot of doomed) {
    const lost = readOpenLoss(places, snapshot)?.summary;
    if (!lost) continue;
    const command = `steward recover ${snapshot.id}`;
    warn(
      `Lost work goes with the snapshot ${snapshot.id} (${lost}). To get it back first: ${command}`,
    );
  }
  if (doomed.length > 0 && !dryRun) {
    const question = `Delete ${plural(doomed.length, "snapshot")} for good, with all else in them?`;
    await requireConsent(question, flags.yes);
  }
  // With nothing to delete this still prunes, and so finishes a run that was killed.
  if (!dryRun) await deleteSnapshots(places, () => doomed = snapshotsHolding(places, path));
  const count = plural(doomed.length, "snapshot");
  show(
    flags,
    { dryRun, path, forgotten: doomed.map(({ id }) => id) },
    () =>
      doomed.length === 0 ? `No snapshot holds ${harmless(path)}.` : [
        `${dryRun ? "Would delete" : "Deleted"} ${count} of ${harmless(path)}.`,
        ...exists(path)
          ? ["The next snapshot copies what is still there. To stop that, set snapshotsExclude."]
          : [],
      ].join("\n"),
  );
}

if (import.meta.main) await main(program());
