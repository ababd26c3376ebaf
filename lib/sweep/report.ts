/** The sweep as a report to read. Pure. */

import { basename } from "node:path";
import { shortId } from "../session/names.ts";
import { DAY, formatDuration } from "../system/clock.ts";
import { harmless } from "../text/escape.ts";
import { formatBytes, listSome, plural } from "../text/format.ts";
import { paint, type Screen, type Style } from "../ui/screen.ts";
import { type Cell, type Column, renderTable, truncate, wrap } from "../ui/table.ts";
import type { Risk } from "./risk.ts";
import type { Disposition, Row } from "./row.ts";
import { totalWorktreeSize } from "./sizes.ts";

/** What the report shows. */
export interface Report {
  rows: readonly Row[];
  withoutWorktree: number;
  notes: readonly string[];
  listExcluded?: boolean;
  listUnfinished?: boolean;
}

export const DISPOSITION_STYLES: Readonly<Record<Disposition, Style>> = {
  BLOCKED: "red",
  SAFE: "green",
  EXCLUDED: "dim",
  UNFINISHED: "cyan",
};

/** The population, BLOCKED, SAFE, any other rows that were asked for, the counts and the notes. */
export function renderReport(report: Report, screen: Screen): string {
  const rows = report.rows.toSorted((a, b) =>
    repositoryOf(a).localeCompare(repositoryOf(b)) || (b.ageDays ?? 0) - (a.ageDays ?? 0)
  );
  const { BLOCKED = [], SAFE = [], EXCLUDED = [], UNFINISHED = [] } = Object.groupBy(
    rows,
    ({ disposition }) => disposition,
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
    section("BLOCKED", BLOCKED.length, "archiving could lose work", renderBlocked(BLOCKED, screen)),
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
        "never swept",
        renderRows(EXCLUDED, screen, excludedBecause),
      )
      : [],
    report.listUnfinished
      ? section("UNFINISHED", UNFINISHED.length, "still going", renderRows(UNFINISHED, screen))
      : [],
    renderCounts(report, screen),
    report.notes.flatMap((note) => wrap(screen, `Note: ${note}`, "", "  ")),
  ];
  return parts.filter((lines) => lines.length > 0).map((lines) => lines.join("\n")).join("\n\n");
}

/** A line for each row, with its whole id. */
export function renderIds(rows: readonly Row[], screen: Screen): string {
  const cells = rows.map(({ sessionId, title }) => [sessionId, truncate(title ?? "", 60)]);
  return renderTable(screen, [{}, { shrinkTo: 8 }], cells).join("\n") ||
    "No row is SAFE and in reach.";
}

function repositoryOf({ primaryCheckout }: Row): string {
  return primaryCheckout === null ? "" : basename(primaryCheckout);
}

function excludedBecause(row: Row): string {
  return `${row.thirdParty ? "third-party" : "exempt"}: ${row.excludedBecause}`;
}

function renderPopulation({ rows, withoutWorktree }: Report, screen: Screen): string[] {
  const { desktop = [], terminal = [], worktree = [] } = Object.groupBy(
    rows,
    ({ source }) => source,
  );
  const reachable = desktop.filter((row) => row.reachable).length;
  const kinds = [
    desktop.length &&
    `${plural(desktop.length, "desktop session")} (${reachable} in the app's reach)`,
    terminal.length && `${plural(terminal.length, "terminal session")} with a worktree`,
    worktree.length && `${plural(worktree.length, "worktree")} with no session`,
  ].filter(Boolean);
  const idle = `${plural(withoutWorktree, "terminal session has", "terminal sessions have")}`;
  return [
    ...wrap(screen, kinds.length > 0 ? `Swept ${kinds.join(", ")}.` : "There is nothing to sweep."),
    ...withoutWorktree > 0 ? wrap(screen, `${idle} no worktree, and nothing to clear.`) : [],
  ];
}

function reachOf({ source, reachable }: Row): string {
  return source !== "desktop" ? "-" : reachable ? "yes" : "no";
}

function renderRows(
  rows: readonly Row[],
  screen: Screen,
  reasonOf = ({ state, why }: Row): string => `${state} ${why}`,
): string[] {
  const sized = rows.some(({ sizeBytes }) => sizeBytes !== undefined);
  const roomy = screen.width >= 110;
  const columns: (Column & { cell: (row: Row) => Cell; hidden?: boolean })[] = [
    { title: "id", cell: (row) => ({ text: shortId(row.sessionId), style: "dim" }) },
    { title: "title", shrinkTo: 8, cell: (row) => row.title ?? "(no title)" },
    { title: "repository", shrinkTo: 6, cell: repositoryOf, hidden: screen.width < 60 },
    { title: "branch", shrinkTo: 8, cell: (row) => row.branch ?? "", hidden: !roomy },
    { title: "why", shrinkTo: 8, cell: reasonOf },
    { title: "in app", cell: reachOf },
    {
      title: "size",
      align: "right",
      cell: ({ sizeBytes }) => sizeBytes === null ? "?" : sizeBytes ? formatBytes(sizeBytes) : "",
      hidden: !sized,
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
    const reachable = runs.filter((run) => run.reachable).length;
    return [task, `${runs.length}`, [...span].join(" to "), `${reachable} of ${runs.length}`];
  });
  const taskColumns: Column[] = [
    { title: "scheduled task", shrinkTo: 8 },
    { title: "runs", align: "right" },
    { title: "idle" },
    { title: "in app" },
  ];
  return [
    ...single.length > 0 ? renderRows(single, screen) : [],
    ...single.length > 0 && taskRows.length > 0 ? [""] : [],
    ...taskRows.length > 0 ? renderTable(screen, taskColumns, taskRows, "  ") : [],
  ];
}

function renderCounts({ rows, listExcluded }: Report, screen: Screen): string[] {
  if (rows.length === 0) return [];
  const count = (wanted: (row: Row) => boolean): number => rows.filter(wanted).length;
  const tally = (...parts: [number, string][]): string =>
    parts.filter(([amount]) => amount > 0).map((part) => part.join(" ")).join(", ");
  const safe = rows.filter((row) => row.safe);
  const isUnfinished = ({ disposition }: Row): boolean => disposition === "UNFINISHED";
  const details: Record<Disposition, string> = {
    SAFE: tally(
      [count((row) => row.safe && row.reachable), "in the app's reach"],
      [count((row) => row.safe && reachOf(row) === "no"), "beyond it (--archive-orphaned)"],
      [count((row) => row.safe && reachOf(row) === "-"), "not the app's (park --safe)"],
    ) + (safe.some(({ sizeBytes }) =>
        sizeBytes
      )
      ? `; ${formatBytes(totalWorktreeSize(safe))} to be won`
      : ""),
    BLOCKED: "",
    UNFINISHED: tally(
      [count((row) => isUnfinished(row) && row.state === "ACTIVE"), "ACTIVE"],
      [count((row) => isUnfinished(row) && row.state === "PR-OPEN"), "PR-OPEN"],
    ),
    EXCLUDED: tally(
      [count((row) => row.thirdParty), "third-party"],
      [count((row) => row.exempt && !row.thirdParty), "exempt"],
    ),
  };
  if (details.EXCLUDED && !listExcluded) details.EXCLUDED += " (--list-excluded names them)";
  const digits = String(rows.length).length;
  return Object.entries(details).flatMap(([name, detail]) => {
    const amount = String(count(({ disposition }) => disposition === name)).padStart(digits);
    const label = `${amount} ${name.padEnd(12)}`;
    return wrap(screen, detail, label, " ".repeat(label.length)).map((line) => line.trimEnd());
  });
}
