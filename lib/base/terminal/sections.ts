/** Titled and labelled blocks of text. Pure. */

import { paint, type Screen, type Style } from "./screen.ts";
import { wrap } from "./table.ts";

const MOST_ROWS = 60;

/** A titled list. It says so if it is empty, and says why if it is unknown. */
export function renderSection(screen: Screen, title: string, rows: readonly string[]): string {
  const rest = rows.length - MOST_ROWS;
  const shown = rest > 0 ? [...rows.slice(0, MOST_ROWS), `and ${rest} more: see --json`] : rows;
  const lines = shown.flatMap((row) => wrap(screen, row, "  ", "    "));
  return [paint(screen, "bold", title), ...lines].join("\n");
}

export const LABEL_WIDTH = 15;

/** Some texts beside a label, each on lines of its own. With no text there is no label either. */
export function labelled(
  screen: Screen,
  label: string,
  texts: readonly string[],
  style?: Style,
): string[] {
  const margin = " ".repeat(LABEL_WIDTH);
  return texts.flatMap((text) => wrap(screen, text, margin, `${margin}  `)).map((line, index) =>
    index === 0 ? paint(screen, style, label) + line.slice(label.length) : line
  );
}
