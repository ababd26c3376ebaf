/** Clearing old notes out of the mailbox. */

import { basename } from "node:path";
import { DAY } from "../../base/clock.ts";
import { modifiedAt, unlessAbsent } from "../../base/files/read.ts";
import type { Places } from "../../base/places.ts";
import { refuseLinksBelow } from "../../base/files/write.ts";
import { isConsumed, listNotePaths, tokenOf } from "../../model/handoff/mailbox.ts";
import { readHandoffs, timeInName } from "../../model/handoff/read.ts";

/** For this many days after it is consumed, a note can still be shown. */
export const KEPT_DAYS = 30;

/** A note that is old enough to go. */
export interface ExpiredNote {
  token: string;
  title: string;
  path: string;
  consumed: boolean;
}

/**
 * The notes, of every repository, that were consumed over 30 days ago. Unread ones count only if
 * `unreadDays` is given, and one that cannot be read never does.
 */
export async function findExpiredNotes(
  places: Places,
  now: number,
  unreadDays = Infinity,
): Promise<ExpiredNote[]> {
  const paths = (await listNotePaths(places)).filter((path) =>
    isConsumed(path)
      ? now - (modifiedAt(path) ?? now) > KEPT_DAYS * DAY
      : now - (timeInName(basename(path)) ?? now) >= unreadDays * DAY
  );
  return readHandoffs(paths).handoffs
    .map(({ title, path }) => ({ token: tokenOf(path), title, path, consumed: isConsumed(path) }));
}

/** Deletes the notes, and gives those that were still there. One consumed meanwhile has moved. */
export function deleteNotes(places: Places, notes: readonly ExpiredNote[]): ExpiredNote[] {
  return notes.filter(({ path }) => {
    refuseLinksBelow(places.config, path);
    return unlessAbsent(() => {
      Deno.removeSync(path);
      return true;
    });
  });
}
