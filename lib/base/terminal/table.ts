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
  /** If the table still does not fit, columns with a rank are dropped, the lowest first. */
  dropRank?: number;
}

/** Plain text. The table escapes its control characters. */
export type Cell = string | { text: string; style?: Style };

const GAP = "  ";

/** The columns that text takes on a terminal: two for a wide character. */
export function widthOf(text: string): number {
  return /^[ -~…]*$/.test(text) ? text.length : stringWidth(text);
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
  const cells: Exclude<Cell, string>[][] =
    (columns.some(({ title }) => title) ? [titles, ...rows] : rows).map((row) =>
      row.map((cell) =>
        typeof cell === "string" ? { text: harmless(cell) } : { ...cell, text: harmless(cell.text) }
      )
    );
  const sized = columns.map((column, index) => ({
    ...column,
    index,
    width: cells.reduce((widest, row) => Math.max(widest, widthOf(row[index]?.text ?? "")), 0),
  }));
  const fitted = fitColumns(sized, screen.width - indent.length);
  return cells.map((row) => {
    const shown = fitted.map(({ index, width, align }) => {
      const cell = row[index] ?? { text: "" };
      const text = truncate(cell.text, width);
      const padding = " ".repeat(Math.max(0, width - widthOf(text)));
      const painted = paint(screen, cell.style, text);
      return align === "right" ? padding + painted : painted + padding;
    });
    return (indent + shown.join(GAP)).trimEnd();
  });
}

type SizedColumn = Column & { index: number; width: number };

/** Drops the columns that cannot fit, then narrows the widest until the rest do. */
function fitColumns(columns: readonly SizedColumn[], room: number): SizedColumn[] {
  const excess = (widths: number[]): number =>
    widths.reduce((sum, width) => sum + width + GAP.length, -GAP.length) - room;
  const least = ({ width, shrinkTo = width }: SizedColumn): number => Math.min(width, shrinkTo);
  const [dropped] = columns.filter(({ dropRank }) => dropRank !== undefined)
    .sort((a, b) => (a.dropRank ?? 0) - (b.dropRank ?? 0));
  if (dropped && excess(columns.map(least)) > 0) {
    return fitColumns(columns.filter((one) => one !== dropped), room);
  }

  const fitted = columns.map((one) => ({
    ...one,
    width: Math.min(one.width, Math.max(room, least(one))),
  }));
  for (let left = excess(fitted.map(({ width }) => width)); left > 0; left--) {
    const [widest] = fitted.filter((one) => one.width > least(one)).sort((a, b) =>
      b.width - a.width
    );
    if (!widest) break;
    widest.width--;
  }
  return fitted;
}
