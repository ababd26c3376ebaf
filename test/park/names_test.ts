// Park and restore by name and in bulk, and how a parked session shows.

import assert from "node:assert/strict";
import { join } from "node:path";
import { planStubs } from "../../lib/commands/archive/stub_text.ts";
import { DAY } from "../../lib/base/clock.ts";
import { exists } from "../../lib/base/files/read.ts";
import { Desk } from "../support/sessions.ts";
import { write } from "../support/world.ts";
import { park, pruneEverything } from "./support.ts";

Deno.test("park and restore take names, and several at once", async () => {
  using desk = new Desk();
  const [app, api] = [desk.repo(), desk.repo("api")];
  const sessions = [
    desk.session(app, { name: "src" }),
    desk.session(app, { name: "login", title: "Fix the login" }),
    desk.session(api, { name: "login" }),
    { path: desk.worktree(api, "bare", "feature/x") },
  ];
  const present = () => sessions.map(({ path }) => exists(path));
  const ambiguous = await desk.steward(["park", "src", "login", "--yes"]);
  assert.deepEqual([ambiguous.code, present()], [2, [true, true, true, true]]);
  assert.match(ambiguous.stderr, /api\/login[^]*Nothing was done/);

  // The primary checkout has a folder `src` too.
  await desk.json(["park", "src", "fix the login", "api/login", "feature/x", "-y"], {
    cwd: app.path,
  });
  assert.deepEqual(present(), [false, false, false, false]);
  assert.equal((await desk.steward(["restore", "login"])).code, 2);
  assert.equal((await desk.steward(["restore", "src", "bare", "--to", "x"])).code, 2);

  const names = ["src", "app/login", "typo", "feature/x", "claude/src"];
  const { code, stdout } = await desk.steward(["restore", ...names, "--json"]);
  const { restored, skipped } = JSON.parse(stdout);
  assert.deepEqual([code, restored.length, skipped.map(({ path }) => path)], [1, 3, ["typo"]]);
  assert.deepEqual(present(), [true, true, false, true]);
  assert.equal((await desk.json(["restore", "login"])).path, sessions[2].path);
});

Deno.test("--drop --older-than counts no copy that goes too, and every copy that stays", async () => {
  using desk = new Desk();
  const { repo, path } = desk.session(desk.repo());
  desk.commit(path, { "late.js": "late();\n" }, "Only here");
  for (const root of [repo.path, path]) write(join(root, ".env"), "KEY=1\n");
  write(join(path, "draft.md"), "half an idea\n");
  const ids = [await park(desk, path, "--keep"), await park(desk, path)];
  pruneEverything(desk, repo);
  const makeOld = (id) => {
    const file = join(desk.places.store, "parks", id, "park.json");
    write(
      file,
      JSON.stringify({
        ...JSON.parse(Deno.readTextFileSync(file)),
        createdAt: desk.now - 31 * DAY,
      }),
    );
  };
  const drop = async (flag) =>
    (await desk.json(["park", "--drop", "--older-than", "30d", flag])).parks
      .map(({ files, commits }) => [...files, ...commits.map((line) => line.slice(9))]);

  makeOld(ids[0]);
  assert.deepEqual(await drop("--dry-run"), [[]]);
  makeOld(ids[1]);
  const young = await park(desk, desk.session(repo).path);
  assert.deepEqual(await drop("--yes"), [["draft.md", "Only here"], ["draft.md", "Only here"]]);
  assert.deepEqual((await desk.json(["park", "--list"])).map(({ id }) => id), [young]);
  for (
    const args of [["--drop"], ["--older-than", "1d"], ["--drop", young, "--older-than", "1d"]]
  ) {
    assert.equal((await desk.steward(["park", ...args, "--yes"])).code, 2, args.join());
  }
});

Deno.test("health and the resume stub send a parked session's user to steward resume", async () => {
  using desk = new Desk();
  const session = desk.session(desk.repo());
  desk.transcript({ id: session.transcriptId, cwd: session.path });
  write(join(session.path, "draft.md"), "half an idea\n");
  const id = await park(desk, session.path);

  const [{ body }] = planStubs(await desk.sweep(), desk.places, desk.now);
  assert.ok(
    body.includes(`steward resume ${session.id}\n`) && !body.includes("worktree add"),
    body,
  );
  const [{ parkedAs, states, nextStep }] = await desk.json(["health", "--all"]);
  assert.deepEqual([parkedAs, states], [id, ["stale_reference"]]);
  assert.match(nextStep, /steward resume/);
  assert.match((await desk.steward(["health", "--all"])).stdout, /1 session: 1 parked/);
});
