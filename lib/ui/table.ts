/** Laying text out in columns, measured as a terminal shows it. Pure. */

import stringWidth from "fast-string-width";
import { harmless } from "../text/escape.ts";
import { paint, type Screen, type Style } from "./screen.ts";

/** One column of a {@linkcode renderTable}. */
export interface Column {
  title?: string;
  align?: "right";
  /** The width that it may be cut to on a narrow screen. Without this it is never cut. */
  shrinkTo?: number;
}

/** Plain text. The table makes it harmless. */
export type Cell = string | { text: string; style?: Style };

const GAP = "  ";

/** The columns that text takes on a terminal: two for a wide character. */
export function widthOf(text: string): number {
  return /^[ -~]*$/.test(text) ? text.length : stringWidth(text);
}

/** Splits text after as many whole characters as fit in `width`, and at least one. */
function splitAt(text: string, width: number): [string, string] {
  let used = 0;
  for (const { segment, index } of new Intl.Segmenter().segment(text)) {
    used += widthOf(segment);
    if (used > width && index > 0) return [text.slice(0, index), text.slice(index)];
  }
  return [text, ""];
}

/** Cuts text to a width, marking the cut. */
export function truncate(text: string, width: number): string {
  return widthOf(text) <= width ? text : `${splitAt(text, width - 1)[0]}…`;
}

/** Makes text harmless and breaks it into indented lines that fit the screen. */
export function wrap(
  screen: Screen,
  text: string,
  indent = "",
  hanging: string = indent,
): string[] {
  const room = Math.max(10, screen.width - Math.max(indent.length, hanging.length));
  const lines: string[] = [];
  let line = "";
  for (const word of harmless(text).split(" ")) {
    if (line && widthOf(`${line} ${word}`) > room) {
      lines.push(line);
      line = word;
    } else line = line ? `${line} ${word}` : word;
    while (widthOf(line) > room) {
      const [head, rest] = splitAt(line, room);
      lines.push(head);
      line = rest;
    }
  }
  return [...lines, line].map((each, index) => (index === 0 ? indent : hanging) + each);
}

/** One line per row, after a line of titles if any column has one. */
export function renderTable(
  screen: Screen,
  columns: readonly Column[],
  rows: readonly (readonly Cell[])[],
  indent = "",
): string[] {
  const titles = columns.map(({ title = "" }): Cell => ({ text: title, style: "dim" }));
  const cells = (columns.some(({ title }) => title) ? [titles, ...rows] : rows).map((row) =>
    row.map((cell) =>
      typeof cell === "string" ? { text: harmless(cell) } : { ...cell, text: harmless(cell.text) }
    )
  );
  const natural = columns.map((_, index) =>
    cells.reduce((widest, row) => Math.max(widest, widthOf(row[index]?.text ?? "")), 0)
  );
  const room = screen.width - indent.length - GAP.length * (columns.length - 1);
  const widths = fitWidths(columns, natural, room);
  return cells.map((row) => {
    const shown = row.map((cell: Exclude<Cell, string>, index) => {
      const width = widths[index] ?? 0;
      const text = truncate(cell.text, width);
      const padding = " ".repeat(Math.max(0, width - widthOf(text)));
      const painted = paint(screen, cell.style, text);
      return columns[index]?.align === "right" ? padding + painted : painted + padding;
    });
    return (indent + shown.join(GAP)).trimEnd();
  });
}

/** Takes from the widest column that can give, until all fit or none can. */
function fitWidths(columns: readonly Column[], natural: readonly number[], room: number): number[] {
  const sized = columns.map(({ shrinkTo = Infinity }, index) => ({
    least: shrinkTo,
    width: Math.min(natural[index] ?? 0, Math.max(room, shrinkTo)),
  }));
  for (let excess = sized.reduce((sum, { width }) => sum + width, 0) - room; excess > 0; excess--) {
    const [widest] = sized.filter(({ least, width }) => width > least)
      .sort((a, b) => b.width - a.width);
    if (!widest) break;
    widest.width--;
  }
  return sized.map(({ width }) => width);
}
