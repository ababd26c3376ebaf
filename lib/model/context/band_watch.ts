/** Noticing, from the tail alone, that a context has entered a band not yet spoken of. */

import { asNumber, asObject, asText } from "../../base/json.ts";
import type { Places } from "../../base/places.ts";
import { join } from "../../base/files/quick_path.ts";
import { defineRecord } from "../../base/records/versioned.ts";
import type { AutoCompaction } from "../../interfaces/context_window.ts";
import { readCompactions, readContextSize } from "../transcript/context_size.ts";
import type { TranscriptFile } from "../../interfaces/entry.ts";
import { type Band, BANDS, type Fill, reaches, readFill } from "./fill.ts";

/** The most that the hook reads: room for the longest line that can be read, and some turns. */
export const TAIL_BYTES = 20_000_000;
/** How much is searched for compactions in a session that is seen for the first time. */
const FIRST_LOOK_BYTES = 500_000;
/** Until so much is new, searching it again is quicker than writing down that it was searched. */
const RECORD_EVERY_BYTES = 500_000;
/** The last search may have ended within a line that was still being written. */
const OVERLAP_BYTES = 50_000;

/** What the hook remembers of a session. */
export interface BandState {
  /** The highest band spoken of in the present context. */
  told: Band;
  /** The size of the transcript when it was last searched for compactions. */
  searched: number;
  /** Where the last compaction that was seen starts. */
  boundary?: number;
  compaction?: AutoCompaction;
}

export function bandsFolder(places: Places): string {
  return join(places.steward, "bands");
}

function statePath(places: Places, sessionId: string): string {
  return join(bandsFolder(places), `${sessionId}.json`);
}

const BAND_STATE = defineRecord<BandState>({
  version: 1,
  disposable: true,
  parse(fields) {
    const compaction = asObject(fields.compaction);
    const tokens = asNumber(compaction?.tokens);
    return {
      told: BANDS.find(({ name }) => name === fields.told)?.name ?? "normal",
      searched: asNumber(fields.searched) ?? 0,
      boundary: asNumber(fields.boundary),
      compaction: tokens ? { tokens, model: asText(compaction?.model) } : undefined,
    };
  },
});

/** What the hook remembers of a session, if anything. */
export function readBandState(places: Places, sessionId: string): BandState | undefined {
  return BAND_STATE.read(statePath(places, sessionId));
}

/** Gives the fill if the context has entered a higher band, and notes that this has been said. */
export function enterBand(
  places: Places,
  file: TranscriptFile,
  cwd: string | undefined,
): Fill | undefined {
  const { sessionId, path } = file;
  const { size } = Deno.statSync(path);
  const context = readContextSize(file, TAIL_BYTES);
  if (!context) return undefined;

  const stored = readBandState(places, sessionId);
  const before = stored && stored.searched <= size ? stored : undefined;
  const unseen = before ? size - before.searched : FIRST_LOOK_BYTES;
  const found = readCompactions(file, Math.min(unseen + OVERLAP_BYTES, TAIL_BYTES));
  const boundary = found.lastOffset ?? before?.boundary;
  const compaction = found.lastAutomatic ?? before?.compaction;
  // A context is smaller than the tail, so if more than that is new, one has ended since.
  const afresh = !before || boundary !== before.boundary || unseen > TAIL_BYTES;
  const told = afresh ? "normal" : before.told;

  const fill = readFill(places, {
    ...context,
    agent: file.format.agent,
    sessionId,
    cwd,
    compaction,
  });
  const entered = fill.band && !reaches(told, fill.band) ? fill.band : undefined;
  if (entered || afresh || unseen >= RECORD_EVERY_BYTES) {
    const state: BandState = {
      told: entered ?? told,
      searched: size,
      boundary,
      compaction,
    };
    BAND_STATE.write(statePath(places, sessionId), state);
  }
  return entered ? fill : undefined;
}
