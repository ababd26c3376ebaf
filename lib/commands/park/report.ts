/** What park and restore print. Pure. */

import { DAY, formatDuration } from "../../base/clock.ts";
import { abbreviateHome } from "../../base/files/paths.ts";
import { harmless, harmlessLines } from "../../base/text/escape.ts";
import { formatBytes, listSome, plural } from "../../base/text/format.ts";
import { paint, type Screen } from "../../base/terminal/screen.ts";
import { renderTable, wrap } from "../../base/terminal/table.ts";
import { OUTPUT_BUDGET } from "../../model/worktree/ignored/output_budget.ts";
import type { ParkOutcome, RestoreOutcome, Restores } from "./actions.ts";
import type { SettledRun } from "./interrupted.ts";
import type { ParkListing } from "./listing.ts";
import type { OnlyThere } from "./only_there.ts";
import type { ParkTarget, SkippedWorktree } from "./plan.ts";

const MOST_NAMED = 20;

type Unsaved = Pick<ParkTarget, "rebuildable" | "overBudget">;

/** The worktrees that are about to be parked. */
export function renderTargets(
  targets: readonly Pick<ParkTarget, "path" | "branch" | "bytes" | keyof Unsaved>[],
  home: string,
  screen: Screen,
): string {
  const table = renderTable(
    screen,
    [{ shrinkTo: 30 }, { shrinkTo: 10 }, { align: "right" }],
    targets.map(({ path, branch, bytes }) => [
      abbreviateHome(path, home),
      branch ?? "(detached)",
      formatBytes(bytes),
    ]),
    "  ",
  );
  return [...table, ...renderUnsaved(targets, screen)].join("\n");
}

function renderUnsaved(worktrees: readonly Unsaved[], screen: Screen): string[] {
  return describeUnsaved(worktrees).flatMap((text) => wrap(screen, text, "  "));
}

/** Sentences on what parks leave out. `list` names the dependencies and caches. */
export function describeUnsaved(
  worktrees: readonly Unsaved[],
  list: (paths: string[]) => string = listSome,
): string[] {
  const overBudget = new Set(worktrees.flatMap(({ overBudget }) => overBudget));
  const rest = new Set(worktrees.flatMap(({ rebuildable }) => rebuildable)).difference(overBudget);
  return [
    ...rest.size > 0 ? [`Not saved, since it can be rebuilt: ${list([...rest])}`] : [],
    ...describeOverBudget("Not saved", [...overBudget]),
  ];
}

/** A sentence on the build output that goes for want of room, if any does. */
export function describeOverBudget(fate: string, paths: readonly string[]): string[] {
  if (paths.length === 0) return [];
  const { fileBytes, bytes, files } = OUTPUT_BUDGET;
  const limits = `${formatBytes(fileBytes)} a file, ${formatBytes(bytes)} or ${files} files in all`;
  return [
    `${fate}, since it looks like build output and is over the limit (${limits}): ${
      listSome(paths)
    }`,
  ];
}

export function renderParked(outcome: ParkOutcome, home: string, screen: Screen): string {
  const { dryRun, parked, skipped, recovered, bytesWon } = outcome;
  const lines = recovered.flatMap((work) => renderSettled(work, home, screen));
  if (dryRun && parked.length > 0) {
    const targets = parked.map((one) => ({ ...one, bytes: one.worktreeBytes }));
    lines.push(`Would park ${plural(parked.length, "worktree")}:`);
    lines.push(renderTargets(targets, home, screen));
  }
  for (const one of dryRun ? [] : parked) {
    const { id, path, removed, savedBytes, warning } = one;
    const verb = paint(screen, "green", removed ? "Parked" : "Saved");
    const size = formatBytes(savedBytes ?? 0);
    lines.push(`${verb} ${harmless(abbreviateHome(path, home))} as ${id} (${size})`);
    lines.push(...renderUnsaved([one], screen));
    if (warning) lines.push(...wrap(screen, warning, "  "));
  }
  lines.push(...skipped.flatMap((one) => renderSkipped(one, home, screen)));
  const removed = parked.filter(({ removed }) => removed);
  if (removed.length > 0) {
    const ids = removed.map(({ id }) => id).join(" ");
    lines.push(`Won ${formatBytes(bytesWon)}. To undo: steward restore ${ids}`);
  }
  return lines.join("\n") || "Nothing to park.";
}

function renderSkipped(
  { path, reason, fix, refused }: SkippedWorktree,
  home: string,
  screen: Screen,
  action = "park",
): string[] {
  const verb = paint(screen, refused ? "red" : "dim", refused ? `Cannot ${action}` : "Left out");
  const advice = fix === null ? [] : harmlessLines(fix).split("\n").map((line) => `  ${line}`);
  return [`${verb} ${harmless(`"${abbreviateHome(path, home)}": ${reason}`)}`, ...advice];
}

export function renderSettled(work: SettledRun, home: string, screen: Screen): string[] {
  const verb = { finished: "Finished", undone: "Undid", stuck: "Cannot take up" }[work.outcome];
  const subject = work.path === null ? work.id : abbreviateHome(work.path, home);
  const detail = work.detail === undefined ? "" : `. ${work.detail}`;
  return wrap(screen, `${verb} an interrupted ${work.was} of ${subject}${detail}`, "", "  ");
}

export function renderRestored(outcome: RestoreOutcome, home: string, screen: Screen): string {
  const { dryRun, id, path, head, branch, notes, recovered } = outcome;
  const standing = branch === null ? `detached at ${head?.slice(0, 8)}` : `on ${branch}`;
  const verb = dryRun ? "Would restore" : paint(screen, "green", "Restored");
  return [
    ...recovered.flatMap((work) => renderSettled(work, home, screen)),
    `${verb} ${harmless(`${abbreviateHome(path, home)}, ${standing}`)}`,
    ...notes.flatMap((note) => wrap(screen, note, "  ")),
    ...renderUnsaved([outcome], screen),
    ...dryRun ? [] : [`The copy stays until: steward park --drop ${harmless(id)}`],
  ].join("\n");
}

export function renderRestores(
  { restored, skipped, recovered }: Restores,
  home: string,
  screen: Screen,
): string {
  return [
    ...recovered.flatMap((work) => renderSettled(work, home, screen)),
    ...restored.map((one) => renderRestored(one, home, screen)),
    ...skipped.flatMap((one) => renderSkipped(one, home, screen, "restore")),
  ].join("\n");
}

export function renderList(parks: readonly ParkListing[], home: string, screen: Screen): string {
  if (parks.length === 0) return "Nothing is parked.";
  const table = renderTable(
    screen,
    [
      { title: "ID" },
      { title: "AGE", align: "right" },
      { title: "SIZE", align: "right" },
      { title: "STATE" },
      { title: "WORKTREE", shrinkTo: 20 },
    ],
    parks.map(({ id, ageDays, sizeBytes, state, path, problem }) => [
      id,
      ageDays === null ? "?" : formatDuration(ageDays * DAY),
      sizeBytes === null ? "?" : formatBytes(sizeBytes),
      state,
      path === null ? problem ?? "" : abbreviateHome(path, home),
    ]),
  );
  const total = parks.reduce((sum, { sizeBytes }) => sum + (sizeBytes ?? 0), 0);
  return [
    ...table,
    `${plural(parks.length, "park")}, ${formatBytes(total)}`,
    ...parks.filter(({ path, problem }) => path !== null && problem !== null).flatMap((
      { id, problem },
    ) => [
      ...wrap(screen, `${id}: ${problem}.`, "", "  "),
      `  To get back what is left: steward restore ${harmless(id)}`,
    ]),
    ...parks.some(({ state }) => state === "unfinished")
      ? ["To take up what was interrupted: steward park --finish"]
      : [],
  ].join("\n");
}

export function renderOnlyThere({ id, files, commits, other }: OnlyThere, screen: Screen): string {
  const section = (items: readonly string[], noun: string): string[] =>
    items.length === 0 ? [] : [
      `  ${plural(items.length, noun)}:`,
      ...items.slice(0, MOST_NAMED).flatMap((item) => wrap(screen, item, "    ")),
      ...items.length > MOST_NAMED ? [`    and ${items.length - MOST_NAMED} more`] : [],
    ];
  const lines = [
    ...section(files, "file"),
    ...section(commits, "commit"),
    ...other.flatMap((phrase) => wrap(screen, phrase, "  ")),
  ];
  if (lines.length === 0) return `No file or commit exists only in ${harmless(id)}.`;
  return [`Only in ${harmless(id)}:`, ...lines].join("\n");
}
