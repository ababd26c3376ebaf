/** The session that a record is about. */

import type { Client } from "../../interfaces/client.ts";
import { readRegistry } from "../../model/session/client.ts";
import { findTranscript } from "../../model/session/transcripts.ts";
import { readHistory, type SessionHistory } from "../../model/session/history.ts";
import { resolveTranscript } from "../../model/session/resolve.ts";
import { StewardError } from "../../base/errors.ts";
import type { Places } from "../../base/places.ts";
import { type Probe, probeSync } from "../../base/probe.ts";

/** A session, as far as it is known. */
export interface RecordedSession {
  /** Undefined unless it is certain. */
  id: string | undefined;
  history: Probe<SessionHistory>;
}

const WHOLE_ID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

/** The id of the session that was named, else the client's. It is never guessed from the newest transcript. */
export async function certainSessionId(
  places: Places,
  client: Client,
  name?: string,
): Promise<string | undefined> {
  if (name !== undefined) {
    // A session's whole id is enough for its record, even if its transcript has gone.
    if (WHOLE_ID.test(name)) return name;
    return (await resolveTranscript(places, name)).sessionId;
  }
  // A shell that has outlived a /clear still has the old id in its environment.
  const registry = probeSync(() => readRegistry(places));
  const current = registry.ok
    ? registry.value.find(({ pid }) => pid === client.pid)?.sessionId
    : undefined;
  return current === undefined || current === client.sessionId ? client.sessionId : undefined;
}

/** Reads what a session did. */
export function readSession(places: Places, id: string | undefined): RecordedSession {
  const history = probeSync(() => {
    if (!id) throw new StewardError("the session is not known (name it with --session)");
    const transcript = findTranscript(places, id);
    if (!transcript) throw new StewardError(`session ${id} has no transcript`);
    return readHistory(transcript);
  });
  return { id, history };
}
