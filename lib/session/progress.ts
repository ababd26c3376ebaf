/** Where a session's work stands, as its transcript tells. */

import { BackgroundWork } from "../claude/background.ts";
import { outcomeOf } from "../claude/outcome.ts";
import { readStoredTasks, type Task, TaskList } from "../claude/tasks.ts";
import { commandOf, editedPath, purposesOf } from "../claude/tool_calls.ts";
import type { Entry, ToolCall, ToolResult } from "../claude/transcript_entry.ts";
import type { Places } from "../system/places.ts";

/** Follows the work through a transcript. Feed it the session's own entries, oldest first. */
export class WorkProgress {
  readonly tasks = new TaskList();
  readonly background = new BackgroundWork();
  /** The calls of the last turn that have no result, by id. */
  readonly unanswered = new Map<string, ToolCall>();
  readonly edited = new Set<string>();
  readonly editedSinceCommit = new Set<string>();
  /** The command of the last run of the tests, and of the build, if that run failed. */
  readonly failing = new Map<"test" | "build", string>();
  commits = 0;
  /** The last message in the conversation is the model's, and calls for no tool. */
  answered = true;
  /** The user left with `/exit`. */
  exited = false;

  add(entry: Entry): void {
    this.tasks.add(entry);
    this.background.add(entry);
    if (entry.kind === "reply") {
      for (const call of entry.calls) this.unanswered.set(call.id, call);
      this.answered = entry.calls.length === 0;
    } else if (entry.kind === "results") {
      for (const result of entry.results) {
        const call = this.unanswered.get(result.callId);
        this.unanswered.delete(result.callId);
        if (call && !entry.denied) this.#settle(call, result);
      }
    } else if (entry.kind === "prompt" && entry.from === "person") {
      // A call that was cut off is never answered, and the user has moved on.
      this.unanswered.clear();
      this.answered = this.exited = false;
    } else if (entry.kind === "prompt" && entry.from === "command") {
      this.exited ||= /<command-name>\/(exit|quit)</.test(entry.text);
    }
  }

  #settle(call: ToolCall, result: ToolResult): void {
    const { isError } = result;
    const path = editedPath(call);
    if (path && !isError) {
      this.edited.add(path);
      this.editedSinceCommit.add(path);
    }
    const purposes = purposesOf(call);
    for (const purpose of purposes) {
      if (purpose !== "commit") {
        if (outcomeOf(call, result) === "failed") this.failing.set(purpose, commandOf(call) ?? "");
        else this.failing.delete(purpose);
      } else if (!isError) {
        this.commits++;
        this.editedSinceCommit.clear();
      }
    }
  }
}

/** The session's tasks: the stored list if there is one, since that is whole. */
export function tasksOf(places: Places, sessionId: string, progress: WorkProgress): Task[] {
  const stored = readStoredTasks(places, sessionId);
  return stored.length > 0 ? stored : progress.tasks.tasks;
}
