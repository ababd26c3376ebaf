/** Writing saved files out: each appears whole, and only over what was looked at. */

import { dirname, join } from "node:path";
import { makeLinks } from "../park/links.ts";
import type { Skipped } from "../../store/snapshots/records.ts";
import { type BlobSource, extractFiles } from "../../store/objects/read.ts";
import { groupWithSideFiles } from "../../store/files/databases.ts";
import {
  hasFoldersOnly,
  looksSame,
  parentPath,
  pathIn,
  readEntry,
} from "../../store/files/manifest.ts";
import { messageOf, StewardError } from "../../base/errors.ts";
import { exists } from "../../base/files/read.ts";
import { removeTree } from "../../base/files/write.ts";
import type { FileWrite } from "./files.ts";

/** Files are made here and then renamed into place. Git ignores it, in case a kill leaves it. */
export const STAGING_FOLDER = ".steward-partial";

/**
 * Writes the files under `root`. One that fails is named, and stops no other. The caller sees to it
 * that no other process is writing files there.
 */
export function writeFiles(
  root: string,
  store: BlobSource,
  writes: readonly FileWrite[],
): Promise<{ restored: string[]; failed: Skipped[] }> {
  return placeFiles(root, writes, (files, pathOf) => extractFiles(store, files, pathOf));
}

type File = FileWrite["file"];

/** {@linkcode writeFiles} from any source. `extract` makes the files, and gives why for each that failed. */
export async function placeFiles(
  root: string,
  writes: readonly FileWrite[],
  extract: (files: File[], pathOf: (file: File) => string) => Promise<Map<File, unknown>>,
): Promise<{ restored: string[]; failed: Skipped[] }> {
  const staging = join(root, STAGING_FOLDER);
  const restored: string[] = [];
  const failed: Skipped[] = [];
  const place = (group: readonly FileWrite[], make: (write: FileWrite) => string): void => {
    try {
      // All of a database is made and checked before any of it is put in place.
      const made = group.map((write) => ({ from: make(write), path: write.file.path }));
      for (const write of group) requireAsSeen(root, write);
      // Its log goes first: after a kill, a database without it would open and look complete.
      for (const { from, path } of made.sort((a, b) => b.path.length - a.path.length)) {
        Deno.mkdirSync(dirname(pathIn(root, path)), { recursive: true });
        Deno.renameSync(from, pathIn(root, path));
        restored.push(path);
      }
    } catch (error) {
      failed.push(...group.map(({ file: { path } }) => ({ path, reason: messageOf(error) })));
    }
  };
  removeTree(staging);
  if (writes.length === 0) return { restored, failed };
  try {
    Deno.mkdirSync(staging);
    Deno.writeTextFileSync(join(staging, ".gitignore"), "*\n");
    const files = writes.filter(({ file }) => file.kind === "file")
      .map((write) => ({ ...write, path: write.file.path }));
    const staged = new Map(files.map(({ file }, index) => [file, join(staging, `${index}`)]));
    const failures = await extract(
      [...staged.keys()],
      (file) => staged.get(file) ?? "",
    );
    for (const group of groupWithSideFiles(files).values()) {
      place(group, ({ file }) => {
        if (failures.has(file)) throw failures.get(file);
        const temporary = staged.get(file) ?? "";
        Deno.chmodSync(temporary, file.mode);
        return temporary;
      });
    }
    // Links come after the files, so that no file can be written through one.
    const byPath = Map.groupBy(writes, ({ file }) => file.path);
    await makeLinks(
      staging,
      writes.map(({ file }) => file),
      (made, { path }) => place(byPath.get(path) ?? [], () => made),
    );
  } finally {
    removeTree(staging);
  }
  return { restored: restored.sort(), failed };
}

function requireAsSeen(root: string, { file: { path }, replaces }: FileWrite): void {
  const isAsSeen = hasFoldersOnly(root, parentPath(path)) &&
    (replaces ? looksSame(replaces, readEntry(root, path)) : !exists(pathIn(root, path)));
  if (!isAsSeen) throw new StewardError("changed since");
}
