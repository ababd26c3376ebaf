/** Claude Code's status line: what `steward status --line` prints, with less to load. */

import { readStatusLine, renderStatusLine } from "../lib/status/line.ts";
import { findPlaces } from "../lib/system/places.ts";
import { fail, print } from "../lib/ui/output.ts";

try {
  print(renderStatusLine(await readStatusLine(findPlaces())));
} catch (error) {
  fail(error);
}
