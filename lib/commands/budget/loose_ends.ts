/** Whether a session stands between two pieces of work, or in the middle of one. */

import { basename } from "node:path";
import { readObservation } from "../../model/session/observation.ts";
import { tasksOf } from "../../model/session/open_work.ts";
import type { Places } from "../../base/places.ts";
import { type Probe, probeSync } from "../../base/probe.ts";
import { excerpt, listSome, plural } from "../../base/text/format.ts";
import { redactSecrets } from "../../base/text/secrets.ts";
import type { WorkProgress } from "../../model/transcript/progress.ts";
import { isOpen } from "../../model/transcript/tasks.ts";

/** Each kind of unfinished work, with what would finish it. The most urgent comes first. */
export const TIES = {
  calls: "the tool calls return",
  tests: "the failing run passes",
  background: "the background work ends",
  tasks: "the open tasks are done",
  edits: "the edits are committed",
  unknown: "that can be read",
} as const;

/** One reason that a session is in mid-thought. */
export interface LooseEnd {
  kind: keyof typeof TIES;
  text: string;
}

const MAX_NAME_CHARACTERS = 80;
/** The tool call that runs Steward has no result yet, and must not count. */
const ASKS_STEWARD = /\b(steward(\.ts)?["']?\s+(budget|health)|(budget|health)\.ts)\b/;

/** The loose ends of a session, given its uncommitted files. A failed read counts as one. */
export function findLooseEnds(
  places: Places,
  sessionId: string,
  progress: WorkProgress,
  uncommitted: Probe<string[]> = {
    ok: true,
    value: [...progress.editedSinceCommit].map((path) => basename(path)),
  },
): LooseEnd[] {
  const calls = progress.calls.pending.filter((call) => !ASKS_STEWARD.test(call.command ?? ""));
  const background = probeSync(() =>
    progress.background.running(readObservation(places, sessionId))
      .map((task) => task.description ?? task.command ?? task.id)
  );
  const tasks = probeSync(() =>
    tasksOf(places, sessionId, progress.tasks).filter(isOpen).map(({ subject }) => subject)
  );
  return [
    ...looseEnd("calls", "unanswered tool call", {
      ok: true,
      value: calls.map(({ name }) => name),
    }),
    ...looseEnd("tests", "failing run", {
      ok: true,
      value: [...new Set(progress.failing.values())],
    }),
    ...looseEnd("background", "background task", background),
    ...looseEnd("tasks", "open task", tasks),
    ...looseEnd("edits", "uncommitted file", uncommitted),
  ];
}

function looseEnd(kind: LooseEnd["kind"], noun: string, names: Probe<string[]>): LooseEnd[] {
  if (!names.ok) return [{ kind: "unknown", text: `${noun}s unknown: ${names.reason}` }];
  if (names.value.length === 0) return [];
  const shown = listSome(
    names.value.map((name) => excerpt(redactSecrets(name), MAX_NAME_CHARACTERS)),
    3,
  );
  return [{ kind, text: `${plural(names.value.length, noun)}: ${shown}` }];
}
