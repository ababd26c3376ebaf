/** Reading the lines of Claude Code's transcripts. They are undocumented, so any field may lack. */

import { parseTime } from "../../../../base/clock.ts";
import { asList, asNumber, asObject, asText, type JsonObject } from "../../../../base/json.ts";
import type {
  Entry,
  EntryContent,
  Format,
  Speaker,
  ToolResult,
  Usage,
} from "../../../../interfaces/entry.ts";
import { findPrompts, skim } from "./skim.ts";
import { endedTasksIn, NOTIFICATION, startedTask, toToolCall } from "./tools.ts";

export const CLAUDE_FORMAT: Format = {
  agent: "claude",
  toEntries: (line, offset) => [toEntry(line, offset)],
  skim,
  findPrompts,
  markers: { usage: ['"usage"'], compaction: ['"compact_boundary"'], calls: ['"tool_use"'] },
};

/** Every line of a subagent's own file is marked as a side chain, and there it is the main one. */
export const SUBAGENT_FORMAT: Format = {
  ...CLAUDE_FORMAT,
  toEntries: (line, offset) => [{ ...toEntry(line, offset), sidechain: false }],
};

function toEntry(line: JsonObject, offset: number): Entry {
  const content: Entry = { offset, ...contentOf(line) };
  const origin = asText(asObject(line.forkedFrom)?.sessionId) ?? asText(line.requestSessionId);
  const { gitBranch, parentUuid } = line;
  return Object.assign(content, {
    id: asText(line.uuid),
    parentId: parentUuid === null ? null : asText(parentUuid),
    time: parseTime(line.timestamp),
    cwd: asText(line.cwd) ?? asText(line.relocatedCwd),
    branch: gitBranch === "" || gitBranch === "HEAD" ? null : asText(gitBranch),
    sidechain: line.isSidechain === true,
    copiedFrom: origin === line.sessionId ? undefined : origin,
    endedTasks: endedTasksIn(line, content.kind === "prompt" ? content.text : undefined),
  });
}

type Content = EntryContent & Pick<Entry, "injected" | "typed">;

function contentOf(line: JsonObject): Content {
  switch (line.type) {
    case "user":
      return userContent(line);
    case "assistant":
      return assistantContent(line);
    case "system":
      return systemContent(line);
    case "custom-title":
    case "ai-title":
    case "summary": {
      const title = asText(line.customTitle) ?? asText(line.aiTitle) ?? asText(line.summary);
      if (!title) return { kind: "other" };
      // Older clients wrote one session's title into the transcript of the next.
      return {
        kind: "title",
        custom: line.type === "custom-title",
        title,
        about: asText(line.leafUuid),
      };
    }
    case "worktree-state": {
      const state = asObject(line.worktreeSession);
      const path = asText(state?.worktreePath);
      const branch = asText(state?.worktreeBranch);
      const originalCwd = asText(state?.originalCwd);
      return { kind: "worktree", worktree: path ? { path, branch, originalCwd } : undefined };
    }
    case "pr-link": {
      const number = asNumber(line.prNumber);
      if (number === undefined) return { kind: "other" };
      const link = { number, repository: asText(line.prRepository), url: asText(line.prUrl) };
      return { kind: "pull-request", link };
    }
    case "cost-state": {
      const dollars = asNumber(line.totalCostUSD);
      return dollars === undefined ? { kind: "other" } : { kind: "cost", dollars };
    }
    default: {
      const injected = asList(line.rendered).map((part) => textOf(asObject(part)?.content)).join(
        "",
      );
      return { kind: "other", injected, typed: queuedPrompt(asObject(line.attachment)) };
    }
  }
}

/** What the user sent while the model was at work. Notifications are queued in the same way. */
function queuedPrompt(attachment: JsonObject | undefined): string | undefined {
  if (attachment?.type !== "queued_command") return undefined;
  const text = textOf(attachment.prompt);
  return speakerOf(attachment, text) === "person" ? text : undefined;
}

function blocksOf(content: unknown, type: string): JsonObject[] {
  return asList(content).map(asObject).filter((block): block is JsonObject => block?.type === type);
}

function textOf(content: unknown): string {
  if (typeof content === "string") return content;
  return blocksOf(content, "text").map((block) => asText(block.text) ?? "").join("\n");
}

/** What an editor or the client puts before or after the words that the user typed. */
const ADDED =
  /(?<=^|\n)<(ide_\w+|system-reminder|user-prompt-submit-hook|session-start-hook)>[^]*?<\/\1>\s*/g;

function userContent(line: JsonObject): Content {
  const content = asObject(line.message)?.content;
  const results = blocksOf(content, "tool_result").map((block): ToolResult => {
    const text = textOf(block.content);
    return {
      callId: asText(block.tool_use_id) ?? "",
      text,
      isError: block.is_error === true,
      denied: line.toolDenialKind !== undefined,
      images: blocksOf(block.content, "image").length,
      started: startedTask(text, asObject(line.toolUseResult)),
    };
  });
  if (results.length > 0) return { kind: "results", results };

  const text = textOf(content);
  const from = speakerOf(line, text);
  // A fork gives every line its own `promptId`.
  const turnId = asText(line.turnPromptId ?? line.promptId);
  if (from === "command") {
    const typed = asText(/<(command-args|bash-input)>([^]*)<\/\1>/.exec(text)?.[2]);
    const name = /<command-name>(.*?)</.exec(text)?.[1];
    const commandLine = name && [name, typed].join(" ").trim();
    return { kind: "prompt", from, text, does: effectOf(text), typed, turnId, commandLine };
  }
  if (from !== "person") return { kind: "prompt", from, text };
  const injected = text.match(ADDED)?.join("");
  if (!injected) return { kind: "prompt", from, text, turnId };
  const typed = text.replace(ADDED, "").trim();
  return typed
    ? { kind: "prompt", from, text: typed, injected, turnId }
    : { kind: "prompt", from: "client", text };
}

function effectOf(command: string): "exit" | "clear" | undefined {
  const name = /<command-name>\/?(\w+)</.exec(command)?.[1] ?? "";
  return ["exit", "quit"].includes(name)
    ? "exit"
    : ["clear", "reset", "new"].includes(name)
    ? "clear"
    : undefined;
}

function speakerOf(line: JsonObject, text: string): Speaker {
  if (line.isCompactSummary === true) return "summary";
  if (NOTIFICATION.test(text)) return "notification";
  if (/^<(command-|local-command-|bash-)/.test(text)) return "command";
  const origin = asObject(line.origin)?.kind ?? "human";
  const interrupted = text.startsWith("[Request interrupted");
  return line.isMeta === true || origin !== "human" || interrupted ? "client" : "person";
}

function assistantContent(line: JsonObject): Content {
  const message = asObject(line.message);
  const text = textOf(message?.content);
  if (line.isApiErrorMessage === true) {
    return { kind: "api-error", final: true, status: asNumber(line.apiErrorStatus), text };
  }
  // The client's own words in the model's place, even in a session that ended long ago.
  if (message?.model === "<synthetic>") return { kind: "other" };
  return {
    kind: "reply",
    messageId: asText(message?.id),
    model: asText(message?.model),
    usage: usageOf(asObject(message?.usage)),
    text,
    calls: blocksOf(message?.content, "tool_use").map(toToolCall),
    endsTurn: message?.stop_reason === "end_turn",
  };
}

function usageOf(total: JsonObject = {}): Usage {
  // A reply that took several requests gives their sum. The context is that of the model's last.
  const request = asList(total.iterations).map(asObject)
    .findLast((one) => one && !/advisor|compaction/.test(String(one.type))) ?? total;
  return {
    input: asNumber(request.input_tokens) ?? 0,
    cacheWrite: asNumber(request.cache_creation_input_tokens) ?? 0,
    cacheRead: asNumber(request.cache_read_input_tokens) ?? 0,
    output: asNumber(total.output_tokens) ?? 0,
  };
}

function systemContent(line: JsonObject): Content {
  if (line.subtype === "compact_boundary") {
    const details = asObject(line.compactMetadata);
    return {
      kind: "compaction",
      automatic: details?.trigger === "auto",
      tokensBefore: asNumber(details?.preTokens),
      tokensAfter: asNumber(details?.postTokens),
    };
  }
  if (line.subtype !== "api_error") return { kind: "other" };
  const error = asObject(line.error);
  const text = asText(error?.formatted) ?? asText(error?.message) ?? "";
  return { kind: "api-error", final: false, status: asNumber(error?.status), text };
}
