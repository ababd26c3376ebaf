/** The event log, in which each session that ends cleanly says so. */

import { join } from "node:path";
import { parseTime } from "../system/clock.ts";
import { asText } from "../system/json.ts";
import type { Places } from "../system/places.ts";
import { refuseLinksBelow } from "../system/write.ts";
import type { Identity } from "../worktree/identity.ts";
import { appendToLog, readLogBackwards } from "../system/records/log.ts";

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

export function eventLogPath(places: Places, { repo }: Identity): string {
  return join(places.sessions, repo, "events.jsonl");
}

/** Appends `session-ended`, unless this shutdown has done so already. */
export function broadcastEnding(
  places: Places,
  identity: Identity,
  { at, branch, shutdown }: Pick<Ending, "at" | "branch" | "shutdown">,
): void {
  const log = eventLogPath(places, identity);
  refuseLinksBelow(places.sessions, log);
  if (readEndings(places, identity).some((ending) => ending.shutdown === shutdown)) return;
  const { agent, repo, root: path, remote, primary } = identity;
  const ts = new Date(at).toISOString();
  appendToLog(log, { ts, agent, repo, branch, event: ENDED, path, remote, primary, shutdown });
}

/** This repository's latest endings, newest first. Another of the same name shares the log. */
export function readEndings(places: Places, identity: Identity): Ending[] {
  return [...readLogBackwards(eventLogPath(places, identity), TAIL_BYTES)].flatMap((record) => {
    const at = parseTime(record.ts);
    const agent = asText(record.agent);
    const ours = record.primary === undefined || record.primary === identity.primary ||
      (identity.remote !== undefined && record.remote === identity.remote);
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
