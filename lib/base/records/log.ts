/** Logs: a versioned JSON object a line, which many sessions append to. */

import { harmlessJson } from "../text/escape.ts";
import { decodeText, exists } from "../files/read.ts";
import { type JsonObject, parseObject } from "../json.ts";
import { linesBackwards } from "../files/lines.ts";
import { appendLine } from "../files/write.ts";
import { refuseNewer } from "./versioned.ts";

const VERSION = 1;

const toLine = (record: JsonObject): string => harmlessJson({ ...record, version: VERSION });

export function appendToLog(path: string, record: JsonObject): void {
  appendLine(path, toLine(record));
}

/** The text of a log that has just these records. */
export function formatLog(records: readonly JsonObject[]): string {
  return records.map((record) => `${toLine(record)}\n`).join("");
}

/** The records in a log's last `maxBytes`, newest first. A partly written line is skipped. */
export function* readLogBackwards(path: string, maxBytes?: number): Generator<JsonObject> {
  if (!exists(path)) return;
  for (const { bytes } of linesBackwards(path, maxBytes)) {
    const record = bytes && parseObject(decodeText(bytes));
    if (!record) continue;
    refuseNewer(path, record, VERSION);
    yield record;
  }
}
