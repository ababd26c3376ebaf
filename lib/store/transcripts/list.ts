/** The copies that stand in for transcripts which their agents have deleted. Read-only. */

import { memoize } from "../../base/concurrency.ts";
import { isWithin } from "../../base/files/paths.ts";
import { lstat } from "../../base/files/read.ts";
import type { Places } from "../../base/places.ts";
import type { Unreadable } from "../../base/probe.ts";
import type { AgentName, TranscriptFile, TranscriptListing } from "../../interfaces/entry.ts";
import { listOldParkIds } from "../legacy/series.ts";
import { listOldParkTranscripts, originalOfOldCopy } from "../legacy/transcripts.ts";
import {
  ageLimit,
  isOlderThan,
  listConversations,
  transcriptOf,
  transcriptsFolder,
} from "./records.ts";

/** One for each session. Where an earlier release's parks have more, the largest is the latest. */
export function listKeptTranscripts(places: Places, now = Date.now()): TranscriptListing {
  const old = listOldParkIds(places).map((id) => listOldParkTranscripts(places, id));
  const unreadable: Unreadable[] = old.flatMap((listing) => listing.unreadable);
  const own = listConversations(places, unreadable).filter(({ record }) => !record.isForgotten);
  const limitOf = memoize((agent: AgentName) => ageLimit(places, agent));
  const copies = [...old.flatMap(({ files }) => files), ...own.map(transcriptOf)]
    .filter((file) => !isOlderThan(limitOf(file.format.agent), file, now))
    .map((file) => ({ file, size: lstat(file.path)?.size ?? 0 }))
    .filter(({ size }) => size > 0).sort((a, b) => a.size - b.size);
  return {
    files: [...new Map(copies.map(({ file }) => [file.sessionId, file])).values()],
    unreadable,
  };
}

/** Whether a transcript is Steward's copy, and not its agent's own. */
export function isKeptCopy(places: Places, file: TranscriptFile): boolean {
  return isWithin(transcriptsFolder(places), file.path) ||
    originalOfOldCopy(places, file) !== undefined;
}
