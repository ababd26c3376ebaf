/** Where a session is and how its last turn stands, for agents that say so only once in a turn. */

import type { LastTurn, TranscriptFile } from "../../interfaces/entry.ts";
import { readEntriesBackwards } from "./read.ts";

/** Older versions mark no turns, and name their folder at every request. This ends the search. */
const MOST_FOLDERS = 20;

/** Searches back to the start of the last turn, and parses next to nothing on the way. */
export function readLastTurn(file: TranscriptFile): LastTurn {
  const holding = file.format.markers.turns;
  let found: LastTurn = {};
  let folders = 0;
  for (const entry of holding ? readEntriesBackwards(file, { holding }) : []) {
    if (entry.kind === "folder") {
      found.cwd ??= entry.cwd;
      folders++;
    }
    if (entry.kind === "turn" && !found.state) {
      found = { ...found, state: entry.state, at: entry.time, lastWord: entry.lastWord };
    }
    if (found.cwd && (found.state || folders >= MOST_FOLDERS)) break;
  }
  return found;
}
