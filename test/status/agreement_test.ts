// The commands share one model, so they must say the same of the same worktree.

import assert from "node:assert/strict";
import { join } from "node:path";
import * as fc from "fast-check";
import { DAY } from "../../lib/base/clock.ts";
import { Desk } from "../support/sessions.ts";
import { Transcript } from "../support/transcript.ts";
import { write } from "../support/world.ts";

const SETTINGS = ".claude/settings.local.json";

/** What may happen to a worktree's commits, and how many are then unsaved. */
const HISTORIES = {
  none: () => 0,
  unpushed(desk, { path, name }) {
    for (const file of ["a", "b"]) desk.commit(path, { [`${name}-${file}.js`]: name });
    return 2;
  },
  pushed(desk, { path, name }) {
    desk.commit(path, { [`${name}.js`]: name });
    desk.git(path, "push", "-q", "-u", "origin", "HEAD");
    return 0;
  },
  squashed(desk, worktree) {
    HISTORIES.unpushed(desk, worktree);
    desk.land(worktree, "squash");
    return 0;
  },
};

/** What may happen to its files, with the count that it adds to. */
const EDITS = {
  modify: ["uncommitted", (_, path) => write(join(path, "one.js"), "changed")],
  add: ["uncommitted", (_, path) => write(join(path, "new", "file.js"), "new")],
  hide: ["uncommitted", (desk, path) => {
    desk.git(path, "update-index", "--skip-worktree", "two.js");
    write(join(path, "two.js"), "changed");
  }],
  secret: ["ignored", (_, path) => write(join(path, ".env"), "KEY=1")],
  log: [null, (_, path) => write(join(path, "debug.log"), "noise")],
  install: [null, (_, path) => write(join(path, "node_modules", "a", "index.js"), "")],
  copySettings: [null, (_, path) => write(join(path, SETTINGS), "{}")],
};

const countIn = (text, noun) => Number(new RegExp(`(\\d+) ${noun}`).exec(text)?.[1] ?? 0);
const countsIn = (text) => ({
  uncommitted: countIn(text, "(?:uncommitted )?file"),
  ignored: countIn(text, "ignored file"),
  unpushed: countIn(text, "unpushed commit"),
});

Deno.test("the commands agree on what is unsaved, what a session is called, and what comes next", async () => {
  using desk = new Desk();
  const files = { "one.js": "1", "two.js": "2", ".gitignore": ".env\n*.log\nnode_modules\n" };
  const repo = desk.repo("shop", { files });
  write(join(repo.path, SETTINGS), "{}");
  const edits = await fc.sample(fc.subarray(Object.keys(EDITS)), { seed: 27, numRuns: 8 });
  const worktrees = edits.map((chosen, index) => {
    const name = `w${index}`;
    const worktree = { repo, name, branch: `claude/${name}`, path: desk.worktree(repo, name) };
    const unpushed = Object.values(HISTORIES)[index % 4](desk, worktree);
    const expected = { uncommitted: 0, ignored: 0, unpushed };
    for (const [kind, edit] of (index < 2 ? [] : chosen).map((key) => EDITS[key])) {
      edit(desk, worktree.path);
      if (kind) expected[kind]++;
    }
    const transcript = new Transcript({ cwd: worktree.path, start: Date.now() - 20 * DAY });
    transcript.prompt(`Mend part${index}`).say("Done.").save(desk);
    return { ...worktree, expected, id: transcript.sessionId };
  });
  desk.fetch(repo);

  const [status, sweep, { siblings }, clean] = await Promise.all([
    desk.json(["status"]),
    desk.sweep(),
    desk.json(["siblings"], { cwd: repo.path }),
    desk.json(["clean", "--dry-run"]),
  ]);
  await Promise.all(worktrees.map(async ({ id, path, expected }) => {
    const row = status.find(({ sessionId }) => sessionId === id);
    const input = JSON.stringify({ session_id: id, workspace: { current_dir: path } });
    const [, ...next] = row.next.split(" ");
    const [line, shown, planned] = await Promise.all([
      desk.steward(["status", "--line"], { input }),
      desk.json(["show", row.name]),
      desk.json([...next, "--dry-run"]),
    ]);
    const parked = clean.parked.find((one) => one.path === path);
    for (const text of [row.why, line.stdout, parked.saved.join()]) {
      assert.deepEqual(countsIn(text), expected, text);
    }
    const { dirty, ignored = 0, unpushed = 0 } = siblings.find((one) => one.path === path);
    assert.deepEqual([dirty, ignored, unpushed], [
      expected.uncommitted > 0,
      expected.ignored,
      expected.unpushed,
    ]);

    const isSaved = Object.values(expected).every((count) => count === 0);
    assert.equal(sweep.rows.find(({ sessionId }) => sessionId === id).safe, isSaved);
    assert.equal(row.group, isSaved ? "done" : "unsaved");
    assert.deepEqual([shown.sessionId, shown.name, shown.title], [id, row.name, row.title]);
    if (isSaved) assert.ok(planned.parked.some((one) => one.path === path));
    else assert.deepEqual([planned.sessionId, planned.name, planned.cwd], [id, row.name, path]);
  }));
});

Deno.test("nobody is told to unlock the worktree of a running session", async () => {
  await using desk = new Desk();
  const { path, transcriptId } = desk.pushed(desk.repo(), { name: "busy" });
  const { pid } = desk.liveClient({ cwd: path, sessionId: transcriptId });
  desk.git(path, "worktree", "lock", "--reason", `claude session busy (pid ${pid})`, path);
  for (const args of [["clean", "--older-than", "0h", "--dry-run"], ["park", path], ["sweep"]]) {
    const { stdout, stderr } = await desk.steward(args);
    assert.match(stdout + stderr, new RegExp(`pid ${pid}`));
    assert.doesNotMatch(stdout + stderr, /unlock/);
  }
});
