/**
 * Keeps the live view's facts up to date, each at its own pace: a few files' times twice a
 * second, the running sessions when those change, and everything when that is likely to differ.
 */

import { MINUTE, SECOND } from "../../../base/clock.ts";
import { messageOf } from "../../../base/errors.ts";
import type { Places } from "../../../base/places.ts";
import { worktreeOf } from "../../../model/session/session.ts";
import { newRemoteAnswers, type RemoteAnswers } from "../../../safety/commits/prove_refs.ts";
import type { Row } from "../../../safety/row.ts";
import { gatherGitFacts, gatherLocalFacts, type LocalFacts } from "../gather.ts";
import type { StatusOptions } from "../status.ts";
import { type Board, decideBoard, type GitAnswers } from "./board.ts";
import { type LiveReading, readLive, readLiveStamp, withLive } from "./live.ts";

const TICK = 500;
/** A killed client changes no file, and the times on the screen grow old. */
const LIST_CLIENTS_EVERY = 15 * SECOND;
const ASK_NETWORK_EVERY = MINUTE;
/** Asking git about a worktree takes about 1% of this. */
const REST_PER_WORKTREE = 3 * SECOND;
/** After a turn has ended, git is asked again as soon as this share of the usual rest is over. */
const SHORT_REST = 1 / 20;

const NO_SESSIONS: LocalFacts = {
  listing: { sessions: [], sources: { stores: [], transcripts: [], live: [] }, unreadable: [] },
  ...{ allPieces: [], pieces: [], losses: [], unreadLosses: [] },
  ...{ contexts: new Map(), parkedAt: new Map(), sentTo: new Map() },
};

const NO_ANSWERS: GitAnswers = {
  facts: {
    rows: new Map(),
    primaryRisks: new Map(),
    conflicts: new Map(),
    servers: [],
    unchecked: [],
  },
  atRest: new Map(),
};

/** Only reads. Needs to run git, gh and ps. */
export class Feed {
  readonly #places: Places;
  readonly #options: StatusOptions;
  #onBoard: (board: Board) => void = () => {};
  #live: LiveReading[] = [];
  #local = NO_SESSIONS;
  #git = NO_ANSWERS;
  #stage: Board["stage"] = "live";
  #checkedAt: number | undefined;
  #remote: { answers: RemoteAnswers; at: number } | undefined;
  /** How soon everything is to be read again. */
  #wanted: "now" | "soon" | "later" = "now";

  constructor(places: Places, options: StatusOptions) {
    this.#places = places;
    this.#options = options;
  }

  /** Gives a board whenever it may have changed. It ends only by throwing. */
  async run(onBoard: (board: Board) => void): Promise<never> {
    this.#onBoard = onBoard;
    await this.#readLive();
    return await Promise.race([this.#followClients(), this.#followGit()]);
  }

  /** Has everything read again, the network included. */
  refresh(): void {
    this.#wanted = "now";
    this.#remote = undefined;
  }

  async #followClients(): Promise<never> {
    for (let last = "", readAt = Date.now();; await pause(TICK)) {
      const stamp = readLiveStamp(this.#places, this.#live);
      if (stamp === last && Date.now() - readAt < LIST_CLIENTS_EVERY) continue;
      [last, readAt] = [stamp, Date.now()];
      await this.#readLive();
    }
  }

  async #readLive(): Promise<void> {
    const before = this.#live;
    this.#live = await readLive(this.#places, before);
    const outline = (live: readonly LiveReading[]): string =>
      live.map(({ session }) => `${session.id} ${session.client?.status === "idle"}`).join();
    if (this.#wanted === "later" && outline(before) !== outline(this.#live)) this.#wanted = "soon";
    this.#publish();
  }

  async #followGit(): Promise<never> {
    for (let readAt = 0, rest = 0;; await pause(TICK)) {
      const wait = { now: 0, soon: rest * SHORT_REST, later: rest }[this.#wanted];
      if (Date.now() - readAt < wait) continue;
      this.#wanted = "later";
      await this.#readAll().catch((error) => {
        // At the start it is more likely the user's flags than a passing fault.
        if (this.#stage !== "checked") throw error;
        const unchecked = [`Cannot check again: ${messageOf(error)}`];
        this.#git = { ...NO_ANSWERS, facts: { ...this.#git.facts, unchecked } };
      });
      this.#publish();
      const worktrees = this.#local.pieces.filter(([one]) => worktreeOf(one)?.state === "present");
      [readAt, rest] = [Date.now(), Math.max(MINUTE, worktrees.length * REST_PER_WORKTREE)];
    }
  }

  async #readAll(): Promise<void> {
    const { cwd, repositories = [], offline = false } = this.#options;
    const now = Date.now();
    const local = this.#local = await gatherLocalFacts(this.#places, { now, cwd, repositories });
    if (this.#stage === "live") this.#stage = "listed";
    this.#publish();
    if (!this.#remote || now - this.#remote.at >= ASK_NETWORK_EVERY) {
      this.#remote = { answers: newRemoteAnswers(offline), at: now };
    }
    const facts = await gatherGitFacts(this.#places, local, {
      ...{ now, offline, caches: this.#remote.answers },
      onEarlyRows: this.#stage === "listed" ? (rows) => this.#addEarlyRows(rows) : undefined,
    });
    const atRest = local.listing.sessions.filter(({ client }) => !client);
    this.#git = { facts, atRest: new Map(atRest.map((one) => [one.id, one.lastActiveAt])) };
    this.#stage = "checked";
    this.#checkedAt = now;
  }

  /** These can show what is unsaved. Nothing counts as safe until all have come. */
  #addEarlyRows(early: readonly Row[]): void {
    const { facts } = this.#git;
    const rows = new Map([...facts.rows, ...early.map((row) => [row.sessionId, row] as const)]);
    this.#git = { ...this.#git, facts: { ...facts, rows } };
    this.#publish();
  }

  #publish(): void {
    const local = withLive(this.#local, this.#live, Boolean(this.#options.repositories?.length));
    const board = decideBoard(local, this.#git, Date.now());
    this.#onBoard({ ...board, stage: this.#stage, checkedAt: this.#checkedAt });
  }
}

function pause(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
