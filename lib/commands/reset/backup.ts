/** The verified copies that a reset makes: `<config>/steward/resets/<session>/<time>/`. */

import { basename, dirname, join } from "node:path";
import { fileStamp } from "../../base/clock.ts";
import { StewardError } from "../../base/errors.ts";
import { listNames, unlessAbsent } from "../../base/files/read.ts";
import { randomToken, sha256OfFile } from "../../base/files/hash.ts";
import { asList, asNumber, asObject, asText } from "../../base/json.ts";
import type { Places } from "../../base/places.ts";
import { defineRecord } from "../../base/records/versioned.ts";
import {
  copyDurably,
  makePrivateFolder,
  refuseLinksBelow,
  temporaryBeside,
} from "../../base/files/write.ts";

const MANIFEST = "manifest.json";

export interface SavedFile {
  /** Where it was. */
  path: string;
  /** The copy's name in the backup's folder. */
  copy: string;
  sha256: string;
  mode: number;
  modifiedAt: number;
}

export interface Backup {
  folder: string;
  sessionId: string;
  resetAt: number;
  /** The transcript first. */
  files: SavedFile[];
  /** The token of the handoff that was staged. */
  note?: string;
  undoneAt?: number;
}

const BACKUP = defineRecord<Omit<Backup, "folder">>({
  version: 1,
  parse: (fields, path) => ({
    sessionId: basename(dirname(dirname(path))),
    resetAt: asNumber(fields.resetAt) ?? 0,
    files: asList(fields.files).map((file) => toSavedFile(file, dirname(path))),
    note: asText(fields.note),
    undoneAt: asNumber(fields.undoneAt),
  }),
});

export function resetsFolder(places: Places): string {
  return join(places.steward, "resets");
}

/** Throws unless the file holds what was saved. `action` begins the error. */
export async function requireSame(
  path: string,
  { sha256 }: SavedFile,
  action: string,
): Promise<void> {
  if (await sha256OfFile(path) !== sha256) {
    throw new StewardError(`${action}: "${path}" is not the same as when it was saved`);
  }
}

/** Copies the files, and verifies each copy. If any fails, no backup is left. */
export async function makeBackup(
  places: Places,
  sessionId: string,
  paths: readonly string[],
  now: number,
): Promise<Backup> {
  const folder = join(resetsFolder(places), sessionId, `${fileStamp(now)}-${randomToken(4)}`);
  refuseLinksBelow(places.steward, folder);
  makePrivateFolder(folder);
  try {
    const files: SavedFile[] = [];
    for (const [index, path] of paths.entries()) {
      const { mode, mtime } = Deno.statSync(path);
      const file = {
        path,
        copy: `${index}-${basename(path).slice(-100)}`,
        sha256: await sha256OfFile(path),
        mode: (mode ?? 0o600) & 0o777,
        modifiedAt: mtime?.getTime() ?? now,
      };
      await copyDurably(path, join(folder, file.copy));
      await requireSame(join(folder, file.copy), file, `Cannot reset ${sessionId}`);
      files.push(file);
    }
    return saveManifest({ folder, sessionId, resetAt: now, files });
  } catch (error) {
    Deno.removeSync(folder, { recursive: true });
    throw error;
  }
}

export function saveManifest(backup: Backup): Backup {
  const { folder, ...manifest } = backup;
  BACKUP.write(join(folder, MANIFEST), manifest);
  return backup;
}

/** A session's backups, the newest first. One that was cut short has no manifest, and is none. */
export function listBackups(places: Places, sessionId: string): Backup[] {
  const root = join(resetsFolder(places), sessionId);
  return listNames(root).map((name) => join(root, name)).flatMap((folder): Backup[] => {
    const backup = BACKUP.read(join(folder, MANIFEST));
    return backup ? [{ folder, ...backup }] : [];
  }).sort((a, b) => b.resetAt - a.resetAt);
}

function toSavedFile(value: unknown, folder: string): SavedFile {
  const fields = asObject(value) ?? {};
  const [path, copy, sha256] = [fields.path, fields.copy, fields.sha256].map(asText);
  const [mode, modifiedAt] = [fields.mode, fields.modifiedAt].map(asNumber);
  if (
    path && copy && copy === basename(copy) && sha256 && mode !== undefined &&
    modifiedAt !== undefined
  ) {
    return { path, copy, sha256, mode, modifiedAt };
  }
  throw new StewardError(`Cannot read "${join(folder, MANIFEST)}": its list of files is damaged`, {
    fix: "The copies beside it are plain files, which you can put back by hand.",
  });
}

/** Puts a saved file back, whole or not at all. The caller has seen that its place is free. */
export async function restoreFile({ folder }: Backup, file: SavedFile): Promise<void> {
  makePrivateFolder(dirname(file.path));
  const temporary = temporaryBeside(file.path);
  try {
    await copyDurably(join(folder, file.copy), temporary, file.mode);
    await requireSame(temporary, file, `Cannot put back "${file.path}"`);
    Deno.utimeSync(temporary, new Date(file.modifiedAt), new Date(file.modifiedAt));
    Deno.renameSync(temporary, file.path);
  } finally {
    unlessAbsent(() => Deno.removeSync(temporary));
  }
}
