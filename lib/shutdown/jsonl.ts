/** Shutdown's logs: a versioned JSON object a line, which many sessions append to. */

import { linesBackwards } from "../claude/transcript_lines.ts";
import { StewardError } from "../system/errors.ts";
import { decodeText, exists } from "../system/files.ts";
import { asNumber, type JsonObject, parseObject } from "../system/json.ts";
import { harmlessJson } from "../system/text.ts";
import { appendLine } from "../system/write.ts";

const VERSION = 1;

export function appendRecord(path: string, record: JsonObject): void {
  appendLine(path, harmlessJson({ ...record, version: VERSION }));
}

/** The records in a log's last `maxBytes`, newest first. A torn line is passed over. */
export function* readRecords(path: string, maxBytes?: number): Generator<JsonObject> {
  if (!exists(path)) return;
  for (const { bytes } of linesBackwards(path, maxBytes)) {
    const record = bytes && parseObject(decodeText(bytes));
    if (!record) continue;
    if ((asNumber(record.version) ?? VERSION) > VERSION) {
      throw new StewardError(`Cannot read "${path}": it has a line from a newer Steward`, {
        fix: "Update Steward.",
      });
    }
    yield record;
  }
}
