/** Phase 1: this session's background tasks, which end with its client. */

import { readRegistry } from "../../model/session/client.ts";
import { readBackgroundTasks } from "../../model/session/open_work.ts";
import { MINUTE, SECOND } from "../../base/clock.ts";
import { modifiedAt } from "../../base/files/read.ts";
import { realPath } from "../../base/files/paths.ts";
import { excerpt, plural } from "../../base/text/format.ts";
import { redactSecrets } from "../../base/text/secrets.ts";
import type { BackgroundTask } from "../../interfaces/entry.ts";
import { answerTo } from "./consent.ts";
import type { PhaseOutcome, Proposal, Shutdown } from "./phase.ts";
import { ask } from "./questions.ts";
import { findTranscript } from "../../model/session/transcripts.ts";

/** A task that has written nothing for this long is not progressing. */
const QUIET = 15 * SECOND;
const BRIEF_WAIT = 20 * SECOND;
const CHOSEN_WAIT = MINUTE;
const POLL = SECOND / 2;

export function proposeBackground({ places, client, journal }: Shutdown): Proposal {
  const { sessionId } = client;
  if (!sessionId) return { status: "skipped", summary: "not run from a session" };
  // A resumed session's transcript still shows the tasks that ended with its earlier client.
  const since = readRegistry(places).find(({ pid }) => pid === client.pid)?.startedAt ?? 0;
  const list = (): BackgroundTask[] =>
    readBackgroundTasks(places, sessionId, findTranscript(places, sessionId))
      .filter((task) => (lastOutput(task) ?? since) >= since);
  const tasks = list();
  if (tasks.length === 0) return { status: "nothing", summary: "no tasks running" };

  const about = tasks.map(({ id }) => id);
  const answer = answerTo(journal, { phase: "background", name: "tasks", about });
  const counted = plural(tasks.length, "task");
  const details = tasks.map(describe);
  if (answer === "leave") return { status: "skipped", summary: `left ${counted} running`, details };
  // The client tells no task's process, and Steward signals none that it would have to guess.
  if (answer === "kill") return askAbout(tasks, "not stopped yet");
  const awaited = answer === "wait" ? () => true : isProgressing;
  if (!tasks.some(awaited)) return askAbout(tasks, "still running");
  return {
    status: "planned",
    summary: `wait for ${counted}, and ask about any that go on`,
    details,
    async apply() {
      const deadline = performance.now() + (answer === "wait" ? CHOSEN_WAIT : BRIEF_WAIT);
      let left = tasks;
      while (left.some(awaited) && performance.now() < deadline) {
        await new Promise((resolve) => setTimeout(resolve, POLL));
        left = list();
      }
      if (left.length > 0) return askAbout(left, "still running");
      return { status: "done", summary: `waited for ${counted} to end`, details };
    },
  };
}

function lastOutput({ outputFile }: BackgroundTask): number | undefined {
  // A subagent's output file is a link to its transcript.
  return outputFile ? modifiedAt(realPath(outputFile)) : undefined;
}

function isProgressing(task: BackgroundTask): boolean {
  return Date.now() - (lastOutput(task) ?? 0) < QUIET;
}

function describe({ id, kind, description, command }: BackgroundTask): string {
  return `${id} (${kind}): ${excerpt(redactSecrets(description ?? command ?? "unnamed"), 60)}`;
}

function askAbout(tasks: readonly BackgroundTask[], state: string): PhaseOutcome {
  const summary = `${plural(tasks.length, "task")} ${state}`;
  const question = ask("tasks", `${summary}. Wait, kill or leave?`);
  return { status: "asks", summary, details: tasks.map(describe), questions: [question] };
}
