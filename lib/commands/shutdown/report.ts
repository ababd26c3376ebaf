/** The one screen that ends a shutdown, or shows its plan. Pure. */

import { basename } from "node:path";
import { excerpt, listSome } from "../../base/text/format.ts";
import { paint, type Screen, type Style } from "../../base/terminal/screen.ts";
import { labelled } from "../../base/terminal/sections.ts";
import { wrap } from "../../base/terminal/table.ts";
import { chosenName } from "../../model/worktree/agent_name.ts";
import { describeSibling, type Sibling } from "../../safety/siblings.ts";
import type { PhaseReport } from "./journal.ts";
import type { PhaseName } from "./phase_names.ts";
import type { Question } from "./questions.ts";
import type { ShutdownResult } from "./sequence.ts";

const MOST_DETAILS = 16;

const LABELS: Record<PhaseName, string> = {
  background: "Background",
  tree: "Working tree",
  issues: "Issues",
  reflect: "Learnings",
  handoff: "Handoff",
  broadcast: "Sign-off",
};

const STYLES: Partial<Record<PhaseReport["status"], Style>> = {
  done: "green",
  planned: "cyan",
  asks: "yellow",
  failed: "red",
};

export function renderShutdown(result: ShutdownResult, screen: Screen): string {
  const { ok, dryRun, agent, repo, branch, phases, questions, siblings, next } = result;
  if (isUneventful(result)) {
    const handoff = phases.find(({ name, status }) => name === "handoff" && status === "done");
    return wrap(screen, `Nothing to wrap up.${handoff ? ` Handoff: ${handoff.summary}` : ""}`).join(
      "\n",
    );
  }
  const heading = dryRun ? "Plan for shutting down" : ok ? "Wrapped up" : "Stopped wrapping up";
  return [
    ...wrap(
      screen,
      `${heading} ${repo}${branch ? ` on ${branch}` : ""}${
        chosenName(agent) ? `, as ${agent}` : ""
      }`,
    )
      .map((line) => paint(screen, "bold", line)),
    ...phases.flatMap((phase) => renderPhase(phase, screen)),
    ...labelled(screen, "Other folders", [describeSiblings(siblings)]),
    ...labelled(screen, "Next", next ? [excerpt(next, 200)] : []),
    ...questions.flatMap((question) => ["", ...renderQuestion(question, screen)]),
    ...closingWords(result).flatMap((text) => ["", ...wrap(screen, text)]),
  ].join("\n");
}

/** Whether a run found no work, and nothing that the user should know of. */
function isUneventful({ ok, dryRun, phases, siblings }: ShutdownResult): boolean {
  const isQuiet = ({ name, status, details }: PhaseReport): boolean =>
    name === "handoff" || name === "broadcast" ||
    (details.length === 0 && (status === "nothing" || (status === "skipped" && name !== "tree")));
  return ok && !dryRun && phases.every(isQuiet) && !siblings.some(({ dirty }) => dirty);
}

function renderPhase({ name, status, summary, details }: PhaseReport, screen: Screen): string[] {
  const prefix = { planned: "would ", skipped: "skipped: ", failed: "FAILED: " }[status as string];
  const more = details.length - MOST_DETAILS;
  const shown = [
    ...details.slice(0, MOST_DETAILS),
    ...more > 0 ? [`and ${more} more: see --json`] : [],
  ];
  return labelled(screen, LABELS[name], [(prefix ?? "") + summary, ...shown], STYLES[status]);
}

function describeSiblings(siblings: readonly Sibling[]): string {
  const unsaved = siblings.filter(describeSibling);
  const byState = Map.groupBy(unsaved, (one) => one.dirty ? "uncommitted work" : "unsaved work");
  const parts = [...byState].map(([state, some]) =>
    `${state} in ${listSome(some.map(nameSibling))}`
  );
  if (unsaved.length < siblings.length) parts.push(`${siblings.length - unsaved.length} clean`);
  return parts.join("; ") || "none";
}

function nameSibling({ path, branch, error }: Sibling): string {
  return `${basename(path)} (${error ? "unreadable" : branch ?? "detached"})`;
}

function renderQuestion({ question, choices }: Question, screen: Screen): string[] {
  const width = Math.max(...choices.map(({ flag }) => flag.length)) + 2;
  return [
    ...wrap(screen, question).map((line) => paint(screen, "yellow", line)),
    ...choices.flatMap(({ flag, effect }) =>
      wrap(screen, effect, `  ${flag.padEnd(width)}`, " ".repeat(width + 2))
    ),
  ];
}

function closingWords({ ok, dryRun, questions }: ShutdownResult): string[] {
  if (dryRun) return ["Nothing was changed."];
  if (ok) return [];
  const step = questions.length > 0
    ? "Ask the user, then run steward sds run with the flag for each answer"
    : "Once the cause is mended, run steward sds run";
  return [`The session stays open. ${step}: it resumes here, with the words already given.`];
}
