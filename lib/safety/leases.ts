/** The worktrees that the desktop app has leased to its sessions. */

import type { Lease } from "../adapters/desktop/record.ts";
import { allRecords, type DesktopStore } from "../adapters/desktop/store.ts";
import { realPathOrSame } from "../base/files/paths.ts";

export interface Leases {
  /** By real path. A session that is archived holds none. */
  held: readonly Lease[];
  /** Why some could not be read, if they could not. */
  unreadable: string | undefined;
}

export function gatherLeases(stores: readonly DesktopStore[]): Leases {
  const byId = Map.groupBy(allRecords(stores), ({ sessionId }) => sessionId);
  const isArchived = (id: string): boolean => byId.get(id)?.every((one) => one.isArchived) ?? false;
  return {
    held: stores.flatMap(({ leases }) => leases.ok ? leases.value : [])
      .filter(({ sessionId }) => !isArchived(sessionId))
      .map((lease) => ({ ...lease, path: realPathOrSame(lease.path) })),
    unreadable: stores.flatMap(({ leases }) => leases.ok ? [] : leases.reason)[0],
  };
}
