#!/usr/bin/env -S deno run -q --no-prompt --allow-read --allow-env=HOME,CLAUDE_*,CODEX_H*,CODEX_TH*,STEW*,SESSION_SW*,XDG_*,GIT_*,GH_HOST,LD_*,DYLD_*,TERM,DISA* --ignore-env --allow-write=${HOME}/.local/share/steward --allow-sys=statfs --allow-run=git
/** `steward snapshot`: takes, lists and forgets snapshots. */

import { listRows, toRow } from "../lib/commands/recover/listing.ts";
import { renderSnapshots, renderTaken } from "../lib/commands/recover/report.ts";
import { findRoot, requireName, rootsAround } from "../lib/commands/recover/source.ts";
import { whyNoSnapshots } from "../lib/store/snapshots/occasion.ts";
import { readOpenLoss } from "../lib/store/snapshots/records.ts";
import { takeSnapshot } from "../lib/store/snapshots/take.ts";
import { migrateAll } from "../lib/store/legacy/migrate.ts";
import { storeSize } from "../lib/store/objects/repository.ts";
import { listParks } from "../lib/store/parks/records.ts";
import { beginForgetting, finishForgetting } from "../lib/store/upkeep/forget.ts";
import { findHoldings, type Forgetting, planForgetting } from "../lib/store/upkeep/holdings.ts";
import { isUpkeepDue } from "../lib/store/upkeep/schedule.ts";
import { tidyStore, withUpkeepLock } from "../lib/store/upkeep/upkeep.ts";
import { adoptBackupsOf, placeOfBackup } from "../lib/store/parks/backup.ts";
import { dirname } from "../lib/base/files/quick_path.ts";
import { askForBackgroundRun, isBackgroundRun, planThenApply } from "../lib/base/terminal/plan.ts";
import { messageOf, StewardError, UsageError } from "../lib/base/errors.ts";
import { exists } from "../lib/base/files/read.ts";
import { realPath } from "../lib/base/files/paths.ts";
import { shortId } from "../lib/model/session/names.ts";
import { findPlaces, type Places } from "../lib/base/places.ts";
import { inspectSettings, readSettings } from "../lib/base/settings.ts";
import { harmless } from "../lib/base/text/escape.ts";
import { formatBytes, listSome, plural } from "../lib/base/text/format.ts";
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
import { inform, warn } from "../lib/base/terminal/output.ts";
import { requireConsent } from "../lib/base/terminal/prompts.ts";
import { findCheckout, requireCheckout } from "../lib/model/worktree/find_checkout.ts";

interface Flags extends JsonFlag, BulkFlags {
  list?: boolean;
  all?: boolean;
  forget?: boolean;
  tidy?: boolean;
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
      new Option("--forget", "delete the path's content from every snapshot and park").conflicts(
        "list",
      ),
    )
    .addOption(
      new Option("--tidy", "expire and repack now, as hooks do in the background").conflicts([
        "list",
        "forget",
        "dryRun",
      ]),
    );
  return withBulkFlags(command).action((path: string | undefined, flags: Flags) => {
    requireName(path);
    const places = findPlaces();
    if (flags.list) return list(places, path, flags);
    if (flags.tidy) return tidy(places, flags);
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
  if (isUpkeepDue(places, occasion.now)) askForBackgroundRun();
}

async function list(places: Places, name: string | undefined, flags: Flags): Promise<void> {
  const now = Date.now();
  const isAll = flags.all || (name === undefined && !findCheckout("."));
  const roots = isAll ? undefined : await rootsAround(places, await findRoot(places, name ?? "."));
  const rows = await listRows(places, roots, {
    now,
    settings: inspectSettings(places).values,
    warn,
  });
  const store = { path: places.store, bytes: storeSize(places) };
  show(
    flags,
    rows,
    (_, screen) => renderSnapshots(rows, { screen, home: places.home, now }, store),
  );
}

async function tidy(places: Places, flags: Flags): Promise<void> {
  const policy = { places, settings: readSettings(places), now: Date.now() };
  const problems = await tidyStore(policy, { isAsked: !isBackgroundRun() });
  problems.forEach((problem) => warn(problem));
  const bytes = storeSize(places);
  show(
    flags,
    { bytes, problems },
    () =>
      `All snapshots and parks take ${
        formatBytes(bytes)
      }. To see them: steward snapshot --list --all`,
  );
  if (problems.length > 0) Deno.exitCode = 1;
}

interface ForgetPlan {
  path: string;
  forgetting: Forgetting;
  /** The snapshots, parks, deleted branches and kept conversations that have it. */
  ids: string[];
  backupFolders: string[];
}

function forget(places: Places, name: string | undefined, flags: Flags): Promise<void> {
  const showOutcome = ({ path, ids }: ForgetPlan, dryRun: boolean): undefined => {
    const verb = dryRun ? "Would delete" : "Deleted";
    const lines = ids.length === 0 ? [`No snapshot holds ${harmless(path)}.`] : [
      `${verb} ${harmless(path)} from ${plural(ids.length, "saved copy", "saved copies")}.`,
      ...exists(path)
        ? ["The next snapshot copies what is still there. To stop that, set snapshotsExclude."]
        : [],
    ];
    show(flags, { dryRun, path, forgotten: ids }, () => lines.join("\n"));
  };
  return planThenApply<ForgetPlan>("snapshot", {
    async plan() {
      const path = name ? realPath(name) : requireCheckout(".", "Cannot forget").root;
      const forgetting = await planForgetting(places, path);
      const { whole, snapshots, parks, branches, isInCommits, conversations, names } =
        await findHoldings(
          places,
          forgetting,
        );
      for (const snapshot of [...whole, ...snapshots]) {
        const loss = readOpenLoss(snapshot);
        if (
          !loss?.summary ||
          !(whole.includes(snapshot) || loss.files.some((file) => names.includes(file)))
        ) continue;
        warn(
          `Lost work goes with it (${loss.summary}). To get it back first: steward recover ${snapshot.id}`,
        );
      }
      for (const { id } of parks.filter((park) => !placeOfBackup(places, park))) {
        warn(
          `The repository of the park ${id} is out of reach, so its .git/steward/${id}.park stays.`,
        );
      }
      if (isInCommits) {
        warn(
          "It may be in the commits of a park or of a cleaned branch. Such commits then come back " +
            "only while their repository has the file. To be safe, restore them first.",
        );
      }
      const sessionIds = conversations.map(({ sessionId }) => sessionId);
      if (sessionIds.length > 0) {
        warn(
          `Steward's copies of the conversations that hold it go too: ${
            listSome(sessionIds.map(shortId), 10)
          }. The agents' own transcripts are left as they are.`,
        );
      }
      const ids = [
        ...[...whole, ...snapshots, ...parks].map(({ id }) => id),
        ...branches,
        ...sessionIds,
      ];
      const backupFolders = listParks(places).flatMap((park) => placeOfBackup(places, park) ?? [])
        .map(dirname);
      const plan = { path, forgetting, ids, backupFolders: [...new Set(backupFolders)] };
      if (flags.dryRun) return showOutcome(plan, true);
      if (names.length > 0 && !flags.yes) {
        inform(harmless(`It was saved as: ${listSome(names, 10)}`));
      }
      const what = whole.length > 0
        ? plural(whole.length, "snapshot")
        : `it from ${ids.length > 0 ? plural(ids.length, "saved copy", "saved copies") : "those"}`;
      if (ids.length > 0 || isInCommits) {
        await requireConsent(`Delete ${what} for good?`, flags.yes);
      }
      // With nothing to delete this still goes on, and so finishes a run that was killed.
      return plan;
    },
    paths: ({ backupFolders }) => backupFolders,
    async apply(plan) {
      const problems = await withUpkeepLock(places, { wait: true }, async () => {
        const [problem] = await migrateAll(places);
        if (problem) warn(problem);
        await adoptBackupsOf(places, ".");
        beginForgetting(places, plan.forgetting);
        return await finishForgetting(places, Date.now());
      });
      showOutcome(plan, false);
      if (problems?.length) {
        throw new StewardError(problems.join("\n"), {
          fix: "If it is a secret, replace it. For the damage, see steward doctor --thorough.",
        });
      }
    },
  });
}

if (import.meta.main) await main(program());
