/** Gathers what is known of a session's window, and measures its context against that. */

import { readCompactionSettings } from "../claude/compaction_settings.ts";
import type { AutoCompaction, ContextSize } from "../claude/context.ts";
import { readObservation } from "../claude/observation.ts";
import { chooseWindow } from "../claude/window.ts";
import type { Places } from "../system/places.ts";
import { probeSync } from "../system/probe.ts";
import { type Fill, measureFill } from "./bands.ts";

/** What has been read of a session, and `--window`. */
export interface FillEvidence extends ContextSize {
  sessionId: string;
  cwd: string | undefined;
  compaction: AutoCompaction | undefined;
  given?: number;
}

/** Reads the session's settings and observation. One that is unreadable leaves an assumption. */
export function readFill(places: Places, evidence: FillEvidence): Fill {
  const observed = probeSync(() => readObservation(places, evidence.sessionId));
  const window = chooseWindow({
    ...evidence,
    tokens: evidence.tokens ?? 0,
    observed: observed.ok ? observed.value : undefined,
    settings: readCompactionSettings(places, evidence.cwd),
  });
  return measureFill(evidence.tokens, window);
}
