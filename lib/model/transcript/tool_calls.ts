/** Pairing each tool call with its result. */

import type { Entry, FinishedCall, ToolCall } from "../../interfaces/entry.ts";

/** Feed it one transcript's entries, oldest first. */
export class ToolCalls {
  #pending = new Map<string, ToolCall>();

  /** The calls of the last turn that have no result. */
  get pending(): ToolCall[] {
    return [...this.#pending.values()];
  }

  /** Gives the calls that this entry finishes. A result whose call was not seen gets a blank one. */
  add(entry: Entry): FinishedCall[] {
    if (entry.kind === "reply") {
      for (const call of entry.calls) {
        this.#pending.set(call.id, call);
      }
    }
    // A call that was cut off is never answered, and the user has moved on.
    if (entry.kind === "prompt" && entry.from === "person" && !entry.sidechain) {
      this.#pending.clear();
    }
    if (entry.kind !== "results") return [];
    return entry.results.map((result) => {
      const id = result.callId;
      const call = this.#pending.get(id) ?? { id, name: "unknown", input: {}, edits: [] };
      this.#pending.delete(id);
      return { call, result };
    });
  }
}
