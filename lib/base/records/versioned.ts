/** Steward's own JSON files, each with the version of its format. Loads no package. */

import { StewardError } from "../errors.ts";
import { readText } from "../files/read.ts";
import { asNumber, type JsonObject, parseObject } from "../json.ts";
import { replaceFile } from "../files/write.ts";

/** Something that only a later Steward understands, and that this one must leave alone. */
export class NewerVersionError extends StewardError {}

/** Throws if what was read from `path` has a version past `newest`. */
export function refuseNewer(path: string, fields: JsonObject | undefined, newest: number): void {
  const version = asNumber(fields?.version) ?? newest;
  if (version <= newest) return;
  const message = `Cannot read "${path}": it has version ${version}, from a newer Steward`;
  throw new NewerVersionError(message, { fix: "Update Steward." });
}

/** How one kind of file is read. */
export interface RecordFormat<T> {
  version: number;
  /** Makes the value from the fields of this version or an earlier one. */
  parse(fields: JsonObject, path: string): T;
  /** The file can be made again, so a damaged one counts as absent. */
  disposable?: boolean;
}

/** Reads and writes one kind of file. Neither touches a file from a newer Steward. */
export interface RecordFile<T> {
  read(path: string): T | undefined;
  /** Replaces the file in one step. It is private to the user. */
  write(path: string, value: T): void;
}

export function defineRecord<T extends object>(
  { version, parse, disposable }: RecordFormat<T>,
): RecordFile<T> {
  return {
    read(path) {
      const text = readText(path);
      if (text === undefined) return undefined;
      const fields = parseObject(text);
      refuseNewer(path, fields, version);
      if (fields && asNumber(fields.version) !== undefined) return parse(fields, path);
      if (disposable) return undefined;
      throw new StewardError(`Cannot read "${path}": it is damaged`, { fix: "Delete the file." });
    },
    write(path, value) {
      refuseNewer(path, parseObject(readText(path) ?? ""), version);
      replaceFile(path, `${JSON.stringify({ version, ...value }, null, 2)}\n`);
    },
  };
}
