/** `steward status --watch`: joins the feed, the keys and the view to a terminal or a pipe. */

import type { StartRequest } from "../../../base/grants/requests.ts";
import type { Places } from "../../../base/places.ts";
import { probe } from "../../../base/probe.ts";
import { findPane, switchToPane } from "../../../base/process/tmux.ts";
import type { FullScreen, Key } from "../../../base/terminal/full_screen.ts";
import { harmless, shellCommand } from "../../../base/text/escape.ts";
import { type Board, type BoardRow, findNewCalls, rememberCalls } from "./board.ts";
import type { Feed } from "./feed.ts";
import {
  chosenRow,
  FIRST_STATE,
  type KeyEffect,
  pressKey,
  sessionOf,
  type ViewState,
} from "./keys.ts";
import { describeRow, renderWatch, windowTitle } from "./view.ts";

/** What the view takes up again after a command has had the terminal. */
export interface WatchMemory {
  state: ViewState;
  /** The ids of the calls that have been rung for. */
  heard?: string[];
}

/** What {@linkcode Watch} works with. */
export interface WatchParts {
  places: Places;
  feed: Feed;
  terminal: FullScreen;
  /** Whether a launcher is there to run the keys' commands. */
  canStart: boolean;
}

/** The live view on a terminal. */
export class Watch {
  readonly #parts: WatchParts;
  readonly #ended = Promise.withResolvers<StartRequest | undefined>();
  readonly memory: WatchMemory;
  #board: Board = { rows: [], notes: [], stage: "live" };
  #preview: { subject: string; version: string; lines: string[] } | undefined;
  #isReadingPreview = false;

  constructor(parts: WatchParts, memory: WatchMemory = { state: FIRST_STATE }) {
    this.#parts = parts;
    this.memory = memory;
  }

  /** Runs until the user quits, or asks for a command. Gives that command. */
  run(): Promise<StartRequest | undefined> {
    const { feed, terminal } = this.#parts;
    terminal.listen({
      onKey: (key) => void this.#press(key).catch(this.#ended.reject),
      onResize: () => this.#draw(),
    });
    return Promise.race([this.#ended.promise, feed.run((board) => this.#update(board))]);
  }

  #update(board: Board): void {
    const { memory } = this;
    this.#board = board;
    const calls = findNewCalls(board.rows, memory.heard);
    if (calls.length > 0) this.#parts.terminal.ring(calls.map(describeRow).join("; "));
    if (memory.heard || board.rows.length > 0 || board.stage !== "live") {
      memory.heard = rememberCalls(board.rows, memory.heard);
    }
    // Until every session is listed the chosen row may be missing, and until git has answered,
    // the first may yet give way to one that matters more.
    const row = this.#chosen();
    if (row && board.stage !== "live" && !row.isChecking) {
      memory.state = { ...memory.state, chosen: row.keys };
    }
    this.#draw();
  }

  #chosen(): BoardRow | undefined {
    return chosenRow(this.#board.rows, this.memory.state);
  }

  async #press(key: Key): Promise<void> {
    const { state, effect } = pressKey(this.memory.state, this.#board.rows, key);
    this.memory.state = state;
    const message = effect && await this.#carryOut(effect);
    if (message) this.memory.state = { ...this.memory.state, message };
    this.#draw();
  }

  /** Gives a sentence if it could not be done. */
  async #carryOut(effect: KeyEffect): Promise<string | void> {
    if (effect.kind === "refresh") return this.#parts.feed.refresh();
    if (effect.kind !== "start") return this.#ended.resolve(undefined);
    const { request, pidInPane } = effect;
    // Within tmux the view stays open in its own pane, and so goes on ringing.
    const pane = pidInPane === undefined ? undefined : await findPane(pidInPane);
    if (pane?.isFromInside) {
      const switched = await probe(() => switchToPane(pane));
      return switched.ok ? undefined : switched.reason;
    }
    if (this.#parts.canStart) return this.#ended.resolve(request);
    return `Run: ${shellCommand("steward", request.command, ...request.args)}`;
  }

  #draw(): void {
    const { terminal } = this.#parts;
    const { state } = this.memory;
    const row = state.hasPreview ? this.#chosen() : undefined;
    if (row) this.#readPreview(row).catch(this.#ended.reject);
    const preview = !row
      ? []
      : this.#preview?.subject === sessionOf(row)
      ? this.#preview.lines
      : undefined;
    const scene = { board: this.#board, state, preview, now: Date.now() };
    terminal.draw(renderWatch(scene, terminal.screen), windowTitle(this.#board));
  }

  /** One at a time, so that running down the rows does not start git for each. */
  async #readPreview(row: BoardRow): Promise<void> {
    const subject = sessionOf(row);
    const version = [subject, row.lastActiveAt, this.#board.checkedAt].join();
    if (this.#isReadingPreview || this.#preview?.version === version) return;
    this.#isReadingPreview = true;
    const { readPreview } = await import("./preview.ts");
    const read = await probe(() => readPreview(this.#parts.places, subject));
    this.#preview = { subject, version, lines: read.ok ? read.value : [read.reason] };
    this.#isReadingPreview = false;
    this.#draw();
  }
}

/** For a pipe: a line for each row, and another whenever its group changes or it calls again. */
export function watchAsLines(
  feed: Feed,
  all: boolean,
  print: (line: string) => void,
): Promise<never> {
  const told = new Map<string | undefined, string>();
  let notes: string[] = [];
  return feed.run((board) => {
    for (const row of board.rows.filter(({ isChecking }) => !isChecking)) {
      const [key] = row.worktreePath ? row.keys : [row.name];
      const standing = `${row.group} ${row.call?.id}`;
      const isQuiet = !all && !told.has(key) && ["idle", "done", "parked"].includes(row.group);
      if (isQuiet || told.get(key) === standing) continue;
      told.set(key, standing);
      print(describeRow(row));
    }
    for (const note of board.notes) if (!notes.includes(note)) print(harmless(note));
    notes = board.notes;
  });
}
