/** How health is shown: a report on one session, and a table of many. Pure. */

import { basename } from "node:path";
import { describeBand } from "../context/fill.ts";
import { formatDuration } from "../system/clock.ts";
import { formatTokens, plural } from "../text/format.ts";
import { paint, type Screen, type Style } from "../ui/screen.ts";
import { type Cell, renderTable, wrap } from "../ui/table.ts";
import type { HealthReport } from "./health.ts";
import type { SessionHandoff } from "./session_handoff.ts";

const BARS = "▁▂▃▄▅▆▇█";
const SPARK_WIDTH = 8;
const ID_CHARACTERS = 8;
const WIDE_SCREEN = 120;

function styleOf({ states }: HealthReport): Style {
  if (states.includes("bloated")) return "red";
  return states.includes("healthy")
    ? "green"
    : states.includes("stale_reference")
    ? "dim"
    : "yellow";
}

/** The rise and fall of some sizes. A change of under a tenth of the window stays low. */
function sparkline(sizes: readonly number[], window: number): string {
  const width = Math.min(SPARK_WIDTH, sizes.length);
  const points = Array.from(
    { length: width },
    (_, index) => sizes[Math.ceil((index + 1) * sizes.length / width) - 1] ?? 0,
  );
  const low = Math.min(...points);
  const span = Math.max(Math.max(...points) - low, window / 10);
  return points.map((size) => BARS[Math.round((BARS.length - 1) * (size - low) / span)]).join("");
}

function field(screen: Screen, name: string, value: string | null): string[] {
  return wrap(screen, `${name}: ${value ?? "unknown"}`, "  ", "    ");
}

function renderHandoff(handoff: SessionHandoff, screen: Screen): string[] {
  return [
    ...field(screen, "Task", handoff.task),
    ...field(screen, "Canonical session", `${handoff.canonical} (${handoff.canonicalReason})`),
    ...field(screen, "Secondary/reference sessions", handoff.secondary.join(", ") || "none"),
    ...field(screen, "Owner", handoff.owner),
    ...field(screen, "Stage", handoff.stage),
    ...field(screen, "What is done", handoff.done),
    ...field(screen, "Remaining", handoff.remaining),
    ...field(screen, "Blocker", handoff.blocker),
    ...field(screen, "Recommended next action", handoff.nextAction),
  ];
}

export function renderHealth(report: HealthReport, screen: Screen): string {
  const section = (
    title: string,
    lines: string[],
  ): string[] => ["", paint(screen, "bold", title), ...lines];
  const text = (line: string): string[] => wrap(screen, line, "  ");
  const signals = report.signals.flatMap(({ name, warns, text }) =>
    wrap(screen, `${name.replace("_", " ")}: ${text}`, warns ? "! " : "  ", "    ")
      .map((line) => paint(screen, warns ? "yellow" : undefined, line))
  );
  const because = report.doubts.length > 0 ? ` (${report.doubts.join("; ")})` : "";
  return [
    paint(screen, "bold", "Session Health Report"),
    ...field(
      screen,
      "Target",
      report.title ? `${report.sessionId} "${report.title}"` : report.sessionId,
    ),
    `  Status: ${paint(screen, styleOf(report), report.states.join(" + "))}`,
    ...field(
      screen,
      "Context usage band",
      report.contextTokens === null ? null : describeBand(report.band),
    ),
    ...field(screen, "Confidence", report.confidence + because),
    ...section("Signals", signals),
    ...section("Assessment", [report.assessment, ...report.warnings].flatMap(text)),
    ...section("Recommended Action", text(report.actions.join(", then "))),
    ...section("Next Step", text(report.nextStep)),
    ...report.handoff ? section("Session Handoff", renderHandoff(report.handoff, screen)) : [],
  ].join("\n");
}

export function renderFleet(reports: readonly HealthReport[], screen: Screen, now: number): string {
  if (reports.length === 0) return "No sessions.";
  const wide = screen.width >= WIDE_SCREEN;
  const columns = [
    { title: "SESSION" },
    { title: "STATUS", shrinkTo: 18 },
    { title: "TOKENS", align: "right" as const },
    { title: "USE", align: "right" as const },
    { title: "GROWTH" },
    { title: "IDLE", align: "right" as const },
    ...wide ? [{ title: "ACTION" }, { title: "FOLDER", shrinkTo: 10 }] : [],
    { title: "TITLE", shrinkTo: 10 },
  ];
  const rows = reports.map((report): Cell[] => {
    const { contextTokens, lastActiveAt, windowAssumed, percent } = report;
    return [
      report.sessionId.slice(0, ID_CHARACTERS),
      { text: report.states.join("+"), style: styleOf(report) },
      contextTokens === null ? "?" : formatTokens(contextTokens),
      contextTokens === null ? "?" : `${windowAssumed ? "~" : ""}${percent}%`,
      sparkline(report.growth, report.window),
      report.live ? "live" : lastActiveAt ? formatDuration(now - Date.parse(lastActiveAt)) : "",
      ...wide ? [report.action, basename(report.cwd ?? "")] : [],
      report.title ?? "",
    ];
  });
  const counts = [...Map.groupBy(reports.flatMap(({ states }) => states), (state) => state)]
    .map(([state, all]) => `${all.length} ${state}`);
  const notes = [
    `${plural(reports.length, "session")}: ${counts.join(", ")}.`,
    ...reports.some(({ windowAssumed }) => windowAssumed)
      ? ["~ is a share of an assumed window."]
      : [],
    "Run steward health ID for a report.",
  ];
  const warnings = reports.flatMap(({ sessionId, warnings }) =>
    warnings.flatMap((warning) =>
      wrap(screen, `${sessionId.slice(0, ID_CHARACTERS)}: ${warning}`, "! ", "  ")
    )
  );
  return [...renderTable(screen, columns, rows), "", ...wrap(screen, notes.join(" ")), ...warnings]
    .join("\n");
}
