/** A session's task list. Current models keep one only if the user has switched it on. */

import { join } from "node:path";
import { listNames, readText } from "../system/files.ts";
import { asList, asObject, asText, type JsonObject, parseObject } from "../system/json.ts";
import type { Places } from "../system/places.ts";
import { readLastEntries } from "./transcript.ts";
import type { Entry, ToolCall } from "./transcript_entry.ts";
import { isSessionId } from "./transcript_files.ts";

export interface Task {
  id: string;
  subject: string;
  status: "pending" | "in_progress" | "completed";
}

export function isOpen(task: Task): boolean {
  return task.status !== "completed";
}

/** A status that is not known leaves the task open. */
function statusOf(value: unknown): Task["status"] {
  return value === "completed" || value === "in_progress" ? value : "pending";
}

function toTask(id: string, fields: JsonObject | undefined): Task {
  const subject = asText(fields?.subject) ?? asText(fields?.content) ?? "(unreadable)";
  return { id, subject, status: statusOf(fields?.status) };
}

/** The task list as a transcript's tool calls have left it. Feed it entries, oldest first. */
export class TaskList {
  #tasks = new Map<string, Task>();
  #awaited = new Map<string, ToolCall>();

  get tasks(): Task[] {
    return [...this.#tasks.values()];
  }

  add(entry: Entry): void {
    if (entry.sidechain) return;
    if (entry.kind === "reply") {
      for (const call of entry.calls) {
        if (/^(TodoWrite|Task(Create|Update))$/.test(call.name)) this.#awaited.set(call.id, call);
      }
    }
    if (entry.kind !== "results") return;
    for (const { callId, text, isError } of entry.results) {
      const call = this.#awaited.get(callId);
      this.#awaited.delete(callId);
      if (call && !isError) this.#apply(call, text);
    }
  }

  #apply({ id: callId, name, input }: ToolCall, result: string): void {
    if (name === "TodoWrite") {
      const tasks = asList(input.todos).map((todo, index) =>
        toTask(`${index + 1}`, asObject(todo))
      );
      this.#tasks = new Map(tasks.map((task) => [task.id, task]));
    } else if (name === "TaskCreate") {
      const id = /#(\w+)/.exec(result)?.[1] ?? callId;
      this.#tasks.set(id, toTask(id, input));
    } else {
      const id = String(input.taskId);
      const known = this.#tasks.get(id) ?? { subject: `Task #${id}` };
      if (input.status === "deleted") this.#tasks.delete(id);
      else this.#tasks.set(id, toTask(id, { ...known, ...input }));
    }
  }
}

export function tasksFolder(places: Places): string {
  return join(places.config, "tasks");
}

/** The tasks in `<config>/tasks/<id>/`. A file that is not understood counts as an open task. */
export function readStoredTasks(places: Places, sessionId: string): Task[] {
  if (!isSessionId(sessionId)) return [];
  const folder = join(tasksFolder(places), sessionId);
  return listNames(folder).filter((name) => /^\d+\.json$/.test(name))
    .map((name) => toTask(`${parseInt(name)}`, parseObject(readText(join(folder, name)) ?? "")))
    .sort((a, b) => Number(a.id) - Number(b.id));
}

/** A session's tasks: the stored ones, or else those that its transcript shows. */
export function readTasks(places: Places, sessionId: string, transcript?: string): Task[] {
  const stored = readStoredTasks(places, sessionId);
  if (stored.length > 0 || !transcript) return stored;
  const list = new TaskList();
  for (const entry of readLastEntries(transcript)) list.add(entry);
  return list.tasks;
}
