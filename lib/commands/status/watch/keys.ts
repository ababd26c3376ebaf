/** What each key does to the live view. Pure. */

import type { StartRequest } from "../../../base/grants/requests.ts";
import type { Key } from "../../../base/terminal/full_screen.ts";
import type { BoardRow } from "./board.ts";

/** What the user has done to the view. It survives JSON, and so a command that is run in between. */
export interface ViewState {
  /** The `keys` of the chosen row. Without them, the first row is chosen. */
  chosen?: string[];
  filter: string;
  mode: "rows" | "filter" | "help";
  hasPreview: boolean;
  /** An answer to the last key. */
  message?: string;
  /** What `y` would run, if the message is a question. */
  offered?: StartRequest;
}

export const FIRST_STATE: ViewState = { filter: "", mode: "rows", hasPreview: false };

/** What a key asks for besides a new state. */
export type KeyEffect =
  | { kind: "quit" | "refresh" }
  | { kind: "start"; request: StartRequest; pidInPane?: number };

/** A key that runs a command. `request` gives a sentence if the command does not apply to the row. */
interface CommandKey {
  key: string;
  help: string;
  request(row: BoardRow): StartRequest | string;
}

/** What a command takes for the row. */
export function sessionOf(row: BoardRow): string {
  return row.sessionId ?? row.worktreePath ?? row.cwd ?? row.name;
}

function onWorktree(command: "park" | "clean"): CommandKey["request"] {
  return ({ name, worktreePath }) =>
    worktreePath ? { command, args: [worktreePath] } : `${name} has no worktree to ${command}.`;
}

export const COMMAND_KEYS: readonly CommandKey[] = [
  {
    key: "Enter",
    help: "Go there: to its tmux pane, into the background session, or resume it",
    request: (row) => ({ command: "resume", args: [sessionOf(row)] }),
  },
  {
    key: "s",
    help: "Show what it did, prompt by prompt",
    request: (row) => ({ command: "show", args: [sessionOf(row)] }),
  },
  {
    key: "d",
    help: "Show its diff",
    request: (row) => ({ command: "show", args: [sessionOf(row), "--diff"] }),
  },
  {
    key: "r",
    help: "Recover what it has lost",
    request: (row) => ({
      command: "recover",
      args: [row.worktreePath ?? row.repository ?? sessionOf(row)],
    }),
  },
  {
    key: "w",
    help: "Rewind its files to a prompt",
    request: (row) => ({ command: "rewind", args: [sessionOf(row)] }),
  },
  { key: "p", help: "Park it: save its worktree, then remove it", request: onWorktree("park") },
  { key: "c", help: "Clean it away, if it is finished", request: onWorktree("clean") },
];

/** The rows that have every word of the filter. */
export function filterRows(rows: readonly BoardRow[], filter: string): BoardRow[] {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  return rows.filter(({ name, title, branch, agent, why, group, isChecking }) => {
    const text = [name, title, branch, agent, ...isChecking ? [] : [why, group.replace("-", " ")]]
      .join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

/** Where the chosen row is now. If it has gone, the first is chosen. */
export function chosenIndex(rows: readonly BoardRow[], { chosen = [] }: ViewState): number {
  return chosen.values().map((key) => rows.findIndex(({ keys }) => keys.includes(key)))
    .find((index) => index >= 0) ?? 0;
}

export function chosenRow(all: readonly BoardRow[], state: ViewState): BoardRow | undefined {
  const rows = filterRows(all, state.filter);
  return rows[chosenIndex(rows, state)];
}

const PAGE = 10;
const STEPS: Partial<Record<string, number>> = {
  ...{ up: -1, down: 1, pageup: -PAGE, pagedown: PAGE, home: -Infinity, end: Infinity },
  ...{ k: -1, j: 1, g: -Infinity, G: Infinity },
};

/** The state after a key, and what else is to be done. */
export function pressKey(
  before: ViewState,
  all: readonly BoardRow[],
  key: Key,
): { state: ViewState; effect?: KeyEffect } {
  const state = { ...before, message: undefined, offered: undefined };
  if (key.name === "ctrl-c") return { state, effect: { kind: "quit" } };
  if (before.offered) {
    const isYes = key.text?.toLowerCase() === "y";
    return { state, effect: isYes ? { kind: "start", request: before.offered } : undefined };
  }
  if (state.mode === "help") return { state: { ...state, mode: "rows" } };
  const edited = state.mode === "filter" && editFilter(state, key);
  if (edited) return { state: edited };

  const name = key.text ?? key.name;
  const step = STEPS[name];
  if (step !== undefined) {
    const rows = filterRows(all, state.filter);
    const index = Math.max(0, Math.min(rows.length - 1, chosenIndex(rows, state) + step));
    return { state: { ...state, chosen: rows[index]?.keys ?? state.chosen } };
  }
  if (name === "q") return { state, effect: { kind: "quit" } };
  if (name === "ctrl-r") {
    return { state: { ...state, message: "Checking again." }, effect: { kind: "refresh" } };
  }
  if (name === "/") return { state: { ...state, mode: "filter" } };
  if (name === "?") return { state: { ...state, mode: "help" } };
  if (name === " ") return { state: { ...state, hasPreview: !state.hasPreview } };
  if (name === "escape") return { state: { ...state, filter: "" } };

  const row = chosenRow(all, state);
  const request = row && COMMAND_KEYS.find(({ key }) => key === name)?.request(row);
  if (typeof request !== "object") return { state: { ...state, message: request } };
  // `steward park NAME` takes the name for consent, which one stray key is not.
  if (request.command === "park") {
    return { state: { ...state, message: `Park ${row?.name}? y or n`, offered: request } };
  }
  const pidInPane = name === "Enter" ? row?.pidInPane : undefined;
  return { state: { ...state, chosen: row?.keys }, effect: { kind: "start", request, pidInPane } };
}

/** Undefined for a key that keeps its usual meaning, such as an arrow. */
function editFilter(state: ViewState, { name, text }: Key): ViewState | undefined {
  if (text !== undefined) return { ...state, filter: state.filter + text };
  if (name === "backspace") return { ...state, filter: [...state.filter].slice(0, -1).join("") };
  if (name === "Enter") return { ...state, mode: "rows" };
  return name === "escape" ? { ...state, mode: "rows", filter: "" } : undefined;
}
