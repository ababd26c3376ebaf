/** What the calls and results of the client's own tools mean. */

import { hasEnded } from "../../hook.ts";
import { asList, asObject, asText, type JsonObject } from "../../../../base/json.ts";
import type { BackgroundTask, Task, TaskChange, ToolCall } from "../../../../interfaces/entry.ts";

/** `hooks/snapshot.sh` lists these too, and a test compares the two. */
export const EDITORS: readonly string[] = ["Edit", "MultiEdit", "Write", "NotebookEdit"];
const READERS = ["Read", "NotebookRead"];
const SHELLS = ["Bash", "PowerShell"];
const STOPPERS = ["TaskStop", "KillShell", "KillBash"];

/** Reads a `tool_use` block. */
export function toToolCall(block: JsonObject): ToolCall {
  const name = asText(block.name) ?? "";
  const input = asObject(block.input) ?? {};
  const path = asText(input.file_path) ?? asText(input.notebook_path);
  const command = SHELLS.includes(name) ? asText(input.command) : undefined;
  const description = asText(input.description);
  // An editor such as Zed stands in for the client's tools with its own: `mcp__acp__Edit`.
  const isEditor = EDITORS.includes(name.replace(/^mcp__.*__/, ""));
  const part = [input.offset, input.limit, input.pages].join();
  return {
    id: asText(block.id) ?? "",
    name,
    input,
    subject: path ?? command ?? [input.pattern, input.url, input.query].map(asText).find(Boolean) ??
      description,
    description,
    question: name === "AskUserQuestion"
      ? asText(asObject(asList(input.questions)[0])?.question)
      : undefined,
    command,
    edits: path && isEditor ? [path] : [],
    reads: path && READERS.includes(name)
      ? { path, part: part === ",," ? undefined : part }
      : undefined,
    taskChange: taskChangeOf(name, input),
    stops: STOPPERS.includes(name) ? String(input.task_id ?? input.shell_id) : undefined,
  };
}

/** Reads a task as a tool's input or a stored file has it. An unknown status leaves it open. */
export function toTask(id: string, { subject, content, status }: JsonObject = {}): Task {
  return {
    id,
    subject: asText(subject) ?? asText(content) ?? "(unreadable)",
    status: status === "completed" || status === "in_progress" ? status : "pending",
  };
}

function taskChangeOf(name: string, input: JsonObject): TaskChange | undefined {
  if (name === "TodoWrite") {
    const tasks = asList(input.todos).map((todo, index) => toTask(`${index + 1}`, asObject(todo)));
    return { kind: "replace", tasks };
  }
  if (name === "TaskCreate") return { kind: "create", subject: toTask("", input).subject };
  if (name !== "TaskUpdate") return undefined;
  const id = String(input.taskId);
  if (input.status === "deleted") return { kind: "delete", id };
  const status = input.status === undefined ? undefined : toTask(id, input).status;
  return { kind: "update", id, subject: asText(input.subject), status };
}

/** The background task that a result reports as started. `details` is its `toolUseResult`. */
export function startedTask(text: string, details: JsonObject = {}): BackgroundTask | undefined {
  const agent = details.isAsync === true ? asText(details.agentId) : undefined;
  if (agent) return { id: agent, kind: "subagent", outputFile: asText(details.outputFile) };
  // Older clients say it only in words.
  const id = asText(details.backgroundTaskId) ??
    /^Command running in background with ID: ([\w-]+)/.exec(text)?.[1];
  if (!id) return undefined;
  const outputFile = asText(details.backgroundOutputPath) ??
    /written to: (.+?\.output)/.exec(text)?.[1];
  return { id, kind: "shell", outputFile };
}

/** Begins the message that tells the model of a task's end. Its tag has changed over the years. */
export const NOTIFICATION = /^<(task|bash|agent)-notification>/;
const NOTIFIED = /<(?:task|shell|agent)-id>([^<]+)<\/[^]{0,2000}?<status>(\w+)<\/status>/g;

/** The background tasks that a line reports as ended. `prompt` is its text, if it is a prompt. */
export function endedTasksIn(line: JsonObject, prompt: string | undefined): string[] {
  const attachment = asObject(line.attachment);
  // A notification is queued first, and then becomes a prompt or, in mid-turn, an attachment.
  const text = prompt ?? asText(line.content) ?? asText(attachment?.prompt) ?? "";
  if (NOTIFICATION.test(text)) {
    return [...text.matchAll(NOTIFIED)].flatMap(([, id, status]) =>
      id && hasEnded(status) ? id : []
    );
  }
  // The model may ask after a task itself, and under older clients it had to.
  const details = asObject(line.toolUseResult);
  const report = attachment ?? asObject(details?.task) ?? details;
  const id = asText(report?.taskId ?? report?.task_id ?? report?.shellId ?? report?.agentId);
  return id && hasEnded(report?.status) ? [id] : [];
}
