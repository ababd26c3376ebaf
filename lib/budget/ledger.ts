/** What is in a context, item by item, and which items have gone stale. The sizes are estimates. */

import { basename } from "node:path";
import { contextAt } from "../claude/context.ts";
import { editedPath, readPath, subjectOf } from "../claude/tool_calls.ts";
import {
  type Entry,
  injectedText,
  type ToolCall,
  type ToolResult,
} from "../claude/transcript_entry.ts";
import { estimateTokens } from "../text/similarity.ts";

/** Why an item is stale. An item has only the first reason that it earns. */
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
/** A dump is given so many requests to be referred to. */
const DUMP_GRACE_REQUESTS = 10;
/** Words that prose does not have by chance: `parse_header`, `readFile`, `config.ts`, `E1042`. */
const DISTINCTIVE = /\b[A-Za-z][A-Za-z]{0,40}(?:_\w|\.[A-Za-z]\w|[a-z][A-Z]|\d\d)\w{0,40}/g;
const MAX_TERMS = 200;

/** Lists the items of one context. Feed it the entries since the last compaction, oldest first. */
export class Ledger {
  #items: Item[] = [];
  /** How many items the last request held: the usage figure knows nothing of later ones. */
  #sent = 0;
  #reply: { id: string | undefined; item: Item; written: number } | undefined;
  #calls = new Map<string, ToolCall>();
  #reads = new Map<string, { range: string; item: Item }[]>();
  #outputs = new Set<string>();
  #dumps = new Map<Item, { terms: Set<string>; request: number }>();
  #lengthAt = new Map<unknown, number>();
  /** The first request, less the items in it, is the part that every request begins with. */
  prefix: number | undefined;
  requests = 0;
  turns = 0;

  add(entry: Entry): void {
    if (entry.kind === "prompt") this.#addPrompt(entry);
    else if (entry.kind === "reply") this.#addReply(entry);
    else if (entry.kind === "results") entry.results.forEach((result) => this.#addResult(result));
    else if (this.prefix !== undefined) {
      const tokens = estimateTokens(injectedText(entry));
      if (tokens > 0) {
        this.#items.push({ kind: "injected", name: "Reminder from the client", tokens });
      }
    }
    if (entry.raw.uuid) this.#lengthAt.set(entry.raw.uuid, this.#items.length);
  }

  /** Notes that a piece of work has been finished, so that the steps to it are history. */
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

  #addPrompt({ from, text, raw }: Entry & { kind: "prompt" }): void {
    if (from === "person") {
      this.turns++;
      // After a rewind the prompt follows an earlier line, and what came between is gone.
      this.#items.splice(this.#lengthAt.get(raw.parentUuid) ?? Infinity);
      this.#noteReferences(text);
    }
    const kind = from === "summary" ? "summary" : from === "person" ? "prompt" : "injected";
    const name = kind === "summary"
      ? "Summary of the earlier context"
      : nameOf(kind === "prompt" ? "Prompt" : "Message", text);
    this.#items.push({ kind, name, tokens: estimateTokens(text) });
  }

  #addReply(entry: Entry & { kind: "reply" }): void {
    if (!this.#reply || !entry.messageId || this.#reply.id !== entry.messageId) {
      const size = contextAt(entry)?.tokens;
      if (size) {
        this.requests++;
        this.#sent = this.#items.length;
        this.prefix ??= Math.max(0, size - sumTokens(this.#items));
      }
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
    item.tokens = Math.max(this.#reply.written, entry.usage.output);
    if (call) item.name = nameOf(`Call of ${call.name}`, subjectOf(call));
    else if (entry.text) item.name = nameOf("Reply", entry.text);
    for (const each of entry.calls) this.#calls.set(each.id, each);
    this.#noteReferences(text);
  }

  #addResult({ callId, text, isError, images }: ToolResult): void {
    const call = this.#calls.get(callId) ?? { id: callId, name: "unknown", input: {} };
    this.#calls.delete(callId);
    const tokens = estimateTokens(text) + images * IMAGE_TOKENS;
    const item: Item = {
      kind: "result",
      tool: call.name,
      name: nameOf(call.name, subjectOf(call)),
      tokens,
    };
    this.#items.push(item);
    if (isError) {
      item.stale = "failed";
      return;
    }
    const path = readPath(call);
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
  #noteFile(call: ToolCall, item: Item): void {
    const path = readPath(call) ?? editedPath(call);
    if (!path) return;
    const { offset, limit, pages } = call.input;
    const range = [offset, limit, pages].join();
    const isWhole = editedPath(call) !== undefined || range === ",,";
    const reads = this.#reads.get(path) ?? [];
    const outdated = reads.filter((read) => isWhole || read.range === range);
    for (const read of outdated) read.item.stale ??= "superseded";
    const current = reads.filter((read) => !outdated.includes(read));
    this.#reads.set(path, readPath(call) ? [...current, { range, item }] : current);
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
