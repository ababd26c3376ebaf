/**
 * Reading a file, or a database with its side files, as it was at one instant. No lock is taken and
 * SQLite never opens the original, since either would disturb a server that is writing to it.
 */

import { SECOND } from "../../base/clock.ts";
import { lstat, unlessAbsent } from "../../base/files/read.ts";
import { isHalfWritten, isSqlite, sideFilesOf } from "./databases.ts";
import { pathIn } from "./manifest.ts";

/** The bytes at each path. A path at which there was no file is left out. */
export type FileBytes = Map<string, Uint8Array>;

const MOST_TRIES = 20;
const LONGEST_WAIT = SECOND;
const PAUSE = 10;

/** A file that has not changed for this long has no writer. Some disks count in steps of 2 s. */
const QUIET_TIME = 3 * SECOND;

/** The header of SQLite's log, which changes whenever the log starts again. */
const LOG_HEADER_BYTES = 32;

/** Gives undefined if the files kept changing. `listed` has the path, and any side files. */
export async function readConsistently(
  root: string,
  path: string,
  listed: readonly string[],
): Promise<FileBytes | undefined> {
  const startedAt = Date.now();
  if (listed.length === 1) {
    const bytes = Deno.readFileSync(pathIn(root, path));
    if (!isSqlite(bytes)) {
      if (isQuiet(root, path, startedAt)) return new Map([[path, bytes]]);
      return await retry(() => readPlainFile(root, path));
    }
  }
  return await retry(() => readDatabase(root, path, listed));
}

async function retry(read: () => FileBytes | undefined): Promise<FileBytes | undefined> {
  const deadline = Date.now() + LONGEST_WAIT;
  for (let tries = 1;; tries++) {
    const files = read();
    if (files || tries === MOST_TRIES || Date.now() > deadline) return files;
    await new Promise((resolve) => setTimeout(resolve, PAUSE));
  }
}

/** A file that only grows, as a log does, is whole at any length. */
function readPlainFile(root: string, path: string): FileBytes | undefined {
  const first = Deno.readFileSync(pathIn(root, path));
  const second = Deno.readFileSync(pathIn(root, path));
  return areEqual(first, second.subarray(0, first.length)) ? new Map([[path, first]]) : undefined;
}

function readDatabase(
  root: string,
  path: string,
  listed: readonly string[],
): FileBytes | undefined {
  const startedAt = Date.now();
  const paths = [...new Set([path, ...sideFilesOf(path), ...listed])];
  const header = readLogHeader(root, path);
  const first = readEach(root, paths);
  const database = first.get(path);
  if (!database) throw new Deno.errors.NotFound("it has just been deleted");
  // Until the log starts again it has every page that was written to the database meanwhile. So a
  // log that was read after the database makes it whole, however busy the writer is.
  if (header && isSqlite(database) && areEqual(header, readLogHeader(root, path))) return first;
  // If two passes agree, the files were just so at an instant between them.
  const second = readEach(root, paths);
  if (!paths.every((one) => areEqual(first.get(one), second.get(one)))) return undefined;
  // One that is damaged with no writer at work is saved as it is.
  const isTorn = isSqlite(database) && !isQuiet(root, path, startedAt) &&
    isHalfWritten(database, first.get(`${path}-journal`));
  return isTorn ? undefined : first;
}

function readEach(root: string, paths: readonly string[]): FileBytes {
  return new Map(paths.flatMap((path) => {
    const file = pathIn(root, path);
    const bytes = lstat(file)?.isFile && unlessAbsent(() => Deno.readFileSync(file));
    return bytes ? [[path, bytes] as const] : [];
  }));
}

function readLogHeader(root: string, database: string): Uint8Array | undefined {
  const log = pathIn(root, `${database}-wal`);
  using file = lstat(log)?.isFile ? unlessAbsent(() => Deno.openSync(log)) : undefined;
  const header = new Uint8Array(LOG_HEADER_BYTES);
  return file?.readSync(header) === LOG_HEADER_BYTES ? header : undefined;
}

/** Whether a file had not been changed for a while at some time, nor has been since. */
export function isQuiet(root: string, path: string, since: number): boolean {
  const info = lstat(pathIn(root, path));
  return ((info?.ctime ?? info?.mtime)?.getTime() ?? since) < since - QUIET_TIME;
}

function areEqual(a: Uint8Array | undefined, b: Uint8Array | undefined): boolean {
  return a && b ? process.getBuiltinModule("node:buffer").Buffer.compare(a, b) === 0 : a === b;
}
