import { dirname } from "node:path";
import { allRecords } from "../claude/desktop/store.ts";
import { realPathOrSame } from "../system/paths.ts";
import type { Sources } from "../session/list.ts";
import type { Presence } from "./use_risks.ts";

/** Picks out who is about, with every path resolved, so that deciding need touch no file. */
export function gatherPresence(
  { stores, transcripts, live }: Sources,
  unlisted: Presence["unreadable"],
  activeSince: number,
): Presence {
  const records = allRecords(stores);
  const unarchived = new Set(records.filter((one) => !one.isArchived).map((one) => one.sessionId));
  return {
    live: live.map((client) => ({ ...client, cwd: client.cwd && realPathOrSame(client.cwd) })),
    recent: transcripts.flatMap(({ sessionId, cwd, at }) =>
      at !== undefined && at >= activeSince
        ? [{ sessionId, cwd: cwd && realPathOrSame(cwd), at }]
        : []
    ),
    leases: stores.flatMap(({ leases }) => leases.ok ? leases.value : [])
      .map((lease) => ({ ...lease, path: realPathOrSame(lease.path) })),
    archived: new Set(records.map((one) => one.sessionId).filter((id) => !unarchived.has(id))),
    unreadable: [
      ...unlisted,
      ...transcripts.flatMap(({ path, unreadable }) =>
        unreadable ? [{ folder: dirname(path), reason: unreadable }] : []
      ),
    ],
    leasesUnreadable: stores.flatMap(({ leases }) => leases.ok ? [] : leases.reason)[0],
  };
}
