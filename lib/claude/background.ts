/** The work that a session has started in the background, and that is not known to have ended. */

import { asObject, asText } from "../system/json.ts";
import type { Places } from "../system/places.ts";
import { type BackgroundTask, hasEnded, type Observation, readObservation } from "./observation.ts";
import { commandOf } from "./tool_calls.ts";
import { readLastEntries } from "./transcript.ts";
import type { Entry, ToolCall } from "./transcript_entry.ts";

export type { BackgroundTask };

const STOPPERS = ["TaskStop", "KillShell", "KillBash"];
const NOTIFICATION = /<task-id>([^<]+)<\/task-id>[^]{0,2000}?<status>(\w+)<\/status>/g;

/** Follows background tasks through a transcript. Feed it entries, oldest first. */
export class BackgroundWork {
  #awaited = new Map<string, ToolCall>();
  /** The last that was seen of each task, and when. */
  #seen = new Map<string, { task?: BackgroundTask; running: boolean; time: number }>();

  add(entry: Entry): void {
    if (entry.sidechain) return;
    const time = entry.time ?? 0;
    if (entry.kind === "reply") {
      for (const call of entry.calls) this.#awaited.set(call.id, call);
    } else if (entry.kind === "results") {
      for (const { callId, text, isError } of entry.results) {
        const call = this.#awaited.get(callId);
        this.#awaited.delete(callId);
        if (!call || isError) continue;
        const task = startedBy(call, text, entry);
        if (task) this.#seen.set(task.id, { task, running: true, time });
        if (STOPPERS.includes(call.name)) {
          this.#end(String(call.input.task_id ?? call.input.shell_id), time);
        }
      }
    } else {
      for (const [, id = "", status] of notificationIn(entry).matchAll(NOTIFICATION)) {
        if (hasEnded(status)) this.#end(id, time);
      }
    }
  }

  #end(id: string, time: number): void {
    this.#seen.set(id, { ...this.#seen.get(id), running: false, time });
  }

  /** What still runs. The client's own list overrules whatever the transcript said before it. */
  running(observation?: Observation): BackgroundTask[] {
    const listedAt = observation?.background ? observation.observedAt : -Infinity;
    const listed = (observation?.background ?? []).flatMap((task) => {
      const seen = this.#seen.get(task.id);
      return seen && seen.time > listedAt ? [] : [{ ...task, outputFile: seen?.task?.outputFile }];
    });
    const since = [...this.#seen.values()]
      .flatMap(({ task, running, time }) => task && running && time > listedAt ? [task] : []);
    return [...listed, ...since];
  }
}

function startedBy(call: ToolCall, text: string, entry: Entry): BackgroundTask | undefined {
  const details = asObject(entry.raw.toolUseResult);
  const command = commandOf(call);
  const description = asText(call.input.description);
  const agent = details?.isAsync === true ? asText(details.agentId) : undefined;
  if (agent) {
    return { id: agent, kind: "subagent", description, outputFile: asText(details?.outputFile) };
  }
  // Older clients say it only in words.
  const said = command && /^Command running in background with ID: ([\w-]+)/.exec(text)?.[1];
  const id = asText(details?.backgroundTaskId) ?? said;
  if (!id) return undefined;
  const outputFile = asText(details?.backgroundOutputPath) ??
    /written to: (.+?\.output)/.exec(text)?.[1];
  return { id, kind: "shell", description, command, outputFile };
}

/** A notification is queued first, and then becomes a prompt or, in mid-turn, an attachment. */
function notificationIn(entry: Entry): string {
  const text = entry.kind === "prompt"
    ? entry.text
    : asText(entry.raw.content) ?? asText(asObject(entry.raw.attachment)?.prompt);
  return text?.startsWith("<task-notification>") ? text : "";
}

/** A session's running background tasks. They end with its client, which is not checked here. */
export function readBackgroundTasks(
  places: Places,
  sessionId: string,
  transcript?: string,
): BackgroundTask[] {
  const work = new BackgroundWork();
  for (const entry of transcript ? readLastEntries(transcript) : []) work.add(entry);
  return work.running(readObservation(places, sessionId));
}
