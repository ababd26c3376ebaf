import assert from "node:assert/strict";
import { join } from "node:path";
import { whyNotOrphaned } from "../../lib/commands/archive/orphans.ts";
import { DAY, HOUR } from "../../lib/base/clock.ts";
import { Desk } from "../support/sessions.ts";
import { findProgram, lacks, PROJECT, snapshot, WINDOWS, write } from "../support/world.ts";

const ARCHIVE = ["sweep", "--archive-orphaned", "--yes"];
const UNDO = ["unarchive", "--last", "--yes"];

const ids = (records) => records.map(({ sessionId }) => sessionId);
const isArchived = ({ file }) => JSON.parse(Deno.readTextFileSync(file)).isArchived;
const files = (desk) => snapshot(desk.store, { times: false });

/** Some SAFE records in an orphaned workspace, beside a live one. */
function withOrphans(desk, count) {
  desk.record({ idle: HOUR });
  return Array.from({ length: count }, () => desk.record({ workspace: "old" }));
}

Deno.test("only SAFE records of orphaned workspaces are archived, and no worktree is touched", async () => {
  using desk = new Desk();
  const repo = desk.repo();
  desk.record({ idle: HOUR });
  const reachable = desk.session(repo);
  const [safe, dirty] = [1, 2].map(() => desk.session(repo, { workspace: "old" }));
  write(join(dirty.path, "mine.js"), "");
  const before = snapshot(repo.path);

  const { changed, skipped } = await desk.json(ARCHIVE);
  assert.deepEqual([ids(changed), ids(skipped)], [[safe.id], [reachable.id]]);
  assert.match(skipped[0].reason, /live one/);
  assert.deepEqual([reachable, safe, dirty].map(isArchived), [false, true, false]);
  assert.deepEqual(snapshot(repo.path), before);
});

Deno.test("a workspace is orphaned only if it is cold, colder than the live one, and unused", () => {
  const now = 100 * DAY;
  const workspace = (idle, live = false) => ({
    live,
    lastSeenAt: now - idle,
    records: [{ sessionId: `local_${idle}`, transcriptIds: [`t${idle}`] }],
  });
  const why = (idle, liveIdle, sources = {}) => {
    const all = [workspace(idle), workspace(liveIdle, true)];
    return whyNotOrphaned(all[0], all, { transcripts: [], live: [], ...sources }, now);
  };
  assert.equal(why(3 * DAY, HOUR), undefined);
  assert.match(why(DAY, HOUR), /active in the last two days/);
  assert.match(why(10 * DAY, 9 * DAY), /not two days colder/);
  assert.match(
    why(3 * DAY, HOUR, { live: [{ hostSessionId: `local_${3 * DAY}` }] }),
    /live session/,
  );
  assert.match(
    why(3 * DAY, HOUR, { transcripts: [{ sessionId: `t${3 * DAY}`, at: now }] }),
    /active/,
  );
});

Deno.test("only the flag's bytes change, the mode stays, and undoing gives back the very bytes", async () => {
  using desk = new Desk({ homeName: "a home, 세션" });
  const [spaced, keyless] = withOrphans(desk, 2);
  const nested = { note: '"isArchived":false', inner: { isArchived: false }, ...spaced.record };
  const text = `\ufeff${JSON.stringify(nested, null, 2)}\r\n`;
  write(spaced.file, text);
  write(keyless.file, JSON.stringify({ ...keyless.record, isArchived: undefined }));
  if (!WINDOWS) Deno.chmodSync(spaced.file, 0o640);
  const before = files(desk);

  await desk.json(ARCHIVE);
  const expected = text.replace('\n  "isArchived": false', '\n  "isArchived": true');
  assert.deepEqual(Deno.readFileSync(spaced.file), new TextEncoder().encode(expected));
  assert.equal(isArchived(keyless), true);
  if (!WINDOWS) assert.equal(Deno.statSync(spaced.file).mode & 0o777, 0o640);

  assert.equal((await desk.json(UNDO)).changed.length, 2);
  assert.deepEqual(files(desk), before);
  assert.match((await desk.steward(UNDO)).stderr, /nothing left to undo/);
});

Deno.test("with no terminal it needs --yes, having shown the list and the count", async () => {
  using desk = new Desk();
  const [{ record }] = withOrphans(desk, 1);
  const before = snapshot(desk.root);
  const { code, stderr } = await desk.steward(["sweep", "--archive-orphaned", "--write-resume"]);
  assert.equal(code, 1);
  assert.match(stderr, new RegExp(`${record.title}.*Archive 1 session.*--yes`, "s"));
  assert.equal((await desk.json(["sweep", "--archive-orphaned", "--dry-run"])).changed.length, 1);
  assert.deepEqual(snapshot(desk.root), before);
});

Deno.test("a record that changed, or stopped being SAFE, after the plan is skipped", {
  ignore: WINDOWS,
}, async () => {
  using desk = new Desk();
  const [edited, untouched] = withOrphans(desk, 2);
  const dirtied = desk.session(desk.repo(), { workspace: "old" });
  const meanwhile = `echo " " >> "${edited.file}"; echo mine > "${dirtied.path}/mine.js"`;
  desk.shadow(
    "deno",
    `[ "$STEWARD_STAGE" = apply ] && { ${meanwhile}; }\nexec "${Deno.execPath()}" "$@"`,
  );
  const { changed, skipped } = await desk.json(ARCHIVE);
  assert.deepEqual(ids(changed), [untouched.id]);
  assert.deepEqual(skipped.map(({ reason }) => reason), [
    "it changed since it was read",
    "it is no longer SAFE in an orphaned workspace",
  ]);
});

Deno.test("unarchiving by id keeps later changes, and leaves a workspace that is live now", async () => {
  using desk = new Desk();
  const [renamed, other] = withOrphans(desk, 2);
  await desk.json(ARCHIVE);
  write(renamed.file, JSON.stringify({ ...renamed.record, isArchived: true, title: "Renamed" }));
  assert.deepEqual(ids((await desk.json(["unarchive", renamed.id.slice(6, 14)])).changed), [
    renamed.id,
  ]);
  assert.deepEqual(JSON.parse(Deno.readTextFileSync(renamed.file)), {
    ...renamed.record,
    title: "Renamed",
  });

  desk.record({ workspace: "old", idle: 0 });
  const { code, stdout } = await desk.steward(["unarchive", other.id]);
  assert.deepEqual([code, isArchived(other)], [1, true]);
  assert.match(stdout, /unarchive it in the app/);
  assert.match((await desk.steward(["unarchive", "local_unknown"])).stderr, /has not archived it/);
  assert.equal((await desk.steward(["unarchive"])).code, 2);
});

Deno.test("run twice at once, each record is archived once and can be undone", async () => {
  using desk = new Desk();
  const orphans = withOrphans(desk, 6);
  const before = files(desk);
  const outcomes = await Promise.all([desk.json(ARCHIVE), desk.json(ARCHIVE)]);
  assert.deepEqual(
    outcomes.flatMap(({ changed }) => ids(changed)).sort(),
    orphans.map(({ id }) => id),
  );
  await desk.json(UNDO);
  assert.deepEqual(files(desk), before);
});

// With two records the renames are: two backups, the journal, two records, the journal.
for (const [fault, injected] of [["killed", "signal=KILL"], ["out of disk", "error=ENOSPC"]]) {
  Deno.test(`${fault} at any step, nothing is lost, and the next run finishes`, {
    ignore: lacks("strace"),
  }, async () => {
    for (let step = 1; step <= 6; step++) {
      using desk = new Desk();
      const orphans = withOrphans(desk, 2);
      const before = files(desk);
      const inject = [
        "-f",
        "-qq",
        "-o",
        "/dev/null",
        "-e",
        "trace=/^rename",
        "-e",
        `inject=/^rename:${injected}:when=${step}`,
      ];
      const launcher = join(PROJECT, "scripts", "steward.ts");
      const { code } = await desk.spawn(findProgram("strace"), [...inject, launcher, ...ARCHIVE])
        .finished;
      assert.notEqual(code, 0, `step ${step}`);
      assert.equal(orphans.filter(isArchived).length < 2, step < 6, `step ${step}`);

      await desk.json(ARCHIVE);
      assert.deepEqual(orphans.map(isArchived), [true, true]);
      await desk.json(UNDO);
      assert.deepEqual(files(desk), before, `step ${step}`);
    }
  });
}

Deno.test("run directly, the script prints the command that has the grant", async () => {
  using desk = new Desk();
  const [orphan] = withOrphans(desk, 1);
  const { code, stderr } = await desk.script("scripts/sweep.ts", ARCHIVE.slice(1)).finished;
  assert.deepEqual([code, isArchived(orphan)], [1, false]);
  assert.match(stderr, /steward\.ts'? sweep --archive-orphaned --yes\n$/);
});
