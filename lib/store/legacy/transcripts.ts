/** The transcripts in an earlier release's parks, laid out as in the client's `projects` folder. */

import { isWithin } from "../../base/files/paths.ts";
import { join } from "../../base/files/quick_path.ts";
import { exists } from "../../base/files/read.ts";
import type { Places } from "../../base/places.ts";
import type { TranscriptFile, TranscriptListing } from "../../interfaces/entry.ts";
import { listCopiedTranscripts } from "../../model/session/transcripts.ts";
import { oldParksFolder } from "./series.ts";

/** Those of one park. A park that was never finished may have only the start of one. */
export function listOldParkTranscripts(places: Places, id: string): TranscriptListing {
  const folder = join(oldParksFolder(places), id);
  return exists(join(folder, "state.partial"))
    ? { files: [], unreadable: [] }
    : listCopiedTranscripts(join(folder, "transcripts"));
}

/** Where the client had a transcript, if this is such a copy of one. */
export function originalOfOldCopy(places: Places, { path }: TranscriptFile): string | undefined {
  if (!isWithin(oldParksFolder(places), path)) return undefined;
  return join(places.projects, ...path.split(/[\\/]/).slice(-2));
}
