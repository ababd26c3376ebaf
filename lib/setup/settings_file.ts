/** Changing one key of a settings file that the user also edits. */

import { StewardError } from "../system/errors.ts";
import { lstat, readWrittenText } from "../system/files.ts";
import { type JsonObject, parseObject } from "../system/json.ts";
import { realPath } from "../system/paths.ts";
import { removeTree, temporaryBeside, writeAll } from "../system/write.ts";

/** The two paths that an edit writes, named in advance so that their folder need not be granted. */
export interface EditedFile {
  path: string;
  temporary: string;
}

/** A link, as from a repository of dotfiles, is followed and so kept. */
export function planEdit(named: string): EditedFile {
  const path = lstat(named)?.isSymlink ? realPath(named) : named;
  return { path, temporary: temporaryBeside(path) };
}

export function readSettingsFile(path: string): JsonObject {
  const settings = parseObject(readWrittenText(path)?.trim() || "{}");
  if (settings) return settings;
  throw new StewardError(`Cannot read "${path}": it is not a JSON object`, {
    fix: "Mend the file, and run this again.",
  });
}

/** Replaces the file in one step, keeping its other keys, its indentation and its mode. */
export function editSettingsFile(
  { path, temporary }: EditedFile,
  change: (settings: JsonObject) => JsonObject,
): void {
  const indent = /^[ \t]+(?=")/m.exec(readWrittenText(path) ?? "")?.[0] ?? "  ";
  const text = `${JSON.stringify(change(readSettingsFile(path)), null, indent)}\n`;
  const mode = (lstat(path)?.mode ?? 0o600) & 0o777;
  try {
    {
      using file = Deno.openSync(temporary, { write: true, createNew: true, mode });
      writeAll(file, text);
      file.syncSync();
    }
    Deno.renameSync(temporary, path);
  } finally {
    removeTree(temporary);
  }
}
