/** Comparing and merging texts by lines, in memory. Pure. */

import { diffArrays, structuredPatch } from "diff";

/** The search for the least change gives up past this many lines, since its time is their square. */
const MOST_EDITS = 5000;

const toLines = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** The hunks of a unified diff, as lines. */
export function diffTexts(before: string, after: string): string[] {
  const patch = before && after
    ? structuredPatch("", "", before, after, "", "", { context: 3, maxEditLength: MOST_EDITS })
    : undefined;
  const hunks = patch?.hunks ?? (before === after ? [] : [replaceAll(before, after)]);
  const range = (start: number, count: number): string => `${count ? start : start - 1},${count}`;
  return hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`,
    ...lines,
  ]);
}

function replaceAll(before: string, after: string) {
  const [removed, added] = [toLines(before), toLines(after)];
  const marked = (mark: string) => (line: string): string[] =>
    line.endsWith("\n")
      ? [mark + line.slice(0, -1)]
      : [mark + line, "\\ No newline at end of file"];
  const lines = [...removed.flatMap(marked("-")), ...added.flatMap(marked("+"))];
  return { oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines };
}

/** Lines of the base from `start` up to `end`, and what one side has in their place. */
interface Edit {
  side: number;
  start: number;
  end: number;
  text: string;
}

function listEdits(base: string[], text: string, side: number): Edit[] {
  const parts = diffArrays(base, toLines(text), { maxEditLength: MOST_EDITS });
  if (!parts) return [{ side, start: 0, end: base.length, text }];
  const edits: Edit[] = [];
  let line = 0;
  for (const { added, removed, value } of parts) {
    if (added || removed) {
      if (edits.at(-1)?.end !== line) edits.push({ side, start: line, end: line, text: "" });
      const edit = edits.at(-1) as Edit;
      if (added) edit.text += value.join("");
      else edit.end += value.length;
    }
    if (!added) line += value.length;
  }
  return edits;
}

/** Whether a three-way merge succeeds. As in git, edits that overlap or touch must come to the same. */
export function mergesCleanly(base: string, ours: string, theirs: string): boolean {
  if (ours === theirs) return true;
  const lines = toLines(base);
  const edits = [...listEdits(lines, ours, 0), ...listEdits(lines, theirs, 1)]
    .sort((a, b) => a.start - b.start);
  const regions: { start: number; end: number; edits: Edit[] }[] = [];
  for (const edit of edits) {
    const last = regions.at(-1);
    if (last && edit.start <= last.end) {
      last.edits.push(edit);
      last.end = Math.max(last.end, edit.end);
    } else regions.push({ start: edit.start, end: edit.end, edits: [edit] });
  }
  return regions.every(({ start, end, edits }) => {
    const results = Array.from(
      Map.groupBy(edits, ({ side }) => side).values(),
      (own) =>
        own.map((edit, index) =>
          lines.slice(own[index - 1]?.end ?? start, edit.start).join("") + edit.text
        ).join("") + lines.slice(own.at(-1)?.end, end).join(""),
    );
    return new Set(results).size === 1;
  });
}

/** The share of the longer text's lines that the other has too, from 0 to 1. */
export function shareOfLines(a: string, b: string): number {
  const [one, other] = [new Set(toLines(a)), new Set(toLines(b))];
  return one.intersection(other).size / Math.max(1, one.size, other.size);
}
