// Builds transcripts in the shapes that the real client writes (see test/fixtures/transcripts).

import { join } from "node:path";
import { projectSlug } from "../../lib/adapters/agents/claude/transcript/files.ts";
import { HOUR, SECOND } from "../../lib/base/clock.ts";
import { write } from "./world.ts";

let sessions = 0;

/** A session id that differs from the others of this test file in its first characters. */
export function newSessionId(number = ++sessions) {
  const head = (Math.imul(number, 0x9e3779b1) >>> 0).toString(16).padStart(8, "0");
  return `${head}-0000-4000-8000-${number.toString(16).padStart(12, "0")}`;
}

/**
 * Each method adds lines and gives the builder back:
 *
 *     new Transcript({ cwd }).prompt("Mend it").edit("src/a.ts").bash("npm test").say("Done.").save(world)
 *
 * The context grows by what is added, unless `at` sets it. Relative paths are from `cwd`.
 */
export class Transcript {
  lines = [];
  #parent = null;
  #count = 0;
  #tasks = 0;

  constructor({
    sessionId = newSessionId(),
    cwd = "/home/dev/proj",
    branch = "main",
    model = "claude-opus-5-6",
    start = Date.now() - HOUR,
    tokens = 20_000,
  } = {}) {
    Object.assign(this, { sessionId, cwd, branch, model, time: start, tokens });
  }

  #id(prefix) {
    return `${prefix}_${this.sessionId.slice(0, 8)}_${++this.#count}`;
  }

  #grow(content) {
    this.tokens += Math.ceil(JSON.stringify(content).length / 4);
  }

  /** A line of the conversation, chained to the one before. */
  line(fields) {
    this.time += 2 * SECOND;
    const uuid = this.#id("uuid");
    this.lines.push({
      parentUuid: this.#parent,
      isSidechain: false,
      ...fields,
      uuid,
      timestamp: new Date(this.time).toISOString(),
      cwd: this.cwd,
      sessionId: this.sessionId,
      version: "2.1.358",
      gitBranch: this.branch,
    });
    this.#parent = uuid;
    return this;
  }

  /** A line of bookkeeping, such as `{ type: "cost-state", totalCostUSD: 2 }`. */
  state(fields) {
    this.lines.push({ ...fields, sessionId: this.sessionId });
    return this;
  }

  title(customTitle) {
    return this.state({ type: "custom-title", customTitle });
  }

  wait(duration) {
    this.time += duration;
    return this;
  }

  /** Sets the size of the context that the next reply reports. */
  at(tokens) {
    this.tokens = tokens;
    return this;
  }

  prompt(content, fields = { origin: { kind: "human" } }) {
    this.#grow(content);
    return this.line({ type: "user", message: { role: "user", content }, ...fields });
  }

  /** One reply: a line for each block, each repeating the usage. */
  reply(...blocks) {
    const id = this.#id("msg");
    const written = Math.min(900, this.tokens - 10);
    const usage = {
      input_tokens: 10,
      cache_creation_input_tokens: written,
      cache_read_input_tokens: this.tokens - 10 - written,
      output_tokens: Math.ceil(JSON.stringify(blocks).length / 4),
    };
    /** The size of the context as the last reply reported it. */
    this.contextTokens = this.tokens;
    for (const block of blocks) {
      const message = { id, type: "message", role: "assistant", model: this.model };
      this.line({
        message: { ...message, content: [block], usage },
        requestId: id.replace("msg", "req"),
        type: "assistant",
      });
    }
    this.#grow(blocks);
    return this;
  }

  say(text) {
    return this.reply({ type: "text", text });
  }

  /** A tool call and its result. With `output: null` the call stays unanswered. */
  call(name, input, { output = "ok", error = false, details, text, denied } = {}) {
    const id = this.#id("toolu");
    this.reply(...text ? [{ type: "text", text }] : [], { type: "tool_use", id, name, input });
    if (output === null) return this;
    const result = { type: "tool_result", tool_use_id: id, content: output, is_error: error };
    return this.prompt([result], { toolUseResult: details, toolDenialKind: denied });
  }

  #path(path) {
    return /^([A-Z]:)?[\\/]/.test(path) ? path : join(this.cwd, path);
  }

  read(path, output = `The text of ${path}\n`, options = {}) {
    const filePath = this.#path(path);
    const details = { type: "text", file: { filePath, content: output } };
    return this.call("Read", { file_path: filePath }, { output, details, ...options });
  }

  edit(path, options = {}) {
    const change = { old_string: `step(${this.#count})`, new_string: `step(${this.#count + 1})` };
    const output = `The file ${this.#path(path)} has been updated successfully.`;
    return this.call("Edit", { file_path: this.#path(path), ...change }, { output, ...options });
  }

  bash(command, output = "", options = {}) {
    return this.call("Bash", { command }, { output, ...options });
  }

  /** A command that exits with 1. */
  failing(command, output = "1 test failed", options = {}) {
    return this.bash(command, `Exit code 1\n${output}`, { error: true, ...options });
  }

  commit(message = "Change things") {
    return this.bash(`git commit -am "${message}"`, `[${this.branch} 1a2b3c4] ${message}`);
  }

  /** TodoWrite, from `{ subject: status }`. */
  todos(statuses) {
    const todos = Object.entries(statuses).map(([content, status]) => ({ content, status }));
    return this.call("TodoWrite", { todos }, { output: "Todos have been modified successfully." });
  }

  /** TaskCreate. Tasks are numbered from 1. */
  task(subject) {
    const output = `Task #${++this.#tasks} created successfully: ${subject}`;
    return this.call("TaskCreate", { subject, description: subject }, { output });
  }

  updateTask(number, status) {
    return this.call("TaskUpdate", { taskId: `${number}`, status });
  }

  /** Starts a shell command in the background. */
  background(id, command, outputFile = `/home/dev/tmp/tasks/${id}.output`) {
    return this.call("Bash", { command, run_in_background: true }, {
      output:
        `Command running in background with ID: ${id}. Output is being written to: ${outputFile}.`,
      details: { backgroundTaskId: id, backgroundOutputPath: outputFile },
    });
  }

  /** Tells the model that a background task has ended. */
  notify(id, status = "completed") {
    return this.prompt(
      `<task-notification>\n<task-id>${id}</task-id>\n<status>${status}</status>\n</task-notification>`,
      { origin: { kind: "task-notification" } },
    );
  }

  /** A request that fails: its retries, then, unless it `recovers`, the error that ends the turn. */
  apiError({ status = 529, text = "Overloaded", retries = 2, recovers = false } = {}) {
    for (let retryAttempt = 1; retryAttempt <= retries; retryAttempt++) {
      const error = { status, formatted: `${status} ${text}` };
      this.line({ type: "system", subtype: "api_error", level: "error", error, retryAttempt });
    }
    if (recovers) return this;
    const content = [{ type: "text", text: `API Error: ${status} ${text}` }];
    const usage = { input_tokens: 0, output_tokens: 0 };
    return this.line({
      type: "assistant",
      message: { id: this.#id("msg"), model: "<synthetic>", role: "assistant", usage, content },
      isApiErrorMessage: true,
      apiErrorStatus: status,
    });
  }

  compact({ trigger = "auto", after = 30_000, summary = "The work so far." } = {}) {
    const compactMetadata = { trigger, preTokens: this.tokens, postTokens: after };
    this.#parent = null;
    this.line({ type: "system", subtype: "compact_boundary", compactMetadata });
    this.prompt(`This session is being continued.\nSummary:\n${summary}`, {
      isCompactSummary: true,
    });
    this.contextTokens = after;
    return this.at(after);
  }

  /** A new session that starts with a copy of this one, by `/branch` or by `--fork-session`. */
  fork({ sessionId = newSessionId(), branched = false } = {}) {
    const { cwd, branch, model, time, tokens, contextTokens } = this;
    const fork = new Transcript({ sessionId, cwd, branch, model, start: time, tokens });
    fork.contextTokens = contextTokens;
    fork.#parent = this.#parent;
    fork.lines = this.lines.map((line) => {
      const origin = branched
        ? line.uuid && { forkedFrom: { sessionId: this.sessionId, messageUuid: line.uuid } }
        : line.type === "assistant" &&
          { requestSessionId: line.requestSessionId ?? this.sessionId };
      return { ...line, ...origin, sessionId };
    });
    return fork;
  }

  toString() {
    return this.lines.map((line) => `${JSON.stringify(line)}\n`).join("");
  }

  /** Writes it where the client would, last modified at its last line. Gives the path. */
  save({ places }) {
    const path = join(places.projects, projectSlug(this.cwd), `${this.sessionId}.jsonl`);
    write(path, this.toString());
    Deno.utimeSync(path, new Date(this.time), new Date(this.time));
    return path;
  }
}
