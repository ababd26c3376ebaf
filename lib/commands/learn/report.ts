/** How learnings are shown. Pure. */

import { formatDuration } from "../../base/clock.ts";
import { paint, type Screen } from "../../base/terminal/screen.ts";
import { wrap } from "../../base/terminal/table.ts";
import type { Learning } from "../../model/learnings/store.ts";

export function renderLearnings(
  learnings: readonly Learning[],
  screen: Screen,
  now: number,
): string {
  return learnings.flatMap(({ id, type, confidence, verifiedAt, scope, tags, content }) => {
    const facts = [
      `${type}, confidence ${confidence}, verified ${formatDuration(now - verifiedAt)} ago`,
      ...scope === "global" ? ["(global)"] : [],
      ...tags.map((tag) => `#${tag}`),
    ];
    return [
      ...wrap(screen, `${id}  ${facts.join(" ")}`).map((line) => paint(screen, "dim", line)),
      ...wrap(screen, content, "  "),
    ];
  }).join("\n") || "No learnings.";
}
