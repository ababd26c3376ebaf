/** How health is shown: a report on one session, and a table of many. Pure. */

import { basename } from "node:path";
import { isOtherAgent } from "../../adapters/agents/list.ts";
import { sessionNoun, shortId } from "../../model/session/names.ts";
import { formatDuration } from "../../base/clock.ts";
import { formatTokens, plural } from "../../base/text/format.ts";
import { paint, type Screen, type Style } from "../../base/terminal/screen.ts";
import { type Cell, type Column, renderTable, wrap } from "../../base/terminal/table.ts";
import type { HealthState } from "./condition.ts";
import type { HealthReport } from "./health.ts";
import type { SessionHandoff } from "./session_handoff.ts";
import type { Signal } from "./signals.ts";

const BARS = "▁▂▃▄▅▆▇█";
const SPARK_WIDTH = 8;

function styleOf({ states }: HealthReport): Style {
  if (states.includes("bloated")) return "red";
  return states.includes("healthy")
    ? "green"
    : states.includes("stale_reference")
    ? "dim"
    : "yellow";
}

/** A sparkline of sizes. A change of under a tenth of the window is drawn low. */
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

const STATE_WORDS: Readonly<Record<HealthState, string>> = {
  bloated: "needs a fresh start",
  recovery_abandoned: "one of several tries",
  external_error: "outside failure",
  orphaned: "left unfinished",
  handoff_ready: "nearly full",
  early_warning: "losing its way",
  stale_reference: "over",
  healthy: "healthy",
};

const SIGNAL_WORDS: Readonly<Record<Signal["name"], string>> = {
  size: "context",
  cost: "cost",
  activity: "activity",
  recovery: "retries",
  quality: "replies",
  repetition: "repetition",
  external_errors: "outside failures",
};

function wordsFor({ states, parkedAs }: HealthReport): string[] {
  return parkedAs === null ? states.map((state) => STATE_WORDS[state]) : ["parked"];
}

function describeStates(report: HealthReport): string {
  return wordsFor(report).join(", ");
}

/** Only what is known. The session to go on in is named only where there is a choice. */
function renderHandoff(handoff: SessionHandoff, screen: Screen): string[] {
  const others = handoff.secondary.map(shortId).join(", ");
  const fields = {
    "Best to go on in": others && `${shortId(handoff.canonical)}, since ${handoff.canonicalReason}`,
    "Other tries at this work": others,
    "Owner": handoff.owner,
    "Stage": handoff.stage,
    "Done": handoff.done,
    "Remaining": handoff.remaining,
    "Blocked by": handoff.blocker,
  };
  return Object.entries(fields).flatMap(([name, value]) =>
    value ? wrap(screen, `${name}: ${value}`, "  ", "    ") : []
  );
}

export function renderHealth(report: HealthReport, screen: Screen): string {
  const { sessionId, title, cwd, assessment, warnings, doubts, handoff, nextStep } = report;
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? ["", paint(screen, "bold", title), ...lines] : [];
  const text = (line: string): string[] => wrap(screen, line, "  ");
  const signals = report.signals.flatMap(({ name, warns, text }) =>
    wrap(screen, `${SIGNAL_WORDS[name]}: ${text}`, warns ? "! " : "  ", "    ")
      .map((line) => paint(screen, warns ? "yellow" : undefined, line))
  );
  const heading = `${sessionNoun(report.agent)} ${shortId(sessionId)}${title ? ` "${title}"` : ""}${
    cwd ? `, in ${basename(cwd)}` : ""
  }`;
  return [
    ...wrap(screen, heading).map((line) => paint(screen, "bold", line)),
    `  State: ${paint(screen, styleOf(report), describeStates(report))}`,
    ...[assessment, ...warnings].flatMap(text),
    ...doubts.length > 0 ? text(`This is less sure, since ${doubts.join(", and ")}.`) : [],
    ...section("What was seen", signals),
    ...section("Where the work stands", handoff ? renderHandoff(handoff, screen) : []),
    ...section(
      "What to do",
      nextStep.replaceAll(sessionId, shortId(sessionId)).split("\n").flatMap(text),
    ),
  ].join("\n");
}

export function renderFleet(reports: readonly HealthReport[], screen: Screen, now: number): string {
  if (reports.length === 0) return "No sessions yet. Start one with: claude";
  const showsAgent = reports.some(({ agent }) => isOtherAgent(agent));
  const columns: Column[] = [
    { title: "SESSION" },
    ...showsAgent ? [{ title: "AGENT" }] : [],
    { title: "FOLDER" },
    { title: "STATE", shrinkTo: 20 },
    { title: "TOKENS", align: "right", dropRank: 2 },
    { title: "FULL", align: "right", dropRank: 4 },
    { title: "GROWTH", dropRank: 1 },
    { title: "IDLE", align: "right", dropRank: 3 },
    { title: "TITLE", shrinkTo: 20, dropRank: 5 },
  ];
  const rows = reports.map((report): Cell[] => {
    const { contextTokens, lastActiveAt, windowAssumed, percent } = report;
    return [
      shortId(report.sessionId),
      ...showsAgent ? [report.agent] : [],
      basename(report.cwd ?? ""),
      { text: describeStates(report), style: styleOf(report) },
      contextTokens === null ? "?" : formatTokens(contextTokens),
      contextTokens === null ? "?" : `${windowAssumed ? "~" : ""}${percent}%`,
      sparkline(report.growth, report.window),
      report.live ? "live" : lastActiveAt ? formatDuration(now - Date.parse(lastActiveAt)) : "",

      report.title ?? "",
    ];
  });
  const counts = [...Map.groupBy(reports.flatMap(wordsFor), (word) => word)]
    .map(([word, all]) => `${all.length} ${word}`);
  const notes = [
    `${plural(reports.length, "session")}: ${counts.join(", ")}.`,
    ...reports.some(({ windowAssumed }) => windowAssumed) ? ["With ~, the limit is assumed."] : [],
    "For what to do about one: steward health SESSION",
  ];
  const warnings = reports.flatMap(({ sessionId, warnings }) =>
    warnings.flatMap((warning) => wrap(screen, `${shortId(sessionId)}: ${warning}`, "! ", "  "))
  );
  return [...renderTable(screen, columns, rows), "", ...wrap(screen, notes.join(" ")), ...warnings]
    .join("\n");
}
