/** How a budget is shown. Pure. */

import { basename } from "node:path";
import { describeBand, describeFill } from "../../model/context/fill.ts";
import { sessionNoun, shortId } from "../../model/session/names.ts";
import { formatTokens, plural } from "../../base/text/format.ts";
import { paint, type Screen } from "../../base/terminal/screen.ts";
import { type Cell, renderTable, wrap } from "../../base/terminal/table.ts";
import type { SessionBudget } from "./budget.ts";
import type { Composition } from "./composition.ts";
import { describeCost } from "./suggestion.ts";

const PARTS: Record<keyof Composition, string> = {
  prefix: "System prompt and tools",
  summary: "Summary of the earlier context",
  prompts: "Prompts",
  replies: "Replies and tool calls",
  injected: "Reminders, skills and hooks",
  toolResults: "Tool results",
};

const BAR_WIDTH = 20;
const TOOLS_SHOWN = 6;

export function renderBudget(budget: SessionBudget, screen: Screen): string {
  const total = budget.contextTokens || 1;
  const figures = (name: string, tokens: number): Cell[] => [
    name,
    formatTokens(tokens),
    `${Math.round(100 * tokens / total)}%`,
    { text: "█".repeat(Math.round(BAR_WIDTH * tokens / total)), style: "dim" },
  ];
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? ["", paint(screen, "bold", title), ...lines] : [];
  const table = (rows: Cell[][]): string[] =>
    renderTable(screen, [{ shrinkTo: 20 }, { align: "right" }, { align: "right" }, {}], rows, "  ");
  const text = (line: string): string[] => wrap(screen, line, "  ");

  const parts = (Object.keys(PARTS) as (keyof Composition)[])
    .filter((part) => budget.composition[part] > 0)
    .map((part) => figures(PARTS[part], budget.composition[part]));
  const tools = budget.tools.slice(0, TOOLS_SHOWN).map(({ tool, tokens }) =>
    figures(`  ${tool}`, tokens)
  );
  const largest = budget.largest.map(({ name, tokens, stale }): Cell[] => [
    formatTokens(tokens),
    { text: stale ? "not needed" : "", style: "yellow" },
    name,
  ]);
  const stale = budget.staleReasons.map(({ description, tokens }) => figures(description, tokens));
  const damage = budget.damagedLines > 0
    ? ` ${plural(budget.damagedLines, "damaged line")} passed over.`
    : "";
  return [
    ...wrap(
      screen,
      `${sessionNoun(budget.agent)} ${shortId(budget.sessionId)}${
        budget.title ? ` "${budget.title}"` : ""
      }${budget.cwd ? `, in ${basename(budget.cwd)}` : ""}`,
    )
      .map((line) => paint(screen, "bold", line)),
    ...wrap(
      screen,
      `Its context holds ${describeFill(budget)}. ${describeBand(budget.band)}.${damage}`,
    ),
    ...section("What is in it", table([...parts, ...tools])),
    ...section(
      "Largest items",
      renderTable(screen, [{ align: "right" }, {}, { shrinkTo: 20 }], largest, "  "),
    ),
    ...section(
      `No longer needed: about ${Math.round(budget.staleShare * 100)}% (an estimate)`,
      stale.length > 0 ? table(stale) : text("Nothing found."),
    ),
    ...budget.seam
      ? section(
        "Nothing is half done",
        text(
          "No unanswered calls, failing runs, background work, open tasks or uncommitted edits.",
        ),
      )
      : section("Half done", budget.looseEnds.flatMap((end) => text(end.text))),
    ...section("Cost", text(describeCost(budget.cost))),
    "",
    paint(
      screen,
      budget.suggestion === "NOT YET" ? "green" : "yellow",
      `Suggestion: ${budget.suggestion}`,
    ),
    ...text(budget.reason),
    ...text(`What would change it: ${budget.wouldChange}`),
  ].join("\n");
}
