import assert from "node:assert/strict";
import { join } from "node:path";
import { withArchivedFlag } from "../../lib/adapters/desktop/archived_flag.ts";
import { HOUR } from "../../lib/base/clock.ts";
import { sha256 } from "../../lib/base/files/hash.ts";
import { exists, listNames, readText } from "../../lib/base/files/read.ts";
import { removeTree } from "../../lib/base/files/write.ts";
import { backupPath, readRuns, withJournal } from "../../lib/store/journal/journal.ts";
import { Desk } from "../support/sessions.ts";
import { FIXTURES, lacks, PROJECT, write } from "../support/world.ts";

const UNARCHIVE = ["unarchive", "--last", "--yes"];

const fixture = (name) => JSON.parse(readText(join(FIXTURES, "formats", name)));
const migrate = ({ places }) => withJournal(places, () => Promise.resolve());
const allRuns = ({ places }) => [...readRuns(places, "archive"), ...readRuns(places, "clean")];

/** An archived record, the text that it had before, and the fields that a journal has of it. */
async function archivedRecord(desk) {
  desk.record({ idle: HOUR });
  const { file } = desk.record({ workspace: "old", sessionId: "local_fixture" });
  const original = readText(file);
  const archived = withArchivedFlag(Deno.readFileSync(file), true);
  Deno.writeFileSync(file, archived);
  const [before, after] = [await sha256(original), await sha256(archived)];
  return { file, original, edit: { path: file, store: desk.store, before, after } };
}

/** What an earlier release left after a clean-up that archived one record. */
async function writeLegacyJournals(desk) {
  const { file, original, edit } = await archivedRecord(desk);
  const archive = fixture("archive-journal-v1.json");
  const { sessionId, title, path } = Object.assign(archive.entries[0], edit);
  const folder = join(desk.places.steward, "archive", "000001");
  write(join(folder, `${edit.before}.json`), original);
  const clean = {
    ...fixture("clean-v1.json"),
    branches: [],
    archived: [{ sessionId, title, path }],
  };
  const paths = [
    write(join(folder, "journal.json"), JSON.stringify(archive)),
    write(join(desk.places.steward, "cleans", `${clean.id}.json`), JSON.stringify(clean)),
  ];
  return { file, original, edit, paths };
}

Deno.test("a journal of version 1 is undone, and a newer one is refused", async () => {
  using desk = new Desk();
  const { file, original, edit } = await archivedRecord(desk);
  const run = fixture("journal-v1.json");
  Object.assign(run.edits[0], edit);
  write(backupPath(desk.places, edit), original);
  const path = join(desk.places.store, "journal", "archive", `${run.id}.json`);
  write(path, JSON.stringify({ ...run, version: 2 }));
  assert.match((await desk.steward(UNARCHIVE)).stderr, /from a newer Steward/);
  write(path, JSON.stringify(run));
  await desk.json(UNARCHIVE);
  assert.equal(readText(file), original);
});

Deno.test("a dry run sees an earlier release's journal in place, and a real one moves and undoes it", async () => {
  using desk = new Desk();
  const { file, original, paths } = await writeLegacyJournals(desk);
  assert.equal((await desk.json(["unarchive", "--last", "--dry-run"])).changed[0].path, file);
  assert.deepEqual([...paths, desk.places.store].map(exists), [true, true, false]);
  await desk.json(UNARCHIVE);
  assert.deepEqual([readText(file), ...paths.map(exists)], [original, false, false]);
});

Deno.test("once migrated, a clean-up is undone after the configuration folder was wiped", async () => {
  using desk = new Desk();
  const { file, original } = await writeLegacyJournals(desk);
  await migrate(desk);
  removeTree(desk.places.config);
  await desk.json(["clean", "--undo"]);
  assert.equal(readText(file), original);
});

Deno.test("runs with one number from two configuration folders are both kept", async () => {
  using desk = new Desk();
  for (const title of ["At work", "At home"]) {
    const journal = fixture("archive-journal-v1.json");
    journal.entries[0].title = title;
    const steward = join(desk.root, title);
    write(join(steward, "archive", "000001", "journal.json"), JSON.stringify(journal));
    await migrate({ places: { ...desk.places, steward } });
  }
  assert.deepEqual(allRuns(desk).map(({ edits }) => edits[0].title).sort(), ["At home", "At work"]);
});

Deno.test("a damaged old journal stays, and stops only the command that reads it", async () => {
  using desk = new Desk();
  const { file, original, paths: [, clean] } = await writeLegacyJournals(desk);
  write(clean, "{");
  await desk.json(UNARCHIVE);
  assert.deepEqual([readText(file), readText(clean)], [original, "{"]);
  assert.match((await desk.steward(["clean", "--undo"])).stderr, /it is damaged/);
});

Deno.test("a migration that is killed at any step loses nothing, and the next one finishes it", {
  ignore: Deno.build.os !== "linux" || lacks("strace"),
}, async () => {
  const program = `
    import { findPlaces } from "./lib/base/places.ts";
    import { withJournal } from "./lib/store/journal/journal.ts";
    await withJournal(findPlaces(), async () => {});`;
  // strace counts each system call by itself.
  for (const calls of ["/^rename", "/^unlink", "unlinkat"]) {
    for (let nth = 1;; nth++) {
      using desk = new Desk();
      const { original, edit, paths } = await writeLegacyJournals(desk);
      const before = allRuns(desk);
      const { code } = await desk.spawn("strace", [
        ...["-qq", "-o", "/dev/null", "-e", `inject=${calls}:signal=KILL:when=${nth}`],
        ...[Deno.execPath(), "eval", program],
      ], { cwd: PROJECT }).finished;
      assert.deepEqual(allRuns(desk), before, `${calls} ${nth}`);

      await migrate(desk);
      assert.deepEqual(paths.filter(exists), []);
      assert.deepEqual(allRuns(desk), before, `${calls} ${nth}`);
      assert.equal(readText(backupPath(desk.places, edit)), original);
      assert.equal(listNames(join(desk.places.store, "journal", "backups")).length, 1);
      if (code !== 0 && nth < 20) continue;
      assert.deepEqual([code, nth > 2], [0, true], calls);
      break;
    }
  }
});
