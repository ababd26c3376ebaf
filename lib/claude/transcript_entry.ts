/** What one line of a transcript says. The format is the client's own, so any field may lack. */

import { parseTime } from "../system/clock.ts";
import { asList, asNumber, asObject, asText, type JsonObject } from "../system/json.ts";

/** The tokens of one request. Every line of a reply repeats them. */
export interface Usage {
  input: number;
  cacheWrite: number;
  cacheRead: number;
  output: number;
}

export interface ToolCall {
  id: string;
  name: string;
  input: JsonObject;
}

export interface ToolResult {
  callId: string;
  text: string;
  isError: boolean;
  images: number;
}

/** The worktree that a session has entered. */
export interface EnteredWorktree {
  path: string;
  branch: string | undefined;
  originalCwd: string | undefined;
}

/** A pull request that a session or a record names. */
export interface PullRequestLink {
  number: number;
  /** `owner/name`. */
  repository: string | undefined;
  url: string | undefined;
}

/** What any line may have. */
interface Common {
  /** The whole line, for the fields that few readers need. */
  raw: JsonObject;
  /** Where the line starts in the file. */
  offset: number;
  time: number | undefined;
  cwd: string | undefined;
  /** A subagent's line, which older clients wrote into the parent's transcript. */
  sidechain: boolean;
}

/** Who a `user` line is really from. */
export type Speaker = "person" | "command" | "notification" | "summary" | "client";

type Content =
  | { kind: "prompt"; from: Speaker; text: string }
  | { kind: "results"; results: ToolResult[]; denied: boolean }
  /** One or more blocks of a reply. Lines with one `messageId` are one reply. */
  | {
    kind: "reply";
    messageId: string | undefined;
    model: string | undefined;
    usage: Usage;
    text: string;
    calls: ToolCall[];
  }
  /** A request that failed: one retry, or the `final` failure that ended the turn. */
  | { kind: "api-error"; final: boolean; status: number | undefined; text: string }
  | {
    kind: "compaction";
    automatic: boolean;
    tokensBefore: number | undefined;
    tokensAfter: number | undefined;
  }
  | { kind: "title"; custom: boolean; title: string }
  /** The session entered a worktree, or left it. */
  | { kind: "worktree"; worktree: EnteredWorktree | undefined }
  | { kind: "pull-request"; link: PullRequestLink }
  | { kind: "other" };

/** One line of a transcript. */
export type Entry = Common & Content;

/** Interprets one parsed line. */
export function toEntry(raw: JsonObject, offset: number): Entry {
  return {
    raw,
    offset,
    time: parseTime(raw.timestamp),
    cwd: asText(raw.cwd) ?? asText(raw.relocatedCwd),
    sidechain: raw.isSidechain === true,
    ...contentOf(raw),
  };
}

function contentOf(raw: JsonObject): Content {
  switch (raw.type) {
    case "user":
      return userContent(raw);
    case "assistant":
      return assistantContent(raw);
    case "system":
      return systemContent(raw);
    case "custom-title":
    case "ai-title":
    case "summary": {
      const title = asText(raw.customTitle) ?? asText(raw.aiTitle) ?? asText(raw.summary);
      return title
        ? { kind: "title", custom: raw.type === "custom-title", title }
        : { kind: "other" };
    }
    case "worktree-state": {
      const state = asObject(raw.worktreeSession);
      const path = asText(state?.worktreePath);
      const branch = asText(state?.worktreeBranch);
      const originalCwd = asText(state?.originalCwd);
      return { kind: "worktree", worktree: path ? { path, branch, originalCwd } : undefined };
    }
    case "pr-link": {
      const number = asNumber(raw.prNumber);
      if (number === undefined) return { kind: "other" };
      const link = { number, repository: asText(raw.prRepository), url: asText(raw.prUrl) };
      return { kind: "pull-request", link };
    }
    default:
      return { kind: "other" };
  }
}

function blocksOf(content: unknown, type: string): JsonObject[] {
  return asList(content).map(asObject).filter((block): block is JsonObject => block?.type === type);
}

function textOf(content: unknown): string {
  if (typeof content === "string") return content;
  return blocksOf(content, "text").map((block) => asText(block.text) ?? "").join("\n");
}

function userContent(raw: JsonObject): Content {
  const content = asObject(raw.message)?.content;
  const results = blocksOf(content, "tool_result").map((block) => ({
    callId: asText(block.tool_use_id) ?? "",
    text: textOf(block.content),
    isError: block.is_error === true,
    images: blocksOf(block.content, "image").length,
  }));
  if (results.length > 0) return { kind: "results", results, denied: "toolDenialKind" in raw };
  const text = textOf(content);
  return { kind: "prompt", from: speakerOf(raw, text), text };
}

function speakerOf(raw: JsonObject, text: string): Speaker {
  if (raw.isCompactSummary === true) return "summary";
  if (text.startsWith("<task-notification>")) return "notification";
  if (/^<(command-|local-command-|bash-)/.test(text)) return "command";
  const origin = asObject(raw.origin)?.kind ?? "human";
  const interrupted = text.startsWith("[Request interrupted");
  return raw.isMeta === true || origin !== "human" || interrupted ? "client" : "person";
}

function assistantContent(raw: JsonObject): Content {
  const message = asObject(raw.message);
  const text = textOf(message?.content);
  if (raw.isApiErrorMessage === true) {
    return { kind: "api-error", final: true, status: asNumber(raw.apiErrorStatus), text };
  }
  // The client's own words in the model's place, even in a session that ended long ago.
  if (message?.model === "<synthetic>") return { kind: "other" };
  const usage = asObject(message?.usage);
  return {
    kind: "reply",
    messageId: asText(message?.id),
    model: asText(message?.model),
    usage: {
      input: asNumber(usage?.input_tokens) ?? 0,
      cacheWrite: asNumber(usage?.cache_creation_input_tokens) ?? 0,
      cacheRead: asNumber(usage?.cache_read_input_tokens) ?? 0,
      output: asNumber(usage?.output_tokens) ?? 0,
    },
    text,
    calls: blocksOf(message?.content, "tool_use").map((block) => ({
      id: asText(block.id) ?? "",
      name: asText(block.name) ?? "",
      input: asObject(block.input) ?? {},
    })),
  };
}

function systemContent(raw: JsonObject): Content {
  if (raw.subtype === "compact_boundary") {
    const details = asObject(raw.compactMetadata);
    return {
      kind: "compaction",
      automatic: details?.trigger === "auto",
      tokensBefore: asNumber(details?.preTokens),
      tokensAfter: asNumber(details?.postTokens),
    };
  }
  if (raw.subtype !== "api_error") return { kind: "other" };
  const error = asObject(raw.error);
  const text = asText(error?.formatted) ?? asText(error?.message) ?? "";
  return { kind: "api-error", final: false, status: asNumber(error?.status), text };
}

/** Whether the line shows somebody at work, as opposed to the client's bookkeeping. */
export function isActivity(entry: Entry): boolean {
  return ["prompt", "results", "reply", "api-error"].includes(entry.kind);
}

/** What the client put in the context beside the conversation: a reminder, or a hook's words. */
export function injectedText({ raw }: Entry): string {
  return asList(raw.rendered).map((part) => textOf(asObject(part)?.content)).join("");
}

/** The session that a fork copied this line from. */
export function originOf({ raw }: Entry): string | undefined {
  const origin = asText(asObject(raw.forkedFrom)?.sessionId) ?? asText(raw.requestSessionId);
  return origin === raw.sessionId ? undefined : origin;
}

/** What the client reckons that the session has cost, in US dollars, if this line says. */
export function costOf({ raw }: Entry): number | undefined {
  return raw.type === "cost-state" ? asNumber(raw.totalCostUSD) : undefined;
}
