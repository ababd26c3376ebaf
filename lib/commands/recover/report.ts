/** The screens of `snapshot` and `recover`. Pure. */

import type { Skipped, SnapshotReason } from "../../store/snapshots/records.ts";
import { formatDuration } from "../../base/clock.ts";
import { abbreviateHome } from "../../base/files/paths.ts";
import { basename } from "../../base/files/quick_path.ts";
import { harmless, shellCommand } from "../../base/text/escape.ts";
import { formatBytes, plural } from "../../base/text/format.ts";
import type { Screen } from "../../base/terminal/screen.ts";
import { renderTable, wrap } from "../../base/terminal/table.ts";
import { rewindCommand } from "../../store/losses/commands.ts";
import type { KeptBecause } from "../../store/upkeep/retention.ts";
import type { DismissedLoss } from "./dismiss.ts";
import type { ListedSnapshot, SnapshotRow } from "./listing.ts";
import type { RecoveryOutcome } from "./outcome.ts";

/** Where and when a screen is read. */
export interface Viewpoint {
  screen: Screen;
  home: string;
  now: number;
}

const MOST_LINES = 20;

const OCCASIONS: Record<SnapshotReason, string> = {
  "manual": "by hand",
  "session-start": "session start",
  "prompt": "at a prompt",
  "tools": "after tools",
  "stop": "end of turn",
  "before-command": "before a command",
  "after-command": "after a command",
  "before-rewind": "before rewind",
  "after-rewind": "after rewind",
  "before-recover": "before recover",
  "after-recover": "after recover",
};

function ago(time: string, now: number): string {
  return `${formatDuration(now - Date.parse(time))} ago`;
}

function holdings({ files, commits }: SnapshotRow): string {
  const parts = [files > 0 && plural(files, "file"), commits > 0 && plural(commits, "commit")];
  return parts.filter(Boolean).join(", ") || "nothing";
}

const KEPT: Record<KeptBecause, string> = {
  "lost": "until recovered",
  "latest": "as latest",
  "prompt": "restore point",
  "before-loss": "before loss",
  "recent": "recent",
};

function describeKept({ keptBecause, keptUntil }: ListedSnapshot, now: number): string {
  const left = keptUntil === null
    ? ""
    : `${formatDuration(Math.max(0, Date.parse(keptUntil) - now))}: `;
  return left + KEPT[keptBecause];
}

function section(screen: Screen, title: string, items: readonly string[]): string[] {
  if (items.length === 0) return [];
  const more = items.length - MOST_LINES;
  const shown = more > 1 ? [...items.slice(0, MOST_LINES), `and ${more} more (see --json)`] : items;
  return [...wrap(screen, title), ...shown.flatMap((item) => wrap(screen, item, "  ", "    "))];
}

function withReasons(skipped: readonly Skipped[]): string[] {
  return skipped.map(({ path, reason }) => `${path}: ${reason}`);
}

/** What `steward snapshot` says. */
export function renderTaken(row: SnapshotRow | undefined, isNew: boolean, screen: Screen): string {
  if (!row || row.files + row.commits + row.skipped.length === 0) {
    return "Nothing to save: all work here is committed and pushed.";
  }
  const what = `${holdings(row)}, ${formatBytes(row.bytes)}`;
  return [
    isNew ? `Saved snapshot ${row.id}: ${what}.` : `No change since snapshot ${row.id}: ${what}.`,
    ...section(screen, "Not saved:", withReasons(row.skipped)),
    "If any of it gets lost: steward recover",
  ].join("\n");
}

export function renderSnapshots(
  rows: readonly ListedSnapshot[],
  { screen, home, now }: Viewpoint,
  store: { path: string; bytes: number },
): string {
  if (rows.length === 0) {
    return "No snapshots. The plugin takes them as you work. To take one now: steward snapshot";
  }
  const isMixed = new Set(rows.map(({ path }) => path)).size > 1;
  const hasLoss = rows.some(({ lost }) => lost);
  const columns = [
    { title: "ID" },
    { title: "TAKEN", align: "right" as const },
    { title: isMixed ? "WORKTREE" : "WHEN", shrinkTo: 12 },
    { title: "HOLDS" },
    { title: "KEPT", shrinkTo: 10 },
    ...hasLoss ? [{ title: "LOST SINCE", shrinkTo: 12 }] : [],
  ];
  const cells = rows.map((row) => [
    row.id,
    ago(row.takenAt, now),
    isMixed ? basename(row.path) : OCCASIONS[row.reason] ?? row.reason,
    holdings(row) + (row.skipped.length > 0 ? " (not all)" : ""),
    describeKept(row, now),
    ...hasLoss ? [row.lostWork ?? ""] : [],
  ]);
  const id = (rows.find(({ lost }) => lost) ?? rows.find(({ files }) => files > 0))?.id ?? "ID";
  return [
    ...renderTable(screen, columns, cells),
    "",
    ...wrap(
      screen,
      `All snapshots and parks take ${formatBytes(store.bytes)}, in ${
        abbreviateHome(store.path, home)
      }.`,
    ),
    `To look at one: steward recover ${id} --diff`,
    `To bring back what it has: steward recover ${id}`,
  ].join("\n");
}

/** A recovery, before or after it is made. */
export function renderRecovery(outcome: RecoveryOutcome, { screen, home, now }: Viewpoint): string {
  const { dryRun, id, takenAt, worktree, restored, skipped, branches, stashes } = outcome;
  const path = abbreviateHome(outcome.path, home);
  const source = takenAt ? `snapshot ${id}, taken ${ago(takenAt, now)}` : `park ${id}`;
  const onBranch = worktree?.branch ? `on branch ${worktree.branch}` : "on a detached HEAD";
  const items = [
    ...outcome.repository ? [`the repository, ${outcome.repository}`] : [],
    ...worktree ? [`the worktree, ${onBranch}`] : [],
    ...branches.filter((name) => name !== worktree?.branch)
      .map((name) => `lost commits, on the new branch ${name}`),
    ...stashes.map((message) => `the stash "${message}"`),
    ...restored,
  ];
  const verb = items.length === 0
    ? "Nothing to bring back"
    : dryRun
    ? "To bring back"
    : "Brought back";
  const title = `${verb} in ${path}, from ${source}`;
  const next = [
    skipped.length > 0 && takenAt && `To compare: steward recover ${id} --diff`,
    skipped.length > 0 && takenAt && `To get the saved versions: steward recover ${id} --to DIR`,
    outcome.overwritten &&
    harmless(
      `To put back what was left out: ${
        rewindCommand(outcome.overwritten.id, outcome.overwritten.paths)
      }`,
    ),
    outcome.overwritten && `If this was meant: steward recover ${id} --dismiss`,
    !dryRun && stashes.length > 0 && "To apply the stash: git stash pop",
    ...dryRun ? [] : branches.filter((name) => name !== worktree?.branch).slice(0, 3)
      .map((name) => `To see the commits: ${shellCommand("git", "log", name)}`),
    !dryRun && worktree && "Dependencies and build output were not saved: install them again.",
  ];
  return [
    ...items.length > 0 ? section(screen, `${title}:`, items) : wrap(screen, `${title}.`),
    ...section(screen, "Left out:", withReasons(skipped)),
    ...section(screen, "The snapshot never had:", withReasons(outcome.neverSaved)),
    ...next.filter((line) => typeof line === "string"),
  ].join("\n");
}

/** What `recover` says when it finds no loss. */
export function renderNoLoss(
  outcome: RecoveryOutcome,
  { hasSnapshots, elsewhere }: { hasSnapshots: boolean; elsewhere: readonly string[] },
  { screen, home }: Viewpoint,
): string {
  const where = abbreviateHome(outcome.path, home);
  if (elsewhere.length > 0) {
    return [...wrap(screen, `Steward has nothing to bring back in ${where}.`), ...elsewhere].join(
      "\n",
    );
  }
  if (!hasSnapshots) {
    return [
      ...wrap(screen, `There is no snapshot of ${where}, so Steward has nothing to bring back.`),
      "For those of other folders: steward snapshot --list --all",
      "For lost commits, try: git reflog",
    ].join("\n");
  }
  return [
    ...wrap(screen, `Nothing that a snapshot saw has been lost in ${where}.`),
    "For an earlier form of a file: steward recover --file PATH --diff",
    "To see all snapshots: steward snapshot --list",
  ].join("\n");
}

/** What `recover --dismiss` says. */
export function renderDismissed(losses: readonly DismissedLoss[], dryRun: boolean): string {
  const [first] = losses;
  if (!first) return "Nothing is shown as lost here. To see what needs you: steward";
  return [
    ...losses.map(({ path, what }) =>
      harmless(`${dryRun ? "Would dismiss" : "Dismissed"} in ${basename(path)}: ${what}`)
    ),
    `The copy stays for the usual time. To get it back after all: steward recover ${first.id}`,
  ].join("\n");
}
