/** The live view, from its state and the terminal's size to lines. Pure. */

import { isOtherAgent } from "../../../adapters/agents/list.ts";
import { formatDuration } from "../../../base/clock.ts";
import { paint, type Screen, type SizedScreen, type Style } from "../../../base/terminal/screen.ts";
import { truncate, widthOf, wrap } from "../../../base/terminal/table.ts";
import { harmless } from "../../../base/text/escape.ts";
import { describeServer } from "../../../model/worktree/servers.ts";
import { describeConflicts, LABELS } from "../report.ts";
import { stateOf } from "../row.ts";
import type { Board, BoardRow } from "./board.ts";
import { chosenIndex, chosenRow, COMMAND_KEYS, filterRows, type ViewState } from "./keys.ts";

/** All that one screen is drawn from. */
export interface Scene {
  board: Board;
  state: ViewState;
  /** Of the chosen row, as plain text. */
  preview?: readonly string[];
  now: number;
}

/** Plain text, which is made harmless when it is drawn. */
type Part = readonly [text: string, style?: Style];

const LABEL_COLUMNS = 11;
/** From this width, a row's state fits beside its title. */
const WIDE = 120;
const INDENT = " ".repeat(2 + LABEL_COLUMNS);

/** Exactly as many lines as the screen has, none wider than it. */
export function renderWatch(scene: Scene, screen: SizedScreen): string[] {
  const { board, state, preview } = scene;
  const notes = board.notes.slice(0, 2).map((note) => line(screen, [note, "yellow"]));
  const room = Math.max(1, screen.height - 3 - notes.length);
  const previewRoom = state.hasPreview && state.mode !== "help" ? Math.floor(room / 2) : 0;
  const body = state.mode === "help"
    ? renderHelp(screen)
    : renderRows(scene, screen, room - previewRoom);
  const below = [
    line(screen, ["─".repeat(screen.width), "dim"]),
    ...(preview ?? ["Reading…"]).flatMap((text) => wrap(screen, text, "", "  "))
      .map((text) => line(screen, [text])),
  ];
  return [
    renderHeading(scene, screen),
    "",
    ...toHeight(body, room - previewRoom),
    ...toHeight(below, previewRoom),
    ...notes,
    renderFooter(scene, screen),
  ].slice(-screen.height);
}

function toHeight(lines: readonly string[], height: number): string[] {
  return Array.from({ length: height }, (_, index) => lines[index] ?? "");
}

/** One line of parts, cut to the screen. */
function line(screen: Screen, ...parts: Part[]): string {
  let room = screen.width;
  return parts.map(([text, style]) => {
    const shown = room > 1 ? truncate(harmless(text), room) : "";
    room -= widthOf(shown);
    return paint(screen, style, shown);
  }).join("");
}

function cell(text: string, width: number): string {
  const shown = truncate(harmless(text), width);
  return shown + " ".repeat(Math.max(0, width - widthOf(shown)) + 2);
}

/** Such as `2 need you, 1 ready`. Empty if none does. */
function countCalls(rows: readonly BoardRow[]): string {
  const ready = rows.filter(({ call }) => call?.isReady).length;
  const asking = rows.filter(({ call }) => call).length - ready;
  return [asking && `${asking} ${asking === 1 ? "needs" : "need"} you`, ready && `${ready} ready`]
    .filter(Boolean).join(", ");
}

/** The count comes first, since a tab shows little of a title. */
export function windowTitle({ rows }: Board): string {
  return [countCalls(rows), "Steward"].filter(Boolean).join(" · ");
}

function renderHeading({ board, state, now }: Scene, screen: Screen): string {
  const rows = filterRows(board.rows, state.filter);
  const left = `  ${countCalls(board.rows) || "nobody is waiting"}`;
  const checked = board.checkedAt === undefined
    ? "checking…"
    : `checked ${formatDuration(now - board.checkedAt)} ago`;
  const right = rows.length > 0
    ? `${chosenIndex(rows, state) + 1} of ${rows.length} · ${checked}`
    : checked;
  const gap = " ".repeat(Math.max(2, screen.width - widthOf(`Steward${left}${right}`)));
  return line(screen, ["Steward", "bold"], [left], [gap + right, "dim"]);
}

function renderFooter({ board, state }: Scene, screen: Screen): string {
  const { mode, filter, message } = state;
  if (message) return line(screen, [message, "yellow"]);
  if (mode === "help") return line(screen, ["Press any key to go back.", "dim"]);
  if (mode === "filter") {
    return line(screen, [`/${filter}▏`], ["  Enter keeps it, Esc clears it", "dim"]);
  }
  const row = chosenRow(board.rows, state);
  const isDone = row?.group === "done" && !row.isChecking && row.worktreePath;
  const keys = [
    "Enter go there",
    row?.group === "lost" ? "r recover" : isDone ? "c clean" : "d diff",
    "Space preview",
    filter ? "Esc clear" : "/ filter",
    "? keys",
    "q quit",
  ];
  return line(screen, [filter && `/${filter}  `], [keys.join(" · "), "dim"]);
}

function renderHelp(screen: Screen): string[] {
  const keys = [
    { key: "↑ ↓ k j", help: "Choose a row. g and G go to the first and the last" },
    { key: "/", help: "Filter the rows. Esc clears the filter" },
    { key: "Space", help: "Show or hide the preview" },
    ...COMMAND_KEYS,
    { key: "Ctrl-R", help: "Ask git and GitHub again now" },
    { key: "q", help: "Quit" },
  ];
  return keys.map(({ key, help }) => line(screen, [cell(key, 7), "bold"], [help]));
}

function renderRows({ board, state }: Scene, screen: Screen, height: number): string[] {
  const rows = filterRows(board.rows, state.filter);
  if (rows.length === 0) {
    if (board.stage === "live") return [];
    const none = "No sessions yet. Start one in a worktree with: claude -w NAME";
    return [line(screen, [board.rows.length > 0 ? "No row has those words." : none])];
  }
  const chosen = chosenIndex(rows, state);
  const widest = (texts: string[], share: number): number =>
    Math.min(
      Math.floor(screen.width * share),
      Math.max(4, ...texts.map((text) => widthOf(harmless(text)))),
    );
  const columns = {
    name: widest(rows.map(({ name }) => name), 0.35),
    title: widest(rows.map(({ title }) => title ?? ""), 0.25),
  };
  // By pages, so that the rows stand still while the choice moves among them.
  let page: BoardRow[] = [];
  let used = 0;
  for (const [index, row] of rows.entries()) {
    const size = layOut(row, screen, columns).length;
    if (used + size > height && page.length > 0) {
      if (index > chosen) break;
      [page, used] = [[], 0];
    }
    page.push(row);
    used += size;
  }
  return page.flatMap((row) =>
    layOut(row, screen, columns, row === rows[chosen]).map((parts) => line(screen, ...parts))
  );
}

function labelOf({ group, isChecking }: BoardRow): Part {
  const [text, style] = isChecking ? ["CHECKING", "yellow"] as const : LABELS[group];
  return [text.padEnd(LABEL_COLUMNS), style];
}

function describeState(row: BoardRow): string {
  return row.isChecking ? "" : (isOtherAgent(row.agent) ? `${row.agent}: ` : "") + stateOf(row);
}

function describeMarks(row: BoardRow): string[] {
  return [
    ...describeConflicts(row),
    ...row.servers.map((one) => `still running: ${describeServer(one)}`),
  ];
}

function layOut(
  row: BoardRow,
  { width }: Screen,
  columns: { name: number; title: number },
  isChosen = false,
): Part[][] {
  const head: Part[] = [
    [isChosen ? "❯ " : "  ", "bold"],
    labelOf(row),
    [cell(row.name, columns.name), isChosen ? "bold" : undefined],
  ];
  const title = row.title ?? "";
  const state = describeState(row);
  const isQuiet = ["idle", "done", "parked"].includes(row.group);
  const first: Part[][] = width >= WIDE || isQuiet
    ? [[...head, [cell(title, columns.title)], [state, "dim"]]]
    : [[...head, [title]], [[INDENT + state, "dim"]]];
  return [
    ...first,
    ...row.says
      ? [[[`${INDENT}"${row.says}"`, row.call ? "bold" : undefined]] satisfies Part[]]
      : [],
    ...describeMarks(row).map((mark): Part[] => [[INDENT + mark, "yellow"]]),
  ];
}

/** A row on one plain line, for a pipe or a notification. */
export function describeRow(row: BoardRow): string {
  const parts = [row.name, describeState(row), row.says && `"${row.says}"`, ...describeMarks(row)];
  return labelOf(row)[0] + harmless(parts.filter(Boolean).join("  "));
}
