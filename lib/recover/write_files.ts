/** Writing saved files out: each appears whole, and only over what was looked at. */

import { dirname } from "node:path";
import { makeLinks } from "../park/links.ts";
import type { Skipped } from "../snapshot/auto/records.ts";
import { extract } from "../snapshot/capture.ts";
import type { ContentStore } from "../snapshot/content/store.ts";
import { type FileEntry, looksSame, parentPath, pathIn, readEntry } from "../snapshot/manifest.ts";
import { messageOf, StewardError } from "../system/errors.ts";
import { exists, unlessAbsent } from "../system/files.ts";
import { temporaryBeside } from "../system/write.ts";
import { type FileWrite, hasFoldersOnly } from "./files.ts";

/** Writes the files under `root`. One that fails is named, and stops no other. */
export async function writeFiles(
  root: string,
  store: ContentStore,
  writes: readonly FileWrite[],
): Promise<{ restored: string[]; failed: Skipped[] }> {
  const restored: string[] = [];
  const failed: Skipped[] = [];
  const replacedBy = new Map<FileEntry, FileEntry | undefined>(
    writes.map(({ file, replaces }) => [file, replaces]),
  );
  const place = (file: FileEntry, make: (target: string) => string): void => {
    const { path } = file;
    const target = pathIn(root, path);
    let made: string | undefined;
    try {
      if (!hasFoldersOnly(root, parentPath(path))) throw new StewardError("changed since");
      Deno.mkdirSync(dirname(target), { recursive: true });
      made = make(target);
      const old = replacedBy.get(file);
      const isAsSeen = old ? looksSame(old, readEntry(root, path)) : !exists(target);
      if (!isAsSeen) throw new StewardError("changed since");
      Deno.renameSync(made, target);
      restored.push(path);
    } catch (error) {
      failed.push({ path, reason: messageOf(error) });
      unlessAbsent(() => made && Deno.removeSync(made));
    }
  };
  for (const { file } of writes.filter(({ file }) => file.kind === "file")) {
    place(file, (target) => {
      const temporary = temporaryBeside(target);
      extract(file, store, temporary);
      Deno.chmodSync(temporary, file.mode);
      return temporary;
    });
  }
  // Links come after the files, so that no file can be written through one.
  await makeLinks(root, [...replacedBy.keys()], (made, link) => place(link, () => made));
  return { restored: restored.sort(), failed };
}
