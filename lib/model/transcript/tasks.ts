/** A session's task list. Current models keep one only if the user has switched it on. */

import type { FinishedCall, Task } from "../../interfaces/entry.ts";

export function isOpen(task: Task): boolean {
  return task.status !== "completed";
}

/** The task list after a call that succeeded. */
export function applyTaskChange(tasks: Task[], { call, result }: FinishedCall): Task[] {
  const change = call.taskChange;
  if (!change) return tasks;
  if (change.kind === "replace") return change.tasks;
  const id = change.kind === "create" ? /#(\w+)/.exec(result.text)?.[1] ?? call.id : change.id;
  const index = tasks.findIndex((task) => task.id === id);
  if (change.kind === "delete") return tasks.filter((task) => task.id !== id);
  const known = change.kind === "update" ? tasks[index] : undefined;
  const task: Task = {
    id,
    subject: change.subject ?? known?.subject ?? `Task #${id}`,
    status: (change.kind === "update" ? change.status : undefined) ?? known?.status ?? "pending",
  };
  return index < 0 ? [...tasks, task] : tasks.with(index, task);
}
