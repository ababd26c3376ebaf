/** The sweep as a report to read. Pure. */

import { basename } from "node:path";
import { isOtherAgent } from "../../adapters/agents/list.ts";
import { shortId } from "../../model/session/names.ts";
import { DAY, formatDuration } from "../../base/clock.ts";
import { harmless } from "../../base/text/escape.ts";
import { formatBytes, listSome, plural } from "../../base/text/format.ts";
import { paint, type Screen, type Style } from "../../base/terminal/screen.ts";
import { type Cell, type Column, renderTable, truncate, wrap } from "../../base/terminal/table.ts";
import { isClearable, isPutAway } from "../../safety/finished.ts";
import type { Risk } from "../../safety/risk.ts";
import type { Disposition, Row } from "../../safety/row.ts";
import { totalWorktreeSize } from "./sizes.ts";
import { describeVerdict, type State } from "../../safety/verdict.ts";

/** What the report shows. */
export interface Report {
  rows: readonly Row[];
  withoutWorktree: number;
  notes: readonly string[];
  listExcluded?: boolean;
  listUnfinished?: boolean;
  /** Flags changed what counts as finished, so `steward clean` would judge otherwise. */
  hasOwnThresholds?: boolean;
}

export const DISPOSITION_STYLES: Readonly<Record<Disposition | "PARKED", Style>> = {
  BLOCKED: "red",
  SAFE: "green",
  EXCLUDED: "dim",
  PARKED: "dim",
  UNFINISHED: "cyan",
};

/** Where a row is shown. A parked session is nothing to do, whatever its disposition. */
export function headingOf(row: Row): Disposition | "PARKED" {
  return isPutAway(row) ? "PARKED" : row.disposition;
}

/** The population, BLOCKED, SAFE, any other rows that were asked for, the counts and the notes. */
export function renderReport(report: Report, screen: Screen): string {
  const rows = report.rows.toSorted((a, b) =>
    repositoryOf(a).localeCompare(repositoryOf(b)) || (b.ageDays ?? 0) - (a.ageDays ?? 0)
  );
  const { BLOCKED = [], SAFE = [], EXCLUDED = [], UNFINISHED = [] } = Object.groupBy(
    rows,
    headingOf,
  );
  const section = (
    name: Disposition,
    count: number,
    meaning: string,
    lines: string[],
  ): string[] => {
    const [first = "", ...rest] = wrap(screen, `${name} (${count}): ${meaning}`);
    const heading = paint(screen, DISPOSITION_STYLES[name], name) + first.slice(name.length);
    return count === 0 ? [] : [heading, ...rest, ...lines];
  };
  const parts = [
    renderPopulation(report, screen),
    section(
      "BLOCKED",
      BLOCKED.length,
      "removing these could lose work",
      renderBlocked(BLOCKED, screen),
    ),
    section(
      "SAFE",
      SAFE.length,
      "finished, and nothing exists only there",
      renderSafe(SAFE, screen),
    ),
    report.listExcluded
      ? section(
        "EXCLUDED",
        EXCLUDED.length,
        "left alone",
        renderRows(EXCLUDED, screen, excludedBecause),
      )
      : [],
    report.listUnfinished
      ? section("UNFINISHED", UNFINISHED.length, "still going", renderRows(UNFINISHED, screen))
      : [],
    renderCounts(report, screen),
    [...report.notes.map((note) => `Note: ${note}`), ...nextSteps(report)].flatMap((text) =>
      wrap(screen, text, "", "  ")
    ),
  ];
  return parts.filter((lines) => lines.length > 0).map((lines) => lines.join("\n")).join("\n\n");
}

/** A line for each row, with its whole id. */
export function renderIds(rows: readonly Row[], screen: Screen): string {
  const cells = rows.map(({ sessionId, title }) => [sessionId, truncate(title ?? "", 60)]);
  return renderTable(screen, [{}, { shrinkTo: 8 }], cells).join("\n") ||
    "The desktop app has no session that is safe to archive.";
}

function repositoryOf({ primaryCheckout }: Row): string {
  return primaryCheckout === null ? "" : basename(primaryCheckout);
}

function excludedBecause(row: Row): string {
  return row.excludedBecause ?? "";
}

function renderPopulation({ rows, withoutWorktree }: Report, screen: Screen): string[] {
  const { desktop = [], terminal = [], worktree = [] } = Object.groupBy(
    rows,
    ({ source }) => source,
  );
  const reachable = desktop.filter((row) => row.reachable).length;
  const kinds = [
    desktop.length &&
    plural(desktop.length, "desktop session") +
      (reachable < desktop.length ? ` (${desktop.length - reachable} under another account)` : ""),
    terminal.length && `${plural(terminal.length, "terminal session")} with a worktree`,
    worktree.length && `${plural(worktree.length, "worktree")} with no session`,
  ].filter(Boolean);
  const idle = `${plural(withoutWorktree, "terminal session has", "terminal sessions have")}`;
  return [
    ...wrap(screen, kinds.length > 0 ? `Swept ${kinds.join(", ")}.` : "There is nothing to sweep."),
    ...withoutWorktree > 0 ? wrap(screen, `${idle} no worktree, and nothing to clear.`) : [],
  ];
}

/** A desktop session that the app does not show, since it has another account loaded. */
function isOfOtherAccount({ source, reachable }: Row): boolean {
  return source === "desktop" && !reachable;
}

function renderRows(
  rows: readonly Row[],
  screen: Screen,
  reasonOf: (row: Row) => string = describeVerdict,
): string[] {
  const columns: (Column & { cell: (row: Row) => Cell; hidden?: boolean })[] = [
    { title: "name", cell: (row) => row.name },
    {
      title: "title",
      shrinkTo: 16,
      dropRank: 3,
      cell: (row) => row.source === "worktree" ? "(no session)" : row.title ?? "",
    },
    {
      title: "agent",
      dropRank: 2,
      cell: (row) => row.agent ?? "",
      hidden: !rows.some(({ agent }) => isOtherAgent(agent)),
    },
    { title: "why", shrinkTo: 12, cell: reasonOf },
    {
      title: "account",
      dropRank: 4,
      cell: (row) => isOfOtherAccount(row) ? "another" : "",
      hidden: !rows.some(isOfOtherAccount),
    },
    {
      title: "size",
      align: "right",
      dropRank: 5,
      cell: ({ sizeBytes }) => sizeBytes === null ? "?" : sizeBytes ? formatBytes(sizeBytes) : "",
      hidden: rows.every(({ sizeBytes }) => sizeBytes === undefined),
    },
    { title: "branch", dropRank: 1, cell: (row) => row.branch ?? "", hidden: screen.width < 110 },
    {
      title: "id",
      dropRank: 2,
      cell: (row) => ({
        text: row.source === "worktree" ? "" : shortId(row.sessionId),
        style: "dim",
      }),
      hidden: rows.every(({ source }) => source === "worktree"),
    },
  ];
  const shown = columns.filter(({ hidden }) => !hidden);
  return renderTable(screen, shown, rows.map((row) => shown.map(({ cell }) => cell(row))), "  ");
}

function renderBlocked(rows: readonly Row[], screen: Screen): string[] {
  const [titles = "", ...lines] = renderRows(rows, screen);
  return [
    titles,
    ...rows.flatMap((row, index) => [lines[index] ?? "", ...renderRisks(row.risks, screen, 4)]),
  ];
}

/** Each risk with some of its items, and then its fix, unless the next risk has the same. */
export function renderRisks(risks: readonly Risk[], screen: Screen, most: number): string[] {
  return risks.flatMap(({ label, detail, items, fix }, index) => {
    const named = items.length > 0 ? `: ${listSome(items, most)}` : "";
    const [first = "", ...rest] = wrap(screen, `${label} - ${detail}${named}`, "    ", "      ");
    return [
      first.replace(label, paint(screen, "yellow", label)),
      ...rest,
      // Never broken or cut, so that it can be pasted.
      ...fix === risks[index + 1]?.fix
        ? []
        : [`      ${paint(screen, "dim", "fix:")} ${harmless(fix)}`],
    ];
  });
}

function renderSafe(rows: readonly Row[], screen: Screen): string[] {
  const single = rows.filter(({ ephemeral }) => !ephemeral);
  const tasks = Map.groupBy(
    rows.filter(({ ephemeral }) => ephemeral),
    (row) => row.scheduledTaskId ?? "",
  );
  const taskRows = [...tasks].sort(([a], [b]) => a.localeCompare(b)).map(([task, runs]) => {
    const ages = runs.map(({ ageDays }) => ageDays ?? 0).sort((a, b) => a - b);
    const span = new Set([ages[0], ages.at(-1)].map((days = 0) => formatDuration(days * DAY)));

    return [task, `${runs.length}`, [...span].join(" to ")];
  });
  const taskColumns: Column[] = [
    { title: "scheduled task", shrinkTo: 8 },
    { title: "runs", align: "right" },
    { title: "idle" },
  ];
  return [
    ...single.length > 0 ? renderRows(single, screen) : [],
    ...single.length > 0 && taskRows.length > 0 ? [""] : [],
    ...taskRows.length > 0 ? renderTable(screen, taskColumns, taskRows, "  ") : [],
  ];
}

function renderCounts({ rows, listExcluded, listUnfinished }: Report, screen: Screen): string[] {
  const count = (wanted: (row: Row) => boolean): number => rows.filter(wanted).length;
  const tally = (...parts: [number, string][]): string =>
    parts.filter(([amount]) => amount > 0).map((part) => part.join(" ")).join(", ");
  const safe = rows.filter((row) => row.safe);
  const parked = [...new Set(rows.filter(isPutAway).map(({ name }) => name))].sort();
  const isUnfinished = (row: Row, state: State): boolean =>
    headingOf(row) === "UNFINISHED" && row.state === state;
  const details: Record<Disposition | "PARKED", string> = {
    SAFE: safe.some(({ sizeBytes }) => sizeBytes)
      ? `${formatBytes(totalWorktreeSize(safe))} to be won`
      : "",
    BLOCKED: "",
    UNFINISHED: tally(
      [count((row) => isUnfinished(row, "ACTIVE")), "recently active"],
      [count((row) => isUnfinished(row, "PR-OPEN")), "in review"],
    ) + (listUnfinished ? "" : " (--list-unfinished names them)"),
    EXCLUDED: tally(
      [count((row) => row.thirdParty && !isPutAway(row)), "in other people's repositories"],
      [count((row) => row.exempt && !row.thirdParty && !isPutAway(row)), "marked to keep"],
    ) + (listExcluded ? "" : " (--list-excluded names them)"),
    PARKED: listSome(parked, 3),
  };
  const digits = String(rows.length).length;
  return Object.entries(details).flatMap(([name, detail]) => {
    const amount = count((row) => headingOf(row) === name);
    const label = `${String(amount).padStart(digits)} ${name.padEnd(12)}`;
    return amount === 0
      ? []
      : wrap(screen, detail, label, " ".repeat(label.length)).map((line) => line.trimEnd());
  });
}

function nextSteps({ rows, hasOwnThresholds }: Report): string[] {
  const safe = rows.filter((row) => row.safe);
  const worktrees =
    [...Map.groupBy(rows.filter((row) => row.worktreeExists), (row) => row.worktreePath).values()]
      .filter((own) => own.every(isClearable) && !own.every(({ handMade }) => handMade)).length;
  const [inApp, elsewhere] = [safe.filter((row) => row.reachable), safe.filter(isOfOtherAccount)];
  const removal = hasOwnThresholds
    ? "To save and remove a worktree: steward park NAME"
    : `To save and remove ${plural(worktrees, "finished worktree")}: steward clean`;
  const steps = [
    worktrees > 0 && removal,
    inApp.length > 0 && `In the desktop app, you can archive ${plural(inApp.length, "session")}.`,
    elsewhere.length > 0 &&
    `To archive the ${elsewhere.length} under another account: steward sweep --archive-orphaned`,
    rows.some(isPutAway) && "To go on with a parked one: steward resume NAME",
    rows.some((row) => headingOf(row) === "BLOCKED") &&
    "For every check of one session: steward sweep --explain NAME",
  ].filter((step) => step !== false);
  return steps.length > 0 ? steps : ["To see what needs you: steward status"];
}
