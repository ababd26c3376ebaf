/** Setting a record's `isArchived` and no other byte: the file is the app's, not ours. */

import { StewardError } from "../../base/errors.ts";
import { concatBytes, decodeText } from "../../base/files/read.ts";
import { parseObject } from "../../base/json.ts";

const KEY = "isArchived";

/** The record's bytes with its top-level `isArchived` set. The result is verified by parsing. */
export function withArchivedFlag(record: Uint8Array, archived: boolean): Uint8Array {
  const before = parseObject(decodeText(record));
  if (!before) throw new StewardError("it is not a JSON object");

  // A character a byte, so that positions in the text are positions in the file.
  const text = new TextDecoder("latin1").decode(record);
  const inside = text.indexOf("{") + 1;
  const { start, end } = findLastValue(text) ?? { start: inside, end: inside };
  const separator = Object.keys(before).length > 0 ? "," : "";
  const value = KEY in before ? `${archived}` : `"${KEY}":${archived}${separator}`;
  const edited = concatBytes([
    record.subarray(0, start),
    new TextEncoder().encode(value),
    record.subarray(end),
  ]);

  const after = parseObject(decodeText(edited));
  const rest = (fields: object): string => JSON.stringify({ ...fields, [KEY]: undefined });
  if (after?.[KEY] === archived && rest(after) === rest(before)) return edited;
  throw new StewardError("its flag cannot be set without changing something else");
}

/** Where the key's value is. Of a key that is there twice, the last is the one that is read. */
function findLastValue(text: string): { start: number; end: number } | undefined {
  let found: { start: number; end: number } | undefined;
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const character = text.charAt(at);
    if ("{[".includes(character)) depth++;
    else if ("}]".includes(character)) depth--;
    else if (character === '"') {
      const opening = at++;
      while (at < text.length && text[at] !== '"') at += text[at] === "\\" ? 2 : 1;
      if (depth !== 1) continue;
      const member = /\s*:\s*(?=(true|false|null))/y;
      member.lastIndex = at + 1;
      const value = member.exec(text)?.[1];
      if (value && parseObject(`{${text.slice(opening, at + 1)}:0}`)?.[KEY] === 0) {
        found = { start: member.lastIndex, end: member.lastIndex + value.length };
      }
    }
  }
  return found;
}
