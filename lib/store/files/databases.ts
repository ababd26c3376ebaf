/**
 * A database and its side files are one thing. A log or a journal from another moment than the
 * database's would be replayed into it, so they are saved together and written back together.
 */

import { join } from "../../base/files/quick_path.ts";
import { probeSync } from "../../base/probe.ts";

/** SQLite's log and journal, and DuckDB's log. */
const SIDE_SUFFIXES = ["-wal", "-journal", ".wal"];

/** SQLite's index of its log. It is rebuilt from the log, so it is neither saved nor written back. */
const LOG_INDEX_SUFFIX = "-shm";

const SQLITE_MAGIC = "SQLite format 3\0";
const WRITE_FORMAT_AT = 18;
const WRITE_FORMAT_WAL = 2;
const SQLITE_CORRUPT = 11;

/** The paths at which a database would have side files. */
export function sideFilesOf(database: string): string[] {
  return SIDE_SUFFIXES.map((suffix) => database + suffix);
}

/** The database of which a path is a side file, if its name is that of one and `isFile` has it. */
export function databaseOf(path: string, isFile: (path: string) => boolean): string | undefined {
  const suffix = [...SIDE_SUFFIXES, LOG_INDEX_SUFFIX].find((one) => path.endsWith(one));
  const database = suffix && path.slice(0, -suffix.length);
  return database && isFile(database) ? database : undefined;
}

/** Where a database would have the index of its log. */
export function logIndexOf(database: string): string {
  return database + LOG_INDEX_SUFFIX;
}

export function isLogIndex(path: string, isFile: (path: string) => boolean): boolean {
  return path.endsWith(LOG_INDEX_SUFFIX) && databaseOf(path, isFile) !== undefined;
}

/** Groups each database with its side files, under its path. Any other file is a group of one. */
export function groupWithSideFiles<T extends { path: string }>(
  files: readonly T[],
): Map<string, T[]> {
  const paths = new Set(files.map(({ path }) => path));
  return Map.groupBy(files, ({ path }) => databaseOf(path, (other) => paths.has(other)) ?? path);
}

export function isSqlite(bytes: Uint8Array): boolean {
  return String.fromCharCode(...bytes.subarray(0, SQLITE_MAGIC.length)) === SQLITE_MAGIC;
}

/**
 * Whether SQLite finds a database in the middle of a transaction, with nothing to roll it back.
 * That can be so only where the journal is kept in memory, or not at all.
 */
export function isHalfWritten(database: Uint8Array, journal: Uint8Array | undefined): boolean {
  // SQLite zeroes the start of a journal that is not in force.
  if (database[WRITE_FORMAT_AT] === WRITE_FORMAT_WAL || journal?.[0]) return false;
  const { DatabaseSync } = process.getBuiltinModule("node:sqlite");
  using copy = new DatabaseSync(":memory:");
  try {
    copy.deserialize(database);
    return copy.prepare("PRAGMA integrity_check(1)").get()?.integrity_check !== "ok";
  } catch (error) {
    // Any other error is about an extension that the database uses, and not about its state.
    return ((error as { errcode?: number }).errcode ?? 0) % 256 === SQLITE_CORRUPT;
  }
}

/** Whether a file is a database, by its name or by its first bytes. */
export function isDatabase(root: string, path: string): boolean {
  if (/\.(db|sqlite3?|duckdb)$/i.test(path)) return true;
  const start = new Uint8Array(16);
  probeSync(() => {
    if (!Deno.lstatSync(join(root, path)).isFile) return;
    using file = Deno.openSync(join(root, path));
    file.readSync(start);
  });
  return isSqlite(start);
}
