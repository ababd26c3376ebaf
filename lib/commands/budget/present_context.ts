/** One pass over a session's present context, and the budget that follows from it. */

import type { Fill } from "../../model/context/fill.ts";
import { topicsOf } from "../../base/text/similarity.ts";
import {
  type Compactions,
  contextAfter,
  type ContextSize,
  readCompactions,
} from "../../model/transcript/context_size.ts";
import type { Entry, TranscriptFile } from "../../interfaces/entry.ts";
import { readRecentLive } from "../../model/transcript/live_chain.ts";
import { WorkProgress } from "../../model/transcript/progress.ts";
import { type Damage, firstOffsetOf, historySize } from "../../model/transcript/read.ts";
import { Summary } from "../../model/transcript/summary.ts";
import { isOpen } from "../../model/transcript/tasks.ts";
import { breakDownContext, type ContextBreakdown } from "./composition.ts";
import { Ledger } from "./ledger.ts";
import type { LooseEnd } from "./loose_ends.ts";
import { type Advice, advise, type Cost, estimateCost, isUnrelated } from "./suggestion.ts";

/** How much of the context before the present one is read, for the work that a compaction cut. */
const LEAD_IN_BYTES = 1_000_000;

/** What a transcript says of the present context. */
export interface ContextReading {
  size: ContextSize;
  summary: Summary;
  compactions: Compactions;
  ledger: Ledger;
  progress: WorkProgress;
  /** What the prompts, replies and calls said. */
  said: string[];
  damage: Damage;
}

/** Reads the present context, as far as the last `maxBytes` of the transcript hold it. */
export function readContext(file: TranscriptFile, maxBytes: number): ContextReading {
  const compactions = readCompactions(file, maxBytes);
  const start = compactions.lastOffset ?? firstOffsetOf(file);
  const fileSize = Deno.statSync(file.path).size;
  const reading: ContextReading = {
    size: { tokens: historySize(file) > maxBytes ? undefined : 0 },
    summary: new Summary(file),
    compactions,
    ledger: new Ledger(),
    progress: new WorkProgress(),
    said: [],
    damage: { lines: 0 },
  };
  const { ledger, progress, damage } = reading;
  const options = { maxBytes: Math.min(maxBytes, fileSize - start + LEAD_IN_BYTES), damage };
  for (const entry of readRecentLive(file, options)) {
    const finishedBefore = countFinished(progress);
    const finished = progress.add(entry);
    reading.summary.add(entry);
    reading.size = contextAfter(reading.size, entry);
    if (entry.offset < start) continue;
    ledger.add(entry, finished);
    if (countFinished(progress) > finishedBefore) ledger.finish();
    reading.said.push(saidIn(entry));
  }
  return reading;
}

function countFinished({ commits, tasks }: WorkProgress): number {
  return commits + tasks.filter((task) => !isOpen(task)).length;
}

function saidIn(entry: Entry): string {
  if (entry.kind === "reply") {
    return [entry.text, ...entry.calls.map(({ subject }) => subject)].join(" ");
  }
  return entry.kind === "prompt" && ["person", "summary"].includes(entry.from) ? entry.text : "";
}

/** Should a session be compacted or cleared, and why. */
export interface Budget extends Fill, ContextBreakdown, Advice {
  /** True between two pieces of work, and false in mid-thought. */
  seam: boolean;
  looseEnds: LooseEnd[];
  cost: Cost;
  damagedLines: number;
}

/** Assesses a context. `next` is the work that comes next, if that is known. Pure. */
export function weigh(
  { ledger, said, damage }: ContextReading,
  fill: Fill,
  looseEnds: LooseEnd[],
  next: string | undefined,
): Budget {
  const tokens = fill.contextTokens ?? 0;
  const contents = breakDownContext(ledger.close(), ledger.prefix ?? tokens, tokens);
  const unrelated = next !== undefined && isUnrelated(next, topicsOf(said.join("\n")));
  return {
    ...fill,
    ...contents,
    seam: looseEnds.length === 0,
    looseEnds,
    cost: estimateCost(tokens, contents, Math.max(1, ledger.requests / (ledger.turns || 1))),
    ...advise(fill, contents, looseEnds, unrelated),
    damagedLines: damage.lines,
  };
}
