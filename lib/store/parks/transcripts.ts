/** The transcripts that a park keeps, since the client deletes its own after a month. */

import { join } from "node:path";
import { lstat } from "../../base/files/read.ts";
import { isWithin } from "../../base/files/paths.ts";
import type { Places } from "../../base/places.ts";
import { probeSync } from "../../base/probe.ts";
import type { TranscriptFile, TranscriptListing } from "../../interfaces/entry.ts";
import { listCopiedTranscripts } from "../../model/session/transcripts.ts";
import { oldParksFolder } from "../legacy/series.ts";
import { folderOfPark, listIds, parksFolder, readState } from "./records.ts";

/** Below this, each has the path that it had below the client's `projects` folder. */
export function keptTranscriptsFolder(places: Places, id: string): string {
  return join(folderOfPark(places, id), "transcripts");
}

/** The copies in all finished parks. Of one session's copies, the largest, which is the latest. */
export function listKeptTranscripts(places: Places): TranscriptListing {
  const listings = listIds(places).filter((id) => readState(places, id) === "saved").map((id) => {
    const path = keptTranscriptsFolder(places, id);
    const listed = probeSync(() => listCopiedTranscripts(path));
    return listed.ok ? listed.value : { files: [], unreadable: [{ path, reason: listed.reason }] };
  });
  const copies = listings.flatMap(({ files }) => files)
    .map((file) => ({ file, size: lstat(file.path)?.size ?? 0 })).sort((a, b) => a.size - b.size);
  return {
    files: [...new Map(copies.map(({ file }) => [file.sessionId, file])).values()],
    unreadable: listings.flatMap(({ unreadable }) => unreadable),
  };
}

/** Where the client would look for a transcript, if this is a park's copy of one. */
export function placeOfKept(places: Places, { path }: TranscriptFile): string | undefined {
  if (![parksFolder(places), oldParksFolder(places)].some((folder) => isWithin(folder, path))) {
    return undefined;
  }
  return join(places.projects, ...path.split(/[\\/]/).slice(-2));
}
