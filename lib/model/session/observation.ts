/** What the client tells only its hooks, kept for the commands: one small file per session. */

import { hasEnded } from "../../adapters/agents/hook.ts";
import { asNumber, asObject, asText, type JsonObject } from "../../base/json.ts";
import type { Places } from "../../base/places.ts";
import { join } from "../../base/files/quick_path.ts";
import { defineRecord } from "../../base/records/versioned.ts";
import type { HookPayload } from "../../interfaces/client.ts";
import type { BackgroundTask } from "../../interfaces/entry.ts";

/** A session as it was at the end of its last turn. */
export interface Observation {
  /** When the background tasks were listed. */
  observedAt: number;
  model?: string;
  /** The model's window, in tokens. */
  modelWindow?: number;
  /** Undefined if the event did not list them. */
  background?: BackgroundTask[];
  /** When its client last said that the session was over. It may have been resumed since. */
  endedAt?: number;
}

export function observationsFolder(places: Places): string {
  return join(places.steward, "observed");
}

function observationPath(places: Places, sessionId: string): string {
  return join(observationsFolder(places), `${sessionId}.json`);
}

/** The running tasks in a list from a hook's payload, or from an observation. */
function toBackgroundTasks(list: unknown): BackgroundTask[] | undefined {
  if (!Array.isArray(list)) return undefined;
  return list.map(asObject).flatMap((task: JsonObject = {}) => {
    const id = asText(task.id);
    if (!id || hasEnded(task.status)) return [];
    const kind = asText(task.kind) ?? asText(task.type) ?? "unknown";
    return [{ id, kind, description: asText(task.description), command: asText(task.command) }];
  });
}

const OBSERVATION = defineRecord<Observation>({
  version: 1,
  disposable: true,
  parse: (fields) => ({
    observedAt: asNumber(fields.observedAt) ?? 0,
    model: asText(fields.model),
    modelWindow: asNumber(fields.modelWindow),
    background: toBackgroundTasks(fields.background),
    endedAt: asNumber(fields.endedAt),
  }),
});

/** What was last observed of a session, if the hook has seen it. */
export function readObservation(places: Places, sessionId: string): Observation | undefined {
  return OBSERVATION.read(observationPath(places, sessionId));
}

/** Records what a hook was told at the end of a turn or a session. What it was not told stays as it was. */
export function observe(places: Places, { event, sessionId, raw }: HookPayload, now: number): void {
  // A subagent has a window of its own.
  if (raw.agent_id !== undefined) return;
  const before = readObservation(places, sessionId);
  const modelWindow = asNumber(asObject(raw.context_window)?.context_window_size);
  const background = toBackgroundTasks(raw.background_tasks);
  const observation: Observation = {
    observedAt: background ? now : before?.observedAt ?? now,
    model: modelWindow ? asText(raw.model) : before?.model,
    modelWindow: modelWindow || before?.modelWindow,
    background: background ?? before?.background,
    endedAt: event === "SessionEnd" ? now : undefined,
  };
  OBSERVATION.write(observationPath(places, sessionId), observation);
}
