/** The work that a session has started in the background, and that is not known to have ended. */

import type { BackgroundTask, Entry, FinishedCall } from "../../interfaces/entry.ts";

/** The client's own list of what was running at some time. */
export interface BackgroundListing {
  observedAt: number;
  background?: BackgroundTask[];
}

/** Follows background tasks through a transcript, oldest entry first. */
export class BackgroundWork {
  /** The last that was seen of each task, and when. */
  #seen = new Map<string, { task?: BackgroundTask; running: boolean; time: number }>();

  /** `succeeded` are the calls that the entry finishes without an error. */
  add({ time = 0, endedTasks = [] }: Entry, succeeded: readonly FinishedCall[]): void {
    for (const { call: { description, command, stops }, result: { started } } of succeeded) {
      if (started) {
        this.#seen.set(started.id, {
          task: { ...started, description, command },
          running: true,
          time,
        });
      }
      if (stops) this.#end(stops, time);
    }
    for (const id of endedTasks) this.#end(id, time);
  }

  #end(id: string, time: number): void {
    this.#seen.set(id, { ...this.#seen.get(id), running: false, time });
  }

  /** What still runs. The client's own list overrules whatever the transcript said before it. */
  running(listing?: BackgroundListing): BackgroundTask[] {
    const listedAt = listing?.background ? listing.observedAt : -Infinity;
    const listed = (listing?.background ?? []).flatMap((task) => {
      const seen = this.#seen.get(task.id);
      return seen && seen.time > listedAt ? [] : [{ ...task, outputFile: seen?.task?.outputFile }];
    });
    const since = [...this.#seen.values()]
      .flatMap(({ task, running, time }) => task && running && time > listedAt ? [task] : []);
    return [...listed, ...since];
  }
}
