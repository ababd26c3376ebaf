/** The Markdown parsing that handoffs need: which lines are headings, and which are code. */

import { splitLines } from "./format.ts";

/** One line of a Markdown text. */
export interface MarkdownLine {
  /** Counted from 1. */
  number: number;
  text: string;
  heading?: { level: number; title: string };
  /** For a line of a fenced block, its fences included: the number of the line that opens it. */
  block?: number;
}

export function scanMarkdown(text: string): MarkdownLine[] {
  let open: { marks: string; number: number } | undefined;
  return splitLines(text).map((line, index) => {
    const number = index + 1;
    const trimmed = line.trim();
    const marks = /^(`{3,}|~{3,})/.exec(trimmed)?.[0];
    if (open) {
      const block = open.number;
      if (marks === trimmed && marks.startsWith(open.marks)) open = undefined;
      return { number, text: line, block };
    }
    if (marks && !trimmed.includes("`", marks.length)) {
      open = { marks, number };
      return { number, text: line, block: number };
    }
    const [, hashes, title] = /^\s{0,3}(#{1,6})\s(.*)$/s.exec(line) ?? [];
    if (!hashes || title === undefined) return { number, text: line };
    const heading = { level: hashes.length, title: title.trim().replace(/\s#{1,6}$/, "").trim() };
    return { number, text: line, heading };
  });
}
