/** What the budget hook tells the model. Figures only: nothing in it comes from the session. */

import { TAIL_BYTES } from "../../model/context/band_watch.ts";
import { describeBand, describeFill, type Fill } from "../../model/context/fill.ts";
import type { Places } from "../../base/places.ts";
import { formatTokens } from "../../base/text/format.ts";
import type { TranscriptFile } from "../../interfaces/entry.ts";
import { findLooseEnds, type LooseEnd } from "./loose_ends.ts";
import { readContext, weigh } from "./present_context.ts";
import { describeCost } from "./suggestion.ts";

const LOOSE_ENDS: Record<LooseEnd["kind"], string> = {
  calls: "unanswered tool calls",
  tests: "a failing test or build",
  background: "background work",
  tasks: "open tasks",
  edits: "edits since the last commit",
  unknown: "something that could not be read",
};

const REQUEST =
  `Assess this silently, from these figures and what you already hold. Run no command \
for it, and do not read the transcript. Size alone is no reason: half-done work is NOT YET, and \
CLEAR needs evidence that the next work is unrelated. On NOT YET, say nothing of this and go on with \
the user's prompt. On COMPACT or CLEAR, use the steward:session-budget skill, as called by the hook.`;

/** The figures of a context that has entered a band, and the request to assess them. */
export function budgetNotice(
  places: Places,
  file: TranscriptFile,
  fill: Fill,
  prompt: string | undefined,
): string {
  const reading = readContext(file, TAIL_BYTES);
  // The prompt answers any call that was cut off, and the client's own turns are not new work.
  const looseEnds = findLooseEnds(places, file.sessionId, reading.progress).filter(({ kind }) =>
    kind !== "calls"
  );
  const budget = weigh(reading, fill, looseEnds, prompt?.startsWith("<") ? undefined : prompt);
  const parts = Object.entries(budget.composition).filter(([, tokens]) => tokens > 0)
    .map(([name, tokens]) => `${name} ${formatTokens(tokens)}`);
  const reasons = budget.staleReasons.map(({ description, tokens }) =>
    `${description} ${formatTokens(tokens)}`
  );
  const ties = looseEnds.map(({ kind }) => LOOSE_ENDS[kind]);
  return [
    `[steward budget] The context holds ${describeFill(fill)}. ${describeBand(fill.band)}.`,
    `Composition: ${parts.join(", ")}.`,
    `Stale, by estimate: ${Math.round(budget.staleShare * 100)}% (${
      reasons.join(", ") || "nothing found"
    }).`,
    budget.seam ? "No work is half done." : `Work is half done: ${ties.join(", ")}.`,
    describeCost(budget.cost),
    `Steward's suggestion: ${budget.suggestion}.`,
    REQUEST,
  ].join("\n");
}
