/** What is in a context, item by item, and which items have gone stale. The sizes are estimates. */

import { basename } from "node:path";
import { estimateTokens } from "../../base/text/similarity.ts";
import { contextAt } from "../../model/transcript/context_size.ts";
import type { Entry, FinishedCall, ToolCall } from "../../interfaces/entry.ts";

/** Why an item is stale. Only the first reason that applies is kept. */
export const STALE_REASONS = {
  superseded: "reads since superseded or edited",
  repeated: "repeated output",
  failed: "failed attempts",
  unreferenced: "big dumps never referred to again",
  finished: "work before the last commit or finished task",
} as const;

export type StaleReason = keyof typeof STALE_REASONS;

export interface Item {
  kind: "summary" | "prompt" | "reply" | "result" | "injected";
  name: string;
  tokens: number;
  tool?: string;
  stale?: StaleReason;
}

const IMAGE_TOKENS = 1500;
const NAME_CHARACTERS = 200;
const REPEAT_TOKENS = 50;
const DUMP_TOKENS = 2000;
/** A large result is stale if nothing refers to it within this many requests. */
const DUMP_GRACE_REQUESTS = 10;
/** Identifiers, which are rare in prose: `parse_header`, `readFile`, `config.ts`, `E1042`. */
const DISTINCTIVE = /\b[A-Za-z][A-Za-z]{0,40}(?:_\w|\.[A-Za-z]\w|[a-z][A-Z]|\d\d)\w{0,40}/g;
const MAX_TERMS = 200;

/** Lists the items of one context. Feed it the live entries since the last compaction, oldest first. */
export class Ledger {
  #items: Item[] = [];
  /** How many items the last request held: the usage figure excludes later ones. */
  #sent = 0;
  #reply: { id: string | undefined; item: Item; written: number } | undefined;

  #reads = new Map<string, { part: string | undefined; item: Item }[]>();
  #outputs = new Set<string>();
  #dumps = new Map<Item, { terms: Set<string>; request: number }>();

  /** The first request, less the items in it, is the part that every request begins with. */
  prefix: number | undefined;
  requests = 0;
  turns = 0;

  /** `finished` are the calls that the entry finishes. */
  add(entry: Entry, finished: readonly FinishedCall[]): void {
    const tokens = this.prefix === undefined ? 0 : estimateTokens(entry.injected ?? "");
    if (tokens > 0) {
      this.#items.push({ kind: "injected", name: "Reminder from the client", tokens });
    }
    if (entry.kind === "prompt") this.#addPrompt(entry);
    else if (entry.kind === "reply") this.#addReply(entry);
    else if (entry.kind === "usage") this.#endReply(entry.tokens);
    for (const one of finished) this.#addResult(one);
  }

  /** Notes that a piece of work has been finished, so that its steps become stale. */
  finish(): void {
    for (const item of this.#items) {
      if (item.kind === "reply" || item.kind === "result") item.stale ??= "finished";
    }
  }

  /** The items that the last request held. */
  close(): Item[] {
    for (const [item, { request }] of this.#dumps) {
      if (this.requests - request >= DUMP_GRACE_REQUESTS) item.stale ??= "unreferenced";
    }
    return this.#items.slice(0, this.#sent);
  }

  #addPrompt({ from, text }: Entry & { kind: "prompt" }): void {
    if (from === "person") {
      this.turns++;
      this.#noteReferences(text);
    }
    const kind = from === "summary" ? "summary" : from === "person" ? "prompt" : "injected";
    const name = kind === "summary"
      ? "Summary of the earlier context"
      : nameOf(kind === "prompt" ? "Prompt" : "Message", text);
    this.#items.push({ kind, name, tokens: estimateTokens(text) });
  }

  /** Records how many items a request of `size` tokens held. */
  #noteRequest(size: number, sent: number): void {
    this.requests++;
    this.#sent = sent;
    this.prefix ??= Math.max(0, size - sumTokens(this.#items.slice(0, sent)));
  }

  /** A size that follows its reply counts the reply, but not the results of its calls. */
  #endReply(size: number): void {
    const isCounted = ({ kind }: Item): boolean => kind === "reply" || kind === "summary";
    const sent = this.#items.findLastIndex(isCounted) + 1;
    if (sent > this.#sent) this.#noteRequest(size, sent);
  }

  #addReply(entry: Entry & { kind: "reply" }): void {
    if (!this.#reply || !entry.messageId || this.#reply.id !== entry.messageId) {
      const size = contextAt(entry)?.tokens;
      if (size) this.#noteRequest(size, this.#items.length);
      this.#reply = {
        id: entry.messageId,
        item: { kind: "reply", name: "Reply", tokens: 0 },
        written: 0,
      };
      this.#items.push(this.#reply.item);
    }
    const text = entry.text + entry.calls.map(({ input }) => JSON.stringify(input)).join("");
    const [call] = entry.calls;
    const { item } = this.#reply;
    this.#reply.written += estimateTokens(text);
    // The usage figure also counts thinking, which the transcript may not show.
    item.tokens = Math.max(this.#reply.written, entry.usage?.output ?? 0);
    if (call) item.name = nameOf(`Call of ${call.name}`, call.subject);
    else if (entry.text) item.name = nameOf("Reply", entry.text);

    this.#noteReferences(text);
  }

  #addResult({ call, result: { text, isError, images } }: FinishedCall): void {
    const tokens = estimateTokens(text) + images * IMAGE_TOKENS;
    const item: Item = {
      kind: "result",
      tool: call.name,
      name: nameOf(call.name, call.subject),
      tokens,
    };
    this.#items.push(item);
    if (isError) {
      item.stale = "failed";
      return;
    }
    const path = call.reads?.path;
    this.#noteFile(call, item);
    // Of two reads of one file it is the earlier that is stale.
    if (!path && tokens >= REPEAT_TOKENS) {
      if (this.#outputs.has(text)) item.stale = "repeated";
      this.#outputs.add(text);
    }
    if (tokens >= DUMP_TOKENS) {
      const terms = new Set([...new Set(text.match(DISTINCTIVE))].slice(0, MAX_TERMS));
      if (path) terms.add(basename(path));
      this.#dumps.set(item, { terms, request: this.requests });
    }
  }

  /** An edit outdates every read of its file, and a read those of the same lines. */
  #noteFile({ edits, reads }: ToolCall, item: Item): void {
    for (const path of reads ? [reads.path] : edits) {
      const earlier = this.#reads.get(path) ?? [];
      const outdated = earlier.filter(({ part }) =>
        reads?.part === undefined || part === reads.part
      );
      for (const read of outdated) read.item.stale ??= "superseded";
      const current = earlier.filter((read) => !outdated.includes(read));
      this.#reads.set(path, reads ? [...current, { part: reads.part, item }] : current);
    }
  }

  #noteReferences(text: string): void {
    if (this.#dumps.size === 0) return;
    const used = new Set([...text.match(DISTINCTIVE) ?? [], ...text.split(/[\s\\/"'`:,()]+/)]);
    for (const [item, { terms }] of this.#dumps) {
      if (!terms.isDisjointFrom(used)) this.#dumps.delete(item);
    }
  }
}

function nameOf(label: string, subject = ""): string {
  return `${label} ${subject.slice(0, NAME_CHARACTERS).replace(/\s+/g, " ")}`.trim();
}

export function sumTokens(items: readonly Pick<Item, "tokens">[]): number {
  return items.reduce((sum, { tokens }) => sum + tokens, 0);
}
