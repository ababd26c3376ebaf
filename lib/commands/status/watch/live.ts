/** The running sessions alone, which are quick to read, and laying them over an older listing. */

import { lstat } from "../../../base/files/read.ts";
import type { Places } from "../../../base/places.ts";
import { probeSync } from "../../../base/probe.ts";
import { agentNamed, AGENTS } from "../../../adapters/agents/list.ts";
import type { LiveSession } from "../../../interfaces/client.ts";
import { readActivity } from "../../../model/session/activity.ts";
import { sessionOfClient } from "../../../model/session/join.ts";
import { readClients } from "../../../model/session/live.ts";
import { groupByWork } from "../../../model/session/pieces_of_work.ts";
import { repositoryOf, type Session } from "../../../model/session/session.ts";
import { hasBegun, type LocalFacts, readContext, type SessionContext } from "../gather.ts";

/** A running session, and what tells whether it must be read again. */
export interface LiveReading {
  session: Session;
  context: SessionContext;
  stamp: string;
}

/** The running sessions. Those that have not changed are taken from `earlier`. */
export async function readLive(
  places: Places,
  earlier: readonly LiveReading[],
): Promise<LiveReading[]> {
  return (await readClients(places)).flatMap((client): LiveReading | [] => {
    const { agent, sessionId, hostSessionId } = client;
    const id = sessionId ?? hostSessionId;
    if (id === undefined) return [];
    const found = probeSync(() => agentNamed(agent).transcripts.find(places, id));
    const file = found.ok ? found.value : undefined;
    const stamp = JSON.stringify([
      client,
      file && followsTranscript(client) && stampOf([file.path]),
    ]);
    const known = earlier.find((one) => one.stamp === stamp);
    if (known) return known;
    const session = sessionOfClient(id, client, file && readActivity(file));
    return { session, context: readContext(places, session), stamp };
  });
}

/** A working session writes all the time, which matters only if nothing else tells when it stops. */
function followsTranscript({ agent, status }: LiveSession): boolean {
  return status !== "busy" || !agentNamed(agent).readRegistry;
}

/** A text that changes when a client starts, stops or comes to wait. It starts no process. */
export function readLiveStamp(places: Places, live: readonly LiveReading[]): string {
  const own = probeSync(() => AGENTS.flatMap((agent) => agent.listLiveFiles?.(places) ?? []));
  const transcripts = live.flatMap(({ session: { client, transcripts } }) =>
    client && followsTranscript(client) ? transcripts.map(({ path }) => path) : []
  );
  return stampOf([...own.ok ? own.value : [], ...transcripts]);
}

function stampOf(paths: readonly string[]): string {
  return paths.map((path) => {
    const info = probeSync(() => lstat(path));
    return info.ok ? [info.value?.mtime?.getTime(), info.value?.size] : info.reason;
  }).join();
}

/** The facts with every client as it is now. With `onlyKnown`, no other repository is added. */
export function withLive(
  local: LocalFacts,
  live: readonly LiveReading[],
  onlyKnown: boolean,
): LocalFacts {
  const contexts = new Map(local.contexts);
  const unlisted = new Set(live);
  const listed = local.listing.sessions.map((old): Session => {
    const reading = live.find(({ session: { id, client } }) =>
      old.transcriptIds.includes(id) || client?.hostSessionId === old.id
    );
    if (!reading) return old.client ? { ...old, client: undefined } : old;
    unlisted.delete(reading);
    contexts.set(old.id, reading.context);
    const { client, transcripts, lastActiveAt, summary, site } = reading.session;
    return old.source === "terminal"
      ? { ...old, client, transcripts, lastActiveAt, summary, site }
      : { ...old, client, transcripts, lastActiveAt };
  });
  const known = new Set(listed.map((session) => repositoryOf(session)?.primary));
  const added = [...unlisted].filter(({ session }) =>
    !onlyKnown || known.has(repositoryOf(session)?.primary ?? "")
  );
  for (const { session, context } of added) contexts.set(session.id, context);
  const pieces = groupByWork([...listed, ...added.map(({ session }) => session)])
    .filter((piece) => piece.some(hasBegun));
  return { ...local, contexts, pieces, allPieces: onlyKnown ? local.allPieces : pieces };
}
