/**
 * Draws the live view of the demo's world as an SVG file. `tools/demo.ts --picture` runs this.
 *
 * @module
 */

import { findPlaces } from "../lib/base/places.ts";
import { widthOf } from "../lib/base/terminal/table.ts";
import type { Board } from "../lib/commands/status/watch/board.ts";
import { Feed } from "../lib/commands/status/watch/feed.ts";
import { FIRST_STATE } from "../lib/commands/status/watch/keys.ts";
import { renderWatch } from "../lib/commands/status/watch/view.ts";

const SCREEN = { width: 80, height: 21, colour: true };
const CELL = { width: 9, height: 20 };
const MARGIN = 16;

/** By the number in the escape code that begins a style. */
const STYLES: Partial<Record<string, string>> = {
  1: 'fill="#fff" font-weight="bold"',
  2: 'fill="#8b949e"',
  31: 'fill="#ff7b72"',
  32: 'fill="#7ee787"',
  33: 'fill="#e3b341"',
  36: 'fill="#79c0ff"',
};

/** Each run of words is placed by its column, so that they line up in any font. */
function drawLine(line: string, index: number): string[] {
  const y = MARGIN + (index + 0.75) * CELL.height;
  let column = 0;
  return `0m${line}`.split("\x1b[").flatMap((part) => {
    const [, style = "", text = ""] = /^(\d+)m(.*)$/.exec(part) ?? [];
    const start = column;
    column += widthOf(text);
    return [...text.matchAll(/\S+( \S+)*/g)].map(({ 0: words, index }) => {
      const x = MARGIN + (start + widthOf(text.slice(0, index))) * CELL.width;
      const escaped = words.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
      return `<text x="${x}" y="${y}" ${STYLES[style] ?? 'fill="#d0d7de"'}>${escaped}</text>`;
    });
  });
}

const board = await new Promise<Board>((resolve, reject) =>
  new Feed(findPlaces(), { offline: true })
    .run((board) => board.stage === "checked" && resolve(board)).catch(reject)
);
const lines = renderWatch({ board, state: FIRST_STATE, now: Date.now() }, SCREEN);
const width = SCREEN.width * CELL.width + 2 * MARGIN;
const height = SCREEN.height * CELL.height + 2 * MARGIN;
Deno.writeTextFileSync(
  Deno.args[0] ?? "",
  [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-size="15" font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace">`,
    '<rect width="100%" height="100%" rx="8" fill="#0d1117"/>',
    ...lines.flatMap(drawLine),
    "</svg>\n",
  ].join("\n"),
);
Deno.exit();
