// Real SQLite databases, and a server that writes to one.

import { DatabaseSync } from "node:sqlite";

const SCHEMA = "CREATE TABLE IF NOT EXISTS rows (id INTEGER PRIMARY KEY, text TEXT);" +
  "CREATE INDEX IF NOT EXISTS by_text ON rows (text)";
const INSERT = "INSERT INTO rows (text) VALUES (hex(randomblob(200)))";

/** Opens or creates a database, and adds rows to it. The caller closes it. */
export function openDatabase(path, { mode = "WAL", rows = 0 } = {}) {
  const database = new DatabaseSync(path);
  database.exec(`PRAGMA journal_mode = ${mode}; PRAGMA synchronous = OFF; ${SCHEMA}`);
  addRows(database, rows);
  return database;
}

export function addRows(database, count) {
  for (let row = 0; row < count; row++) database.exec(INSERT);
}

/** What SQLite says of the database at a path: `{ check, rows }`. */
export function inspectDatabase(path) {
  using database = new DatabaseSync(path);
  return {
    check: database.prepare("PRAGMA integrity_check").get().integrity_check,
    rows: database.prepare("SELECT count(*) AS rows FROM rows").get().rows,
  };
}

/**
 * Starts a process that writes transactions of ten rows without a pause, and waits for its first.
 * It would exit at once if it ever met a lock. `stop` gives whether it was still running.
 */
export async function startDatabaseServer(world, path, mode) {
  const script = `
    const database = new (process.getBuiltinModule("node:sqlite").DatabaseSync)(Deno.args[0]);
    database.exec("PRAGMA journal_mode = ${mode}; PRAGMA synchronous = OFF; ${SCHEMA}");
    database.exec("PRAGMA wal_autocheckpoint = 200");
    for (let turn = 0; ; turn++) {
      database.exec("BEGIN;" + "${INSERT};".repeat(10) +
        "DELETE FROM rows WHERE id <= (SELECT max(id) FROM rows) - 1000; COMMIT");
      if (turn === 0) console.log("ready");
    }`;
  const child = new Deno.Command(Deno.execPath(), {
    args: ["eval", script, path],
    env: world.env,
    clearEnv: true,
    stdout: "piped",
  }).spawn();
  const reader = child.stdout.getReader();
  await reader.read();
  await reader.cancel();
  let stopped;
  const stop = () =>
    stopped ??= (async () => {
      child.kill("SIGKILL");
      return (await child.status).signal === "SIGKILL";
    })();
  world.defer(stop);
  return { stop };
}
