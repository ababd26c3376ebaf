/** The status screen. Pure. */

import { isOtherAgent } from "../../adapters/agents/list.ts";
import { basename } from "../../base/files/quick_path.ts";
import { harmless } from "../../base/text/escape.ts";
import { formatBytes, listSome, plural } from "../../base/text/format.ts";
import { paint, type Screen, type Style } from "../../base/terminal/screen.ts";
import { truncate, widthOf, wrap } from "../../base/terminal/table.ts";
import type { FolderSize } from "../../model/worktree/size.ts";
import { describeServer } from "../../model/worktree/servers.ts";
import { stateOf, type StatusGroup, type StatusRow } from "./row.ts";
import type { WorkStatus } from "./status.ts";

export const LABELS: Readonly<Record<StatusGroup, readonly [string, Style]>> = {
  "needs-you": ["NEEDS YOU", "red"],
  "lost": ["LOST", "red"],
  "ready": ["READY", "green"],
  "running": ["RUNNING", "cyan"],
  "unsaved": ["UNSAVED", "yellow"],
  "in-review": ["IN REVIEW", "cyan"],
  "idle": ["IDLE", "dim"],
  "done": ["DONE", "green"],
  "parked": ["PARKED", "dim"],
};
const LABEL_COLUMNS = 11;
/** How many rows of a group are shown before the rest become a count. */
const SHOWN: Partial<Record<StatusGroup, number>> = {
  "unsaved": 8,
  "in-review": 6,
  "idle": 0,
  "done": 0,
  "parked": 0,
};
/** A longer name gets a line to itself, so that it does not push every row's reason aside. */
const WIDEST_NAME = 28;

export interface StatusView extends WorkStatus {
  all?: boolean;
  /** The size of the finished worktrees. */
  doneSize: FolderSize;
}

export function renderStatus({ rows, notes, all, doneSize }: StatusView, screen: Screen): string {
  const groups = [...Map.groupBy(rows, ({ group }) => group)].map(([group, own]) => {
    const most = all ? Infinity : SHOWN[group] ?? Infinity;
    return { group, shown: own.slice(0, most), folded: own.slice(most) };
  });
  const widths = groups.flatMap(({ shown }) => shown.map(({ name }) => widthOf(harmless(name))));
  const nameWidth = Math.max(0, ...widths.filter((width) => width <= WIDEST_NAME));
  const lines = groups.flatMap(({ group, shown, folded }) => {
    const [text, style] = LABELS[group];
    const label = paint(screen, style, text.padEnd(LABEL_COLUMNS));
    const count = shown.length > 0
      ? `and ${folded.length} more`
      : describeFolded(group, folded, doneSize);
    return [
      ...shown.flatMap((row) => renderRow(row, label, nameWidth, screen)),
      ...folded.length > 0 ? [label + truncate(count, screen.width - LABEL_COLUMNS)] : [],
    ];
  });
  // These are not left to a row, since it may be folded away.
  const servers = rows.flatMap(({ name, servers }) =>
    servers.map((server) => `Still running in ${name}: ${describeServer(server)}`)
  );
  const closing = [
    ...servers,
    ...notes,
    ...nextSteps(rows, groups.some(({ folded }) => folded.length > 0)),
  ];
  return [
    ...lines,
    ...lines.length > 0 ? [""] : [],
    ...closing.flatMap((text) => wrap(screen, text)),
  ].join("\n");
}

function renderRow(row: StatusRow, label: string, nameWidth: number, screen: Screen): string[] {
  const name = harmless(row.name);
  const indent = LABEL_COLUMNS + nameWidth + 2;
  const room = Math.max(10, screen.width - indent);
  const agent = isOtherAgent(row.agent) ? `${row.agent}: ` : "";
  // A name that is an id says nothing of the work, so there the title must show.
  const wantsTitle = row.title && !row.why.endsWith('"') &&
    (row.worktreePath === null || screen.width >= 110);
  // What a live session says is the point of its row, so it gets a line of its own before it is cut.
  const saysBelow = row.says && row.group !== "unsaved" &&
    widthOf(harmless(agent + row.why)) > room;
  const why = harmless(agent + (saysBelow ? stateOf(row) : row.why));
  const below = [...saysBelow ? [`"${row.says}"`] : [], ...describeConflicts(row)];
  const fix = row.group === "lost" ? harmless(row.next ?? "") : "";
  const fixFits = widthOf(`${why}: ${fix}`) <= room;
  const text = fix && fixFits
    ? `${why}: ${fix}`
    : !fix && wantsTitle
    ? `${why}  ${harmless(row.title ?? "")}`
    : why;
  const shown = truncate(text, room);
  const reason = fix
    ? shown
    : shown.slice(0, why.length) + paint(screen, "dim", shown.slice(why.length));
  const padding = nameWidth - widthOf(name);
  return [
    ...padding >= 0
      ? [`${label}${name}${" ".repeat(padding + 2)}${reason}`]
      : [label + name, " ".repeat(indent) + reason],
    ...below.map((text) => " ".repeat(indent) + truncate(harmless(text), room)),
    // Never cut, so that it can be pasted.
    ...fix && !fixFits ? [" ".repeat(indent) + fix] : [],
  ];
}

/** Such as `conflicts with shop/login in a.js`, if it does. */
export function describeConflicts({ conflicts }: StatusRow): string[] {
  if (conflicts.length === 0) return [];
  const names = listSome(conflicts.map(({ name }) => name), 2);
  const paths = listSome([...new Set(conflicts.flatMap(({ paths }) => paths))], 2);
  return [`conflicts with ${names} in ${paths}`];
}

function describeFolded(group: StatusGroup, rows: readonly StatusRow[], size: FolderSize): string {
  const names = listSome(
    rows.toSorted((a, b) => Number(!a.sentTo) - Number(!b.sentTo))
      .map(({ name, sentTo }) => harmless(sentTo ? `${name} (sent to ${basename(sentTo)})` : name)),
    2,
  );
  if (group === "parked") return `${plural(rows.length, "worktree")}: ${names}`;
  if (group !== "done") return `${plural(rows.length, "session")} with nothing unsaved: ${names}`;
  const parts = [
    size.folders > 0 &&
    `${plural(size.folders, "worktree")}, ${size.whole ? "" : "over "}${formatBytes(size.bytes)}`,
    rows.length > size.folders &&
    plural(rows.length - size.folders, size.folders > 0 ? "other session" : "session"),
  ];
  return parts.filter(Boolean).join(", and ") +
    (rows.some(({ next }) => next) ? ": steward clean" : "");
}

function nextSteps(rows: readonly StatusRow[], hasFolded: boolean): string[] {
  if (rows.length === 0) {
    return [
      "No sessions yet. Start one in a worktree with: claude -w NAME",
      "If you have some, run steward doctor to see where Steward looked.",
    ];
  }
  const finished = rows.filter(({ group, finished }) => finished && group === "unsaved")
    .map(({ name }) => harmless(name));
  return [
    ...finished.length > 0
      ? [
        `Also finished, and saved before steward clean removes ${
          finished.length === 1 ? "it" : "them"
        }: ${listSome(finished, 3)}`,
      ]
      : [],
    `To go on with one: steward resume NAME${
      hasFolded ? ". To list all: steward status --all" : ""
    }`,
  ];
}
