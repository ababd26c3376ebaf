/** A rewind in words, for the user and for the model. Pure. */

import { abbreviateHome } from "../../base/files/paths.ts";
import { paint, type Screen, type Style } from "../../base/terminal/screen.ts";
import { wrap } from "../../base/terminal/table.ts";
import { listSome, plural } from "../../base/text/format.ts";
import type { RewindOutcome } from "./outcome.ts";

const MOST_ROWS = 40;
const MOST_TOLD = 30;

export function undoCommand(undo: string): string {
  return `steward rewind ${undo}`;
}

export function renderRewind(outcome: RewindOutcome, screen: Screen, home: string): string {
  const { dryRun, id, path, prompt, written, removed, skipped, undo, commitsSince } = outcome;
  const place = abbreviateHome(path, home);
  const point = prompt ? `before prompt ${prompt.number}, "${prompt.text}"` : `snapshot ${id}`;
  const hasChanges = written.length + removed.length > 0;
  const rows = (label: string, style: Style, texts: readonly string[]): string[] => {
    const rest = texts.length - MOST_ROWS;
    return [...texts.slice(0, MOST_ROWS), ...rest > 0 ? [`and ${rest} more: see --json`] : []]
      .flatMap((text) => wrap(screen, text, `  ${label.padEnd(10)}`, " ".repeat(12)))
      .map((line) => paint(screen, style, line));
  };
  const heading = hasChanges
    ? `${dryRun ? "Would rewind" : "Rewound"} ${place} to ${point}:`
    : `No file in ${place} ${skipped.length > 0 ? "can" : "needs to"} go back to ${point}.`;
  const commits = commitsSince > 0
    ? `${plural(commitsSince, "commit")} made since ${commitsSince === 1 ? "stays" : "stay"}`
    : "HEAD has moved since, and stays where it is";
  const notes = [
    hasChanges && outcome.headMoved && `${commits}, so git shows the difference as uncommitted.`,
    outcome.hasOthers && "To rewind other sessions' files too, add --include-others.",
    hasChanges && undo && `To undo this: ${undoCommand(undo)}`,
  ];
  return [
    ...wrap(screen, heading),
    ...rows("put back", "green", written),
    ...rows(dryRun ? "remove" : "removed", "red", removed),
    ...rows(
      dryRun ? "leave" : "left",
      "yellow",
      skipped.map((one) => `${one.path} (${one.reason})`),
    ),
    ...notes.flatMap((note) => note ? wrap(screen, note) : []),
  ].join("\n");
}

/** The paths are quoted, since a file's name may be anybody's text. */
export function describeForModel({ path, prompt, written, removed }: RewindOutcome): string {
  const list = (label: string, paths: readonly string[]): string[] =>
    paths.length > 0
      ? [`${label}: ${listSome(paths.map((one) => JSON.stringify(one)), MOST_TOLD)}.`]
      : [];
  const point = prompt
    ? `how they were before the prompt ${JSON.stringify(prompt.text)}`
    : "an earlier snapshot";
  return [
    `Files in ${JSON.stringify(path)} were rewound on purpose, to ${point}.`,
    ...list("Put back", written),
    ...list("Removed", removed),
    "Read them again before you rely on them, and do not redo the changes unless asked.",
  ].join(" ");
}
