/** When Steward's copy of a transcript has more than the agent's own. */

import { lstat } from "../../base/files/read.ts";
import { probeSync } from "../../base/probe.ts";
import type { Entry, TranscriptFile } from "../../interfaces/entry.ts";
import { readEntries } from "./read.ts";

export function firstTime(entries: Generator<Entry>): number | undefined {
  return entries.find(({ time }) => time !== undefined)?.time;
}

/**
 * A session whose transcript is deleted while it is open writes its next lines to a new file. Gives
 * the copy of such a session, which has the earlier turns too.
 */
export function findFullerCopy(
  own: TranscriptFile,
  copies: readonly TranscriptFile[] = [],
): TranscriptFile | undefined {
  const copy = copies.find(({ sessionId }) => sessionId === own.sessionId);
  if (!copy) return undefined;
  const sizeOf = ({ path }: TranscriptFile): number => lstat(path)?.size ?? 0;
  const startOf = (file: TranscriptFile): number => firstTime(readEntries(file)) ?? Infinity;
  const isFuller = probeSync(() => sizeOf(copy) > sizeOf(own) && startOf(copy) < startOf(own));
  return isFuller.ok && isFuller.value ? copy : undefined;
}
