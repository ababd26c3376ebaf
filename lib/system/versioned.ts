/** Reading a small JSON file of Steward's own, on the paths that must load no package. */

import { StewardError } from "./errors.ts";
import { readText } from "./files.ts";
import { asNumber, type JsonObject, parseObject } from "./json.ts";

/** The file's fields, or undefined if there is no file. One past version `newest` is refused. */
export function readVersioned(path: string, newest: number): JsonObject | undefined {
  const text = readText(path);
  if (text === undefined) return undefined;
  const fields = parseObject(text);
  const version = asNumber(fields?.version);
  if (version === undefined) {
    throw new StewardError(`Cannot read "${path}": it is damaged`, { fix: "Delete the file." });
  }
  if (version > newest) {
    throw new StewardError(
      `Cannot read "${path}": it has version ${version}, from a newer Steward`,
      {
        fix: "Update Steward.",
      },
    );
  }
  return fields;
}
