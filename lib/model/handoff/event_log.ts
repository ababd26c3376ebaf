/** The event log, in which each session that ends cleanly says so. */

import { join } from "node:path";
import { parseTime } from "../../base/clock.ts";
import { asText } from "../../base/json.ts";
import type { Places } from "../../base/places.ts";
import { appendToLog, readLogBackwards } from "../../base/records/log.ts";
import { EVENT_LOG } from "../../base/records/own_folders.ts";
import { refuseLinksBelow } from "../../base/files/write.ts";
import type { RepositoryIdentity } from "../worktree/repository.ts";

const ENDED = "session-ended";
const TAIL_BYTES = 1_000_000;

/** A session that ended cleanly. */
export interface Ending {
  at: number;
  agent: string;
  branch: string | null;
  /** Its checkout. */
  path: string | null;
  /** The id of its shutdown. */
  shutdown: string | null;
}

export function eventLogPath(places: Places, { repo }: RepositoryIdentity): string {
  return join(places.sessions, repo, EVENT_LOG);
}

/** Appends `session-ended`, unless this shutdown has done so already. */
export function broadcastEnding(
  places: Places,
  repository: RepositoryIdentity,
  { at, agent, branch, path, shutdown }: Ending,
): void {
  const log = eventLogPath(places, repository);
  refuseLinksBelow(places.sessions, log);
  if (readEndings(places, repository).some((ending) => ending.shutdown === shutdown)) return;
  const { repo, remote, primary } = repository;
  const ts = new Date(at).toISOString();
  appendToLog(log, { ts, agent, repo, branch, event: ENDED, path, remote, primary, shutdown });
}

/** This repository's latest endings, newest first. Another of the same name shares the log. */
export function readEndings(places: Places, repository: RepositoryIdentity): Ending[] {
  return [...readLogBackwards(eventLogPath(places, repository), TAIL_BYTES)].flatMap((record) => {
    const at = parseTime(record.ts);
    const agent = asText(record.agent);
    const ours = record.primary === undefined || record.primary === repository.primary ||
      (repository.remote !== undefined && record.remote === repository.remote);
    if (record.event !== ENDED || at === undefined || !agent || !ours) return [];
    return [{
      at,
      agent,
      branch: asText(record.branch) ?? null,
      path: asText(record.path) ?? null,
      shutdown: asText(record.shutdown) ?? null,
    }];
  });
}
