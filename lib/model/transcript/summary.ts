/** What a session is about, and where and when it ran. */

import {
  type EnteredWorktree,
  type Entry,
  isActivity,
  isWork,
  type PullRequestLink,
  type TranscriptFile,
} from "../../interfaces/entry.ts";
import { readLiveBackwards } from "./live_chain.ts";
import { firstOffsetOf, historySize, readEntries } from "./read.ts";
import { carriedTitle, planTitle } from "./titles.ts";

/** Titles by older clients name a line near them, so no more ids than this are remembered. */
const MOST_IDS = 10_000;

/** Feed it a session's own entries, oldest first: all of them, or its head and then its tail. */
export class Summary {
  /** The name that the user gave it. */
  customTitle: string | undefined;
  generatedTitle: string | undefined;
  firstPrompt: string | undefined;
  /** Where its work is, which after `/exit` is not where its transcript is. */
  cwd: string | undefined;
  /** Where it came from into its last worktree, or else where it began. */
  originalCwd: string | undefined;
  /** The last that it entered, even if it has left it since. */
  worktree: EnteredWorktree | undefined;
  /** Null on a detached HEAD, and outside git. */
  branch: string | null | undefined;
  startedAt: number | undefined;
  lastActiveAt: number | undefined;
  /** It began with `/clear`, and so goes on from another session in the same terminal. */
  followsClear = false;
  costUsd: number | undefined;
  /** The last that was named comes last. */
  pullRequests: PullRequestLink[] = [];
  #ids = new Set<string>();
  #titlesAhead = new Map<string, string>();

  /** `title` is one that the transcript itself does not hold. */
  constructor({ title, isRenamed }: Pick<TranscriptFile, "title" | "isRenamed"> = {}) {
    if (isRenamed) this.customTitle = title;
    else this.generatedTitle = title;
  }

  /** Work that was handed on keeps its title, whatever the next client makes of the handoff. */
  get title(): string | undefined {
    const { customTitle, generatedTitle, firstPrompt = "" } = this;
    return customTitle ?? carriedTitle(firstPrompt) ?? generatedTitle ?? planTitle(firstPrompt);
  }

  add(entry: Entry): void {
    if (entry.kind === "folder" && entry.cwd && entry.cwd !== this.cwd) {
      this.cwd = entry.cwd;
      this.branch = entry.branch;
    } else if (isWork(entry) || this.cwd === undefined) {
      this.cwd = entry.cwd ?? this.cwd;
      if (entry.branch !== undefined) this.branch = entry.branch;
    }
    this.originalCwd ??= entry.cwd;
    if (isActivity(entry)) {
      this.startedAt ??= entry.time;
      this.lastActiveAt = entry.time ?? this.lastActiveAt;
    }
    if (entry.id !== undefined) this.#addId(entry.id);

    if (entry.kind === "prompt" && entry.from === "person" && entry.text.trim()) {
      this.firstPrompt ??= entry.text;
    } else if (entry.kind === "prompt" && entry.does === "clear") {
      this.followsClear ||= !this.firstPrompt;
    } else if (entry.kind === "title") this.#addTitle(entry);
    else if (entry.kind === "cost") this.costUsd = entry.dollars;
    else if (entry.kind === "worktree" && entry.worktree) {
      this.worktree = entry.worktree;
      this.originalCwd = entry.worktree.originalCwd ?? this.originalCwd;
    } else if (entry.kind === "pull-request") {
      const { link } = entry;
      const others = this.pullRequests
        .filter(({ number, repository }) =>
          number !== link.number || repository !== link.repository
        );
      this.pullRequests = [...others, link];
    }
  }

  #addId(id: string): void {
    if (this.#ids.size >= MOST_IDS) this.#ids.clear();
    this.#ids.add(id);
    this.generatedTitle = this.#titlesAhead.get(id) ?? this.generatedTitle;
  }

  #addTitle({ custom, title, about }: Entry & { kind: "title" }): void {
    if (custom) this.customTitle = title;
    else if (about === undefined || this.#ids.has(about)) this.generatedTitle = title;
    else this.#titlesAhead.set(about, title);
  }
}

const HEAD_BYTES = 1_000_000;
// The client repeats its state lines often, so they are never far from the end.
const TAIL_BYTES = 2_000_000;

/** A transcript's own entries, up to and including its first reply. */
export function* readHead(file: TranscriptFile): Generator<Entry> {
  const limit = firstOffsetOf(file) + HEAD_BYTES;
  for (const entry of readEntries(file, { skim: true })) {
    if (!entry.sidechain) yield entry;
    if ((entry.kind === "reply" && !entry.sidechain) || entry.offset > limit) return;
  }
}

/** Sums a session up from the head and the tail of its transcript. */
export function readSummary(file: TranscriptFile, tailBytes: number = TAIL_BYTES): Summary {
  const summary = new Summary(file);
  const tail = [...readLiveBackwards(file, { maxBytes: tailBytes, skim: true })].reverse();
  if (historySize(file) > tailBytes) {
    for (const entry of readHead(file)) summary.add(entry);
  }
  for (const entry of tail) summary.add(entry);
  return summary;
}

/** When a session began. It reads only the first lines. */
export function readStart(file: TranscriptFile): number | undefined {
  return readEntries(file).find(({ time }) => time !== undefined)?.time;
}
