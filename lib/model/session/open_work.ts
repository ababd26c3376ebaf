/** A session's tasks and background work, from its transcript and from what is stored beside it. */

import { AGENTS } from "../../adapters/agents/list.ts";
import { readObservation } from "./observation.ts";
import type { Places } from "../../base/places.ts";
import type { BackgroundTask, Task, TranscriptFile } from "../../interfaces/entry.ts";
import { WorkProgress } from "../transcript/progress.ts";
import { readEntriesBackwards, RECENT_BYTES } from "../transcript/read.ts";

/** The stored list if there is one, since that is whole, or else those seen in the transcript. */
export function tasksOf(places: Places, sessionId: string, seen: Task[]): Task[] {
  const stored = AGENTS.flatMap(({ tasks }) => tasks?.read(places, sessionId) ?? []);
  return stored.length > 0 ? stored : seen;
}

/** A session's running background tasks. They end with its client, which is not checked here. */
export function readBackgroundTasks(
  places: Places,
  sessionId: string,
  transcript?: TranscriptFile,
): BackgroundTask[] {
  const progress = new WorkProgress();
  // A rewind stops no task, so the dropped turns count here.
  const entries = transcript
    ? [...readEntriesBackwards(transcript, { maxBytes: RECENT_BYTES })]
    : [];
  for (const entry of entries.reverse()) if (!entry.sidechain) progress.add(entry);
  return progress.background.running(readObservation(places, sessionId));
}
