/** Where a session's work stands, as its transcript tells. */

import { BackgroundWork } from "./background.ts";
import { outcomeOf, purposesOf } from "./commands.ts";
import type { Entry, FinishedCall, Task } from "../../interfaces/entry.ts";
import { applyTaskChange } from "./tasks.ts";
import { ToolCalls } from "./tool_calls.ts";

/** Feed it the session's own entries, oldest first. */
export class WorkProgress {
  readonly calls: ToolCalls = new ToolCalls();
  readonly background: BackgroundWork = new BackgroundWork();
  readonly edited: Set<string> = new Set();
  readonly editedSinceCommit: Set<string> = new Set();
  /** The command of the last run of the tests, and of the build, if that run failed. */
  readonly failing: Map<"test" | "build", string> = new Map();
  tasks: Task[] = [];
  commits = 0;
  /** The last message in the conversation is the model's, and calls for no tool. */
  answered = true;
  /** The user left with `/exit`. */
  exited = false;
  /** A command that outlives its turn is logged when it ends, and is no new step. */
  #betweenTurns = false;

  /** Gives the calls that this entry finishes. */
  add(entry: Entry): FinishedCall[] {
    const finished = this.calls.add(entry);
    this.background.add(entry, finished.filter(({ result }) => !result.isError));
    for (const one of finished) if (!one.result.denied) this.#addFinished(one);
    if (entry.kind === "turn") this.#betweenTurns = entry.state !== "open";
    else if (entry.kind === "reply" && !this.#betweenTurns) {
      this.answered = entry.calls.length === 0;
    } else if (entry.kind === "prompt" && entry.from === "person") {
      this.answered = this.exited = false;
    } else if (entry.kind === "prompt" && entry.does === "exit") this.exited = true;
    return finished;
  }

  #addFinished(finished: FinishedCall): void {
    const { call, result: { isError } } = finished;
    if (!isError) this.tasks = applyTaskChange(this.tasks, finished);
    for (const path of isError ? [] : call.edits) {
      this.edited.add(path);
      this.editedSinceCommit.add(path);
    }
    for (const purpose of call.command ? purposesOf(call) : []) {
      if (purpose !== "commit") {
        if (outcomeOf(finished) === "failed") this.failing.set(purpose, call.command ?? "");
        else this.failing.delete(purpose);
      } else if (!isError) {
        this.commits++;
        this.editedSinceCommit.clear();
      }
    }
  }
}
