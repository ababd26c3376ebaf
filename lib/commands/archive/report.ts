import { dirname } from "node:path";
import type { StubResult } from "../../model/handoff/stub.ts";
import { shortId } from "../../model/session/names.ts";
import { plural } from "../../base/text/format.ts";
import type { Screen } from "../../base/terminal/screen.ts";
import { renderTable, wrap } from "../../base/terminal/table.ts";
import type { NamedRecord } from "../../store/journal/run.ts";
import type { ArchiveOutcome } from "./archive.ts";
import type { SkippedRecord } from "./orphans.ts";

/** The records, one a line. */
export function renderRecords(records: readonly NamedRecord[], screen: Screen): string {
  const rows = records.map(({ sessionId, title }) => [shortId(sessionId), title ?? "(no title)"]);
  return renderTable(screen, [{}, { shrinkTo: 12 }], rows, "  ").join("\n");
}

/** The JSON speaks of the store's workspaces, which people know as their accounts. */
function inUsersWords(reason: string): string {
  return reason.replace("is the live one", "is the one that the desktop app has open")
    .replace(
      "is not two days colder than the live one",
      "may be the one that the desktop app has open",
    )
    .replace("SAFE in an orphaned workspace", "safe, or its account is in use again")
    .replace("live session", "running session").replace("workspace", "account");
}

/** What was done, and what was not, grouped by the reason. */
export function renderOutcome(
  verb: "archive" | "unarchive",
  outcome: ArchiveOutcome,
  screen: Screen,
): string {
  const { dryRun, changed, skipped, failed } = outcome;
  const count = plural(changed.length, "session");
  const done = verb === "archive" ? "Archived" : "Unarchived";
  const grouped = (heading: string, records: readonly SkippedRecord[]): string[] =>
    [...Map.groupBy(records, ({ reason }) => reason)].flatMap(([reason, group]) => {
      const which = group.length > 3
        ? group.length
        : group.map((one) => shortId(one.sessionId)).join(", ");
      return wrap(screen, `${heading} ${which}: ${inUsersWords(reason)}.`, "", "  ");
    });
  return [
    ...dryRun && changed.length > 0 ? [renderRecords(changed, screen)] : [],
    dryRun ? `Would ${verb} ${count}.` : `${done} ${count}.`,
    ...grouped("Skipped", skipped),
    ...grouped("Failed for", failed),
    ...verb === "archive" && !dryRun && changed.length > 0
      ? ["To undo: steward unarchive --last"]
      : [],
  ].join("\n");
}

/** How many stubs came to what, and where they are. */
export function renderStubs(stubs: readonly StubResult[], screen: Screen): string {
  const words: Record<StubResult["outcome"], string> = {
    "written": "written",
    "updated": "updated",
    "unchanged": "already there",
    "kept-edited": "left as someone edited them",
    "failed": "not written",
  };
  const counts = [...Map.groupBy(stubs, ({ outcome }) => outcome)]
    .map(([outcome, group]) => `${group.length} ${words[outcome]}`);
  const folders = new Set(stubs.flatMap(({ path }) => path === null ? [] : dirname(path)));
  const reasons = new Set(stubs.flatMap(({ reason }) => reason ?? []));
  return [
    ...wrap(
      screen,
      `Notes on how to get each session's work back:  ${
        counts.join(", ") || "none, as no row is SAFE"
      }.`,
    ),
    ...[...folders, ...reasons].flatMap((line) => wrap(screen, line, "  ")),
  ].join("\n");
}
