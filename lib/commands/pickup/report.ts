/** How `steward pickup` shows what it found. Pure. */

import { formatDuration } from "../../base/clock.ts";
import { harmless } from "../../base/text/escape.ts";
import { excerpt } from "../../base/text/format.ts";
import { paint, type Screen, type Style } from "../../base/terminal/screen.ts";
import { renderSection } from "../../base/terminal/sections.ts";
import { fence } from "../../base/text/fence.ts";
import { CONFLICTS, type PickupFinding } from "./compare.ts";
import type { Candidate, Pickup } from "./pickup.ts";

// The client's Bash tool passes on 30,000 characters, and the findings must fit as well.
const TEXT_BUDGET = 20_000;
const MOST_CANDIDATES = 15;

const STATUSES: Readonly<Record<Pickup["status"], readonly [Style, string]>> = {
  unchanged: ["green", "the repository is as the handoff left it"],
  advanced: ["yellow", "the repository has moved on since the handoff"],
  conflicts: ["red", "the handoff no longer fits the repository. Settle this before acting on it"],
  ambiguous: ["yellow", "more than one handoff may be meant. Name one: steward pickup PATH"],
  none: [
    "dim",
    "no handoff fits. For a session that left none: steward pickup --from-session NAME",
  ],
};

const GROUPS: readonly (readonly [string, readonly PickupFinding["kind"][]])[] = [
  ["Conflicts", CONFLICTS],
  ["New commits", ["commit"]],
  ["Cited files that have changed", ["file-changed"]],
  ["Claims whose files have changed", ["stale-claim"]],
  ["Still to check", ["to-check"]],
  ["Also", ["notice"]],
];

export function renderPickup(pickup: Pickup, screen: Screen, now: number): string {
  const { status, path, findings, candidates, text } = pickup;
  const [style, meaning] = STATUSES[status];
  const groups = GROUPS.flatMap(([title, kinds]) => {
    const rows = findings.filter(({ kind }) => kinds.includes(kind))
      .map(({ line, message }) => line ? `line ${line}: ${excerpt(message, 240)}` : message);
    return rows.length > 0 ? [renderSection(screen, title, rows)] : [];
  });
  const rest = candidates.length - MOST_CANDIDATES;
  return [
    `${paint(screen, style, status)}: ${meaning}.`,
    ...status === "none" && candidates.length > 0 ? ["There are others:"] : [],
    ...candidates.slice(0, MOST_CANDIDATES).map((candidate) => renderCandidate(candidate, now)),
    ...rest > 0 ? [`and ${rest} more: see --json`] : [],
    ...groups,
    ...text === null ? [] : [fence(text, { budget: TEXT_BUDGET, path: path ?? undefined })],
  ].join("\n\n");
}

/** The path has a line to itself, and is never cut: it is there to be pasted. */
function renderCandidate(
  { title, kind, branch, worktree, writtenAt, path }: Candidate,
  now: number,
): string {
  const age = formatDuration(now - Date.parse(writtenAt));
  const origin = `${branch ?? "no branch"} in ${worktree ?? "an unknown worktree"}`;
  return [`${excerpt(title, 100)} (${kind}, ${origin}, ${age} old)`, path].map(harmless).join("\n");
}
