/** A session, and a patch, for the screen. Pure. */

import { formatDuration } from "../../base/clock.ts";
import { abbreviateHome } from "../../base/files/paths.ts";
import { paint, type Screen, type Style } from "../../base/terminal/screen.ts";
import { renderSection } from "../../base/terminal/sections.ts";
import { wrap } from "../../base/terminal/table.ts";
import { harmless, harmlessLines } from "../../base/text/escape.ts";
import { excerpt, listSome, splitLines } from "../../base/text/format.ts";
import { sessionNoun, shortId } from "../../model/session/names.ts";
import type { PromptReport, SessionReport } from "./show.ts";

const PROMPT_CHARACTERS = 200;
const GOAL_CHARACTERS = 600;
const MOST_FILES = 8;

/** What rendering needs besides the report. */
export interface ShowView {
  screen: Screen;
  home: string;
  now: number;
}

export function renderSession(report: SessionReport, view: ShowView): string {
  const { screen, home } = view;
  const { name, title, agent, sessionId, cwd, branch, base, prompts, changes, conflicts } = report;
  const goal = prompts[0]?.text ?? title;
  const reply = prompts.findLast(({ reply }) => reply)?.reply;
  const where = [
    `${sessionNoun(agent)} ${shortId(sessionId)}`,
    cwd && `in ${abbreviateHome(cwd, home)}`,
    branch && `on ${branch}`,
  ];
  const heading = (text: string): string => paint(screen, "bold", text);
  return [
    [
      heading(harmless([name, title].filter(Boolean).join("  "))),
      ...wrap(screen, where.filter(Boolean).join(" ")),
    ].join("\n"),
    goal && goal !== title && renderSection(screen, "Goal", [excerpt(goal, GOAL_CHARACTERS)]),
    prompts.length > 0
      ? [heading("Prompts"), ...prompts.flatMap((one) => renderPrompt(one, report, view))].join(
        "\n",
      )
      : "It has no prompts, or its transcript is gone.",
    reply && [
      heading("Last reply"),
      ...splitLines(reply).flatMap((line) => {
        const text = line.replaceAll("\t", "  ");
        return text.trim() ? wrap(screen, text.trim(), " ".repeat(2 + text.search(/\S/))) : [""];
      }),
    ].join("\n"),
    changes.length > 0 && renderSection(
      screen,
      base ? `Changes against ${harmless(base)}` : "Changes",
      changes.map(({ path, change, uncommitted }) =>
        `${change.padEnd(9)}${path}${uncommitted ? " (uncommitted)" : ""}`
      ),
    ),
    conflicts.length > 0 && renderSection(
      screen,
      "Would conflict with",
      conflicts.map(({ name, paths }) => `${name}: ${listSome(paths)}`),
    ),
    renderNextSteps(report),
  ].filter(Boolean).join("\n\n");
}

function renderPrompt(
  { number, at, text, files, snapshotId }: PromptReport,
  { prompts }: SessionReport,
  { screen, now }: ShowView,
): string[] {
  const label = `  ${String(number).padStart(String(prompts.length).length)}  `;
  const margin = " ".repeat(label.length);
  const changed = snapshotId ? listSome(files, MOST_FILES) || "no file changed" : "no snapshot";
  const when = at ? `${formatDuration(now - Date.parse(at))} ago: ` : "";
  return [
    ...wrap(screen, excerpt(text, PROMPT_CHARACTERS) || "(no text)", label, margin),
    ...wrap(screen, when + changed, margin).map((line) =>
      paint(screen, files.length > 0 ? "cyan" : "dim", line)
    ),
  ];
}

function renderNextSteps({ sessionId, changes, prompts, isPresent }: SessionReport): string {
  const id = sessionId.startsWith("worktree:") ? "NAME" : shortId(sessionId);
  const hasFiles = prompts.some(({ files }) => files.length > 0);
  return [
    changes.length > 0 && `To see the change: steward show ${id} --diff`,
    hasFiles && `To see one prompt's: steward show ${id} --diff N`,
    hasFiles && isPresent && `To put the files back: steward rewind ${id} --before N`,
    `To go on with it: steward resume ${id}`,
  ].filter(Boolean).join("\n");
}

const LINE_STYLES: readonly [RegExp, Style][] = [
  [/^(diff |--- |\+\+\+ )/, "bold"],
  [/^@@/, "cyan"],
  [/^\+/, "green"],
  [/^-/, "red"],
];

export function renderPatch(patch: string, screen: Screen): string {
  return harmlessLines(patch.replace(/\n$/, "")).split("\n")
    .map((line) => paint(screen, LINE_STYLES.find(([start]) => start.test(line))?.[1], line))
    .join("\n");
}
