/** What `steward clean` prints. Pure. */

import { basename } from "node:path";
import { describeOverBudget, describeUnsaved, renderSettled } from "../park/report.ts";
import { describeServer } from "../../model/worktree/servers.ts";
import { shortId } from "../../model/session/names.ts";
import { abbreviateHome } from "../../base/files/paths.ts";
import { harmless, harmlessLines } from "../../base/text/escape.ts";
import { formatBytes, listSome, plural } from "../../base/text/format.ts";
import { paint, type Screen } from "../../base/terminal/screen.ts";
import { renderTable, wrap } from "../../base/terminal/table.ts";
import type { Cleaned, CleanedBranch, CleanOutcome, Emptied, LeftAlone } from "./outcome.ts";

const MOST_NAMED = 12;

function sum(amounts: readonly number[]): number {
  return amounts.reduce((total, amount) => total + amount, 0);
}

function countBranches(count: number): string {
  return plural(count, "branch", "branches");
}

/** Sections with a blank line between them. */
function joinSections(sections: readonly (readonly string[])[]): string {
  return sections.filter((lines) => lines.length > 0).map((lines) => lines.join("\n")).join("\n\n");
}

function section(screen: Screen, heading: string, lines: readonly string[]): string[] {
  return lines.length === 0 ? [] : [...wrap(screen, heading), ...lines];
}

export function worktreeTable(
  worktrees: readonly (Cleaned & { bytes: number })[],
  screen: Screen,
  indent: string,
): string[] {
  const rows = worktrees.map(({ name, bytes, why }) => [name, formatBytes(bytes), why]);
  return renderTable(screen, [{ shrinkTo: 24 }, { align: "right" }, { shrinkTo: 8 }], rows, indent);
}

function renderWorktrees({ parked, dryRun }: CleanOutcome, screen: Screen): string[] {
  const sized = parked.map((one) => ({ ...one, bytes: one.worktreeBytes }));
  const table = worktreeTable(sized, screen, "  ");
  return parked.flatMap(({ saved, warning }, index) => [
    table[index] ?? "",
    ...saved.length > 0
      ? wrap(screen, `${dryRun ? "saves" : "saved"} ${saved.join(", ")}`, "    ")
        .map((line) => paint(screen, "yellow", line))
      : [],
    ...warning ? wrap(screen, warning, "    ") : [],
  ]);
}

function renderBranches(branches: readonly CleanedBranch[], screen: Screen): string[] {
  return [...Map.groupBy(branches, ({ repository }) => repository)].flatMap(([repository, own]) =>
    wrap(screen, `${basename(repository)}: ${own.map(({ name }) => name).join(", ")}`, "  ", "    ")
  );
}

function renderSessions(sessions: CleanOutcome["archiveInApp"], screen: Screen): string[] {
  const rows = sessions.slice(0, MOST_NAMED)
    .map(({ sessionId, title }) => [shortId(sessionId), title ?? "(no title)"]);
  return [
    ...renderTable(screen, [{}, { shrinkTo: 12 }], rows, "  "),
    ...sessions.length > MOST_NAMED ? [`  and ${sessions.length - MOST_NAMED} more`] : [],
  ];
}

/** The names of what can be rebuilt, without the folders that they are in. */
function listRebuildable(paths: readonly string[]): string {
  return listSome([...new Set(paths.map((path) => basename(path)))]);
}

function renderSkipped(skipped: readonly LeftAlone[], screen: Screen): string[] {
  return skipped.flatMap(({ kind, name, reason, fix, refused }) => [
    ...wrap(screen, `${kind === "worktree" ? "" : `${kind} `}${name}: ${reason}`, "  ", "    ")
      .map((line) => paint(screen, refused ? "red" : undefined, line)),
    // Never broken, so that it can be pasted.
    ...fix === null ? [] : harmlessLines(fix).split("\n").map((line) => `    ${line}`),
  ]);
}

function renderNotes(notes: readonly string[], screen: Screen): string[] {
  return notes.flatMap((note) => wrap(screen, `Note: ${note}`, "", "  "));
}

/** What stays, and what went unchecked. */
function renderStaying(
  { skipped, staying: { unfinished, excluded }, notes }: CleanOutcome,
  screen: Screen,
): string {
  const counts = [
    unfinished > 0 && `${plural(unfinished, "unfinished worktree")}, which steward status shows`,
    excluded > 0 &&
    `${plural(excluded, "worktree")} marked to keep, or in other people's repositories`,
  ].flatMap((text) => text ? wrap(screen, text, "  ", "    ") : []);
  // A year of sessions can leave hundreds of branches.
  const folded = skipped.filter(({ kind, refused }) => kind === "branch" && !refused).slice(
    MOST_NAMED,
  );
  return joinSections([
    section(screen, "Staying:", [
      ...renderSkipped(skipped.filter((one) => !folded.includes(one)), screen),
      ...folded.length > 0
        ? [`  ${plural(folded.length, "more branch", "more branches")} (--json lists them)`]
        : [],
      ...counts,
    ]),
    renderNotes(notes, screen),
  ]);
}

/** What a clean-up would do or has done, and what stays. */
function renderChanges(outcome: CleanOutcome, screen: Screen): string {
  const { dryRun, parked, branches, archived, emptied } = outcome;
  const tense = (present: string, past: string): string => dryRun ? `To ${present}:` : past;
  const size = formatBytes(sum(parked.map(({ worktreeBytes }) => worktreeBytes)));
  const freed = formatBytes(sum(emptied.map(({ bytes }) => bytes)));
  return joinSections([
    section(
      screen,
      `${tense("stop", "Stopped")} ${plural(outcome.stopped.length, "server")}`,
      outcome.stopped.flatMap((one) =>
        wrap(screen, `${basename(one.worktree)}: ${describeServer(one)}`, "  ")
      ),
    ),
    section(
      screen,
      `${tense("park", "Parked")} ${plural(parked.length, "finished worktree")}, ${size}`,
      [
        ...renderWorktrees(outcome, screen),
        ...describeUnsaved(parked, listRebuildable).flatMap((text) => wrap(screen, text, "  ")),
      ],
    ),
    section(
      screen,
      `${tense("delete", "Deleted")} ${countBranches(branches.length)} whose work is on a remote`,
      renderBranches(branches, screen),
    ),
    section(
      screen,
      `${tense("archive", "Archived")} ${
        plural(archived.length, "desktop session")
      } of an account that is not in use`,
      renderSessions(archived, screen),
    ),
    section(
      screen,
      `${tense("delete", "Deleted")} ${freed} of dependencies and build output`,
      [
        ...emptiedTable(emptied, screen, "  "),
        ...describeBudget(emptied, dryRun).flatMap((text) => wrap(screen, text, "  ")),
      ],
    ),
    [renderStaying(outcome, screen)].filter(Boolean),
  ]);
}

export function emptiedTable(
  emptied: readonly Emptied[],
  screen: Screen,
  indent: string,
): string[] {
  const rows = emptied.map(({ name, bytes, deleted }) => [
    name,
    formatBytes(bytes),
    listRebuildable(deleted),
  ]);
  return renderTable(
    screen,
    [{ shrinkTo: 24 }, { align: "right" }, { shrinkTo: 12 }],
    rows,
    indent,
  );
}

/** What `--deps` does with build output. */
function describeBudget(emptied: readonly Emptied[], dryRun: boolean): string[] {
  if (emptied.length === 0) return [];
  const overBudget = new Set(emptied.flatMap(({ overBudget }) => overBudget));
  return [
    ...describeOverBudget(dryRun ? "To delete" : "Deleted", [...overBudget]),
    "Small files in build output stay, in case one was written by hand.",
  ];
}

const DEPS_ARE_NOT_UNDONE = "An install or a build brings those back. Undo does not.";

/** What going ahead means, for a list to tick to follow. */
export function renderTerms({ parked, emptied, notes }: CleanOutcome, screen: Screen): string {
  const size = formatBytes(
    sum([
      ...parked.map(({ worktreeBytes }) => worktreeBytes),
      ...emptied.map(({ bytes }) => bytes),
    ]),
  );
  const terms = emptied.length > 0
    ? [
      `Idle worktrees hold ${size} of dependencies and build output. ${DEPS_ARE_NOT_UNDONE}`,
      ...describeBudget(emptied, true),
    ]
    : [
      parked.length > 0 &&
      `Finished worktrees take ${size}. Each is parked: saved, and then removed.`,
      "A branch is deleted only if a remote has its work. To undo: steward clean --undo",
      ...describeUnsaved(parked, listRebuildable),
    ];
  return [...terms.flatMap((text) => text ? wrap(screen, text) : []), ...renderNotes(notes, screen)]
    .join("\n");
}

/** The plan, for where there is no terminal to ask on. */
export function renderPlan(outcome: CleanOutcome, screen: Screen): string {
  return joinSections([
    [renderChanges(outcome, screen)],
    outcome.emptied.length > 0 ? [DEPS_ARE_NOT_UNDONE] : [],
  ]);
}

/** The whole result of `clean` or of `clean --deps`. */
export function renderCleaned(outcome: CleanOutcome, home: string, screen: Screen): string {
  const { archiveInApp, recovered } = outcome;
  return joinSections([
    recovered.flatMap((work) => renderSettled(work, home, screen)),
    [renderChanges(outcome, screen)].filter(Boolean),
    section(
      screen,
      `Only the desktop app can archive ${plural(archiveInApp.length, "finished session")}`,
      renderSessions(archiveInApp, screen),
    ),
    closingLines(outcome).flatMap((text) => wrap(screen, text)),
  ]);
}

function closingLines(outcome: CleanOutcome): string[] {
  const { dryRun, parked, branches, archived, emptied, bytesWon, recovered, skipped } = outcome;
  const rehearsed = "Nothing was changed. To go ahead, leave out --dry-run.";
  const won = `Won ${formatBytes(bytesWon)}.`;
  if (emptied.length > 0) return [DEPS_ARE_NOT_UNDONE, dryRun ? rehearsed : won];
  if (parked.length + branches.length + archived.length === 0) {
    const isQuiet = recovered.length === 0 && !skipped.some(({ refused }) => refused);
    const isHeldUp = skipped.some(({ kind }) => kind === "worktree");
    const result = isHeldUp ? "Nothing was cleaned." : "Nothing to clean.";
    return isQuiet ? [`${result} To see what is left: steward status`] : [];
  }
  if (dryRun) return [rehearsed];
  if (parked.length === 0) return ["To undo: steward clean --undo"];
  return [
    `${won} To undo: steward clean --undo`,
    "To go on with one of them: steward resume NAME",
  ];
}

/** What `clean --undo` would do or has done. */
export function renderUndone(outcome: CleanOutcome, home: string, screen: Screen): string {
  const { dryRun, restored, branches, archived, recovered, skipped } = outcome;
  const verb = dryRun ? "To bring back:" : "Brought back";
  const unsaved = restored.flatMap(({ rebuildable }) => rebuildable);
  const worktrees = restored.flatMap(({ path, notes }) => [
    `  ${harmless(abbreviateHome(path, home))}`,
    ...notes.flatMap((note) => wrap(screen, note, "    ")),
  ]);
  return joinSections([
    recovered.flatMap((work) => renderSettled(work, home, screen)),
    section(screen, `${verb} ${plural(restored.length, "worktree")}`, worktrees),
    section(screen, `${verb} ${countBranches(branches.length)}`, renderBranches(branches, screen)),
    section(
      screen,
      `${verb} ${plural(archived.length, "desktop session")}`,
      renderSessions(archived, screen),
    ),
    section(screen, "Not brought back:", renderSkipped(skipped, screen)),
    [
      ...unsaved.length > 0 ? [`Install or build again to have: ${listRebuildable(unsaved)}`] : [],
      ...restored.length > 0 && !dryRun ? ["The saved copies stay: steward park --list"] : [],
    ].flatMap((text) => wrap(screen, text)),
  ]) || "All of the last clean-up is back already.";
}
