/** Small JSON files of Steward's own, on the paths that must load no package. */

import { StewardError } from "./errors.ts";
import { readText } from "./files.ts";
import { asNumber, type JsonObject, parseObject } from "./json.ts";
import { replaceFile } from "./write.ts";

/**
 * The file's fields, or undefined if there is no file. One past version `newest` is refused, and
 * so is a damaged one, unless the caller can make it again and so has it count as absent.
 */
export function readVersioned(
  path: string,
  newest: number,
  options: { damaged?: "absent" } = {},
): JsonObject | undefined {
  const text = readText(path);
  if (text === undefined) return undefined;
  const fields = parseObject(text);
  const version = asNumber(fields?.version);
  if (version === undefined) {
    if (options.damaged) return undefined;
    throw new StewardError(`Cannot read "${path}": it is damaged`, { fix: "Delete the file." });
  }
  if (version <= newest) return fields;
  const message = `Cannot read "${path}": it has version ${version}, from a newer Steward`;
  throw new StewardError(message, { fix: "Update Steward." });
}

/** Puts the fields in a private file in one step, unless a newer Steward wrote the one there. */
export function writeVersioned(path: string, version: number, fields: object): void {
  readVersioned(path, version, { damaged: "absent" });
  replaceFile(path, `${JSON.stringify({ version, ...fields }, null, 2)}\n`);
}
