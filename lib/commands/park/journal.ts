/** The writes by which a park passes from one state to the next, each of them one step. */

import { join } from "node:path";
import type { Places } from "../../base/places.ts";
import { makePrivateFolder, syncFolder, withLock } from "../../base/files/write.ts";
import { parkPath, parksFolder, type ParkState, readState } from "../../store/parks/records.ts";

/**
 * Runs `work` while no other run changes any park. So a park that is found unfinished under this
 * lock was left by a run that died.
 */
export function withParksLock<T>(places: Places, work: () => Promise<T>): Promise<T> {
  return withLock(join(parksFolder(places), "lock"), work);
}

/** Records a park's state, so that not even a power cut takes it back. */
export function setState(places: Places, id: string, state: ParkState): void {
  const before = readState(places, id);
  const marker = parkPath(places, id, `state.${state}`);
  if (before) Deno.renameSync(parkPath(places, id, `state.${before}`), marker);
  else {
    makePrivateFolder(parkPath(places, id));
    Deno.writeFileSync(marker, new Uint8Array(), { createNew: true, mode: 0o600 });
  }
  syncFolder(parkPath(places, id));
}
