/**
 * The second copy of a park, in its repository's git folder, which outlives the home folder. It is
 * the park's record on one line, and then a pack of git's with its commit.
 */

import { dirname, join } from "node:path";
import { listNames, readChunks } from "../../base/files/read.ts";
import { parseObject } from "../../base/json.ts";
import { probeSync } from "../../base/probe.ts";
import { refuseNewer } from "../../base/records/versioned.ts";
import { findCheckout } from "../../model/worktree/find_checkout.ts";
import { type Park, PARK_VERSION, parsePark } from "./park.ts";

export function backupFolder(commonDir: string): string {
  return join(commonDir, "steward");
}

export function backupPath(commonDir: string, id: string): string {
  return join(backupFolder(commonDir), `${id}.park`);
}

/** The backups of the repository that a folder is in, by their parks' ids. */
export function listBackupsHere(folder = "."): Map<string, string> {
  const found = probeSync(() => {
    const commonDir = findCheckout(folder)?.commonDir;
    if (commonDir === undefined) return [];
    return listNames(backupFolder(commonDir)).flatMap((name) => {
      const id = /^([\w-]+)\.park$/.exec(name)?.[1];
      return id ? [[id, backupPath(commonDir, id)] as const] : [];
    });
  });
  return new Map(found.ok ? found.value : []);
}

/** The record, and where the pack begins. */
export function readBackupStart(path: string): { park: Park; packAt: number } {
  using file = Deno.openSync(path);
  const decoder = new TextDecoder();
  let [line, packAt] = ["", 0];
  for (const chunk of readChunks(file)) {
    const end = chunk.indexOf(0x0a);
    line += decoder.decode(end < 0 ? chunk : chunk.subarray(0, end), { stream: true });
    packAt += end < 0 ? chunk.length : end + 1;
    if (end >= 0) break;
  }
  const fields = parseObject(line);
  refuseNewer(path, fields, PARK_VERSION);
  return { park: parsePark(fields, path), packAt };
}

/** The park that a backup has, which the store has not. */
export function readBackup(path: string): Park {
  return { ...readBackupStart(path).park, copy: undefined, backup: path };
}

/** The git folder that a backup is in. */
export function commonDirOfBackup(path: string): string {
  return dirname(dirname(path));
}
