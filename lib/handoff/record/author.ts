/** The session that a record is about. */

import type { Client } from "../../claude/hook.ts";
import { readRegistry } from "../../claude/registry.ts";
import { findTranscript, isSessionId } from "../../claude/transcript_files.ts";
import { StewardError, UsageError } from "../../system/errors.ts";
import type { Places } from "../../system/places.ts";
import { type Probe, probeSync } from "../../system/probe.ts";
import { readTrail, type Trail } from "../../session/history.ts";

/** A session, as far as it is known. */
export interface RecordedSession {
  /** Undefined unless it is certain. */
  id: string | undefined;
  trail: Probe<Trail>;
}

/** The id that was named, else the client's. It is never guessed from the newest transcript. */
export function certainSessionId(
  places: Places,
  client: Client,
  named?: string,
): string | undefined {
  if (named !== undefined) {
    if (isSessionId(named)) return named;
    throw new UsageError(`Cannot use the session "${named}": that is not a session's id`);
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
  const trail = probeSync(() => {
    if (!id) throw new StewardError("the session is not known (name it with --session)");
    const transcript = findTranscript(places, id);
    if (!transcript) throw new StewardError(`session ${id} has no transcript`);
    return readTrail(transcript);
  });
  return { id, trail };
}
