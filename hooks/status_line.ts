/** Claude Code's status line: what `steward status --line` prints, with less to load. */

import { readStatusLine, renderStatusLine } from "../lib/commands/status/line.ts";
import { findPlaces } from "../lib/base/places.ts";
import { fail, print } from "../lib/base/terminal/output.ts";

try {
  print(renderStatusLine(await readStatusLine(findPlaces())));
} catch (error) {
  fail(error);
}
