/** Which sessions took up one task, though neither is a fork of the other. Pure. */

import type { RecentTurns } from "./recent_turns.ts";

/** A shorter prompt, such as `continue`, names no task. */
const SHORTEST_TASK = 20;

/** What a session is seen to have worked on. */
interface Work {
  edited: ReadonlySet<string>;
  /** Edited or read. */
  opened: ReadonlySet<string>;
  pullRequest: number | undefined;
}

/** What a session calls its task, with where it worked. People use one name for many tasks. */
function namesOf(
  { summary: { cwd, branch, firstPrompt = "", customTitle } }: RecentTurns,
): string[] {
  const task = firstPrompt.trim().toLowerCase().replace(/\s+/g, " ");
  const isTask = Boolean(branch) && new TextEncoder().encode(task).length >= SHORTEST_TASK;
  return [...isTask ? [`task ${task}`] : [], ...customTitle ? [`title ${customTitle}`] : []]
    .map((name) => `${cwd}\0${branch}\0${name}`);
}

/** If its recent turns edit nothing, the files that a longer session worked on are unknown. */
function showsItsWork({ progress, recentSince }: RecentTurns): boolean {
  return progress.edited.size > 0 || recentSince === undefined;
}

function workOf({ progress: { edited }, steps, summary }: RecentTurns): Work {
  const read = steps.flatMap(({ calls }) => calls.flatMap(({ call }) => call.reads?.path ?? []));
  return {
    edited,
    opened: new Set([...edited, ...read]),
    pullRequest: summary.pullRequests.at(-1)?.number,
  };
}

function differ(a: Work, b: Work): boolean {
  if (a.pullRequest && b.pullRequest) return a.pullRequest !== b.pullRequest;
  return (["edited", "opened"] as const).some((files) =>
    a[files].size > 0 && b[files].size > 0 && a[files].isDisjointFrom(b[files])
  );
}

/** Sets of sessions with one name for their task, on one branch, whose work does not differ. */
export function groupByTask<Session extends RecentTurns>(
  sessions: readonly Session[],
): Session[][] {
  const named = sessions.filter(showsItsWork).flatMap((session) =>
    namesOf(session).map((name) => ({ name, session }))
  );
  return [...Map.groupBy(named, ({ name }) => name).values()]
    .filter((sameName) => sameName.length > 1)
    .flatMap((sameName) => splitByWork(sameName.map(({ session }) => session)));
}

/**
 * Two sessions are grouped only if they differ from exactly the same others. So one that fits
 * two separate pieces of work joins neither, and cannot merge them.
 */
function splitByWork<Session extends RecentTurns>(sessions: readonly Session[]): Session[][] {
  const works = new Map(sessions.map((session) => [session, workOf(session)]));
  const all = [...works.values()];
  const alike = Map.groupBy(works, ([, own]) => all.map((other) => +differ(own, other)).join(""));
  return [...alike.values()].map((entries) => entries.map(([session]) => session));
}
