/** Who is working here? The sweep, park, the guard and shutdown all get their answer from this. */

import { dirname } from "node:path";
import { mayHaveEntryIn } from "../../base/files/read.ts";
import type { LiveSession } from "../../interfaces/client.ts";
import { observationsFolder, readObservation } from "./observation.ts";
import { formatDuration, HOUR, MINUTE } from "../../base/clock.ts";
import { realPathOrSame } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { probeSync, type Unreadable } from "../../base/probe.ts";
import type { Activity } from "./activity.ts";
import type { Session } from "./session.ts";
import { readTraces, type Trace } from "./traces.ts";

/** Who is about on this machine. Every path is a real one, so that asking touches no file. */
export interface Presence {
  live: readonly LiveSession[];
  traces: readonly Trace[];
  /** The transcripts of the sessions that are known to be over. */
  ended: ReadonlySet<string>;
  /** What could not be read, by the path of its project folder. */
  unreadable: readonly Unreadable[];
}

/** A running session's subagent may be this long over one tool call. */
const LONGEST_SILENCE = 4 * HOUR;
/** What a running session wrote this recently counts, however short a window is asked for. */
const SHORTEST_WINDOW = 10 * MINUTE;

/** Reads the traces of the last `window` milliseconds. */
export function readPresence(
  places: Places,
  { transcripts, live, unreadable }: {
    transcripts: readonly Activity[];
    live: readonly LiveSession[];
    unreadable: readonly Unreadable[];
  },
  { now, window }: { now: number; window: number },
): Presence {
  const running = new Set(live.map(({ sessionId }) => sessionId));
  const isObserved = mayHaveEntryIn(observationsFolder(places));
  const found = { traces: [] as Trace[], ended: new Set<string>(), unreadable: [...unreadable] };
  // A move may leave two copies of a transcript, and the newer has the last word.
  const newest = new Map(
    transcripts.toSorted((a, b) => (a.at ?? 0) - (b.at ?? 0)).map((one) => [one.sessionId, one]),
  );
  for (const [id, transcript] of newest) {
    const { at = 0, exited, path } = transcript;
    const observed = probeSync(() => isObserved(id) ? readObservation(places, id) : undefined);
    const endedAt = (observed.ok ? observed.value?.endedAt : undefined) ?? -Infinity;
    const since = now - Math.max(window, running.has(id) ? LONGEST_SILENCE : SHORTEST_WINDOW);
    if (!running.has(id) && (exited || endedAt >= at)) found.ended.add(id);
    else if (at >= since) {
      const traces = probeSync(() => readTraces(transcript, since, places.home));
      if (traces.ok) found.traces.push(...traces.value);
      else found.unreadable.push({ path: dirname(path), reason: traces.reason });
    }
  }
  const clients = live.map((client) => ({
    ...client,
    cwd: client.cwd && realPathOrSame(client.cwd),
  }));
  return { ...found, live: clients };
}

/** Which place is asked about, and by whom. */
export interface WorkQuestion {
  isHere(path: string): boolean;
  /** The session whose place it is. It counts wherever it stands. */
  owner?: Pick<Session, "id" | "transcriptIds">;
  now: number;
  /** How recent a trace must be. */
  window: number;
  /** The session that is asking. Of its own, only a running subagent counts. */
  askerId?: string;
}

/** Who is working in a place: the clients that stand there, and one trace of each session. */
export function findWorkers(
  presence: Presence,
  { isHere, owner, now, window, askerId }: WorkQuestion,
): { clients: LiveSession[]; traces: Trace[] } {
  const isOwn = (id = ""): boolean => owner?.transcriptIds.includes(id) ?? false;
  const isAsker = (id: string | undefined): boolean => id !== undefined && id === askerId;
  const clients = presence.live.filter(({ sessionId, hostSessionId, cwd, damaged }) =>
    !damaged && !isAsker(sessionId) &&
    (isOwn(sessionId) || (owner && hostSessionId === owner.id) || (cwd && isHere(cwd)))
  );

  const counts = ({ sessionId, kind, path, at, running }: Trace): boolean => {
    if (presence.ended.has(sessionId)) return false;
    if (!(kind === "transcript" && isOwn(sessionId)) && !(path && isHere(path))) return false;
    const isLive = isAsker(sessionId) || presence.live.some((one) => one.sessionId === sessionId);
    if (running && (isLive || now - at < SHORTEST_WINDOW)) return true;
    if (isAsker(sessionId)) return false;
    return now - at <
      (isLive && kind !== "transcript" ? Math.max(window, SHORTEST_WINDOW) : window);
  };
  const bySession = Map.groupBy(presence.traces.filter(counts), ({ sessionId }) => sessionId);
  return { clients, traces: [...bySession.values()].flatMap(([first]) => first ?? []) };
}

/** Such as `a subagent was at work here 20s ago`. */
export function describeTrace({ kind, at }: Trace, now: number): string {
  const what = {
    transcript: "a transcript was active",
    subagent: "a subagent was at work here",
    write: "a session in another folder wrote here",
  }[kind];
  return `${what} ${formatDuration(now - at)} ago`;
}
