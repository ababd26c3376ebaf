/** Where a received session works. Until it goes on, its transcript names another machine's folder. */

import { join } from "../../base/files/quick_path.ts";
import { mayHaveEntryIn } from "../../base/files/read.ts";
import type { Places } from "../../base/places.ts";
import { probeSync } from "../../base/probe.ts";
import { defineRecord } from "../../base/records/versioned.ts";

/** `<store>/arrivals/<session id>.json`. */
export interface ArrivalRecord {
  root: string;
  /** What the end of the transcript said when it came. */
  formerCwd?: string;
  formerWorktree?: string;
}

const ARRIVAL = defineRecord<ArrivalRecord>({
  version: 1,
  parse: (fields) => ({ root: "", ...fields }),
  disposable: true,
});

const folderIn = ({ store }: Places): string => join(store, "arrivals");

export function writeArrival(places: Places, sessionId: string, record: ArrivalRecord): void {
  ARRIVAL.write(join(folderIn(places), `${sessionId}.json`), record);
}

interface LastFolder {
  sessionId: string;
  cwd?: string;
  worktree?: { path: string };
}

/** Gives a function that puts this machine's folder in place of the sender's. */
export function readRelocator(places: Places): <T extends LastFolder>(activity: T) => T {
  const hasArrived = mayHaveEntryIn(folderIn(places));
  return (activity) => {
    const { sessionId, cwd, worktree } = activity;
    if (!hasArrived(sessionId)) return activity;
    const read = probeSync(() => ARRIVAL.read(join(folderIn(places), `${sessionId}.json`)));
    if (!read.ok || !read.value) return activity;
    const { root, formerCwd, formerWorktree } = read.value;
    return {
      ...activity,
      cwd: cwd === formerCwd ? root : cwd,
      worktree: worktree?.path === formerWorktree && formerWorktree !== root ? undefined : worktree,
    };
  };
}
