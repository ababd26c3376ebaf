/** The screen of `steward find`. Pure. */

import { isOtherAgent } from "../../adapters/agents/list.ts";
import { formatDuration } from "../../base/clock.ts";
import { abbreviateHome } from "../../base/files/paths.ts";
import { harmless, shellCommand } from "../../base/text/escape.ts";
import { plural } from "../../base/text/format.ts";
import { paint, type Screen } from "../../base/terminal/screen.ts";
import { truncate, widthOf, wrap } from "../../base/terminal/table.ts";
import type { Passage } from "./criteria.ts";
import { firstFind, startNear } from "./excerpt.ts";
import type { FindHit, FindOptions, FindResult } from "./find.ts";

const LABELS: Readonly<Record<Passage["role"], string>> = {
  user: "you",
  assistant: "model",
  tool: "tool",
  edit: "edit",
};
const LABEL_COLUMNS = 9;

export interface FindView extends FindResult {
  options: FindOptions;
  home: string;
  now: number;
}

export function renderFind(view: FindView, screen: Screen): string {
  return [
    ...view.hits.flatMap((hit) => [
      renderHeading(hit, view.now, screen),
      ...new Set(hit.matches.map((match) => renderMatch(match, view, screen))),
      "",
    ]),
    ...nextSteps(view).flatMap((text) => wrap(screen, text)),
  ].join("\n");
}

function renderHeading(hit: FindHit, now: number, screen: Screen): string {
  const { name, work, agent, lastActiveAt, matchCount, title } = hit;
  const details = [
    work !== name && `in ${work}`,
    isOtherAgent(agent) && agent,
    lastActiveAt && `${formatDuration(now - Date.parse(lastActiveAt))} ago`,
    matchCount > 1 && `${matchCount} matches`,
    !hit.matches.some(({ text }) => text === title) && title,
  ].filter(Boolean).join("  ");
  const room = Math.max(10, screen.width - widthOf(harmless(name)) - 2);
  return `${paint(screen, "bold", harmless(name))}  ${truncate(harmless(details), room)}`;
}

function renderMatch(
  { role, text }: FindHit["matches"][number],
  { patterns, home }: FindView,
  screen: Screen,
): string {
  const room = Math.max(10, screen.width - LABEL_COLUMNS);
  const whole = harmless(role === "edit" ? abbreviateHome(text, home) : text);
  // Of a path it is the end that tells.
  const [index, lead] = role === "edit"
    ? [whole.length, room - 1]
    : [firstFind(whole, patterns), Math.floor(room / 3)];
  const line = truncate(widthOf(whole) > room ? startNear(whole, index, lead) : whole, room);
  return paint(screen, "dim", `  ${LABELS[role]}`.padEnd(LABEL_COLUMNS)) +
    highlight(line, patterns, screen);
}

function highlight(line: string, patterns: readonly RegExp[], screen: Screen): string {
  const anyWord = new RegExp(patterns.map(({ source }) => source).join("|"), "gi");
  return line.replace(anyWord, (word) => paint(screen, "yellow", word));
}

function nextSteps({ hits, found, searched, options }: FindView): string[] {
  const [best] = hits;
  if (best) {
    return [
      ...found > hits.length ? [`${found - hits.length} more. To see all: --limit ${found}`] : [],
      `To go back${hits.length > 1 ? " to the first" : ""}: ${
        shellCommand("steward", "resume", best.name)
      }`,
    ];
  }
  const { words, file, tools, since, repositories = [] } = options;
  const ideas = [
    since !== undefined && "without --since",
    repositories.length > 0 && "without --repo",
    words.join(" ").trim().includes(" ") && "with fewer words",
    words.length > 0 && !tools && "with --tools, which adds commands and their output",
    file !== undefined && "with --tools and the file's name as a word",
  ].filter(Boolean);
  if (searched === 0 && since === undefined && repositories.length === 0) {
    return ["No sessions yet. If you have some, run steward doctor to see where Steward looked."];
  }
  return [
    `Nothing found in ${plural(searched, "session")}.`,
    `Try ${ideas.slice(0, 2).join(", or ") || "a part of the word"}.`,
  ];
}
