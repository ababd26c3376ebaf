/** Changing one key of a settings file that the user also edits. */

import { basename, dirname, join, resolve } from "node:path";
import { StewardError } from "../../base/errors.ts";
import { exists, lstat, readWrittenText, unlessAbsent } from "../../base/files/read.ts";
import { type JsonObject, parseObject } from "../../base/json.ts";
import { realPath } from "../../base/files/paths.ts";
import { removeTree, temporaryBeside, writeAll } from "../../base/files/write.ts";

/** The two paths that an edit writes, named in advance so that their folder need not be granted. */
export interface EditedFile {
  path: string;
  temporary: string;
}

/** A link, as from a repository of dotfiles, is followed and so kept. */
export function planEdit(named: string): EditedFile {
  return withTemporary(listChain(named).at(-1) ?? named);
}

/** The links that a file's own link leads through, and the file at their end. */
export interface LinkChain {
  between: EditedFile[];
  end: EditedFile;
}

/** Gives undefined unless the file is a link to a link. */
export function planChain(named: string): LinkChain | undefined {
  const between = listChain(named).slice(1, -1).map(withTemporary);
  return between.length > 0 ? { between, end: planEdit(named) } : undefined;
}

function withTemporary(path: string): EditedFile {
  return { path, temporary: temporaryBeside(path) };
}

/** The path, and then each that it leads to. The last may not exist yet. */
function listChain(path: string): string[] {
  if (!lstat(path)?.isSymlink) return [path];
  // Throws on a loop.
  unlessAbsent(() => Deno.statSync(path));
  const target = resolve(realPath(dirname(path)), Deno.readLinkSync(path));
  return [path, ...listChain(join(realPath(dirname(target)), basename(target)))];
}

/**
 * Runs a command of Claude Code's, which follows only the first link and writes its settings over
 * the second. Afterwards they go to the end of the chain, and the link comes back.
 */
export async function keepingLinks<T>(
  chain: LinkChain | undefined,
  work: () => Promise<T>,
): Promise<T> {
  if (!chain) return await work();
  requireFolder(chain.end.path);
  try {
    // A second name for the link itself, since making a link anew would take an unscoped grant.
    for (const { path, temporary } of chain.between) Deno.linkSync(path, temporary);
    return await work();
  } finally {
    for (const { path, temporary } of chain.between.filter((one) => exists(one.temporary))) {
      if (lstat(path)?.isFile) {
        editSettingsFile(chain.end, () => readSettingsFile(path));
        Deno.renameSync(temporary, path);
      } else Deno.removeSync(temporary);
    }
  }
}

function requireFolder(path: string): void {
  if (exists(dirname(path))) return;
  throw new StewardError(`Cannot write "${path}": its folder is missing`, {
    fix: "If a link leads there, mend the link or bring the folder back. Then run this again.",
  });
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
  requireFolder(path);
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
